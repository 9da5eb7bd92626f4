import { SECOND, type Clock } from '../../core/clock.ts';
import { raceAbort, timeLeft, withDeadline } from '../../core/deadline.ts';
import { Failure, ignoreFailure } from '../../core/failure.ts';
import { sha256 } from '../../core/signing.ts';
import { Leases } from '../../store/leases.ts';
import type { Store } from '../../store/store.ts';
import { TIME_TO_WRITE } from './once.ts';

/** No tool call lasts longer. */
const LONGEST_HOLD = 50 * SECOND;
const ASK_AGAIN_AFTER = SECOND;
/** A store that is slow or down must leave the write its time. */
const TIME_FOR_STORE = 3 * SECOND;

export interface Lock {
  /** False while the store is down: another instance may then be writing too. */
  isLeased: boolean;
}

/** For a write that would destroy what another adds meanwhile. */
export function requireLease({ isLeased }: Lock): void {
  if (isLeased) return;
  throw new Failure(
    'store_unavailable',
    'Nothing was changed: the store is down or slow, so other writes to the page cannot be held off.',
    'Try again in a minute.',
  );
}

/**
 * Lets the writes to one page, or into one container, go one at a time: within an instance in the order in which they
 * arrived, and between instances by a lease. Else one could delete a page that another is adding to.
 */
export class WriteLocks {
  readonly #clock: Clock;
  readonly #leases: Leases;
  readonly #collection: string;
  /** Resolves once every write so far has joined its queue, or failed. */
  #allQueued = Promise.resolve();
  readonly #queueEnds = new Map<string, Promise<void>>();

  constructor({ store, clock }: { store: Store; clock: Clock }) {
    this.#clock = clock;
    this.#leases = new Leases(store, clock, LONGEST_HOLD);
    this.#collection = `${store.accountRoot}/turns`;
  }

  /**
   * Call it on arrival, before any `await`. A path takes longer to `find` than an id and may mean the same page, so
   * a write joins its queue only after all earlier ones have joined theirs.
   */
  async take<Target extends { id: string }, Result>(
    find: () => Promise<Target>,
    write: (target: Target, lock: Lock) => Promise<Result>,
  ): Promise<Result> {
    const queued = Promise.withResolvers<void>();
    const done = Promise.withResolvers<void>();
    const earlier = this.#allQueued;
    this.#allQueued = earlier.then(() => queued.promise);
    try {
      const target = await find();
      await this.#waitFor(earlier);
      const ahead = this.#join(target.id, done.promise);
      queued.resolve();
      await this.#waitFor(ahead);
      return await this.#underLease(target.id, (lock) => write(target, lock));
    } finally {
      queued.resolve();
      done.resolve();
    }
  }

  /** Goes ahead without the lease while the store is down. */
  async #underLease<Result>(id: string, write: (lock: Lock) => Promise<Result>): Promise<Result> {
    const path = `${this.#collection}/${sha256(id).slice(0, 32)}`;
    const bestEffort = <T>(work: () => Promise<T>): Promise<T | undefined> =>
      ignoreFailure(withDeadline(this.#clock, TIME_FOR_STORE, work));
    const ask = (): Promise<'ours' | 'taken'> =>
      this.#leases.take(path).then((other) => (other ? 'taken' : 'ours'));
    let lease = await bestEffort(ask);
    while (lease === 'taken') {
      if (timeLeft(this.#clock) < ASK_AGAIN_AFTER + TIME_TO_WRITE) throw waitedTooLong();
      await this.#clock.sleep(ASK_AGAIN_AFTER);
      lease = await bestEffort(ask);
    }
    try {
      return await write({ isLeased: lease === 'ours' });
    } finally {
      await bestEffort(() => this.#leases.release(path));
    }
  }

  #join(id: string, done: Promise<void>): Promise<void> {
    const ahead = this.#queueEnds.get(id) ?? Promise.resolve();
    const end: Promise<void> = Promise.all([ahead, done]).then(() => {
      if (this.#queueEnds.get(id) === end) this.#queueEnds.delete(id);
    });
    this.#queueEnds.set(id, end);
    return ahead;
  }

  #waitFor(others: Promise<void>): Promise<void> {
    return raceAbort(others, this.#clock.timeout(timeLeft(this.#clock) - TIME_TO_WRITE), waitedTooLong);
  }
}

const waitedTooLong = (): Failure =>
  new Failure(
    'timeout',
    'Nothing was sent: earlier writes were still under way when the time for this one ran out.',
    'Repeat it in a minute.',
  );

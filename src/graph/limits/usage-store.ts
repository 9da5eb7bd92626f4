import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { z } from 'zod';
import { HOUR, SECOND, type Clock } from '../../core/clock.ts';
import { ignoreFailure } from '../../core/failure.ts';
import { bestEffort, type Log } from '../../core/log.ts';
import { readStored, versioned } from '../../store/format.ts';
import type { Fields, Store } from '../../store/store.ts';
import { compact, type Spending } from './sliding-window.ts';
import { isLive, type SlotClaim } from './slots.ts';

/** Long enough to lose a transaction to another instance twice. */
const STORE_TIMEOUT = 5 * SECOND;
const SLOW_WRITE = SECOND;
const OUTAGE_PAUSE = 30 * SECOND;

const StoredSpending = z.object({ at: z.number(), count: z.number() });

const StoredReservation = StoredSpending.extend({
  owner: z.string(),
  slots: z.number(),
  slotsWanted: z.number().default(0),
  slotsUntil: z.number().default(0),
  waitingSince: z.number().nullable().default(null),
});

/** A damaged field starts afresh: the count is only a precaution, and whole again within the hour. */
const StoredUsage = z.object({
  spent: z.array(StoredSpending).catch([]),
  /** The reservations, one for each instance. */
  blocks: z.array(StoredReservation).catch([]),
  coolDown: z.object({ until: z.number(), repeats: z.number() }).catch({ until: 0, repeats: 0 }),
});
type StoredUsage = z.infer<typeof StoredUsage>;
type CoolDown = StoredUsage['coolDown'];

/** Requests that an instance may send, and slots to send them in. The others count them all as spent at `at`. */
export type Reservation = Spending & SlotClaim;

/** What is spent and reserved, leaving out the unused part of this instance's own reservation. */
export interface Usage {
  spendings: Spending[];
  others: StoredUsage['blocks'];
  coolDown: CoolDown;
}

const parse = (fields: Fields | undefined): StoredUsage =>
  readStored(StoredUsage, fields ?? {}, 'request count');

/**
 * The stored record of requests that all instances share, and what this one has yet to add to it. While the
 * store is down, the last record seen and this instance's own count stand in. Run one store operation at a time.
 */
export class UsageStore {
  readonly owner = randomUUID();
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #path: string;
  #lastSeen = parse(undefined);
  #coolDown = this.#lastSeen.coolDown;
  #unsaved: Spending[] = [];
  #underWay = 0;
  #outageUntil = 0;

  constructor({ store, clock, log }: { store: Store; clock: Clock; log: Log }) {
    this.#store = store;
    this.#clock = clock;
    this.#log = log;
    this.#path = `${store.accountRoot}/state/quota`;
  }

  get underWay(): number {
    return this.#underWay;
  }

  get hasUnsaved(): boolean {
    return this.#unsaved.length > 0;
  }

  /** The store failed a moment ago, and requests should not wait for it again yet. */
  get offline(): boolean {
    return this.#clock.now() < this.#outageUntil;
  }

  get usage(): Usage {
    return this.#usageOf(this.#lastSeen, this.#unsaved, this.#underWay);
  }

  /** Counts a request. Call the result when it ends, which is the only sure bound on when Graph saw it. */
  begin(): () => void {
    this.#underWay++;
    return () => {
      const now = this.#clock.now();
      this.#underWay--;
      this.#unsaved = compact([...this.#unsaved, { at: now, count: 1 }], now - HOUR);
    };
  }

  coolDown(coolDown: CoolDown): void {
    this.#coolDown = coolDown;
  }

  async load(): Promise<void> {
    const stored = await this.#withTimeout(this.#read());
    this.#setReachable(stored !== undefined);
    this.#lastSeen = stored ?? this.#lastSeen;
  }

  /**
   * Stores what this instance really spent, and replaces its reservation by the one that `reserve` picks from the
   * current usage. Resolves to that reservation, or to undefined if the store is down or too busy.
   */
  async flush(reserve: (usage: Usage) => Reservation): Promise<Reservation | undefined> {
    const saving = this.#unsaved.splice(0);
    const underWay = this.#underWay;
    // Slow while reads still work means that other instances are writing too. Taking that for an outage would
    // send requests without a slot just when slots are scarce.
    let hasEnded = false;
    let readMeanwhile: StoredUsage | undefined;
    this.#clock.timeout(SLOW_WRITE).addEventListener('abort', () => {
      if (!hasEnded) void bestEffort(this.#read(), this.#log).then((stored) => (readMeanwhile = stored));
    });

    const flushed = await this.#withTimeout(
      this.#store.documents.transact(async (transaction) => {
        const stored = parse(await transaction.get(this.#path));
        if (hasEnded) return undefined;
        const usage = this.#usageOf(stored, saving, underWay);
        const reservation = reserve(usage);
        const own = { ...reservation, count: reservation.count + underWay, owner: this.owner };
        const since = this.#clock.now() - HOUR;
        const updated: StoredUsage = {
          spent: compact([...stored.spent, ...saving], since),
          blocks: [...usage.others, own].filter(
            (each) => (each.at > since && each.count > 0) || isLive(each),
          ),
          coolDown: usage.coolDown,
        };
        transaction.set(this.#path, versioned(updated));
        return { updated, reservation };
      }),
    );
    hasEnded = true;

    const seen = flushed?.updated ?? readMeanwhile;
    this.#setReachable(seen !== undefined);
    this.#lastSeen = seen ?? this.#lastSeen;
    if (!flushed) this.#unsaved.push(...saving);
    return flushed?.reservation;
  }

  #usageOf(stored: StoredUsage, unsaved: Spending[], underWay: number): Usage {
    const others = stored.blocks.filter(({ owner }) => owner !== this.owner);
    return {
      spendings: [...stored.spent, ...others, ...unsaved, { at: this.#clock.now(), count: underWay }],
      others,
      coolDown: stored.coolDown.until > this.#coolDown.until ? stored.coolDown : this.#coolDown,
    };
  }

  #read(): Promise<StoredUsage | undefined> {
    return ignoreFailure(this.#store.documents.get(this.#path).then(parse));
  }

  #withTimeout<T>(operation: Promise<T>): Promise<T | undefined> {
    const tooSlow = once(this.#clock.timeout(STORE_TIMEOUT), 'abort').then(() => undefined);
    return Promise.race([ignoreFailure(operation), tooSlow]);
  }

  #setReachable(isReachable: boolean): void {
    if (!isReachable && !this.offline) this.#log.warn({ event: 'graph-count-unshared' });
    this.#outageUntil = isReachable ? 0 : this.#clock.now() + OUTAGE_PAUSE;
  }
}

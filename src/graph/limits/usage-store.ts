import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { z } from 'zod';
import { HOUR, SECOND, type Clock } from '../../core/clock.ts';
import { ignoreFailure } from '../../core/failure.ts';
import type { Log } from '../../core/log.ts';
import { readStored, versioned } from '../../store/format.ts';
import type { Fields, Store } from '../../store/store.ts';
import { compact, type Spending } from './tally.ts';

/** Long enough to lose a transaction to another instance twice. */
const STORE_PATIENCE = 5 * SECOND;
const OUTAGE_PAUSE = 30 * SECOND;

const StoredSpending = z.object({ at: z.number(), count: z.number() });

/** A damaged field starts afresh: the count is only a precaution, and whole again within the hour. */
const StoredLedger = z.object({
  spent: z.array(StoredSpending).catch([]),
  blocks: z.array(StoredSpending.extend({ owner: z.string(), slots: z.number() })).catch([]),
  coolDown: z.object({ until: z.number(), repeats: z.number() }).catch({ until: 0, repeats: 0 }),
});
type Entries = z.infer<typeof StoredLedger>;
type CoolDown = Entries['coolDown'];

/** Requests, and slots to send them in, that an instance holds until `at`. Others count them all as spent. */
export interface Reservation extends Spending {
  slots: number;
}

/** What is spent and held, leaving out the unused part of this instance's own block. */
export interface Usage {
  spendings: Spending[];
  otherBlocks: Reservation[];
  coolDown: CoolDown;
}

const parse = (fields: Fields | undefined): Entries =>
  readStored(StoredLedger, fields ?? {}, 'request count');

/**
 * The stored record of requests that all instances share, and what this one has yet to add to it. While the
 * store is out, the last record seen and this instance's own count stand in. Run one store operation at a time.
 */
export class UsageStore {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #path: string;
  readonly #owner = randomUUID();
  #seen = parse(undefined);
  #coolDown = this.#seen.coolDown;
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

  /** The store failed a moment ago, and requests should not wait for it again yet. */
  get offline(): boolean {
    return this.#clock.now() < this.#outageUntil;
  }

  get books(): Usage {
    return this.#booksOf(this.#seen, this.#unsaved, this.#underWay);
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
    if (this.offline) return;
    this.#seen = (await this.#bounded(this.#store.documents.get(this.#path).then(parse))) ?? this.#seen;
  }

  /**
   * Replaces this instance's block by what it really spent and by the new block that `claim` picks from the
   * current books. Resolves to that block, or to undefined if the store is out.
   */
  async settle(claim: (books: Usage) => Reservation): Promise<Reservation | undefined> {
    const saving = this.#unsaved.splice(0);
    const underWay = this.#underWay;
    const settled = await this.#bounded(
      this.#store.documents.transact(async (transaction) => {
        const stored = parse(await transaction.get(this.#path));
        const books = this.#booksOf(stored, saving, underWay);
        const block = claim(books);
        const own = { ...block, count: block.count + underWay, owner: this.#owner };
        const since = this.#clock.now() - HOUR;
        const entries: Entries = {
          spent: compact([...stored.spent, ...saving], since),
          blocks: [...this.#othersIn(stored), own].filter(({ at, count }) => at > since && count > 0),
          coolDown: books.coolDown,
        };
        transaction.set(this.#path, versioned(entries));
        return { entries, block };
      }),
    );
    if (settled) this.#seen = settled.entries;
    else this.#unsaved.push(...saving);
    return settled?.block;
  }

  #othersIn(entries: Entries): Entries['blocks'] {
    return entries.blocks.filter(({ owner }) => owner !== this.#owner);
  }

  #booksOf(entries: Entries, unsaved: Spending[], underWay: number): Usage {
    const otherBlocks = this.#othersIn(entries);
    return {
      spendings: [...entries.spent, ...otherBlocks, ...unsaved, { at: this.#clock.now(), count: underWay }],
      otherBlocks,
      coolDown: entries.coolDown.until > this.#coolDown.until ? entries.coolDown : this.#coolDown,
    };
  }

  async #bounded<T>(operation: Promise<T>): Promise<T | undefined> {
    const tooSlow = once(this.#clock.timeout(STORE_PATIENCE), 'abort').then(() => undefined);
    const result = await Promise.race([ignoreFailure(operation), tooSlow]);
    this.#outageUntil = result ? 0 : this.#clock.now() + OUTAGE_PAUSE;
    if (!result) this.#log.warn({ event: 'graph-count-unshared' });
    return result;
  }
}

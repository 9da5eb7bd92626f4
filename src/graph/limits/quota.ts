import pLimit from 'p-limit';
import { HOUR, MINUTE, SECOND, type Clock } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import type { Store } from '../../store/store.ts';
import { UsageStore, type Reservation, type Usage } from './usage-store.ts';
import type { Lane } from './slots.ts';
import { countIn, fallsTo } from './tally.ts';
import { timeouts } from '../transport.ts';

/** OneNote serves five requests at once. No instance takes them all, so a second one always finds a slot. */
const SLOTS_IN_ALL = 5;
const SLOTS_PER_INSTANCE = 4;
export const BACKGROUND_SHARE = 3 / 4;
/** A second more than Graph's minute, for the clocks of different instances. */
const SHORT_WINDOW = MINUTE + SECOND;
/** How long a block can be spent. It is held longer, until the last request sent under it must have ended. */
const BLOCK_LIFE = 2 * MINUTE;
const SMALLEST_BLOCK = 4;
/** OneNote names no time with its 429, and a block can last most of an hour. */
const FIRST_COOL_DOWN = 5 * MINUTE;
const LONGEST_COOL_DOWN = 40 * MINUTE;

export interface QuotaOptions {
  perMinute: number;
  perHour: number;
  store: Store;
  clock: Clock;
  log: Log;
}

export interface QuotaStatus {
  perMinute: number;
  perHour: number;
  left: number;
  backgroundLeft: number;
  coolDownUntil: number | null;
  /** When background work next has enough requests to be worth a run; the present if it has them now. */
  backgroundResumesAt: number;
}

export interface Refusal {
  limit: 'cool-down' | 'hour' | 'minute' | 'slots';
  until: number;
}

/**
 * Decides whether a request may go now. Requests are reserved in the store a block ahead, so a killed process
 * is over-counted by part of a block and never under-counted, and nothing is written after a reply.
 */
export class Quota {
  readonly #options: QuotaOptions;
  readonly #clock: Clock;
  readonly #ledger: UsageStore;
  readonly #inTurn = pLimit(1);
  #block: Reservation | undefined;
  #used = false;

  constructor(options: QuotaOptions) {
    this.#options = options;
    this.#clock = options.clock;
    this.#ledger = new UsageStore(options);
  }

  /** How many requests this instance may have under way, given what the others hold. */
  get slots(): number {
    return this.#slotsIn(this.#ledger.books);
  }

  /** Counts one request, or says what stands in its way. `demand` is how many this instance wants at once. */
  take(lane: Lane, demand: number): Promise<Refusal | { end: () => void }> {
    return this.#inTurn(async () => {
      // A refusal may be out of date, and a tool call is worth one read to learn of another instance's 429.
      if (this.#refusal(lane) || (lane === 'tool' && this.#covered())) await this.#ledger.load();
      for (;;) {
        const refusal = this.#refusal(lane);
        if (refusal) return refusal;
        if (this.#covered()) break;
        this.#block = await this.#ledger.settle((books) => this.#nextBlock(books, demand));
      }
      if (this.#block) this.#block.count--;
      this.#used = true;
      return { end: this.#ledger.begin() };
    });
  }

  /** Starts a cool-down, twice the last one if that ended within the hour, and resolves to its end. */
  coolDown(notBefore = 0): Promise<number> {
    return this.#inTurn(async () => {
      const now = this.#clock.now();
      const last = this.#ledger.books.coolDown;
      // Requests that were under way together are refused together, and count as one refusal.
      if (last.until > now) return last.until;
      const repeats = last.until > now - HOUR ? last.repeats + 1 : 0;
      const until = Math.max(notBefore, now + Math.min(FIRST_COOL_DOWN * 2 ** repeats, LONGEST_COOL_DOWN));
      this.#ledger.coolDown({ until, repeats });
      await this.#giveBack();
      return until;
    });
  }

  status(): Promise<QuotaStatus> {
    return this.#inTurn(async () => {
      await this.#ledger.load();
      const now = this.#clock.now();
      const { spendings, coolDown } = this.#ledger.books;
      const { perHour, perMinute } = this.#options;
      const spent = countIn(spendings, HOUR, now);
      const share = shareOf(perHour, 'background');
      const worthARun = fallsTo(share - Math.ceil(share / 10), spendings, HOUR, now);
      return {
        perMinute,
        perHour,
        left: Math.max(0, perHour - spent),
        backgroundLeft: Math.max(0, share - spent),
        coolDownUntil: coolDown.until > now ? coolDown.until : null,
        backgroundResumesAt: Math.max(worthARun, coolDown.until),
      };
    });
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#used || this.#block) await this.#giveBack();
      this.#used = false;
    });
  }

  async #giveBack(): Promise<void> {
    this.#block = undefined;
    await this.#ledger.settle(() => ({
      count: 0,
      slots: this.#ledger.underWay,
      at: this.#clock.now() + timeouts.download,
    }));
  }

  #refusal(lane: Lane): Refusal | undefined {
    const now = this.#clock.now();
    const books = this.#ledger.books;
    const { perHour, perMinute } = this.#options;
    const limits: Refusal[] = [
      { limit: 'cool-down', until: books.coolDown.until },
      { limit: 'hour', until: fallsTo(shareOf(perHour, lane) - 1, books.spendings, HOUR, now) },
      { limit: 'minute', until: fallsTo(shareOf(perMinute, lane) - 1, books.spendings, SHORT_WINDOW, now) },
    ];
    const crowded = this.#ledger.underWay >= this.#slotsIn(books);
    return limits.find(({ until }) => until > now) ?? (crowded ? { limit: 'slots', until: now } : undefined);
  }

  /** Whether one more request can go without a write to the store. */
  #covered(): boolean {
    if (this.#ledger.offline) return true;
    if (!this.#block) return false;
    const { count, slots, at } = this.#block;
    return count > 0 && this.#ledger.underWay < slots && this.#clock.now() < at - timeouts.download;
  }

  #nextBlock(books: Usage, demand: number): Reservation {
    const now = this.#clock.now();
    const { perHour, perMinute } = this.#options;
    // Ten at the default limits, and in proportion above them. A process that may be short-lived starts with less.
    const fullSize = Math.min(perHour / 40, perMinute / 12);
    const size = Math.max(SMALLEST_BLOCK, Math.floor(this.#used ? fullSize : fullSize / 3));
    const room = Math.min(
      perHour - countIn(books.spendings, HOUR, now),
      perMinute - countIn(books.spendings, SHORT_WINDOW, now),
    );
    return {
      count: books.coolDown.until > now ? 0 : Math.max(0, Math.min(size, room)),
      slots: Math.min(this.#slotsIn(books), Math.max(2, demand)),
      at: now + BLOCK_LIFE + timeouts.download,
    };
  }

  #slotsIn({ otherBlocks }: Usage): number {
    const now = this.#clock.now();
    const taken = otherBlocks.reduce((sum, { at, slots }) => (at > now ? sum + slots : sum), 0);
    // Never none: a block does not show whether its holder is busy, idle or killed. So a newcomer that finds
    // all five taken makes a sixth, until the holders next read the ledger and take fewer.
    return Math.max(1, Math.min(SLOTS_PER_INSTANCE, SLOTS_IN_ALL - taken));
  }
}

/** Background work stops once a window is three quarters full, whoever filled it. */
function shareOf(limit: number, lane: Lane): number {
  return lane === 'tool' ? limit : Math.max(1, Math.floor(limit * BACKGROUND_SHARE));
}

import pLimit from 'p-limit';
import { HOUR, MINUTE, SECOND, systemClock, type Clock } from '../../core/clock.ts';
import { withoutDeadline } from '../../core/deadline.ts';
import { bestEffort, type Log } from '../../core/log.ts';
import type { Store } from '../../store/store.ts';
import { timeouts } from '../transport.ts';
import { shareOf, type Lane } from './lanes.ts';
import type { RequestQueue } from './request-queue.ts';
import { countIn, fallsTo } from './sliding-window.ts';
import { claimSlots, isSafeToUse, mayBeLive, needsRenewal, slotsAllowed } from './slots.ts';
import { UsageStore, type Reservation, type Usage } from './usage-store.ts';

/** A second more than Graph's minute, for the clocks of different instances. */
const SHORT_WINDOW = MINUTE + SECOND;
/** How long a reservation can be spent. It counts for longer, until the last request under it must have ended. */
const RESERVATION_LIFE = 2 * MINUTE;
const SMALLEST_RESERVATION = 4;
/** How often an instance that holds or wants slots looks whether to renew them, ask again or give them up. */
const UPKEEP_INTERVAL = SECOND / 2;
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
 * Decides whether a request may go now. Requests and slots are reserved in the store ahead of use, several to a
 * write. So a killed process is over-counted and never under-counted, and no reply waits for a write.
 */
export class Quota {
  readonly #options: QuotaOptions;
  readonly #clock: Clock;
  readonly #queue: RequestQueue;
  readonly #usageStore: UsageStore;
  readonly #oneAtATime = pLimit(1);
  #reservation: Reservation | undefined;
  #hasSent = false;
  /** Set while this instance has requests, or had them a moment ago. */
  #upkeep: AbortController | undefined;
  /** The most slots that were wanted since the last upkeep. */
  #peakDemand = 0;

  constructor(options: QuotaOptions, queue: RequestQueue) {
    this.#options = options;
    this.#clock = options.clock;
    this.#queue = queue;
    this.#usageStore = new UsageStore(options);
  }

  /** How many requests may leave the queue. After a pause one always may, and finds out what the others hold. */
  get capacity(): number {
    return Math.max(this.#upkeep ? 0 : 1, this.#slotsAllowedNow());
  }

  /** Counts one request, or says what stands in its way. */
  take(lane: Lane): Promise<Refusal | { end: () => void }> {
    return this.#oneAtATime(async () => {
      this.#peakDemand = this.#slotsWanted();
      this.#upkeep ??= this.#startUpkeep();
      // The usage is read again before a refusal, which may be out of date, and before a tool call's request,
      // because another instance may have been throttled.
      const shouldReload = this.#refusal(lane) || (lane !== 'background' && this.#isReserved());
      if (shouldReload && !this.#usageStore.offline) await this.#usageStore.load();
      for (;;) {
        const refusal = this.#refusal(lane);
        if (refusal) return refusal;
        if (this.#usageStore.offline || this.#isReserved()) break;
        await this.#reserve();
        // The store was too busy. Going back to the queue lets the call's deadline end the retries.
        if (!this.#reservation && !this.#usageStore.offline)
          return { limit: 'slots', until: this.#clock.now() };
      }
      const held = this.#reservation;
      this.#reservation = held && { ...held, count: held.count - 1, waitingSince: null };
      this.#hasSent = true;
      return { end: this.#usageStore.begin() };
    });
  }

  /** Starts a cool-down, twice the last one if that ended within the hour, and resolves to its end. */
  coolDown(notBefore = 0): Promise<number> {
    return this.#oneAtATime(async () => {
      const now = this.#clock.now();
      const last = this.#usageStore.usage.coolDown;
      // Requests that were under way together are refused together, and count as one refusal.
      if (last.until > now) return last.until;
      const repeats = last.until > now - HOUR ? last.repeats + 1 : 0;
      const until = Math.max(notBefore, now + Math.min(FIRST_COOL_DOWN * 2 ** repeats, LONGEST_COOL_DOWN));
      this.#usageStore.coolDown({ until, repeats });
      await this.#release();
      return until;
    });
  }

  room(): Promise<{ minute: number; hour: number }> {
    return this.#oneAtATime(async () => {
      if (!this.#usageStore.offline) await this.#usageStore.load();
      const left = (limit: number, window: number) =>
        limit - countIn(this.#usageStore.usage.spendings, window, this.#clock.now());
      return { minute: left(this.#options.perMinute, SHORT_WINDOW), hour: left(this.#options.perHour, HOUR) };
    });
  }

  status(): Promise<QuotaStatus> {
    return this.#oneAtATime(async () => {
      if (!this.#usageStore.offline) await this.#usageStore.load();
      const now = this.#clock.now();
      const { spendings, coolDown } = this.#usageStore.usage;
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
    return this.#oneAtATime(async () => {
      // Without a reservation, requests were sent during an outage and are not stored yet.
      if (!this.#reservation && this.#usageStore.hasUnsaved) await this.#release();
      await this.#goIdle();
    });
  }

  #startUpkeep(): AbortController {
    const upkeep = new AbortController();
    const { signal } = upkeep;
    const check = async (): Promise<void> => {
      if (signal.aborted) return;
      await bestEffort(this.#slotsWanted() > 0 ? this.#keepSlots() : this.#goIdle(), this.#options.log);
      this.#peakDemand = this.#queue.demand;
      this.#queue.startWaiting();
    };
    void withoutDeadline(async () => {
      while (!signal.aborted) {
        await systemClock.sleep(UPKEEP_INTERVAL, signal).catch(() => undefined);
        await this.#oneAtATime(check);
      }
    });
    return upkeep;
  }

  async #goIdle(): Promise<void> {
    this.#upkeep?.abort();
    this.#upkeep = undefined;
    if (this.#reservation) await this.#release();
  }

  /** Renews the slots of requests that take long, and asks for more while requests wait. */
  async #keepSlots(): Promise<void> {
    if (this.#usageStore.offline && !this.#othersAreSending()) return;
    const held = this.#reservation;
    const { demand } = this.#queue;
    if (!held || needsRenewal(held) || this.#holdsTooMany(held) || demand > held.slotsWanted)
      await this.#reserve();
    else if (demand > held.slots) await this.#usageStore.load();
  }

  async #reserve(): Promise<void> {
    this.#reservation = await this.#usageStore.flush((usage) => {
      const wanted = this.#slotsWanted();
      const slots = Math.max(this.#usageStore.underWay, Math.min(wanted, this.#slotsAllowed(usage)));
      return {
        count: slots === 0 ? 0 : this.#requestsToReserve(usage),
        at: this.#clock.now() + RESERVATION_LIFE + timeouts.download,
        ...claimSlots(slots, wanted, this.#reservation),
      };
    });
  }

  /** Gives back all that the requests under way do not need. */
  async #release(): Promise<void> {
    const { underWay } = this.#usageStore;
    const kept = await this.#usageStore.flush(() => ({
      count: 0,
      at: this.#clock.now() + timeouts.download,
      ...claimSlots(underWay, underWay, undefined),
    }));
    this.#reservation = underWay > 0 ? kept : undefined;
  }

  #refusal(lane: Lane): Refusal | undefined {
    const now = this.#clock.now();
    const { spendings, coolDown } = this.#usageStore.usage;
    const { perHour, perMinute } = this.#options;
    const limits: Refusal[] = [
      { limit: 'cool-down', until: coolDown.until },
      { limit: 'hour', until: fallsTo(shareOf(perHour, lane) - 1, spendings, HOUR, now) },
      { limit: 'minute', until: fallsTo(shareOf(perMinute, lane) - 1, spendings, SHORT_WINDOW, now) },
    ];
    const isFull = this.#usageStore.underWay >= this.#slotsAllowedNow();
    return limits.find(({ until }) => until > now) ?? (isFull ? { limit: 'slots', until: now } : undefined);
  }

  /** Whether one more request can go without a write to the store. */
  #isReserved(): boolean {
    const held = this.#reservation;
    if (!held || held.count <= 0 || this.#clock.now() >= held.at - timeouts.download) return false;
    return this.#usageStore.underWay < held.slots && isSafeToUse(held) && !this.#holdsTooMany(held);
  }

  /** Whether another instance is waiting for a slot that this one holds and is not using. */
  #holdsTooMany({ slots }: Reservation): boolean {
    return slots > Math.max(this.#usageStore.underWay, this.#slotsAllowed(this.#usageStore.usage));
  }

  #requestsToReserve({ spendings, coolDown }: Usage): number {
    const now = this.#clock.now();
    const { perHour, perMinute } = this.#options;
    // Ten at the default limits, and in proportion above them. A process that may be short-lived starts with less.
    const fullSize = Math.min(perHour / 40, perMinute / 12);
    const size = Math.max(SMALLEST_RESERVATION, Math.floor(this.#hasSent ? fullSize : fullSize / 3));
    const room = Math.min(
      perHour - countIn(spendings, HOUR, now),
      perMinute - countIn(spendings, SHORT_WINDOW, now),
    );
    return coolDown.until > now ? 0 : Math.max(0, Math.min(size, room));
  }

  #slotsWanted(): number {
    return Math.max(this.#peakDemand, this.#queue.demand);
  }

  #slotsAllowed({ others }: Usage): number {
    const waitingSince = this.#reservation?.waitingSince ?? null;
    return slotsAllowed({ owner: this.#usageStore.owner, waitingSince }, others);
  }

  /** Without the store no slot can be claimed. So an instance uses one, and none while others may be using all. */
  #slotsAllowedNow(): number {
    if (!this.#usageStore.offline) return this.#slotsAllowed(this.#usageStore.usage);
    return this.#othersAreSending() ? 0 : 1;
  }

  #othersAreSending(): boolean {
    return this.#usageStore.usage.others.some(mayBeLive);
  }
}

import { MINUTE, SECOND, type Clock } from '../../core/clock.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import type { Gate } from '../../graph/limits/gate.ts';
import type { QuotaStatus } from '../../graph/limits/quota.ts';
import { reachedNothing, timeToSpend, type Backlog, type SyncReport } from '../../mirror/sync/report.ts';
import type { Sync } from '../../mirror/sync/sync.ts';
import { duration, type Display } from './display.ts';

const LEASE_POLL = 2 * SECOND;
/** A first fill can take all night, and must outlast a dropped network. */
const OUTAGE_PAUSES = [1, 2, 4, 8, 16].map((minutes) => minutes * MINUTE);
const FRUITLESS_RUNS = 3;

interface Parts {
  sync: Sync;
  gate: Gate;
  clock: Clock;
  display: Display;
  signal: AbortSignal;
}

/** One sync after another, with the waits between them, until nothing is left or `signal` aborts. */
export class Fill {
  /** A run that fails gives no report, so after one the counts of pages are short. */
  readonly totals = { pagesUpdated: 0, pagesDeleted: 0, graphRequests: 0, isShort: false };
  /** The latest run's. */
  report: SyncReport | undefined;
  readonly #parts: Parts;
  #backlog: Backlog | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.signal.addEventListener('abort', () => void parts.sync.stop());
  }

  async dropCopy(): Promise<void> {
    await this.#patiently(async () => {
      await this.#parts.sync.dropCopy();
      this.#parts.display.say('Dropped the copy. The sign-in, selection, transcripts and trash are kept.');
    });
  }

  async untilDone(): Promise<void> {
    for (let fruitless = 0; fruitless < FRUITLESS_RUNS;) {
      const report = await this.#patiently(() => this.#runOnce());
      if (!report || report.done || this.#parts.signal.aborted) return;
      fruitless = isFruitless(report) ? fruitless + 1 : 0;
      await this.#waitForRequests();
    }
    throw new Failure(
      'budget_spent',
      `${FRUITLESS_RUNS} runs in a row spent their requests before reaching a section or a page.`,
      'Raise MIRROR_SYNC_REQUEST_BUDGET, and run the command again.',
    );
  }

  async #runOnce(): Promise<SyncReport | undefined> {
    const { sync, gate, signal } = this.#parts;
    const quota = await gate.quota();
    if (signal.aborted) return undefined;
    const { totals } = this;
    const spentBefore = totals.graphRequests;
    const onProgress = (backlog: Backlog, spent: number) => {
      this.#backlog = backlog;
      totals.graphRequests = spentBefore + spent;
      this.#showProgress({ ...quota, backgroundLeft: Math.max(0, quota.backgroundLeft - spent) });
    };
    const report = await sync.run('due', onProgress).catch((error: unknown) => {
      totals.isShort ||= totals.graphRequests > spentBefore;
      throw error;
    });
    totals.pagesUpdated += report.pagesUpdated;
    totals.pagesDeleted += report.pagesDeleted;
    this.report = report;
    return report;
  }

  #showProgress(quota: QuotaStatus): void {
    const backlog = this.#backlog;
    if (!backlog?.requestsNeeded) return;
    const now = this.#parts.clock.now();
    const spent = this.totals.graphRequests;
    const coolDown = Math.max(0, (quota.coolDownUntil ?? 0) - now);
    this.#parts.display.progress({
      ...backlog,
      share: spent / (spent + backlog.requestsNeeded),
      timeLeft: Math.max(
        quota.backgroundResumesAt - now,
        coolDown + timeToSpend(backlog.requestsNeeded, quota),
      ),
    });
  }

  async #waitForRequests(): Promise<void> {
    const { gate, clock, display, signal } = this.#parts;
    let quota = await gate.quota();
    const wait = quota.backgroundResumesAt - clock.now();
    if (wait > SECOND) {
      const why = quota.coolDownUntil
        ? 'OneNote is throttling this account'
        : "This hour's requests are spent";
      display.say(`${why}. Going on in ${duration(wait)}; Ctrl-C loses nothing.`);
    }
    // By the minute, because a timer stands still while a laptop sleeps.
    while (quota.backgroundResumesAt > clock.now() && !signal.aborted) {
      this.#showProgress(quota);
      await this.#sleep(Math.min(MINUTE, quota.backgroundResumesAt - clock.now()));
      quota = await gate.quota();
    }
  }

  /** Waits for the lease, and through an outage once a run has worked. Undefined if interrupted first. */
  async #patiently<T>(work: () => Promise<T>): Promise<T | undefined> {
    const { display, signal } = this.#parts;
    const pauses = this.report ? [...OUTAGE_PAUSES] : [];
    let isWaiting = false;
    while (!signal.aborted) {
      try {
        return await work();
      } catch (error) {
        if (!isFailure(error, 'conflict', 'unavailable', 'timeout', 'store_unavailable')) throw error;
        const isLeased = error.code === 'conflict';
        const pause = isLeased ? LEASE_POLL : pauses.shift();
        if (pause === undefined) throw error;
        if (!isLeased) display.say(`${error.what} Trying again in ${duration(pause)}.`);
        else if (!isWaiting) display.say(`${error.what} ${error.next} Waiting for it.`);
        isWaiting = isLeased;
        await this.#sleep(pause);
      }
    }
    return undefined;
  }

  async #sleep(ms: number): Promise<void> {
    await this.#parts.clock.sleep(ms, this.#parts.signal).catch(() => undefined);
  }
}

/** As happens when the tree alone takes many times the requests that a run may spend. */
const isFruitless = (report: SyncReport): boolean =>
  report.outcome === 'budget-exhausted' &&
  !report.backfillComplete &&
  report.graphRequests > 0 &&
  reachedNothing(report);

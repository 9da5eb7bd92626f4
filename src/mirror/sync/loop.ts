import { MINUTE, SECOND, type Clock } from '../../core/clock.ts';
import { isFailure } from '../../core/failure.ts';
import type { Gate } from '../../graph/limits/gate.ts';
import type { QuotaStatus } from '../../graph/limits/quota.ts';
import type { SyncReport } from './report.ts';

const WHEN_DONE = 20 * MINUTE;
/** The drive's throttling lasts seconds to minutes. OneNote's is waited out below. */
const WHEN_THROTTLED = 30 * SECOND;
const LONGEST_BACKOFF = 32 * MINUTE;

interface Options {
  gate: Gate;
  clock: Clock;
  signal: AbortSignal;
  /** Resolves to undefined if there is no sign-in to run with yet. */
  run: () => Promise<SyncReport | undefined>;
  /** How long to wait for another process's lease, or for the first sign-in. */
  pollEvery: number;
  /** Called each minute of a wait for requests. */
  onWaiting?: (quota: QuotaStatus) => void;
}

export interface Iteration {
  report?: SyncReport | undefined;
  error?: unknown;
  /** How many runs in a row, this one included, failed or spent requests without reaching a section or page. */
  misses: number;
  /** The backoff or rest before the next run. A wait for requests may follow it. */
  pause: number;
}

const reachedNothing = (report: SyncReport): boolean =>
  report.graphRequests > 0 &&
  report.sectionsVisited +
    report.sectionsFailed +
    report.pagesUpdated +
    report.pagesFailed +
    report.pagesDeleted ===
    0;

/** One sync after another, with the waits between them, for as long as it is iterated and `signal` has not aborted. */
export class SyncLoop {
  readonly #options: Options;
  #rest: AbortController | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  /** Ends a rest, because work has turned up. A wait for requests, or after an outage, runs its course. */
  wake(): void {
    this.#rest?.abort();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Iteration> {
    const { run, signal, pollEvery } = this.#options;
    for (let misses = 0; !signal.aborted;) {
      const { report, error }: Partial<Iteration> = await run().then(
        (ran) => ({ report: ran }),
        (thrown: unknown) => ({ error: thrown }),
      );
      const isBlocked = error ? isFailure(error, 'conflict') : !report;
      const isMiss = !report || (!report.done && report.outcome !== 'throttled' && reachedNothing(report));
      if (!isBlocked) misses = isMiss ? misses + 1 : 0;

      let pause = misses > 0 ? Math.min(MINUTE * 2 ** (misses - 1), LONGEST_BACKOFF) : 0;
      if (report?.outcome === 'throttled') pause = WHEN_THROTTLED;
      if (isBlocked) pause = pollEvery;
      if (report?.done) pause = WHEN_DONE;
      this.#rest =
        isBlocked || report?.done || isFailure(error, 'sign_in') ? new AbortController() : undefined;
      yield { report, error, misses, pause };
      // The quota sets the pace of runs that spend requests. The others would follow each other without end.
      await this.#sleep(report?.graphRequests ? pause : Math.max(pause, SECOND), this.#rest?.signal);
      // Section files need none of OneNote's requests.
      if (report && !report.done && report.sectionsFromFiles === 0) await this.#waitForRequests();
    }
  }

  /** By the minute, because a timer stands still while a laptop sleeps. */
  async #waitForRequests(): Promise<void> {
    const { gate, clock, signal, onWaiting } = this.#options;
    while (!signal.aborted) {
      const quota = await gate.quota();
      if (quota.backgroundResumesAt <= clock.now()) return;
      onWaiting?.(quota);
      await this.#sleep(Math.min(MINUTE, quota.backgroundResumesAt - clock.now()));
    }
  }

  async #sleep(ms: number, woken?: AbortSignal): Promise<void> {
    const { clock, signal } = this.#options;
    if (signal.aborted || woken?.aborted) return;
    await clock.sleep(ms, woken ? AbortSignal.any([signal, woken]) : signal).catch(() => undefined);
  }
}

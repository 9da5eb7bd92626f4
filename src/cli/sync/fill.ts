import { SECOND, type Clock } from '../../core/clock.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import type { Gate } from '../../graph/limits/gate.ts';
import type { QuotaStatus } from '../../graph/limits/quota.ts';
import {
  SyncLoop,
  timeToClear,
  type Backlog,
  type Iteration,
  type Sync,
  type SyncReport,
} from '../../mirror/index.ts';
import { duration, type Display } from './display.ts';

const LEASE_POLL = 2 * SECOND;
/** A first fill can take all night, and must outlast a dropped network. */
const MOST_FAILED_RUNS = 5;
const MOST_RUNS_WITHOUT_PROGRESS = 3;

interface Dependencies {
  sync: Sync;
  gate: Gate;
  clock: Clock;
  display: Display;
  signal: AbortSignal;
}

/** Runs the sync loop until nothing is left or `signal` aborts, and tells a person how it goes. */
export class Fill {
  /** A run that fails gives no report, so after one the counts of pages are too low. */
  readonly totals = { pagesUpdated: 0, pagesDeleted: 0, graphRequests: 0, files: 0, isTooLow: false };
  /** The latest run's. */
  report: SyncReport | undefined;
  readonly #dependencies: Dependencies;
  #backlog: Backlog | undefined;
  #mustDrop = false;
  #isWaitingForLease = false;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
    dependencies.signal.addEventListener('abort', () => void dependencies.sync.stop());
  }

  /** With `rebuild`, the copy is dropped first. */
  async untilDone(rebuild = false): Promise<void> {
    this.#mustDrop = rebuild;
    const run = () => this.#runOnce();
    const onWaiting = (quota: QuotaStatus) => this.#showProgress(quota);
    for await (const iteration of new SyncLoop({
      ...this.#dependencies,
      run,
      onWaiting,
      pollEvery: LEASE_POLL,
    })) {
      if (iteration.report?.done || this.#dependencies.signal.aborted) return;
      if (iteration.error) this.#afterFailure(iteration);
      else await this.#afterRun(iteration);
    }
  }

  async #runOnce(): Promise<SyncReport | undefined> {
    const { sync, gate, signal, display } = this.#dependencies;
    if (this.#mustDrop) {
      await sync.dropCopy();
      this.#mustDrop = false;
      display.say('Dropped the copy. The sign-in, selection, transcripts, history and trash are kept.');
    }
    const quota = await gate.quota();
    if (signal.aborted) return undefined;
    const { totals } = this;
    const { graphRequests: spentBefore, files: filesBefore } = totals;
    const onProgress = (backlog: Backlog, spent: { requests: number; files: number }) => {
      this.#backlog = backlog;
      totals.graphRequests = spentBefore + spent.requests;
      totals.files = filesBefore + spent.files;
      this.#showProgress({ ...quota, backgroundLeft: Math.max(0, quota.backgroundLeft - spent.requests) });
    };
    const report = await sync.run('due', onProgress).catch((error: unknown) => {
      totals.isTooLow ||= totals.graphRequests > spentBefore;
      throw error;
    });
    totals.pagesUpdated += report.pagesUpdated;
    totals.pagesDeleted += report.pagesDeleted;
    return (this.report = report);
  }

  /** It waits for the lease, and through an outage once a run has worked. */
  #afterFailure({ error, misses, pause }: Iteration): void {
    const { display } = this.#dependencies;
    const isOutage = isFailure(error, 'unavailable', 'timeout', 'store_unavailable');
    if (isFailure(error, 'conflict')) {
      if (!this.#isWaitingForLease) display.say(`${error.message} Waiting for it.`);
    } else if (isOutage && this.report && misses <= MOST_FAILED_RUNS) {
      display.say(`${error.what} Trying again in ${duration(pause)}.`);
    } else throw error;
    this.#isWaitingForLease = !isOutage;
  }

  async #afterRun({ report, misses }: Iteration): Promise<void> {
    const { gate, clock, display } = this.#dependencies;
    // Runs make no progress when reading the tree alone takes many times the requests that a run may spend.
    if (misses >= MOST_RUNS_WITHOUT_PROGRESS && !report?.backfillComplete) {
      throw new Failure(
        'budget_spent',
        `${MOST_RUNS_WITHOUT_PROGRESS} runs in a row spent their requests before reaching a section or a page.`,
        'Raise MIRROR_SYNC_REQUEST_BUDGET, and run the command again.',
      );
    }
    const { backgroundResumesAt, coolDownUntil } = await gate.quota();
    const wait = backgroundResumesAt - clock.now();
    const why = coolDownUntil ? 'OneNote is throttling this account' : "This hour's requests are spent";
    if (wait > SECOND && !report?.sectionsFromFiles)
      display.say(`${why}. Going on in ${duration(wait)}; Ctrl-C loses nothing.`);
  }

  #showProgress(quota: QuotaStatus): void {
    const backlog = this.#backlog;
    const needed = backlog ? backlog.requestsNeeded + backlog.filesNeeded : 0;
    if (!backlog || needed === 0) return;
    const now = this.#dependencies.clock.now();
    const spent = this.totals.graphRequests + this.totals.files;
    const coolDown = Math.max(0, (quota.coolDownUntil ?? 0) - now);
    const working = timeToClear(backlog, quota, this.#dependencies.sync.timeForAFile);
    this.#dependencies.display.progress({
      ...backlog,
      share: spent / (spent + needed),
      timeLeft:
        backlog.requestsNeeded > 0 ? Math.max(quota.backgroundResumesAt - now, coolDown + working) : working,
    });
  }
}

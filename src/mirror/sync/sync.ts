import { HOUR, SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { isFailure } from '../../core/failure.ts';
import type { Root } from '../../model/model.ts';
import { catchUp, due, hasDueWork, type Dependencies } from '../dependencies.ts';
import { costOfTrees, timeBetweenPlainReads } from '../feeds/onenote-api.ts';
import type { Backlog } from '../status/backlog.ts';
import { Lease } from './lease.ts';
import { collectOrphans } from './orphans.ts';
import { Planner } from './planner.ts';
import { pausingRefreshes } from './refresh.ts';
import { reportOf, type SyncMode, type SyncReport } from './report.ts';
import { Run } from './run.ts';
import { askingForSweep } from './sweeps.ts';

/** Leaves time to collect orphans and store a snapshot within the route's 240 s. */
const WORKING_TIME = 190 * SECOND;
const FILES_TO_TIME = 6;

/** `spent` are this run's OneNote requests and section files so far. */
type OnProgress = (backlog: Backlog, spent: { requests: number; files: number }) => void;

/** Brings the mirror up to date, one budget of requests a run. */
export class Sync {
  /** How long a section file has lately taken, with several under way at once. */
  timeForAFile: number | undefined;
  readonly #mirror: Dependencies;
  readonly #requests: number;
  readonly #running = new Map<Run, Promise<unknown>>();

  constructor(mirror: Dependencies, requests: number) {
    this.#mirror = mirror;
    this.#requests = requests;
  }

  /** Fails with `conflict` while another run holds the lease. Running out of budget is no failure. */
  run(mode: SyncMode, onProgress?: OnProgress): Promise<SyncReport> {
    const run = new Run(this.#mirror, this.#requests, WORKING_TIME);
    const running = this.#mirror.replica
      .withRepair(() => this.#run(run, mode, onProgress))
      .finally(() => this.#running.delete(run));
    this.#running.set(run, running);
    return running;
  }

  /** Drops the copy. The sign-in, selection, transcripts and trash are no part of it. */
  async dropCopy(): Promise<void> {
    await using lease = new Lease(this.#mirror.store, this.#mirror.clock);
    await lease.hold();
    await this.#mirror.replica.drop();
    await this.#mirror.resources.evict([]);
  }

  /** Ends the runs that are under way, which frees the lease. */
  async stop(): Promise<void> {
    for (const run of this.#running.keys()) run.cancel();
    await Promise.allSettled(this.#running.values());
  }

  async #run(run: Run, mode: SyncMode, onProgress: OnProgress | undefined): Promise<SyncReport> {
    const { clock, replica, store, gate } = this.#mirror;
    const startedAt = clock.now();
    await using lease = new Lease(store, clock);
    await lease.hold();

    const { roots } = await withDeadline(clock, run.oneNote.timeLeft, () => catchUp(this.#mirror));
    const planner = await Planner.for(this.#mirror);
    await this.#readTrees(run, roots, planner);
    if (mode !== 'due' && this.#mirror.files?.kind !== 'disk')
      await replica.commit(() => askingForSweep(replica.status, mode, clock.now()));
    const { sectionsFromFiles } = run.counts;
    const reportProgress = (): void =>
      onProgress?.(planner.backlog(), { requests: run.oneNote.budget.spent, files: sectionsFromFiles.size });
    const workBegan = clock.now();
    await run.work(
      () => (reportProgress(), planner.forSync(run)),
      async ({ kind }) => {
        await lease.hold();
        if (kind !== 'file') return;
        if (sectionsFromFiles.size >= FILES_TO_TIME)
          this.timeForAFile = (clock.now() - workBegan) / sectionsFromFiles.size;
        reportProgress();
      },
    );
    reportProgress();
    if (run.stoppedBy && !isFailure(run.stoppedBy, 'budget_spent', 'throttled')) throw run.stoppedBy;

    if (!hasDueWork(this.#mirror, startedAt)) await replica.commit((state) => pausingRefreshes(state, 0));
    for (const key of await collectOrphans(this.#mirror)) run.counts.pagesDeleted.add(key);
    const isCaughtUp = !hasDueWork(this.#mirror, startedAt);
    if (isCaughtUp) replica.index.compact();
    await replica.saveSnapshot();
    // What was known to be due is done and kept, but without the tree the run cannot say that this was all.
    const treeFailure = run.treeFailures.get('me');
    if (treeFailure) throw treeFailure;

    let outcome: SyncReport['outcome'] = 'complete';
    const isThrottled =
      run.files.stoppedBy?.code === 'throttled' || (await gate.quota()).coolDownUntil !== null;
    if (run.stoppedBy) outcome = isThrottled ? 'throttled' : 'budget-exhausted';
    const facts = { mode, outcome, done: isCaughtUp && !run.stoppedBy, durationMs: clock.now() - startedAt };
    const report = reportOf(run, facts, replica.status, clock.now());
    this.#log(report);
    return report;
  }

  async #readTrees(run: Run, roots: Root[], planner: Planner): Promise<void> {
    if (this.#mirror.files?.kind === 'disk') return run.readTree('me');
    const checkOf = (root: Root) => this.#mirror.replica.state.get('check', root);
    const unfinished = roots.filter((root) => checkOf(root)?.pendingIds.length);
    for (const root of unfinished) await run.resumeTree(root);
    if (unfinished.length > 0 || !this.#needsTrees(roots, planner.backlog())) return;
    // Longest unread first, so that a tree that takes a whole run does not keep the others from ever being read.
    const inOrder = roots.toSorted((a, b) => (checkOf(a)?.at ?? 0) - (checkOf(b)?.at ?? 0));
    for (const root of inOrder) await run.readTree(root, { isResumable: true });
  }

  /**
   * Trees are read by every run, except that an hourly read will do while there is a backlog: during the first fill,
   * which takes many runs, and where the trees would take most of a run and leave nothing for what is due.
   */
  #needsTrees(roots: Root[], { backfillComplete, filesNeeded }: Backlog): boolean {
    const { state } = this.#mirror.replica;
    const now = this.#mirror.clock.now();
    const tasks = [...due(this.#mirror)].length;
    const isFilling = !backfillComplete && (tasks > this.#requests || filesNeeded > 0);
    const byLevels = roots.find((root) => state.get('check', root)?.isByLevels);
    const isCostly = byLevels ?? costOfTrees(this.#mirror, roots) > this.#requests / 2;
    const oldest = Math.max(HOUR, byLevels ? timeBetweenPlainReads(state.get('tree', byLevels)) : 0);
    const canWait = isFilling || (tasks > 0 && isCostly);
    return !canWait || roots.some((root) => now - (state.get('check', root)?.at ?? 0) > oldest);
  }

  #log({ unknownNotebookIds, unknownActiveNotebookIds: { length: count }, ...counts }: SyncReport): void {
    const { log } = this.#mirror;
    log.info({ event: 'sync-completed', ...counts, unknownNotebooks: unknownNotebookIds.length });
    if (count > 0) log.warn({ event: 'mirror-selection-unknown-active', count });
  }
}

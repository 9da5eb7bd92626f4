import { HOUR, SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { isFailure } from '../../core/failure.ts';
import type { Log } from '../../core/log.ts';
import { RequestBudget } from '../../graph/limits/request-budget.ts';
import type { Store } from '../../store/store.ts';
import type { Keeper } from '../keeper.ts';
import { Lease } from './lease.ts';
import { collectOrphans } from './orphans.ts';
import { spareTasks, sweepTasks, type Task } from '../status/plan.ts';
import { pausingRefreshes } from './refresh.ts';
import { backlogOf, reportOf, type Backlog, type SyncMode, type SyncReport } from './report.ts';
import { Run } from './run.ts';
import type { Survey } from '../status/sync-status.ts';
import { askingForSweep } from './sweeps.ts';
import { timeBetweenPlainReads } from '../ingest/trees.ts';

/** Leaves time to collect orphans and store a snapshot within the route's 240 s. */
const WORKING_TIME = 190 * SECOND;
/** Unconfirmed pages are re-read only while background work would keep this part of the hourly limit. */
const RESERVE = 1 / 4;

/** Brings the mirror up to date, one budget of requests a run. */
export class Sync {
  readonly #keeper: Keeper;
  readonly #store: Store;
  readonly #budget: number;
  readonly #log: Log;
  readonly #running = new Map<RequestBudget, Promise<unknown>>();

  constructor(keeper: Keeper, store: Store, budget: number, log: Log) {
    this.#keeper = keeper;
    this.#store = store;
    this.#budget = budget;
    this.#log = log;
  }

  /** Fails with `conflict` while another run holds the lease. Running out of budget is no failure. */
  run(mode: SyncMode, onProgress?: (backlog: Backlog, spent: number) => void): Promise<SyncReport> {
    const budget = new RequestBudget(this.#budget);
    const report = (survey: Survey): void =>
      onProgress?.(backlogOf(survey, this.#keeper.clock.now()), budget.spent);
    const running = this.#keeper.replica
      .repairing(() => this.#run(mode, budget, report))
      .finally(() => this.#running.delete(budget));
    this.#running.set(budget, running);
    return running;
  }

  /** Drops the copy. The sign-in, selection, transcripts and trash are no part of it. */
  async dropCopy(): Promise<void> {
    await using lease = new Lease(this.#store, this.#keeper.clock);
    await lease.hold();
    await this.#keeper.replica.drop();
  }

  /** Ends the runs that are under way, which frees the lease. */
  async stop(): Promise<void> {
    for (const budget of this.#running.keys()) budget.cancel();
    await Promise.allSettled(this.#running.values());
  }

  async #run(
    mode: SyncMode,
    budget: RequestBudget,
    onProgress: (survey: Survey) => void,
  ): Promise<SyncReport> {
    const { clock, replica } = this.#keeper;
    const startedAt = clock.now();
    await using lease = new Lease(this.#store, clock);
    await lease.hold();

    const run = await withDeadline(clock, WORKING_TIME, () => this.#work(mode, budget, lease, onProgress));
    if (run.stoppedBy && !isFailure(run.stoppedBy, 'budget_spent', 'throttled')) throw run.stoppedBy;

    const isCaughtUp = this.#keeper.due(run.survey, startedAt).length === 0;
    if (isCaughtUp) await replica.commit((state) => pausingRefreshes(state, 0));
    const orphanedPages = await collectOrphans(this.#keeper, (await this.#keeper.look()).selection);
    if (isCaughtUp) replica.index.compact();
    await replica.saveSnapshot();
    // What was known to be due is done and kept, but without the tree the run cannot say that this was all.
    const treeFailure = run.treeFailures.get('me');
    if (treeFailure) throw treeFailure;

    const facts = {
      mode,
      outcome: await this.#outcomeOf(run),
      done: isCaughtUp && !run.stoppedBy,
      graphRequests: budget.spent,
      durationMs: clock.now() - startedAt,
    } as const;
    const report = reportOf(run, facts, orphanedPages, clock.now());
    this.#logReport(report);
    return report;
  }

  async #outcomeOf({ stoppedBy }: Run): Promise<SyncReport['outcome']> {
    if (!stoppedBy) return 'complete';
    return (await this.#keeper.gate.quota()).coolDownUntil === null ? 'budget-exhausted' : 'throttled';
  }

  async #work(
    mode: SyncMode,
    budget: RequestBudget,
    lease: Lease,
    onProgress: (survey: Survey) => void,
  ): Promise<Run> {
    const { clock, replica } = this.#keeper;
    const survey = await this.#keeper.look();
    const run = new Run(this.#keeper, survey.selection, budget);

    const unfinished = survey.roots.filter((root) => survey.state.get('check', root)?.pendingIds.length);
    for (const root of unfinished) await run.resumeTree(root);
    if (unfinished.length === 0 && this.#needsTrees(survey)) await run.readTreesWhole(survey.roots);
    if (mode !== 'due') await replica.commit(() => askingForSweep(run.survey, mode, clock.now()));

    await run.work(
      (latest) => {
        onProgress(latest);
        return this.#plan(latest);
      },
      () => lease.hold(),
    );
    onProgress(run.survey);
    return run;
  }

  /**
   * Trees are read by every run, except that an hourly read will do while there is a backlog: during the first fill,
   * which takes many runs, and where the trees would take most of a run and leave nothing for what is due.
   */
  #needsTrees(survey: Survey): boolean {
    const now = this.#keeper.clock.now();
    const due = this.#keeper.due(survey).length;
    const isFilling = !backlogOf(survey, now).backfillComplete && due > this.#budget;
    const isDear = this.#keeper.costOfTrees(survey.roots) > this.#budget / 2;
    const checks = survey.roots.map((root) => ({ root, ...survey.state.get('check', root) }));
    const piecemeal = checks.find((check) => check.piecemeal);
    const canWait = isFilling || (due > 0 && (isDear || piecemeal));
    const patience = Math.max(
      HOUR,
      piecemeal ? timeBetweenPlainReads(survey.state.get('tree', piecemeal.root)) : 0,
    );
    return !canWait || checks.some(({ at }) => now - (at ?? 0) > patience);
  }

  async #plan(survey: Survey): Promise<Task[]> {
    const due = this.#keeper.due(survey);
    if (due.length > 0) return due;
    const now = this.#keeper.clock.now();
    const { perHour, backgroundLeft } = await this.#keeper.gate.quota();
    const spareRequests = Math.max(0, Math.floor(backgroundLeft - perHour * RESERVE));
    return [...spareTasks(survey, now).slice(0, spareRequests), ...sweepTasks(survey, now)];
  }

  #logReport({ unknownNotebookIds, unknownActiveNotebookIds, ...counts }: SyncReport): void {
    this.#log.info({ event: 'sync-completed', ...counts, unknownNotebooks: unknownNotebookIds.length });
    if (unknownActiveNotebookIds.length > 0) {
      this.#log.warn({ event: 'mirror-selection-unknown-active', count: unknownActiveNotebookIds.length });
    }
  }
}

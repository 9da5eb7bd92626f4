import { isWaiting, SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { isFailure, type Failure } from '../../core/failure.ts';
import { logBug, type Log } from '../../core/log.ts';
import { RequestBudget } from '../../graph/limits/request-budget.ts';
import type { Root } from '../../model/model.ts';
import type { Keeper } from '../keeper.ts';
import { ONLY, type Change } from '../storage/records.ts';
import { Run } from './run.ts';
import type { MirrorState } from '../storage/state.ts';
import type { Survey } from '../status/sync-status.ts';
import { REFRESH_PAUSE } from '../status/timing.ts';

const REQUESTS = 12;
/** Where the trees alone take nearly all of those, a refresh gets this many beyond them, or it could never finish. */
const REQUESTS_AFTER_TREES = 4;
/** Trees that take more than this are left to syncs. */
const MOST_TREE_REQUESTS = 36;
const TIME = 15 * SECOND;
/** Below this part of the hourly limit, what is left for background work is spread out. */
const LOW_SHARE = 1 / 6;

/** The mirror as one tool call sees it. */
export interface View {
  survey: Survey;
  /** Roots whose tree was read within the time that a refresh holds. */
  checkedRoots: ReadonlySet<Root>;
  /** Nothing that was due at the last check could still be tried. */
  finished: boolean;
  /** The time of that check. What fell due later is left to the next one. */
  asOf: number;
  /** Why OneNote could not be checked. */
  trouble: Failure | undefined;
}

export function pausingRefreshes(state: MirrorState, until: number): Change[] {
  if (state.progress.refreshPausedUntil === until) return [];
  return [{ kind: 'progress', id: ONLY, value: { ...state.progress, refreshPausedUntil: until } }];
}

/** The small sync that listings and searches share before they answer. It never fails a read. */
export class Refresher {
  readonly #keeper: Keeper;
  readonly #hold: number;
  readonly #log: Log;
  readonly #onUnfinished: () => void;
  #running: Promise<ReadonlySet<Root>> | undefined;
  #trouble: Failure | undefined;

  constructor(keeper: Keeper, holdSeconds: number, log: Log, onUnfinished: () => void) {
    this.#keeper = keeper;
    this.#hold = holdSeconds * SECOND;
    this.#log = log;
    this.#onUnfinished = onUnfinished;
  }

  view(survey: Survey, justChecked: ReadonlySet<Root> = new Set()): View {
    const now = this.#keeper.clock.now();
    const checks = survey.roots.flatMap((root) => {
      const check = survey.state.get('check', root);
      if (!check?.at || check.retryAt !== null) return [];
      return justChecked.has(root) || Math.abs(now - check.at) < this.#hold ? [{ root, at: check.at }] : [];
    });
    const asOf = Math.min(now, ...checks.map(({ at }) => at));
    return {
      survey,
      checkedRoots: new Set(checks.map(({ root }) => root)),
      finished: this.#keeper.due(survey, asOf).length === 0,
      asOf,
      trouble: checks.length < survey.roots.length ? this.#trouble : undefined,
    };
  }

  async refresh(view: View): Promise<View> {
    const { survey, checkedRoots, finished } = view;
    const isPaused = (until?: number | null): boolean =>
      isWaiting(until, REFRESH_PAUSE, this.#keeper.clock.now());
    const unchecked = survey.roots.filter(
      (root) => !checkedRoots.has(root) && !isPaused(survey.state.get('check', root)?.retryAt),
    );
    const roots = this.#keeper.costOfTrees(unchecked) > MOST_TREE_REQUESTS ? [] : unchecked;
    if (isPaused(survey.state.progress.refreshPausedUntil) || (roots.length === 0 && finished)) return view;

    this.#running ??= this.#attempt(survey, roots).finally(() => (this.#running = undefined));
    const justChecked = await this.#running;
    return this.view(this.#keeper.survey(survey.selection), new Set([...checkedRoots, ...justChecked]));
  }

  /** Resolves to the roots that it checked. */
  async #attempt(survey: Survey, roots: Root[]): Promise<ReadonlySet<Root>> {
    const requests = Math.max(REQUESTS, this.#keeper.costOfTrees(roots) + REQUESTS_AFTER_TREES);
    const run = new Run(this.#keeper, survey.selection, new RequestBudget(requests));
    this.#trouble = undefined;
    try {
      if (!(await this.#isTooSoon(survey))) await this.#complete(run, roots);
    } catch (error) {
      if (isFailure(error)) this.#trouble = error;
      else logBug(this.#log, error);
    }
    return run.checkedRoots;
  }

  async #complete(run: Run, roots: Root[]): Promise<void> {
    const { clock, replica } = this.#keeper;
    const startedAt = clock.now();
    let stoppedInTrees = false;
    await withDeadline(clock, TIME, async () => {
      await run.readTrees(roots);
      stoppedInTrees = run.stoppedBy !== undefined;
      await run.work((survey) => this.#keeper.due(survey));
    });
    const { stoppedBy, treeFailures } = run;
    this.#trouble = [...treeFailures.values(), stoppedBy].find((failure) => failure?.code !== 'budget_spent');

    // A new sign-in should count at once, and a cool-down is its own pause.
    if (isFailure(stoppedBy, 'sign_in', 'throttled') && run.checkedRoots.size === 0) return;
    // Asked inside the commit too, because a sync may finish the work meanwhile.
    const isUnfinished = (): boolean => stoppedInTrees || this.#keeper.due(run.survey, startedAt).length > 0;
    if (!isUnfinished()) return;
    await replica.commit((state) =>
      isUnfinished() ? pausingRefreshes(state, clock.now() + REFRESH_PAUSE) : [],
    );
    this.#onUnfinished();
  }

  /** As the background share runs low, refreshes wait longer, up to the pause. */
  async #isTooSoon(survey: Survey): Promise<boolean> {
    const { perHour, backgroundLeft } = await this.#keeper.gate.quota();
    const spacing = REFRESH_PAUSE * (1 - backgroundLeft / (perHour * LOW_SHARE));
    const sinceLast = Math.abs(this.#keeper.clock.now() - (survey.state.get('check', 'me')?.at ?? 0));
    return backgroundLeft === 0 || sinceLast < spacing;
  }
}

import { MINUTE, SECOND } from '../core/clock.ts';
import { withDeadline } from '../core/deadline.ts';
import { isFailure, type Failure } from '../core/failure.ts';
import { logBug, type Log } from '../core/log.ts';
import { Allowance } from '../graph/allowance.ts';
import type { Root } from '../graph/model.ts';
import type { Keeper } from './keeper.ts';
import { ONLY, type Change } from './records.ts';
import { Run } from './run.ts';
import type { MirrorState } from './state.ts';
import type { Survey } from './survey.ts';

const REQUESTS = 12;
const TIME = 15 * SECOND;
const PAUSE = 5 * MINUTE;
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
  #running: Promise<ReadonlySet<Root>> | undefined;
  #trouble: Failure | undefined;

  constructor(keeper: Keeper, holdSeconds: number, log: Log) {
    this.#keeper = keeper;
    this.#hold = holdSeconds * SECOND;
    this.#log = log;
  }

  view(survey: Survey, justChecked: ReadonlySet<Root> = new Set()): View {
    const now = this.#keeper.clock.now();
    const checks = survey.roots.flatMap((root) => {
      const check = survey.state.get('check', root);
      if (!check?.at || check.retryAt !== null) return [];
      return justChecked.has(root) || now - check.at < this.#hold ? [{ root, at: check.at }] : [];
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
    const now = this.#keeper.clock.now();
    const roots = survey.roots.filter(
      (root) => !checkedRoots.has(root) && (survey.state.get('check', root)?.retryAt ?? 0) <= now,
    );
    if (survey.state.progress.refreshPausedUntil > now || (roots.length === 0 && finished)) return view;

    this.#running ??= this.#run(survey, roots).finally(() => (this.#running = undefined));
    const justChecked = await this.#running;
    return this.view(this.#keeper.survey(survey.selection), new Set([...checkedRoots, ...justChecked]));
  }

  async #run(survey: Survey, roots: Root[]): Promise<ReadonlySet<Root>> {
    const { clock, replica } = this.#keeper;
    const run = new Run(this.#keeper, survey.selection, new Allowance(REQUESTS));
    try {
      if (await this.#isTooSoon(survey)) return run.checkedRoots;
      const startedAt = clock.now();
      await withDeadline(clock, TIME, async () => {
        await run.readTrees(roots);
        await run.work((latest) => this.#keeper.due(latest));
      });
      this.#trouble = [...run.treeFailures.values(), run.stoppedBy].find(
        (failure) => failure?.code !== 'budget_spent',
      );

      // A new sign-in should count at once, and a cool-down is its own pause.
      if (isFailure(run.stoppedBy, 'sign_in', 'throttled') && run.checkedRoots.size === 0)
        return run.checkedRoots;
      await replica.commit((state) => {
        const unfinished = run.stoppedBy !== undefined || this.#keeper.due(run.survey, startedAt).length > 0;
        return unfinished ? pausingRefreshes(state, clock.now() + PAUSE) : [];
      });
    } catch (error) {
      if (isFailure(error)) this.#trouble = error;
      else logBug(this.#log, error);
    }
    return run.checkedRoots;
  }

  /** As the background share runs low, refreshes wait longer, up to the pause. */
  async #isTooSoon(survey: Survey): Promise<boolean> {
    const { perHour, backgroundLeft } = await this.#keeper.gate.quota();
    const spacing = PAUSE * (1 - backgroundLeft / (perHour * LOW_SHARE));
    const sinceLast = this.#keeper.clock.now() - (survey.state.get('check', 'me')?.at ?? 0);
    return backgroundLeft === 0 || sinceLast < spacing;
  }
}

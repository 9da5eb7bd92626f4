import { isWaiting, MINUTE, SECOND } from '../../core/clock.ts';
import { isFailure, type Failure } from '../../core/failure.ts';
import { logBug } from '../../core/log.ts';
import type { Root } from '../../model/model.ts';
import { hasDueWork, type Dependencies } from '../dependencies.ts';
import { costOfTrees } from '../feeds/onenote-api.ts';
import { REFRESH_PAUSE } from '../status/timing.ts';
import { ONLY, type Change } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import { Planner } from './planner.ts';
import { Run } from './run.ts';

const REQUESTS = 12;
/** Where the trees alone take nearly all of those, a refresh gets this many beyond them, or it could never finish. */
const REQUESTS_AFTER_TREES = 4;
/** Trees that take more than this are left to syncs. */
const MOST_TREE_REQUESTS = 36;
const TIME = 15 * SECOND;
/** On a disk no live read can stand in for what a refresh leaves undone. */
const TIME_ON_DISK = 30 * SECOND;
/** Attachments on a disk get this long, of which a run leaves the last two seconds unused. A sync does the rest. */
const TIME_FOR_ATTACHMENTS = 5 * SECOND;
/** While section files fill the mirror, a tree this old will do, since no answer can be complete anyway. */
const TREE_AGE_WHILE_FILLING = 15 * MINUTE;
/** How many files a query reads if the mirror has nothing to answer it from. */
const FILES_FOR_A_FIRST_ANSWER = 24;
/** Below this part of the hourly limit, what is left for background work is spread out. */
const LOW_SHARE = 1 / 6;

/** How much of the mirror has just been checked against OneNote. */
export interface Check {
  /** Roots whose tree was read within the time that a refresh holds. */
  roots: ReadonlySet<Root>;
  /** The time of that read. What fell due later is left to the next refresh. */
  asOf: number;
  /** Nothing that was due then can still be tried. */
  isFinished: boolean;
  /** Why OneNote could not be checked. */
  failure: Failure | undefined;
}

const pausedUntil = (state: MirrorState): number => state.get('progress', ONLY)?.refreshPausedUntil ?? 0;

export const pausingRefreshes = (state: MirrorState, until: number): Change[] =>
  pausedUntil(state) === until ? [] : [{ kind: 'progress', id: ONLY, value: { refreshPausedUntil: until } }];

/** The small sync that listings and searches share before they answer. It never fails a read. */
export class Refresher {
  readonly #mirror: Dependencies;
  readonly #hold: number;
  readonly #onUnfinished: () => void;
  #running: Promise<ReadonlySet<Root>> | undefined;
  #failure: Failure | undefined;

  constructor(mirror: Dependencies, holdSeconds: number, onUnfinished: () => void) {
    this.#mirror = mirror;
    this.#hold = holdSeconds * SECOND;
    this.#onUnfinished = onUnfinished;
  }

  /** `justRead` are roots whose tree this very call has read, which counts even if no refresh holds. */
  check(justRead: Iterable<Root> = []): Check {
    const { roots, state } = this.#mirror.replica.status;
    const [now, read] = [this.#mirror.clock.now(), new Set(justRead)];
    const checks = roots.flatMap((root) => {
      const check = state.get('check', root);
      if (!check?.at || check.retryAt !== null) return [];
      return read.has(root) || Math.abs(now - check.at) < this.#hold ? [{ root, at: check.at }] : [];
    });
    const asOf = Math.min(now, ...checks.map(({ at }) => at));
    return {
      roots: new Set(checks.map(({ root }) => root)),
      asOf,
      isFinished: !hasDueWork(this.#mirror, asOf),
      failure: checks.length < roots.length ? this.#failure : undefined,
    };
  }

  /** Resolves to the roots whose tree it read. */
  async refresh(check: Check): Promise<ReadonlySet<Root>> {
    const { roots, state } = this.#mirror.replica.status;
    const isPaused = (until?: number | null): boolean =>
      isWaiting(until, REFRESH_PAUSE, this.#mirror.clock.now());
    const unchecked = roots.filter(
      (root) => !check.roots.has(root) && !isPaused(state.get('check', root)?.retryAt),
    );
    const wanted =
      !this.#isOnDisk && costOfTrees(this.#mirror, unchecked) > MOST_TREE_REQUESTS ? [] : unchecked;
    if (isPaused(pausedUntil(state)) || (wanted.length === 0 && check.isFinished)) return new Set();
    return (this.#running ??= this.#attempt(wanted).finally(() => (this.#running = undefined)));
  }

  /** Reads the newest files of sections that no sync has reached, in place of the listings of a live scan. */
  async readNewestFiles(sectionIds: ReadonlySet<string>): Promise<void> {
    const planner = await Planner.for(this.#mirror);
    const chosen = new Set(planner.newestFiles(sectionIds, FILES_FOR_A_FIRST_ANSWER).map(({ id }) => id));
    if (chosen.size === 0) return;
    await new Run(this.#mirror, 0, TIME).work(() => planner.newestFiles(chosen, chosen.size));
    this.#onUnfinished();
  }

  get #isOnDisk(): boolean {
    return this.#mirror.files?.kind === 'disk';
  }

  async #attempt(roots: Root[]): Promise<ReadonlySet<Root>> {
    const requests = Math.max(REQUESTS, costOfTrees(this.#mirror, roots) + REQUESTS_AFTER_TREES);
    const run = new Run(this.#mirror, requests, this.#isOnDisk ? TIME_ON_DISK : TIME);
    this.#failure = undefined;
    try {
      if (this.#isOnDisk || !(await this.#isTooSoon())) await this.#complete(run, roots);
    } catch (error) {
      if (isFailure(error)) this.#failure = error;
      else logBug(this.#mirror.log, error);
    }
    return run.checkedRoots;
  }

  async #complete(run: Run, roots: Root[]): Promise<void> {
    const { clock, replica } = this.#mirror;
    const startedAt = clock.now();
    const planner = await Planner.for(this.#mirror);
    const maxAge = planner.isFillingFromFiles ? TREE_AGE_WHILE_FILLING : 0;
    const isOld = (root: Root) => Math.abs(startedAt - (replica.state.get('check', root)?.at ?? 0)) >= maxAge;
    for (const root of roots.filter(isOld)) await run.readTree(root);
    const stoppedInTrees = run.stoppedBy !== undefined;
    await run.work(() => planner.forRefresh());
    if (this.#isOnDisk && !run.stoppedBy) await this.#readAttachments(planner);
    const { stoppedBy, treeFailures } = run;
    this.#failure = [...treeFailures.values(), stoppedBy].find((failure) => failure?.code !== 'budget_spent');

    // A new sign-in should count at once, and a cool-down is its own pause.
    if (isFailure(stoppedBy, 'sign_in', 'throttled') && run.checkedRoots.size === 0) return;
    // Asked inside the commit too, because a sync may finish the work meanwhile.
    const isUnfinished = (): boolean => stoppedInTrees || hasDueWork(this.#mirror, startedAt);
    if (!isUnfinished()) return;
    if (this.#isOnDisk) return this.#onUnfinished();
    await replica.commit((state) =>
      isUnfinished() ? pausingRefreshes(state, clock.now() + REFRESH_PAUSE) : [],
    );
    this.#onUnfinished();
  }

  async #readAttachments(planner: Planner): Promise<void> {
    const { reads } = this.#mirror.inFlight;
    const run = new Run(this.#mirror, 0, TIME_FOR_ATTACHMENTS);
    // A sync that is reading them need not be waited for.
    await run.work(() => (reads.size > 0 ? [] : planner.attachmentsOnDisk()));
    if (run.stoppedBy) this.#onUnfinished();
  }

  /** As the background share runs low, refreshes wait longer, up to the pause. */
  async #isTooSoon(): Promise<boolean> {
    const { gate, clock, replica } = this.#mirror;
    const { perHour, backgroundLeft } = await gate.quota();
    const spacing = REFRESH_PAUSE * (1 - backgroundLeft / (perHour * LOW_SHARE));
    return (
      backgroundLeft === 0 || Math.abs(clock.now() - (replica.state.get('check', 'me')?.at ?? 0)) < spacing
    );
  }
}

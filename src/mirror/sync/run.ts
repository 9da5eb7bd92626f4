import pLimit from 'p-limit';
import { SECOND } from '../../core/clock.ts';
import { raceAbort, timeLeft } from '../../core/deadline.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import type { RequestBudget } from '../../graph/limits/request-budget.ts';
import { isUnexplained } from '../../graph/onenote/query-fallbacks.ts';
import { stampOf, type Root, type Section, type Tree } from '../../model/model.ts';
import { OneNoteReader } from '../../graph/onenote/reader.ts';
import { canWait } from '../../graph/retry.ts';
import { AuthFailure } from '../../microsoft/failures.ts';
import { ListingIntake, PageIntake, TreeIntake } from '../ingest/ingest.ts';
import type { Keeper } from '../keeper.ts';
import { nextBatch, type Task } from '../status/plan.ts';
import type { PartListing } from '../storage/records.ts';
import type { Selection } from '../selection.ts';
import type { PageStanding, SectionStanding, Survey } from '../status/sync-status.ts';
import { timeToSettle } from '../status/timing.ts';
import { timeBetweenPlainReads, unreadTree } from '../ingest/trees.ts';

/** One fewer than the gate allows, so that a tool call never queues behind a sync. */
const CONCURRENCY = 3;
/** A task that keeps losing a race with writes is left to the next run. */
const ATTEMPTS = 3;
/** This many failures in a row are Graph's trouble, not these pages'. */
const OUTAGE_STREAK = 10;
const LEAST_TIME = 2 * SECOND;
/** Timers and the wall clock can disagree by this much. */
const TIMER_SLACK = 20;

/** Whether a failure concerns all requests alike, and so says nothing about the item that met it. */
export const isGeneral = (failure: Failure): boolean =>
  failure instanceof AuthFailure ||
  ['budget_spent', 'throttled', 'sign_in', 'store_unavailable'].includes(failure.code);

/** The requests of one sync or refresh. */
export class Run {
  readonly tally = {
    sectionsVisited: new Set<string>(),
    sectionsFailed: new Set<string>(),
    pagesUpdated: new Set<string>(),
    pagesDeleted: new Set<string>(),
    pagesFailed: new Set<string>(),
  };
  readonly checkedRoots = new Set<Root>();
  readonly treeFailures = new Map<Root, Failure>();
  /** What ended the run before its work did. */
  stoppedBy: Failure | undefined;
  readonly #keeper: Keeper;
  readonly #selection: Selection;
  readonly #budget: RequestBudget;
  readonly #reader: OneNoteReader;
  readonly #attempts = new Map<string, number>();
  #failuresInARow = 0;

  constructor(keeper: Keeper, selection: Selection, budget: RequestBudget) {
    this.#keeper = keeper;
    this.#selection = selection;
    this.#budget = budget;
    this.#reader = new OneNoteReader(keeper.gate, budget);
  }

  get survey(): Survey {
    return this.#keeper.survey(this.#selection);
  }

  async readTrees(roots: Root[]): Promise<void> {
    for (const root of roots)
      await this.#unlessStopped(() => this.#takeTree(root, () => this.#reader.tree(root)));
  }

  /** As `readTrees`, but what is left unread is listed level by level, in this run or the next. */
  async readTreesWhole(roots: Root[]): Promise<void> {
    const readAt = (root: Root): number => this.#keeper.replica.state.get('check', root)?.at ?? 0;
    // Longest unread first, so that a tree that takes a whole run does not keep the others from ever being read.
    for (const root of roots.toSorted((a, b) => readAt(a) - readAt(b))) {
      await this.#unlessStopped(() =>
        this.#takeTree(root, () => this.#treeOrItsTop(root), { resumable: true }),
      );
      await this.resumeTree(root);
    }
  }

  async resumeTree(root: Root): Promise<void> {
    while (!this.stoppedBy) {
      const [id] = this.#keeper.replica.state.get('check', root)?.pendingIds ?? [];
      if (id === undefined) return;
      await this.#unlessStopped(() => this.#readLevel(root, id));
    }
  }

  /** Does what `plan` finds, planning again after each batch, until nothing is left or something stops it. */
  async work(
    plan: (survey: Survey) => Task[] | Promise<Task[]>,
    afterTask?: () => Promise<void>,
  ): Promise<void> {
    const { reading, replica } = this.#keeper;
    const versionOf = ({ kind, id }: Task): string => replica.state.versionOf(kind, id);

    while (!this.stoppedBy) {
      const open = (await plan(this.survey)).filter(({ id }) => (this.#attempts.get(id) ?? 0) < ATTEMPTS);
      if (open.length === 0) return;
      const free = open.filter(({ id }) => !reading.has(id));
      if (free.length === 0) await this.#unlessStopped(() => this.#awaitOtherRun());

      const batch = nextBatch(free, CONCURRENCY).map((task) => ({ task, version: versionOf(task) }));
      await pLimit(CONCURRENCY).map(batch, async ({ task, version }) => {
        const isTaken = reading.has(task.id) || versionOf(task) !== version;
        if (!isTaken) await this.#unlessStopped(() => this.#perform(task).then(afterTask));
      });
    }
  }

  async #unlessStopped(step: () => Promise<void>): Promise<void> {
    const { clock } = this.#keeper;
    if (timeLeft(clock) < LEAST_TIME) this.stoppedBy ??= usedUp('time');
    if (this.stoppedBy) return;
    try {
      await step();
    } catch (error) {
      if (!isFailure(error)) {
        this.#budget.cancel();
        throw error;
      }
      // A store that was cut short by the deadline is not down.
      this.stoppedBy ??= timeLeft(clock) <= 0 ? usedUp('time') : error;
    }
  }

  /** A sync and a refresh can meet in one process. Neither repeats the other's read, nor ends before it. */
  async #awaitOtherRun(): Promise<void> {
    const { clock, reading } = this.#keeper;
    const ended = AbortSignal.any([this.#budget.cancelled, clock.timeout(timeLeft(clock))]);
    await raceAbort(Promise.allSettled(reading.values()), ended, () => usedUp('time'));
  }

  async #takeTree(root: Root, read: () => Promise<Tree>, { resumable = false } = {}): Promise<void> {
    const intake = new TreeIntake(this.#keeper, root);
    const tree = await this.#ask(read()).catch(itemFailure);
    if (isFailure(tree)) {
      this.treeFailures.set(root, tree);
      return intake.fail();
    }
    await intake.take(tree, resumable ? tree.unreadIds : []);
    if (tree.unreadIds.length > 0 && this.#budget.left === 0) this.stoppedBy ??= usedUp('requests');
    this.checkedRoots.add(root);
  }

  /** While every `$expand` fails, plain lists still work. They cost two requests a container, so they are rationed. */
  async #treeOrItsTop(root: Root): Promise<Tree> {
    try {
      return await this.#reader.tree(root);
    } catch (error) {
      const { replica, clock } = this.#keeper;
      const age = clock.now() - (replica.state.get('check', root)?.at ?? 0);
      if (!isUnexplained(error) || age < timeBetweenPlainReads(replica.state.get('tree', root))) throw error;
    }
    return unreadTree(await this.#reader.notebooks(root));
  }

  async #readLevel(root: Root, id: string): Promise<void> {
    const intake = new TreeIntake(this.#keeper, root);
    const group = this.#keeper.replica.state.get('tree', root)?.groups.find((each) => each.id === id);
    const place = { root, notebookId: group?.notebookId ?? id, parentGroupId: group ? id : null };
    const level = await this.#ask(this.#reader.level(place)).catch(itemFailure);
    await intake.takeLevel(id, isFailure(level) ? undefined : level);
  }

  async #perform(task: Task): Promise<void> {
    const { reading } = this.#keeper;
    this.#attempts.set(task.id, (this.#attempts.get(task.id) ?? 0) + 1);
    const read = task.kind === 'section' ? this.#list(task.standing) : this.#fetch(task.standing, task);
    reading.set(task.id, read);
    const failure = await read.finally(() => reading.delete(task.id));

    const isOutage = isFailure(failure, 'unavailable', 'timeout') && !task.standing.setback;
    this.#failuresInARow = isOutage ? this.#failuresInARow + 1 : 0;
    if (this.#failuresInARow >= OUTAGE_STREAK) this.stoppedBy ??= failure;
  }

  async #list({ section, stamp }: SectionStanding): Promise<Failure | undefined> {
    await this.#letSettle(stamp);
    const intake = new ListingIntake(this.#keeper, section);
    const listing = await this.#readListing(section, intake).catch(itemFailure);
    if (isFailure(listing)) {
      await intake.fail(listing);
      this.tally.sectionsFailed.add(section.id);
      return listing;
    }
    await intake.finish(listing);
    this.tally.sectionsVisited.add(section.id);
    return undefined;
  }

  /** A large section can take more requests than a run has, so what was read of it is kept for the next. */
  async #readListing(section: Section, intake: ListingIntake): Promise<PartListing> {
    const listing = intake.resume();
    const readBefore = listing.pages.length;
    const readOn = async (): Promise<void> => {
      for await (const batch of this.#reader.pageBatches(section, readBefore)) listing.pages.push(...batch);
    };
    try {
      await this.#ask(readOn());
      return listing;
    } catch (error) {
      if (isFailure(error) && isGeneral(error) && listing.pages.length > readBefore) {
        await intake.leaveOff(listing);
        this.tally.sectionsVisited.add(section.id);
      }
      throw error;
    }
  }

  async #fetch({ entry, home }: PageStanding, { tier }: Task): Promise<Failure | undefined> {
    const { section, manifest, stamp } = home;
    await this.#letSettle(Math.max(stamp, stampOf(entry)));
    const intake = new PageIntake(this.#keeper, section, entry);
    const stampsAreFresh = this.checkedRoots.has(section.root) && manifest.listing?.stamp === stamp;
    const outcome = await this.#ask(this.#reader.content({ root: section.root, id: entry.id }))
      .then((content) => intake.take(content, { stampsAreFresh, spare: tier === 'spare' }))
      .catch(itemFailure);

    if (!isFailure(outcome)) {
      if (outcome) this.tally.pagesUpdated.add(entry.id);
      return undefined;
    }
    const isGone = await (outcome.code === 'not_found' ? intake.gone() : intake.fail());
    (isGone ? this.tally.pagesDeleted : this.tally.pagesFailed).add(entry.id);
    return outcome;
  }

  /** A read this soon after a change would have to be repeated, and a moment costs less than a request. */
  async #letSettle(stamp: number): Promise<void> {
    const { clock, gate } = this.#keeper;
    const wait = timeToSettle(stamp, gate.graphNow());
    if (wait > 0 && canWait(clock, wait)) await clock.sleep(wait + TIMER_SLACK);
  }

  /** Shutting down does not wait for a reply. */
  #ask<T>(request: Promise<T>): Promise<T> {
    return raceAbort(request, this.#budget.cancelled, () => usedUp('time'));
  }
}

/** Turns a failure of this one item into a value; anything else goes on up. */
function itemFailure(error: unknown): Failure {
  if (!isFailure(error) || isGeneral(error)) throw error;
  return error;
}

const usedUp = (what: 'time' | 'requests'): Failure =>
  new Failure('budget_spent', `This run has used its ${what}.`, 'The next run continues from here.');

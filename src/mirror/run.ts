import pLimit from 'p-limit';
import { SECOND } from '../core/clock.ts';
import { timeLeft } from '../core/deadline.ts';
import { Failure, isFailure } from '../core/failure.ts';
import type { Allowance } from '../graph/allowance.ts';
import { GraphFailure } from '../graph/failure.ts';
import type { Root } from '../graph/model.ts';
import { OneNoteReader } from '../graph/onenote-reader.ts';
import { AuthFailure } from '../microsoft/failures.ts';
import { ListingIntake, PageIntake, TreeIntake } from './intake.ts';
import type { Keeper } from './keeper.ts';
import { nextBatch, type Task } from './plan.ts';
import type { Selection } from './selection.ts';
import type { PageStanding, SectionStanding, Survey } from './survey.ts';

/** One fewer than the gate allows, so that a tool call never queues behind a sync. */
const CONCURRENCY = 3;
/** A task that keeps losing a race with writes is left to the next run. */
const ATTEMPTS = 3;
/** This many failures in a row are Graph's trouble, not these pages'. */
const OUTAGE_STREAK = 10;
const LEAST_TIME = 2 * SECOND;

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
  readonly #allowance: Allowance;
  readonly #reader: OneNoteReader;
  readonly #attempts = new Map<string, number>();
  #failuresInARow = 0;

  constructor(keeper: Keeper, selection: Selection, allowance: Allowance) {
    this.#keeper = keeper;
    this.#selection = selection;
    this.#allowance = allowance;
    this.#reader = new OneNoteReader(keeper.gate, allowance);
  }

  get survey(): Survey {
    return this.#keeper.survey(this.#selection);
  }

  async readTrees(roots: Root[]): Promise<void> {
    for (const root of roots) await this.#unlessStopped(() => this.#readTree(root));
  }

  /** Does what `plan` finds, planning again after each batch, until nothing is left or something stops it. */
  async work(
    plan: (survey: Survey) => Task[] | Promise<Task[]>,
    afterTask?: () => Promise<void>,
  ): Promise<void> {
    const { reading, replica } = this.#keeper;
    const isOpen = ({ id }: Task): boolean => !reading.has(id) && (this.#attempts.get(id) ?? 0) < ATTEMPTS;

    while (!this.stoppedBy) {
      const batch = nextBatch((await plan(this.survey)).filter(isOpen), CONCURRENCY);
      if (batch.length === 0) return;
      const planned = batch.map((task) => ({ task, version: replica.state.versionOf(task.kind, task.id) }));
      const outcomes = planned.map(({ task, version }) => async () => {
        if (!isOpen(task) || replica.state.versionOf(task.kind, task.id) !== version) return;
        await this.#unlessStopped(() => this.#perform(task).then(afterTask));
      });
      await pLimit(CONCURRENCY).map(outcomes, (perform) => perform());
    }
  }

  async #unlessStopped(step: () => Promise<void>): Promise<void> {
    if (timeLeft(this.#keeper.clock) < LEAST_TIME) this.stoppedBy ??= usedUp('time');
    if (this.stoppedBy) return;
    try {
      await step();
    } catch (error) {
      if (isFailure(error)) {
        this.stoppedBy ??= error;
        return;
      }
      this.#allowance.cancel();
      throw error;
    }
  }

  async #readTree(root: Root): Promise<void> {
    const intake = new TreeIntake(this.#keeper, root);
    const tree = await this.#reader.tree(root).catch(itemFailure);
    if (isFailure(tree)) {
      this.treeFailures.set(root, tree);
      return intake.fail();
    }
    await intake.take(tree);
    this.checkedRoots.add(root);
    if (tree.unreadIds.length > 0 && this.#allowance.left === 0) throw usedUp('requests');
  }

  async #perform(task: Task): Promise<void> {
    const { reading, clock } = this.#keeper;
    this.#attempts.set(task.id, (this.#attempts.get(task.id) ?? 0) + 1);
    reading.add(task.id);
    try {
      const failure = await (task.kind === 'section'
        ? this.#list(task.standing)
        : this.#fetch(task.standing, task));
      const isOutage = failure instanceof GraphFailure && ['unavailable', 'timeout'].includes(failure.code);
      this.#failuresInARow = isOutage && !task.standing.setback ? this.#failuresInARow + 1 : 0;
      if (failure && this.#failuresInARow >= OUTAGE_STREAK) throw failure;
    } catch (error) {
      // A store that was cut short by the deadline is not down.
      throw isFailure(error) && timeLeft(clock) <= 0 ? usedUp('time') : error;
    } finally {
      reading.delete(task.id);
    }
  }

  async #list({ section }: SectionStanding): Promise<Failure | undefined> {
    const intake = new ListingIntake(this.#keeper, section);
    const pages = await this.#reader.pages(section).catch(itemFailure);
    if (isFailure(pages)) {
      await intake.fail(pages);
      this.tally.sectionsFailed.add(section.id);
      return pages;
    }
    await intake.take(pages);
    this.tally.sectionsVisited.add(section.id);
    return undefined;
  }

  async #fetch({ entry, home }: PageStanding, { tier }: Task): Promise<Failure | undefined> {
    const { section, manifest, stamp } = home;
    const intake = new PageIntake(this.#keeper, section, entry);
    const stampsAreFresh = this.checkedRoots.has(section.root) && manifest.listing?.stamp === stamp;
    const outcome = await this.#reader
      .content({ root: section.root, id: entry.id })
      .then((content) => intake.take(content, { stampsAreFresh, spare: tier === 'spare' }))
      .catch(itemFailure);

    if (!isFailure(outcome)) {
      if (outcome) this.tally.pagesUpdated.add(entry.id);
      return undefined;
    }
    const isGone = outcome.code === 'not_found';
    await (isGone ? intake.gone() : intake.fail());
    (isGone ? this.tally.pagesDeleted : this.tally.pagesFailed).add(entry.id);
    return outcome;
  }
}

/** Turns a failure of this one item into a value; anything else goes on up. */
function itemFailure(error: unknown): Failure {
  if (!isFailure(error) || isGeneral(error)) throw error;
  return error;
}

const usedUp = (what: 'time' | 'requests'): Failure =>
  new Failure('budget_spent', `This run has used its ${what}.`, 'The next run continues from here.');

import pLimit from 'p-limit';
import { raceAbort } from '../../core/deadline.ts';
import { isFailure, type Failure } from '../../core/failure.ts';
import type { Root } from '../../model/model.ts';
import type { Dependencies } from '../dependencies.ts';
import { ApiFeed } from '../feeds/onenote-api.ts';
import { ingest } from '../ingest/ingest.ts';
import type { Observation } from '../ingest/observation.ts';
import { nextBatch, type Task } from '../status/plan.ts';
import { itemFailure, usedUp, type RunLimits } from './run-limits.ts';

/** One fewer than the gate allows, so that a tool call never queues behind a sync. */
const CONCURRENCY = 3;
/** A task that keeps losing a race with writes is left to the next run. */
const ATTEMPTS = 3;
/** This many failures in a row are Graph's trouble, not these pages'. */
const OUTAGE_STREAK = 10;

/** One sync or refresh: it takes tasks to a feed, and what the feed sees into the mirror. */
export class Run {
  readonly counts = {
    sectionsVisited: new Set<string>(),
    sectionsFailed: new Set<string>(),
    pagesUpdated: new Set<string>(),
    pagesDeleted: new Set<string>(),
    pagesFailed: new Set<string>(),
  };
  readonly checkedRoots = new Set<Root>();
  readonly treeFailures = new Map<Root, Failure>();
  readonly limits: RunLimits;
  /** What ended the run before its work did. */
  stoppedBy: Failure | undefined;
  readonly #mirror: Dependencies;
  readonly #feed: ApiFeed;
  readonly #attempts = new Map<string, number>();
  #failuresInARow = 0;

  constructor(mirror: Dependencies, limits: RunLimits) {
    this.limits = limits;
    this.#mirror = mirror;
    this.#feed = new ApiFeed(mirror, limits);
  }

  /** With `isResumable`, what is left unread is then listed level by level, in this run or the next. */
  async readTree(root: Root, { isResumable = false } = {}): Promise<void> {
    await this.#unlessStopped(async () => {
      const seen = await this.#feed.tree(root, isResumable);
      await ingest(this.#mirror, seen);
      if (seen.kind === 'tree-failed') return void this.treeFailures.set(root, seen.failure);
      this.checkedRoots.add(root);
      if (seen.tree.unreadIds.length > 0 && this.limits.budget.left === 0) throw usedUp('requests');
    });
    if (isResumable) await this.resumeTree(root);
  }

  async resumeTree(root: Root): Promise<void> {
    while (!this.stoppedBy) {
      const [id] = this.#mirror.replica.state.get('check', root)?.pendingIds ?? [];
      if (id === undefined) return;
      await this.#unlessStopped(async () => ingest(this.#mirror, await this.#feed.level(root, id)));
    }
  }

  /** Does what `plan` finds, planning again after each batch, until nothing is left or something stops it. */
  async work(plan: () => Task[] | Promise<Task[]>, afterTask?: () => Promise<void>): Promise<void> {
    const { inFlight, replica } = this.#mirror;
    while (!this.stoppedBy) {
      const planned = replica.state.position;
      const open = (await plan()).filter(({ id }) => (this.#attempts.get(id) ?? 0) < ATTEMPTS);
      if (open.length === 0) return;
      const free = open.filter(({ id }) => !inFlight.reads.has(id));
      if (free.length === 0) await this.#unlessStopped(() => this.#awaitOtherRun());

      await pLimit(CONCURRENCY).map(nextBatch(free, CONCURRENCY), async (task) => {
        if (inFlight.reads.has(task.id) || replica.state.hasChanged(task.kind, task.id, planned)) return;
        await this.#unlessStopped(async () => {
          const reading = this.#perform(task);
          inFlight.reads.set(task.id, reading);
          await reading.finally(() => inFlight.reads.delete(task.id)).then(afterTask);
        });
      });
    }
  }

  async #unlessStopped(step: () => Promise<unknown>): Promise<void> {
    if (this.limits.isOutOfTime) this.stoppedBy ??= usedUp('time');
    if (this.stoppedBy) return;
    try {
      await step();
    } catch (error) {
      if (!isFailure(error)) {
        this.limits.budget.cancel();
        throw error;
      }
      // A store or sign-in that was cut short by the deadline is not down.
      this.stoppedBy ??= this.limits.timeLeft <= 0 ? usedUp('time') : error;
    }
  }

  /** A sync and a refresh can meet in one process. Neither repeats the other's read, nor ends before it. */
  async #awaitOtherRun(): Promise<void> {
    const { clock, inFlight } = this.#mirror;
    const ended = AbortSignal.any([this.limits.budget.cancelled, clock.timeout(this.limits.timeLeft)]);
    await raceAbort(Promise.allSettled(inFlight.reads.values()), ended, () => usedUp('time'));
  }

  async #perform(task: Task): Promise<void> {
    this.#attempts.set(task.id, (this.#attempts.get(task.id) ?? 0) + 1);
    const failure = await this.#ingest(await this.#read(task));
    const isOutage = isFailure(failure, 'unavailable', 'timeout') && task.status.state !== 'failing';
    this.#failuresInARow = isOutage ? this.#failuresInARow + 1 : 0;
    if (this.#failuresInARow >= OUTAGE_STREAK) this.stoppedBy ??= failure;
  }

  #read(task: Task): Promise<Observation> {
    if (task.kind === 'section') return this.#feed.listing(task.status);
    const { section, manifest, stamp } = task.status.parent;
    const stampsAreFresh = this.checkedRoots.has(section.root) && manifest.listing?.stamp === stamp;
    return this.#feed.page(task.status, { stampsAreFresh, isSpare: task.tier === 'spare' });
  }

  /** Resolves to the item's failure, if it had one. */
  async #ingest(seen: Observation): Promise<Failure | undefined> {
    const changes = await ingest(this.#mirror, seen).catch(itemFailure);
    if (isFailure(changes)) {
      if (seen.kind !== 'page' || this.limits.isOutOfTime) throw changes;
      return this.#ingest({ ...seen, kind: 'page-failed', failure: changes });
    }
    const { counts } = this;
    for (const { kind, id, value } of changes) if (kind === 'content' && value) counts.pagesUpdated.add(id);
    if (seen.kind === 'listing') counts.sectionsVisited.add(seen.section.id);
    if (seen.kind === 'listing' && seen.cutShortBy) throw seen.cutShortBy;
    if (seen.kind === 'listing-failed') counts.sectionsFailed.add(seen.section.id);
    if (seen.kind === 'page-failed') {
      const isGone = changes.some(({ kind }) => kind === 'section');
      (isGone ? counts.pagesDeleted : counts.pagesFailed).add(seen.page.id);
    }
    return 'failure' in seen ? seen.failure : undefined;
  }
}

import pLimit from 'p-limit';
import { isFailure, type Failure } from '../../core/failure.ts';
import type { Root } from '../../model/model.ts';
import type { Dependencies } from '../dependencies.ts';
import { AttachmentFeed } from '../feeds/attachments.ts';
import { ApiFeed } from '../feeds/onenote-api.ts';
import { SectionFileFeed } from '../feeds/section-files.ts';
import { ingest } from '../ingest/ingest.ts';
import type { Observation } from '../ingest/observation.ts';
import { nextBatch, type Task } from '../status/plan.ts';
import type { Change } from '../storage/records.ts';
import { itemFailure, RunLimits, usedUp } from './run-limits.ts';

/** One fewer than the gate allows, so that a tool call never queues behind a sync. */
const CONCURRENCY = 3;
/** A task that keeps losing a race with writes is left to the next run. */
const ATTEMPTS = 3;
/** This many failures in a row are Graph's trouble, not these pages'. */
const OUTAGE_STREAK = 10;

/** Called when an observation is stored. One task can yield them for minutes. */
type AfterEach = (seen: Observation) => Promise<void>;

/** One sync or refresh: it takes tasks to a feed, and what the feed sees into the mirror. */
export class Run {
  readonly counts = {
    sectionsVisited: new Set<string>(),
    sectionsFromFiles: new Set<string>(),
    sectionsFailed: new Set<string>(),
    pagesUpdated: new Set<string>(),
    pagesDeleted: new Set<string>(),
    pagesFailed: new Set<string>(),
  };
  readonly checkedRoots = new Set<Root>();
  readonly treeFailures = new Map<Root, Failure>();
  /** OneNote and the drive have quotas of their own, so the run can go on with one when the other has stopped. */
  readonly oneNote: RunLimits;
  readonly files: RunLimits;
  readonly #mirror: Dependencies;
  readonly #api: ApiFeed;
  readonly #files: SectionFileFeed | undefined;
  readonly #attempts = new Map<string, number>();
  #failuresInARow = 0;

  constructor(mirror: Dependencies, requests: number, time: number) {
    this.oneNote = new RunLimits(mirror.clock, requests, time);
    this.files = new RunLimits(mirror.clock, Infinity, time);
    this.#mirror = mirror;
    this.#api = new ApiFeed(mirror, this.oneNote, this.checkedRoots);
    this.#files = mirror.files && new SectionFileFeed(mirror, mirror.files, this.files);
  }

  /** What ended the run before its work did. */
  get stoppedBy(): Failure | undefined {
    const failures = [this.oneNote.stoppedBy, this.files.stoppedBy];
    return (
      failures.find((failure) => failure && failure.code !== 'budget_spent') ?? failures[0] ?? failures[1]
    );
  }

  cancel(): void {
    for (const limits of [this.oneNote, this.files]) limits.budget.cancel();
  }

  /** With `isResumable`, what is left unread is then listed level by level, in this run or the next. */
  async readTree(root: Root, { isResumable = false } = {}): Promise<void> {
    const { files } = this.#mirror;
    await this.#unlessStopped(this.oneNote, async () => {
      const seen = await (files?.kind === 'disk'
        ? this.oneNote.waitFor(files.tree())
        : this.#api.tree(root, isResumable));
      await ingest(this.#mirror, seen);
      if (seen.kind === 'tree-failed') return void this.treeFailures.set(root, seen.failure);
      this.checkedRoots.add(root);
      if (seen.tree.unreadIds.length > 0 && this.oneNote.budget.left === 0) throw usedUp('requests');
    });
    if (isResumable) await this.resumeTree(root);
  }

  async resumeTree(root: Root): Promise<void> {
    while (!this.oneNote.stoppedBy) {
      const [id] = this.#mirror.replica.state.get('check', root)?.pendingIds ?? [];
      if (id === undefined) return;
      await this.#unlessStopped(this.oneNote, async () =>
        ingest(this.#mirror, await this.#api.level(root, id)),
      );
    }
  }

  canTry(task: Task): boolean {
    return !this.#limitsOf(task).stoppedBy && (this.#attempts.get(task.kind + task.id) ?? 0) < ATTEMPTS;
  }

  /** Does what `plan` finds, planning again after each batch, until nothing is left or something stops it. */
  async work(plan: () => Task[] | Promise<Task[]>, afterEach?: AfterEach): Promise<void> {
    const { inFlight, replica } = this.#mirror;
    for (;;) {
      const planned = replica.state.position;
      const open = (await plan()).filter((task) => this.canTry(task));
      if (!open[0]) return;
      const free = open.filter(({ id }) => !inFlight.reads.has(id));
      if (free.length === 0) await this.#unlessStopped(this.#limitsOf(open[0]), () => this.#awaitOtherRun());

      await pLimit(CONCURRENCY).map(nextBatch(free, CONCURRENCY), async (task) => {
        const record = task.kind === 'page' ? 'page' : 'section';
        if (inFlight.reads.has(task.id) || replica.state.hasChanged(record, task.id, planned)) return;
        await this.#unlessStopped(this.#limitsOf(task), async () => {
          const reading = this.#perform(task, afterEach);
          inFlight.reads.set(task.id, reading);
          await reading.finally(() => inFlight.reads.delete(task.id));
        });
      });
    }
  }

  #limitsOf(task: Task): RunLimits {
    return task.kind === 'file' || task.kind === 'attachments' ? this.files : this.oneNote;
  }

  async #unlessStopped(limits: RunLimits, step: () => Promise<unknown>): Promise<void> {
    if (limits.isOutOfTime || limits.budget.cancelled.aborted) limits.stoppedBy ??= usedUp('time');
    if (limits.stoppedBy) return;
    try {
      await step();
    } catch (error) {
      if (!isFailure(error)) {
        this.cancel();
        throw error;
      }
      // A store or sign-in that was cut short by the deadline is not down.
      limits.stoppedBy ??= limits.timeLeft <= 0 ? usedUp('time') : error;
    }
  }

  /** A sync and a refresh can meet in one process. Neither repeats the other's read, nor ends before it. */
  async #awaitOtherRun(): Promise<void> {
    await this.oneNote.waitFor(Promise.allSettled(this.#mirror.inFlight.reads.values()));
  }

  async #perform(task: Task, afterEach: AfterEach | undefined): Promise<void> {
    this.#attempts.set(task.kind + task.id, (this.#attempts.get(task.kind + task.id) ?? 0) + 1);
    let failure: Failure | undefined;
    for await (const seen of this.#read(task)) {
      failure = await this.#ingest(seen);
      await afterEach?.(seen);
    }
    if (this.#limitsOf(task) !== this.oneNote) return;
    const isOutage = isFailure(failure, 'unavailable', 'timeout') && task.status.state !== 'failing';
    this.#failuresInARow = isOutage ? this.#failuresInARow + 1 : 0;
    if (this.#failuresInARow >= OUTAGE_STREAK) this.oneNote.stoppedBy ??= failure;
  }

  #read(task: Task): AsyncIterable<Observation> {
    if (task.kind === 'file') return this.#files!.read(task);
    if (task.kind === 'attachments')
      return new AttachmentFeed(this.#mirror, this.oneNote, this.#files).read(task);
    return this.#api.read(task);
  }

  /** Resolves to the item's failure, if it had one. */
  async #ingest(seen: Observation): Promise<Failure | undefined> {
    const changes = await ingest(this.#mirror, seen).catch(itemFailure);
    if (isFailure(changes)) {
      if (seen.kind !== 'page' || this.oneNote.isOutOfTime) throw changes;
      return this.#ingest({ ...seen, kind: 'page-failed', failure: changes });
    }
    this.#count(seen, changes);
    if (seen.kind === 'listing' && seen.cutShortBy) throw seen.cutShortBy;
    return 'failure' in seen ? seen.failure : undefined;
  }

  #count(seen: Observation, changes: Change[]): void {
    const { counts } = this;
    for (const { kind, id, value } of changes) {
      if (kind === 'content') (value ? counts.pagesUpdated : counts.pagesDeleted).add(id);
    }
    if (seen.kind === 'listing' || seen.kind === 'file') counts.sectionsVisited.add(seen.section.id);
    if (seen.kind === 'file') counts.sectionsFromFiles.add(seen.section.id);
    if (seen.kind === 'listing-failed' || (seen.kind === 'file-failed' && seen.isOnDisk))
      counts.sectionsFailed.add(seen.section.id);
    if (seen.kind === 'page-failed') {
      const isGone = changes.some(({ kind }) => kind === 'section');
      (isGone ? counts.pagesDeleted : counts.pagesFailed).add(seen.page.id);
    }
  }
}

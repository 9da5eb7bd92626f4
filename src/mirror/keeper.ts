import type { Clock } from '../core/clock.ts';
import { isFailure, ignoreFailure } from '../core/failure.ts';
import type { Gate } from '../graph/limits/gate.ts';
import type { Page, PageContent, Root } from '../model/model.ts';
import { costOfTree } from '../graph/onenote/tree.ts';
import type { IndexedContent } from '../search/page-index.ts';
import type { Blobs, Store } from '../store/store.ts';
import type { Workers } from '../workers/workers.ts';
import { contentHash, type Fetched } from './ingest/pages.ts';
import type { HashedContent } from './storage/index-file.ts';
import { dueTasks, type Task } from './status/plan.ts';
import { Replica, type Decision } from './storage/replica.ts';
import { readSelection, type Selection } from './selection.ts';
import { Survey } from './status/sync-status.ts';
import type { Moment } from './status/timing.ts';
import type { Transcripts } from '../user-data/transcripts.ts';

export interface KeeperOptions {
  store: Store;
  blobs: Blobs;
  gate: Gate;
  workers: Workers;
  transcripts: Transcripts;
  clock: Clock;
  dataDir: string;
}

/** What every part of the mirror works on: the replica, its survey, and what this process has under way. */
export class Keeper {
  readonly replica: Replica;
  /** Ids of the marks of writes under way. */
  readonly writing = new Set<string>();
  /** The reads of sections and pages that a sync or refresh has under way, by id. */
  readonly reading = new Map<string, Promise<unknown>>();
  readonly gate: Gate;
  readonly clock: Clock;
  readonly #options: KeeperOptions;
  readonly #indexed = new WeakMap<PageContent, Promise<HashedContent>>();
  /** Changes that the store has yet to take, oldest first. */
  readonly #held: Decision[] = [];
  #storing: Promise<void> | undefined;
  #latest: { key: string; survey: Survey } | undefined;

  constructor(options: KeeperOptions) {
    this.gate = options.gate;
    this.clock = options.clock;
    this.#options = options;
    this.replica = new Replica({ ...options, indexContent: (content) => this.#index(content) });
  }

  /** The mirror as the store has it now. Fails while the store is down or lacks one of our marks. */
  async look(): Promise<Survey> {
    const [selection] = await Promise.all([readSelection(this.#options.store), this.replica.catchUp()]);
    await this.#storeHeld();
    return this.survey(selection);
  }

  /** The mirror as this process has it, without asking the store. */
  survey(selection: Selection): Survey {
    const { state } = this.replica;
    const key = JSON.stringify([state.epoch, state.revision, selection]);
    if (this.#latest?.key !== key)
      this.#latest = { key, survey: new Survey(state, selection, this.#latest?.survey) };
    return this.#latest.survey;
  }

  /** For what follows from a write: if the store cannot take it now, it is held until the store can, in order. */
  async commitEventually(decide: Decision): Promise<void> {
    this.#held.push(decide);
    await ignoreFailure(this.#storeHeld());
  }

  due(survey: Survey, now = this.clock.now()): Task[] {
    return dueTasks(survey, { now, writing: this.writing });
  }

  /** The requests that reading the trees of `roots` should take. */
  costOfTrees(roots: Root[]): number {
    return roots.reduce((sum, root) => {
      const tree = this.replica.state.get('tree', root);
      return sum + (tree ? costOfTree(this.gate.forms, tree) : 1);
    }, 0);
  }

  moment(): Moment {
    return { local: this.clock.now(), graph: this.gate.graphNow() };
  }

  /** Fails if the content cannot be indexed, so that such a page counts as failing instead of as searched. */
  async prepare(page: Page, sectionStamp: number, started: Moment, content: PageContent): Promise<Fetched> {
    const { ink, hash } = await this.#index(content);
    const inkVersion = ink?.version ?? null;
    const formerInk = this.replica.state.get('page', page.id)?.copy?.inkVersion;
    // After a move in OneNote, only the former ink ties the page to its transcript.
    if (formerInk && formerInk !== inkVersion) {
      await this.#options.transcripts.carryOver(
        page.id,
        { version: formerInk, format1Version: formerInk },
        page.id,
      );
      await this.replica.catchUp();
    }
    return { page, sectionStamp, started, content, hash, inkVersion };
  }

  async close(): Promise<void> {
    await ignoreFailure(this.#storeHeld());
    await this.replica.close();
  }

  async #storeHeld(): Promise<void> {
    while (this.#held.length > 0) {
      this.#storing ??= this.#storeOldest().finally(() => (this.#storing = undefined));
      await this.#storing;
    }
  }

  async #storeOldest(): Promise<void> {
    try {
      await this.replica.commit(this.#held[0] as Decision);
    } catch (error) {
      // Waiting cannot mend a bug, and it would block every change behind it.
      if (!isFailure(error)) this.#held.shift();
      throw error;
    }
    this.#held.shift();
  }

  /** Content is digested and hashed once, though it is wanted before its commit and again after. */
  #index(content: PageContent): Promise<HashedContent> {
    const indexed =
      this.#indexed.get(content) ??
      indexContent(this.#options.workers, content).then((parts) => ({
        ...parts,
        hash: contentHash(content),
      }));
    this.#indexed.set(content, indexed);
    return indexed;
  }
}

export async function indexContent(workers: Workers, { html, inkml }: PageContent): Promise<IndexedContent> {
  const [digest, ink] = await Promise.all([workers.digestPage(html), workers.summarizeInk(inkml)]);
  return { digest, ink };
}

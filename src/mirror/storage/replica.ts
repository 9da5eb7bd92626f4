import { join } from 'node:path';
import pLimit from 'p-limit';
import { SECOND, type Clock } from '../../core/clock.ts';
import { timeLeft } from '../../core/deadline.ts';
import { Failure, ignoreFailure } from '../../core/failure.ts';
import type { PageContent } from '../../model/model.ts';
import type { PageIndex } from '../../search/page-index.ts';
import type { Blobs, Store } from '../../store/store.ts';
import {
  INDEX_VERSION,
  IndexFile,
  isDamagedFile,
  removeIndexFile,
  type Derived,
  type HashedContent,
} from './index-file.ts';
import { EMPTY, Ledger, type Position, type Sealed } from './record-store.ts';
import type { Change } from './records.ts';
import { Snapshots } from './snapshots.ts';
import { MirrorState } from './state.ts';
import type { Transcripts } from '../../user-data/transcripts.ts';

const BATCH = 200;
const COMMIT_ATTEMPTS = 30;

/** Works out changes from the latest state. It may be asked again, so it must have no other effect. */
export type Decision = (state: MirrorState) => Change[];

interface Options {
  store: Store;
  blobs: Blobs;
  dataDir: string;
  transcripts: Transcripts;
  clock: Clock;
  indexContent: (content: PageContent) => Promise<HashedContent>;
}

const notNow = (what: string): Failure => new Failure('store_unavailable', what, 'Try again in a minute.');

/** This instance's view of the ledger, in the index file and in memory, and the one way to change it. */
export class Replica {
  state = new MirrorState(EMPTY.epoch);
  readonly #options: Options;
  readonly #ledger: Ledger;
  /** On Firestore the file dies with the instance, so it is also kept in the bucket. */
  readonly #snapshots: Snapshots | undefined;
  readonly #inTurn = pLimit(1);
  readonly #path: string;
  #file: IndexFile | undefined;

  constructor(options: Options) {
    const { store, blobs } = options;
    this.#options = options;
    this.#path = join(options.dataDir, `index-v${INDEX_VERSION}.sqlite`);
    this.#ledger = new Ledger(store.documents, blobs, store.mirrorRoot);
    this.#snapshots = store.kind === 'firestore' ? new Snapshots(blobs, store.mirrorRoot) : undefined;
  }

  get index(): PageIndex {
    return this.#openFile.index;
  }

  /** Runs `work`, and if it finds the index file damaged, once more on a rebuilt one. */
  async repairing<T>(work: () => Promise<T>): Promise<T> {
    const file = this.#file;
    try {
      return await work();
    } catch (error) {
      if (!isDamagedFile(error)) throw error;
      // Several calls can meet the same damage. The first discards the file, and the rest leave its successor.
      await this.#inTurn(() => (!file || file === this.#file ? this.#discardFile() : undefined));
      await this.#catchUp();
      return work();
    }
  }

  /** Takes in whatever any instance has stored since the last time. */
  catchUp(): Promise<void> {
    return this.repairing(() => this.#catchUp());
  }

  /** Stores what `decide` makes of the latest state, all or nothing. */
  commit(decide: Decision): Promise<void> {
    return this.repairing(async () => {
      for (let attempt = 0; attempt < COMMIT_ATTEMPTS; attempt++) {
        if (this.#file && (await this.#inTurn(() => this.#tryCommit(decide)))) return;
        await this.#catchUp();
      }
      throw notNow('The mirror is too busy to take a change.');
    });
  }

  async readContent(pageId: string): Promise<PageContent | undefined> {
    const sealed = await this.#ledger.find(this.state.epoch, 'content', pageId);
    const record = sealed && (await this.#ledger.unseal(sealed));
    return (record?.kind === 'content' && record.value) || undefined;
  }

  /** Frees what the store holds beside the ledger's records, but no blob newer than `cutoff`. */
  collect(cutoff: number): Promise<void> {
    return this.#ledger.collect(this.#openFile.usedBlobs, cutoff);
  }

  async saveSnapshot(): Promise<void> {
    await this.#snapshots?.save(this.#openFile, `${this.#path}.snapshot`);
  }

  async drop(): Promise<void> {
    await this.#ledger.drop();
    await this.#snapshots?.drop();
    await this.catchUp();
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#closeFile());
  }

  get #openFile(): IndexFile {
    if (this.#file) return this.#file;
    throw notNow("The mirror's index is being rebuilt.");
  }

  async #catchUp(): Promise<void> {
    const file = this.#file ?? (await this.#inTurn(() => this.#open()));
    // Noted before the head is read, so that a file ahead of the head means the store was restored, not a race.
    const seen = file.position;
    const [head] = await Promise.all([this.#ledger.head(), this.#takeTranscripts(file)]);
    if (head.epoch !== seen.epoch || head.revision < seen.revision) {
      file.restart(seen, head.epoch);
      await this.#takeTranscripts(file);
    }
    const isBehind = (): boolean =>
      file.position.epoch === head.epoch && file.position.revision < head.revision;
    // A record that changes meanwhile moves to the end, so only a short batch shows that none was passed over.
    for (let wasFull = false; wasFull || isBehind();) {
      if (timeLeft(this.#options.clock) < SECOND) throw notNow("The mirror's index is still loading.");
      const mustRead: boolean = wasFull;
      wasFull = await this.#inTurn(() => (mustRead || isBehind()) && this.#takeBatch(file, head));
    }
    this.state = file.load(this.state);
  }

  /** Whether the batch was full. */
  async #takeBatch(file: IndexFile, head: Position): Promise<boolean> {
    const from = file.position;
    const batch = await this.#ledger.since(from, BATCH);
    const records = await pLimit(4).map(batch, async (sealed) =>
      this.#derive(sealed, await this.#ledger.unseal(sealed)),
    );
    file.apply(from, batch.at(-1)?.revision ?? head.revision, records);
    return batch.length === BATCH;
  }

  async #takeTranscripts(file: IndexFile): Promise<void> {
    for (;;) {
      const revision = file.transcriptRevision;
      const batch = await this.#options.transcripts.since(revision, BATCH);
      if (batch.reached > revision) file.applyTranscripts(revision, batch);
      if (!batch.isFull) return;
    }
  }

  async #tryCommit(decide: Decision): Promise<boolean> {
    const from = { epoch: this.state.epoch, revision: this.state.revision };
    const changes = decide(this.state);
    if (changes.length === 0) return true;
    if (from.epoch === EMPTY.epoch) {
      await this.#ledger.begin();
      return false;
    }
    const stored = await this.#ledger.append(from, changes);
    if (!stored) return false;

    const records = await Promise.all(
      stored.map((sealed, index) => this.#derive(sealed, changes[index] as Change)),
    );
    this.#openFile.apply(from, from.revision + records.length, records);
    this.state = this.#openFile.load(this.state);
    return true;
  }

  async #derive({ revision, blob }: Sealed, change: Change): Promise<Derived> {
    if (change.kind !== 'content') return { ...change, revision, blob };
    const indexed =
      change.value &&
      (await ignoreFailure(this.#options.indexContent(change.value), 'too_large', 'unreadable'));
    return { ...change, value: indexed ?? null, revision, blob };
  }

  async #open(): Promise<IndexFile> {
    if (this.#file) return this.#file;
    await this.#snapshots?.restore((await this.#ledger.head()).epoch, this.#path);
    this.#file = await IndexFile.open(this.#path);
    return this.#file;
  }

  #closeFile(): void {
    this.#file?.close();
    this.#file = undefined;
  }

  async #discardFile(): Promise<void> {
    this.#closeFile();
    removeIndexFile(this.#path);
    await this.#snapshots?.drop();
  }
}

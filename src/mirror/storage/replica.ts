import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { SECOND, type Clock } from '../../core/clock.ts';
import { raceAbort, timeLeft } from '../../core/deadline.ts';
import { Failure, ignoreFailure, isFailure } from '../../core/failure.ts';
import type { PageContent } from '../../model/model.ts';
import type { PageIndex } from '../../search/page-index.ts';
import { diskFailure } from '../../store/disk-failure.ts';
import type { Blobs, Store } from '../../store/store.ts';
import type { Transcripts } from '../../user-data/transcripts.ts';
import type { Workers } from '../../workers/workers.ts';
import { EVERY_NOTEBOOK, readSelection, selectedRoots } from '../selection.ts';
import { SyncStatus } from '../status/sync-status.ts';
import { format1Hash, indexContent } from './content-indexer.ts';
import { faultOf, IndexFile, indexPathIn, removeIndexFile, type Derived } from './index-file.ts';
import { EMPTY, RecordStore, type Position, type StoredRecord } from './record-store.ts';
import type { Change } from './records.ts';
import { Snapshots } from './snapshots.ts';
import { MirrorState } from './state.ts';

const BATCH = 200;
const COMMIT_ATTEMPTS = 30;

/** Works out changes from the latest state. It may be asked again, so it must have no other effect. */
export type Decision = (state: MirrorState) => Change[];

export interface ReplicaOptions {
  store: Store;
  blobs: Blobs;
  dataDir: string;
  transcripts: Transcripts;
  workers: Workers;
  clock: Clock;
}

const notNow = (what: string): Failure => new Failure('store_unavailable', what, 'Try again in a minute.');
const rebuilding = (): Failure => notNow("The mirror's index is still being rebuilt.");

/** This instance's view of the stored records, in the index file and in memory, and the one way to change them. */
export class Replica {
  state = new MirrorState(EMPTY);
  readonly #options: ReplicaOptions;
  readonly #records: RecordStore;
  /** On Firestore the file dies with the instance, so it is also kept in the bucket. */
  readonly #snapshots: Snapshots | undefined;
  readonly #serially = pLimit(1);
  readonly #outsideAnyDeadline = AsyncLocalStorage.snapshot();
  readonly #path: string;
  #file: IndexFile | undefined;
  #isClosed = false;
  #selection = { value: EVERY_NOTEBOOK, readsBegun: 0, fromRead: 0 };
  #status: SyncStatus | undefined;

  constructor(options: ReplicaOptions) {
    const { store, blobs } = options;
    this.#options = options;
    this.#path = indexPathIn(options.dataDir);
    this.#records = new RecordStore(store.documents, blobs, store.mirrorRoot);
    this.#snapshots = store.kind === 'firestore' ? new Snapshots(blobs, store.mirrorRoot) : undefined;
  }

  get index(): PageIndex {
    return this.#openFile.index;
  }

  /** As this process has it, without asking the store. */
  get status(): SyncStatus {
    return (this.#status = SyncStatus.of(this.state, this.#selection.value, this.#status));
  }

  async readSelection(): Promise<void> {
    const read = ++this.#selection.readsBegun;
    const value = await readSelection(this.#options.store);
    if (read > this.#selection.fromRead) Object.assign(this.#selection, { value, fromRead: read });
  }

  /** Runs `work`, and if it finds the index file damaged, once more on a rebuilt one. */
  async withRepair<T>(work: () => Promise<T>): Promise<T> {
    const file = this.#file;
    try {
      return await work();
    } catch (error) {
      if (faultOf(error) === 'disk') throw diskFailure(this.#options.dataDir, error);
      if (faultOf(error) !== 'damage') throw error;
      // Several calls can meet the same damage. The first discards the file, and the rest leave its successor.
      await this.#serially(() => (!file || file === this.#file ? this.#discardFile() : undefined));
      return work();
    }
  }

  /** Takes in whatever any instance has stored. If that takes longer than `wait`, it fails, and loading goes on. */
  catchUp(wait = Infinity): Promise<void> {
    return this.withRepair(() => this.#catchUp(wait));
  }

  /** Stores what `decide` makes of the latest state, all or nothing, and resolves to that. */
  commit(decide: Decision): Promise<Change[]> {
    return this.withRepair(async () => {
      for (let attempt = 0; attempt < COMMIT_ATTEMPTS; attempt++) {
        const changes = this.#file && (await this.#serially(() => this.#tryCommit(decide)));
        if (changes) return changes;
        await this.#catchUp(Infinity);
      }
      throw notNow('The mirror is too busy to take a change.');
    });
  }

  /** Content that turns out to be lost is removed from the records, which makes its page due. */
  async readContent(key: string): Promise<PageContent | undefined> {
    const { position } = this.state;
    const stored = await this.#records.find(position.epoch, 'content', key);
    const record = stored && (await this.#records.decode(stored));
    if (record?.kind === 'content' && record.value) return record.value;
    await this.commit((state) =>
      state.get('content', key) && !state.hasChanged('content', key, position)
        ? [{ kind: 'content', id: key, value: null }]
        : [],
    );
    return undefined;
  }

  /** Frees unused blobs from before `cutoff`, and notices those that are lost. */
  async collect(cutoff: number): Promise<void> {
    const used = this.#openFile.blobUsers;
    const found = await this.#records.collect(new Set(used.map(({ blob }) => blob)), cutoff);
    for (const { kind, id, blob } of used)
      if (kind === 'content' && !found.has(blob)) await this.readContent(id);
  }

  async saveSnapshot(): Promise<void> {
    await this.#snapshots?.save(this.#openFile, `${this.#path}.snapshot`);
  }

  async drop(): Promise<void> {
    await this.#records.drop();
    await this.#snapshots?.drop();
    await this.catchUp();
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#serially(() => this.#closeFile());
  }

  get #openFile(): IndexFile {
    if (this.#file) return this.#file;
    throw rebuilding();
  }

  async #catchUp(wait: number): Promise<void> {
    const file = this.#file ?? (await this.#serially(() => this.#open()));
    // Noted before the head is read, so that a file ahead of the head is no race: a restore or a power cut set the store back.
    const seen = file.position;
    const [head] = await Promise.all([this.#records.head(), this.#loadTranscripts(file)]);
    if (head.epoch !== seen.epoch || head.revision < seen.revision) {
      file.restart(seen, head.epoch);
      await this.#loadTranscripts(file);
    }
    const { clock } = this.#options;
    const allowed = Math.max(0, Math.min(wait, timeLeft(clock) - SECOND));
    const loading = file.isBehind(head) && this.#outsideAnyDeadline(() => this.#loadRecords(file, head));
    try {
      if (loading)
        await (allowed < Infinity ? raceAbort(loading, clock.timeout(allowed), rebuilding) : loading);
    } catch (error) {
      if (isFailure(error) || faultOf(error) === 'disk') await this.#showPart(file);
      throw error;
    }
    if (file !== this.#file) return this.#catchUp(wait);
    this.state = file.load(this.state);
  }

  /** Trees change often, so they load last. They are fetched ahead, or nothing that is loaded could be shown. */
  async #showPart(file: IndexFile): Promise<void> {
    if (file !== this.#file) return;
    const state = (this.state = file.load(this.state));
    for (const root of selectedRoots(this.#selection.value).filter((each) => !state.get('tree', each))) {
      const stored = await this.#records.find(state.epoch, 'tree', root);
      if (stored) state.put({ ...(await this.#records.decode(stored)), revision: stored.revision });
    }
  }

  async #loadRecords(file: IndexFile, head: Position): Promise<void> {
    // A record that changes meanwhile moves to the end, so only a short batch shows that none was passed over.
    const loadBatch = async (mustRead: boolean): Promise<boolean> => {
      if (file !== this.#file || !(mustRead || file.isBehind(head))) return false;
      const from = file.position;
      const batch = await this.#records.since(from, BATCH);
      const records = await pLimit(4).map(batch, async (stored) => {
        // The local store never waits, so without this no request would be served until the end.
        await setImmediate();
        return this.#derive(stored, await this.#records.decode(stored));
      });
      file.apply(from, batch.at(-1)?.revision ?? head.revision, records);
      return batch.length === BATCH || file.isBehind(head);
    };
    for (let isFirst = true; await this.#serially(loadBatch, !isFirst);) isFirst = false;
  }

  async #loadTranscripts(file: IndexFile): Promise<void> {
    for (;;) {
      const revision = file.transcriptRevision;
      const batch = await this.#options.transcripts.since(revision, BATCH);
      if (batch.reached > revision) file.applyTranscripts(revision, batch);
      if (!batch.isFull) return;
    }
  }

  async #tryCommit(decide: Decision): Promise<Change[] | undefined> {
    const from = this.state.position;
    const changes = decide(this.state);
    if (changes.length === 0) return changes;
    if (from.epoch === EMPTY.epoch) return this.#records.begin().then(() => undefined);
    const stored = await this.#records.append(from, changes);
    if (!stored) return undefined;

    const records = await Promise.all(
      stored.map((each, index) => this.#derive(each, changes[index] as Change)),
    );
    this.#openFile.apply(from, from.revision + records.length, records);
    this.state = this.#openFile.load(this.state);
    return changes;
  }

  async #derive({ revision, blob, format }: StoredRecord, change: Change): Promise<Derived> {
    if (change.kind !== 'content') return { ...change, revision, blob };
    const { value } = change;
    const indexed =
      value && (await ignoreFailure(indexContent(this.#options.workers, value), 'too_large', 'unreadable'));
    const hashed = indexed && format === 1 ? { ...indexed, hash: format1Hash(value) } : indexed;
    return { ...change, value: hashed ?? null, revision, blob };
  }

  async #open(): Promise<IndexFile> {
    if (this.#file) return this.#file;
    if (this.#isClosed) throw notNow('The server is shutting down.');
    await this.#snapshots?.restore((await this.#records.head()).epoch, this.#path);
    return (this.#file = await IndexFile.open(this.#path));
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

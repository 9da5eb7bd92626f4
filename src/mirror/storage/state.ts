import type { Section } from '../../model/model.ts';
import type { Position } from './record-store.ts';
import type { Kind, Manifest, PageRecord, Value } from './records.ts';

/** Text is too large to hold in memory. Of content, the state only knows the hash of what is indexed. */
type Held<K extends Kind> = K extends 'content'
  ? string
  : Omit<Value<K>, K extends 'attachment' ? 'text' : never>;

export interface HeldRecord {
  kind: Kind;
  id: string;
  revision: number;
  value: unknown;
}

/** The mirror's records in memory, as of one revision of the store. */
export class MirrorState {
  readonly epoch: string;
  revision: number;
  readonly #values = new Map<Kind, Map<string, unknown>>();
  /** The revisions of the records that changed after the first load. All others count as of `#firstRevision`. */
  readonly #revisions = new Map<Kind, Map<string, number>>();
  readonly #firstRevision: number;
  #changes: HeldRecord[] = [];

  constructor({ epoch, revision }: Position, records: Iterable<HeldRecord> = []) {
    this.epoch = epoch;
    this.revision = this.#firstRevision = revision;
    for (const record of records) this.#hold(record);
  }

  get<K extends Kind>(kind: K, id: string): Held<K> | undefined {
    return this.#values.get(kind)?.get(id) as Held<K> | undefined;
  }

  all<K extends Kind>(kind: K): [id: string, value: Held<K>][] {
    return [...(this.#values.get(kind) ?? [])] as [string, Held<K>][];
  }

  get position(): Position {
    return { epoch: this.epoch, revision: this.revision };
  }

  /** Whoever noted the position before a slow read can tell from this that it lost a race. */
  hasChanged(kind: Kind, id: string, since: Position): boolean {
    const revision = this.#revisions.get(kind)?.get(id) ?? this.#firstRevision;
    return this.epoch !== since.epoch || revision > since.revision;
  }

  manifestOf({ id, notebookId }: Section): Manifest {
    const blank = { listing: null, pages: [], tombstones: {}, unexplainedStamp: 0, writtenAt: 0 };
    return this.get('section', id) ?? { ...blank, notebookId, dirtyFlags: [], backoff: null };
  }

  pageRecordOf(key: string, sectionId: string): PageRecord {
    return this.get('page', key) ?? { sectionId, copy: null, dirtyFlags: [], backoff: null };
  }

  put(record: HeldRecord): void {
    this.#hold(record);
    ofKind(this.#revisions, record.kind).set(record.id, record.revision);
    this.#changes.push(record);
  }

  /** What has been put since the last call, removals included. */
  takeChanges(): HeldRecord[] {
    const changes = this.#changes;
    this.#changes = [];
    return changes;
  }

  #hold({ kind, id, value }: HeldRecord): void {
    if (value === null) this.#values.get(kind)?.delete(id);
    else ofKind(this.#values, kind).set(id, value);
  }
}

function ofKind<T>(byKind: Map<Kind, Map<string, T>>, kind: Kind): Map<string, T> {
  if (!byKind.has(kind)) byKind.set(kind, new Map());
  return byKind.get(kind)!;
}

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
  revision = 0;
  readonly #records = new Map<Kind, Map<string, HeldRecord>>();
  #changes: HeldRecord[] = [];

  constructor(epoch: string) {
    this.epoch = epoch;
  }

  get<K extends Kind>(kind: K, id: string): Held<K> | undefined {
    return (this.#records.get(kind)?.get(id)?.value ?? undefined) as Held<K> | undefined;
  }

  all<K extends Kind>(kind: K): [id: string, value: Held<K>][] {
    const records = [...(this.#records.get(kind)?.values() ?? [])];
    return records.filter(({ value }) => value !== null).map(({ id, value }) => [id, value as Held<K>]);
  }

  get position(): Position {
    return { epoch: this.epoch, revision: this.revision };
  }

  /** Whoever noted the position before a slow read can tell from this that it lost a race. */
  hasChanged(kind: Kind, id: string, since: Position): boolean {
    return this.epoch !== since.epoch || (this.#records.get(kind)?.get(id)?.revision ?? 0) > since.revision;
  }

  manifestOf({ id, notebookId }: Section): Manifest {
    const blank = { listing: null, pages: [], tombstones: {}, unexplainedStamp: 0, writtenAt: 0 };
    return this.get('section', id) ?? { ...blank, notebookId, dirtyFlags: [], backoff: null };
  }

  pageRecordOf(key: string, sectionId: string): PageRecord {
    return this.get('page', key) ?? { sectionId, copy: null, dirtyFlags: [], backoff: null };
  }

  put(record: HeldRecord): void {
    const ofKind = this.#records.get(record.kind) ?? new Map<string, HeldRecord>();
    this.#records.set(record.kind, ofKind.set(record.id, record));
    this.#changes.push(record);
  }

  /** What has been put since the last call, removals included. */
  takeChanges(): HeldRecord[] {
    const changes = this.#changes;
    this.#changes = [];
    return changes;
  }
}

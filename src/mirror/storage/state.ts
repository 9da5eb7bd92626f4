import type { Section } from '../../model/model.ts';
import { blankManifest, ONLY, type Kind, type Manifest, type Value } from './records.ts';

/** Content is too large to hold in memory: the state only knows the hash of what is indexed. */
type Held<K extends Kind> = K extends 'content' ? string : Value<K>;

export interface HeldRecord {
  kind: Kind;
  id: string;
  revision: number;
  value: unknown;
}

/** The mirror's records in memory, as of one revision of the ledger. */
export class MirrorState {
  readonly epoch: string;
  revision = 0;
  readonly #records = new Map<Kind, Map<string, HeldRecord>>();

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

  /** Differs after any change to the record, so whoever noted it before a slow read can tell that it lost a race. */
  versionOf(kind: Kind, id: string): string {
    return `${this.epoch}:${this.#records.get(kind)?.get(id)?.revision ?? 0}`;
  }

  /** Deletions too. */
  changedSince(revision: number): HeldRecord[] {
    const changed: HeldRecord[] = [];
    for (const ofKind of this.#records.values())
      for (const record of ofKind.values()) if (record.revision > revision) changed.push(record);
    return changed;
  }

  manifestOf(section: Section): Manifest {
    return this.get('section', section.id) ?? blankManifest(section.notebookId);
  }

  get progress(): Value<'progress'> {
    return this.get('progress', ONLY) ?? { refreshPausedUntil: 0, stampsUnreliable: false };
  }

  take(record: HeldRecord): void {
    const ofKind = this.#records.get(record.kind) ?? new Map<string, HeldRecord>();
    this.#records.set(record.kind, ofKind.set(record.id, record));
  }
}

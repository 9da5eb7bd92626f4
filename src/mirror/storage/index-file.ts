import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { PageIndex } from '../../search/page-index.ts';
import { sqlOn, type Sql } from '../../store/sql.ts';
import { openDatabase } from '../../store/sqlite.ts';
import type { HashedContent } from './content-indexer.ts';
import { EMPTY, type Position } from './record-store.ts';
import type { Change, Kind } from './records.ts';
import { SharedValues } from './shared-values.ts';
import { MirrorState, type HeldRecord } from './state.ts';
import type { TranscriptBatch } from '../../user-data/transcripts.ts';

/** Raise it when the file's tables or what is indexed change: a new file is then built, with no Graph request. */
export const INDEX_VERSION = 2;

const SCHEMA = `
  PRAGMA synchronous = NORMAL;
  -- 16 MB of log. Indexing one page adds over 100 KB, so with the default 4 MB a fill would often wait for the disk.
  PRAGMA wal_autocheckpoint = 4000;
  CREATE TABLE IF NOT EXISTS position (one INTEGER PRIMARY KEY, epoch TEXT, revision INTEGER);
  CREATE TABLE IF NOT EXISTS transcriptPosition (one INTEGER PRIMARY KEY, revision INTEGER);
  CREATE TABLE IF NOT EXISTS records (
    kind TEXT, id TEXT, revision INTEGER, value TEXT, blob TEXT, PRIMARY KEY (kind, id)
  );
  CREATE INDEX IF NOT EXISTS recordsByRevision ON records (revision);
`;

/** A stored record on its way into the file. Content comes as what is searched, not as HTML. */
export type Derived = { revision: number; blob: string | null } & (
  | Exclude<Change, { kind: 'content' }>
  | { kind: 'content'; id: string; value: HashedContent | null }
);

/** By SQLite's primary result code: CORRUPT and NOTADB; READONLY, IOERR, FULL and CANTOPEN. */
export function faultOf(error: unknown): 'damage' | 'disk' | undefined {
  const code = error instanceof Error && 'errcode' in error ? Number(error.errcode) % 256 : 0;
  if ([11, 26].includes(code)) return 'damage';
  return [8, 10, 13, 14].includes(code) ? 'disk' : undefined;
}

export const indexPathIn = (folder: string, version = INDEX_VERSION): string =>
  join(folder, `index-v${version}.sqlite`);

export function removeIndexFile(path: string): void {
  for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
}

/** The SQLite file derived from the stored records: the search index and every record but content. Processes may share it. */
export class IndexFile {
  readonly index: PageIndex;
  readonly #database: DatabaseSync;
  readonly #sql: Sql;

  static async open(path: string): Promise<IndexFile> {
    // Files of earlier versions hold page text, and nothing would ever update them.
    for (let version = 1; version < INDEX_VERSION; version++)
      removeIndexFile(indexPathIn(dirname(path), version));
    const database = await openDatabase(path);
    try {
      return new IndexFile(database);
    } catch (error) {
      database.close();
      throw error;
    }
  }

  private constructor(database: DatabaseSync) {
    database.exec(SCHEMA);
    this.index = new PageIndex(database);
    this.#database = database;
    this.#sql = sqlOn(database);
  }

  get position(): Position {
    return (this.#sql.get`SELECT epoch, revision FROM position` as Position | undefined) ?? EMPTY;
  }

  get transcriptRevision(): number {
    return Number(this.#sql.get`SELECT revision FROM transcriptPosition`?.revision ?? 0);
  }

  get blobUsers(): { kind: Kind; id: string; blob: string }[] {
    return this.#sql.all`SELECT kind, id, blob FROM records WHERE blob IS NOT NULL` as IndexFile['blobUsers'];
  }

  isBehind(head: Position): boolean {
    const { epoch, revision } = this.position;
    return epoch === head.epoch && revision < head.revision;
  }

  /** Empties the file for `epoch`, unless another process has moved it on from `seen`. */
  restart(seen: Position, epoch: string): void {
    this.#transact('IMMEDIATE', () => {
      if (this.position.epoch !== seen.epoch) return;
      this.#database.exec('DELETE FROM records; DELETE FROM transcriptPosition');
      this.index.clear();
      this.#moveTo({ epoch, revision: 0 });
    });
  }

  /** Takes the records between two positions, but for those that another process has already put in. */
  apply(from: Position, toRevision: number, records: Derived[]): void {
    this.#transact('IMMEDIATE', () => {
      const { epoch, revision } = this.position;
      if (epoch !== from.epoch || revision < from.revision || revision >= toRevision) return;
      // A title that came after its page's content would have all of that content indexed again.
      const titlesFirst = records.toSorted(
        (a, b) => Number(b.kind === 'section') - Number(a.kind === 'section'),
      );
      for (const record of titlesFirst) if (record.revision > revision) this.#put(record);
      this.#moveTo({ epoch, revision: toRevision });
    });
  }

  applyTranscripts(afterRevision: number, { transcripts, reached }: TranscriptBatch): void {
    this.#transact('IMMEDIATE', () => {
      if (this.transcriptRevision !== afterRevision) return;
      for (const transcript of transcripts) this.index.setTranscript(transcript);
      this.#sql.run`INSERT OR REPLACE INTO transcriptPosition VALUES (1, ${reached})`;
    });
  }

  /** Brings `former` up to the file, or starts a new state if the file has started over. */
  load(former: MirrorState): MirrorState {
    return this.#transact('DEFERRED', () => {
      const { epoch, revision } = this.position;
      if (epoch !== former.epoch || revision < former.revision)
        return new MirrorState({ epoch, revision }, this.#recordsAfter(0));
      for (const record of this.#recordsAfter(former.revision)) former.put(record);
      former.revision = revision;
      return former;
    });
  }

  copyTo(path: string): void {
    this.#sql.run`VACUUM INTO ${path}`;
  }

  close(): void {
    this.#database.close();
  }

  *#recordsAfter(after: number): Generator<HeldRecord> {
    const rows = this.#sql.iterate`SELECT kind, id, revision, value FROM records WHERE revision > ${after}`;
    const shared = new SharedValues();
    for (const [kind, id, revision, json] of rows as Iterable<[Kind, string, number, string]>)
      yield shared.applyTo({ kind, id, revision, value: JSON.parse(json) });
  }

  #put(record: Derived): void {
    if (record.kind === 'section') this.index.setTitles(record.id, record.value?.pages ?? []);
    if (record.kind === 'content') this.index.setContent(record.id, record.value);
    if (record.kind === 'attachment') this.index.setAttachmentText(record.id, record.value?.text ?? null);
    let held: unknown = record.value;
    if (record.kind === 'content') held = record.value && record.value.hash;
    if (record.kind === 'attachment') held = record.value && { ...record.value, text: undefined };
    const value = JSON.stringify(held);
    this.#sql.run`
      INSERT OR REPLACE INTO records VALUES (${record.kind}, ${record.id}, ${record.revision}, ${value}, ${record.blob})`;
  }

  #moveTo({ epoch, revision }: Position): void {
    this.#sql.run`INSERT OR REPLACE INTO position VALUES (1, ${epoch}, ${revision})`;
  }

  #transact<T>(mode: 'DEFERRED' | 'IMMEDIATE', work: () => T): T {
    this.#database.exec(`BEGIN ${mode}`);
    try {
      const result = work();
      this.#database.exec('COMMIT');
      return result;
    } finally {
      if (this.#database.isTransaction) this.#database.exec('ROLLBACK');
    }
  }
}

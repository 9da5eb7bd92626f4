import { DatabaseSync } from 'node:sqlite';
import { z } from 'zod';
import { foldCase } from '../../model/names.ts';
import { sqlOn, type Sql } from '../../store/sql.ts';

/** Relative to the export's folder, with slashes. The manifest lies in the user's folder, so it is not trusted to stay inside. */
const Path = z.string().refine((path) => path.split('/').every((name) => /^[^.\\:\0][^\\:\0]*$/.test(name)));

const FileRecord = z.object({
  path: Path,
  /** Of the latest write, and before it of the previous one: a kill may have come between recording and writing. */
  hashes: z.array(z.string()),
});

const NoteRecord = z.object({
  path: Path,
  /** See `identityOf`. */
  page: z.string(),
  sectionId: z.string(),
  notebookId: z.string(),
  attachments: z.array(Path),
  /** For a page that took a request: enough to tell, without another, whether the note would come out the same. */
  read: z
    .object({
      stamps: z.string(),
      links: z.array(z.string()),
      ink: z.object({ version: z.string(), format1Version: z.string() }).nullable(),
      surroundingsHash: z.string(),
    })
    .nullable(),
});
export type NoteRecord = z.infer<typeof NoteRecord>;

/** The files that were made from one picture, attached file or state of a page's handwriting. */
const SourceRecord = z.object({ paths: z.array(Path), note: z.string().nullable() });
export type SourceRecord = z.infer<typeof SourceRecord>;

/** A map whose changes are stored at once. Keys that differ only by case or Unicode form are one key, as paths can be. */
class Table<Value> {
  readonly #name: string;
  readonly #sql: Sql;
  readonly #values = new Map<string, Value>();

  constructor(name: string, schema: z.ZodType<Value>, sql: Sql) {
    this.#name = name;
    this.#sql = sql;
    const rows = sql.iterate`SELECT key, value FROM records WHERE kind = ${name}`;
    for (const [key, json] of rows as Iterable<[string, string]>) {
      const value = schema.safeParse(JSON.parse(json)).data;
      if (value) this.#values.set(key, value);
    }
  }

  get(key: string): Value | undefined {
    return this.#values.get(foldCase(key));
  }

  entries(): [string, Value][] {
    return [...this.#values];
  }

  values(): Value[] {
    return [...this.#values.values()];
  }

  set(key: string, value: Value): void {
    const json = JSON.stringify(value);
    if (json === JSON.stringify(this.get(key))) return;
    this.#sql.run`INSERT OR REPLACE INTO records VALUES (${this.#name}, ${foldCase(key)}, ${json})`;
    this.#values.set(foldCase(key), value);
  }

  delete(key: string): void {
    this.#sql.run`DELETE FROM records WHERE kind = ${this.#name} AND key = ${foldCase(key)}`;
    this.#values.delete(foldCase(key));
  }
}

/** What exports have written to a folder. While it is open, no other process can open it. */
export class Manifest {
  readonly files: Table<z.infer<typeof FileRecord>>;
  readonly notes: Table<NoteRecord>;
  readonly sources: Table<SourceRecord>;
  readonly #database: DatabaseSync;

  constructor(file: string) {
    using opening = new DisposableStack();
    this.#database = opening.use(new DatabaseSync(file));
    this.#database.exec(`
      PRAGMA locking_mode = EXCLUSIVE;
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = NORMAL;
      CREATE TABLE IF NOT EXISTS records (kind TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, key)) WITHOUT ROWID`);
    const sql = sqlOn(this.#database);
    this.files = new Table('file', FileRecord, sql);
    this.notes = new Table('note', NoteRecord, sql);
    this.sources = new Table('source', SourceRecord, sql);
    opening.move();
  }

  close(): void {
    this.#database.close();
  }
}

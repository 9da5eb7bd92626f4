import type { DatabaseSync, SQLInputValue } from 'node:sqlite';
import type { InkSummary } from '../ink/summary.ts';
import { transcriptFor, type InkVersions } from '../model/transcript.ts';
import type { PageDigest, TodoInContext } from '../page/digest.ts';
import { sqlOn, type Sql } from './sql.ts';
import { wordsOf } from './words.ts';

/** What is searched, with each field's weight in the ranking. */
const WEIGHTS = {
  title: 10,
  text: 1,
  tags: 2,
  attachments: 3,
  pictureText: 0.7,
  transcript: 1,
  inkWords: 0.7,
  links: 0.5,
  attachmentText: 0.7,
};
export type Field = keyof typeof WEIGHTS;
export const FIELDS = Object.keys(WEIGHTS) as [Field, ...Field[]];

export interface IndexedContent {
  digest: PageDigest;
  ink: InkSummary | null;
}

export interface IndexedTranscript {
  pageId: string;
  inkVersion: string;
  text: string;
  revision: number;
}

export interface IndexedAttachment {
  pageId: string;
  resourceId: string;
  name: string;
  mimeType: string | null;
  isRead: boolean;
}

// Words arrive split and folded, so the plainest tokenizer is the right one.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS pages (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, sectionId TEXT, inkVersion TEXT, format1InkVersion TEXT, todos TEXT,
    ${FIELDS.map((field) => `${field} TEXT NOT NULL DEFAULT ''`).join(', ')}
  );
  CREATE INDEX IF NOT EXISTS idsByNumber ON pages (number, id);
  CREATE INDEX IF NOT EXISTS pagesBySection ON pages (sectionId);
  CREATE INDEX IF NOT EXISTS pagesByInk ON pages (inkVersion, format1InkVersion, id) WHERE inkVersion IS NOT NULL;
  CREATE INDEX IF NOT EXISTS pagesWithTodos ON pages (id, todos) WHERE todos IS NOT NULL;
  CREATE INDEX IF NOT EXISTS pagesWithTags ON pages (id, tags) WHERE tags <> '';
  CREATE TABLE IF NOT EXISTS attachments (pageId TEXT, resourceId TEXT, name TEXT, mimeType TEXT, PRIMARY KEY (pageId, resourceId));
  CREATE INDEX IF NOT EXISTS attachmentsByResource ON attachments (resourceId);
  CREATE TABLE IF NOT EXISTS attachmentTexts (resourceId TEXT PRIMARY KEY, text TEXT);
  CREATE TABLE IF NOT EXISTS transcripts (
    pageId TEXT, inkVersion TEXT, text TEXT, revision INTEGER, PRIMARY KEY (pageId, inkVersion)
  );
  CREATE INDEX IF NOT EXISTS transcriptsByInk ON transcripts (inkVersion);
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    ${FIELDS.join(', ')}, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#'"
  );
  CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, 'row');
`;

type PageTexts = Record<Field, string>;

/** The full-text index. A page's title comes from its section's listing and the rest from its content, in either order. */
export class PageIndex {
  readonly #database: DatabaseSync;
  readonly #sql: Sql;
  readonly #putWords;
  readonly #rank;

  constructor(database: DatabaseSync) {
    database.exec(SCHEMA);
    this.#database = database;
    this.#sql = sqlOn(database);
    this.#putWords = database.prepare(
      `INSERT OR REPLACE INTO words (rowid, ${FIELDS.join(', ')}) VALUES (?${', ?'.repeat(FIELDS.length)})`,
    );
    // A common word matches every page, so ids come from a narrow index and leave as one value.
    // The LIMIT keeps bm25 out of the aggregate, where it cannot run.
    this.#rank = database.prepare(
      `SELECT json_group_array(id ORDER BY score, id) AS ids FROM (
         SELECT id, bm25(words, ${Object.values(WEIGHTS).join(', ')}) AS score
         FROM words JOIN pages INDEXED BY idsByNumber ON number = words.rowid WHERE words MATCH ? LIMIT -1)`,
    );
  }

  setTitles(sectionId: string, pages: { id: string; title: string }[]): void {
    const rows = this.#sql.all`SELECT id, title FROM pages WHERE sectionId = ${sectionId}`;
    const former = new Map(rows.map((row) => [row.id as string, row.title]));
    for (const page of pages) {
      const title = page.title.normalize('NFC');
      if (former.get(page.id) !== title) this.#update(page.id, { sectionId, title });
      former.delete(page.id);
    }
    for (const id of former.keys()) this.#update(id, { sectionId: null, title: '' });
  }

  setContent(id: string, content: IndexedContent | null): void {
    const digest = content?.digest;
    // Ink too damaged to hold a stroke cannot be transcribed, so it must not count as waiting for that.
    const ink = content?.ink?.strokes ? content.ink : null;
    this.#sql.run`DELETE FROM attachments WHERE pageId = ${id}`;
    for (const file of digest?.attachments ?? []) {
      if (file.id)
        this.#sql
          .run`INSERT OR IGNORE INTO attachments VALUES (${id}, ${file.id}, ${file.name}, ${file.mimeType})`;
    }
    this.#update(id, {
      attachmentText: this.#attachmentTextOf(id),
      text: digest?.text.normalize('NFC') ?? '',
      tags: digest?.tags.join(' ') ?? '',
      attachments:
        digest?.attachments
          .map(({ name }) => name)
          .join('\n')
          .normalize('NFC') ?? '',
      links: digest?.links.join('\n').normalize('NFC') ?? '',
      pictureText: digest?.pictureText.normalize('NFC') ?? '',
      todos: digest?.todos.length ? JSON.stringify(digest.todos) : null,
      inkVersion: ink?.version ?? null,
      format1InkVersion: ink?.format1Version ?? null,
      inkWords: ink?.words.join(' ').normalize('NFC') ?? '',
      transcript: ink ? this.#transcriptFor(id, ink) : '',
    });
  }

  setTranscript({ pageId, inkVersion, text, revision }: IndexedTranscript): void {
    this.#sql.run`INSERT OR REPLACE INTO transcripts VALUES (${pageId}, ${inkVersion}, ${text}, ${revision})`;
    const affected = this.#sql.all`
      SELECT id, inkVersion AS version, format1InkVersion AS format1Version FROM pages
      WHERE inkVersion IS NOT NULL AND (${inkVersion} IN (inkVersion, format1InkVersion) OR id = ${pageId})`;
    for (const page of affected as unknown as (InkVersions & { id: string })[]) {
      this.#update(page.id, { transcript: this.#transcriptFor(page.id, page) });
    }
  }

  /** The text may come before or after the pages that hold the file. Null forgets it. */
  setAttachmentText(resourceId: string, text: string | null): void {
    if (text === null) this.#sql.run`DELETE FROM attachmentTexts WHERE resourceId = ${resourceId}`;
    else
      this.#sql.run`INSERT OR REPLACE INTO attachmentTexts VALUES (${resourceId}, ${text.normalize('NFC')})`;
    for (const row of this.#sql.all`SELECT pageId FROM attachments WHERE resourceId = ${resourceId}`) {
      this.#update(row.pageId as string, { attachmentText: this.#attachmentTextOf(row.pageId as string) });
    }
  }

  /** Every file on every page, and whether its text has been set. */
  attachments(): IndexedAttachment[] {
    const rows = this.#sql.all`
      SELECT *, resourceId IN (SELECT resourceId FROM attachmentTexts) AS isRead FROM attachments`;
    return rows.map((row) => ({ ...(row as unknown as IndexedAttachment), isRead: row.isRead === 1 }));
  }

  clear(): void {
    this.#database.exec(
      `DELETE FROM pages; DELETE FROM transcripts; DELETE FROM attachments; DELETE FROM attachmentTexts;
       INSERT INTO words (words) VALUES ('delete-all')`,
    );
  }

  /** Every change leaves a piece of index that each lookup must visit, and a typo takes hundreds of lookups. */
  compact(): void {
    this.#database.exec(`INSERT INTO words (words) VALUES ('optimize')`);
  }

  /** Ids of the pages that match an FTS5 expression, best first. */
  rank(expression: string): string[] {
    return JSON.parse(this.#rank.get(expression)?.ids as string);
  }

  /** Whether a page that matches passes `test`. Far cheaper than ranking a common word. */
  some(expression: string, test: (id: string) => boolean): boolean {
    const rows = this.#sql
      .iterate`SELECT id FROM words JOIN pages ON number = words.rowid WHERE words MATCH ${expression}`;
    return rows.some((row) => test(row.id as string));
  }

  knownWords(candidates: string[]): string[] {
    const rows = this.#sql.all`
      SELECT term FROM vocabulary WHERE term IN (SELECT value FROM json_each(${JSON.stringify(candidates)}))`;
    return rows.map((row) => row.term as string);
  }

  textsOf(id: string): PageTexts | undefined {
    return this.#sql.get`SELECT * FROM pages WHERE id = ${id}` as PageTexts | undefined;
  }

  todos(): { pageId: string; todos: TodoInContext[] }[] {
    const rows = this.#sql.all`SELECT id, todos FROM pages WHERE todos IS NOT NULL`;
    return rows.map((row) => ({ pageId: row.id as string, todos: JSON.parse(row.todos as string) }));
  }

  tags(): { pageId: string; tags: string[] }[] {
    const rows = this.#sql.all`SELECT id, tags FROM pages WHERE tags <> ''`;
    return rows.map((row) => ({ pageId: row.id as string, tags: (row.tags as string).split(' ') }));
  }

  /** Pages with handwriting that has no transcript, or only one of earlier ink. */
  untranscribed(): Set<string> {
    const rows = this.#sql.all`
      SELECT id FROM pages WHERE inkVersion IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM transcripts WHERE transcripts.inkVersion IN (pages.inkVersion, format1InkVersion))`;
    return new Set(rows.map((row) => row.id as string));
  }

  #attachmentTextOf(pageId: string): string {
    const rows = this.#sql
      .all`SELECT text FROM attachments JOIN attachmentTexts USING (resourceId) WHERE pageId = ${pageId}`;
    return rows.map((row) => row.text as string).join('\n');
  }

  #transcriptFor(pageId: string, ink: InkVersions): string {
    const candidates = this.#sql.all`
      SELECT * FROM transcripts WHERE inkVersion IN (${ink.version}, ${ink.format1Version}) OR pageId = ${pageId}`;
    return transcriptFor(ink, candidates as unknown as IndexedTranscript[])?.text.normalize('NFC') ?? '';
  }

  #update(id: string, columns: Record<string, SQLInputValue>): void {
    const names = Object.keys(columns);
    const page = this.#database
      .prepare(
        `INSERT INTO pages (id, ${names.join(', ')}) VALUES (?${', ?'.repeat(names.length)})
         ON CONFLICT (id) DO UPDATE SET ${names.map((name) => `${name} = excluded.${name}`).join(', ')} RETURNING *`,
      )
      .get(id, ...Object.values(columns)) as PageTexts &
      Record<'number' | 'sectionId' | 'inkVersion', SQLInputValue>;

    if (page.sectionId === null && page.inkVersion === null && FIELDS.every((field) => !page[field])) {
      this.#sql.run`DELETE FROM pages WHERE id = ${id}`;
      this.#sql.run`DELETE FROM words WHERE rowid = ${page.number}`;
    } else {
      this.#putWords.run(page.number, ...FIELDS.map((field) => wordsOf(page[field]).join(' ')));
    }
  }
}

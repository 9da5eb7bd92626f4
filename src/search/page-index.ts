import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import type { InkSummary } from '../ink/summary.ts';
import { transcriptFor, type InkVersions } from '../model/transcript.ts';
import type { PageDigest } from '../page/digest.ts';
import { sqlOn, type Sql } from '../store/sql.ts';
import { FIELDS, type Field } from './fields.ts';
import { PageLists } from './page-lists.ts';
import { WordIndex } from './word-index.ts';
import { wordsOf } from './words.ts';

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

/** A file whose text is indexed, and how many words that has. */
export interface ReadAttachment {
  resourceId: string;
  name: string;
  wordCount: number;
}

type PageField = Exclude<Field, 'attachmentText'>;
const PAGE_FIELDS = FIELDS.filter((field) => field !== 'attachmentText');

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS pages (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, sectionId TEXT, inkVersion TEXT, format1InkVersion TEXT, todos TEXT,
    pageLinks TEXT, ${PAGE_FIELDS.map((field) => `${field} TEXT NOT NULL DEFAULT ''`).join(', ')}
  );
  CREATE INDEX IF NOT EXISTS pagesBySection ON pages (sectionId);
  CREATE INDEX IF NOT EXISTS pagesByInk ON pages (inkVersion, format1InkVersion, id) WHERE inkVersion IS NOT NULL;
  CREATE INDEX IF NOT EXISTS pagesWithTodos ON pages (id, todos) WHERE todos IS NOT NULL;
  CREATE INDEX IF NOT EXISTS pagesWithTags ON pages (id, tags) WHERE tags <> '';
  CREATE INDEX IF NOT EXISTS pagesWithLinks ON pages (id, pageLinks) WHERE pageLinks IS NOT NULL;
  CREATE TABLE IF NOT EXISTS attachments (pageId TEXT, resourceId TEXT, name TEXT, mimeType TEXT, PRIMARY KEY (pageId, resourceId));
  CREATE INDEX IF NOT EXISTS attachmentsByResource ON attachments (resourceId);
  CREATE TABLE IF NOT EXISTS attachmentTexts (resourceId TEXT PRIMARY KEY, wordCount INTEGER, text TEXT);
  CREATE TABLE IF NOT EXISTS transcripts (
    pageId TEXT, inkVersion TEXT, text TEXT, revision INTEGER, PRIMARY KEY (pageId, inkVersion)
  );
  CREATE INDEX IF NOT EXISTS transcriptsByInk ON transcripts (inkVersion);
`;

type PageTexts = Record<PageField, string>;
type Columns = Record<string, SQLInputValue>;

interface PageRecord extends PageTexts {
  number: number;
  id: string;
  sectionId: string | null;
  inkVersion: string | null;
  pageLinks: string | null;
}

/** What search knows of each page. Its title comes from a listing and the rest from its content, in either order. */
export class PageIndex {
  readonly words: WordIndex;
  readonly lists: PageLists;
  readonly #database: DatabaseSync;
  readonly #sql: Sql;
  readonly #updates = new Map<string, StatementSync>();

  constructor(database: DatabaseSync) {
    database.exec(SCHEMA);
    this.#database = database;
    this.#sql = sqlOn(database);
    this.words = new WordIndex(database);
    this.lists = new PageLists(this.#sql, this.words);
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
    const columns = {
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
      pageLinks: digest?.pageLinks.length ? JSON.stringify(digest.pageLinks) : null,
      inkVersion: ink?.version ?? null,
      format1InkVersion: ink?.format1Version ?? null,
      inkWords: ink?.words.join(' ').normalize('NFC') ?? '',
      transcript: ink ? this.#transcriptFor(id, ink) : '',
    };
    this.#reindexing([id], () => {
      this.#write(id, columns);
      this.#sql.run`DELETE FROM attachments WHERE pageId = ${id}`;
      for (const { id: resourceId, name, mimeType } of digest?.attachments.filter((file) => file.id) ?? []) {
        this.#sql.run`INSERT OR IGNORE INTO attachments VALUES (${id}, ${resourceId}, ${name}, ${mimeType})`;
      }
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
    const holders = this.#sql.all`SELECT pageId FROM attachments WHERE resourceId = ${resourceId}`;
    const pageIds = holders.map((row) => row.pageId as string);
    this.#reindexing(pageIds, () => {
      this.#sql.run`DELETE FROM attachmentTexts WHERE resourceId = ${resourceId}`;
      if (text === null) return;
      const [wordCount, normal] = [wordsOf(text).length, text.normalize('NFC')];
      this.#sql.run`INSERT INTO attachmentTexts VALUES (${resourceId}, ${wordCount}, ${normal})`;
    });
  }

  /** A page's files that have text, in the order in which their words are indexed. */
  readAttachmentsOf(pageId: string): ReadAttachment[] {
    return this.#sql.all`
      SELECT resourceId, name, wordCount FROM attachments JOIN attachmentTexts USING (resourceId)
      WHERE pageId = ${pageId} ORDER BY resourceId` as unknown as ReadAttachment[];
  }

  attachmentText(resourceId: string): string {
    return (this.#sql.get`SELECT text FROM attachmentTexts WHERE resourceId = ${resourceId}`?.text ??
      '') as string;
  }

  clear(): void {
    this.#database.exec(
      'DELETE FROM pages; DELETE FROM transcripts; DELETE FROM attachments; DELETE FROM attachmentTexts',
    );
    this.words.clear();
  }

  compact(): void {
    this.words.compact();
  }

  /** Runs `read` on the index as of one moment, although another process may be writing to the file. */
  snapshot<T>(read: () => T): T {
    this.#sql.run`SAVEPOINT reading`;
    try {
      return read();
    } finally {
      if (this.#database.isTransaction) this.#sql.run`RELEASE reading`;
    }
  }

  textOf(id: string, field: PageField): string {
    return this.#recordOf(id)?.[field] ?? '';
  }

  #transcriptFor(pageId: string, ink: InkVersions): string {
    const candidates = this.#sql.all`
      SELECT * FROM transcripts WHERE inkVersion IN (${ink.version}, ${ink.format1Version}) OR pageId = ${pageId}`;
    return transcriptFor(ink, candidates as unknown as IndexedTranscript[])?.text.normalize('NFC') ?? '';
  }

  #update(id: string, columns: Columns): void {
    this.#reindexing([id], () => this.#write(id, columns));
  }

  #write(id: string, columns: Columns): void {
    const changes = Object.keys(columns)
      .map((name) => `${name} = ?`)
      .join(', ');
    const update =
      this.#updates.get(changes) ??
      this.#database.prepare(`UPDATE OR FAIL pages SET ${changes} WHERE id = ?`);
    this.#updates.set(changes, update);
    // An upsert would open a savepoint, at which FTS5 writes out all that it has gathered, page after page.
    this.#sql.run`INSERT OR IGNORE INTO pages (id) VALUES (${id})`;
    update.run(...Object.values(columns), id);
  }

  /** Runs `change`, then brings the words of the pages that it touches up to date. */
  #reindexing(ids: string[], change: () => void): void {
    const former = new Map(ids.map((id) => [id, this.#recordOf(id)]));
    const lost = new Set(former.values().flatMap((page) => this.#wordsOf(page).flat()));
    change();
    for (const page of ids.flatMap((id) => this.#recordOf(id) ?? [])) {
      if (isEmpty(page)) {
        this.#sql.run`DELETE FROM pages WHERE id = ${page.id}`;
        this.words.remove(page.number);
        continue;
      }
      const fields = this.#wordsOf(page);
      for (const words of fields) for (const word of words) lost.delete(word);
      this.words.put(page, fields);
      if (page.title !== (former.get(page.id)?.title ?? ''))
        this.words.putTitle(page.number, wordsOf(page.title));
    }
    this.words.forget([...lost]);
  }

  #recordOf(id: string): PageRecord | undefined {
    return this.#sql.get`SELECT * FROM pages WHERE id = ${id}` as PageRecord | undefined;
  }

  #wordsOf(page: PageRecord | undefined): string[][] {
    if (!page) return [];
    const files = this.readAttachmentsOf(page.id).map(({ resourceId }) => this.attachmentText(resourceId));
    return FIELDS.map((field) => wordsOf(field === 'attachmentText' ? files.join('\n') : page[field]));
  }
}

const isEmpty = (page: PageRecord): boolean =>
  (page.sectionId ?? page.inkVersion ?? page.pageLinks) === null &&
  PAGE_FIELDS.every((field) => !page[field]);

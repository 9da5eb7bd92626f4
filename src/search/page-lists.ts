import type { PageLink, TodoInContext } from '../page/digest.ts';
import type { Sql } from '../store/sql.ts';
import type { WordIndex } from './word-index.ts';

export interface IndexedAttachment {
  pageId: string;
  resourceId: string;
  name: string;
  mimeType: string | null;
  isRead: boolean;
}

/** Lists over all the pages in the tables of `PageIndex`. Most calls want one, so each is kept until a page changes. */
export class PageLists {
  readonly #sql: Sql;
  readonly #words: WordIndex;
  readonly #kept = new Map<string, { changes: number; list: unknown }>();

  constructor(sql: Sql, words: WordIndex) {
    this.#sql = sql;
    this.#words = words;
  }

  /** Every file on every page, and whether its text has been set. */
  attachments(): readonly IndexedAttachment[] {
    return this.#untilChanged('attachments', () => {
      const rows = this.#sql.all`
        SELECT *, resourceId IN (SELECT resourceId FROM attachmentTexts) AS isRead FROM attachments`;
      return rows.map((row) => ({ ...(row as unknown as IndexedAttachment), isRead: row.isRead === 1 }));
    });
  }

  todos(): readonly { pageId: string; todos: TodoInContext[] }[] {
    return this.#untilChanged('todos', () => {
      const rows = this.#sql.all`SELECT id, todos FROM pages WHERE todos IS NOT NULL`;
      return rows.map((row) => ({ pageId: row.id as string, todos: JSON.parse(row.todos as string) }));
    });
  }

  pageLinks(): readonly { pageId: string; links: PageLink[] }[] {
    return this.#untilChanged('pageLinks', () => {
      const rows = this.#sql.all`SELECT id, pageLinks FROM pages WHERE pageLinks IS NOT NULL`;
      return rows.map((row) => ({ pageId: row.id as string, links: JSON.parse(row.pageLinks as string) }));
    });
  }

  tags(): readonly { pageId: string; tags: string[] }[] {
    return this.#untilChanged('tags', () => {
      const rows = this.#sql.all`SELECT id, tags FROM pages WHERE tags <> ''`;
      return rows.map((row) => ({ pageId: row.id as string, tags: (row.tags as string).split(' ') }));
    });
  }

  /** The page ids that transcripts are stored under, whether or not those pages are indexed. */
  transcribed(): ReadonlySet<string> {
    return this.#untilChanged('transcribed', () => {
      const rows = this.#sql.all`SELECT DISTINCT pageId FROM transcripts`;
      return new Set(rows.map((row) => row.pageId as string));
    });
  }

  /** Pages with handwriting that has no transcript, or only one of earlier ink. */
  untranscribed(): ReadonlySet<string> {
    return this.#untilChanged('untranscribed', () => {
      const rows = this.#sql.all`
        SELECT id FROM pages WHERE inkVersion IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM transcripts WHERE transcripts.inkVersion IN (pages.inkVersion, format1InkVersion))`;
      return new Set(rows.map((row) => row.id as string));
    });
  }

  /** Those of them in which OneNote recognised no word either, so that nothing of their handwriting is searched. */
  unreadInk(): ReadonlySet<string> {
    return this.#untilChanged('unreadInk', () => {
      const rows = this.#sql.all`SELECT id FROM pages WHERE inkVersion IS NOT NULL AND inkWords = ''`;
      return new Set(rows.map((row) => row.id as string)).intersection(this.untranscribed());
    });
  }

  #untilChanged<T>(name: string, read: () => T): T {
    const { changes } = this.#words;
    if (this.#kept.get(name)?.changes !== changes) this.#kept.set(name, { changes, list: read() });
    return this.#kept.get(name)!.list as T;
  }
}

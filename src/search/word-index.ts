import type { DatabaseSync } from 'node:sqlite';
import { LRUCache } from 'lru-cache';
import { sqlOn, type Sql } from '../store/sql.ts';
import { PageTable, type PageEntry } from './page-table.ts';
import { PostingsBuilder, type Postings } from './postings.ts';
import { isUnspaced, PAIR_JOINER, tokensOf, type Phrase } from './words.ts';

// Words arrive split and folded, so the plainest tokenizer is the right one. All fields share one column, because
// reading a word's column doubles the time of reading its positions; `entries` says where each field ends.
const FTS = `fts5 (tokens, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#${PAIR_JOINER}'")`;
const SCHEMA = `
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING ${FTS};
  CREATE VIRTUAL TABLE IF NOT EXISTS titles USING ${FTS};
  CREATE VIRTUAL TABLE IF NOT EXISTS positions USING fts5vocab (words, 'instance');
  CREATE TABLE IF NOT EXISTS entries (number INTEGER PRIMARY KEY, id TEXT, sectionId TEXT, fieldEnds TEXT);
  CREATE TABLE IF NOT EXISTS vocabulary (word TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS generation (one INTEGER PRIMARY KEY, changes INTEGER);
`;

/** Ends each field, so that no phrase runs on into the next. No text yields this token. */
const FIELD_END = '¦';
const LAST_CHARACTER = '\u{10FFFF}';
const CACHED_BYTES_A_PAGE = 300;
const CACHED_BYTES_AT_LEAST = 6_000_000;

/** What has been read from the file since it last changed. */
interface Cache {
  changes: number;
  pages: PageTable;
  postings: LRUCache<string, Postings>;
  /** By Unicode block. */
  vocabularies: Map<number, string>;
}

/** Which words stand where on which page. FTS5 stores that; the ranking is ours. */
export class WordIndex {
  readonly #database: DatabaseSync;
  readonly #sql: Sql;
  readonly #builder = new PostingsBuilder();
  #cache: Cache | undefined;

  constructor(database: DatabaseSync) {
    database.exec(SCHEMA);
    // Queries hand over positions through this, which makes no row and no text for each.
    database.function('addOccurrence', (page, position) => {
      this.#builder.add(page as number, position as number);
      return null;
    });
    this.#database = database;
    this.#sql = sqlOn(database);
  }

  /** `fields` has the words of each of `FIELDS`. */
  put({ number, id, sectionId }: Omit<PageEntry, 'fieldEnds'>, fields: string[][]): void {
    const texts = fields.map((words) =>
      words.length > 0 ? `${tokensOf(words).join(' ')} ${FIELD_END} ` : '',
    );
    let end = 0;
    const fieldEnds = fields.map((words) => (end += words.length && words.length + 1));
    const vocabulary = new Set<string>();
    for (const words of fields) for (const word of words) vocabulary.add(word);

    this.#sql.run`INSERT OR REPLACE INTO words (rowid, tokens) VALUES (${number}, ${texts.join('')})`;
    this.#sql
      .run`INSERT OR REPLACE INTO entries VALUES (${number}, ${id}, ${sectionId}, ${JSON.stringify(fieldEnds)})`;
    this.#sql.run`
      INSERT OR IGNORE INTO vocabulary SELECT value FROM json_each(${JSON.stringify([...vocabulary].filter(hasSpelling))})`;
    this.#changed();
  }

  /** Titles have an index of their own as well, which a change of content leaves alone. */
  putTitle(number: number, words: string[]): void {
    this.#sql
      .run`INSERT OR REPLACE INTO titles (rowid, tokens) VALUES (${number}, ${tokensOf(words).join(' ')})`;
  }

  remove(number: number): void {
    this.#sql.run`DELETE FROM words WHERE rowid = ${number}`;
    this.#sql.run`DELETE FROM titles WHERE rowid = ${number}`;
    this.#sql.run`DELETE FROM entries WHERE number = ${number}`;
    this.#changed();
  }

  clear(): void {
    this.#database.exec(`
      INSERT INTO words (words) VALUES ('delete-all'); INSERT INTO titles (titles) VALUES ('delete-all');
      DELETE FROM entries; DELETE FROM vocabulary`);
    this.#changed();
  }

  /** Takes those of `words` out of the vocabulary that no page has any more. */
  forget(words: string[]): void {
    if (words.length === 0) return;
    this.#sql.run`
      DELETE FROM vocabulary WHERE word IN (SELECT value FROM json_each(${JSON.stringify(words)}))
      AND NOT EXISTS (SELECT 1 FROM words WHERE words MATCH '"' || word || '"')`;
  }

  /** Every change leaves a piece of index that each lookup must visit. This merges them. */
  compact(): void {
    this.#database.exec(
      `INSERT INTO words (words) VALUES ('optimize'); INSERT INTO titles (titles) VALUES ('optimize')`,
    );
  }

  /** Grows with every change to a page, by any process. */
  get changes(): number {
    return Number(this.#sql.get`SELECT changes FROM generation`?.changes ?? 0);
  }

  /** Call it first in every search: it drops what was cached if any process has changed the file since. */
  currentPages(): PageTable {
    const { changes } = this;
    if (this.#cache?.changes !== changes) {
      const { size } = this.#sql.get`SELECT coalesce(max(number), 0) + 1 AS size FROM entries`!;
      const pages = new PageTable(size as number, this.#entries());
      const maxSize = Math.max(CACHED_BYTES_AT_LEAST, pages.count * CACHED_BYTES_A_PAGE);
      this.#cache = {
        changes,
        pages,
        vocabularies: new Map(),
        postings: new LRUCache({ maxSize, sizeCalculation: ({ bytes }) => bytes }),
      };
    }
    return this.#cache.pages;
  }

  /** The numbers of the pages that have one phrase of every group, in their title or anywhere. It reads no positions. */
  pagesWithAll(groups: Phrase[][], within: 'title' | 'page'): number[] {
    const expression = groups.map((phrases) => `(${phrases.map(expressionOf).join(' OR ')})`).join(' AND ');
    const row =
      within === 'title'
        ? this.#sql
            .get`SELECT json_group_array(rowid) AS numbers FROM titles WHERE titles MATCH ${expression}`
        : this.#sql.get`SELECT json_group_array(rowid) AS numbers FROM words WHERE words MATCH ${expression}`;
    return JSON.parse(row?.numbers as string);
  }

  postingsOf(phrase: Phrase): Postings {
    const { tokens, lastEnds } = lookupOf(phrase);
    const read = (token: string, index: number): Postings =>
      this.#postingsOfToken(token, index === tokens.length - 1 ? lastEnds : undefined);
    if (tokens.length === 1) return read(tokens[0]!, 0);
    const expression = expressionOf(phrase);
    return this.#cached(expression, () => {
      // Most phrases that are tried are on no page, and FTS5 finds that out without reading a common word's positions.
      if (!this.#sql.get`SELECT 1 FROM words WHERE words MATCH ${expression}`)
        return this.#builder.build(() => {});
      return tokens
        .map(read)
        .reduce((starts, next, distance) =>
          this.#builder.build(() => starts.findFollowedBy(next, distance, this.#builder)),
        );
    });
  }

  wordsStartingWith(start: string): string[] {
    const row = this.#sql.get`
      SELECT json_group_array(word) AS words FROM vocabulary WHERE word BETWEEN ${start} AND ${start + LAST_CHARACTER}`;
    return JSON.parse(row?.words as string);
  }

  /** No index finds the middle of a word, so this scans all the words of `part`'s script as one string. */
  wordsContaining(part: string): string[] {
    const { vocabularies } = this.#cache!;
    const block = part.codePointAt(0)! >> 7;
    if (!vocabularies.has(block)) {
      const [first, next] = [String.fromCodePoint(block << 7), String.fromCodePoint((block + 1) << 7)];
      const row = this.#sql
        .get`SELECT group_concat(word, ' ') AS words FROM vocabulary WHERE word >= ${first} AND word < ${next}`;
      vocabularies.set(block, ` ${(row?.words as string | null) ?? ''} `);
    }
    const vocabulary = vocabularies.get(block)!;
    return Array.from(vocabulary.matchAll(new RegExp(`${RegExp.escape(part)}\\S*`, 'g')), (match) =>
      vocabulary.slice(vocabulary.lastIndexOf(' ', match.index) + 1, match.index + match[0].length),
    );
  }

  knownWords(candidates: string[]): string[] {
    const rows = this.#sql.all`
      SELECT word FROM vocabulary WHERE word IN (SELECT value FROM json_each(${JSON.stringify(candidates)}))`;
    return rows.map((row) => row.word as string);
  }

  *#entries(): Generator<PageEntry> {
    const rows = this.#sql.iterate`SELECT number, id, sectionId, fieldEnds FROM entries`;
    for (const [number, id, sectionId, ends] of rows as Iterable<[number, string, string | null, string]>)
      yield { number, id, sectionId, fieldEnds: JSON.parse(ends) };
  }

  /** With `last`, of all tokens from `first` to that. */
  #postingsOfToken(first: string, last: string | undefined): Postings {
    return this.#cached(last ?? first, () =>
      this.#builder.build(() =>
        last
          ? this.#sql
              .get`SELECT count(addOccurrence(doc, offset)) FROM positions WHERE term BETWEEN ${first} AND ${last}`
          : this.#sql.get`SELECT count(addOccurrence(doc, offset)) FROM positions WHERE term = ${first}`,
      ),
    );
  }

  #cached(key: string, read: () => Postings): Postings {
    const { postings } = this.#cache!;
    const found = postings.get(key) ?? read();
    postings.set(key, found);
    return found;
  }

  #changed(): void {
    this.#sql.run`INSERT INTO generation VALUES (1, 1) ON CONFLICT DO UPDATE SET changes = changes + 1`;
  }
}

/** Whether a word can have other forms, or be what a typo meant. */
const hasSpelling = (word: string): boolean =>
  word.length >= 3 && word.length <= 64 && !/^\d+$/.test(word) && !isUnspaced(word);

/** The tokens to look up. The last stands for all from itself to `lastEnds`, if that is set. */
function lookupOf({ words, prefix }: Phrase): { tokens: string[]; lastEnds: string | undefined } {
  const tokens = tokensOf(words);
  const last = words.at(-1)!;
  if (!isUnspaced(last)) return { tokens, lastEnds: prefix ? last + LAST_CHARACTER : undefined };
  // On a page the last character is joined to whichever follows it, but the pair before it already holds it.
  if (isUnspaced(words.at(-2) ?? '')) return { tokens: tokens.slice(0, -1), lastEnds: undefined };
  return { tokens, lastEnds: last + LAST_CHARACTER };
}

/** Tokens hold no quote, so quoting them is enough to keep them text. */
function expressionOf(phrase: Phrase): string {
  const { tokens, lastEnds } = lookupOf(phrase);
  return `"${tokens.join(' ')}"${lastEnds ? '*' : ''}`;
}

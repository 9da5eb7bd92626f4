import { dirname, posix } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { z } from 'zod';
import { Failure } from '../core/failure.ts';
import { diskFailure } from './disk-failure.ts';
import { checkDocument, checkPath } from './rules.ts';
import { openDatabase } from './sqlite.ts';
import type { Documents, Fields, StoredDocument, Transaction, TransactOptions } from './store.ts';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS documents (
    collection TEXT NOT NULL,
    id TEXT NOT NULL,
    revision REAL,
    fields TEXT NOT NULL,
    PRIMARY KEY (collection, id)
  ) STRICT;
  CREATE INDEX IF NOT EXISTS by_revision ON documents (collection, revision, id) WHERE revision IS NOT NULL;`;

/** An attempt fails only because another writer succeeded, so this many means a runaway, not a busy moment. */
const MAX_ATTEMPTS = 200;

const JsonObject = z.record(z.string(), z.unknown());

interface Row {
  revision: number | null;
  json: string;
}

export class LocalDocuments implements Documents {
  readonly #database: DatabaseSync;
  readonly #folder: string;
  readonly #statements;

  static async open(file: string): Promise<LocalDocuments> {
    const database = await openDatabase(file);
    database.exec(SCHEMA);
    return new LocalDocuments(database, dirname(file));
  }

  private constructor(database: DatabaseSync, folder: string) {
    this.#database = database;
    this.#folder = folder;
    this.#statements = {
      get: database.prepare('SELECT fields FROM documents WHERE collection = ? AND id = ?'),
      set: database.prepare('REPLACE INTO documents (collection, id, revision, fields) VALUES (?, ?, ?, ?)'),
      delete: database.prepare('DELETE FROM documents WHERE collection = ? AND id = ?'),
      list: database.prepare('SELECT id, fields FROM documents WHERE collection = ? ORDER BY id'),
      listSince: database.prepare(
        'SELECT id, fields FROM documents WHERE collection = ? AND revision > ? ORDER BY revision, id LIMIT ?',
      ),
    };
  }

  async get(path: string): Promise<Fields | undefined> {
    const json = this.#read(path);
    return json === undefined ? undefined : parse(path, json);
  }

  async set(path: string, fields: Fields): Promise<void> {
    this.#write(path, toRow(path, fields));
  }

  async delete(path: string): Promise<void> {
    this.#write(path, undefined);
  }

  async list(collection: string): Promise<StoredDocument[]> {
    checkPath(collection, 'collection');
    const rows = this.#onDisk(() => this.#statements.list.all(collection));
    return documentsOf(collection, rows);
  }

  async listSince(collection: string, revision: number, limit: number): Promise<StoredDocument[]> {
    checkPath(collection, 'collection');
    const rows = this.#onDisk(() => this.#statements.listSince.all(collection, revision, limit));
    return documentsOf(collection, rows);
  }

  /** Optimistic, because a lock held across an `await` would stall every other process on this folder. */
  async transact<T>(
    work: (transaction: Transaction) => Promise<T>,
    { isReplaceable = false }: TransactOptions = {},
  ): Promise<T> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const reads = new Map<string, string | undefined>();
      const writes = new Map<string, Row | undefined>();
      const result = await work({
        get: async (path) => {
          if (writes.size > 0) throw new Error('A transaction requires all reads to come before all writes.');
          if (!reads.has(path)) reads.set(path, this.#read(path));
          const json = reads.get(path);
          return json === undefined ? undefined : parse(path, json);
        },
        set: (path, fields) => void writes.set(path, toRow(path, fields)),
        delete: (path) => void writes.set(path, undefined),
      });
      const commit = () => this.#commit(reads, writes);
      if (this.#onDisk(() => (isReplaceable ? this.#withoutSync(commit) : commit()))) return result;
    }
    throw new Failure('store_unavailable', 'The local store is too busy to take this change.', 'Try again.');
  }

  close(): void {
    if (this.#database.isOpen) this.#database.close();
  }

  #commit(reads: Map<string, string | undefined>, writes: Map<string, Row | undefined>): boolean {
    this.#database.exec(writes.size > 0 ? 'BEGIN IMMEDIATE' : 'BEGIN');
    try {
      for (const [path, json] of reads) if (this.#read(path) !== json) return false;
      for (const [path, row] of writes) this.#write(path, row);
      this.#database.exec('COMMIT');
      return true;
    } finally {
      if (this.#database.isTransaction) this.#database.exec('ROLLBACK');
    }
  }

  /** The log stays whole and in order, and a killed process loses nothing. Only the wait for the disk is left out. */
  #withoutSync<T>(work: () => T): T {
    this.#database.exec('PRAGMA synchronous = NORMAL');
    try {
      return work();
    } finally {
      this.#database.exec('PRAGMA synchronous = FULL');
    }
  }

  #read(path: string): string | undefined {
    const row = this.#onDisk(() => this.#statements.get.get(...keyOf(path)));
    return row && String(row.fields);
  }

  #write(path: string, row: Row | undefined): void {
    const { set, delete: remove } = this.#statements;
    this.#onDisk(() => (row ? set.run(...keyOf(path), row.revision, row.json) : remove.run(...keyOf(path))));
  }

  #onDisk<T>(work: () => T): T {
    if (!this.#database.isOpen) {
      throw new Failure('store_unavailable', 'The local store is closed.', 'Try again after the restart.');
    }
    try {
      return work();
    } catch (error) {
      throw diskFailure(this.#folder, error);
    }
  }
}

function keyOf(path: string): [collection: string, id: string] {
  checkPath(path, 'document');
  return [posix.dirname(path), posix.basename(path)];
}

function toRow(path: string, fields: Fields): Row {
  checkDocument(path, fields);
  return {
    revision: typeof fields.revision === 'number' ? fields.revision : null,
    json: JSON.stringify(fields),
  };
}

/** A person may have edited the row. */
function parse(path: string, json: string): Fields {
  try {
    return JsonObject.parse(JSON.parse(json));
  } catch {
    throw new Failure(
      'unreadable',
      `The stored document ${path} is not a JSON object.`,
      'Correct or delete its row in store.sqlite; docs/recovery.md has the steps.',
    );
  }
}

const documentsOf = (collection: string, rows: Record<string, unknown>[]): StoredDocument[] =>
  rows.map((row) => {
    const id = String(row.id);
    return { id, fields: parse(`${collection}/${id}`, String(row.fields)) };
  });

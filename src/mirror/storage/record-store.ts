import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { sha256 } from '../../core/signing.ts';
import { FORMAT, readStored, versioned } from '../../store/format.ts';
import type { Blobs, Documents, Fields, Transaction } from '../../store/store.ts';
import { recordSchemas, type Change, type Kind } from './records.ts';

/** Far below Firestore's 1 MiB, so that a batch of records stays small too. */
const INLINE_BYTES = 200_000;
const ERASED_AT_ONCE = 100;

/** How far the store has been written, or read. A rebuild starts a new epoch. */
export interface Position {
  epoch: string;
  revision: number;
}
export const EMPTY: Position = { epoch: '', revision: 0 };

const Head = z.object({ epoch: z.string(), revision: z.number(), retiredEpochs: z.array(z.string()) });

const StoredRecord = z.object({
  kind: z.enum(Object.keys(recordSchemas) as Kind[]),
  id: z.string(),
  revision: z.number(),
  body: z.string().nullable(),
  blob: z.string().nullable(),
  format: z.number(),
});
/** A record as it is stored: its JSON in `body` or in the blob named by its hash, or neither once it is removed. */
export type StoredRecord = z.infer<typeof StoredRecord>;

/**
 * The mirror's records in the store. Every change takes the next revision, so an instance catches up by
 * reading what is above its own, and an append that missed someone else's change is refused.
 */
export class RecordStore {
  readonly #documents: Documents;
  readonly #blobs: Blobs;
  readonly #root: string;
  readonly #headPath: string;
  readonly #blobPrefix: string;

  constructor(documents: Documents, blobs: Blobs, root: string) {
    this.#documents = documents;
    this.#blobs = blobs;
    this.#root = root;
    this.#headPath = `${root}/state/head`;
    this.#blobPrefix = `${root}/values/`;
  }

  async head(): Promise<Position> {
    return readHead(await this.#documents.get(this.#headPath));
  }

  async since({ epoch, revision }: Position, limit: number): Promise<StoredRecord[]> {
    const documents = await this.#documents.listSince(this.#collection(epoch), revision, limit);
    return documents.map(({ fields }) => readStored(StoredRecord, fields, 'mirror record'));
  }

  async find(epoch: string, kind: Kind, id: string): Promise<StoredRecord | undefined> {
    const fields = await this.#documents.get(this.#path(epoch, kind, id));
    return fields && readStored(StoredRecord, fields, 'mirror record');
  }

  /** A value that is lost or damaged reads as removed: it is only a copy, and becomes due again. */
  async decode({ kind, id, body, blob }: StoredRecord): Promise<Change> {
    const bytes = blob === null ? undefined : await this.#blobs.get(blob);
    // A blob is never overwritten, so a damaged one would stay damaged when its value is stored again.
    if (blob && bytes && !blob.endsWith(sha256(bytes)))
      return this.#blobs.delete(blob).then(() => ({ kind, id, value: null }));
    const json = bytes ? new TextDecoder().decode(bytes) : body;
    const value = recordSchemas[kind].safeParse(parseJson(json)).data ?? null;
    return { kind, id, value } as Change;
  }

  /** Stores all of `changes` right after `position`, or nothing (undefined) if the store has moved on. */
  async append(position: Position, changes: Change[]): Promise<StoredRecord[] | undefined> {
    const records = await Promise.all(
      changes.map((change, index) => this.#encode(change, position.revision + index + 1)),
    );
    const append = async (transaction: Transaction) => {
      const head = readHead(await transaction.get(this.#headPath));
      if (head.epoch !== position.epoch || head.revision !== position.revision) return undefined;
      transaction.set(this.#headPath, versioned({ ...head, revision: head.revision + records.length }));
      for (const record of records) transaction.set(this.#path(head.epoch, record.kind, record.id), record);
      return records;
    };
    // Losing this is as if the page had not been read.
    const isReplaceable = changes.some(({ kind, value }) => kind === 'content' && value !== null);
    return this.#documents.transact(append, { isReplaceable });
  }

  /** Starts the first epoch, unless someone else has. */
  async begin(): Promise<void> {
    await this.#documents.transact(async (transaction) => {
      if (await transaction.get(this.#headPath)) return;
      transaction.set(this.#headPath, versioned({ epoch: randomUUID(), revision: 0, retiredEpochs: [] }));
    });
  }

  /** Drops every record. Readers see the empty epoch at once, and a sync removes what an interrupted drop leaves. */
  async drop(): Promise<void> {
    await this.#documents.transact(async (transaction) => {
      const former = Head.safeParse(await transaction.get(this.#headPath)).data;
      const retiredEpochs = former ? [...former.retiredEpochs, former.epoch] : [];
      transaction.set(this.#headPath, versioned({ epoch: randomUUID(), revision: 0, retiredEpochs }));
    });
    await this.collect(new Set(), Infinity);
  }

  /**
   * Deletes dropped records, and unused blobs from before `cutoff`: a newer one may belong to an append under way.
   * Resolves to the blobs that it found.
   */
  async collect(usedBlobs: Set<string>, cutoff: number): Promise<Set<string>> {
    for (const epoch of readHead(await this.#documents.get(this.#headPath)).retiredEpochs)
      await this.#erase(epoch);
    const blobs = await this.#blobs.list(this.#blobPrefix);
    for (const { name, createdAt } of blobs)
      if (!usedBlobs.has(name) && createdAt < cutoff) await this.#blobs.delete(name);
    return new Set(blobs.map(({ name }) => name));
  }

  async #erase(epoch: string): Promise<void> {
    const collection = this.#collection(epoch);
    for (;;) {
      const batch = await this.#documents.listSince(collection, 0, ERASED_AT_ONCE);
      if (batch.length === 0) break;
      await Promise.all(batch.map(({ id }) => this.#documents.delete(`${collection}/${id}`)));
    }
    await this.#documents.transact(async (transaction) => {
      const head = readHead(await transaction.get(this.#headPath));
      const retiredEpochs = head.retiredEpochs.filter((retired) => retired !== epoch);
      transaction.set(this.#headPath, versioned({ ...head, retiredEpochs }));
    });
  }

  async #encode({ kind, id, value }: Change, revision: number): Promise<StoredRecord> {
    const record = { kind, id, revision, format: FORMAT };
    const body = value && JSON.stringify(value);
    if (body === null || Buffer.byteLength(body) <= INLINE_BYTES) return { ...record, body, blob: null };
    const blob = this.#blobPrefix + sha256(body);
    await this.#blobs.put(blob, Buffer.from(body));
    return { ...record, body: null, blob };
  }

  #collection(epoch: string): string {
    return `${this.#root}/epochs/${epoch}/records`;
  }

  #path(epoch: string, kind: Kind, id: string): string {
    return `${this.#collection(epoch)}/${kind}-${sha256(id).slice(0, 32)}`;
  }
}

function readHead(fields: Fields | undefined): z.infer<typeof Head> {
  return fields ? readStored(Head, fields, 'mirror head') : { ...EMPTY, retiredEpochs: [] };
}

function parseJson(json: string | null): unknown {
  try {
    return json && JSON.parse(json);
  } catch {
    return undefined;
  }
}

import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import { z } from 'zod';
import { DAY, type Clock } from '../core/clock.ts';
import { MB } from '../core/limits.ts';
import { RootSchema } from '../model/root-schema.ts';
import { readStored, versioned } from '../store/format.ts';
import type { Documents, Store, StoredDocument } from '../store/store.ts';
import { KEPT_DAYS } from './expiry.ts';

/** Of this server's changes, and again of those made in OneNote. Past either limit, the oldest go. */
const MOST = { changes: 2000, bytes: 100 * MB };
/** What a Firestore document has room for. */
const MOST_VERSION_CHARACTERS = 1_000_000;
/** Most readers want only the newest few, and Firestore charges by the document. */
const FIRST_BATCH = 25;
const BATCH = 200;
const PURGE_AFTER = { time: DAY, changes: 100 };
/** The store lists by rising `revision`, so a change's counts down from here: the newest come first. */
const END_OF_TIME = Date.UTC(2200, 0);
const CHANGES_PER_MILLISECOND = 1000;
const CHANGE_ID = /^[0-9a-f]{16}$/;

const text = z.string().nullable();
const Whereabouts = z.object({
  root: RootSchema,
  /** Null for a container, and for a new page until OneNote has named it. */
  pageId: text,
  sectionId: text,
  notebookId: text,
  /** Of the section. */
  path: text,
});

const Stored = Whereabouts.extend({
  revision: z.number(),
  at: z.number(),
  kind: z.enum(['created', 'edited', 'renamed', 'moved', 'deleted']),
  by: z.enum(['server', 'onenote']),
  /** A write is recorded before it is sent, and stays `sent` if its outcome is never learnt. */
  state: z.enum(['sent', 'done']),
  title: z.string(),
  /** Its notebook was selected for the mirror, so it goes if that ends. */
  isMirrored: z.boolean(),
  /** JSON of the lines added and removed. */
  body: z.string(),
  note: text.optional(),
  /** The size of its stored versions; 0 if it has none. */
  bytes: z.number(),
  formerTitle: z.string().optional(),
  /** Where the page was before it was moved, or deleted and restored. */
  former: Whereabouts.optional(),
  trashId: z.string().optional(),
  /** Of a created page. */
  inkVersion: text.optional(),
  /** OneNote has been seen to serve the created page. */
  isServed: z.boolean().optional(),
  /** With the title, it tells that a page deleted here and one created there are the same. */
  pageCreatedAt: text.optional(),
  /** The id of the change that this one takes back. */
  undoes: z.string().optional(),
  /** For a restore: the section's pages that had the title already. */
  namesakeIds: z.array(z.string()).optional(),
});

const Lines = z.object({ added: z.array(z.string()), removed: z.array(z.string()) });
const Versions = z.object({ before: z.string().nullable(), after: z.string(), isSeen: z.boolean() });

export type Whereabouts = z.infer<typeof Whereabouts>;
/** The page's HTML around a write of ours. Unless `isSeen`, `after` is what was planned. */
export type Versions = z.infer<typeof Versions>;
export type Change = Omit<z.infer<typeof Stored>, 'body'> & z.infer<typeof Lines> & { id: string };
export type NewChange = Omit<Change, 'revision' | 'bytes'>;

/** What has changed in the last 30 days. It lies outside the mirror, so a rebuild leaves it. */
export class ChangeLog {
  readonly #documents: Documents;
  readonly #changes: string;
  readonly #versions: string;
  readonly #clock: Clock;
  readonly #lastPurge: string;
  #sequence = 0;
  #sequenceAtPurge = 0;

  constructor(store: Store, clock: Clock) {
    this.#documents = store.documents;
    this.#changes = `${store.accountRoot}/changes`;
    this.#versions = `${store.accountRoot}/versions`;
    this.#lastPurge = `${store.accountRoot}/state/changes`;
    this.#clock = clock;
  }

  /** Adds the change, or replaces the one with its id. Versions that are too large to store are left out. */
  async put({ id, added, removed, ...change }: NewChange, versions?: Versions): Promise<Change> {
    const packed = versions ? await pack(versions) : '';
    const bytes = packed.length <= MOST_VERSION_CHARACTERS ? packed.length : 0;
    const revision = revisionAt(change.at) - (this.#sequence++ % CHANGES_PER_MILLISECOND);
    const fields = Object.entries({ ...change, revision, bytes, body: JSON.stringify({ added, removed }) });
    // The change is stored first, because `purge` finds versions only through their change.
    await this.#documents.set(
      `${this.#changes}/${id}`,
      versioned(Object.fromEntries(fields.filter(([, value]) => value !== undefined))),
    );
    if (bytes > 0) await this.#documents.set(`${this.#versions}/${id}`, versioned({ body: packed }));
    return { ...change, id, added, removed, revision, bytes };
  }

  async get(id: string): Promise<Change | undefined> {
    const fields = CHANGE_ID.test(id) ? await this.#documents.get(`${this.#changes}/${id}`) : undefined;
    const change = fields && readChange({ id, fields });
    return change && change.at > this.oldestKept ? change : undefined;
  }

  async versionsOf({ id }: Change): Promise<Versions | undefined> {
    const fields = await this.#documents.get(`${this.#versions}/${id}`);
    if (!fields) return undefined;
    const { body } = readStored(z.object({ body: z.string() }), fields, 'version of a page');
    return Versions.parse(JSON.parse(String(await promisify(brotliDecompress)(Buffer.from(body, 'base64')))));
  }

  async delete(id: string): Promise<void> {
    await this.#documents.delete(`${this.#versions}/${id}`);
    await this.#documents.delete(`${this.#changes}/${id}`);
  }

  get oldestKept(): number {
    return this.#clock.now() - KEPT_DAYS * DAY;
  }

  /** The changes made at `time` or later, newest first. */
  async *since(time: number): AsyncGenerator<Change> {
    for await (const change of this.#all()) {
      if (change.at < Math.max(time, this.oldestKept + 1)) return;
      yield change;
    }
  }

  /**
   * Deletes what has expired, what is past a limit, and what `isWanted` rejects. That reads the whole log, so it is
   * skipped unless a day has passed, many changes were added, or `rule`, a key for `isWanted`, has changed.
   */
  async purge(rule: string, isWanted: (change: Change) => boolean): Promise<void> {
    const last = await this.#documents.get(this.#lastPurge);
    const isRecent = this.#clock.now() - Number(last?.at) < PURGE_AFTER.time;
    if (isRecent && last?.rule === rule && this.#sequence - this.#sequenceAtPurge < PURGE_AFTER.changes)
      return;
    this.#sequenceAtPurge = this.#sequence;
    const used = { server: { changes: 0, bytes: 0 }, onenote: { changes: 0, bytes: 0 } };
    for await (const change of this.#all()) {
      const total = used[change.by];
      const fits = total.changes < MOST.changes && total.bytes < MOST.bytes;
      if (fits && change.at > this.oldestKept && isWanted(change)) {
        total.changes++;
        total.bytes += change.bytes;
      } else {
        await this.delete(change.id);
      }
    }
    await this.#documents.set(this.#lastPurge, versioned({ at: this.#clock.now(), rule }));
  }

  async *#all(): AsyncGenerator<Change> {
    for (let after = 0, size = FIRST_BATCH; ; size = BATCH) {
      const batch = await this.#documents.listSince(this.#changes, after, size);
      // One that is damaged must not hide the others.
      for (const document of batch) if (Stored.safeParse(document.fields).success) yield readChange(document);
      if (batch.length < size) return;
      after = Number(batch.at(-1)!.fields.revision);
    }
  }
}

const revisionAt = (time: number): number => (END_OF_TIME - Math.floor(time)) * CHANGES_PER_MILLISECOND;

function readChange({ id, fields }: StoredDocument): Change {
  const { body, ...change } = readStored(Stored, fields, 'change');
  return { ...change, ...Lines.parse(JSON.parse(body)), id };
}

/** With a window this wide, the second version costs little more than what differs in it. */
async function pack(versions: Versions): Promise<string> {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 };
  return (await promisify(brotliCompress)(JSON.stringify(versions), { params })).toString('base64');
}

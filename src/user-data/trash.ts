import pLimit from 'p-limit';
import { z } from 'zod';
import { isoTime, type Clock } from '../core/clock.ts';
import { Failure } from '../core/failure.ts';
import { sha256 } from '../core/signing.ts';
import { fingerprintOf } from '../model/fingerprint.ts';
import type { PageContent } from '../model/model.ts';
import type { Resource } from '../page/render.ts';
import { readStored, versioned } from '../store/format.ts';
import type { Blobs, Documents, Fields, Store } from '../store/store.ts';
import { expiredIn, KEPT_DAYS, nextExpiry } from './expiry.ts';

const DOWNLOADS_AT_ONCE = 3;
const TRASH_ID = /^[0-9a-f]{16}$/;

const Resources = z.array(
  z.object({
    id: z.string(),
    kind: z.enum(['image', 'file']),
    name: z.string().nullable(),
    mimeType: z.string().nullable(),
  }),
);

const Stored = z.object({
  pageId: z.string(),
  title: z.string(),
  /** The path of its section. */
  path: z.string(),
  /** `saving` may lack blobs, so its page was not touched. After `saved`, the page may or may not be in OneNote. */
  state: z.enum(['saving', 'saved', 'deleted', 'moved']),
  keptAt: z.string(),
  /** When it expires. It has this name because the store sorts by it. */
  revision: z.number(),
  hasInk: z.boolean(),
  resources: Resources,
});

export type TrashEntry = z.infer<typeof Stored> & { id: string };

export interface PageToKeep extends PageContent {
  pageId: string;
  title: string;
  path: string;
  resources: Resource[];
}

export interface KeptPage extends PageContent {
  entry: TrashEntry;
  bytesOf(this: void, resource: Resource): Promise<Uint8Array>;
}

/**
 * Whole pages, kept before they are deleted. They are the user's data, so they lie outside the mirror. An entry's id
 * follows from its content, which lets a second attempt go on where the first ran out of time or requests.
 */
export class Trash {
  readonly #documents: Documents;
  readonly #blobs: Blobs;
  readonly #collection: string;
  readonly #clock: Clock;

  constructor(store: Store, clock: Clock) {
    if (!store.blobs) {
      throw new Failure(
        'unsupported',
        'This server has no bucket to hold the trash, and deletes no page without keeping it there first.',
        'Set MIRROR_BUCKET, or delete or move the page in OneNote. move_page works with keepOriginal.',
      );
    }
    this.#documents = store.documents;
    this.#blobs = store.blobs;
    this.#collection = `${store.accountRoot}/trash`;
    this.#clock = clock;
  }

  /** Resolves to the entry's id once every part is stored. */
  async keep(page: PageToKeep, download: (resource: Resource) => Promise<Uint8Array>): Promise<string> {
    const { html, inkml, ...described } = page;
    const id = sha256(page.pageId + fingerprintOf(page)).slice(0, 16);
    // The document is stored first, because `purge` finds blobs only through their document.
    await this.#update(id, (former) => ({
      ...described,
      state: former?.state ?? 'saving',
      keptAt: isoTime(this.#clock.now()),
      revision: nextExpiry(this.#clock),
      hasInk: inkml !== null,
    }));

    const parts = new Map<string, () => Promise<Uint8Array>>([['page.html', async () => Buffer.from(html)]]);
    if (inkml !== null) parts.set('ink.xml', async () => Buffer.from(inkml));
    for (const resource of page.resources) parts.set(partOf(resource), () => download(resource));
    const stored = new Set((await this.#blobs.list(this.#blobName(id, ''))).map(({ name }) => name));
    const errors: unknown[] = [];
    await pLimit(DOWNLOADS_AT_ONCE).map(parts, async ([part, read]) => {
      const name = this.#blobName(id, part);
      if (errors.length > 0 || stored.has(name)) return;
      await read()
        .then((bytes) => this.#blobs.put(name, bytes))
        .catch((error: unknown) => errors.push(error));
    });
    if (errors.length > 0) throw errors[0];

    await this.#update(id, (former) => former?.state === 'saving' && { ...former, state: 'saved' });
    return id;
  }

  noteRemoved(id: string, state: 'deleted' | 'moved'): Promise<void> {
    return this.#update(id, (former) => former && { ...former, state });
  }

  /** Newest first. */
  async list(): Promise<TrashEntry[]> {
    const documents = await this.#documents.list(this.#collection);
    return documents
      .map(({ id, fields }) => ({ ...readEntry(fields), id }))
      .filter(({ state, revision }) => state !== 'saving' && revision > this.#clock.now())
      .toSorted((a, b) => b.revision - a.revision);
  }

  async open(id: string): Promise<KeptPage> {
    const fields = TRASH_ID.test(id) ? await this.#documents.get(`${this.#collection}/${id}`) : undefined;
    const entry = fields && { ...readEntry(fields), id };
    if (!entry || entry.state === 'saving') {
      throw new Failure(
        'not_found',
        `The trash holds nothing under that id. A page is kept for ${KEPT_DAYS} days.`,
        '"onenote-mcp trash list" shows what there is.',
      );
    }
    const textOf = async (part: string): Promise<string> =>
      Buffer.from(await this.#read(id, part)).toString();
    return {
      entry,
      html: await textOf('page.html'),
      inkml: entry.hasInk ? await textOf('ink.xml') : null,
      bytesOf: (resource) => this.#read(id, partOf(resource)),
    };
  }

  async purge(limit: number): Promise<void> {
    for (const id of await expiredIn(this.#documents, this.#collection, this.#clock, limit)) {
      await this.#update(id, (former) => former && { ...former, state: 'saving' });
      for (const { name } of await this.#blobs.list(this.#blobName(id, ''))) await this.#blobs.delete(name);
      await this.#documents.delete(`${this.#collection}/${id}`);
    }
  }

  #update(
    id: string,
    change: (former: z.infer<typeof Stored> | undefined) => z.infer<typeof Stored> | false | undefined,
  ): Promise<void> {
    const path = `${this.#collection}/${id}`;
    return this.#documents.transact(async (transaction) => {
      const fields = await transaction.get(path);
      const changed = change(fields && readEntry(fields));
      if (changed) transaction.set(path, versioned(changed));
    });
  }

  async #read(id: string, part: string): Promise<Uint8Array> {
    const bytes = await this.#blobs.get(this.#blobName(id, part));
    if (bytes) return bytes;
    throw new Failure(
      'unreadable',
      `Part of that page is missing from the store: ${this.#blobName(id, part)}.`,
      "Restore it from a backup, or look in OneNote's recycle bin.",
    );
  }

  #blobName(id: string, part: string): string {
    return `${this.#collection}/${id}/${part}`;
  }
}

const readEntry = (fields: Fields): z.infer<typeof Stored> => readStored(Stored, fields, 'trash entry');
const partOf = ({ id }: Resource): string => `resource-${sha256(id).slice(0, 32)}`;

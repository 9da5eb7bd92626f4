import { sha256 } from '../../core/signing.ts';
import type { Blobs } from '../../store/store.ts';

/** Eviction leaves this share of the limit in use, so that it need not run for every new resource. */
const KEPT_SHARE = 0.9;
const PICTURES_SHARE = 0.7;

/** Pictures and attachments, which never change under their ids. When the cache is full, the oldest go. */
export class ResourceCache {
  readonly #blobs: Blobs;
  readonly #prefix: string;
  readonly #limit: number;
  /** Counted once and then kept up. What other instances add is noticed at the next sync. */
  #size: number | undefined;

  constructor(blobs: Blobs, root: string, limit: number) {
    this.#blobs = blobs;
    this.#prefix = `${root}/resources/`;
    this.#limit = limit;
  }

  get(notebookId: string, id: string): Promise<Uint8Array | undefined> {
    return this.#blobs.get(this.#folder(notebookId) + sha256(id));
  }

  async put(notebookId: string, id: string, bytes: Uint8Array): Promise<void> {
    if (bytes.length > this.#limit * KEPT_SHARE) return;
    await this.#blobs.put(this.#folder(notebookId) + sha256(id), bytes);
    this.#size = (this.#size ?? Infinity) + bytes.length;
    if (this.#size > this.#limit) await this.evict();
  }

  /** For a fill, which evicts nothing. Pictures leave room for attachments, which search needs. */
  async putIfRoom(
    notebookId: string,
    id: string,
    bytes: Uint8Array,
    kind: 'picture' | 'attachment',
  ): Promise<void> {
    if (this.#size === undefined) await this.evict();
    const room = this.#limit * (kind === 'picture' ? PICTURES_SHARE : KEPT_SHARE) - (this.#size ?? 0);
    if (bytes.length <= room) await this.put(notebookId, id, bytes);
  }

  /** Tells what is in the cache now, for one listing of it. */
  async listed(): Promise<(notebookId: string, id: string) => boolean> {
    const names = new Set((await this.#blobs.list(this.#prefix)).map(({ name }) => name));
    return (notebookId, id) => names.has(this.#folder(notebookId) + sha256(id));
  }

  /** Brings the cache within its limit. With `notebookIds`, it also removes what belongs to other notebooks. */
  async evict(notebookIds?: string[]): Promise<void> {
    const folders = notebookIds?.map((id) => this.#folder(id)) ?? [this.#prefix];
    const blobs = await this.#blobs.list(this.#prefix);
    const isFull = blobs.reduce((sum, { size }) => sum + size, 0) > this.#limit;
    let kept = 0;
    for (const { name, size } of blobs.toSorted((a, b) => b.createdAt - a.createdAt)) {
      const fits = !isFull || kept + size <= this.#limit * KEPT_SHARE;
      if (fits && folders.some((folder) => name.startsWith(folder))) kept += size;
      else await this.#blobs.delete(name);
    }
    this.#size = kept;
  }

  #folder(notebookId: string): string {
    return `${this.#prefix}${sha256(notebookId).slice(0, 16)}/`;
  }
}

import { randomUUID } from 'node:crypto';
import { link, mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { errorCode } from '../core/failure.ts';
import { diskFailure } from './disk-failure.ts';
import { checkBlobName } from './rules.ts';
import type { Blobs } from './store.ts';

export class LocalBlobs implements Blobs {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Written to a temporary file first, so that no reader sees half a blob. Unlike a rename, a hard link never overwrites. */
  async put(name: string, bytes: Uint8Array): Promise<void> {
    const file = this.#fileOf(name);
    const draft = join(dirname(file), `.${randomUUID()}`);
    await this.#onDisk(mkdir(dirname(file), { recursive: true, mode: 0o700 }));
    try {
      await this.#onDisk(writeFile(draft, bytes, { mode: 0o600, flush: true }));
      await this.#onDisk(link(draft, file), 'EEXIST');
    } finally {
      await this.#onDisk(rm(draft, { force: true }));
    }
  }

  async get(name: string): Promise<Uint8Array | undefined> {
    return this.#onDisk(readFile(this.#fileOf(name)), 'ENOENT');
  }

  async delete(name: string): Promise<void> {
    await this.#onDisk(rm(this.#fileOf(name), { force: true }));
  }

  async list(prefix: string): Promise<{ name: string; createdAt: number; size: number }[]> {
    const start = join(this.#folder, prefix.slice(0, prefix.lastIndexOf('/') + 1));
    const entries = await this.#onDisk(readdir(start, { recursive: true, withFileTypes: true }), 'ENOENT');
    const names = (entries ?? [])
      .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
      .map((entry) => relative(this.#folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))
      .filter((name) => name.startsWith(prefix))
      .sort();
    const found = await Promise.all(
      names.map(async (name) => {
        const stats = await this.#onDisk(stat(this.#fileOf(name)), 'ENOENT');
        return stats ? [{ name, createdAt: Math.floor(stats.mtimeMs), size: stats.size }] : [];
      }),
    );
    return found.flat();
  }

  #fileOf(name: string): string {
    checkBlobName(name);
    return join(this.#folder, name);
  }

  async #onDisk<T>(work: Promise<T>, harmless?: 'ENOENT' | 'EEXIST'): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (harmless && errorCode(error) === harmless) return undefined;
      throw diskFailure(this.#folder, error);
    }
  }
}

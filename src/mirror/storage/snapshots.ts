import { readFile, rm, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { sha256 } from '../../core/signing.ts';
import type { Blobs } from '../../store/store.ts';
import { INDEX_VERSION, type IndexFile } from './index-file.ts';

/** A new instance may have to read this many records from Firestore before another snapshot is worth its upload. */
const RECORDS_WORTH_A_SNAPSHOT = 20;

/** Copies of the index file in the bucket, so that a new instance need not read every record. */
export class Snapshots {
  readonly #blobs: Blobs;
  readonly #prefix: string;
  readonly #damaged = new Set<string>();

  constructor(blobs: Blobs, root: string) {
    this.#blobs = blobs;
    this.#prefix = `${root}/snapshots/`;
  }

  /** Writes the newest snapshot of `epoch` to `path`, if there is one and it is whole. */
  async restore(epoch: string, path: string): Promise<void> {
    const newest = (await this.#list()).find((snapshot) => this.#isUsable(snapshot, epoch));
    if (!newest) return;
    const packed = await this.#blobs.get(newest.name);
    if (packed && sha256(packed) === newest.hash) {
      return writeFile(path, await promisify(gunzip)(packed), { mode: 0o600 });
    }
    // It may only have been replaced since it was listed.
    this.#damaged.add(newest.name);
    return this.restore(epoch, path);
  }

  /** Stores a snapshot unless a recent enough one is there, then deletes the older ones. */
  async save(file: IndexFile, scratchPath: string): Promise<void> {
    const former = await this.#list();
    const { epoch, revision } = file.position;
    const changes = revision + file.transcriptRevision;
    const newest = former.find((snapshot) => this.#isUsable(snapshot, epoch));
    if (newest && changes - newest.changes < RECORDS_WORTH_A_SNAPSHOT) return;

    await rm(scratchPath, { force: true });
    file.copyTo(scratchPath);
    const packed = await promisify(gzip)(await readFile(scratchPath), { level: 1 });
    await rm(scratchPath);

    const name = this.#prefix + [INDEX_VERSION, epoch, changes, sha256(packed)].join('_');
    // A blob is never overwritten, and a damaged one may have this very name.
    if (this.#damaged.delete(name)) await this.#blobs.delete(name);
    await this.#blobs.put(name, packed);
    for (const snapshot of former) if (snapshot.name !== name) await this.#blobs.delete(snapshot.name);
  }

  async drop(): Promise<void> {
    for (const { name } of await this.#list()) await this.#blobs.delete(name);
  }

  #isUsable(snapshot: Snapshot, epoch: string): boolean {
    return (
      snapshot.version === INDEX_VERSION && snapshot.epoch === epoch && !this.#damaged.has(snapshot.name)
    );
  }

  /** Newest first. */
  async #list(): Promise<Snapshot[]> {
    const snapshots = (await this.#blobs.list(this.#prefix)).map(({ name }) => {
      const [version, epoch, changes, hash] = name.slice(this.#prefix.length).split('_');
      return { name, version: Number(version), epoch, changes: Number(changes), hash };
    });
    return snapshots.toSorted((a, b) => b.changes - a.changes);
  }
}

interface Snapshot {
  name: string;
  version: number;
  epoch: string | undefined;
  changes: number;
  hash: string | undefined;
}

import * as fs from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { errorCode, Failure } from '../../core/failure.ts';
import { sha256 } from '../../core/signing.ts';
import { isLocked } from '../../store/sqlite.ts';
import { Manifest } from './manifest.ts';

/** Obsidian shows no folder that starts with a dot. */
const OWN_FOLDER = '.onenote-export';

/** `kept`: the file should change, but someone else made or edited it. */
export type WriteOutcome = 'written' | 'unchanged' | 'kept';

/** `other` is a folder or a symbolic link, or anything reached through a link. */
type FileKind = 'absent' | 'file' | 'other';

/**
 * The folder of an export. It changes only files whose bytes it wrote itself, follows no symbolic link, and stays
 * sound if killed: a write is recorded first, and then happens in one rename. Paths are relative, with slashes.
 */
export class ExportFolder implements Disposable {
  readonly root: string;
  readonly manifest: Manifest;
  readonly #temporary: string;

  constructor(root: string) {
    this.root = resolve(root);
    const own = join(this.root, OWN_FOLDER);
    this.#temporary = join(own, 'next-file');
    try {
      fs.mkdirSync(this.root, { recursive: true, mode: 0o700 });
      const holdsLink = () => fs.readdirSync(own, { withFileTypes: true }).some((entry) => !entry.isFile());
      if (!this.#makeFolders(OWN_FOLDER) || holdsLink()) {
        const what = `${own} is not as an export leaves it: it is not a plain folder of plain files.`;
        throw new Failure('conflict', what, 'Move it away, or export to another folder.');
      }
      this.manifest = new Manifest(join(own, 'manifest.sqlite'));
    } catch (error) {
      throw this.explained(error);
    }
  }

  entries(folder: string): fs.Dirent[] {
    const isThere = this.#kindOfFolder(folder) === 'folder';
    return isThere ? fs.readdirSync(join(this.root, folder), { withFileTypes: true }) : [];
  }

  has(path: string): boolean {
    return this.#kindOf(path) === 'file';
  }

  read(path: string): Buffer | undefined {
    return this.has(path) ? fs.readFileSync(join(this.root, path)) : undefined;
  }

  /** The file's bytes, if they are as an export wrote them. */
  readUnedited(path: string): Buffer | undefined {
    const bytes = this.read(path);
    return bytes && this.#isOurs(path, sha256(bytes)) ? bytes : undefined;
  }

  write(path: string, content: string | Uint8Array, modifiedAt = 0): WriteOutcome {
    const { files } = this.manifest;
    const hash = sha256(content);
    const kind = this.#kindOf(path);
    if (kind === 'other') return 'kept';
    const present = kind === 'file' ? sha256(this.read(path) ?? '') : undefined;
    if (present === hash) {
      if (files.get(path)?.hashes.at(-1) !== hash) files.set(path, { path, hashes: [hash] });
      return 'unchanged';
    }
    if (present && !this.#isOurs(path, present))
      return files.get(path)?.hashes.at(-1) === hash ? 'unchanged' : 'kept';

    fs.rmSync(this.#temporary, { force: true });
    fs.writeFileSync(this.#temporary, content, { flag: 'wx' });
    if (modifiedAt > 0) fs.utimesSync(this.#temporary, new Date(modifiedAt), new Date(modifiedAt));
    if (!this.#makeFolders(posix.dirname(path))) return 'kept';
    files.set(path, { path, hashes: present ? [present, hash] : [hash] });
    fs.renameSync(this.#temporary, join(this.root, path));
    return 'written';
  }

  /** Deletes a file of ours, or moves it to the same path under `trash`. False if it has to stay. */
  remove(path: string, trash?: string): boolean {
    const kind = this.#kindOf(path);
    if (kind !== 'absent') {
      if (!this.readUnedited(path)) return false;
      const kept = trash && posix.join(trash, path);
      if (!kept) fs.unlinkSync(join(this.root, path));
      else if (this.#kindOf(kept) !== 'absent' || !this.#makeFolders(posix.dirname(kept))) return false;
      else fs.renameSync(join(this.root, path), join(this.root, kept));
    }
    this.#removeEmptyFolders(posix.dirname(path));
    this.manifest.files.delete(path);
    return true;
  }

  /** What the disk refused, as an expected failure. Any other error comes back unchanged. */
  explained(error: unknown): unknown {
    if (!(error instanceof Error)) return error;
    if (isLocked(error))
      return new Failure('conflict', `Another export is writing to ${this.root}.`, 'Wait for it to end.');
    if (errorCode(error) === 'ERR_SQLITE_ERROR') {
      const what = `The export's manifest in ${join(this.root, OWN_FOLDER)} cannot be used (${error.message}).`;
      return new Failure(
        'store_unavailable',
        what,
        'If it is damaged, delete that folder and run this again.',
      );
    }
    if (!('syscall' in error)) return error;
    const { dest, path = this.root }: { dest?: string; path?: string } & Error = error;
    return new Failure(
      'store_unavailable',
      `Could not write to ${dest ?? path} (${String(errorCode(error))}).`,
      'Give a folder that you can write to, on a disk that has room. The next run goes on from here.',
    );
  }

  [Symbol.dispose](): void {
    this.manifest.close();
  }

  #isOurs(path: string, hash: string): boolean {
    return this.manifest.files.get(path)?.hashes.includes(hash) ?? false;
  }

  #statOf(path: string): fs.Stats | undefined {
    return fs.lstatSync(join(this.root, path), { throwIfNoEntry: false });
  }

  #kindOfFolder(folder: string): 'absent' | 'folder' | 'other' {
    if (folder === '.') return 'folder';
    const above = this.#kindOfFolder(posix.dirname(folder));
    if (above !== 'folder') return above;
    const stat = this.#statOf(folder);
    return !stat ? 'absent' : stat.isDirectory() ? 'folder' : 'other';
  }

  #kindOf(path: string): FileKind {
    const above = this.#kindOfFolder(posix.dirname(path));
    if (above !== 'folder') return above;
    const stat = this.#statOf(path);
    return !stat ? 'absent' : stat.isFile() ? 'file' : 'other';
  }

  /** False if a file or a link is in the way. */
  #makeFolders(folder: string): boolean {
    const kind = this.#kindOfFolder(folder);
    if (kind === 'absent') fs.mkdirSync(join(this.root, folder), { recursive: true });
    return kind !== 'other';
  }

  #removeEmptyFolders(folder: string): void {
    if (folder === '.' || this.#kindOfFolder(folder) !== 'folder' || this.entries(folder).length > 0) return;
    fs.rmdirSync(join(this.root, folder));
    this.#removeEmptyFolders(posix.dirname(folder));
  }
}

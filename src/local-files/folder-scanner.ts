import type { Stats } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { Failure } from '../core/failure.ts';
import { archiveFolder, emptyFolder, listArchive } from './archive.ts';
import { asFailure } from './failures.ts';
import { isArchive, isLeftOut, isSection, isTableOfContents, withoutExtension } from './file-names.ts';
import { fileLimits } from './limits.ts';
import type { FileProblem, FileScan, Folder } from './model.ts';
import { versionOf } from './version.ts';

const GIVE_NOTEBOOK = "Give a notebook's folder, or a .one, .onepkg or .zip file.";
/** The backup folder's own name is translated, but it lies in a folder named after OneNote's version. */
const VERSION_FOLDER = /^1[2-9]\.0$/;

export const holdsSections = ({ files, folders, archives }: Folder): boolean =>
  files.some(({ name }) => isSection(name)) || [...folders, ...archives].some(holdsSections);

/** Lists what lies at the paths that a person gave. It opens no section. */
export class FolderScanner {
  readonly folders: Folder[] = [];
  readonly problems: FileProblem[] = [];
  readonly archives: FileScan['cache']['archives'] = {};
  readonly #knownArchives: FileScan['cache']['archives'];
  /** Real paths, so that what is reached twice, by a link or by overlapping paths, counts once. */
  readonly #seen = new Set<string>();
  readonly #foldersOfLoneFiles = new Map<string, Folder>();
  #foldersLeft = 0;

  constructor(knownArchives: FileScan['cache']['archives'] = {}) {
    this.#knownArchives = knownArchives;
  }

  async add(given: string): Promise<void> {
    const absolute = resolve(given);
    // This is the file with which OneNote opens a notebook.
    const path = isTableOfContents(absolute) ? dirname(absolute) : absolute;
    this.#foldersLeft = fileLimits.folders;
    await this.#attempt(absolute, async () => {
      const [stats, real] = await lookAt(path);
      if (!stats.isDirectory() && !(stats.isFile() && (isSection(path) || isArchive(path))))
        throw new Failure('unsupported', 'The file is not a .one, .onepkg or .zip file.', GIVE_NOTEBOOK);
      if (!this.#isNew(real)) return;
      if (stats.isFile() && isSection(path)) return this.#addLoneFile(path, stats);

      const problemCount = this.problems.length;
      const folder = stats.isFile() ? await this.#archive(path, stats) : await this.#folder(path, 0);
      if (holdsSections(folder)) this.folders.push(folder);
      else if (this.problems.length === problemCount)
        throw new Failure('not_found', 'It holds no OneNote section (.one file).', GIVE_NOTEBOOK);
    });
  }

  #addLoneFile(path: string, stats: Stats): void {
    const parent = dirname(path);
    if (!this.#foldersOfLoneFiles.has(parent)) {
      const folder = emptyFolder(basename(parent) || withoutExtension(basename(path)));
      this.#foldersOfLoneFiles.set(parent, folder);
      this.folders.push(folder);
    }
    addFile(this.#foldersOfLoneFiles.get(parent)!, path, stats);
  }

  async #folder(path: string, depth: number): Promise<Folder> {
    const folder = emptyFolder(basename(path) || path);
    folder.holdsBackups = VERSION_FOLDER.test(basename(dirname(path)));
    if (depth > fileLimits.folderDepth) throw beyondLimit(`${fileLimits.folderDepth} levels`);
    if (this.#foldersLeft-- === 0) throw beyondLimit(`${fileLimits.folders.toLocaleString('en')} folders`);

    const archives: [path: string, stats: Stats][] = [];
    const entries = await readdir(path, { withFileTypes: true });
    // Links come last, so that what they lead to keeps its own name.
    entries.sort(
      (a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()) || (a.name < b.name ? -1 : 1),
    );
    const names = entries
      .filter((entry) => !isLeftOut(entry.name) && (!entry.isFile() || isOurs(entry.name)))
      .map(({ name }) => name);
    // All at once, because in a busy process each wait takes many times as long as the disk does.
    const found = await Promise.allSettled(names.map((name) => lookAt(join(path, name))));
    for (const [index, name] of names.entries()) {
      const [inner, result] = [join(path, name), found[index]!];
      // A broken link matters only if its name says that it led to notes.
      if (result.status === 'rejected' && !isOurs(name)) continue;
      await this.#attempt(inner, async () => {
        if (result.status === 'rejected') throw result.reason;
        const [stats, real] = result.value;
        const isWanted = stats.isDirectory() ? this.#foldersLeft >= 0 : isOurs(name) && stats.isFile();
        if (!isWanted || !this.#isNew(real)) return;
        if (stats.isDirectory()) folder.folders.push(await this.#folder(inner, depth + 1));
        else if (isArchive(name)) archives.push([inner, stats]);
        else addFile(folder, inner, stats);
      });
    }

    // An archive that was unpacked where it lies would show every page twice.
    const unpacked = new Set(folder.folders.filter(holdsSections).map(({ name }) => name));
    for (const [inner, stats] of archives) {
      if (unpacked.has(withoutExtension(basename(inner)))) continue;
      await this.#attempt(inner, async () => void folder.archives.push(await this.#archive(inner, stats)));
    }
    return folder;
  }

  async #archive(path: string, stats: Stats): Promise<Folder> {
    const version = versionOf(path, stats);
    const members = this.#knownArchives[version] ?? (await listArchive(path, stats.size));
    this.archives[version] = members;
    return archiveFolder(path, members);
  }

  #isNew(real: string): boolean {
    return !this.#seen.has(real) && !!this.#seen.add(real);
  }

  async #attempt(path: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.problems.push({ path, cause: asFailure(error).message });
    }
  }
}

const isOurs = (name: string): boolean => isSection(name) || isTableOfContents(name) || isArchive(name);

async function lookAt(path: string): Promise<[Stats, real: string]> {
  return [await stat(path), await realpath(path)];
}

const beyondLimit = (limit: string) =>
  new Failure('too_large', `The search for notebooks stopped here, at the limit of ${limit}.`, GIVE_NOTEBOOK);

function addFile(folder: Folder, path: string, stats: Stats): void {
  folder.files.push({
    name: basename(path),
    modifiedAt: Math.round(stats.mtimeMs),
    version: versionOf(path, stats),
    size: stats.size,
    locator: { kind: 'file', path },
  });
}

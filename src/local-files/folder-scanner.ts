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
      const stats = await stat(path);
      if (!stats.isDirectory() && !(stats.isFile() && (isSection(path) || isArchive(path))))
        throw new Failure('unsupported', 'The file is not a .one, .onepkg or .zip file.', GIVE_NOTEBOOK);
      if (!(await this.#isNew(path))) return;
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
    for (const entry of entries) {
      const { name } = entry;
      const isOurs = isSection(name) || isTableOfContents(name) || isArchive(name);
      if (isLeftOut(name) || (entry.isFile() && !isOurs)) continue;
      const inner = join(path, name);
      await this.#attempt(inner, async () => {
        // A broken link matters only if its name says that it led to notes.
        const stats = await (isOurs ? stat(inner) : stat(inner).catch(() => undefined));
        const isWanted = stats?.isDirectory() ? this.#foldersLeft >= 0 : isOurs && stats?.isFile();
        if (!stats || !isWanted || !(await this.#isNew(inner))) return;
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

  async #isNew(path: string): Promise<boolean> {
    const real = await realpath(path);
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

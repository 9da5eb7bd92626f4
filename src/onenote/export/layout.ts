import type { Dirent } from 'node:fs';
import { posix } from 'node:path';
import type { Container, Directory } from '../../model/directory.ts';
import { foldCase } from '../../model/names.ts';
import { titleOf } from '../../model/places.ts';
import { numbered, safeName, withoutNumber } from './file-names.ts';
import type { ExportFolder } from './folder.ts';
import { identityOf, type Inventory, type ListedPage } from './inventory.ts';
import { isNoteOf } from './note-text.ts';

const ATTACHMENTS = '_attachments';

/** A page, and where its note and its pictures and files go. */
export interface PlannedNote {
  located: ListedPage;
  path: string;
  attachmentFolder: string;
  parent: PlannedNote | undefined;
  subpages: PlannedNote[];
}

/** Gives every page a path, in OneNote's order. A subpage goes in a folder that is named after its parent. */
export function layOut(inventory: Inventory, folder: ExportFolder): PlannedNote[] {
  const formerNotes = Map.groupBy(folder.manifest.notes.values(), ({ path, page }) =>
    foldCase(`${posix.dirname(path)}/${page}`),
  );

  function inContainer(container: Container, path: string, directory: Directory): PlannedNote[] {
    const names = new Names(folder, path);
    if (container.type !== 'section')
      return foldersFor(directory.childrenOf(container), names).flatMap((child) =>
        inContainer(...child, directory),
      );
    const pages = inventory.listings.get(container.id)?.pages ?? [];
    return placed(outlineOf(pages, names.takeFolder(ATTACHMENTS)), names);
  }

  function placed(siblings: PlannedNote[], names: Names): PlannedNote[] {
    const wanted = ({ located }: PlannedNote) => safeName(titleOf(located.page), names.path);
    // A note keeps its name, and its number among equal titles, for as long as its title stays.
    for (const note of siblings) {
      const former = formerNotes
        .get(foldCase(`${names.path}/${identityOf(note.located)}`))
        ?.map(({ path }) => posix.basename(path, '.md'))
        .find((name) => [name, withoutNumber(name)].map(foldCase).includes(foldCase(wanted(note))));
      if (former) note.path = names.take(`${former}.md`) ?? '';
    }
    for (const note of siblings.toSorted((a, b) => oldestFirst(a.located.page, b.located.page)))
      note.path ||= names.takeNote(wanted(note), (path) => mayReplace(path, note));

    return siblings.flatMap((note) => {
      if (note.subpages.length === 0) return note;
      const below = new Names(folder, names.takeFolder(posix.basename(note.path, '.md')));
      return [note, ...placed(note.subpages, below)];
    });
  }

  /** The file is the note of a page that is going elsewhere, or this page's own from an export whose manifest is lost. */
  function mayReplace(path: string, { located }: PlannedNote): boolean {
    const record = folder.manifest.notes.get(path);
    if (record) return inventory.has(record) && folder.readUnedited(path) !== undefined;
    return isNoteOf(folder.read(path)?.toString() ?? '', located.page.id);
  }

  return foldersFor(inventory.allNotebooks, new Names(folder, '.')).flatMap(([notebook, path]) => {
    const directory = inventory.directories.get(notebook.id);
    return directory ? inContainer(notebook, path, directory) : [];
  });
}

type Dated = { id: string; createdDateTime: string | null };

const oldestFirst = (a: Dated, b: Dated): number =>
  (Date.parse(a.createdDateTime ?? '') || 0) - (Date.parse(b.createdDateTime ?? '') || 0) ||
  (a.id < b.id ? -1 : 1);

const foldersFor = (containers: Container[], names: Names): [Container, string][] =>
  containers
    .toSorted(oldestFirst)
    .map((each) => [each, names.takeFolder(safeName(each.displayName, names.path))]);

/** A section's top pages, with their subpages and as yet without paths. */
function outlineOf(pages: ListedPage[], attachmentFolder: string): PlannedNote[] {
  const levelOf = ({ page }: ListedPage) => page.level ?? 0;
  const top: PlannedNote[] = [];
  let previous: PlannedNote | undefined;
  for (const located of pages.toSorted(
    ({ page: a }, { page: b }) => (a.order ?? 0) - (b.order ?? 0) || oldestFirst(a, b),
  )) {
    let parent = previous;
    while (parent && levelOf(parent.located) >= levelOf(located)) parent = parent.parent;
    previous = { located, path: '', attachmentFolder, parent, subpages: [] };
    (parent?.subpages ?? top).push(previous);
  }
  return top;
}

/**
 * Hands out the paths in one folder. Names that differ only by case or Unicode form count as one on every system,
 * and what is on the disk already keeps its spelling.
 */
class Names {
  readonly path: string;
  readonly #onDisk: Map<string, Dirent[]>;
  readonly #taken = new Set<string>();

  constructor(folder: ExportFolder, path: string) {
    this.path = path;
    this.#onDisk = Map.groupBy(folder.entries(path), ({ name }) => foldCase(name));
  }

  /** Undefined if the name has been handed out. */
  take(name: string): string | undefined {
    if (this.#taken.has(foldCase(name))) return undefined;
    this.#taken.add(foldCase(name));
    return posix.join(this.path, name);
  }

  takeFolder(name: string): string {
    return this.#takeFirstFree(name, '', (entry) => entry.isDirectory());
  }

  takeNote(name: string, mayReplace: (path: string) => boolean): string {
    return this.#takeFirstFree(
      name,
      '.md',
      (entry) => entry.isFile() && mayReplace(posix.join(this.path, entry.name)),
    );
  }

  #takeFirstFree(wanted: string, extension: string, isUsable: (entry: Dirent) => boolean): string {
    const candidates = numbered(wanted);
    for (;;) {
      const name = candidates.next().value + extension;
      if (this.#taken.has(foldCase(name))) continue;
      const present = this.#onDisk.get(foldCase(name));
      const spelling = present ? present.find(isUsable)?.name : name;
      if (spelling) return this.take(spelling)!;
    }
  }
}

import { isFailure } from '../core/failure.ts';
import { readTableOfContents } from '../section-file/table-of-contents.ts';
import { newestCopies } from './backups.ts';
import { isSection, isTableOfContents } from './file-names.ts';
import type { FileScan, Folder, FoundFile, LocalGroup } from './model.ts';
import { readSectionBytes } from './read.ts';
import { shortHash } from './version.ts';
import { holdsSections, FolderScanner } from './folder-scanner.ts';

/**
 * Finds the notebooks in folders and in `.one`, `.onepkg` and `.zip` files. A bad path becomes a problem, and the rest
 * is found. Given the previous scan, it opens only the archives and tables of contents that have changed.
 */
export async function scanFiles(paths: string[], previous?: FileScan): Promise<FileScan> {
  const scanner = new FolderScanner(previous?.cache.archives);
  for (const path of paths) await scanner.add(path);

  const cache = { archives: scanner.archives, orders: {} };
  const scan: FileScan = { notebooks: [], groups: [], sections: [], problems: scanner.problems, cache };
  const counts = new Map<string, number>();
  for (const folder of scanner.folders.flatMap(notebooksIn)) {
    let name = normal(folder.name);
    for (const first = name; counts.has(name); name = `${first} (${counts.get(first)})`)
      counts.set(first, counts.get(first)! + 1);
    counts.set(name, 1);
    const key = shortHash(name);
    const modifiedAt = await addContents(folder, { notebookKey: key, parentGroupKey: null }, scan, previous);
    scan.notebooks.push({ key, name, modifiedAt });
  }
  return scan;
}

/** macOS stores an accent apart from its letter. */
const normal = (name: string) => name.normalize('NFC');

const hasOwnSections = ({ files, folders }: Folder): boolean =>
  files.some(({ name }) => isSection(name)) || folders.some(hasOwnSections);

const archivesIn = ({ archives, folders }: Folder): Folder[] => [...archives, ...folders.flatMap(archivesIn)];

/** A folder with a section or a table of contents is a notebook. Any other can hold several. */
function notebooksIn(folder: Folder): Folder[] {
  if (!holdsSections(folder)) return [];
  if (folder.files.length === 0 && !folder.holdsBackups)
    return [...folder.folders, ...folder.archives].flatMap(notebooksIn);
  // A notebook's backup has no table of contents, and may have only groups.
  const notebooks = folder.holdsBackups ? [...folder.folders, { ...folder, folders: [] }] : [folder];
  return [...notebooks.filter(hasOwnSections), ...archivesIn(folder).flatMap(notebooksIn)];
}

type Parents = Pick<LocalGroup, 'notebookKey' | 'parentGroupKey'>;

const byName = new Intl.Collator('en', { numeric: true }).compare;

/** Adds the sections and groups in `folder` to `scan`. Returns when the newest section was modified. */
async function addContents(
  folder: Folder,
  parents: Parents,
  scan: FileScan,
  previous?: FileScan,
): Promise<number> {
  const table = folder.files
    .filter(({ name }) => isTableOfContents(name))
    .toSorted((a, b) => b.modifiedAt - a.modifiedAt)[0];
  const listed = table ? (previous?.cache.orders[table.version] ?? (await namesInOrder(table))) : [];
  if (table) scan.cache.orders[table.version] = listed;
  const positions = new Map(listed.map((name, position) => [name, position]));
  const inOrder = <T>(items: Iterable<[string, T]>, extension: string) => {
    const positionOf = (name: string) => positions.get(name + extension) ?? listed.length;
    return [...items].sort(([a], [b]) => positionOf(a) - positionOf(b) || byName(a, b));
  };
  const keyOf = (kind: string, name: string) =>
    shortHash(parents.parentGroupKey ?? parents.notebookKey, kind, name);

  let newest = 0;
  const files = folder.files
    .filter(({ name }) => isSection(name))
    .map((file) => ({ ...file, name: normal(file.name) }));
  for (const [name, file] of inOrder(newestCopies(files, new Set(listed)), '.one')) {
    scan.sections.push({ ...file, ...parents, key: keyOf('section', name), name });
    newest = Math.max(newest, file.modifiedAt);
  }
  const groups = new Map(folder.folders.filter(hasOwnSections).map((inner) => [normal(inner.name), inner]));
  for (const [name, inner] of inOrder(groups, '')) {
    const group = { ...parents, key: keyOf('group', name), name, modifiedAt: 0 };
    scan.groups.push(group);
    group.modifiedAt = await addContents(inner, { ...parents, parentGroupKey: group.key }, scan, previous);
    newest = Math.max(newest, group.modifiedAt);
  }
  return newest;
}

/** The last entry for a name counts. Without a readable table nothing is lost but the order. */
async function namesInOrder(table: FoundFile): Promise<string[]> {
  try {
    const entries = readTableOfContents(await readSectionBytes(table.locator));
    const orders = new Map(entries.map(({ name, order }) => [normal(name), order]));
    return [...orders].sort(([, a], [, b]) => a - b).map(([name]) => name);
  } catch (error) {
    if (isFailure(error)) return [];
    throw error;
  }
}

import { foldCase } from '../../model/names.ts';
import type { ExportFolder } from './folder.ts';
import { identityOf, type Inventory } from './inventory.ts';
import type { PlannedNote } from './layout.ts';
import type { NoteRecord } from './manifest.ts';
import type { ExportReport } from './report.ts';

/** The export may by now be the only copy of such a page, so its note and attachments go to the trash. */
export function trashGonePages(folder: ExportFolder, inventory: Inventory, report: ExportReport): void {
  const { notes } = folder.manifest;
  const trash = report.trashed.folder;
  const isEdited = ({ path }: NoteRecord) => folder.has(path) && !folder.readUnedited(path);
  const gone = notes.values().filter((note) => inventory.isGone(note));
  const leaving = new Set(gone.filter((note) => !isEdited(note)));
  const inUse = pathsOf(notes.values().filter((note) => !leaving.has(note)));
  for (const note of gone) {
    const wasThere = folder.has(note.path);
    if (!leaving.has(note) || !folder.remove(note.path, trash)) {
      report.remark(note.path, 'Its page is no longer there, but it has been edited, so it stays.');
      continue;
    }
    for (const path of note.attachments) if (!inUse.has(foldCase(path))) folder.remove(path, trash);
    notes.delete(note.path);
    if (wasThere) report.trashed.count++;
  }
}

/** Deletes the notes that `exported` pages had under another name, and the attachments that no note shows any more. */
export function removeReplaced(folder: ExportFolder, exported: PlannedNote[], report: ExportReport): void {
  const { notes, files, sources } = folder.manifest;
  const newPaths = new Map(
    exported.map(({ located, path }) => [`${located.section.id} ${identityOf(located)}`, path]),
  );
  const currentPaths = new Set(exported.map(({ path }) => foldCase(path)));
  for (const { path, sectionId, page } of notes.values()) {
    const newPath = newPaths.get(`${sectionId} ${page}`);
    if (!newPath || currentPaths.has(foldCase(path))) continue;
    if (folder.remove(path)) notes.delete(path);
    else report.remark(path, `Its page is now ${newPath}, but it has been edited, so it stays too.`);
  }

  const inUse = pathsOf(notes.values());
  const isUnused = (path: string) => !inUse.has(foldCase(path));
  for (const { path } of files.values()) if (isUnused(path)) folder.remove(path);
  for (const [key, { paths }] of sources.entries()) if (paths.some(isUnused)) sources.delete(key);
}

const pathsOf = (notes: NoteRecord[]): Set<string> =>
  new Set(notes.flatMap(({ path, attachments }) => [path, ...attachments].map(foldCase)));

import { setImmediate } from 'node:timers/promises';
import { isoTime } from '../../core/clock.ts';
import type { Failure } from '../../core/failure.ts';
import { counted } from '../../core/notes.ts';
import { removeReplaced, trashGonePages } from './clean-up.ts';
import type { ExportFolder } from './folder.ts';
import { Inventory } from './inventory.ts';
import { layOut, type PlannedNote } from './layout.ts';
import { Links } from './links.ts';
import { NoteWriter } from './note-writer.ts';
import { ExportReport } from './report.ts';
import { Retries } from './retries.ts';
import type { ExportDependencies } from './run.ts';

export interface ExportProgress {
  pagesDone: number;
  pagesPending: number;
  /** For the pending pages' text. Their pictures and files are not known yet. */
  requestsNeeded: number;
  /** Milliseconds spent on the pages that are done, without waits. */
  worked: number;
}

export interface ExportOptions {
  folder: ExportFolder;
  /** A name, id or link. By default all are exported. */
  notebook: string | undefined;
  /** Ends the export early. The next run goes on from there. */
  signal: AbortSignal;
  onListing(this: void, sectionsPending: number): void;
  onProgress(this: void, progress: ExportProgress): void;
  onWait(this: void, cause: Failure, ms: number): void;
}

/** Brings a folder of Markdown up to date with OneNote. */
export async function exportNotebooks(
  dependencies: ExportDependencies,
  options: ExportOptions,
): Promise<ExportReport> {
  const report = new ExportReport();
  try {
    await bringUpToDate(dependencies, options, report);
    report.isFinished = true;
  } catch (error) {
    if (!options.signal.aborted) throw options.folder.explained(error);
  }
  return report;
}

async function bringUpToDate(
  dependencies: ExportDependencies,
  options: ExportOptions,
  report: ExportReport,
): Promise<void> {
  const { sources, clock } = dependencies;
  const { folder, signal, onProgress } = options;
  const retries = new Retries(clock, signal, options.onWait);
  const inventory = new Inventory(sources, retries, report);
  await inventory.read(options.notebook, options.onListing);

  // Obsidian keeps its own deleted files in .trash. This comes first, so that the names are free for new pages.
  report.trashed.folder = `.trash/${isoTime(clock.now()).slice(0, 19).replaceAll(':', '-')}`;
  trashGonePages(folder, inventory, report);

  const planned = layOut(inventory, folder);
  const links = new Links(planned, folder.manifest.notes.values());
  const run = { ...dependencies, folder, links, retries, report };
  // Pages that cost no request come first, so that a wait holds up only those that do.
  const queue = planned
    .map((note) => ({ note, requests: Number(new NoteWriter(run, note).needsRequest) }))
    .sort((a, b) => a.requests - b.requests);

  const exported: PlannedNote[] = [];
  const workingTime = () => clock.now() - retries.waited;
  const startedAt = workingTime();
  let requestsNeeded = queue.reduce((sum, { requests }) => sum + requests, 0);
  for (const [pagesDone, { note, requests }] of queue.entries()) {
    onProgress({
      pagesDone,
      pagesPending: queue.length - pagesDone,
      requestsNeeded,
      worked: workingTime() - startedAt,
    });
    // Files are written synchronously, and Ctrl-C is noticed only between turns of the event loop.
    await setImmediate(undefined, { signal });
    const outcome = await new NoteWriter(run, note).write();
    report.pages[outcome]++;
    if (outcome !== 'failed') exported.push(note);
    requestsNeeded -= requests;
  }
  removeReplaced(folder, exported, report);

  const unseen = folder.manifest.notes
    .values()
    .filter((note) => !inventory.has(note) && !inventory.isGone(note));
  if (unseen.length > 0 && options.notebook === undefined)
    report.remarks.add(
      `Left as it was: ${counted(unseen.length, 'note')} of an earlier export, from sections that were not read now.`,
    );
}

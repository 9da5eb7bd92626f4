import type { App } from '../app.ts';
import { HOUR, MINUTE } from '../core/clock.ts';
import { Failure } from '../core/failure.ts';
import { counted } from '../core/notes.ts';
import { shareOf } from '../graph/limits/lanes.ts';
import type { ExportProgress } from '../onenote/export/export.ts';
import { ExportFolder } from '../onenote/export/folder.ts';
import type { ExportReport } from '../onenote/export/report.ts';
import { INTERRUPTED } from './exit.ts';
import { openApp } from './open-app.ts';
import { abortOnStop } from './shutdown.ts';
import { displayOn, duration, type Progress } from './sync/display.ts';
import { Fill } from './sync/fill.ts';
import { printable } from './terminal.ts';

interface ExportOptions {
  notebook?: string | undefined;
}

export async function exportCommand(directory: string, { notebook }: ExportOptions): Promise<void> {
  const signal = abortOnStop();
  await using app = await openApp();
  const report = await exportTo(app, directory, { notebook, output: process.stdout, signal });
  if (!report.isFinished) process.exitCode = INTERRUPTED;
  else if (report.isWorthRepeating || report.hasExportedNothing) process.exitCode = 1;
}

export async function exportTo(
  app: App,
  directory: string,
  { notebook, output, signal }: ExportOptions & { output: NodeJS.WritableStream; signal: AbortSignal },
): Promise<ExportReport> {
  const { config, gate, clock, onenote } = app;
  // A shell variable that is not set must not turn into the current folder, or into every notebook.
  if (directory === '' || notebook?.trim() === '') {
    const what = `${directory === '' ? 'The folder' : 'The notebook'} has an empty name.`;
    throw new Failure('bad_input', what, 'For example: onenote-mcp export ./notes --notebook Work');
  }
  const isOnDisk = config.mirror.paths !== undefined;
  if (!isOnDisk) await app.signIn.accessToken('onenote');

  using folder = new ExportFolder(directory);
  const { perHour } = await gate.quota();
  const display = displayOn(output, clock);
  let report: ExportReport;
  try {
    // For one notebook of an account, filling the whole mirror could take far longer than reading it live.
    if (onenote.sync && (isOnDisk || (config.mirror.readEnabled && notebook === undefined))) {
      display.say(isOnDisk ? 'Reading the files.' : 'Bringing the mirror up to date.');
      await new Fill({ sync: onenote.sync, gate, clock, display, signal }).untilDone();
    }
    display.say(`Exporting to ${folder.root}`);
    report = await onenote.export({
      folder,
      notebook,
      signal,
      onListing: (sectionsPending) => display.step(`Listing ${counted(sectionsPending, 'section')}`),
      onProgress: (progress) =>
        progress.pagesDone > 0 && display.progress(displayedProgress(progress, perHour)),
      onWait: (cause, ms) =>
        ms >= MINUTE && display.say(`${cause.what} Going on in ${duration(ms)}; Ctrl-C loses nothing.`),
    });
  } finally {
    display.close();
  }
  output.write(`${summaryOf(report).join('\n')}\n`);
  return report;
}

function displayedProgress(
  { pagesDone, pagesPending, requestsNeeded, worked }: ExportProgress,
  perHour: number,
): Progress {
  const waiting = Math.floor(requestsNeeded / shareOf(perHour, 'ordinary')) * HOUR;
  const timeLeft = waiting + (worked / pagesDone) * pagesPending;
  return { share: pagesDone / (pagesDone + pagesPending), pagesPending, timeLeft };
}

function summaryOf({
  pages,
  trashed,
  remarks,
  isFinished,
  isWorthRepeating,
  hasExportedNothing,
}: ExportReport): string[] {
  const counts = [
    `${counted(pages.written, 'page')} written`,
    `${pages.unchanged} unchanged`,
    pages.kept > 0 && `${pages.kept} left as edited`,
    pages.failed > 0 && `${pages.failed} failed`,
  ];
  const done = remarks.size > 0 ? 'Done, but for the above' : 'Done';
  const state = isFinished ? done : 'Stopped';
  return [
    ...[...remarks].map((remark) => `- ${printable(remark)}`),
    isFinished && hasExportedNothing
      ? 'Nothing could be exported.'
      : `${state}: ${counts.filter(Boolean).join(', ')}.`,
    trashed.count > 0 &&
      `Moved to ${trashed.folder}: ${counted(trashed.count, 'page')} that OneNote no longer has in the same section.`,
    (!isFinished || isWorthRepeating) && 'Run the same command again to go on.',
  ].filter((line) => typeof line === 'string');
}

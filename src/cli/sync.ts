import type { App } from '../app.ts';
import { Failure } from '../core/failure.ts';
import type { SyncReport } from '../mirror/index.ts';
import { counted } from '../core/notes.ts';
import { INTERRUPTED } from './exit.ts';
import { openApp } from './open-app.ts';
import { abortOnStop } from './shutdown.ts';
import { displayOn, duration, pending } from './sync/display.ts';
import { Fill } from './sync/fill.ts';

interface SyncOptions {
  rebuild?: boolean;
}

export async function sync(options: SyncOptions): Promise<void> {
  const signal = abortOnStop();
  await using app = await openApp();
  const isDone = await fillMirror(app, { ...options, output: process.stdout, signal });
  if (!isDone) process.exitCode = INTERRUPTED;
}

/** False if `signal` ended it first. */
export async function fillMirror(
  app: App,
  { rebuild, output, signal }: SyncOptions & { output: NodeJS.WritableStream; signal: AbortSignal },
): Promise<boolean> {
  const { gate, clock, onenote } = app;
  if (!onenote.sync) {
    throw new Failure(
      'bad_settings',
      'There is no mirror to fill: with Firestore it needs a bucket.',
      "Set MIRROR_BUCKET to the deployment's bucket, which scripts/gcp-bootstrap.sh creates.",
    );
  }
  // Check the sign-in first: without one, the dropped copy could not be fetched again.
  if (!app.config.mirror.paths) await app.signIn.accessToken('onenote');

  const startedAt = clock.now();
  const display = displayOn(output, clock);
  const fill = new Fill({ sync: onenote.sync, gate, clock, display, signal });
  try {
    await fill.untilDone(rebuild);
  } finally {
    display.close();
  }

  const { report, totals } = fill;
  const work =
    `${totals.isTooLow ? 'at least ' : ''}${counted(totals.pagesUpdated, 'page')} copied and ${totals.pagesDeleted} removed, ` +
    `with ${totals.files > 0 ? `${counted(totals.files, 'section file')} and ` : ''}${counted(totals.graphRequests, 'request')} in ${duration(clock.now() - startedAt)}.`;
  const summary = report?.done
    ? [`Done: ${work}`, ...(await describeMirror(app, report))]
    : [
        `Stopped: ${work}`,
        `${report ? `Still to read: ${pending(report)}. ` : ''}Run "onenote-mcp sync" to go on.`,
      ];
  output.write(`${summary.join('\n')}\n`);
  return report?.done ?? false;
}

/** What the mirror holds now, and what it lacks. */
async function describeMirror({ onenote }: App, report: SyncReport): Promise<string[]> {
  const { mirror, note } = await onenote.services.status.report();
  const unknownIds = new Set([...report.unknownNotebookIds, ...report.unknownActiveNotebookIds]);
  return [
    mirror &&
      `The mirror holds ${counted(mirror.coverage.pagesIndexed, 'page')} in ${counted(mirror.coverage.sectionsSearched, 'section')}.`,
    report.sectionsPending + report.pagesPending > 0 &&
      `Left for a later sync to try again: ${pending(report)}.`,
    note,
    unknownIds.size > 0 &&
      `The selection names notebooks that OneNote does not list: ${[...unknownIds].join(', ')}.`,
  ].filter((line) => typeof line === 'string');
}

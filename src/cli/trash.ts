import { mkdir, mkdtemp, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isoTime, systemClock } from '../core/clock.ts';
import { errorCode, Failure } from '../core/failure.ts';
import { exportKept } from '../user-data/trash-export.ts';
import { Trash, type TrashEntry } from '../user-data/trash.ts';
import { Workers } from '../workers/workers.ts';
import { withStore } from './with-store.ts';
import { aligned, printable, toMinute } from './terminal.ts';

const PURGED_AT_ONCE = 1000;

export function list(): Promise<void> {
  return withStore(async (store) => {
    const trash = new Trash(store, systemClock);
    await trash.purge(PURGED_AT_ONCE);
    const entries = await trash.list();
    if (entries.length === 0) console.log(`The trash in ${store.location} is empty.`);
    else console.log(aligned([headings, ...entries.map(rowOf)]));
  });
}

export function exportPage(id: string, folder: string): Promise<void> {
  return withStore(async (store) => {
    const page = await new Trash(store, systemClock).open(id.trim().toLowerCase());
    await inFolder(folder, mkdir(folder, { recursive: true, mode: 0o700 }));
    // What is in the folder already is never replaced, nor mixed with this page.
    const isEmpty = (await inFolder(folder, readdir(folder))).length === 0;
    const target = isEmpty ? folder : await inFolder(folder, mkdtemp(join(folder, `${page.entry.id}-`)));

    const workers = new Workers(systemClock);
    const remarks = await exportKept(page, workers, async (name, content) => {
      await inFolder(target, writeFile(join(target, name), content, { mode: 0o600, flag: 'wx' }));
      console.log(`Saved ${join(target, name)}`);
    }).finally(() => workers.close());
    for (const remark of remarks) console.log(remark);
    console.log(`Open ${join(target, 'page.html')} in a browser.`);
  });
}

const headings = ['ID', 'KEPT (UTC)', 'UNTIL', 'PAGE WAS', 'PAGE'];

const rowOf = ({ id, keptAt, revision: expiresAt, state, path, title }: TrashEntry): string[] => [
  id,
  toMinute(keptAt),
  isoTime(expiresAt).slice(0, 10),
  state === 'saved' ? 'perhaps not removed' : state,
  printable(`${path}/${title}`),
];

function inFolder<T>(folder: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw new Failure(
      'unavailable',
      `Could not write to ${folder} (${String(errorCode(error))}).`,
      'Give a folder that you can write to.',
    );
  });
}

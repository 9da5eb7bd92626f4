/** The first fill from section files, on a disk and in a drive, with searches all the while. Numbers choose rows. */
import assert from 'node:assert/strict';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { SECOND } from '../../src/core/clock.ts';
import { MB } from '../../src/core/limits.ts';
import { generateAccount } from '../../src/simulator/generate.ts';
import type { AccountLiteral } from '../../src/simulator/onenote/literal.ts';
import { writeNotebooks } from '../../src/simulator/section-file/folder.ts';
import { installation } from '../../test/cli/installation.ts';
import { serverWith } from './deployment.ts';
import { median, printTable, time } from './measure.ts';
import { freePort } from './process.ts';

const DRIVE_BYTES = 2000 * MB;
const DRIVE_LATENCY = 300;

/** From the spawn until a search covers `pageCount` pages. */
async function fill(env: Record<string, string>, pageCount: number, firstSearchAfter = 0) {
  const port = await freePort();
  const start = performance.now();
  await using server = serverWith(env, port, { MIRROR_BACKGROUND_SYNC: 'true' });
  await setTimeout(firstSearchAfter);
  const searches: number[] = [];
  for (;;) {
    const { ms, result } = await time(() => server.call('search_pages', { query: 'note' }));
    searches.push(ms);
    if (result.coverage.pagesIndexed === pageCount) break;
    await setTimeout(SECOND);
  }
  const seconds = (performance.now() - start) / SECOND;
  return { cells: [`${seconds.toFixed(1)} s`, `${Math.round(server.peakMegabytes())} MB`], searches };
}

async function fromDisk(account: AccountLiteral, padding = 0) {
  await using home = await mkdtempDisposable(join(tmpdir(), 'bench-'));
  const folder = join(home.path, 'notes');
  const written = await writeNotebooks(folder, account, { padding: () => padding });
  const { cells } = await fill(
    { ONENOTE_FILES: folder, ONENOTE_DATA_DIR: home.path },
    written.pages().length,
  );
  return [...cells, '', '', ''];
}

async function fromDrive(idRule: boolean) {
  const { account, pages } = generateAccount();
  await using installed = await installation({ account, scopes: { sectionFiles: true } });
  const { microsoft } = installed;
  Object.assign(microsoft.drive, { idRule, latency: DRIVE_LATENCY });
  for (const section of microsoft.account.sections())
    microsoft.drive.set(section, { padding: (DRIVE_BYTES * section.pages.length) / pages.length });

  const { cells, searches } = await fill(installed.env, pages.length, 5 * SECOND);
  assert.deepEqual([microsoft.throttle.refused, microsoft.drive.refused], [0, 0]);
  const searching = `${Math.round(median(searches))} ms, ${Math.round(Math.max(...searches))} ms`;
  return [...cells, searching, microsoft.requests.length, microsoft.requestsTo('drive').length];
}

const oneSection = (pageCount: number): AccountLiteral => ({
  'Work/Scans': Array.from({ length: pageCount }, (_, index) => ({
    title: `Scan ${index}`,
    body: '<p>A note.</p>',
  })),
});

const ROWS: [name: string, measure: () => Promise<(string | number)[]>][] = [
  ['Disk: 4,800 pages in 568 files', () => fromDisk(generateAccount().account)],
  ['Disk: 48,000 pages in 5,680 files', () => fromDisk(generateAccount({ pages: 48_000 }).account)],
  ['Disk: one section of 20 MB', () => fromDisk(oneSection(40), 20 * MB)],
  ['Disk: one section of 200 MB', () => fromDisk(oneSection(400), 200 * MB)],
  ['Drive: 4,800 pages in 2 GB, ids derived', () => fromDrive(true)],
  ['Drive: the same, the rule for ids failing', () => fromDrive(false)],
];

const chosen = process.argv.slice(2).map(Number);
const rows = [];
for (const [index, [name, measure]] of ROWS.entries())
  if (chosen.length === 0 || chosen.includes(index + 1)) rows.push([name, ...(await measure())]);
printTable(
  [
    'First fill',
    'All searchable after',
    'Peak memory',
    'A search meanwhile, median and slowest',
    'OneNote requests',
    'Drive requests',
  ],
  rows,
);

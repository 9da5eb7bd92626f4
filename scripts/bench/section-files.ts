/** The parser of OneNote's own files: its speed on real ones, and its time and memory on large ones. */
import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MB } from '../../src/core/limits.ts';
import { openSection } from '../../src/section-file/section.ts';
import { median, peakMegabytesOf, printTable } from './measure.ts';

/** Of all the process's threads, so the collector and the compiler count, and other processes do not. */
function cpuMs(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function readAll(bytes: Uint8Array): void {
  for (const page of openSection(bytes).pages()) if (page.state === 'failed') throw new Error(page.cause);
}

async function sampleRows(): Promise<(string | number)[][]> {
  const { needsSamples, readSample } = await import('../../test/support/samples.ts');
  if (needsSamples.skip) {
    console.log(`The real files are left out: ${needsSamples.skip}.\n`);
    return [];
  }
  const truth: { files: { file: string; pages?: unknown }[] } = JSON.parse(
    readSample('onenote-files/truth.json').toString(),
  );
  const sections = truth.files
    .filter(({ pages }) => pages)
    .map(({ file }) => readSample(`onenote-files/${file}`));
  const size = sections.reduce((sum, bytes) => sum + bytes.length, 0);
  const rounds = Array.from({ length: 21 }, () => cpuMs(() => sections.forEach(readAll)));
  return [
    row(`${sections.length} real sections, first round`, size, rounds[0]!),
    row(`${sections.length} real sections, median of 21 rounds`, size, median(rounds)),
  ];
}

const row = (name: string, size: number, ms: number, peak = '') => [
  name,
  (size / MB).toFixed(1),
  Math.round(ms),
  Math.round(size / MB / (ms / 1000)),
  peak,
];

async function largeRows(): Promise<(string | number)[][]> {
  const { inkml, tracesOf, writeWords } = await import('../../test/ink/handwriting.ts');
  const { simulatedSection } = await import('../../test/section-file/simulated.ts');
  const typed = (paragraphs: number) => ({ body: '<p>Some <b>words</b> of a note.</p>'.repeat(paragraphs) });
  const written = (strokes: number) => ({ inkml: inkml(tracesOf(writeWords(strokes))) });
  const pages = (count: number, page: object) =>
    Array.from({ length: count }, (_, at) => ({ title: `${at}`, ...page }));
  const shapes: Record<string, (times: number) => Buffer> = {
    'Pages with pictures': (times) =>
      simulatedSection(pages(40 * times, typed(20)), { padding: 20 * MB * times }),
    'Pages of handwriting': (times) => simulatedSection(pages(10 * times, written(200))),
    'One typed page': (times) => simulatedSection(pages(1, typed(2000 * times))),
  };

  using folder = mkdtempDisposableSync(join(tmpdir(), 'bench-'));
  const path = join(folder.path, 'Section.one');
  return Object.entries(shapes).flatMap(([name, write]) =>
    [1, 10].map((times) => {
      const bytes = write(times);
      writeFileSync(path, bytes);
      const reply = execFileSync(process.execPath, [import.meta.filename, '--read', path], {
        encoding: 'utf8',
      });
      const { ms, peak } = JSON.parse(reply);
      return row(`${name}, ×${times}`, bytes.length, ms, peak);
    }),
  );
}

/** On Linux, `maxRSS` starts at the size of the process that started this one. */
function peakMegabytes(): number {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS / 1024;
  return peakMegabytesOf(process.pid);
}

if (process.argv[2] === '--read') {
  const bytes = readFileSync(process.argv[3]!);
  console.log(JSON.stringify({ ms: cpuMs(() => readAll(bytes)), peak: peakMegabytes().toFixed(0) }));
} else {
  printTable(
    ['Every page to HTML and InkML', 'MB', 'CPU ms', 'MB/s', 'Peak MB, in a new process'],
    [...(await sampleRows()), ...(await largeRows())],
  );
}

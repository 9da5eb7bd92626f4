/**
 * Ink, from InkML text to PNG bytes, against a plain baseline: a default fast-xml-parser tree, one SVG path a
 * stroke and one default resvg render 1,400 px wide. Every round is a page that the cache has not seen.
 * Both sides have drawn a page before the clock starts, so neither pays for loading code or starting a thread.
 */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemClock } from '../../src/core/clock.ts';
import { Workers } from '../../src/workers/workers.ts';
import { brushes, inkml, tracesOf, writeWords } from '../../test/ink/handwriting.ts';
import { interleave, printTable, time, type Timing } from './measure.ts';

interface Output {
  bytes: number;
  pictures: number;
  peakMegabytes?: number;
}

async function plainBaseline(): Promise<(xml: string) => Promise<Output>> {
  const { Resvg } = await import('@resvg/resvg-js');
  const { XMLParser } = await import('fast-xml-parser');
  return async (xml) => {
    const tree = new XMLParser({ ignoreAttributes: false }).parse(xml);
    const traces: Record<'#text' | '@_brushRef', string>[] =
      tree['inkml:ink']['inkml:traceGroup']['inkml:trace'];
    let right = 0;
    let bottom = 0;
    const paths = traces.map((trace) => {
      const points = trace['#text'].split(',').map((point) => {
        const [x = 0, y = 0] = point.trim().split(' ').map(Number);
        right = Math.max(right, x);
        bottom = Math.max(bottom, y);
        return `${x} ${y}`;
      });
      const { color, width } = brushes[trace['@_brushRef'].slice(1) as keyof typeof brushes];
      return `<path d="M${points.join('L')}" stroke="${color}" stroke-width="${width}" fill="none" stroke-linecap="round" stroke-linejoin="round"/>`;
    });
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${right + 200} ${bottom + 200}">${paths.join('')}</svg>`;
    const png = new Resvg(svg, { background: 'white', fitTo: { mode: 'width', value: 1400 } })
      .render()
      .asPng();
    return { bytes: png.length, pictures: 1 };
  };
}

async function draw(workers: Workers, xml: string, tiles: 'all' | 'first reply'): Promise<Output> {
  const output = { bytes: 0, pictures: 0 };
  for (let next: number | null = 1; next !== null;) {
    const { pictures, nextTile } = await workers.drawInk(xml, next);
    output.pictures += pictures.length;
    for (const { bytes } of pictures) output.bytes += bytes.length;
    next = tiles === 'all' ? nextTile : null;
  }
  return output;
}

const page = (strokes: number) => inkml(tracesOf(writeWords(strokes)));

async function compare(strokes: number, rounds: number) {
  const xml = page(strokes);
  const baseline = await plainBaseline();
  const workers = new Workers(systemClock);
  const unseen = (round: number) => Buffer.from(xml + ' '.repeat(round)).toString();
  const timed = (work: (text: string) => Promise<Output>) => (round: number) => {
    const text = unseen(round);
    return time(() => work(text));
  };
  const timings = await interleave(
    { baseline: timed(baseline), ours: timed((text) => draw(workers, text, 'all')) },
    { rounds, warmUps: 2 },
  );
  await workers.close();
  return timings;
}

/** Each run has a process of its own, so that its peak memory is its own. */
async function compareApart(strokes: number, rounds: number) {
  const folder = mkdtempSync(join(tmpdir(), 'ink-bench-'));
  const file = join(folder, 'page.inkml');
  writeFileSync(file, page(strokes));
  const inChild = (contender: string) => async (): Promise<Timing<Output>> =>
    JSON.parse(execFileSync(process.execPath, [import.meta.filename, contender, file], { encoding: 'utf8' }));
  try {
    return await interleave({ baseline: inChild('baseline'), ours: inChild('ours') }, { rounds, warmUps: 0 });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function runAsChild(contender: string, file: string) {
  const xml = readFileSync(file, 'utf8');
  const workers = new Workers(systemClock);
  const work =
    contender === 'baseline' ? await plainBaseline() : (text: string) => draw(workers, text, 'first reply');
  await work(page(440));
  const { ms, result } = await time(() => work(xml));
  console.log(
    JSON.stringify({ ms, result: { ...result, peakMegabytes: process.resourceUsage().maxRSS / 1024 } }),
  );
}

function row(name: string, target: string, { baseline, ours }: Record<'baseline' | 'ours', Timing<Output>>) {
  const describe = ({ ms, result: { bytes, pictures, peakMegabytes } }: Timing<Output>) =>
    `${Math.round(ms)} ms, ${Math.round(bytes / 1024)} KB in ${pictures} PNG` +
    (peakMegabytes ? `, peak ${Math.round(peakMegabytes)} MB` : '');
  return [name, describe(baseline), describe(ours), `${(baseline.ms / ours.ms).toFixed(1)}×`, target];
}

const [contender, file] = process.argv.slice(2);
if (contender && file) await runAsChild(contender, file);
else {
  // First, because on Linux a child's peak memory starts from its parent's.
  const largest = await compareApart(44_000, 3);
  printTable(
    ['Ink, 60 points a stroke', 'Baseline', 'onenote-mcp', 'Faster', 'Target'],
    [
      row('440 strokes', '2×, half the bytes', await compare(440, 15)),
      row('4,400 strokes, all tiles', '2.5×', await compare(4400, 5)),
      row('44,000 strokes, first reply', '8×, under 600 MB', largest),
    ],
  );
}

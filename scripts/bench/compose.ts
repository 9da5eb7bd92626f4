/**
 * The first reply for an annotated printout, from the running server, with the page in its mirror and the slides in
 * its cache. Every round has a new server, which draws two such pages: the first pays for starting a thread and
 * loading code.
 */
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import sharp from 'sharp';
import type { PageLiteral } from '../../src/simulator/onenote/literal.ts';
import { drawReplies } from '../../test/ink/pixels.ts';
import { outline, p, page, SLIDE } from '../../test/compose/pages.ts';
import { inkml, tracesOf, writeWords } from '../../test/ink/handwriting.ts';
import { deployAccount } from './deployment.ts';
import { median, printTable, time } from './measure.ts';
import { freePort } from './process.ts';

const STROKES_PER_SLIDE = 50;
const ROUNDS = 3;
const PATHS = ['Lectures/Term/First', 'Lectures/Term/Second'];

/** Lines of text beside a photograph's worth of grain, as a PNG at twice the size that it has on the page. */
async function slidePicture(): Promise<Buffer> {
  const points = Array.from({ length: 7 }, (_, at) =>
    p(`${at + 1}. A point that the lecturer makes`, '', 'font-size:22pt'),
  );
  const html = page(outline(points.join('<br />'), { left: 40, top: 30 }));
  const [text] = await drawReplies(
    { html, inkml: null },
    { left: 0, top: 0, right: SLIDE.width, bottom: SLIDE.height },
  );
  const noise = { type: 'gaussian', mean: 128, sigma: 60 } as const;
  const grain = await sharp({ create: { width: 160, height: 200, channels: 3, background: 'grey', noise } })
    .png()
    .toBuffer();
  return sharp(text!.pictures[0]!.bytes)
    .resize(2 * SLIDE.width)
    .composite([{ input: await sharp(grain).resize(640).toBuffer(), left: 1200, top: 140 }])
    .png()
    .toBuffer();
}

function printout(title: string, slides: number, bytes: Buffer, inset: number): PageLiteral {
  const tops = Array.from({ length: slides }, (_, at) => SLIDE.topOf(at));
  const size = `width="${SLIDE.width}" height="${SLIDE.height}"`;
  return {
    title,
    body: tops
      .map((top) => `<img style="position:absolute;left:48px;top:${top}px" ${size} src="name:slide" />`)
      .join(''),
    resources: { slide: { mimeType: 'image/png', bytes } },
    inkml: inkml(
      tops.flatMap((top) =>
        tracesOf(writeWords(STROKES_PER_SLIDE, { left: 400 + inset, top: top + 300, width: 500 })),
      ),
    ),
  };
}

async function measure(slides: number, picture: Buffer) {
  const pages = PATHS.map((path, at) => printout(path.split('/').at(-1)!, slides, picture, at));
  await using deployment = await deployAccount({ 'Lectures/Term': pages });
  const rounds = [];
  // The first round fills the cache.
  for (let round = 0; round <= ROUNDS; round++) {
    await using server = deployment.serve(await freePort());
    await server.call('list_notebooks');
    deployment.microsoft.clearRequests();
    let longestWait = 0;
    const draw = async (pageId: string) => {
      const reply = time(() => server.call('get_page_content', { pageId }));
      while (!(await Promise.race([reply, setTimeout(20)]))) {
        longestWait = Math.max(longestWait, (await time(() => server.send('/health'))).ms);
      }
      const { ms, result } = await reply;
      assert.equal(result.ink.tileCount, slides, result.note);
      assert.doesNotMatch(result.note, /frame/);
      return ms;
    };
    const [cold, warm] = [await draw(PATHS[0]!), await draw(PATHS[1]!)];
    if (round === 0) continue;
    assert.equal(deployment.microsoft.requests.filter(({ path }) => path.includes('/resources/')).length, 0);
    rounds.push({
      cold,
      warm,
      longestWait,
      megabytes: process.platform === 'linux' ? server.peakMegabytes() : server.megabytes(),
    });
  }
  const usual = (name: keyof (typeof rounds)[number]) => median(rounds.map((round) => round[name]));
  return {
    cold: usual('cold'),
    warm: usual('warm'),
    longestWait: usual('longestWait'),
    megabytes: usual('megabytes'),
  };
}

const picture = await slidePicture();
const [usual, tenfold] = [await measure(40, picture), await measure(400, picture)];
const row = (name: string, key: keyof typeof usual, unit: string, target: string) => [
  name,
  ...[usual, tenfold].map((figures) => `${Math.round(figures[key])} ${unit}`),
  `${(tenfold[key] / usual[key]).toFixed(1)}×`,
  target,
];
printTable(
  ['Annotated printout', '40 slides, 2,000 strokes', '400 slides, 20,000 strokes', 'Grows', 'Target'],
  [
    row("First reply, the server's first drawing", 'cold', 'ms', 'under 1 s; at most 10×'),
    row('First reply, its second', 'warm', 'ms', 'under 1 s; at most 10×'),
    row('Peak memory of the server', 'megabytes', 'MB', 'under 400 MB; at most 10×'),
    row('Longest wait for `/health` meanwhile', 'longestWait', 'ms', ''),
  ],
);

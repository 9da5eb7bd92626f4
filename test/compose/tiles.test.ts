import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { drawReply } from '../../src/compose/draw.ts';
import { planPage } from '../../src/compose/plan.ts';
import type { Box } from '../../src/core/box.ts';
import { pictureLimits, tallestPicture } from '../../src/core/picture.ts';
import { pixelSize } from '../../src/ink/layout.ts';
import { brushes, inkml, tracesOf, writeWords } from '../ink/handwriting.ts';
import { drawReplies, look, painter } from '../ink/pixels.ts';
import { dash, floating, noise, outline, p, page, pictureStore, plain, printout, SLIDE } from './pages.ts';
import * as fc from '../support/fast-check.ts';

const red = await plain('red');
const blue = await plain('blue');
const allRed = async () => red;
const only = (color: string) => new Set([color]);

test('ink lies on a picture, which is shown whole and in its exact place', async () => {
  const html = page(floating('a', 200, 300, 400, 200));
  const { colorsAt, replies } = await look({ html, inkml: inkml([dash(380, 400)]) }, 'ink', allRed);
  assert.ok(colorsAt(400, 400).has('dark'));
  for (const [x, y] of [
    [202, 302],
    [597, 497],
  ] as const)
    assert.deepEqual(colorsAt(x, y), only('red'));
  for (const [x, y] of [
    [197, 400],
    [400, 503],
  ] as const)
    assert.deepEqual(colorsAt(x, y), only('white'));
  assert.deepEqual([replies[0]!.approximate, replies[0]!.note], [false, null]);
});

test('later pictures lie on earlier ones, and show them where they are transparent', async () => {
  const pictures = { back: red, front: blue, glass: await plain('#00000000') };
  const html = page(
    floating('back', 100, 200, 300, 200) +
      floating('front', 50, 100, 150, 150) +
      floating('glass', 50, 100, 400, 400),
  );
  const { colorsAt } = await look({ html, inkml: null }, 'page', async (id) => pictures[id]);
  assert.deepEqual([colorsAt(150, 220), colorsAt(300, 300)], [only('blue'), only('red')]);
});

test('a highlighter colours typed words and pictures without paling them', async () => {
  const html = page(outline(p('<b>MMMM</b>', '', 'font-size:20pt')) + floating('black', 200, 120, 100, 40));
  const ink = inkml([dash(40, 137, 'highlighter', 280)]);
  const { colorsAt, replies } = await look({ html, inkml: ink }, 'ink', () => plain('black'));
  assert.ok(colorsAt(70, 137, 6).has('dark'));
  assert.deepEqual([colorsAt(170, 137), colorsAt(250, 137)], [only('yellow'), only('dark')]);
  assert.match(replies[0]!.note!, /estimated/);
});

test('white ink shows on a dark slide', async () => {
  const ink = inkml([dash(300, 300)], { pen: { ...brushes.pen, color: '#FFFFFF' } });
  const { colorsAt } = await look({ html: page(printout(1)), inkml: ink }, 'ink', () => plain('#505050'));
  assert.ok(colorsAt(330, 300, 3).has('white'));
});

test('ink far from everything else is drawn as if it were alone', async () => {
  const ink = inkml(tracesOf(writeWords(60, { top: 1000 })));
  const store = pictureStore(() => red);
  const html = page(outline(p('Typed')) + floating('a', 48, 200, 400, 300), 'Title');
  assert.deepEqual(await drawReplies({ html, inkml: ink }, 'ink', store.fetch), await drawReplies(ink));
  assert.deepEqual(store.asked, []);
});

test('a title is drawn under a ring, but not under the handwriting that it was read from', async () => {
  const textsUnder = async (traces: string[]) => {
    const { tiles } = await planPage({ html: page('', 'A title'), inkml: inkml(traces) }, 'ink');
    return tiles[0]!.shapes.map((shape) => shape.kind === 'text' && shape.text);
  };
  assert.deepEqual(await textsUnder([dash(50, 45)]), ['A title']);
  assert.deepEqual(await textsUnder(tracesOf(writeWords(6, { top: 24 }))), []);
});

test('a marked slide has a tile with the notes beside it, and a reply fetches only its own slides', async () => {
  const marked = [1, 2, 5, 6, 9, 10, 11];
  const ink = inkml(
    marked.flatMap((at) => [dash(300, SLIDE.topOf(at) + 535), dash(1300, SLIDE.topOf(at) + 10)]),
  );
  const plan = await planPage({ html: page(printout(12)), inkml: ink }, 'ink');
  assert.deepEqual(
    plan.tiles.map(({ frame }) => [frame.top, frame.right > 1360]),
    marked.map((at) => [SLIDE.topOf(at) - 8, true]),
  );
  const store = pictureStore(() => red);
  const { tiles, nextTile } = await drawReply(plan, 1, painter, store.fetch);
  assert.deepEqual(
    store.asked,
    marked.slice(0, tiles.length).map((at) => `s${at}`),
  );
  assert.equal(nextTile, tiles.length + 1);
});

test('a picture that cannot be had, or is no picture, is a frame with a note, and the ink still comes', async () => {
  const photograph = await noise(300, 200);
  const store = pictureStore((id) => ({ s1: photograph.subarray(0, 12) })[id]);
  const ink = inkml([0, 1].map((at) => dash(300, SLIDE.topOf(at) + 200)));
  const { colorsAt, replies } = await look({ html: page(printout(2)), inkml: ink }, 'ink', store.fetch);
  assert.match(
    replies[0]!.note!,
    /tile 1, a labelled frame .* OneNote is busy.*tile 2, a labelled frame .* damaged/,
  );
  for (const top of [0, 1].map(SLIDE.topOf)) {
    assert.ok(colorsAt(330, top + 200).has('dark'));
    assert.deepEqual(colorsAt(600, top + 300), only('white'));
    assert.ok(colorsAt(600, top).size > 1 && colorsAt(80, top + 14, 5).size > 1);
  }
});

test('a picture that is cut off is shown as far as it goes, with a note', async () => {
  const whole = await noise(300, 200);
  const cut = async () => whole.subarray(0, whole.length / 2);
  const { colorsAt, replies } = await look({ html: page(printout(1)), inkml: null }, 'page', cut);
  assert.match(replies[0]!.note!, /tile 1 is cut off or damaged/);
  assert.doesNotMatch(replies[0]!.note!, /frame/);
  assert.notDeepEqual(colorsAt(600, SLIDE.topOf(0) + 60), only('white'));
});

test('the worst photographs fit into a reply', async () => {
  const photograph = await noise(1200, 675);
  const plan = await planPage({ html: page(printout(8)), inkml: null }, 'page');
  const { pictures } = await drawReply(plan, 1, painter, async () => photograph);
  assert.ok(pictures.length >= 4);
  assert.ok(pictures.reduce((sum, { bytes }) => sum + bytes.length, 0) <= pictureLimits.replyBytes);
});

test('a tile of very many pictures spends a bounded number of requests, and says so', async () => {
  const icons = Array.from({ length: 30 }, (_, at) => floating(`i${at}`, 48 + 30 * at, 120, 20, 20));
  const store = pictureStore(() => red);
  const [reply] = await drawReplies({ html: page(icons.join('')), inkml: null }, 'page', store.fetch);
  assert.equal(store.asked.length, 24);
  assert.match(reply!.note!, /at most 24 pictures/);
});

test('a region fills one picture, with its part of what lies there', async () => {
  const halves = await sharp(red).extend({ right: 64, background: 'blue' }).toBuffer();
  const region = { left: 280, top: 200, right: 320, bottom: 230 };
  const html = page(floating('a', 100, 100, 400, 300));
  const { tiles, colorsAt } = await look(
    { html, inkml: inkml([dash(270, 225)]) },
    region,
    async () => halves,
  );
  assert.deepEqual(
    tiles.map(({ left, top, width, height }) => [left, top, width, height]),
    [[280, 200, 40, 30]],
  );
  assert.ok(tiles[0]!.info.width > 1200);
  assert.deepEqual(
    [colorsAt(285, 210), colorsAt(315, 210), colorsAt(300, 225, 0.2)],
    ['red', 'blue', 'dark'].map(only),
  );
});

test('a script that the fonts lack keeps its room as boxes and gets a note; other scripts are drawn', async () => {
  const draw = async (text: string) =>
    (await drawReplies({ html: page(outline(p(text))), inkml: null }, 'page'))[0]!;
  const [han, otherHan, hebrew, known] = await Promise.all(
    ['漢字 end', '日本 end', 'שלום', 'Șîă Ωж → ∈ ≤'].map(draw),
  );
  assert.deepEqual(han!.pictures, otherHan!.pictures);
  assert.ok(han!.tiles[0]!.width > (await draw('end')).tiles[0]!.width + 29);
  assert.match(han!.note!, /lack \(such as 漢 字\)/);
  assert.match(hebrew!.note!, /lack/);
  assert.doesNotMatch(known!.note!, /lack/);
});

test('damaged ink does not cost the view of the page, and an empty page has no tile', async () => {
  const [damaged] = await drawReplies({ html: page(outline(p('Typed'))), inkml: '<ink><trace>x' }, 'page');
  assert.deepEqual([damaged!.tileCount, /handwriting is damaged/.test(damaged!.note!)], [1, true]);
  const [empty] = await drawReplies({ html: page(outline('<br />')), inkml: null }, 'page');
  assert.deepEqual([empty!.tileCount, empty!.note], [0, 'The page is empty.']);
});

test('on a page with too much text to set, the ink still comes', async () => {
  const [reply] = await drawReplies({
    html: page(outline(p('word '.repeat(1_100_000)))),
    inkml: inkml([dash(50, 130)]),
  });
  assert.deepEqual([reply!.pictures.length, /limit of 5 MB/.test(reply!.note!)], [1, true]);
});

test("nothing in a page's text or styles reaches the drawing as markup", async () => {
  const style = 'color:red&quot;/&gt;&lt;image;background-color:url(#a);font-size:1e9pt;margin-left:1e30px';
  const [reply] = await drawReplies(
    { html: page(outline(p('&lt;/svg&gt; &amp;', '', style))), inkml: null },
    'page',
  );
  assert.equal((await sharp(reply!.pictures[0]!.bytes).metadata()).format, 'png');
});

test('whatever is on a page, all of it is in tiles that no model rescales', async () => {
  const number = (min: number, max: number) => fc.integer({ min, max });
  const place = [number(-200, 2500), number(0, 3000)] as const;
  const holds = (frame: Box, x: number, y: number) =>
    frame.left <= x && x <= frame.right && frame.top <= y && y <= frame.bottom;
  const property = fc.asyncProperty(
    fc.array(fc.tuple(...place, number(1, 2500), number(1, 2500)), { maxLength: 5 }),
    fc.array(fc.tuple(...place, number(40, 2000), number(8, 72)), { maxLength: 3 }),
    fc.array(fc.tuple(...place, number(1, 900)), { maxLength: 30 }),
    fc.constantFrom('ink' as const, 'page' as const),
    async (pictures, texts, dashes, view) => {
      const html = page(
        pictures.map((box, at) => floating(`p${at}`, ...box)).join('') +
          texts
            .map(([left, top, width, size]) =>
              outline(p('word '.repeat(40), '', `font-size:${size}pt`), { left, top, width }),
            )
            .join(''),
      );
      const ink = inkml(dashes.map(([x, y, length]) => dash(x, y, 'pen', length)));
      const frames = (await planPage({ html, inkml: ink }, view)).tiles.map(({ frame }) => frame);
      for (const frame of frames) {
        const { width, height } = pixelSize(frame);
        assert.ok(width <= pictureLimits.edgePixels && height <= tallestPicture(width) && frame.scale > 0.95);
      }
      const points = [
        ...dashes.flatMap(([x, y, length]) => [
          [x, y],
          [x + length, y],
        ]),
        ...(view === 'page' ? pictures : []).flatMap(([x, y, w, h]) => [
          [x, y],
          [x + w / 2, y + h / 2],
          [x + w, y + h],
        ]),
      ];
      for (const [x, y] of points)
        assert.ok(
          frames.some((frame) => holds(frame, x!, y!)),
          `${x}, ${y}`,
        );
    },
  );
  await fc.assert(property, { numRuns: 100, seed: 1 });
});

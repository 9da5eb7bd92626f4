import assert from 'node:assert/strict';
import { test } from 'node:test';
import { around, heightOf, overlap, widthOf, type Box } from '../../src/core/box.ts';
import { planPage } from '../../src/compose/plan.ts';
import { tilesFrom } from '../../src/compose/reply.ts';
import { planDrawing } from '../../src/ink/drawing.ts';
import { inkml, trace, tracesOf, writeWords, type Point, type Word } from './handwriting.ts';
import { drawReplies, look } from './pixels.ts';
import * as fc from '../support/fast-check.ts';

const framesOf = (traces: string[]) => planDrawing(inkml(traces)).tiles.map(({ frame }) => frame);
const boxOf = (points: Point[]) => around(points.map(([x, y]) => ({ left: x, top: y, right: x, bottom: y })));
const wordBox = ({ strokes }: Word) => boxOf(strokes.flat());
const holds = (outer: Box, inner: Box) =>
  outer.left <= inner.left &&
  outer.top <= inner.top &&
  outer.right >= inner.right &&
  outer.bottom >= inner.bottom;

function assertNeverRescaled(width: number, height: number) {
  assert.ok(
    Math.max(width, height) <= 1568 && Math.ceil(width / 28) * Math.ceil(height / 28) <= 1568,
    `${width} × ${height}`,
  );
}

test('a long page is cut between lines, even along a margin rule, and each word is in one tile', () => {
  const words = writeWords(2500, { lineHeight: 60 });
  const frames = framesOf([
    ...tracesOf(words),
    trace([
      [30, 100],
      [30, 3600],
    ]),
  ]);
  const homes = words.map((word) => frames.findIndex((frame) => holds(frame, wordBox(word))));
  assert.deepEqual(
    homes,
    homes.toSorted((a, b) => a - b),
  );
  assert.deepEqual([...new Set(homes)], [0, 1, 2, 3, 4, 5]);
  for (const word of words) assert.equal(frames.filter((frame) => overlap(frame, wordBox(word))).length, 1);
});

test('lines that touch are each whole in some tile', () => {
  const words = writeWords(3000, { lineHeight: 26 });
  const frames = framesOf(tracesOf(words));
  assert.ok(frames.length > 1);
  for (const line of Map.groupBy(words, (word) => word.line).values()) {
    assert.ok(frames.some((frame) => holds(frame, around(line.map(wordBox)))));
  }
});

test('lines wider than a tile run on through neighbouring tiles, with no word cut in all of them', async () => {
  const words = writeWords(2200, { width: 2000 });
  const frames = framesOf(tracesOf(words));
  for (const line of Map.groupBy(words, (word) => word.line).values()) {
    const homes = line.map((word) => frames.findIndex((frame) => holds(frame, wordBox(word))));
    assert.deepEqual(
      homes,
      homes.toSorted((a, b) => a - b),
    );
    const [left, right, ...more] = [...new Set(homes)].map((home) => frames[home]);
    assert.deepEqual(
      [right?.top, right?.scale, right?.continuesRow, more],
      [left?.top, left?.scale, true, []],
    );
  }
  const [reply] = await drawReplies(inkml(tracesOf(words)));
  assert.match(reply?.note ?? '', /^Tiles 1-2, 3-4, and 5-6 lie side by side/);
});

test('writing that was done zoomed in is drawn zoomed in, in tiles that no model rescales', () => {
  const strokes = writeWords(2000, { width: 2400 }).flatMap((word) => word.strokes);
  const frames = framesOf(strokes.map((points) => trace(points.map(([x, y]) => [x / 4, y / 4]))));
  assert.deepEqual(new Set(frames.map(({ scale }) => scale)), new Set([2.5]));
  for (const frame of frames)
    assertNeverRescaled(Math.ceil(widthOf(frame) * 2.5), Math.ceil(heightOf(frame) * 2.5));
});

test('two columns are read one after the other', () => {
  const columns = [0, 1200].flatMap((left) => tracesOf(writeWords(1200, { left, width: 800 })));
  assert.deepEqual(
    framesOf(columns).map(({ left }) => left > 1000),
    [false, false, true, true],
  );
});

test('one far-away stroke costs one more tile and nothing else', () => {
  const page = tracesOf(writeWords(900));
  const before = framesOf(page);
  for (const [x, y] of [
    [500, 5e4],
    [5e4, 400],
    [-5e6, -5e6],
    [8e7, 8e7],
  ] as const) {
    const after = framesOf([
      ...page,
      trace([
        [x, y],
        [x + 10, y + 10],
      ]),
    ]);
    assert.equal(after.length, before.length + 1);
    assert.deepEqual(
      after.filter((frame) => !overlap(frame, boxOf([[x, y]]))),
      before,
    );
  }
});

test('the blank inside of a large frame costs no tile, and its sides are drawn', async () => {
  const square = [
    trace([
      [0, 0],
      [4000, 0],
      [4000, 4000],
      [0, 4000],
      [0, 0],
    ]),
  ];
  assert.ok(
    !framesOf(square).some((frame) =>
      overlap(
        frame,
        boxOf([
          [1500, 1500],
          [2500, 2500],
        ]),
      ),
    ),
  );
  const { colorsAt } = await look(inkml(square));
  for (let along = 0; along <= 4000; along += 50) {
    assert.ok(colorsAt(along, 4000).has('dark') && colorsAt(4000, along).has('dark'));
  }
});

test('whatever is drawn, every point is in a tile that no model rescales', async () => {
  const place = fc.integer({ min: -3000, max: 3000 });
  const stroke = fc.tuple(
    place,
    place,
    fc.constantFrom(0.01, 0.06, 0.13, 1),
    fc.array(fc.tuple(place, place), { maxLength: 3 }),
  );
  await fc.assert(
    fc.property(
      fc.array(stroke, { minLength: 1, maxLength: 150, size: 'max' }),
      fc.constantFrom('pen', 'highlighter'),
      (shapes, brush) => {
        const strokes = shapes.map(([x, y, size, rest]): Point[] => [
          [x, y],
          ...rest.map(([dx, dy]): Point => [x + dx * size, y + dy * size]),
        ]);
        const frames = framesOf(strokes.map((points) => trace(points, brush)));
        for (const frame of frames) {
          assert.ok(frame.scale >= 1.25);
          assertNeverRescaled(
            Math.ceil(widthOf(frame) * frame.scale),
            Math.ceil(heightOf(frame) * frame.scale),
          );
        }
        for (const point of strokes.flat()) assert.ok(frames.some((frame) => holds(frame, boxOf([point]))));
      },
    ),
    { numRuns: 150 },
  );
});

test('a reply holds six tiles, and the next goes on from there', async () => {
  const ink = inkml(
    Array.from({ length: 8 }, (_, at) =>
      trace([
        [0, at * 2000],
        [50, at * 2000],
      ]),
    ),
  );
  const replies = await drawReplies(ink);
  assert.deepEqual(
    replies.map(({ tiles, tileCount, nextTile, note }) => [
      tiles.map(({ index }) => index).join(''),
      tileCount,
      nextTile,
      note,
    ]),
    [
      ['123456', 8, 7, null],
      ['78', 8, null, null],
    ],
  );
  const plan = await planPage({ html: null, inkml: ink }, 'ink');
  assert.throws(() => tilesFrom(plan, 9), { code: 'bad_input' });
});

test('crowded tiles come fewer at a time, to stay under 700 KB', async () => {
  const { replies, tiles } = await look(inkml(tracesOf(writeWords(8000, { lineHeight: 22 }))));
  assert.ok(replies[0]!.tiles.length < 6 && replies[0]!.nextTile !== null);
  for (const { pictures } of replies) {
    assert.ok(pictures.map(({ bytes }) => Buffer.from(bytes).toString('base64')).join('').length < 700_000);
  }
  for (const { info, width } of tiles) {
    assertNeverRescaled(info.width, info.height);
    assert.ok(info.width >= 1.25 * width);
  }
});

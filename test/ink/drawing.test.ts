import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { planDrawing } from '../../src/ink/drawing.ts';
import { inkExtent } from '../../src/ink/extent.ts';
import { readInk } from '../../src/ink/strokes.ts';
import { summarizeInk } from '../../src/ink/summary.ts';
import { needsSamples, readSample } from '../support/samples.ts';
import { brushes, inkml, trace } from './handwriting.ts';
import { look } from './pixels.ts';

const cases = new URL('../fixtures/cases/', import.meta.url);
const readCase = (file: string) => JSON.parse(readFileSync(new URL(file, cases), 'utf8'));
const pixels = (himetric: number) => (himetric * 96) / 2540;
const line = (y: number, brush?: string) =>
  trace(
    [
      [100, y],
      [300, y],
    ],
    brush,
  );

for (const file of readdirSync(cases).filter((name) => name.endsWith('.json'))) {
  const { inkml: ink, expect } = readCase(file);
  if (expect.strokes === undefined) continue;
  test(`${file} has ${expect.strokes} strokes`, () => {
    assert.equal(summarizeInk(ink)?.strokes ?? 0, expect.strokes);
    const drawing = planDrawing(ink);
    assert.deepEqual(
      [drawing.strokeCount, drawing.tiles.length, drawing.warnings],
      [expect.strokes, Math.sign(expect.strokes), []],
    );
  });
}

test('a word shows through the highlighter drawn over it, and both kinds of dot show', async () => {
  const { colorsAt } = await look(readCase('ink-highlighter-and-dots.json').inkml);
  assert.ok(colorsAt(pixels(1800), pixels(5450)).has('dark'), 'the stem of the T');
  assert.deepEqual(colorsAt(pixels(2200), pixels(5450)), new Set(['yellow']), 'between T and A');
  assert.ok(colorsAt(pixels(4500), pixels(5150)).has('dark'), 'the dot of the i');
  assert.ok(colorsAt(pixels(5100), pixels(5900)).has('dark'), 'the full stop');
});

test('two formats and negative coordinates give both words whole, each in its place and colour', async () => {
  const ink = readCase('ink-two-formats-negative-coordinates.json').inkml;
  const { colorsAt } = await look(ink);
  assert.ok(colorsAt(pixels(-1800), pixels(-375)).has('blue'));
  const { strokes, points } = readInk(ink);
  for (const { start, end, box } of strokes) {
    for (let at = start; at < end; at += 2) {
      assert.ok(colorsAt(points[at]!, points[at + 1]!).has(box.top < 20 ? 'blue' : 'red'));
    }
  }
});

test('a brush is as wide as the larger side of its tip', async () => {
  const { colorsAt } = await look(inkml([line(100, 'highlighter'), line(200)]));
  const half = pixels(brushes.highlighter.height) / 2;
  assert.deepEqual(colorsAt(200, 100 + half - 2), new Set(['yellow']));
  assert.deepEqual(colorsAt(200, 100 + half + 2), new Set(['white']));
  assert.deepEqual(colorsAt(200, 197), new Set(['white']));
});

test('pens cover each other in the order of drawing', async () => {
  const palette = { blue: { width: 200, color: '#0000FF' }, red: { width: 200, color: '#FF0000' } };
  const { colorsAt } = await look(
    inkml([line(50, 'blue'), line(50, 'red'), line(90, 'red'), line(90, 'blue')], palette),
  );
  assert.deepEqual([colorsAt(200, 50), colorsAt(200, 90)], [new Set(['red']), new Set(['blue'])]);
});

test('white, near-white and all but transparent ink can be seen', async () => {
  const palette = {
    white: { width: 70, color: '#FFFFFF' },
    cream: { width: 70, color: '#F8F4EC' },
    ghost: { width: 70, color: '#000000', transparency: 1 },
  };
  const { colorsAt } = await look(inkml([line(20, 'white'), line(40, 'cream'), line(60, 'ghost')], palette));
  for (const y of [20, 40, 60]) assert.ok(colorsAt(200, y).has('dark'));
});

test('a dark highlighter stays lighter than the writing on it', async () => {
  const palette = { ...brushes, highlighter: { ...brushes.highlighter, color: '#000040' } };
  const { colorsAt } = await look(inkml([line(100), line(100, 'highlighter')], palette));
  assert.ok(colorsAt(200, 100).has('dark'));
  assert.deepEqual([...colorsAt(200, 107)], ['other']);
});

test('a colour cannot add to the SVG', async () => {
  const palette = { odd: { width: 70, color: 'red&quot;/>&lt;image href=&quot;x' } };
  assert.ok((await look(inkml([line(20, 'odd')], palette))).colorsAt(200, 20).has('dark'));
});

test('hundreds of colours fit the palette', async () => {
  const colors = Array.from(
    { length: 512 },
    (_, at) => `#${((at * 0x9e3779) & 0xffffff).toString(16).padStart(6, '0')}`,
  );
  const palette = Object.fromEntries(
    ['#0000ff', ...colors].map((color, at) => [`b${at}`, { width: 100, color }]),
  );
  const strokes = colors.map((_, at) =>
    trace(
      [
        [400 + at, 0],
        [400 + at, 50],
      ],
      `b${at + 1}`,
    ),
  );
  assert.deepEqual(
    (await look(inkml([...strokes, line(20, 'b0')], palette))).colorsAt(200, 20, 0),
    new Set(['blue']),
  );
});

test('the boxes of strokes are in page pixels and include the brush', () => {
  const ink = inkml(
    [
      trace(
        [
          [96, 192],
          [192, 288],
        ],
        'broad',
      ),
    ],
    { broad: { width: 635 } },
  );
  assert.deepEqual(
    inkExtent(ink).boxes.map((box) => Object.values(box).map(Math.round)),
    [[84, 180, 204, 300]],
  );
});

const samples = {
  'graph-pen-and-highlighter': 11,
  'onenote-web-pressure': 6,
  'onenote-desktop-three-contexts': 555,
  'onenote-desktop-highlighter': 1,
  'windows-journal': 116,
  'office-this-is-a-test': 13,
  'powerpoint-quick-brown-fox': 9,
  'w3c-hello': 5,
  'w3c-differences-intermittent': 1,
  'crohme-inequality': 46,
  'crohme-tan': 16,
  'mathwriting-probability': 13,
};
const sample = (name: string) => readSample(`inkml/${name}.inkml`).toString();

for (const [name, count] of Object.entries(samples)) {
  test(`the sample ${name} shows its ${count} strokes`, needsSamples, async () => {
    const ink = sample(name);
    assert.equal(summarizeInk(ink)?.strokes, count);
    assert.deepEqual(planDrawing(ink).warnings, []);
    const { tiles, colorsAt } = await look(ink);
    if (count < 500) assert.equal(tiles.length, 1);
    const { strokes, points } = readInk(ink);
    assert.equal(strokes.length, count);
    for (const at of strokes.flatMap(({ start, end }) => [start, end - 2])) {
      assert.ok(colorsAt(points[at]!, points[at + 1]!, 2).difference(new Set(['white'])).size > 0);
    }
  });
}

test("Office ink has the size that its recogniser gives it, and the recogniser's words", needsSamples, () => {
  const ink = sample('office-this-is-a-test');
  assert.deepEqual(summarizeInk(ink)?.words, ['This', 'is', 'a', 'test', 'Blue']);
  const boxes = inkExtent(ink).boxes;
  const width = Math.max(...boxes.map(({ right }) => right)) - Math.min(...boxes.map(({ left }) => left));
  assert.ok(Math.abs(width - pixels(14434 - 971)) < 20);
});

test('a desktop highlighter, which names no raster operation, is translucent', needsSamples, () => {
  const { brush } = readInk(sample('onenote-desktop-highlighter')).strokes[0]!;
  assert.deepEqual([brush.highlighter, brush.opacity.toFixed(1), Math.round(brush.width)], [true, '0.5', 19]);
});

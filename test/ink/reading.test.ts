import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { Worker } from 'node:worker_threads';
import { formatFrom } from '../../src/ink/format.ts';
import { readInk } from '../../src/ink/strokes.ts';
import { summarizeInk } from '../../src/ink/summary.ts';
import { mostPoints, scanValues } from '../../src/ink/values.ts';
import { inkml, rawTrace, type Point } from './handwriting.ts';
import * as fc from '../support/fast-check.ts';

function scan(text: string) {
  const out = new Float64Array(2 * mostPoints(text));
  const { end, damaged } = scanValues(text, formatFrom(), out, 0);
  assert.ok(end <= out.length);
  return { values: out.subarray(0, end).join(' '), damaged };
}

/** Each stroke's points, back in himetric. */
function pointsOf(xml: string) {
  const { strokes, points, damagedTraces, whole } = readInk(xml);
  assert.deepEqual({ damagedTraces, whole }, { damagedTraces: 0, whole: true });
  return strokes.map(({ start, end }) =>
    Array.from(points.subarray(start, end), (value) => Math.round((value * 2540) / 96) + 0),
  );
}

const channels = (...names: string[]) =>
  names.map((name) => `<channel name="${name}" units="himetric"/>`).join('');
const XY = `<traceFormat>${channels('X', 'Y')}</traceFormat>`;

for (const [text, values] of [
  [
    `1125 18432,'23'43,"7"-8,3-5,7 -3,6 2,6 8,3 6 T,2 4*T,3 6,3-6 F F`,
    '1125 18432 1148 18475 1178 18510 1211 18540 1251 18567 1297 18596 1349 18633 1404 18676 1461 18723 1521 18776 1584 18823',
  ],
  [`0 0,'1'2,**,!7 *`, '0 0 1 2 2 4 7 6'],
  [`0 5,"1 *,* *`, '0 5 1 5 3 5'],
  ['1.5.5,+2 -1e2,#1F -#a', '1.5 0.5 2 -100 31 -10'],
  ['1 2,? 3,4 5 ?', '1 2 4 5'],
  ['\r\n 1\t2 ,\n3\n4,\n', '1 2 3 4'],
] as const) {
  test(`the values ${JSON.stringify(text)} are decoded`, () =>
    assert.deepEqual(scan(text), { values, damaged: false }));
}

test('a fault keeps the points before it', () => {
  for (const rest of ['3', '3 x', '- 4', 'T 4', '3 1e999', '3 é', '3 Ĵ', 'NaN NaN', '. .']) {
    assert.deepEqual(scan(`1 2,${rest},5 6`), { values: '1 2', damaged: true }, rest);
  }
});

test('any text scans to finite points, in no more room than was reserved', async () => {
  const unit = fc.constantFrom(
    ...Array.from(`0123456789,,,   --+.eE'"!*?#TFxé\0😀`),
    '1e308',
    '9'.repeat(400),
    '1 1,',
    '**,',
  );
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 60 }), (text) =>
      assert.doesNotMatch(scan(text).values, /NaN|Infinity/),
    ),
    { numRuns: 20_000, plugins: [fc.interruptAfterTimeLimit(5000)] },
  );
});

test('long runs of any characters scan within a cap on time and memory', async () => {
  // In a thread, since only from outside can a scan that never ends be stopped.
  const fuzzer = new Worker(new URL('fuzz-values.ts', import.meta.url), {
    resourceLimits: { maxOldGenerationSizeMb: 64 },
  });
  try {
    assert.deepEqual(await once(fuzzer, 'exit', { signal: AbortSignal.timeout(60_000) }), [0]);
  } finally {
    await fuzzer.terminate();
  }
});

const coordinate = fc.integer({ min: -50_000, max: 50_000 });
const mode = fc.constantFrom('!', "'", '"');
const encodedStroke = fc.record({
  points: fc.array(
    fc.record({
      point: fc.tuple(coordinate, coordinate),
      modes: fc.tuple(mode, mode),
      still: fc.boolean(),
      flag: fc.constantFrom('', ' T', '*'),
    }),
    { minLength: 1, maxLength: 12 },
  ),
  order: fc.shuffledSubarray(['X', 'Y', 'F', 'OA'], { minLength: 4 }),
  space: fc.constantFrom(' ', '\n\t', '  '),
  terse: fc.boolean(),
  unit: fc.constantFrom('himetric', 'per cm', 'per mm'),
  contextOn: fc.constantFrom('trace', 'group', 'stream'),
  wrapping: fc.constantFrom('plain', 'cdata', 'entities', 'comment'),
  depth: fc.nat(3),
});
type EncodedStroke = typeof encodedStroke extends fc.Arbitrary<infer T> ? T : never;

function pathOf({ points }: EncodedStroke) {
  const path: Point[] = [];
  for (const { point, still } of points) path.push(still ? (path.at(-1) ?? point) : point);
  return path;
}

function encodeValues(stroke: EncodedStroke) {
  const path = pathOf(stroke);
  const current = ['!', '!'];
  const value = (at: number, axis: 0 | 1, as: string): number => {
    if (as === '!') return path[at]![axis];
    const lower = as === '"' ? "'" : '!';
    return value(at, axis, lower) - value(at - 1, axis, lower);
  };
  const written = stroke.points.map(({ modes, flag }, at) => {
    const tokens = stroke.order.map((name) => {
      if (name !== 'X' && name !== 'Y') return String(at * 7);
      const axis = name === 'X' ? 0 : 1;
      const as = at >= 2 || (at === 1 && modes[axis] === "'") ? modes[axis] : '!';
      const prefix = stroke.terse && current[axis] === as ? '' : as;
      current[axis] = as;
      const repeats = stroke.terse && at > 2 && value(at, axis, as) === value(at - 1, axis, as);
      return prefix + (repeats ? '*' : value(at, axis, as));
    });
    return (
      tokens.map((token) => (stroke.terse && /^\D/.test(token) ? token : stroke.space + token)).join('') +
      flag
    );
  });
  const text = written.join(',');
  return {
    plain: text,
    cdata: `<![CDATA[${text}]]>`,
    entities: text.replaceAll('"', '&quot;').replaceAll("'", '&#39;'),
    comment: `${text}<!-- 1 2 -->`,
  }[stroke.wrapping];
}

function encode(stroke: EncodedStroke, index: number) {
  const resolution = {
    himetric: '"1" units="1/himetric"',
    'per cm': '"1000" units="1/cm"',
    'per mm': '"100" units="1/mm"',
  }[stroke.unit];
  const properties = ['X', 'Y'].map(
    (name) => `<channelProperty channel="${name}" name="resolution" value=${resolution}/>`,
  );
  const source = `<inkSource><traceFormat>${channels(...stroke.order)}<intermittentChannels>${channels('B')}</intermittentChannels></traceFormat>
    <channelProperties>${properties.join('')}</channelProperties></inkSource>`;
  const reference = (place: string) => (stroke.contextOn === place ? ` contextRef="#c${index}"` : '');
  const element = `<trace${reference('trace')}>${encodeValues(stroke)}</trace>`;
  return `<definitions><context xml:id="c${index}">${source}</context></definitions><context${reference('stream')}/>
    <traceGroup${reference('group')}>${'<traceGroup>'.repeat(stroke.depth)}${element}${'</traceGroup>'.repeat(stroke.depth)}</traceGroup>`;
}

test('any encoding of the same strokes gives the same points', async () => {
  await fc.assert(
    fc.property(
      fc.array(encodedStroke, { minLength: 1, maxLength: 4 }),
      fc.boolean(),
      fc.constantFrom('', 'inkml:', 'i:'),
      (strokes, rootEach, prefix) => {
        const xml = `<ink>${strokes.map(encode).join(rootEach ? '</ink><ink>' : '')}</ink>`.replace(
          /<\/?(?=[a-z])/g,
          `$&${prefix}`,
        );
        assert.deepEqual(
          pointsOf(xml),
          strokes.map((stroke) => pathOf(stroke).flat()),
        );
      },
    ),
    { numRuns: 500 },
  );
});

test('lengths in any unit land on the same page pixel', () => {
  for (const [units, inch] of Object.entries({ in: 1, cm: 2.54, mm: 25.4, pt: 72, m: 0.0254 })) {
    const format = XY.replaceAll('himetric', units);
    assert.deepEqual(pointsOf(`<ink>${format}<trace>${inch} ${-inch}</trace></ink>`), [[2540, -2540]]);
  }
});

test('an axis that points up is turned over', () => {
  assert.deepEqual(pointsOf(`<ink>${XY.replace('"Y"', '"Y" orientation="-ve"')}<trace>1 2</trace></ink>`), [
    [1, -2],
  ]);
});

test('ink without units gets one legible size, however it is scaled', () => {
  for (const size of [0.001, 1, 1e6]) {
    const { box } = readInk(`<ink><trace>0 0,${size} ${size}</trace></ink>`).strokes[0]!;
    assert.equal(Math.floor(box.bottom - box.top), 23);
  }
});

test('hovering, empty, commented and merely defined traces are not strokes', () => {
  const xml = `<ink>${XY}<definitions><trace>1 1</trace></definitions><trace type='penUp'>2 2</trace><trace/><trace> </trace>
    <!-- <trace>3 3</trace> --><trace type="penDown">4 4</trace><traceGroup><traceView traceDataRef="a"/></traceGroup></ink>`;
  assert.deepEqual(pointsOf(xml), [[4, 4]]);
  assert.equal(summarizeInk(xml)?.strokes, 1);
});

test('brushes are inherited from contexts, groups and other brushes, and each root has its own', () => {
  const brush = (id: string, name: string, value: string, more = '') =>
    `<brush xml:id="${id}" ${more}><brushProperty name="${name}" value="${value}"/></brush>`;
  const xml = `<ink><definitions>${brush('a', 'color', '#110000')}${brush('b', 'width', '2540', 'brushRef="#a"')}
      <context xml:id="c" brushRef="#b" contextRef="#c"/></definitions>
      <trace contextRef="#c">1 1</trace><traceGroup brushRef="#a"><trace>1 1</trace></traceGroup><trace brushRef="#gone">1 1</trace></ink>
    <ink><trace brushRef="#a">1 1</trace><definitions>${brush('a', 'color', '#220000', 'brushRef="#a"')}</definitions></ink>`;
  assert.deepEqual(
    readInk(xml).strokes.map(({ brush: { color, width } }) => `${color} ${width}`),
    ['#110000 96', '#110000 1.5', '#000000 1.5', '#220000 1.5'],
  );
});

test("the version, which transcripts are stored under, depends on the strokes' points alone", () => {
  const versionOf = (...traces: string[]) =>
    summarizeInk(`<ink>${traces.map((trace) => `<trace>${trace}</trace>`).join('')}</ink>`)!.version;
  const version = versionOf('10 0, 20 20');
  for (const same of ['10 0,20 20', '\n 10\t0 ,\r\n 20  20 ', '10.0 -0, 2e1 +20', "10 0, '10'20"])
    assert.equal(versionOf(same), version, same);
  for (const other of [['10 0, 20 21'], ['10 0', '20 20'], ['20 20, 10 0']])
    assert.notEqual(versionOf(...other), version);
});

test('the version of format 1 is still worked out as it was', () => {
  // printf '1 2 3, 4 5 6\n7 8 9\n' | sha256sum
  const ink = summarizeInk(inkml([rawTrace(' 1 2\t3,\r\n 4  5 6'), rawTrace('7 8 9')]));
  assert.partialDeepStrictEqual(ink, { format1Version: '1995f187f8fa635a851187d9', strokes: 2, words: [] });
});

test('a page without strokes has no summary', () => {
  for (const xml of [null, '', '\r\n', '<ink/>', '<?xml version="1.0"?><i:ink xmlns:i="x" />\n', inkml([])])
    assert.equal(summarizeInk(xml), null);
});

test("only a recogniser's best reading of each word is passed on", () => {
  const reading = (word: string, confidence: number) =>
    `<emma:interpretation emma:confidence="${confidence}"><emma:literal>${word}</emma:literal></emma:interpretation>`;
  const group = (readings: string) =>
    `<traceGroup><annotationXML><emma:emma><emma:one-of>${readings}</emma:one-of></emma:emma></annotationXML><trace>1 1</trace></traceGroup>`;
  const xml = `<ink>${group(reading('RED', 0) + reading('R&amp;D', 1))}${group(reading('007', 0) + reading('oo7', 0))}</ink>`;
  assert.deepEqual(summarizeInk(xml)?.words, ['R&D', '007']);
});

test("values in Graph's plain form, or nearly so, read as they do after a tab", () => {
  const unit = fc.constantFrom('1 2,', ' 30 -4 5,', '-0 7', '6', ' ', ',', '-', '.', '600000000000');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 5 }), (text) => assert.deepEqual(scan(text), scan(`\t${text}`))),
    { numRuns: 5000 },
  );
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isFailure } from '../../src/core/failure.ts';
import { planDrawing } from '../../src/ink/drawing.ts';
import { summarizeInk } from '../../src/ink/summary.ts';
import { inkml, rawTrace } from './handwriting.ts';
import { drawReplies } from './pixels.ts';
import * as fc from '../support/fast-check.ts';

const good = rawTrace('1000 1000 1, 2000 2000 1');

test('a damaged stroke is counted in a note, and the others are drawn', async () => {
  const [reply] = await drawReplies(
    inkml([good, rawTrace('secret words'), rawTrace('1 1 1, 900 900 1, oops')]),
  );
  assert.deepEqual(
    [reply?.strokes, reply?.pictures.length, reply?.note],
    [2, 1, '2 strokes are damaged, and shown in part or not at all.'],
  );
});

test('ink cut off anywhere keeps its whole strokes and never passes for complete', () => {
  const xml = inkml([good, good, good]);
  for (let length = 1; length < xml.length; length++) {
    const cut = xml.slice(0, length);
    const wholeStrokes = cut.split(good).length - 1;
    assert.equal(summarizeInk(cut)?.strokes, wholeStrokes);
    if (wholeStrokes === 0) assert.throws(() => planDrawing(cut), { code: 'unreadable' });
    else assert.match(planDrawing(cut).warnings.join(), /cut short/);
  }
});

test('wholly damaged ink is not mistaken for none, and its failure does not quote it', () => {
  for (const xml of ['secret', '<html>secret</html>', '<ink><secret', inkml([rawTrace('secret')])]) {
    assert.notEqual(summarizeInk(xml), null);
    assert.throws(
      () => planDrawing(xml),
      (error) => isFailure(error, 'unreadable') && !error.message.includes('secret'),
    );
  }
});

test('nesting is refused past 200 levels', () => {
  const nested = (levels: number) =>
    `<ink>${'<traceGroup>'.repeat(levels - 1)}<trace>1 1</trace>${'</traceGroup>'.repeat(levels - 1)}</ink>`;
  assert.equal(planDrawing(nested(200)).strokeCount, 1);
  for (const levels of [201, 100_000]) {
    assert.throws(() => planDrawing(nested(levels)), { code: 'too_large', message: /200 levels/ });
    assert.equal(summarizeInk(nested(levels))?.strokes, 0);
  }
});

test('a pen with more than 100 channels or properties is refused', () => {
  const definitions = [
    (count: number) => `<traceFormat>${'<channel name="F"/>'.repeat(count)}</traceFormat>`,
    (count: number) => `<brush>${'<brushProperty name="tip"/>'.repeat(count)}</brush>`,
    (count: number) =>
      `<inkSource><channelProperties>${'<channelProperty/>'.repeat(count)}</channelProperties></inkSource>`,
  ];
  for (const definition of definitions) {
    const ink = (count: number) => `<ink><context>${definition(count)}</context><trace>1 1</trace></ink>`;
    assert.equal(planDrawing(ink(100)).strokeCount, 1);
    assert.throws(() => planDrawing(ink(101)), { code: 'too_large', message: /100 channels or properties/ });
  }
});

test('declared entities are not expanded', () => {
  const xml = `<!DOCTYPE ink [<!ENTITY a "5 5,"><!ENTITY b "&a;&a;">]>
    <ink><trace>1 1,&b;</trace><annotationXML><literal>&a;</literal></annotationXML></ink>`;
  assert.deepEqual(summarizeInk(xml)?.words, ['&a;']);
  assert.match(planDrawing(xml).warnings.join(), /1 stroke is damaged/);
});

test('a jump across the world costs a tile at each end', async () => {
  const [reply] = await drawReplies(inkml([rawTrace('0 0 0, 2147483647 2147483647 0')]));
  assert.deepEqual(
    [reply?.tileCount, reply?.note],
    [2, 'Some strokes are implausibly long and are shown only in part.'],
  );
});

test('coordinates beyond any page are damage', () => {
  const { tiles, warnings } = planDrawing(inkml([good, rawTrace('9e10 0 0'), rawTrace('1e300 1e300 0')]));
  assert.deepEqual(
    [tiles.length, warnings],
    [1, ['2 strokes are damaged, and shown in part or not at all.']],
  );
});

test('scattered dots and endless zigzags stop at the limit of tiles, and say so', () => {
  const dots = Array.from({ length: 5000 }, (_, at) => rawTrace(`${at * 1e5} ${at * 1e5} 0`));
  const zigzag = Array.from({ length: 5000 }, (_, at) => `${(at % 2) * 4e5} ${at * 2e4} 0`).join();
  for (const traces of [dots, [rawTrace(zigzag)]]) {
    const { tiles, warnings } = planDrawing(inkml(traces));
    assert.ok(tiles.length <= 500);
    assert.match(warnings.join(), /limit of 500 tiles/);
  }
});

test('mangled InkML is drawn or refused, never a crash', async () => {
  const xml = inkml([good, rawTrace(`5 5 5,'1'1'1,"2"2"2`, 'highlighter')]);
  const insertion = fc.constantFrom(
    '',
    '<',
    '>',
    '"',
    '&',
    '<!--',
    '<![CDATA[',
    '</inkml:ink>',
    '-1e9',
    '<__proto__>',
    '<lifted-traces run="0"/>',
    '0',
  );
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(xml.length), fc.nat(20), insertion), { maxLength: 4 }), (edits) => {
      const mangled = edits.reduce(
        (text, [at, length, put]) => text.slice(0, at) + put + text.slice(at + length),
        xml,
      );
      summarizeInk(mangled);
      try {
        assert.ok(planDrawing(mangled).tiles.length <= 500);
      } catch (error) {
        if (!isFailure(error, 'unreadable')) throw error;
      }
    }),
    { numRuns: 2000, plugins: [fc.interruptAfterTimeLimit(5000)] },
  );
});

test('a tile with more ink than could ever be told apart is drawn in part, and says so', async () => {
  const scribble = Array.from({ length: 20_000 }, (_, at) => `${(at % 2) * 5000} ${at % 7} 0`).join();
  const [reply] = await drawReplies(inkml([rawTrace(scribble)]));
  assert.equal(reply?.note, 'Tile 1 is too crowded to show everything.');
});

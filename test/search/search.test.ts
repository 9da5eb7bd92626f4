import assert from 'node:assert/strict';
import { test } from 'node:test';
import { wordsOf } from '../../src/search/words.ts';
import { hitsOf, indexOf } from './support.ts';
import * as fc from '../support/fast-check.ts';

/** The texts that `query` finds with `exact`, with a closing "~" if it had to be loosened. */
function find(texts: string[], query: string) {
  const { hits, loosened } = hitsOf(indexOf(texts), query, { exact: true });
  return [...hits.map(({ id }) => texts[Number(id)]), ...(loosened.length > 0 ? ['~'] : [])];
}

test('case and accents do not matter, in either direction', () => {
  const pairs = [
    ['Crème brûlée', 'CREME BRULEE'],
    ['Cre\u0300me', 'crème'],
    ['Straße', 'STRASSE'],
    ['Łódź Ørsted', 'lodz orsted'],
    ['İstanbul ılık', 'istanbul ILIK'],
    ['ΟΔΌΣ', 'οδος'],
    ['Ёлка', 'елка'],
    ['שָׁלוֹם', 'שלום'],
    ['مُحَمَّد', 'محمد'],
    ['ｗｉｆｉ ﬁle', 'wifi file'],
    ['ｶﾞｲﾄﾞ', 'ガイド'],
    ['hyphen\u00ADated', 'hyphenated'],
    ['don’t', "don't"],
  ];
  for (const [a, b] of pairs) {
    assert.deepEqual(find([a], b), [a]);
    assert.deepEqual(find([b], a), [b]);
  }
});

test('a script without spaces is found by any run of characters, in order', () => {
  const texts = ['明日の会議は東京で', '京都と東北', '회의록을 작성', 'สวัสดีครับ', 'かき', 'iPhone15を買う'];
  assert.deepEqual(find(texts, '東京'), [texts[0]]);
  assert.deepEqual(find(texts, '회의록'), [texts[2]]);
  assert.deepEqual(find(texts, 'ครับ'), [texts[3]]);
  assert.deepEqual(find(texts, 'かぎ'), []);
  assert.deepEqual(find(texts, 'iphone15 買'), [texts[5]]);
});

test('all words must occur, and quoted ones together and as typed', () => {
  const texts = ['red kite', 'kite is red', 'red'];
  assert.deepEqual(find(texts, 'kite red').sort(), ['kite is red', 'red kite']);
  for (const query of ['"red kite"', '“red kite”', '„red kite“', '"red kite'])
    assert.deepEqual(find(texts, query), ['red kite']);
  assert.deepEqual(find(texts, '"red kit"'), []);
});

test('a prefix or one typo counts only when the exact word finds nothing', () => {
  assert.deepEqual(find(['plan', 'planet'], 'plan'), ['plan']);
  assert.deepEqual(find(['planet', 'plat'], 'plan'), ['planet', '~']);
  assert.deepEqual(find(['plan', 'planet'], 'plan*').sort(), ['plan', 'planet']);
  for (const typo of ['arbour', 'hharbour', 'harbuor', 'xarbour', 'harbours'])
    assert.deepEqual(find(['harbour'], typo), ['harbour', '~']);
  assert.deepEqual(find(['привет'], 'превет'), ['привет', '~']);
  assert.deepEqual(find(['harbour'], 'harbxxr'), []);
  assert.deepEqual(find(['invoice 20417'], '20418'), []);
  assert.deepEqual(find(['cart harbour', 'card harbour'], 'cart harbor'), ['cart harbour', '~']);
});

test('punctuation binds an address or a number, parts a list, and tells C++ from C#', () => {
  const texts = [
    'C++17 in Notepad++',
    'C# guide',
    'vitamin C',
    'to ana.lu@example.org',
    'example lu ana org',
    '1,250 kg',
  ];
  assert.deepEqual(find(texts, 'c++'), [texts[0]]);
  assert.deepEqual(find(texts, 'C#'), [texts[1]]);
  assert.deepEqual(find(texts, 'notepad'), [texts[0]]);
  assert.deepEqual(find(texts, '<Ana.Lu@example.org>?'), [texts[3]]);
  assert.deepEqual(find(texts, 'kg,1,250'), [texts[5]]);
  assert.deepEqual(find(texts, '250,1'), []);
  assert.deepEqual(find(['会議は東京で'], '東京、会議'), ['会議は東京で']);
});

test('an amount is found with or without its thousands separators', () => {
  const texts = ['paid 1250', 'paid $1,250.50', 'paid 1.250 €', 'paid 1 250', 'paid 12,50', 'paid 3,400,000'];
  for (const query of ['1250', '1,250', '€1250'])
    assert.deepEqual(find(texts, query).sort(), texts.slice(0, 4).sort());
  assert.deepEqual(find(texts, '1250.50'), [texts[1]]);
  assert.deepEqual(find(texts, '"1250"'), [texts[0]]);

  const { hits } = hitsOf(indexOf(texts), '3400000');
  assert.deepEqual(
    hits.map((hit) => [hit.id, hit.matchedIn]),
    [['5', ['text']]],
  );
});

test('a missing or stray hyphen, a possessive and words run together are near matches, and show where', () => {
  for (const [text, query] of [
    ['the wifi key', 'wi-fi'],
    ['the Wi-Fi key', 'wifi'],
    ['on Node.js', 'nodejs'],
    ['ask Anna', "Anna's"],
    ['会議は東京で', '東京会議'],
  ]) {
    const index = indexOf([text, 'other']);
    for (const exact of [true, false]) {
      const { hits, loosened } = hitsOf(index, query, { exact });
      assert.deepEqual(
        hits.map((hit) => [hit.id, hit.match, hit.matchedIn]),
        [['0', 'whole', ['text']]],
        query,
      );
      assert.deepEqual(loosened, exact ? [query] : []);
    }
  }
  assert.deepEqual(find(['会議は東京で'], '"東京会議"'), []);
});

test('a snippet shows where the words meet, cut between words', () => {
  const filler = 'lorem ipsum '.repeat(40);
  const index = indexOf([`otter ${filler}the Otter met a héron today ${filler}`]);
  const { snippet, matchedIn } = hitsOf(index, 'heron otter').hits[0];
  assert.match(snippet, /^…(lorem|ipsum) .* the Otter met a héron today .*(lorem|ipsum)…$/);
  assert.deepEqual(matchedIn, ['text']);
});

const syntax = fc.constantFrom(
  '"',
  '*',
  '(',
  ')',
  ':',
  '^',
  '-',
  '+',
  '++',
  '#',
  '1',
  ',',
  '\\',
  "'",
  '\0',
  '\uD800',
  ' ',
  'AND',
  'OR',
  'NOT',
  'NEAR(',
  '{title}',
  'a',
);
const anyText = fc.oneof(
  fc.string({ unit: syntax, maxLength: 100 }),
  fc.string({ unit: 'binary', maxLength: 200 }),
);

test('no query is a syntax error', async () => {
  const index = indexOf(['a AND b']);
  await fc.assert(
    fc.property(anyText, fc.boolean(), (query, exact) =>
      hitsOf(index, query, { exact }).hits.every(({ id }) => id === '0'),
    ),
    { numRuns: 300 },
  );
});

test('any text is found exactly by itself, and shows where', async () => {
  await fc.assert(
    fc.property(anyText, (text) => {
      fc.pre(wordsOf(text).length > 0);
      const index = indexOf([text]);
      for (const [query, exact] of [
        [text, true],
        [text.replace(/(?<!\S)-+/g, ''), false],
      ] as const) {
        const { hits, loosened } = hitsOf(index, query, { exact });
        assert.deepEqual(
          [hits.map((hit) => [hit.id, hit.match, hit.matchedIn]), loosened],
          [[['0', 'whole', ['text']]], []],
        );
      }
    }),
    { numRuns: 300, examples: [['Έ𗀀𠀀']] },
  );
});

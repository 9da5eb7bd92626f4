import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fromSymbolFont } from '../../src/core/symbol-fonts.ts';

for (const [font, stored, shown] of [
  ['Symbol', 'm W\u00A0³ 5', 'μ Ω\u00A0≥ 5'],
  ['symbol', '\uF06D\uF020\uF0B1', 'μ ±'],
  ['Symbol', 'μ • ≤', 'μ • ≤'],
  ['Symbol', '\uF080', '\uFFFD'],
  ['Wingdings', 'Jü\uF0FCŸ', '☺✓✓•'],
  ['Wingdings 2', 'P', '🗸'],
  ['Segoe UI Symbol', 'm\uF06D', 'm\uF06D'],
]) {
  test(`${font} shows ${shown}`, () => assert.equal(fromSymbolFont(font, stored), shown));
}

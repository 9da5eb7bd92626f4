import assert from 'node:assert/strict';
import { test } from 'node:test';
import { matchName } from '../../src/model/names.ts';

const find = (wanted: string, names: string[], options = {}) =>
  matchName(wanted, names, { kind: 'section', within: '"Work"', nameOf: (name) => name, ...options });

test('the first rung with a match decides', () => {
  const names = [
    'February notes',
    '062 - February',
    'Café',
    'Café plans',
    '1.2) 2024 Plans',
    '[03] Straße',
    'ΟΔΟΣ',
  ];
  const cases = [
    ['  CAFE ', 'Café', 'exact'],
    ['Cafe\u0301\u00a0plans', 'Café plans', 'exact'],
    ['οδός', 'ΟΔΟΣ', 'exact'],
    ['february', '062 - February', 'without-prefix'],
    ['2024 plans', '1.2) 2024 Plans', 'without-prefix'],
    ['STRASSE', '[03] Straße', 'without-prefix'],
    ['24 plans', '1.2) 2024 Plans', 'substring'],
    ['notes', 'February notes', 'substring'],
  ] as const;
  for (const [wanted, match, matchedBy] of cases) assert.deepEqual(find(wanted, names), { match, matchedBy });
});

test('marks that make another letter count', () => {
  assert.equal(find('かき', ['かぎ', 'かき']).match, 'かき');
  assert.throws(() => find('하', ['한']), { code: 'not_found' });
});

test('a title matches whole, ignoring case only', () => {
  const titles = ['Résumé', 'Resume', '01 Kickoff', ''];
  assert.equal(find('RÉSUMÉ ', titles, { exactOnly: true }).match, 'Résumé');
  assert.equal(find('', titles, { exactOnly: true }).match, '');
  assert.throws(() => find('Kickoff', titles, { exactOnly: true }), { code: 'not_found' });
});

test('several matches are listed by their labels', () => {
  assert.throws(
    () => find('plan', ['Plan A', 'Plan B', 'Other'], { labelOf: (name: string) => `Work/${name}` }),
    {
      code: 'ambiguous',
      message:
        '"plan" matches 2 sections in "Work": Work/Plan A, Work/Plan B. Name one of them in full, or pass its id.',
    },
  );
});

test('a miss lists what exists, and a blank matches nothing', () => {
  assert.throws(() => find(' ', ['Meetings']), {
    code: 'not_found',
    message: 'No section in "Work" matches " ". Use one of these: "Meetings".',
  });
  assert.throws(() => find('x', []), /There are no sections there/);
});

test('a long list is cut, with the likeliest names first and a count of the rest', () => {
  const names = [...Array.from({ length: 499 }, (_, index) => `Week ${index}`), 'Meetings'];
  assert.throws(() => find('Meetnigs', names), /these: "Meetings", .* and 440 more\.$/);
});

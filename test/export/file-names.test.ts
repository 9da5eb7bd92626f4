import assert from 'node:assert/strict';
import { test } from 'node:test';
import { relativeLink, safeFileName, safeName } from '../../src/onenote/export/file-names.ts';
import * as fc from '../support/fast-check.ts';

test('a name keeps what is harmless and loses what Windows or Obsidian cannot take', () => {
  const names = {
    'Q3: plan / budget?': 'Q3 plan budget',
    'C# [draft] ^1 | x': 'C draft 1 x',
    '../../etc': 'etc',
    '.hidden': 'hidden',
    'And so on... ': 'And so on',
    con: 'con_',
    'LPT1.notes': 'LPT1_.notes',
    Console: 'Console',
    'Cafe\u0301 50% (日本語) 👩‍🔬': 'Café 50% (日本語) 👩‍🔬',
    '': 'Untitled',
    '???': 'Untitled',
  };
  for (const [title, name] of Object.entries(names)) assert.equal(safeName(title, 'Work'), name);
  assert.equal(safeFileName('NUL.txt. ', 'Work'), 'NUL_.txt');
  assert.match(safeFileName(`${'long '.repeat(80)}.docx`, 'Work'), /^[long ]{90,100}\.docx$/);
});

test('any title gives one short name that stays in its folder', async () => {
  await fc.assert(
    fc.property(
      fc.string({
        unit: fc.oneof(
          fc.constantFrom('.', '/', '\\', ' ', ':', '한'),
          fc.string({ unit: 'binary', maxLength: 1 }),
        ),
        maxLength: 300,
        size: 'max',
      }),
      (title) => {
        const name = safeName(title, 'Work');
        assert.doesNotMatch(name, /^[. ]|[. ]$|^$|[/\\:\p{Cc}]/u);
        assert.ok(Buffer.byteLength(`${name.normalize('NFD')} (999).md`) <= 255);
      },
    ),
  );
});

test('long names at every level leave a path that Windows can open', () => {
  const path = Array.from({ length: 5 }).reduce<string>(
    (above) => `${above}/${safeName('x'.repeat(300), above)}`,
    '',
  );
  assert.ok(path.length <= 220, `${path.length}`);
});

test('a link is relative, and encodes only what Markdown needs', () => {
  assert.equal(relativeLink('A/B/x.md', 'A/B/R&D (50%).md'), './R&D%20%2850%25%29.md');
  assert.equal(relativeLink('A/B/x.md', 'A/C/é.md'), '../C/é.md');
});

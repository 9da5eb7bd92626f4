import assert from 'node:assert/strict';
import { test } from 'node:test';
import { json } from '../../src/simulator/exchange.ts';
import { kqlWords } from '../../src/sharepoint/kql.ts';
import { namesOf, startSharePoint } from './support.ts';
import * as fc from '../support/fast-check.ts';

test('a search across sites gives plain snippets, and ids that can be read', async () => {
  await using sp = await startSharePoint();

  const { query, items } = await sp.call('search_files', { query: 'repainting' });
  assert.equal(query, 'repainting');
  assert.deepEqual(
    items.map((item) => item.snippet),
    ['than painted steel & needs no repainting, so the budget assumes it.'],
  );
  assert.match(
    (await sp.call('read_document', { driveId: items[0].driveId, itemId: items[0].id })).content,
    /repainting/,
  );

  sp.library.save('Markup.txt', `Tags like <c0> &amp; "this" stay${' on'.repeat(30)}`);
  assert.match(
    (await sp.call('search_files', { query: 'tags' })).items[0].snippet,
    /^Tags like <c0> &amp; "this" stay( on)+ …$/,
  );
  assert.equal((await sp.call('search_files', { query: 'zeppelin' })).count, 0);
});

test('fileType is one extension, however it is written', async () => {
  await using sp = await startSharePoint();

  for (const fileType of ['xlsx', '.XLSX', '*.xlsx']) {
    assert.deepEqual(namesOf(await sp.call('search_files', { query: 'steel', fileType })), ['Budget.xlsx']);
  }
  assert.match(
    await sp.fails('search_files', { query: 'steel', fileType: 'xlsx OR docx' }),
    /fileType: Give one/,
  );
});

test('what KQL would take as syntax is searched for as text', async () => {
  await using sp = await startSharePoint();
  sp.library.save('Sign.txt', 'DO NOT ENTER -5 (filetype:docx) a 3" pipe OR a hose');

  for (const query of [
    'DO NOT ENTER',
    '-5 hose',
    '(filetype:docx',
    'filetype:docx',
    '3" pipe',
    '“pipe OR a”',
    'hos*',
  ]) {
    assert.deepEqual(namesOf(await sp.call('search_files', { query })), ['Sign.txt'], query);
  }
  assert.equal((await sp.call('search_files', { query: '"hose pipe"' })).count, 0);
  assert.match(await sp.fails('search_files', { query: '* ""' }), /no letter or digit/);
});

test('no text leaves anything but words and closed phrases in a query', async () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom('"', '“', ' OR ', ' NOT ', 'path:', '-', '(', '\n'));
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const outsidePhrases = kqlWords(`word ${pieces.join('')}`).replaceAll(/"[^"]+"/g, '');
      assert.match(outsidePhrases, /^[\p{L}\p{N}* ]+$/u);
      assert.doesNotMatch(outsidePhrases, / (AND|OR|NOT)( |$)/);
    }),
  );
});

test('recent files are the latest changed, and a file that search repeats comes once', async () => {
  await using sp = await startSharePoint();
  const recent = await sp.call('list_recent_files');
  assert.deepEqual(namesOf(recent).slice(0, 3), ['Project brief.docx', 'Site visit.md', 'Budget.xlsx']);
  assert.match(recent.note, /retired.*changed, by anyone/);

  sp.behaviour.repeatsHits = true;
  const pages = await sp.pages('list_recent_files', { pageSize: 3 });
  assert.deepEqual(pages.flatMap(namesOf), namesOf(recent));
  assert.match(pages[0].note, /repeat a file or name none: 1\./);
});

test('shared items are those shared by name, and the note says so', async () => {
  await using sp = await startSharePoint();
  sp.library.find('Finance/Budget.xlsx')!.sharedWith.push('somebody@contoso.example');

  const { items, note } = await sp.call('list_shared_with_me');
  assert.deepEqual(
    items.map(({ name, sharedBy }) => [name, sharedBy]),
    [['Opening speech.docx', null]],
  );
  assert.match(note, /retired.*by name.*group/);
});

test('hits with little in them are tolerated', async () => {
  await using sp = await startSharePoint();
  const hits = [{ hitId: 'a', resource: { name: 'Bare.txt' } }, { hitId: 'b' }];
  sp.microsoft.faults.reply('/search/query', json({ value: [{ hitsContainers: [{ hits }] }] }));

  const { items, note, nextCursor } = await sp.call('search_files', { query: 'bare' });
  assert.deepEqual(
    items.map(({ id, kind, snippet }) => [id, kind, snippet]),
    [['a', 'unknown', null]],
  );
  assert.match(note, /name none: 1\./);
  assert.equal(nextCursor, null);
});

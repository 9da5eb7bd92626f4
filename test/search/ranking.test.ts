import assert from 'node:assert/strict';
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { test } from 'node:test';
import { PageIndex } from '../../src/search/page-index.ts';
import { contentOf, hitsOf, indexOf } from './support.ts';

/** Each text that is found, followed by the words that it lacks. */
const find = (texts: string[], query: string, more = {}) =>
  hitsOf(indexOf(texts), query, more).hits.map((hit) =>
    [texts[Number(hit.id)], ...hit.missingWords].join(' -'),
  );
const ids = (index: PageIndex, query: string) => hitsOf(index, query).hits.map(({ id }) => id);

test('a word is found in its other forms, after the page that has it as typed', () => {
  for (const [a, b] of [
    ['meetings', 'meeting'],
    ['pricing', 'prices'],
    ['fee', 'fees'],
    ['planned', 'plans'],
    ['companies', 'company'],
    ['used', 'use'],
    ['decided', 'deciding'],
    ['Verträge', 'Vertrag'],
    ['réunions', 'réunion'],
    ['reuniones', 'reunión'],
    ['toplantılar', 'toplantı'],
    ['договора', 'договоры'],
    ['цена', 'цены'],
    ['συμβόλαιο', 'συμβόλαια'],
    ['الاجتماع', 'اجتماع'],
    ['הפגישה', 'פגישות'],
  ]) {
    assert.deepEqual(find([b, a, 'other'], a), [a, b]);
    assert.deepEqual(find([b, a, 'other'], b), [b, a]);
  }
  assert.deepEqual(find(['회의록 작성', '회의록을 읽다'], '회의록을'), ['회의록을 읽다', '회의록 작성']);
});

test('a part of a compound is found, but not a word that only looks alike', () => {
  const compounds = ['Kündigungsfrist', 'Fristverlängerung', 'Zahlungsfristen'];
  assert.deepEqual(find([...compounds, 'Frist', 'Friseur'], 'Frist').sort(), [...compounds, 'Frist'].sort());
  assert.deepEqual(find(['port', 'report'], 'port'), ['port']);
  assert.deepEqual(find(['contract', 'contrast'], 'contract'), ['contract']);
  assert.deepEqual(find(['Northwind', 'Northwest fee'], 'Northwind fee').sort(), [
    'Northwest fee -Northwind',
    'Northwind -fee',
  ]);
});

test('a question needs none of its stop words, unless a capital makes one a name', () => {
  const texts = ['budget approved', 'what did it do', 'IT budget'];
  assert.deepEqual(find(texts, 'When was the budget approved?'), ['budget approved', 'IT budget -approved']);
  assert.deepEqual(find(texts, 'IT budget')[0], 'IT budget');
  assert.deepEqual(find(texts, 'what did'), ['what did it do']);
  assert.deepEqual(find(['fur coat', 'coat'], 'fur coat'), ['fur coat', 'coat -fur']);
  assert.deepEqual(find(['会議は東京で開く', '京都の天気'], '東京の会議はどこ？'), ['会議は東京で開く']);
});

test('words that stand together outrank words that are far apart', () => {
  const filler = 'lorem '.repeat(200);
  const texts = [`kites ${filler} red`, `red kites ${filler}`];
  assert.deepEqual(find(texts, 'red kite'), [texts[1], texts[0]]);
});

test('a page with the word as typed comes before one that repeats another form', () => {
  const texts = ['plans '.repeat(50), `${'lorem '.repeat(500)}planning`];
  assert.deepEqual(find(texts, 'planning'), [texts[1], texts[0]]);
});

test('a quoted phrase stays required, and a minus leaves out', () => {
  const texts = ['red kite nest', 'kite is red, nest', 'red kite', 'at -5 degrees'];
  assert.deepEqual(find(texts, '"red kite" nest'), ['red kite nest', 'red kite -nest']);
  assert.deepEqual(find(texts, '"red kites" nest'), []);
  assert.deepEqual(find(texts, 'kite -nest'), ['red kite']);
  assert.deepEqual(find(texts, 'kite -"red kite"'), ['kite is red, nest']);
  assert.deepEqual(find(texts, '-5'), ['at -5 degrees']);
  assert.deepEqual(find(texts, 'kite -nest', { exact: true }).sort(), texts.slice(0, 2).sort());
});

test('each typo is mended by itself, and a word that is on no page is named', () => {
  const { hits, mended, absent } = hitsOf(
    indexOf(['harbour permit', 'cart', 'card']),
    'harbuor permt cart quokka',
  );
  assert.deepEqual(
    hits.map((hit) => [hit.id, hit.missingWords]),
    [
      ['0', ['cart', 'quokka']],
      ['1', ['harbuor', 'permt', 'quokka']],
    ],
  );
  assert.deepEqual(mended, [
    { typed: 'harbuor', mendedTo: ['harbour'] },
    { typed: 'permt', mendedTo: ['permit'] },
  ]);
  assert.deepEqual(absent, ['quokka']);
  assert.deepEqual(find(['invoice 20417'], '20418'), []);
});

test("a file's text may come before or after its pages, and the hit names the file", () => {
  const index = indexOf([]);
  const [lease, menu] = ['lease', 'menu'].map((id) => ({
    id,
    name: `${id}.pdf`,
    mimeType: 'application/pdf',
  }));
  index.setAttachmentText('menu', 'Soup of the day');
  index.setContent('a', contentOf('Flat', [menu, lease]));
  index.setContent('b', contentOf('Copy', [lease]));
  assert.deepEqual(
    index.lists
      .attachments()
      .filter(({ isRead }) => !isRead)
      .map(({ pageId }) => pageId),
    ['a', 'b'],
  );
  index.setAttachmentText('lease', 'The notice period is three months');

  assert.deepEqual(ids(index, 'notice').sort(), ['a', 'b']);
  const [{ snippet, matchedIn, match, attachments }] = hitsOf(index, 'flat soup day').hits;
  assert.deepEqual(
    [snippet, matchedIn, match, attachments],
    [
      '[menu.pdf] Soup of the day',
      ['text', 'attachmentText'],
      'whole',
      [{ name: 'menu.pdf', resourceId: 'menu' }],
    ],
  );

  index.setContent('a', contentOf('Flat', [menu]));
  assert.deepEqual(ids(index, 'notice'), ['b']);
  index.setAttachmentText('lease', null);
  assert.deepEqual(ids(index, 'notice'), []);
});

test('what another process writes is searched at once, and a deleted word leaves the vocabulary', () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), 'index-'));
  using first = new DatabaseSync(join(folder.path, 'index'));
  using second = new DatabaseSync(join(folder.path, 'index'));
  const [reader, writer] = [new PageIndex(first), new PageIndex(second)];
  writer.setContent('a', contentOf('Zahlungsfrist'));
  assert.deepEqual(ids(reader, 'frist'), ['a']);

  writer.setContent('b', contentOf('Lieferfrist'));
  writer.setContent('a', null);
  assert.deepEqual(ids(reader, 'frist'), ['b']);
  assert.deepEqual(reader.words.knownWords(['zahlungsfrist', 'lieferfrist']), ['lieferfrist']);
});

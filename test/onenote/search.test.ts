import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { DAY } from '../../src/core/clock.ts';
import { startApp, type TestApp } from '../support/app.ts';
import { allReplies, spending, titles } from './support.ts';

const folder = new URL('../fixtures/cases/', import.meta.url);
const cases = readdirSync(folder)
  .filter((file) => file.endsWith('.json'))
  .map((file) => JSON.parse(readFileSync(new URL(file, folder), 'utf8')));
const bytes = Buffer.from('x');

/** The account's files are no real documents, which every search of it says. */
const ONLY_UNREADABLE_FILES =
  /^The text of 3 attachments \(.*\) could not be read; get_attachment says why\.$/;

const account = {
  'Work/Plans': [
    { title: 'Walrus budget', body: '<p>Nothing more here.</p>', age: 40 * DAY },
    {
      title: 'Zoo',
      body: `<p>${'walrus '.repeat(30)}</p><p data-tag="important">Feed at noon</p>`,
      age: 2 * DAY,
    },
  ],
  'Work/Group/Deep': [
    {
      title: 'Errands',
      body: '<p data-tag="to-do">Buy stamps</p><p data-tag="to-do:completed,important">Post the walrus</p>',
      age: DAY,
    },
  ],
  'Home/Papers': [
    {
      title: 'Scans',
      body: '<img src="name:a" alt="receipt for a marimba" /><object data="name:b" data-attachment="Mortgage_offer.pdf" type="application/pdf" /><p data-tag="to-do">File these</p><p><a href="https://bank.example/tariffs">Fees</a> <a href="https://shop.example/">shop.example</a></p>',
      resources: { a: { mimeType: 'image/png', bytes }, b: { mimeType: 'application/pdf', bytes } },
      age: 90 * DAY,
    },
  ],
  ...Object.fromEntries(
    cases.map(({ name, html, inkml }) => [`Cases/${name}`, [{ html, inkml, age: 400 * DAY }]]),
  ),
};

let app: TestApp;
before(async () => {
  app = await startApp({ account });
  await app.sync();
});
after(() => app[Symbol.asyncDispose]());

const search = (query: string, more = {}) => app.call('search_pages', { query, ...more });

test('a title outranks a body that repeats the word, and a search costs no request', async () => {
  const [result, requests] = await spending(app, () => search('walrus'));
  assert.deepEqual(
    result.items.map((hit) => [hit.title, hit.matchedIn]),
    [
      ['Walrus budget', ['title']],
      ['Zoo', ['text']],
      ['Errands', ['text']],
    ],
  );
  assert.equal(result.items[2].snippet, 'Buy stamps Post the walrus');
  assert.deepEqual([requests, result.source, result.total], [0, 'onenote', 3]);
  assert.match(result.note, ONLY_UNREADABLE_FILES);
  assert.deepEqual([result.coverage.complete, result.coverage.attachmentsUnread], [false, 3]);
});

test('picture text, attachment names, tags and link addresses are searched', async () => {
  const where = async (query) =>
    (await search(query, { notebookId: 'Home' })).items.map((hit) => hit.matchedIn);
  assert.deepEqual(await where('marimba'), [['pictureText']]);
  assert.deepEqual(await where('mortgage'), [['attachments']]);
  assert.deepEqual(await where('"to-do"'), [['tags']]);
  assert.deepEqual(await where('bank.example/tariffs'), [['links']]);
  assert.deepEqual(await where('shop.example'), [['text']]);
});

for (const { name, expect } of cases) {
  test(`the case ${name} is found by its queries, in any case`, async () => {
    for (const query of expect.search.flatMap((typed) => [typed, typed.toUpperCase()])) {
      const { items, note } = await search(query);
      assert.ok(
        items.some((hit) => hit.sectionName === name),
        query,
      );
      assert.match(note, ONLY_UNREADABLE_FILES, query);
    }
  });
}

test('a near match says that it is one', async () => {
  for (const query of ['marim', 'marinba', 'mairmba']) {
    const result = await search(query);
    assert.deepEqual(titles(result), ['Scans']);
    assert.match(result.note, new RegExp(`near matches.*${query}`));
  }
});

test('an exact search that finds nothing names the word to drop', async () => {
  const note = async (query: string) => (await search(query, { exact: true })).note;
  assert.match(await note('walrus quokka "noon feed"'), /no page searched has: quokka, noon feed\./);
  assert.match(await note('walrus marimba'), /no page searched has them all/);
  for (const query of ['walrus OR marimba', 'walrus -budget'])
    assert.match(await note(query), /no operators/);
});

test('a search narrows by notebook, group, section, date and tag', async () => {
  assert.deepEqual(titles(await search('walrus', { notebookId: 'Home' })), []);
  assert.deepEqual(titles(await search('walrus', { notebookId: 'Work/Group' })), ['Errands']);
  assert.deepEqual(titles(await search('walrus', { sectionId: 'Work/Plans', since: '2026-11-20' })), ['Zoo']);
  assert.deepEqual(titles(await search('walrus', { tag: 'To Do' })), ['Errands']);
  assert.deepEqual(titles(await search('*', { tag: 'important', notebookId: 'Work' })), ['Errands', 'Zoo']);
  assert.match((await search('walrus', { tag: 'urgent' })).note, /No page has that tag. In use: .*important/);
  assert.match(
    await app.fails('search_pages', { query: 'x', notebookId: 'Home', sectionId: 'Work/Plans' }),
    /not in that notebook/,
  );

  const { coverage } = await search('walrus', { sectionId: 'Work/Plans' });
  assert.deepEqual(
    [coverage.notebooksSearched, coverage.sectionsSearched, coverage.sectionsFound, coverage.pagesKnown],
    [1, 1, 1, 2],
  );
});

test("a section's name need only be unique within the notebook that is given", async () => {
  await using twins = await startApp({
    account: { 'Work/Notes': ['Otter at work'], 'Home/Notes': ['Otter'] },
  });
  const result = await twins.call('search_pages', { query: 'otter', notebookId: 'Work', sectionId: 'Notes' });
  assert.deepEqual(titles(result), ['Otter at work']);
});

test('a cursor continues the same query', async () => {
  const replies = await allReplies(app, 'search_pages', { query: 'walrus', top: 2 });
  assert.deepEqual(replies.map(titles), [['Walrus budget', 'Zoo'], ['Errands']]);
});

test('recent pages take a date or a time with its zone, as people type them', async () => {
  const recent = async (since) => titles(await app.call('list_recent_pages', { since }));
  assert.deepEqual(await recent('2026-11-29'), ['Errands', 'Zoo']);
  for (const since of ['2026-11-30T09:00:00Z', '2026-11-30 11:00+02:00', '2026-11-30t09:00:00.000z']) {
    assert.deepEqual(await recent(since), ['Errands'], since);
  }
  for (const since of ['2026-11-30T09:00:00', '01/02/2026', '2026-02-30', 'last week']) {
    assert.match(await app.fails('list_recent_pages', { since }), /since: Give a date like/);
  }
});

test('recent pages narrow by notebook and section', async () => {
  const recent = async (scope) => titles(await app.call('list_recent_pages', scope));
  assert.deepEqual(await recent({ notebookId: 'Home' }), ['Scans']);
  assert.deepEqual(await recent({ sectionId: 'Work/Plans' }), ['Zoo', 'Walrus budget']);
});

test('to-dos come by state and scope, each with the path to its page', async () => {
  const texts = async (args) => (await app.call('list_todos', args)).items.map((todo) => todo.text);
  assert.deepEqual(await texts({ since: '2026-06-01' }), ['Buy stamps', 'File these']);
  assert.deepEqual(await texts({ notebookId: 'Work', state: 'all' }), ['Buy stamps', 'Post the walrus']);
  assert.deepEqual((await app.call('list_todos', { sectionId: 'Work/Group/Deep', state: 'done' })).items, [
    {
      text: 'Post the walrus',
      done: true,
      tags: ['to-do', 'important'],
      heading: null,
      parent: null,
      pageId: app.microsoft.account.page('Work/Group/Deep/Errands').id,
      pageTitle: 'Errands',
      path: 'Work/Group/Deep/Errands',
    },
  ]);
  const paged = await allReplies(app, 'list_todos', { top: 2 });
  assert.deepEqual(
    paged.flatMap((reply) => reply.items.map((todo) => todo.text)),
    await texts({}),
  );
});

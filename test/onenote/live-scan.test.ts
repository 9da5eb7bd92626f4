import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY } from '../../src/core/clock.ts';
import { startApp } from '../support/app.ts';
import { allReplies, spending, titles } from './support.ts';

/** Section 0 is the newest. */
const account = Object.fromEntries(
  Array.from({ length: 70 }, (_, index) => [
    `Book ${index % 2}/Section ${index}`,
    [
      {
        title: `Otter ${index}`,
        body: `<p data-tag="to-do">Count badger ${index}</p>`,
        age: (index + 1) * DAY,
      },
    ],
  ]),
);
const env = { MIRROR_READ_ENABLED: 'false' };

for (const [name, settings, reason] of [
  ['off', env, /mirror is off/],
  ['empty', {}, /does not hold this yet/],
] as const) {
  test(`with the mirror ${name}, a search scans the titles of the 60 newest sections and says so`, async () => {
    await using app = await startApp({ account, env: settings });
    const [result, requests] = await spending(app, () =>
      app.call('search_pages', { query: 'otter', top: 100 }),
    );

    assert.equal(requests, 61);
    assert.deepEqual(
      new Set(titles(result)),
      new Set(Array.from({ length: 60 }, (_, index) => `Otter ${index}`)),
    );
    assert.match(result.note, reason);
    assert.match(result.note, /10 others not at all. Only page titles were searched/);
    const { complete, sectionsSearched, sectionsFound, pagesIndexed, pagesKnown } = result.coverage;
    assert.deepEqual(
      [complete, sectionsSearched, sectionsFound, pagesIndexed, pagesKnown],
      [false, 60, 70, 0, 60],
    );
  });
}

test("a live scan's cursors cost no second scan", async () => {
  await using app = await startApp({ account, env });
  const [replies, requests] = await spending(app, () =>
    allReplies(app, 'search_pages', { query: 'otter', top: 25 }),
  );
  assert.deepEqual([new Set(replies.flatMap(titles)).size, requests], [60, 61]);
});

test('a live scan ends after 25 seconds with what it has', async () => {
  await using app = await startApp({ account, env });
  const hanging = app.microsoft.faults.hang('/pages', { skip: 8, times: Infinity });
  const searching = app.call('search_pages', { query: 'otter' });
  await hanging;
  app.clock.advance({ seconds: 25 });
  const { coverage, count } = await searching;
  assert.deepEqual([coverage.sectionsSearched, count, coverage.complete], [8, 8, false]);
});

test('recent pages come from the sections whose stamps moved, and from no more than are needed', async () => {
  await using app = await startApp({ account, env });
  const [since, sinceRequests] = await spending(app, () =>
    app.call('list_recent_pages', { since: '2026-11-28' }),
  );
  assert.deepEqual(
    [titles(since), sinceRequests, since.coverage.complete],
    [['Otter 0', 'Otter 1', 'Otter 2'], 4, true],
  );

  const [top, topRequests] = await spending(app, () => app.call('list_recent_pages', { top: 3 }));
  assert.deepEqual([titles(top), topRequests, top.coverage.complete], [titles(since), 5, true]);
  assert.deepEqual([since.note, top.total], [null, 4]);
  assert.match(top.note, /total is too low/);
  assert.deepEqual(titles(await app.call('list_recent_pages', { cursor: top.nextCursor })), [
    'Otter 3',
    'Otter 4',
    'Otter 5',
  ]);
});

test('to-dos without a mirror come from the newest pages, and are complete only if all were read', async () => {
  await using app = await startApp({ account, env });
  const all = await app.call('list_todos');
  assert.deepEqual([all.count, all.items[0].text, all.coverage.complete], [30, 'Count badger 0', false]);
  assert.match(all.note, /Only the newest pages were read, and 30 others not/);

  const one = await app.call('list_todos', { sectionId: 'Book 1/Section 69' });
  assert.deepEqual(
    [one.items.map((todo) => todo.text), one.coverage.complete, one.note],
    [['Count badger 69'], true, null],
  );
});

test('a section that fails is named as a gap, and a live scan that can list nothing is an error', async () => {
  await using app = await startApp({
    account: { 'Work/Open': ['Otter'], 'Work/Locked': ['Otter too'] },
    env,
  });
  app.microsoft.account.encryptSection('Work/Locked');
  const result = await app.call('search_pages', { query: 'otter' });
  assert.deepEqual([titles(result), result.coverage.sectionsSearched], [['Otter'], 1]);
  assert.match(result.note, /password-protected/);

  app.microsoft.faults.fail('/pages', { status: 429, times: Infinity });
  assert.match(await app.fails('search_pages', { query: 'otter' }), /throttling.*Try again in/);
});

test('a search in a notebook outside the selection scans it live', async () => {
  await using app = await startApp({ account: { 'In/A': ['Otter in'], 'Out/B': ['Otter out'] } });
  await app.call('configure_mirror', { notebookIds: ['In'] });
  await app.sync();

  const everywhere = await app.call('search_pages', { query: 'otter' });
  assert.deepEqual([titles(everywhere), everywhere.coverage.complete], [['Otter in'], false]);
  const [scoped, requests] = await spending(app, () =>
    app.call('search_pages', { query: 'otter', sectionId: 'Out/B' }),
  );
  assert.deepEqual([titles(scoped), requests], [['Otter out'], 1]);
  assert.match(scoped.note, /outside the mirror/);
});

test('a selected site that no sync has reached yet is not called outside the mirror', async () => {
  await using app = await startApp({
    account: { 'site:Design/Handbook/Basics': ['Otter'] },
    scopes: { teamNotebooks: true },
  });
  const siteId = app.microsoft.account.root('site:Design').id;
  await app.call('configure_mirror', { notebookIds: ['Handbook'], siteId });
  assert.match((await app.call('search_pages', { query: 'otter', siteId })).note, /does not hold this yet/);
});

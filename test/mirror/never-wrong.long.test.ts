import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { MINUTE, SECOND } from '../../src/core/clock.ts';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { eachStore } from '../support/stores.ts';
import {
  assertCurrent,
  fill,
  NOTES,
  page,
  postSync,
  todoBody,
  search,
  sections,
  startFilled,
  startFixture,
  listTodos,
  todosInAccount,
} from './fixture.ts';
import type { Fixture } from './fixture.ts';

const KICKOFF = 'Work/Meetings/Kickoff';

/** Each change, and the requests of the refresh that finds it. */
const changes: [string, (account: Fixture['account']) => unknown, number][] = [
  ['an edit', (account) => account.editPage(KICKOFF, { body: todoBody('edited') }), 3],
  ['a new page', (account) => account.addPage('Work/Meetings', page('Standup')), 3],
  ['a rename', (account) => account.renamePage(KICKOFF, 'Opening'), 3],
  ['a move', (account) => account.movePage(KICKOFF, 'Home/Recipes'), 5],
  ['a deletion', (account) => account.deletePage(KICKOFF), 3],
  [
    'an edit that leaves the stamp',
    (account) => account.editPage(KICKOFF, { body: todoBody('quiet'), keepStamp: true }),
    4,
  ],
  ['a deleted section', (account) => account.deleteSection('Work/Meetings'), 1],
  ['a renamed section', (account) => account.renameSection('Work/Meetings', 'Talks'), 1],
  ['a section moved in its notebook', (account) => account.moveSection('Work/Meetings', 'Work/Projects'), 1],
  ['a section moved to another notebook', (account) => account.moveSection('Work/Meetings', 'Home'), 4],
  ['a deleted notebook', (account) => account.deleteFolder('Home'), 1],
  ['a group three deep', (account) => account.addSection('Work/A/B/C/Deep', [page('Trench')]), 5],
];

for (const { name, options, open } of eachStore) {
  void describe(`on ${name}`, options, () => {
    for (const [change, make, cost] of changes) {
      void test(`${change} shows in the next answer, and on another instance`, async () => {
        await using fixture = await startFilled({ open });
        make(fixture.account);

        assert.equal((await fixture.cost(() => assertCurrent(fixture))).requests, cost);
        await using other = await fixture.start();
        assert.equal((await fixture.cost(() => assertCurrent(fixture, other))).requests, 0);
      });
    }

    void test('an edit of the ink alone changes the copy and outdates its transcript', async () => {
      const account = { 'Work/Ink': [{ ...page('Sketch'), inkml: handwrite('one') }] };
      await using fixture = await startFilled({ open, account });
      const { app } = fixture;
      const pageId = 'Work/Ink/Sketch';
      const { version } = (await app.call('get_page_content', { pageId })).ink;
      await app.call('save_transcript', { pageId, inkVersion: version, text: 'one' });
      fixture.account.editPage(pageId, { inkml: handwrite('one two'), keepStamp: true });

      assert.equal((await app.call('list_recent_pages', { untranscribed: true })).count, 1);
      const { result, requests } = await fixture.cost(() => app.call('get_page_content', { pageId }));
      assert.notEqual(result.ink.version, version);
      assert.deepEqual([result.ink.transcript.outOfDate, result.source, requests], [true, 'onenote', 0]);
    });

    void test("a page above Firestore's document size is kept whole", async () => {
      const body = `${'<p>Many words on one page.</p>'.repeat(200).replaceAll('words', 'words '.repeat(1000))}<p>lastword</p>`;
      await using fixture = await startFilled({ open, account: { 'Work/Long': [{ title: 'Tome', body }] } });
      assert.ok(fixture.account.page('Work/Long/Tome').html().length > 1024 * 1024);

      await using other = await fixture.start();
      assert.deepEqual((await search(other, 'lastword')).titles, ['Tome']);
      const read = await fixture.cost(() => other.call('get_page_content', { pageId: 'Work/Long/Tome' }));
      assert.deepEqual([read.result.contentTruncated, read.requests], [true, 0]);
    });

    void test('a deselected notebook leaves answers at once, and is read live', async () => {
      await using fixture = await startFilled({ open });
      const { app } = fixture;
      await app.call('configure_mirror', { notebookIds: ['Work'] });

      const { titles, coverage, note } = await search(app, 'soupword');
      assert.deepEqual([titles, coverage.complete, coverage.notebooksSearched], [[], false, 1]);
      assert.match(note, /1 notebook not in the mirror/);
      fixture.account.editPage('Home/Recipes/Soup', { body: todoBody('saltier') });
      assert.match((await app.call('get_page_content', { pageId: 'Home/Recipes/Soup' })).content, /saltier/);
      assert.deepEqual((await search(app, 'soup', { sectionId: 'Home/Recipes' })).titles, ['Soup']);
      assert.equal((await app.sync()).pagesDeleted, 2);
    });

    void test('in a store outage Graph answers, and afterwards the mirror has missed nothing', async () => {
      await using fixture = await startFilled({ open });
      const { app } = fixture;
      await assertCurrent(fixture);
      fixture.account.editPage(KICKOFF, { body: todoBody('meanwhile') });
      app.storeSpy.operationsLeft = 0;

      assert.match((await app.call('get_page_content', { pageId: KICKOFF })).content, /meanwhile/);
      const { titles, coverage, note } = await search(app, 'kickoff');
      assert.deepEqual([titles, coverage.complete], [['Kickoff'], false]);
      assert.match(note, /mirror cannot be reached/);
      const { status, body } = await postSync(app);
      assert.deepEqual([status, body.reason, body.retryable], [503, 'cache-unavailable', true]);

      app.storeSpy.operationsLeft = Infinity;
      fixture.clock.advance({ minutes: 1 });
      await assertCurrent(fixture);
    });

    void test("one instance's slow read does not land on another's newer one", async () => {
      await using fixture = await startFilled({ open });
      await using other = await fixture.start();
      fixture.account.editPage(KICKOFF, { body: todoBody('first') });
      const slow = fixture.faults.hold('/content', { applied: true });
      const syncing = other.sync();
      await slow.reached;

      fixture.clock.advance({ seconds: 5 });
      fixture.account.editPage(KICKOFF, { body: todoBody('second') });
      assert.match((await fixture.app.call('get_page_content', { pageId: KICKOFF })).content, /second/);
      slow.release();
      await syncing;
      await assertCurrent(fixture, other);
    });
  });
}

void test('an encrypted section is named and left out, until its password is off', async () => {
  await using fixture = await startFilled();
  const { app, clock } = fixture;
  fixture.account.encryptSection('Work/Meetings');

  const { lines, source, coverage, note } = await listTodos(app);
  assert.deepEqual([lines, source, coverage.complete], [todosInAccount(fixture), 'mirror', false]);
  assert.match(note, /password-protected: 1 section \("Work\/Meetings"\)/);
  assert.match(await app.fails('list_pages', { sectionId: 'Work/Meetings' }), /password/);
  const { done, graphRequests } = await app.sync();
  assert.deepEqual([done, graphRequests], [true, 1]);

  clock.advance({ days: 2 });
  fixture.faults.fail('/pages?', { status: 504 });
  assert.deepEqual(
    (await listTodos(app)).lines,
    todosInAccount(fixture),
    'another failure does not unlock it',
  );

  fixture.account.encryptSection('Work/Meetings', false);
  clock.advance({ minutes: 1 });
  await assertCurrent(fixture);
});

void test('a page that always gives 504 backs off, blocks nothing, and is admitted to', async () => {
  await using fixture = await startFilled();
  const { app, clock, account, faults } = fixture;
  const stuck = account.editPage(KICKOFF, { body: todoBody('unreachable') });
  account.editPage('Home/Recipes/Soup', { body: todoBody('reachable') });
  faults.fail(stuck.id, { status: 504, times: Infinity });

  const report = await app.sync();
  assert.deepEqual(
    [report.done, report.pagesUpdated, report.pagesFailed, report.pagesPending],
    [true, 1, 1, 1],
  );
  const { titles, source, coverage, note } = await search(app, 'reachable');
  assert.deepEqual([titles, source, coverage.complete], [['Soup'], 'mirror', false]);
  assert.match(note, /1 page could not be read/);
  assert.equal((await search(app, 'reachable', { notebookId: 'Home' })).source, 'onenote');
  const copy = await app.call('get_page_content', { pageId: stuck.id });
  assert.deepEqual([copy.source, /kickoffword/.test(copy.content)], ['mirror', true]);

  fixture.microsoft.clearRequests();
  for (let run = 0; run < 48; run++) {
    clock.advance({ minutes: 30 });
    await app.sync();
  }
  assert.equal(fixture.microsoft.requests.filter(({ path }) => path.includes(stuck.id)).length, 6);

  faults.clear();
  clock.advance({ days: 1 });
  await assertCurrent(fixture);
});

void test('a wrongly empty listing deletes nothing, and is doubted until it is right', async () => {
  await using fixture = await startFilled();
  const { app, account, clock } = fixture;
  const section = account.section('Work/Meetings');
  section.listsAsEmpty = true;
  account.addPage(section, page('Hidden'));

  assert.equal((await app.sync()).pagesDeleted, 0);
  const found = await search(app, 'retroword');
  assert.deepEqual([found.titles, found.source, found.coverage.complete], [['Retro'], 'mirror', false]);
  const listed = await app.call('list_pages', { sectionId: section.id });
  assert.deepEqual([listed.count, listed.source], [2, 'mirror']);

  section.listsAsEmpty = false;
  clock.advance({ minutes: 16 });
  await assertCurrent(fixture);
});

void test('a failing tree changes nothing, is admitted to, and is not asked again for five minutes', async () => {
  await using fixture = await startFilled();
  const { app, clock, faults } = fixture;
  const known = todosInAccount(fixture);
  fixture.account.deletePage(KICKOFF);
  faults.failExpand();

  const { lines, source, mirroredAt, note } = await listTodos(app);
  assert.deepEqual([lines, source, mirroredAt], [known, 'mirror', '2026-12-01T09:00:00.000Z']);
  assert.match(note, /OneNote could not be checked/);
  clock.advance({ minutes: 4 });
  assert.equal((await fixture.cost(() => listTodos(app))).requests, 0);
  const { status, body } = await postSync(app);
  assert.deepEqual([status, body.reason, body.retryable], [503, 'unavailable', true]);

  faults.clear();
  await fill(app);
  await assertCurrent(fixture);
});

void test('a form of the tree query that always gives 500 is passed over, and tried again each hour', async () => {
  await using fixture = await startFilled();
  fixture.faults.fail(/\/notebooks\?\$select=.*\$expand/, { status: 500, code: '19999', times: Infinity });
  const refreshAfter = async (minutes: number) => {
    fixture.clock.advance({ minutes });
    return (await fixture.cost(() => assertCurrent(fixture))).requests;
  };
  assert.deepEqual([await refreshAfter(0), await refreshAfter(1), await refreshAfter(60)], [4, 1, 4]);
});

void test('while every $expand fails, syncs fill and update the mirror by plain lists', async () => {
  const account = { ...NOTES, 'Work/A/B/C/Deep': [page('Trench')] };
  await using fixture = await startFixture({ account, env: { MIRROR_SYNC_REQUEST_BUDGET: '30' } });
  const { app, clock } = fixture;
  fixture.faults.failExpand();
  await fill(app);
  await assertCurrent(fixture);

  fixture.account.editPage('Work/A/B/C/Deep/Trench', { body: todoBody('deeper') });
  fixture.account.moveSection('Work/Projects/Launch', 'Work/A');
  fixture.account.deleteSection('Home/Recipes');
  clock.advance({ minutes: 5 });
  assert.equal((await postSync(app)).status, 503, 'plain lists are too dear for every run');
  assert.equal((await listTodos(app)).source, 'mirror');
  clock.advance({ minutes: 15 });
  assert.equal((await fill(app)).pagesUpdated, 1, 'nothing else is fetched again');
  await assertCurrent(fixture);
});

void test('a group that cannot be read keeps its sections', async () => {
  await using fixture = await startFilled({ account: { ...NOTES, 'Work/A/B/Deep': [page('Trench')] } });
  fixture.faults.fail('/sectionGroups/', { status: 504, times: Infinity });

  assert.equal((await fixture.app.sync()).pagesDeleted, 0);
  const { lines, source, note } = await listTodos(fixture.app);
  assert.deepEqual([lines, source], [todosInAccount(fixture), 'mirror']);
  assert.match(note, /section groups could not be read/);
});

void test('a tree that wrongly lacks every notebook costs no refill', async () => {
  await using fixture = await startFilled();
  fixture.faults.reply('/notebooks', {
    status: 200,
    headers: { 'content-type': 'application/json' },
    body: '{"value":[]}',
  });
  await fixture.app.sync();

  assert.equal((await fixture.app.sync()).graphRequests, 1);
  await assertCurrent(fixture);
});

void test('a listing that lags is repeated a quarter of an hour later', async () => {
  await using fixture = await startFilled();
  Object.assign(fixture.account.lag, { newPages: 10 * MINUTE, renames: 10 * MINUTE });
  fixture.account.addPage('Work/Meetings', page('Late'));
  fixture.account.renamePage('Home/Recipes/Soup', 'Stew');
  await fill(fixture.app);

  fixture.clock.advance({ minutes: 15 });
  await assertCurrent(fixture);
});

void test('a listing that keeps a deleted page for good is asked less and less', async () => {
  await using fixture = await startFilled();
  fixture.account.lag.deletedPages = Infinity;
  fixture.account.editPage(KICKOFF, { body: todoBody('last words') });
  const { id } = fixture.account.page(KICKOFF);
  fixture.account.deletePage(KICKOFF);

  for (let quarter = 0; quarter < 32; quarter++) {
    await assertCurrent(fixture);
    fixture.clock.advance({ minutes: 15 });
  }
  const asked = fixture.microsoft.requests.filter(({ path, status }) => path.includes(id) && status === 404);
  assert.ok(asked.length <= 6, `${asked.length} requests for the page in eight hours`);
});

void test('stamps that all gain a second cost one read of each page, once', async () => {
  await using fixture = await startFilled();
  const section = fixture.account.section('Work/Meetings');
  for (const item of [section, ...section.pages]) item.modified += SECOND;
  fixture.microsoft.clearRequests();
  await fill(fixture.app);
  await assertCurrent(fixture);
  const reads = fixture.microsoft.requests.filter(({ path }) => path.endsWith('/content'));
  assert.equal(reads.length, section.pages.length);
});

void test('content that trails its stamp is read again', async () => {
  await using fixture = await startFilled();
  fixture.account.lag.edits = 4 * SECOND;
  fixture.account.editPage(KICKOFF, { body: todoBody('trailing') });
  await listTodos(fixture.app);

  fixture.clock.advance({ seconds: 30 });
  await assertCurrent(fixture);
});

void test('a silent edit beside a visible one is counted, never served as current, and found by a sync', async () => {
  await using fixture = await startFilled();
  const { app, account } = fixture;
  const editBoth = (text: string) => {
    account.editPage(KICKOFF, { body: todoBody(text), keepStamp: true });
    account.editPage('Work/Meetings/Retro', { body: todoBody(text) });
  };

  editBoth('once');
  const { titles, coverage } = await search(app, 'once');
  assert.deepEqual([titles, coverage.pagesUnconfirmed], [['Retro'], 1]);
  await fill(app);
  await assertCurrent(fixture);
});

void test('a silent edit shows in get_status for a week, and makes no other edit cost more', async () => {
  await using fixture = await startFilled({ account: sections(2, 20) });
  const { app, account, clock } = fixture;
  const statusNote = async () => (await app.call('get_status')).note;
  account.editPage('Big/S0/P0x0', { body: todoBody('quiet'), keepStamp: true });
  await fill(app);
  assert.match(await statusNote(), /changed without its modified time in 1 section \("Big\/S0"\)/);

  for (const section of [0, 1]) {
    clock.advance({ minutes: 20 });
    await fill(app);
    clock.advance({ minutes: 1 });
    account.editPage(`Big/S${section}/P${section}x1`, { body: todoBody('loud') });
    const { result, requests } = await fixture.cost(() =>
      search(app, 'loud', { sectionId: `Big/S${section}` }),
    );
    assert.deepEqual(
      [result.count, result.source, result.coverage.pagesUnconfirmed, requests],
      [1, 'onenote', 19, 3],
    );
    assert.equal(/without its modified time/.test(result.note ?? ''), section === 0);
  }
  clock.advance({ days: 7 });
  await fill(app);
  assert.equal(await statusNote(), null);
});

void test('an unconfirmed page is read live, and by a sync at most once a day', async () => {
  await using fixture = await startFilled();
  const { app, account, clock } = fixture;
  const syncAfterEdit = async () => {
    account.editPage('Work/Meetings/Retro', { append: '<p>More</p>' });
    clock.advance({ hours: 1 });
    return (await app.sync()).graphRequests;
  };
  assert.deepEqual([await syncAfterEdit(), await syncAfterEdit()], [4, 3]);

  const read = () => fixture.cost(() => app.call('get_page_content', { pageId: KICKOFF }));
  assert.deepEqual([(await read()).requests, (await read()).requests], [1, 0]);
  clock.advance({ days: 1 });
  assert.equal(await syncAfterEdit(), 4);
});

void test('a page whose stamp stays put is dated by when it changed', async () => {
  await using fixture = await startFilled();
  fixture.account.quirks.pageStampsStay = true;
  fixture.account.editPage(KICKOFF, { body: todoBody('today') });
  fixture.account.editPage('Home/Recipes/Soup', { body: todoBody('today') });
  await fixture.app.call('get_page_content', { pageId: KICKOFF });

  const { items } = await fixture.app.call('list_recent_pages', { since: '2026-12-01' });
  assert.deepEqual(items.map(({ title }: { title: string }) => title).sort(), ['Kickoff', 'Soup']);
});

void test('a page that is read before any listing shows it has its section listed again', async () => {
  await using fixture = await startFilled();
  await assertCurrent(fixture);
  const { id } = fixture.account.addPage('Work/Meetings', page('First'));
  fixture.account.addPage('Work/Meetings', page('Second'));

  await fixture.app.call('get_page_content', { pageId: id });
  await assertCurrent(fixture);
});

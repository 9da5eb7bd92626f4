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
  saying,
  search,
  sections,
  startFilled,
  startWorld,
  told,
  truth,
} from './world.ts';
import type { World } from './world.ts';

const KICKOFF = 'Work/Meetings/Kickoff';

/** Each change, and the requests of the refresh that finds it. */
const changes: [string, (account: World['account']) => unknown, number][] = [
  ['an edit', (account) => account.editPage(KICKOFF, { body: saying('edited') }), 3],
  ['a new page', (account) => account.addPage('Work/Meetings', page('Standup')), 3],
  ['a rename', (account) => account.renamePage(KICKOFF, 'Opening'), 3],
  ['a move', (account) => account.movePage(KICKOFF, 'Home/Recipes'), 5],
  ['a deletion', (account) => account.deletePage(KICKOFF), 3],
  [
    'an edit that leaves the stamp',
    (account) => account.editPage(KICKOFF, { body: saying('quiet'), keepStamp: true }),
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
        await using world = await startFilled({ open });
        make(world.account);

        assert.equal((await world.cost(() => assertCurrent(world))).requests, cost);
        await using other = await world.start();
        assert.equal((await world.cost(() => assertCurrent(world, other))).requests, 0);
      });
    }

    void test('an edit of the ink alone changes the copy and outdates its transcript', async () => {
      const account = { 'Work/Ink': [{ ...page('Sketch'), inkml: handwrite('one') }] };
      await using world = await startFilled({ open, account });
      const { app } = world;
      const pageId = 'Work/Ink/Sketch';
      const { version } = (await app.call('get_page_content', { pageId })).ink;
      await app.call('save_transcript', { pageId, inkVersion: version, text: 'one' });
      world.account.editPage(pageId, { inkml: handwrite('one two'), keepStamp: true });

      assert.equal((await app.call('list_recent_pages', { untranscribed: true })).count, 1);
      const { result, requests } = await world.cost(() => app.call('get_page_content', { pageId }));
      assert.notEqual(result.ink.version, version);
      assert.deepEqual([result.ink.transcript.outOfDate, result.source, requests], [true, 'onenote', 0]);
    });

    void test("a page above Firestore's document size is kept whole", async () => {
      const body = `${'<p>Many words on one page.</p>'.repeat(200).replaceAll('words', 'words '.repeat(1000))}<p>lastword</p>`;
      await using world = await startFilled({ open, account: { 'Work/Long': [{ title: 'Tome', body }] } });
      assert.ok(world.account.page('Work/Long/Tome').html().length > 1024 * 1024);

      await using other = await world.start();
      assert.deepEqual((await search(other, 'lastword')).titles, ['Tome']);
      const read = await world.cost(() => other.call('get_page_content', { pageId: 'Work/Long/Tome' }));
      assert.deepEqual([read.result.contentTruncated, read.requests], [true, 0]);
    });

    void test('a deselected notebook leaves answers at once, and is read live', async () => {
      await using world = await startFilled({ open });
      const { app } = world;
      await app.call('configure_mirror', { notebookIds: ['Work'] });

      const { titles, coverage, note } = await search(app, 'soupword');
      assert.deepEqual([titles, coverage.complete, coverage.notebooksSearched], [[], false, 1]);
      assert.match(note, /1 notebook not in the mirror/);
      world.account.editPage('Home/Recipes/Soup', { body: saying('saltier') });
      assert.match((await app.call('get_page_content', { pageId: 'Home/Recipes/Soup' })).content, /saltier/);
      assert.deepEqual((await search(app, 'soup', { sectionId: 'Home/Recipes' })).titles, ['Soup']);
      assert.equal((await app.sync()).pagesDeleted, 2);
    });

    void test('in a store outage Graph answers, and afterwards the mirror has missed nothing', async () => {
      await using world = await startFilled({ open });
      const { app } = world;
      await assertCurrent(world);
      world.account.editPage(KICKOFF, { body: saying('meanwhile') });
      app.tap.operationsLeft = 0;

      assert.match((await app.call('get_page_content', { pageId: KICKOFF })).content, /meanwhile/);
      const { titles, coverage, note } = await search(app, 'kickoff');
      assert.deepEqual([titles, coverage.complete], [['Kickoff'], false]);
      assert.match(note, /mirror cannot be reached/);
      const { status, body } = await postSync(app);
      assert.deepEqual([status, body.reason, body.retryable], [503, 'cache-unavailable', true]);

      app.tap.operationsLeft = Infinity;
      world.clock.advance({ minutes: 1 });
      await assertCurrent(world);
    });

    void test("one instance's slow read does not land on another's newer one", async () => {
      await using world = await startFilled({ open });
      await using other = await world.start();
      world.account.editPage(KICKOFF, { body: saying('first') });
      const slow = world.faults.hold('/content', { applied: true });
      const syncing = other.sync();
      await slow.reached;

      world.clock.advance({ seconds: 5 });
      world.account.editPage(KICKOFF, { body: saying('second') });
      assert.match((await world.app.call('get_page_content', { pageId: KICKOFF })).content, /second/);
      slow.release();
      await syncing;
      await assertCurrent(world, other);
    });
  });
}

void test('an encrypted section is named and left out, until its password is off', async () => {
  await using world = await startFilled();
  const { app, clock } = world;
  world.account.encryptSection('Work/Meetings');

  const { lines, source, coverage, note } = await told(app);
  assert.deepEqual([lines, source, coverage.complete], [truth(world), 'mirror', false]);
  assert.match(note, /password-protected: 1 section \("Work\/Meetings"\)/);
  assert.match(await app.fails('list_pages', { sectionId: 'Work/Meetings' }), /password/);
  const { done, graphRequests } = await app.sync();
  assert.deepEqual([done, graphRequests], [true, 1]);

  clock.advance({ days: 2 });
  world.faults.fail('/pages?', { status: 504 });
  assert.deepEqual((await told(app)).lines, truth(world), 'another failure does not unlock it');

  world.account.encryptSection('Work/Meetings', false);
  clock.advance({ minutes: 1 });
  await assertCurrent(world);
});

void test('a page that always gives 504 backs off, blocks nothing, and is admitted to', async () => {
  await using world = await startFilled();
  const { app, clock, account, faults } = world;
  const stuck = account.editPage(KICKOFF, { body: saying('unreachable') });
  account.editPage('Home/Recipes/Soup', { body: saying('reachable') });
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

  world.microsoft.clearRequests();
  for (let run = 0; run < 48; run++) {
    clock.advance({ minutes: 30 });
    await app.sync();
  }
  assert.equal(world.microsoft.requests.filter(({ path }) => path.includes(stuck.id)).length, 6);

  faults.clear();
  clock.advance({ days: 1 });
  await assertCurrent(world);
});

void test('a wrongly empty listing deletes nothing, and is doubted until it is right', async () => {
  await using world = await startFilled();
  const { app, account, clock } = world;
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
  await assertCurrent(world);
});

void test('a failing tree changes nothing, is admitted to, and is not asked again for five minutes', async () => {
  await using world = await startFilled();
  const { app, clock, faults } = world;
  const known = truth(world);
  world.account.deletePage(KICKOFF);
  faults.failExpand();

  const { lines, source, mirroredAt, note } = await told(app);
  assert.deepEqual([lines, source, mirroredAt], [known, 'mirror', '2026-12-01T09:00:00.000Z']);
  assert.match(note, /OneNote could not be checked/);
  clock.advance({ minutes: 4 });
  assert.equal((await world.cost(() => told(app))).requests, 0);
  const { status, body } = await postSync(app);
  assert.deepEqual([status, body.reason, body.retryable], [503, 'unavailable', true]);

  faults.clear();
  await fill(app);
  await assertCurrent(world);
});

void test('a form of the tree query that always gives 500 is passed over, and tried again each hour', async () => {
  await using world = await startFilled();
  world.faults.fail(/\/notebooks\?\$select=.*\$expand/, { status: 500, code: '19999', times: Infinity });
  const refreshAfter = async (minutes: number) => {
    world.clock.advance({ minutes });
    return (await world.cost(() => assertCurrent(world))).requests;
  };
  assert.deepEqual([await refreshAfter(0), await refreshAfter(1), await refreshAfter(60)], [4, 1, 4]);
});

void test('while every $expand fails, syncs fill and update the mirror by plain lists', async () => {
  const account = { ...NOTES, 'Work/A/B/C/Deep': [page('Trench')] };
  await using world = await startWorld({ account, env: { MIRROR_SYNC_REQUEST_BUDGET: '30' } });
  const { app, clock } = world;
  world.faults.failExpand();
  await fill(app);
  await assertCurrent(world);

  world.account.editPage('Work/A/B/C/Deep/Trench', { body: saying('deeper') });
  world.account.moveSection('Work/Projects/Launch', 'Work/A');
  world.account.deleteSection('Home/Recipes');
  clock.advance({ minutes: 5 });
  assert.equal((await postSync(app)).status, 503, 'plain lists are too dear for every run');
  assert.equal((await told(app)).source, 'mirror');
  clock.advance({ minutes: 15 });
  assert.equal((await fill(app)).pagesUpdated, 1, 'nothing else is fetched again');
  await assertCurrent(world);
});

void test('a group that cannot be read keeps its sections', async () => {
  await using world = await startFilled({ account: { ...NOTES, 'Work/A/B/Deep': [page('Trench')] } });
  world.faults.fail('/sectionGroups/', { status: 504, times: Infinity });

  assert.equal((await world.app.sync()).pagesDeleted, 0);
  const { lines, source, note } = await told(world.app);
  assert.deepEqual([lines, source], [truth(world), 'mirror']);
  assert.match(note, /section groups could not be read/);
});

void test('a tree that wrongly lacks every notebook costs no refill', async () => {
  await using world = await startFilled();
  world.faults.reply('/notebooks', {
    status: 200,
    headers: { 'content-type': 'application/json' },
    body: '{"value":[]}',
  });
  await world.app.sync();

  assert.equal((await world.app.sync()).graphRequests, 1);
  await assertCurrent(world);
});

void test('a listing that lags is repeated a quarter of an hour later', async () => {
  await using world = await startFilled();
  Object.assign(world.account.lag, { newPages: 10 * MINUTE, renames: 10 * MINUTE });
  world.account.addPage('Work/Meetings', page('Late'));
  world.account.renamePage('Home/Recipes/Soup', 'Stew');
  await fill(world.app);

  world.clock.advance({ minutes: 15 });
  await assertCurrent(world);
});

void test('a listing that keeps a deleted page for good is asked less and less', async () => {
  await using world = await startFilled();
  world.account.lag.deletedPages = Infinity;
  world.account.editPage(KICKOFF, { body: saying('last words') });
  const { id } = world.account.page(KICKOFF);
  world.account.deletePage(KICKOFF);

  for (let quarter = 0; quarter < 32; quarter++) {
    await assertCurrent(world);
    world.clock.advance({ minutes: 15 });
  }
  const asked = world.microsoft.requests.filter(({ path, status }) => path.includes(id) && status === 404);
  assert.ok(asked.length <= 6, `${asked.length} requests for the page in eight hours`);
});

void test('stamps that all gain a second cost one read of each page, once', async () => {
  await using world = await startFilled();
  const section = world.account.section('Work/Meetings');
  for (const item of [section, ...section.pages]) item.modified += SECOND;
  world.microsoft.clearRequests();
  await fill(world.app);
  await assertCurrent(world);
  const reads = world.microsoft.requests.filter(({ path }) => path.endsWith('/content'));
  assert.equal(reads.length, section.pages.length);
});

void test('content that trails its stamp is read again', async () => {
  await using world = await startFilled();
  world.account.lag.edits = 4 * SECOND;
  world.account.editPage(KICKOFF, { body: saying('trailing') });
  await told(world.app);

  world.clock.advance({ seconds: 30 });
  await assertCurrent(world);
});

void test('a silent edit beside a visible one is counted, never served as current, and found by a sync', async () => {
  await using world = await startFilled();
  const { app, account, clock } = world;
  const editBoth = (text: string) => {
    account.editPage(KICKOFF, { body: saying(text), keepStamp: true });
    account.editPage('Work/Meetings/Retro', { body: saying(text) });
  };

  editBoth('once');
  const { titles, coverage } = await search(app, 'once');
  assert.deepEqual([titles, coverage.pagesUnconfirmed], [['Retro'], 1]);
  await fill(app);
  await assertCurrent(world);
});

void test('a silent edit shows in get_status for a week, and makes no other edit cost more', async () => {
  await using world = await startFilled({ account: sections(2, 20) });
  const { app, account, clock } = world;
  const statusNote = async () => (await app.call('get_status')).note;
  account.editPage('Big/S0/P0x0', { body: saying('quiet'), keepStamp: true });
  await fill(app);
  assert.match(await statusNote(), /changed without its modified time in 1 section \("Big\/S0"\)/);

  for (const section of [0, 1]) {
    clock.advance({ minutes: 20 });
    await fill(app);
    clock.advance({ minutes: 1 });
    account.editPage(`Big/S${section}/P${section}x1`, { body: saying('loud') });
    const { result, requests } = await world.cost(() =>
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
  await using world = await startFilled();
  const { app, account, clock } = world;
  const syncAfterEdit = async () => {
    account.editPage('Work/Meetings/Retro', { append: '<p>More</p>' });
    clock.advance({ hours: 1 });
    return (await app.sync()).graphRequests;
  };
  assert.deepEqual([await syncAfterEdit(), await syncAfterEdit()], [4, 3]);

  const read = () => world.cost(() => app.call('get_page_content', { pageId: KICKOFF }));
  assert.deepEqual([(await read()).requests, (await read()).requests], [1, 0]);
  clock.advance({ days: 1 });
  assert.equal(await syncAfterEdit(), 4);
});

void test('a page whose stamp stays put is dated by when it changed', async () => {
  await using world = await startFilled();
  world.account.quirks.pageStampsStay = true;
  world.account.editPage(KICKOFF, { body: saying('today') });
  world.account.editPage('Home/Recipes/Soup', { body: saying('today') });
  await world.app.call('get_page_content', { pageId: KICKOFF });

  const { items } = await world.app.call('list_recent_pages', { since: '2026-12-01' });
  assert.deepEqual(items.map(({ title }: { title: string }) => title).sort(), ['Kickoff', 'Soup']);
});

void test('a page that is read before any listing shows it has its section listed again', async () => {
  await using world = await startFilled();
  await assertCurrent(world);
  const { id } = world.account.addPage('Work/Meetings', page('First'));
  world.account.addPage('Work/Meetings', page('Second'));

  await world.app.call('get_page_content', { pageId: id });
  await assertCurrent(world);
});

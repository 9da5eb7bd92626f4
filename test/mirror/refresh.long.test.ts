import assert from 'node:assert/strict';
import { test } from 'node:test';
import { systemClock } from '../../src/core/clock.ts';
import type { TestClock } from '../support/clock.ts';
import {
  assertCurrent,
  fill,
  page,
  todoBody,
  search,
  sections,
  startFilled,
  startFixture,
} from './fixture.ts';

const KICKOFF = 'Work/Meetings/Kickoff';

void test('reads that arrive together share one refresh', async () => {
  await using fixture = await startFilled();
  fixture.account.editPage(KICKOFF, { body: todoBody('shared') });

  const { requests } = await fixture.cost(() =>
    Promise.all(Array.from({ length: 8 }, () => assertCurrent(fixture))),
  );
  assert.equal(requests, 3);
});

void test('a refresh spends at most 12 requests, and if that is too few it rests until a sync has caught up', async () => {
  await using fixture = await startFilled({ account: sections(10, 1) });
  const { app, account, clock } = fixture;
  for (const each of account.pages()) account.editPage(each, { body: todoBody('everywhere') });
  clock.advance({ minutes: 1 });

  const first = await fixture.cost(() => search(app, 'everywhere'));
  assert.deepEqual(
    [first.requests, first.result.source, first.result.coverage.complete],
    [12, 'mirror', false],
  );
  clock.advance({ minutes: 4 });
  await using other = await fixture.start();
  assert.equal((await fixture.cost(() => search(other, 'everywhere'))).requests, 0);

  await fill(app);
  account.editPage('Big/S0/P0x0', { body: todoBody('again') });
  clock.advance({ seconds: 31 });
  await assertCurrent(fixture);
});

const nestedGroups = (count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`Big/G${index}/In/Notes`, [page(`P${index}`)]]),
  );

void test('a refresh finishes although the tree alone takes more than 12 requests', async () => {
  await using fixture = await startFilled({ account: nestedGroups(15) });
  fixture.account.editPage('Big/G14/In/Notes/P14', { body: todoBody('deep') });
  assert.equal((await fixture.cost(() => assertCurrent(fixture))).requests, 1 + 15 + 2);
});

void test('a refresh finishes although the notebooks come in many batches', async () => {
  const notebooks = Array.from({ length: 500 }, (_, index) => [`Empty ${index}/`, []]);
  await using fixture = await startFilled({
    account: { ...nestedGroups(15), ...Object.fromEntries(notebooks) },
  });
  fixture.account.editPage('Big/G14/In/Notes/P14', { body: todoBody('deep') });
  assert.equal((await fixture.cost(() => assertCurrent(fixture))).requests, 6 + 15 + 2);
});

void test('a tree of more than 36 requests is left to syncs, and answers say that they may be behind', async () => {
  await using fixture = await startFilled({ account: nestedGroups(36) });
  fixture.account.editPage('Big/G35/In/Notes/P35', { body: todoBody('deep') });
  const { result, requests } = await fixture.cost(() => search(fixture.app, 'deep'));
  assert.deepEqual([result.titles, result.source, requests], [[], 'mirror', 0]);
  await fixture.app.sync();
  await assertCurrent(fixture);
});

void test('a tree that takes more than one run is resumed, and starves no work', async () => {
  await using fixture = await startFilled({
    account: nestedGroups(14),
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10' },
  });
  for (const each of fixture.account.pages())
    fixture.account.editPage(each, { body: todoBody('everywhere') });
  fixture.account.deleteSection('Big/G13/In/Notes');
  await fill(fixture.app);
  assert.equal((await fixture.app.call('get_status')).mirror.coverage.pagesKnown, 13);
  assert.equal((await fixture.cost(() => assertCurrent(fixture))).requests, 0);
});

void test('a refresh that hangs is given up after 15 seconds, and the read is answered', async () => {
  await using fixture = await startFilled();
  const hanging = fixture.faults.hang('/notebooks');
  const searching = search(fixture.app, 'retroword');
  await hanging;
  fixture.clock.advance({ seconds: 15 });

  const { titles, source } = await searching;
  assert.deepEqual([titles, source], [['Retro'], 'mirror']);
});

void test("a refresh waits for a sync's read of the same page instead of repeating or missing it", async () => {
  await using fixture = await startFilled({ env: { MIRROR_REFRESH_SECONDS: '0' } });
  const { id } = fixture.account.editPage('Work/Projects/Launch/Plan', { body: todoBody('awaited') });
  const slowPage = fixture.faults.hold(id);
  fixture.microsoft.clearRequests();
  const syncing = fixture.app.sync();
  await slowPage.reached;

  // After its tree, the refresh next asks the clock for a timeout when it begins to wait for the sync.
  const timeout = fixture.clock.timeout.bind(fixture.clock);
  const tree = fixture.faults.hold('/notebooks');
  const reading = assertCurrent(fixture);
  await tree.reached;
  fixture.clock.timeout = (ms) => (slowPage.release(), timeout(ms));
  tree.release();

  await Promise.all([reading, syncing]);
  assert.equal(fixture.microsoft.requests.filter(({ path }) => path.includes(id)).length, 1);
});

void test('get_page_content starts no refresh, and takes the copy only while one holds', async () => {
  await using fixture = await startFilled();
  const read = async () => {
    const { result, requests } = await fixture.cost(() =>
      fixture.app.call('get_page_content', { pageId: KICKOFF }),
    );
    return [result.source, requests];
  };
  assert.deepEqual(await read(), ['onenote', 1]);
  await assertCurrent(fixture);
  assert.deepEqual(await read(), ['onenote', 0]);

  fixture.clock.advance({ seconds: 30 });
  fixture.faults.fail('/content', { status: 429 });
  assert.deepEqual(await read(), ['mirror', 1]);
  assert.deepEqual(await read(), ['mirror', 0]);
  const { source, note } = await search(fixture.app, 'retro');
  assert.deepEqual([source, /throttling/.test(note)], ['mirror', true]);
});

void test('refreshes space out as their share of the hour runs low, and never take the last quarter', async () => {
  await using fixture = await startFilled({ limited: true, env: { MIRROR_REFRESH_SECONDS: '0' } });
  const refreshesIn = async (searches: number) => {
    const { requests } = await fixture.cost(async () => {
      for (let count = 0; count < searches; count++) {
        fixture.clock.advance({ seconds: 5 });
        await search(fixture.app, 'retro');
      }
    });
    return requests;
  };
  assert.equal(await refreshesIn(220), 220);
  await refreshesIn(60);
  const late = await refreshesIn(60);
  assert.ok(late > 0 && late < 6, `${late} refreshes in five minutes`);
  assert.ok((await fixture.app.call('get_status')).requests.leftThisHour > 100);
});

void test('a clock that is set back does not stretch a hold or a pause', async () => {
  await using fixture = await startFilled();
  await assertCurrent(fixture);
  fixture.clock.advance({ hours: -3 });
  fixture.account.editPage(KICKOFF, { body: todoBody('earlier') });
  await assertCurrent(fixture);

  fixture.clock.advance({ minutes: 1 });
  fixture.faults.failExpand(9);
  assert.equal((await search(fixture.app, 'retro')).source, 'mirror');
  fixture.clock.advance({ hours: -3 });
  await assertCurrent(fixture);
});

void test('with MIRROR_REFRESH_SECONDS=0 every read refreshes, and two edits in one second are both found', async () => {
  await using fixture = await startFilled({ env: { MIRROR_REFRESH_SECONDS: '0' } });
  for (const text of ['one', 'two', 'three']) {
    fixture.account.editPage(KICKOFF, { body: todoBody(text) });
    assert.equal((await fixture.cost(() => assertCurrent(fixture))).requests, 3);
    assert.equal((await fixture.cost(() => assertCurrent(fixture))).requests, 1);
  }
});

void test('a live read in the second of an edit is repeated by the next refresh', async () => {
  await using fixture = await startFilled({ env: { MIRROR_REFRESH_SECONDS: '0' } });
  const { id } = fixture.account.addPage('Work/Meetings', page('Draft'));
  await fixture.app.call('get_page_content', { pageId: id });
  fixture.clock.advance({ seconds: 0.1 });
  fixture.account.editPage(id, { body: todoBody('final') });
  await assertCurrent(fixture);
});

void test('on the system clock, stamps that are a second old cost one sync and hide no edit', async () => {
  const clock = systemClock as unknown as TestClock;
  await using fixture = await startFixture({ account: {}, clock, env: { MIRROR_REFRESH_SECONDS: '0' } });
  for (const [path, pages] of Object.entries(sections(5, 4))) fixture.account.addSection(path, pages);

  const [first, second] = [await fixture.app.sync(), await fixture.app.sync()];
  assert.deepEqual([first.done, first.graphRequests, second.done, second.graphRequests], [true, 26, true, 1]);
  for (const text of ['one', 'two']) {
    fixture.account.editPage('Big/S1/P1x1', { body: todoBody(text) });
    assert.equal((await fixture.cost(() => assertCurrent(fixture))).requests, 3);
  }
});

void test('MIRROR_READ_ENABLED=false reads everything live and refreshes nothing', async () => {
  await using fixture = await startFilled();
  await using app = await fixture.start({ MIRROR_READ_ENABLED: 'false' });
  fixture.account.renamePage(KICKOFF, 'Opening');
  const head = () => fixture.store.store.documents.get(`${app.app.store.mirrorRoot}/state/head`);
  const before = await head();

  const { titles, coverage, note } = await search(app, 'opening');
  assert.deepEqual([titles, coverage.pagesIndexed, /mirror is off/.test(note)], [['Opening'], 0, true]);
  assert.deepEqual((await search(app, 'retroword', { exact: true })).titles, []);
  for (const text of ['one', 'two']) {
    const { id } = fixture.account.editPage('Work/Meetings/Retro', { body: todoBody(text), keepStamp: true });
    assert.match((await app.call('get_page_content', { pageId: id })).content, new RegExp(text));
  }
  assert.deepEqual(await head(), before);
  assert.equal((await app.sync()).done, true, 'the copy can still be kept up for when reads return to it');
});

void test('a live read that finds the copy unchanged stores nothing, and one that finds an edit does', async () => {
  await using fixture = await startFilled();
  const { app, account, clock } = fixture;
  const head = () => fixture.store.store.documents.get(`${app.app.store.mirrorRoot}/state/head`);
  const read = () => fixture.cost(() => app.call('get_page_content', { pageId: account.page(KICKOFF).id }));
  const before = await head();

  clock.advance({ seconds: 1 });
  assert.equal((await read()).requests, 1);
  assert.deepEqual(await head(), before);

  account.editPage(KICKOFF, { body: todoBody('edited') });
  await read();
  assert.notDeepEqual(await head(), before);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { systemClock } from '../../src/core/clock.ts';
import type { TestClock } from '../support/clock.ts';
import { assertCurrent, fill, page, saying, search, sections, startFilled, startWorld } from './world.ts';

const KICKOFF = 'Work/Meetings/Kickoff';

void test('reads that arrive together share one refresh', async () => {
  await using world = await startFilled();
  world.account.editPage(KICKOFF, { body: saying('shared') });

  const { requests } = await world.cost(() =>
    Promise.all(Array.from({ length: 8 }, () => assertCurrent(world))),
  );
  assert.equal(requests, 3);
});

void test('a refresh spends at most 12 requests, and if that is too few it rests until a sync has caught up', async () => {
  await using world = await startFilled({ account: sections(10, 1) });
  const { app, account, clock } = world;
  for (const each of account.pages()) account.editPage(each, { body: saying('everywhere') });
  clock.advance({ minutes: 1 });

  const first = await world.cost(() => search(app, 'everywhere'));
  assert.deepEqual(
    [first.requests, first.result.source, first.result.coverage.complete],
    [12, 'mirror', false],
  );
  clock.advance({ minutes: 4 });
  await using other = await world.start();
  assert.equal((await world.cost(() => search(other, 'everywhere'))).requests, 0);

  await fill(app);
  account.editPage('Big/S0/P0x0', { body: saying('again') });
  clock.advance({ seconds: 31 });
  await assertCurrent(world);
});

const nestedGroups = (count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`Big/G${index}/In/Notes`, [page(`P${index}`)]]),
  );

void test('a refresh finishes although the tree alone takes more than 12 requests', async () => {
  await using world = await startFilled({ account: nestedGroups(15) });
  world.account.editPage('Big/G14/In/Notes/P14', { body: saying('deep') });
  assert.equal((await world.cost(() => assertCurrent(world))).requests, 1 + 15 + 2);
});

void test('a tree of more than 36 requests is left to syncs, and answers say that they may be behind', async () => {
  await using world = await startFilled({ account: nestedGroups(36) });
  world.account.editPage('Big/G35/In/Notes/P35', { body: saying('deep') });
  const { result, requests } = await world.cost(() => search(world.app, 'deep'));
  assert.deepEqual([result.titles, result.source, requests], [[], 'mirror', 0]);
  await world.app.sync();
  await assertCurrent(world);
});

void test('a tree that takes more than one run is resumed, and starves no work', async () => {
  await using world = await startFilled({
    account: nestedGroups(14),
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10' },
  });
  for (const each of world.account.pages()) world.account.editPage(each, { body: saying('everywhere') });
  world.account.deleteSection('Big/G13/In/Notes');
  await fill(world.app);
  assert.equal((await world.app.call('get_status')).mirror.coverage.pagesKnown, 13);
  assert.equal((await world.cost(() => assertCurrent(world))).requests, 0);
});

void test('a refresh that hangs is given up after 15 seconds, and the read is answered', async () => {
  await using world = await startFilled();
  const hanging = world.faults.hang('/notebooks');
  const searching = search(world.app, 'retroword');
  await hanging;
  world.clock.advance({ seconds: 15 });

  const { titles, source } = await searching;
  assert.deepEqual([titles, source], [['Retro'], 'mirror']);
});

void test("a refresh waits for a sync's read of the same page instead of repeating or missing it", async () => {
  await using world = await startFilled({ env: { MIRROR_REFRESH_SECONDS: '0' } });
  const { id } = world.account.editPage('Work/Projects/Launch/Plan', { body: saying('awaited') });
  const slowPage = world.faults.hold(id);
  world.microsoft.clearRequests();
  const syncing = world.app.sync();
  await slowPage.reached;

  // After its tree, the refresh next asks the clock for a timeout when it begins to wait for the sync.
  const timeout = world.clock.timeout.bind(world.clock);
  const tree = world.faults.hold('/notebooks');
  const reading = assertCurrent(world);
  await tree.reached;
  world.clock.timeout = (ms) => (slowPage.release(), timeout(ms));
  tree.release();

  await Promise.all([reading, syncing]);
  assert.equal(world.microsoft.requests.filter(({ path }) => path.includes(id)).length, 1);
});

void test('get_page_content starts no refresh, and takes the copy only while one holds', async () => {
  await using world = await startFilled();
  const read = async () => {
    const { result, requests } = await world.cost(() =>
      world.app.call('get_page_content', { pageId: KICKOFF }),
    );
    return [result.source, requests];
  };
  assert.deepEqual(await read(), ['onenote', 1]);
  await assertCurrent(world);
  assert.deepEqual(await read(), ['onenote', 0]);

  world.clock.advance({ seconds: 30 });
  world.faults.fail('/content', { status: 429 });
  assert.deepEqual(await read(), ['mirror', 1]);
  assert.deepEqual(await read(), ['mirror', 0]);
  const { source, note } = await search(world.app, 'retro');
  assert.deepEqual([source, /throttling/.test(note)], ['mirror', true]);
});

void test('refreshes space out as their share of the hour runs low, and never take the last quarter', async () => {
  await using world = await startFilled({ limited: true, env: { MIRROR_REFRESH_SECONDS: '0' } });
  const refreshesIn = async (searches: number) => {
    const { requests } = await world.cost(async () => {
      for (let count = 0; count < searches; count++) {
        world.clock.advance({ seconds: 5 });
        await search(world.app, 'retro');
      }
    });
    return requests;
  };
  assert.equal(await refreshesIn(220), 220);
  await refreshesIn(60);
  const late = await refreshesIn(60);
  assert.ok(late > 0 && late < 6, `${late} refreshes in five minutes`);
  assert.ok((await world.app.call('get_status')).requests.leftThisHour > 100);
});

void test('a clock that is set back does not stretch a hold or a pause', async () => {
  await using world = await startFilled();
  await assertCurrent(world);
  world.clock.advance({ hours: -3 });
  world.account.editPage(KICKOFF, { body: saying('earlier') });
  await assertCurrent(world);

  world.clock.advance({ minutes: 1 });
  world.faults.failExpand(9);
  assert.equal((await search(world.app, 'retro')).source, 'mirror');
  world.clock.advance({ hours: -3 });
  await assertCurrent(world);
});

void test('with MIRROR_REFRESH_SECONDS=0 every read refreshes, and two edits in one second are both found', async () => {
  await using world = await startFilled({ env: { MIRROR_REFRESH_SECONDS: '0' } });
  for (const text of ['one', 'two', 'three']) {
    world.account.editPage(KICKOFF, { body: saying(text) });
    assert.equal((await world.cost(() => assertCurrent(world))).requests, 3);
    assert.equal((await world.cost(() => assertCurrent(world))).requests, 1);
  }
});

void test('a live read in the second of an edit is repeated by the next refresh', async () => {
  await using world = await startFilled({ env: { MIRROR_REFRESH_SECONDS: '0' } });
  const { id } = world.account.addPage('Work/Meetings', page('Draft'));
  await world.app.call('get_page_content', { pageId: id });
  world.clock.advance({ seconds: 0.1 });
  world.account.editPage(id, { body: saying('final') });
  await assertCurrent(world);
});

void test('on the system clock, stamps that are a second old cost one sync and hide no edit', async () => {
  const clock = systemClock as unknown as TestClock;
  await using world = await startWorld({ account: {}, clock, env: { MIRROR_REFRESH_SECONDS: '0' } });
  for (const [path, pages] of Object.entries(sections(5, 4))) world.account.addSection(path, pages);

  const [first, second] = [await world.app.sync(), await world.app.sync()];
  assert.deepEqual([first.done, first.graphRequests, second.done, second.graphRequests], [true, 26, true, 1]);
  for (const text of ['one', 'two']) {
    world.account.editPage('Big/S1/P1x1', { body: saying(text) });
    assert.equal((await world.cost(() => assertCurrent(world))).requests, 3);
  }
});

void test('MIRROR_READ_ENABLED=false reads everything live and refreshes nothing', async () => {
  await using world = await startFilled();
  await using app = await world.start({ MIRROR_READ_ENABLED: 'false' });
  world.account.renamePage(KICKOFF, 'Opening');
  const head = () => world.store.store.documents.get(`${app.app.store.mirrorRoot}/state/head`);
  const before = await head();

  const { titles, coverage, note } = await search(app, 'opening');
  assert.deepEqual([titles, coverage.pagesIndexed, /mirror is off/.test(note)], [['Opening'], 0, true]);
  assert.deepEqual((await search(app, 'retroword', { exact: true })).titles, []);
  for (const text of ['one', 'two']) {
    const { id } = world.account.editPage('Work/Meetings/Retro', { body: saying(text), keepStamp: true });
    assert.match((await app.call('get_page_content', { pageId: id })).content, new RegExp(text));
  }
  assert.deepEqual(await head(), before);
  assert.equal((await app.sync()).done, true, 'the copy can still be kept up for when reads return to it');
});

void test('a live read that finds the copy unchanged stores nothing, and one that finds an edit does', async () => {
  await using world = await startFilled();
  const { app, account, clock } = world;
  const head = () => world.store.store.documents.get(`${app.app.store.mirrorRoot}/state/head`);
  const read = () => world.cost(() => app.call('get_page_content', { pageId: account.page(KICKOFF).id }));
  const before = await head();

  clock.advance({ seconds: 1 });
  assert.equal((await read()).requests, 1);
  assert.deepEqual(await head(), before);

  account.editPage(KICKOFF, { body: saying('edited') });
  await read();
  assert.notDeepEqual(await head(), before);
});

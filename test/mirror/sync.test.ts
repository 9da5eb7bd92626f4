import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { DAY } from '../../src/core/clock.ts';
import { Lease } from '../../src/mirror/sync/lease.ts';
import { eachStore } from '../support/stores.ts';
import {
  assertCurrent,
  fill,
  page,
  postSync,
  todoBody,
  search,
  sections,
  startFilled,
  startFixture,
} from './fixture.ts';
import type { Fixture } from './fixture.ts';

const listedSections = ({ microsoft }: Fixture) =>
  microsoft.requests.flatMap(({ path }) => /\/sections\/([^/]+)\/pages$/.exec(path)?.[1] ?? []);

void test('the report tells what a run did, and the log repeats its counts', async () => {
  await using fixture = await startFixture();
  const { app, account, clock, faults } = fixture;
  const quiet = {
    status: 'ok',
    mode: 'due',
    outcome: 'complete',
    done: true,
    backfillComplete: true,
    graphRequests: 1,
    driveRequests: 0,
    sectionsFromFiles: 0,
    sectionsVisited: 0,
    sectionsSkippedInactive: 0,
    sectionsFailed: 0,
    sectionsPending: 0,
    pagesUpdated: 0,
    pagesSkipped: 0,
    pagesDeleted: 0,
    pagesFailed: 0,
    pagesPending: 0,
    unknownNotebookIds: [],
    unknownActiveNotebookIds: [],
    durationMs: 0,
  };
  assert.deepEqual(await app.sync(), { ...quiet, graphRequests: 9, sectionsVisited: 3, pagesUpdated: 5 });
  assert.deepEqual(await app.sync(), quiet);

  account.editPage('Work/Meetings/Kickoff', { body: todoBody('edited') });
  account.deletePage('Home/Recipes/Soup');
  faults.fail(account.addPage('Home/Recipes', page('Stuck')).id, { status: 504 });
  account.encryptSection('Work/Projects/Launch');
  clock.advance({ minutes: 1 });
  const slow = faults.hold('/notebooks');
  const running = app.sync();
  await slow.reached;
  clock.advance({ seconds: 3 });
  slow.release();

  assert.deepEqual(await running, {
    ...quiet,
    // The tree, three listings, the three changed pages and their two unconfirmed neighbours.
    graphRequests: 9,
    sectionsVisited: 2,
    sectionsFailed: 1,
    sectionsPending: 1,
    pagesUpdated: 1,
    pagesSkipped: 2,
    pagesDeleted: 1,
    pagesFailed: 1,
    pagesPending: 1,
    durationMs: 3000,
  });
  const logged = app.logs.filter(({ event }) => event === 'sync-completed');
  assert.deepEqual(
    logged.map(({ graphRequests }) => graphRequests),
    [9, 1, 9],
  );
});

void test('a run stays within its budget, retries and paging included, and the next goes on', async () => {
  await using fixture = await startFixture({
    account: sections(1, 101),
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10' },
  });
  fixture.faults.fail('/content', { status: 503, times: 2 });

  const { result, requests } = await fixture.cost(() => fixture.app.sync());
  const { outcome, done, backfillComplete, graphRequests, pagesUpdated, pagesPending } = result;
  assert.deepEqual([outcome, done, backfillComplete], ['budget-exhausted', false, false]);
  assert.deepEqual([requests, graphRequests, pagesUpdated, pagesPending], [10, 10, 5, 96]);

  await fill(fixture.app);
  assert.equal(
    fixture.microsoft.requests.filter(({ status, path }) => status === 200 && path.endsWith('content'))
      .length,
    101,
  );
});

void test('a listing that takes more than one run is resumed, also after a restart and a change', async () => {
  await using fixture = await startFixture({
    account: sections(1, 1050),
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10' },
  });
  const pagesKnown = async () => (await fixture.app.call('get_status')).mirror.coverage.pagesKnown;

  const first = await fixture.app.sync();
  assert.deepEqual([first.sectionsVisited, first.sectionsPending, await pagesKnown()], [1, 1, 0]);

  // Every later page moves up a row, so the second half of the listing passes over one.
  fixture.account.deletePage('Big/S0/P0x0');
  fixture.clock.advance({ minutes: 1 });
  await using restarted = await fixture.start();
  const second = await restarted.sync();
  assert.deepEqual([second.sectionsPending, await pagesKnown()], [1, 1049]);

  const third = await restarted.sync();
  assert.deepEqual([third.sectionsPending, await pagesKnown()], [0, 1050]);
  assert.deepEqual((await search(restarted, 'P0x900')).titles, ['P0x900']);
});

void test('the first fill takes the last 30 days, then all other listings, then the rest, newest first', async () => {
  const aged = (title: string, days: number) => ({ ...page(title), age: days * DAY });
  const account = {
    'Work/Old': [9, 1, 8, 2, 7, 3, 6, 4, 5].map((years) => aged(`${years} years`, years * 365)),
    'Work/Now': [aged('0 years', 40), aged('Fresh', 2)],
  };
  await using fixture = await startFixture({ account, env: { MIRROR_SYNC_REQUEST_BUDGET: '10' } });
  await fixture.app.sync();

  const order = fixture.microsoft.requests.slice(1).map(({ path }) => {
    const item = fixture.account.byId(path.split('/').at(-2)!)!;
    return item.type === 'page' ? item.title : item.name;
  });
  assert.deepEqual(order.slice(0, 3), ['Now', 'Fresh', 'Old']);
  assert.deepEqual(
    order.slice(3).sort(),
    [0, 1, 2, 3, 4, 5].map((years) => `${years} years`),
  );
});

void test('a 429 ends the run as throttled, and nothing is sent until the cool-down is over', async () => {
  await using fixture = await startFixture();
  fixture.faults.fail('/content', { status: 429 });

  const first = await fixture.app.sync();
  assert.deepEqual([first.outcome, first.done, first.pagesFailed], ['throttled', false, 0]);
  const { result, requests } = await fixture.cost(() => fixture.app.sync());
  assert.deepEqual([result.outcome, result.graphRequests, requests], ['throttled', 0, 0]);

  fixture.clock.advance({ minutes: 6 });
  assert.equal((await fixture.app.sync()).done, true);
  await assertCurrent(fixture);
});

void test('syncs leave a quarter of the hour to tool calls', async () => {
  await using fixture = await startFixture({ account: sections(4, 90), limited: true });
  const reports = [];
  for (let run = 0; run < 4; run++) reports.push(await fixture.app.sync());

  assert.deepEqual(
    reports.map(({ graphRequests }) => graphRequests),
    [120, 120, 60, 0],
  );
  assert.equal(reports[3].outcome, 'budget-exhausted');
  assert.equal((await fixture.app.call('get_status')).requests.leftThisHour, 100);
});

void test('when every request fails, a run gives up early', async () => {
  await using fixture = await startFixture({ account: sections(40, 1) });
  fixture.faults.fail('/pages', { status: 504, times: Infinity });

  const { result, requests } = await fixture.cost(() => postSync(fixture.app));
  assert.deepEqual([result.status, result.body.retryable], [503, true]);
  assert.ok(requests < 15, `${requests} requests`);
});

void test('a dead sign-in is a 503 that names its reason, and no failure of any page', async () => {
  await using fixture = await startFilled();
  fixture.microsoft.entra.expireAccessTokens();
  fixture.microsoft.entra.revokeRefreshTokens();

  const { status, body } = await postSync(fixture.app);
  assert.deepEqual([status, body.reason, body.retryable], [503, 'silent-failed', false]);
  assert.equal((await fixture.app.call('get_status')).mirror.pagesPending, 0);
});

void test('each sweep lists the tenth that was listed longest ago, and finds what no stamp shows', async () => {
  await using fixture = await startFilled({ account: sections(20, 1) });
  const section = fixture.account.section('Big/S7');
  const { modified } = section;
  fixture.account.addPage(section, page('Unannounced'));
  section.modified = modified;
  assert.equal((await fixture.app.sync()).pagesUpdated, 0);

  fixture.microsoft.clearRequests();
  for (let sweep = 0; sweep < 10; sweep++) {
    fixture.clock.advance({ minutes: 1 });
    const { mode, sectionsVisited, done } = await fixture.app.sync('/sync/sweep');
    assert.deepEqual([mode, sectionsVisited, done], ['sweep', 2, true]);
  }
  assert.equal(new Set(listedSections(fixture)).size, 20);
  await assertCurrent(fixture);
});

void test('a full sweep goes last, is resumed by any later run, and leaves `source` alone', async () => {
  await using fixture = await startFilled({
    account: sections(20, 1),
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10' },
  });
  fixture.account.editPage('Big/S19/P19x0', { body: todoBody('urgent') });
  fixture.microsoft.clearRequests();

  const { mode, done, pagesUpdated, sectionsPending } = await fixture.app.sync('/sync/sweep/full');
  assert.deepEqual([mode, done, pagesUpdated, sectionsPending], ['full', false, 1, 0]);
  await assertCurrent(fixture);

  await using restarted = await fixture.start();
  assert.equal((await restarted.sync('/sync/sweep/full')).done, false);
  assert.equal((await restarted.sync()).done, true);
  assert.deepEqual([listedSections(fixture).length, new Set(listedSections(fixture)).size], [20, 20]);
});

for (const { name, options, open } of eachStore) {
  void describe(`the lease on ${name}`, options, () => {
    void test('a second run is refused with 409 while the first lasts, on any instance', async () => {
      await using fixture = await startFixture({ open });
      await using other = await fixture.start();
      const slow = fixture.faults.hold('/notebooks');
      const running = fixture.app.sync();
      await slow.reached;

      for (const app of [fixture.app, other, other]) assert.equal((await postSync(app)).status, 409);
      slow.release();
      await running;
      assert.equal((await other.sync()).graphRequests, 1);
    });

    void test('it expires, and its former owner cannot release the next one', async () => {
      await using fixture = await startFixture({ open });
      const stalled = new Lease(fixture.store.store, fixture.clock);
      await stalled.hold();
      assert.equal((await postSync(fixture.app)).status, 409);

      fixture.clock.advance({ minutes: 3 });
      const slow = fixture.faults.hold('/notebooks');
      const running = fixture.app.sync();
      await slow.reached;
      await stalled[Symbol.asyncDispose]();
      assert.equal((await postSync(fixture.app)).status, 409);
      slow.release();
      assert.equal((await running).done, true);
    });
  });
}

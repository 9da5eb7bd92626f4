import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { fillMirror } from '../../src/cli/sync.ts';
import { HOUR, MINUTE } from '../../src/core/clock.ts';
import { sampleAccount } from '../../src/demo/sample.ts';
import { Lease } from '../../src/mirror/sync/lease.ts';
import { startApp, type TestApp } from '../support/app.ts';
import { runCli, spawnCli } from '../support/cli.ts';
import { needsFirestore, temporaryFirestore } from '../support/stores.ts';
import { installation } from './installation.ts';

const logOf = (pages: number) => ({
  'Work/Log': Array.from({ length: pages }, (_, index) => `Day ${index}`),
});

/** The command's work, on the test clock. Resolves to what it printed. */
async function fill(app: TestApp, { rebuild = false, isTTY = false } = {}) {
  let printed = '';
  const output = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY, columns: 120 });
  output.on('data', (text) => (printed += text));
  assert.equal(await fillMirror(app.app, { rebuild, output, signal: new AbortController().signal }), true);
  await new Promise((resolve) => output.end().on('end', resolve));
  return printed;
}

test('it waits out the hourly limit until every page is there, and tells the time left', async () => {
  await using app = await startApp({ account: logOf(70), env: { GRAPH_REQUESTS_PER_HOUR: '40' } });
  app.microsoft.throttle.limits.perHour = 40;
  const startedAt = app.clock.now();

  const printed = await fill(app);

  assert.match(printed, /This hour's requests are spent\. Going on in 1 h \d min/);
  assert.match(printed, /^ +\d+% {2}about \d h \d+ min left, for 0 sections and \d+ pages$/m);
  assert.match(
    printed,
    new RegExp(`Done: 70 pages copied and 0 removed, with ${app.microsoft.requests.length} requests`),
  );
  assert.match(printed, /The mirror holds 70 pages in 1 section\.\n$/);
  assert.ok(!printed.includes('\u001B'));
  assert.equal(app.microsoft.throttle.refused, 0);
  assert.equal(Math.round((app.clock.now() - startedAt) / HOUR), 2);
});

test('a terminal gets a bar, and the same news', async () => {
  await using app = await startApp({ account: logOf(40), env: { GRAPH_REQUESTS_PER_HOUR: '40' } });
  const printed = await fill(app, { isTTY: true });
  assert.match(printed, /█+░+ +\d+% {2}about /);
  assert.match(printed, /requests are spent.*Done: 40 pages/s);
});

test('it sits out a cool-down', async () => {
  await using app = await startApp({ account: logOf(6) });
  app.microsoft.faults.fail('/content', { status: 429, skip: 2 });
  const startedAt = app.clock.now();
  assert.match(await fill(app), /OneNote is throttling this account\. Going on in 5 min.*Done: 6 pages/s);
  assert.ok(app.clock.now() - startedAt >= 5 * MINUTE);
});

test("it waits for another process's lease, and says so once", async () => {
  await using app = await startApp({ account: logOf(2) });
  await new Lease(app.app.store, app.clock).hold();
  const printed = await fill(app, { rebuild: true });
  assert.equal(printed.match(/Another sync is running/g)?.length, 1);
  assert.match(printed, /Dropped the copy.*Done: 2 pages/s);
});

test('an outage in the middle is waited out, while one at the start is told at once', async () => {
  await using app = await startApp({ account: logOf(40), env: { GRAPH_REQUESTS_PER_HOUR: '40' } });
  const { faults } = app.microsoft;
  faults.fail('/notebooks', { status: 502 });
  await assert.rejects(fill(app), /OneNote is unavailable/);

  faults.fail('/notebooks', { status: 502, skip: 1, times: 2 });
  assert.match(
    await fill(app),
    /Trying again in 1 min.*Trying again in 2 min.*Done: at least .*holds 40 pages/s,
  );
});

test('it ends by saying what could not be read', async () => {
  await using app = await startApp({ account: { ...logOf(3), 'Work/Diary': ['Monday'] } });
  const { account, faults } = app.microsoft;
  account.encryptSection('Work/Diary');
  faults.fail(account.page('Work/Log/Day 1').id, { status: 504, times: Infinity });

  const printed = await fill(app);

  assert.match(printed, /Left for a later sync to try again: 1 section and 1 page\./);
  assert.match(printed, /password-protected: 1 section \("Work\/Diary"\).*1 page could not be read/);
});

test('a budget that the tree alone uses up many times is refused rather than spent for ever', async () => {
  const nested = Array.from({ length: 30 }, (_, index) => [`Work/Group ${index}/Inner/Notes`, ['Page']]);
  await using app = await startApp({
    account: Object.fromEntries(nested),
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10' },
  });
  await assert.rejects(fill(app), /Raise MIRROR_SYNC_REQUEST_BUDGET/);
});

test('--rebuild fetches everything again, and keeps the selection and transcripts', async () => {
  await using app = await startApp({ account: sampleAccount() });
  const pageId = 'Work/Field notes/Site visit';
  await app.call('configure_mirror', { notebookIds: ['Work'] });
  await fill(app);
  const { ink } = await app.call('get_page_content', { pageId });
  await app.call('save_transcript', { pageId, inkVersion: ink.version, text: 'Terns nest here' });
  assert.match(await fill(app), /Done: 0 pages copied and 0 removed, with 1 request /);

  assert.match(await fill(app, { rebuild: true }), /Done: 5 pages copied/);
  assert.equal((await app.call('search_pages', { query: 'terns' })).items[0].title, 'Site visit');
});

test('--rebuild drops nothing when there is no sign-in to refill with', async () => {
  await using app = await startApp({ account: logOf(2) });
  await fill(app);
  await app.app.store.documents.delete(app.app.store.accountRoot);
  app.clock.advance({ minutes: 1 });

  await assert.rejects(fill(app, { rebuild: true }), /No Microsoft account is connected yet.*bootstrap/);
  assert.equal((await app.call('get_status')).mirror.coverage.pagesIndexed, 2);
});

test('Ctrl-C frees the lease, and the next run goes on from there', async () => {
  await using installed = await installation({ account: logOf(12) });
  const last = installed.microsoft.faults.hold('/content', { skip: 3 });
  // The minute has room for the tree, the listing and four pages, after which the command waits.
  await using first = spawnCli(['sync'], { env: { ...installed.env, GRAPH_REQUESTS_PER_MINUTE: '8' } });
  await last.reached;
  last.release();
  // Otherwise the signal could overtake the replies that are on their way.
  const pagesPending = async () =>
    JSON.parse((await runCli(['call', 'get_status'], installed)).stdout).mirror.pagesPending;
  while ((await pagesPending()) > 8);
  first.child.kill('SIGINT');
  const stopped = await first.exited;
  assert.equal(stopped.code, 130);
  assert.match(stopped.stdout, /Stopped: 4 pages copied.*Still to read: 0 sections and 8 pages/s);

  const { code, stdout, stderr } = await runCli(['sync'], installed);
  assert.deepEqual([code, stderr], [0, '']);
  assert.doesNotMatch(stdout, /Another sync/);
  assert.match(stdout, /Done: 8 pages copied/);
});

test(
  'Firestore without a bucket has no mirror, and is told which setting gives it one',
  needsFirestore,
  async () => {
    await using firestore = await temporaryFirestore();
    await using app = await startApp({ store: firestore });
    await assert.rejects(fill(app), /no mirror to fill.*Set MIRROR_BUCKET/);
  },
);

import assert from 'node:assert/strict';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { diskFailure } from '../../src/store/disk-failure.ts';
import { eachStore } from '../support/stores.ts';
import {
  assertCurrent,
  fill,
  NOTES,
  todoBody,
  search,
  sections,
  startFilled,
  type Fixture,
} from './fixture.ts';

const KICKOFF = 'Work/Meetings/Kickoff';

/** Lets the next request to `path` hang until the refresh's time is up. */
async function outlasting<T>({ faults, clock }: Fixture, path: string, skip: number, call: () => Promise<T>) {
  const hanging = faults.hang(path, { skip });
  const calling = call();
  await hanging;
  clock.advance({ seconds: 15 });
  return calling;
}

void test("a refresh's own deadline blames no page, and the next sync reads it at once", async () => {
  await using fixture = await startFilled();
  fixture.account.editPage(KICKOFF, { body: todoBody('slowly') });
  const { source, note } = await outlasting(fixture, '/content', 0, () => search(fixture.app, 'slowly'));
  assert.equal(source, 'mirror');
  assert.match(
    note,
    /still catching up.*copy of 1 page may be out of date|copy of 1 page may be out of date.*still catching up/,
  );
  assert.doesNotMatch(note, /could not be/);
  assert.equal((await fixture.app.sync()).pagesUpdated, 1);
});

void test("a long listing that meets a refresh's deadline goes on from its last row", async () => {
  await using fixture = await startFilled({ account: {} });
  fixture.account.addSection('Big/Small', ['First']);
  await fill(fixture.app);
  fixture.account.addSection('Big/S0', sections(1, 250)['Big/S0']);
  fixture.clock.advance({ minutes: 1 });
  await outlasting(fixture, 'skip=200', 0, () => search(fixture.app, 'first'));

  fixture.microsoft.clearRequests();
  await using app = await fixture.start({ MIRROR_SYNC_REQUEST_BUDGET: '10' });
  await app.sync();
  const listings = fixture.microsoft.requests.filter(({ line }) =>
    line.includes(fixture.account.section('Big/S0').id + '/pages'),
  );
  assert.deepEqual(
    listings.map(({ line }) => /skip=(\d+)/.exec(line)?.[1]),
    ['200'],
  );
  assert.equal((await app.call('get_status')).mirror.coverage.pagesKnown, 251);
});

void test('while the index is rebuilt, a page is read live and a search says what it covers', async () => {
  await using fixture = await startFilled({ account: sections(6, 20) });
  await fixture.app[Symbol.asyncDispose]();
  const dataDir = fixture.store.env.ONENOTE_DATA_DIR!;
  for (const file of await readdir(dataDir)) if (file.startsWith('index')) await rm(join(dataDir, file));

  await using app = await fixture.start();
  const loading = Promise.withResolvers<void>();
  const firstBatch = Promise.withResolvers<void>();
  app.storeSpy.before = (method, [collection, revision]) => {
    if (method !== 'listSince' || !String(collection).endsWith('records') || revision === 0) return undefined;
    firstBatch.resolve();
    return loading.promise;
  };
  // Each call's wait for the index ends once the first batch is in, as it would with a large one.
  const timeout = fixture.clock.timeout.bind(fixture.clock);
  fixture.clock.timeout = (ms) => {
    if (![2000, 20_000].includes(ms)) return timeout(ms);
    const waited = new AbortController();
    void firstBatch.promise.then(() => waited.abort());
    return waited.signal;
  };

  const read = await fixture.cost(() => app.call('get_page_content', { pageId: 'Big/S0/P0x0' }));
  assert.deepEqual([read.result.source, read.requests], ['onenote', 1]);
  const { result, requests } = await fixture.cost(() => search(app, 'p0x0word'));
  assert.deepEqual([result.source, result.coverage.complete, requests], ['mirror', false, 0]);
  assert.ok(result.coverage.pagesIndexed > 0 && result.coverage.pagesIndexed < 120);
  assert.match(result.note, /index is still being rebuilt/);

  fixture.clock.timeout = timeout;
  loading.resolve();
  assert.equal((await search(app, 'p0x0word')).coverage.pagesIndexed, 120);
});

void test('on a full disk the mirror is still searched, and every answer names the disk', async () => {
  await using fixture = await startFilled();
  const { app, clock } = fixture;
  const full = Object.assign(new Error('ENOSPC'), { code: 'ENOSPC', syscall: 'write' });
  app.storeSpy.before = (method) => {
    if (['set', 'transact', 'put'].includes(method)) throw diskFailure('/data', full);
  };
  await app.call('append_to_page', { pageId: KICKOFF, markdown: 'unstored' });

  const { titles, source, coverage, note } = await search(app, 'soupword');
  assert.deepEqual([titles, source, coverage.complete], [['Soup'], 'mirror', false]);
  assert.match(note, /may lack pages and recent changes.*the disk is full/);
  assert.match((await app.call('get_status')).note, /the disk is full/);
  assert.match((await app.call('get_page_content', { pageId: KICKOFF })).content, /unstored/);

  app.storeSpy.before = undefined;
  clock.advance({ minutes: 2 });
  assert.deepEqual((await search(app, 'unstored')).titles, ['Kickoff']);
});

const LONG = { title: 'Long', body: todoBody('longword') + `<p>${'filler '.repeat(40_000)}</p>` };

for (const { name, options, open } of eachStore) {
  void test(`content whose blob is lost or damaged is fetched again, on ${name}`, options, async () => {
    await using fixture = await startFilled({ open, account: { ...NOTES, 'Work/Attic': [LONG] } });
    const { blobs, mirrorRoot } = fixture.store.store;
    const [{ name: blob }] = (await blobs!.list(`${mirrorRoot}/values/`)) as unknown as [{ name: string }];
    const read = async () => {
      await assertCurrent(fixture);
      return (await fixture.cost(() => fixture.app.call('get_page_content', { pageId: 'Work/Attic/Long' })))
        .requests;
    };

    await blobs!.delete(blob);
    assert.equal((await fill(fixture.app)).pagesUpdated, 1, 'a sync notices the loss');
    assert.equal(await read(), 0);

    await blobs!.delete(blob);
    await blobs!.put(blob, Buffer.from('Damaged.'));
    assert.deepEqual([await read(), await read()], [1, 0]);
  });
}

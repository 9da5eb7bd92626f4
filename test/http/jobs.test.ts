import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Failure } from '../../src/core/failure.ts';
import { secrets, startApp, type TestApp } from '../support/app.ts';

const account = { 'Work/Meetings': ['Kickoff', 'Retro'] };
const bothSecrets = {
  'x-keepalive-secret': secrets.MCP_KEEPALIVE_SECRET,
  'x-sync-secret': secrets.MIRROR_SYNC_SECRET,
};

async function post({ url }: TestApp, path: string, headers: Record<string, string> = bothSecrets) {
  const response = await fetch(url + path, { method: 'POST', headers });
  const { reason, retryable } = await response.json();
  return reason ? [response.status, reason, retryable] : [response.status];
}

test('a route whose secret is not set does not exist', async () => {
  await using app = await startApp({
    signedIn: false,
    env: { MCP_KEEPALIVE_SECRET: '', MIRROR_SYNC_SECRET: '' },
  });
  for (const path of ['/keepalive', '/sync', '/sync/sweep/all'])
    assert.deepEqual(await post(app, path), [404]);
});

test('each secret opens only its own routes', async () => {
  await using app = await startApp({ signedIn: false });
  const swapped = {
    'x-keepalive-secret': secrets.MIRROR_SYNC_SECRET,
    'x-sync-secret': secrets.MCP_KEEPALIVE_SECRET,
  };
  for (const path of ['/keepalive', '/sync']) assert.deepEqual(await post(app, path, swapped), [401]);
});

test('/keepalive exchanges the token, and tells an outage from a dead sign-in', async () => {
  await using app = await startApp();
  const { entra, faults } = app.microsoft;
  const before = entra.tokenRequests.length;

  assert.deepEqual(await post(app, '/keepalive'), [200]);
  assert.deepEqual(
    entra.tokenRequests.slice(before).map(({ grantType }) => grantType),
    ['refresh_token'],
  );

  faults.reply('/token', { status: 503 }, { times: Infinity });
  assert.deepEqual(await post(app, '/keepalive'), [503, 'entra-unavailable', true]);

  faults.clear();
  entra.revokeRefreshTokens();
  assert.deepEqual(await post(app, '/keepalive'), [503, 'silent-failed', false]);
});

test('before the first sign-in, both jobs say that one is needed', async () => {
  await using app = await startApp({ signedIn: false });
  for (const path of ['/keepalive', '/sync'])
    assert.deepEqual(await post(app, path), [503, 'no-account', false]);
});

test('a sync whose renewed token is rejected too asks for a new sign-in', async () => {
  await using app = await startApp();
  app.microsoft.faults.fail('/onenote/', { status: 401, times: Infinity });
  assert.deepEqual(await post(app, '/sync'), [503, 'silent-failed', false]);
});

test('in a store outage, both jobs say to try again', async () => {
  const outage = () => Promise.reject(new Failure('store_unavailable', 'The store is down.', 'Wait.'));
  const documents = new Proxy({}, { get: () => outage }) as never;
  await using app = await startApp({
    signedIn: false,
    wrapStore: (store) => ({ ...store, documents, close: () => store.close() }),
  });
  for (const path of ['/keepalive', '/sync']) {
    assert.deepEqual(await post(app, path), [503, 'cache-unavailable', true]);
  }
});

test('each sync route runs its own mode and reports', async () => {
  await using app = await startApp({ account });
  const reports = [];
  for (const path of ['/sync', '/sync/sweep', '/sync/sweep/full', '/sync/sweep/all'])
    reports.push(await app.sync(path));

  assert.deepEqual(
    reports.map(({ mode }) => mode),
    ['due', 'sweep', 'full', 'all'],
  );
  assert.equal(reports[0].pagesUpdated, 2);
});

test('a sync is 409 while another runs', async () => {
  await using app = await startApp({ account });
  const hold = app.microsoft.faults.hold('/onenote/');
  const first = app.sync();
  await hold.reached;

  assert.deepEqual(await post(app, '/sync/sweep'), [409, 'conflict', true]);

  hold.release();
  assert.equal((await first).done, true);
});

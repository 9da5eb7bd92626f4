import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Failure } from '../../src/core/failure.ts';
import { listConnections } from '../../src/oauth/connections.ts';
import type { Store } from '../../src/store/store.ts';
import { runCli } from '../support/cli.ts';
import { TestClock } from '../support/clock.ts';
import { mainClient, reader, refusal, sharing, startOAuth, type OAuthApp } from './flow.ts';

const statuses = async ({ app, clock }: OAuthApp) =>
  (await listConnections(app.store, clock)).map(({ status }) => status);

test('/revoke ends one connection, by either of its tokens, on every instance', async () => {
  await using app = await startOAuth();
  await using other = await startOAuth(sharing(app));
  const kept = await app.connect();
  for (const kind of ['access_token', 'refresh_token']) {
    const granted = await app.connect();
    const renewed = await app.refresh(granted.refresh_token);
    assert.equal((await app.post('/revoke', { ...mainClient, token: granted[kind] })).status, 200);
    assert.equal(refusal(await other.refresh(renewed.refresh_token)), '400 invalid_grant');
  }
  assert.equal((await other.refresh(kept.refresh_token)).status, 200);
});

test("/revoke needs the secret, and ignores a token that is not the client's", async () => {
  await using app = await startOAuth();
  const { refresh_token: token } = await app.connect();
  assert.equal((await app.post('/revoke', { client_id: mainClient.client_id, token })).status, 401);
  assert.equal((await app.post('/revoke', { ...reader, token })).status, 200);
  assert.equal((await app.post('/revoke', { ...mainClient, token: 'unknown' })).status, 200);
  assert.deepEqual(await statuses(app), ['active']);
});

test('a connection expires 30 days after its last refresh', async () => {
  await using app = await startOAuth();
  const { refresh_token } = await app.connect();
  app.clock.advance({ days: 20 });
  await app.refresh(refresh_token);
  app.clock.advance({ days: 29 });
  assert.deepEqual(await statuses(app), ['active']);
  app.clock.advance({ days: 1 });
  assert.deepEqual(await statuses(app), ['expired']);
});

test('with the store down, access tokens work, and grants answer 503 and work afterwards', async () => {
  let down = false;
  let refusedCalls = 0;
  const outage = () => {
    refusedCalls++;
    return Promise.reject(new Failure('store_unavailable', 'The store is down.', 'Try again.'));
  };
  const wrapStore = (store: Store): Store => ({
    ...store,
    close: () => store.close(),
    documents: new Proxy(store.documents, {
      get: (documents, name) => (down ? outage : Reflect.get(documents, name).bind(documents)),
    }),
  });
  await using app = await startOAuth({ wrapStore });
  const { access_token, refresh_token } = await app.connect();

  down = true;
  assert.deepEqual(await app.opens(access_token), ['/mcp']);
  const { code } = await app.approve();
  assert.equal(refusedCalls, 0);
  assert.equal(refusal(await app.refresh(refresh_token)), '503 temporarily_unavailable');
  assert.equal(refusal(await app.exchange(code)), '503 temporarily_unavailable');
  assert.equal((await app.post('/revoke', { ...mainClient, token: refresh_token })).status, 503);

  down = false;
  assert.equal((await app.refresh(refresh_token)).status, 200);
  assert.equal((await app.exchange(code)).status, 200);
});

test('`connections` lists approvals and revokes one under a running server', async () => {
  await using app = await startOAuth({ clock: new TestClock(Date.now()) });
  const run = (...args: string[]) => runCli(['connections', ...args], { env: app.env });
  assert.match((await run('list')).stdout, /^No MCP client has been approved/);

  const kept = await app.connect();
  app.clock.advance({ minutes: 1 });
  const revoked = await app.connect(reader, `${app.url}/sharepoint/mcp`);
  const id = (await run('list')).stdout.match(
    /^(\w+) +active +\/sharepoint\/mcp +claude\.ai .* test-reader$/m,
  )![1]!;

  assert.match((await run('revoke', id)).stdout, /^Revoked .* within an hour/);
  assert.equal(refusal(await app.refresh(revoked.refresh_token, reader)), '400 invalid_grant');
  assert.equal((await app.refresh(kept.refresh_token)).status, 200);
  assert.match(
    (await run('list')).stdout,
    /^ID .*\n\w+ +revoked +\/sharepoint\/mcp .*\n\w+ +active +\/mcp .*\n$/,
  );

  for (const unknown of ['0123456789abcdef', '../state/secrets']) {
    const { code, stderr } = await run('revoke', unknown);
    assert.equal(code, 1);
    assert.match(stderr, /No connection has the id .*"onenote-mcp connections list"/s);
  }
});

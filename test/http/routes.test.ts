import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test } from 'node:test';
import { readConfig } from '../../src/config.ts';
import { keptSecret } from '../../src/config/secrets.ts';
import { version } from '../../src/core/version.ts';
import { openSite } from '../../src/http/site.ts';
import { secrets, startApp } from '../support/app.ts';
import { routesOf } from '../support/routes.ts';
import { needsFirestore, temporaryLocalStore } from '../support/stores.ts';

const open = [
  'GET /health',
  'GET /healthz',
  'GET /.well-known/oauth-authorization-server',
  'GET /.well-known/oauth-protected-resource/mcp',
  'GET /.well-known/oauth-protected-resource/onenote/mcp',
  'GET /.well-known/oauth-protected-resource/sharepoint/mcp',
  'GET /.well-known/oauth-protected-resource/research/mcp',
  'GET /authorize',
  'POST /authorize',
  'POST /consent',
  'GET /connect',
  'GET /connect/callback',
  'POST /connect/callback',
];

/** `fetch` does not let a caller choose the Host header. */
async function statusWithHost(port: number, host: string) {
  const path = '/.well-known/oauth-authorization-server';
  const [response] = await once(
    request({ host: '127.0.0.1', port, path, headers: { host } }).end(),
    'response',
  );
  return response.resume().statusCode;
}

test('every route answers a stranger 401, except those that are meant to be open', async () => {
  await using app = await startApp({ signedIn: false });
  const routes = routesOf(app.server.routes.router);

  const answering = [];
  for (const route of routes) {
    const [method, path] = route.split(' ');
    const { status } = await fetch(app.url + path, { method, redirect: 'manual' });
    if (status !== 401) answering.push(route);
  }

  assert.deepEqual(answering.toSorted(), open.toSorted());
  assert.ok(routes.includes('POST /sync/sweep/all') && routes.includes('POST /sharepoint/mcp'));
});

test('health touches neither the store nor Microsoft', async () => {
  const untouchable = new Proxy({}, { get: () => () => assert.fail('The store was used.') });
  await using app = await startApp({
    signedIn: false,
    wrapStore: (store) => ({ ...store, documents: untouchable as never, close: () => store.close() }),
  });
  for (const path of ['/health', '/healthz?probe=1']) {
    assert.deepEqual(await (await fetch(app.url + path)).json(), { status: 'ok', version });
  }
  assert.deepEqual(app.microsoft.requestsTo('entra'), []);
});

test('on loopback it answers to its public name and to loopback, but to no other', async () => {
  await using app = await startApp({ signedIn: false, env: { MCP_PUBLIC_URL: 'https://notes.example.com' } });
  for (const host of ['notes.example.com', 'localhost:1', '127.0.0.1', '[::1]:80']) {
    assert.equal(await statusWithHost(app.server.port, host), 200, host);
  }
  for (const host of ['other.example.com', 'localhost.example.com', '127.0.0.1.example.com']) {
    assert.equal(await statusWithHost(app.server.port, host), 403, host);
  }
});

test('bound beyond loopback, it answers to any name', async () => {
  await using app = await startApp({ signedIn: false });
  const where = { publicUrl: 'https://notes-1.region.run.app', address: '0.0.0.0' };
  const site = await openSite(readConfig(app.env, 'serve'), where, { log: app.app.log });
  await using _siteApp = site.app;
  await using listener = site.routes.listen(0, '127.0.0.1');
  await once(listener, 'listening');

  assert.equal(await statusWithHost((listener.address() as AddressInfo).port, 'notes-hash.a.run.app'), 200);
});

test(
  'with Firestore, derived files go to a folder that lasts as long as the app',
  needsFirestore,
  async () => {
    await using app = await startApp({ store: 'firestore', account: { 'Work/Meetings': [] } });
    const { dataDir } = app.app.config;
    assert.equal((await app.call('list_notebooks')).count, 1);
    assert.equal(statSync(dataDir).mode & 0o777, 0o700);

    await app.server.close();
    assert.equal(existsSync(dataDir), false);
  },
);

test('X-Forwarded-For is believed for one hop, and only behind a proxy', async () => {
  await using direct = await startApp({ signedIn: false });
  await using proxied = await startApp({
    signedIn: false,
    env: { MCP_PUBLIC_URL: 'https://notes.example.com' },
  });
  assert.deepEqual(
    [direct, proxied].map(({ server }) => server.routes.get('trust proxy')),
    [0, 1],
  );
});

test('the log has one line a request, and nothing that a caller typed', async () => {
  await using app = await startApp({ account: { 'Diary/Private': ['Plans'] } });
  const authorization = `Bearer ${app.token()}`;
  const post = (body: string) =>
    fetch(`${app.url}/MCP/?diary`, {
      method: 'POST',
      headers: { authorization, 'content-type': 'application/json' },
      body,
    });
  const rpc = (method: string, params: object) =>
    post(JSON.stringify({ jsonrpc: '2.0', id: 'diary', method, params }));

  await rpc('tools/call', { name: 'list_pages', arguments: { sectionId: 'Diary/Private' } });
  await rpc('tools/call', { name: 'diary' });
  await rpc('diary', {});
  await post('{"diary');
  await fetch(`${app.url}/diary%zz`);
  await fetch(`${app.url}/keepalive`, { method: 'POST', headers: { 'x-keepalive-secret': 'diary' } });
  await app.server.drain();

  const lines = app.logs.filter(({ event }) => event === 'request');
  assert.ok(lines.every(({ durationMs }) => typeof durationMs === 'number'));
  assert.deepEqual(
    lines.map(({ severity, verb, path, status, method, tool }) => [
      severity,
      verb,
      path,
      status,
      method,
      tool,
    ]),
    [
      ['INFO', 'POST', '/mcp', 200, 'tools/call', 'list_pages'],
      ['INFO', 'POST', '/mcp', 200, 'tools/call', undefined],
      ['INFO', 'POST', '/mcp', 200, undefined, undefined],
      ['WARNING', 'POST', '/mcp', 400, undefined, undefined],
      ['WARNING', 'GET', null, 404, undefined, undefined],
      ['WARNING', 'POST', '/keepalive', 401, undefined, undefined],
    ],
  );
  const everything = JSON.stringify(app.logs);
  assert.doesNotMatch(everything, /diary|private|plans|bearer/i);
  for (const secret of Object.values(secrets)) assert.ok(!everything.includes(secret));
});

test("a generated secret is refused as the reader's too", async () => {
  await using store = await temporaryLocalStore();
  const { secretsFile } = readConfig({ ...store.env, ONENOTE_CLIENT_ID: 'app' }, 'tools');
  for (const name of ['MCP_OAUTH_CLIENT_SECRET', 'MCP_TOKEN_SIGNING_KEY'] as const) {
    const env = {
      [name]: '',
      MCP_READER_CLIENT_ID: 'reader',
      MCP_READER_CLIENT_SECRET: await keptSecret(secretsFile, name),
    };
    const start = async () => (await startApp({ store, env }))[Symbol.asyncDispose]();
    await assert.rejects(start, { code: 'bad_settings', message: new RegExp(`must differ from ${name}`) });
  }
});

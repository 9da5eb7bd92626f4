import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { limits } from '../../src/core/limits.ts';
import { startApp, type TestApp } from '../support/app.ts';
import { blocksOf } from '../support/mcp-client.ts';

const app = await startApp({
  account: { 'Work/Meetings': ['Kickoff'] },
  env: {
    MCP_OAUTH_REDIRECT_URIS: 'https://vscode.dev/redirect,cursor://anysphere.cursor-mcp/oauth/callback',
  },
});
after(() => app[Symbol.asyncDispose]());

const ping = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });

function post(body: string, headers: Record<string, string> = {}, to: TestApp = app) {
  const usual = { authorization: `Bearer ${to.token()}`, 'content-type': 'application/json' };
  return fetch(`${to.url}/mcp`, { method: 'POST', headers: { ...usual, ...headers }, body });
}

function postModern(method: string, params: Record<string, unknown>, revision = '2026-07-28') {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': revision,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } });
  const named = typeof params.name === 'string' && { 'mcp-name': params.name };
  return post(body, { 'mcp-protocol-version': revision, 'mcp-method': method, ...named });
}

async function refusal(pending: Promise<Response>) {
  const response = await pending;
  return [response.status, (await response.json()).error.code];
}

test('clients of both eras get the same tools and the same answer', async () => {
  const [legacy, modern] = [await app.client('main', 'legacy'), await app.client('main', 'modern')];
  assert.deepEqual((await modern.listTools()).tools, (await legacy.listTools()).tools);
  for (const client of [legacy, modern]) {
    const [json] = blocksOf(await client.callTool({ name: 'list_notebooks', arguments: {} }));
    assert.equal(JSON.parse(json!.text).items[0].displayName, 'Work');
  }
});

test('a reply is JSON with no session, whatever the client accepts', async () => {
  for (const accept of ['*/*', 'application/json', 'application/json, text/event-stream']) {
    for (const response of [await post(ping, { accept }), await postModern('tools/list', {})]) {
      assert.equal(response.status, 200);
      assert.match(response.headers.get('content-type')!, /^application\/json/);
      assert.equal(response.headers.get('mcp-session-id'), null);
    }
  }
});

test('no stream stays open: GET and DELETE are 405, and a subscription ends at once', async () => {
  for (const method of ['GET', 'DELETE']) {
    const response = await fetch(`${app.url}/mcp`, {
      method,
      headers: { authorization: `Bearer ${app.token()}` },
    });
    assert.deepEqual([response.status, response.headers.get('allow')], [405, 'POST']);
  }
  const subscription = await postModern('subscriptions/listen', {
    notifications: { toolsListChanged: true },
  });
  assert.match(await subscription.text(), /subscriptions\/acknowledged/);
});

test('a revision from the future is told which ones exist', async () => {
  const response = await postModern('tools/list', {}, '2031-01-01');
  assert.equal(response.status, 400);
  assert.ok((await response.json()).error.data.supported.includes('2026-07-28'));
});

test('a malformed body is a JSON-RPC error', async () => {
  for (const body of ['{"jsonrpc"', '', '"ping"', '{}'])
    assert.deepEqual(await refusal(post(body)), [400, -32700]);
  assert.equal((await post(ping, { 'content-type': 'text/plain' })).status, 415);
});

test('a request may have 6 MB and no more', async () => {
  assert.equal((await post(ping.padEnd(limits.requestBytes))).status, 200);
  const response = await post(ping.padEnd(limits.requestBytes + 1));
  assert.equal(response.status, 413);
  assert.match((await response.json()).error.message, /limit of 6 MB/);
});

test('null arguments count as none in both eras, and a list is refused as invalid', async () => {
  const postLegacy = (method: string, params: object) =>
    post(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
  for (const send of [postLegacy, postModern]) {
    const answerTo = async (args: unknown) =>
      (await send('tools/call', { name: 'list_notebooks', arguments: args })).json();
    assert.equal((await answerTo(null)).result?.structuredContent.count, 1, send.name);
    assert.equal((await answerTo([])).error.code, -32602, send.name);
  }
});

test('arguments may be nested 200 levels deep and no more', async () => {
  const answerAt = async (levels: number) => {
    const args = `{"url":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;
    const params = `{"name":"list_notebooks","arguments":${args}}`;
    const response = await post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`);
    return (await response.json()).result.content[0].text;
  };
  assert.match(await answerAt(200), /^Bad arguments\. url/);
  for (const levels of [201, 100_000]) assert.match(await answerAt(levels), /limit of 200 levels/);
});

test('the token is checked before the body is looked at, and opens one endpoint', async () => {
  const authorization = `Bearer ${app.token('onenote')}`;
  for (const body of [ping, '{"jsonrpc"', ping.padEnd(limits.requestBytes + 1)]) {
    assert.equal((await post(body, { authorization })).status, 401);
  }
});

test('only pages from trusted origins get through', async () => {
  for (const origin of [app.url, 'http://127.0.0.1:6274', 'https://claude.ai', 'https://vscode.dev']) {
    assert.equal((await post(ping, { origin })).status, 200, origin);
  }
  for (const origin of ['https://example.com', 'http://localhost.example.com', 'http://claude.ai', 'null']) {
    assert.equal((await post(ping, { origin })).status, 403, origin);
  }
});

test('a connection that sends too fast waits a second, and others do not', async (t) => {
  await using limited = await startApp({ signedIn: false, env: { MCP_REQUESTS_PER_SECOND: '2' } });
  t.mock.timers.enable({ apis: ['Date'] });
  const send = (connection: string) =>
    post(ping, { authorization: `Bearer ${limited.token('main', connection)}` }, limited);

  assert.deepEqual([(await send('a')).status, (await send('a')).status], [200, 200]);
  const third = send('a');
  assert.deepEqual(await refusal(third), [429, -32029]);
  assert.equal((await third).headers.get('retry-after'), '1');
  assert.equal((await send('b')).status, 200);

  t.mock.timers.tick(1000);
  assert.equal((await send('a')).status, 200);
});

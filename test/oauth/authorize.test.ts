import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { answerConsentPage } from '../../src/demo/oauth-client.ts';
import { claudeCallback, reader, sharing, startOAuth } from './flow.ts';

const app = await startOAuth({
  env: {
    MCP_OAUTH_REDIRECT_URIS:
      'http://127.0.0.1:33418, cursor://editor/callback, https://chat.example/cb?app=1',
  },
});
after(() => app[Symbol.asyncDispose]());

const open = (url: URL) => fetch(url, { redirect: 'manual' });
const pageAt = async (url: URL) => (await open(url)).text();
const signedField = async () => (await pageAt(app.authorizeUrl())).match(/name="request" value="(.+?)"/)![1]!;

async function assertErrorPage(response: Response, text: RegExp) {
  assert.equal(response.status, 400);
  assert.equal(response.headers.get('location'), null);
  assert.match(await response.text(), text);
}

test('the server metadata offers S256, offline_access and iss, and no registration', async () => {
  const secretMethods = ['client_secret_basic', 'client_secret_post'];
  assert.deepEqual(await (await fetch(`${app.url}/.well-known/oauth-authorization-server`)).json(), {
    issuer: app.url,
    authorization_endpoint: `${app.url}/authorize`,
    token_endpoint: `${app.url}/token`,
    revocation_endpoint: `${app.url}/revoke`,
    response_types_supported: ['code'],
    response_modes_supported: ['query'],
    grant_types_supported: ['authorization_code', 'refresh_token'],
    code_challenge_methods_supported: ['S256'],
    scopes_supported: ['offline_access'],
    token_endpoint_auth_methods_supported: secretMethods,
    revocation_endpoint_auth_methods_supported: secretMethods,
    authorization_response_iss_parameter_supported: true,
  });
  assert.equal((await app.post('/register', {})).status, 404);
});

test("each endpoint's 401 leads to its own metadata", async () => {
  const names = {
    '/mcp': 'OneNote',
    '/onenote/mcp': 'OneNote (read-only)',
    '/sharepoint/mcp': 'SharePoint (read-only)',
  };
  for (const [path, name] of Object.entries(names)) {
    const metadataUrl = `${app.url}/.well-known/oauth-protected-resource${path}`;
    const challenge = async (header?: string) =>
      (await app.ping(path, header)).headers.get('www-authenticate');
    assert.equal(await challenge(), `Bearer resource_metadata="${metadataUrl}"`);
    assert.equal(
      await challenge('Bearer x'),
      `Bearer error="invalid_token", resource_metadata="${metadataUrl}"`,
    );
    assert.deepEqual(await (await fetch(metadataUrl)).json(), {
      resource: app.url + path,
      resource_name: name,
      authorization_servers: [app.url],
      bearer_methods_supported: ['header'],
    });
  }
});

test('the consent page cannot be cached, framed or scripted, and its form may redirect anywhere', async () => {
  const { headers } = await open(app.authorizeUrl());
  assert.equal(headers.get('cache-control'), 'no-store');
  assert.equal(headers.get('referrer-policy'), 'no-referrer');
  assert.equal(headers.get('x-frame-options'), 'DENY');
  assert.match(
    headers.get('content-security-policy')!,
    /^default-src 'none'; style-src 'sha256-[^']+'; base-uri 'none'; frame-ancestors 'none'$/,
  );
});

test('each endpoint has its own consent text, and MCP_READ_ONLY takes editing out of it', async () => {
  const textFor = (path: string) => pageAt(app.authorizeUrl({ resource: app.url + path }));
  assert.match(await textFor('/mcp'), /Allow Claude to read and edit your OneNote\?.*delete pages/s);
  assert.match(await textFor('/onenote/mcp'), /to read your OneNote\?.*cannot add, change or delete/s);
  assert.match(await textFor('/sharepoint/mcp'), /to read your SharePoint and OneDrive\?.*cannot upload/s);

  await using readOnly = await startOAuth(sharing(app, { MCP_READ_ONLY: 'true' }));
  const page = await pageAt(readOnly.authorizeUrl());
  assert.match(page, /to read your OneNote\?.*handwriting.*cannot add, change or delete/s);
  assert.doesNotMatch(page, /edit/i);
});

test('/authorize takes a form as well as a query', async () => {
  const response = await app.post('/authorize', Object.fromEntries(app.authorizeUrl().searchParams));
  assert.equal(response.status, 200);
  assert.match(await response.text(), /<dd>claude\.ai<\/dd>/);
});

test('approving returns a code, the state as it came and the issuer; denying returns no code', async () => {
  const state = 'a b&c=d+é"<\n#%';
  const { code, ...rest } = await app.approve({ state });
  assert.ok(code);
  assert.deepEqual(rest, { state, iss: app.url });
  assert.deepEqual(Object.keys(await app.approve({ state: undefined })), ['code', 'iss']);

  const denied = await answerConsentPage(app.authorizeUrl(), 'deny');
  assert.deepEqual(Object.fromEntries(denied.searchParams), {
    error: 'access_denied',
    error_description: 'The request was denied on the consent page.',
    state: 'the-state',
    iss: app.url,
  });
});

test('a listed redirect is allowed on any loopback port, and shown by its host', async () => {
  for (const [uri, shown] of [
    [claudeCallback, 'claude.ai'],
    ['https://claude.com/api/mcp/auth_callback', 'claude.com'],
    ['http://localhost/callback', 'localhost'],
    ['http://localhost:61234/callback', 'localhost:61234'],
    ['http://127.0.0.1:8/callback', '127.0.0.1:8'],
    ['http://127.0.0.1:33418/', '127.0.0.1:33418'],
    ['cursor://editor/callback', 'cursor://editor'],
    ['https://chat.example/cb?app=1', 'chat.example'],
  ] as const) {
    const url = app.authorizeUrl({ redirect_uri: uri });
    assert.ok((await pageAt(url)).includes(`<dd>${shown}</dd>`), uri);
    const { href } = await answerConsentPage(url, 'approve');
    assert.ok(href.startsWith(`${uri}${uri.includes('?') ? '&' : '?'}code=`), href);
  }
});

test('any other redirect gets a page that names the setting, and is never followed', async () => {
  for (const uri of [
    'https://claude.ai.example/api/mcp/auth_callback',
    'https://claude.ai:8443/api/mcp/auth_callback',
    'http://claude.ai/api/mcp/auth_callback',
    `${claudeCallback}/`,
    `${claudeCallback}?next=1`,
    `${claudeCallback}#`,
    'https://claude.ai/api/mcp/x/../auth_callback',
    'http://localhost:80@other.example/callback',
    'http://localhost.example/callback',
    'http://localhost:3000/other',
    'http://localhost:99999/callback',
    'https://chat.example/cb',
    'not a url',
  ]) {
    await assertErrorPage(await open(app.authorizeUrl({ redirect_uri: uri })), /MCP_OAUTH_REDIRECT_URIS/);
  }
  await assertErrorPage(await open(app.authorizeUrl({ redirect_uri: '<b>"&' })), /&lt;b&gt;&quot;&amp;/);
});

test('an unknown client, or a missing or doubled redirect, gets a page too', async () => {
  await assertErrorPage(await open(app.authorizeUrl({ client_id: 'other' })), /MCP_OAUTH_CLIENT_ID/);
  await assertErrorPage(await open(app.authorizeUrl({ redirect_uri: undefined })), /redirect_uri is missing/);
  const doubled = app.authorizeUrl();
  doubled.searchParams.append('redirect_uri', 'https://other.example/');
  await assertErrorPage(await open(doubled), /redirect_uri was sent more than once/);
});

test('other faults go back to the client, with state and issuer', async () => {
  for (const [fields, expected] of [
    [{ response_type: 'token' }, 'unsupported_response_type'],
    [{ code_challenge: undefined }, 'invalid_request'],
    [{ code_challenge: 'short' }, 'invalid_request'],
    [{ code_challenge_method: 'plain' }, 'invalid_request'],
    [{ code_challenge_method: undefined }, 'invalid_request'],
    [{ resource: 'https://other.example/mcp' }, 'invalid_target'],
    [{ resource: `${app.url}/mcp?x` }, 'invalid_target'],
    [{ resource: app.url }, 'invalid_target'],
    [{ client_id: reader.client_id, resource: `${app.url}/mcp` }, 'invalid_target'],
  ] as const) {
    const { code, error, state, iss } = await app.approve(fields);
    assert.deepEqual(
      { code, error, state, iss },
      { code: undefined, error: expected, state: 'the-state', iss: app.url },
    );
  }
});

test('the signed field lasts 10 minutes, and an altered one is 400 with no redirect', async () => {
  const request = await signedField();
  const submit = (fields = {}) => app.post('/consent', { request, decision: 'approve', ...fields });

  const [payload, signature] = request.split('.');
  const swapped = Buffer.from(payload!, 'base64url').toString().replace('claude.ai', 'claude.com');
  const altered = `${Buffer.from(swapped).toString('base64url')}.${signature}`;
  await assertErrorPage(await submit({ request: altered }), /was altered/);
  await assertErrorPage(await submit({ request: altered, decision: 'deny' }), /was altered/);
  await assertErrorPage(await submit({ decision: undefined }), /decision is missing/);

  app.clock.advance({ minutes: 9, seconds: 59 });
  const response = await submit({ redirect_uri: 'https://other.example/' });
  assert.equal(response.status, 302);
  assert.ok(response.headers.get('location')!.startsWith(`${claudeCallback}?code=`));
  app.clock.advance({ seconds: 1 });
  await assertErrorPage(await submit(), /more than 10 minutes old/);
});

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { authorize } from '../../src/demo/oauth-client.ts';
import { needsFirestore } from '../support/stores.ts';
import { mainClient, reader, refusal, sharing, startOAuth } from './flow.ts';

const app = await startOAuth();
after(() => app[Symbol.asyncDispose]());

const noClient = { client_id: undefined, client_secret: undefined };
const basic = (pair: string) => ({ Authorization: `Basic ${btoa(pair)}` });

test("the SDK's client gets a token for each endpoint, which opens that one alone", async () => {
  for (const path of ['/mcp', '/onenote/mcp', '/sharepoint/mcp', '/research/mcp']) {
    const { client_id: clientId, client_secret: clientSecret } = mainClient;
    const granted = await authorize({ endpointUrl: app.url + path, clientId, clientSecret });
    assert.deepEqual(await app.opens(granted.accessToken), [path]);
    assert.deepEqual(await app.opens((await app.refresh(granted.refreshToken)).access_token), [path]);
  }
});

test('a token reply is not cached and says how long the token lasts', async () => {
  const { headers, token_type, expires_in, scope } = await app.connect();
  assert.equal(headers.get('cache-control'), 'no-store');
  assert.deepEqual(
    { token_type, expires_in, scope },
    { token_type: 'Bearer', expires_in: 3600, scope: 'offline_access' },
  );
});

test('without a resource each client gets its fullest OneNote endpoint; a typed one is tidied', async () => {
  assert.deepEqual(await app.opens((await app.connect()).access_token), ['/mcp']);
  assert.deepEqual(await app.opens((await app.connect(reader)).access_token), ['/onenote/mcp']);
  const typed = await app.connect(reader, `${app.url.toUpperCase()}/sharepoint/mcp/`);
  assert.deepEqual(await app.opens(typed.access_token), ['/sharepoint/mcp']);
});

test('the reader client finds no way to /mcp', async () => {
  const resource = `${app.url}/mcp`;
  const own = await app.approve({ client_id: reader.client_id });
  assert.equal(refusal(await app.exchange(own.code, { ...reader, resource })), '400 invalid_target');
  const { refresh_token } = await app.connect(reader);
  assert.equal(refusal(await app.refresh(refresh_token, { ...reader, resource })), '400 invalid_target');

  // Anyone can approve in the main client's name, so only the secret keeps its grants from the reader.
  assert.equal(refusal(await app.exchange((await app.approve()).code, reader)), '400 invalid_grant');
  assert.equal(refusal(await app.refresh((await app.connect()).refresh_token, reader)), '400 invalid_grant');
  const header = basic(`${reader.client_id}:${reader.client_secret}`);
  assert.equal(
    refusal(await app.exchange((await app.approve()).code, { client_secret: undefined }, header)),
    '400 invalid_grant',
  );
  assert.equal(
    refusal(await app.exchange((await app.approve()).code, { client_secret: reader.client_secret })),
    '401 invalid_client',
  );
});

test('a main client that is made the reader loses its tokens for /mcp', async () => {
  const granted = await app.connect();
  await using demoted = await startOAuth(
    sharing(app, {
      MCP_OAUTH_CLIENT_ID: 'successor',
      MCP_READER_CLIENT_ID: mainClient.client_id,
      MCP_READER_CLIENT_SECRET: reader.client_secret,
    }),
  );
  assert.deepEqual(await demoted.opens(granted.access_token), []);
  const refreshed = await demoted.refresh(granted.refresh_token, { client_secret: reader.client_secret });
  assert.equal(refusal(refreshed), '400 invalid_grant');
});

test('the secret may come as HTTP Basic, form-encoded or not', async () => {
  for (const secret of [reader.client_secret, encodeURIComponent(reader.client_secret)]) {
    const { code } = await app.approve({ client_id: reader.client_id });
    assert.equal((await app.exchange(code, noClient, basic(`${reader.client_id}:${secret}`))).status, 200);
  }
});

test('a refused exchange names its fault and leaves the code unspent', async () => {
  const { code } = await app.approve();
  for (const [fields, expected] of [
    [noClient, '401 invalid_client'],
    [{ client_secret: undefined }, '401 invalid_client'],
    [{ client_secret: 'wrong', grant_type: 'nonsense' }, '401 invalid_client'],
    [{ grant_type: 'client_credentials' }, '400 unsupported_grant_type'],
    [{ code: undefined }, '400 invalid_request'],
    [{ code_verifier: undefined }, '400 invalid_request'],
    [{ code_verifier: 'x'.repeat(43) }, '400 invalid_grant'],
    [{ redirect_uri: 'http://localhost/callback' }, '400 invalid_grant'],
    [{ resource: `${app.url}/onenote/mcp` }, '400 invalid_target'],
    [{ padding: 'x'.repeat(65_536) }, '413 invalid_request'],
  ] as const) {
    assert.equal(refusal(await app.exchange(code, fields)), expected, Object.keys(fields).join());
  }
  assert.match(
    (await app.exchange(code, noClient)).headers.get('www-authenticate'),
    /^Basic .*resource_metadata="/,
  );
  assert.equal((await app.exchange(code, { redirect_uri: undefined })).status, 200);
});

test('a code lasts 60 seconds', async () => {
  const [early, late] = [await app.approve(), await app.approve()];
  app.clock.advance({ seconds: 59 });
  assert.equal((await app.exchange(early.code)).status, 200);
  app.clock.advance({ seconds: 1 });
  assert.equal(refusal(await app.exchange(late.code)), '400 invalid_grant');
});

for (const [store, options] of [
  ['local', {}],
  ['firestore', needsFirestore],
] as const) {
  test(`a code works once when two instances race for it (${store})`, options, async () => {
    await using first = await startOAuth({ store });
    await using second = await startOAuth(sharing(first));
    const { code } = await first.approve();
    const replies = await Promise.all([first.exchange(code), second.exchange(code)]);
    assert.deepEqual(replies.map(refusal).toSorted(), ['200 undefined', '400 invalid_grant']);
    assert.equal(refusal(await second.exchange(code)), '400 invalid_grant');

    const { access_token } = replies.find(({ status }) => status === 200);
    assert.deepEqual(
      [await first.opens(access_token), await second.opens(access_token)],
      [['/mcp'], ['/mcp']],
    );
  });
}

test('an access token lasts an hour, and a refresh token 30 days from its last use', async () => {
  const first = await app.connect();
  app.clock.advance({ minutes: 59, seconds: 59 });
  assert.deepEqual(await app.opens(first.access_token), ['/mcp']);
  app.clock.advance({ seconds: 1 });
  assert.deepEqual(await app.opens(first.access_token), []);

  app.clock.advance({ days: 29 });
  const second = await app.refresh(first.refresh_token);
  app.clock.advance({ days: 29, hours: 23 });
  assert.equal(refusal(await app.refresh(first.refresh_token)), '400 invalid_grant');
  assert.equal((await app.refresh(second.refresh_token)).status, 200);
  app.clock.advance({ hours: 1 });
  assert.equal(refusal(await app.refresh(second.refresh_token)), '400 invalid_grant');
});

test('no kind of token stands in for another', async () => {
  const { access_token, refresh_token } = await app.connect();
  const { code } = await app.approve();
  assert.deepEqual([await app.opens(refresh_token), await app.opens(code!)], [[], []]);
  assert.equal(refusal(await app.refresh(access_token)), '400 invalid_grant');
  assert.equal(refusal(await app.refresh(code!)), '400 invalid_grant');
  assert.equal(refusal(await app.exchange(refresh_token)), '400 invalid_grant');
});

test('a token counts only as Bearer in the Authorization header', async () => {
  const { access_token } = await app.connect();
  assert.equal((await app.ping('/mcp', `bearer ${access_token}`)).status, 200);
  assert.equal((await app.ping('/mcp', `Basic ${access_token}`)).status, 401);
  assert.equal((await app.ping(`/mcp?access_token=${access_token}`)).status, 401);
  assert.equal((await app.post('/mcp', { access_token })).status, 401);
});

test('a new signing key ends every token and code at once', async () => {
  const { access_token, refresh_token } = await app.connect();
  const { code } = await app.approve();
  await using rekeyed = await startOAuth(sharing(app, { MCP_TOKEN_SIGNING_KEY: 'n'.repeat(32) }));
  assert.deepEqual(await rekeyed.opens(access_token), []);
  assert.equal(refusal(await rekeyed.refresh(refresh_token)), '400 invalid_grant');
  assert.equal(refusal(await rekeyed.exchange(code)), '400 invalid_grant');
});

test('the log holds no secret, code, token or state', async () => {
  const { code } = await app.approve();
  const { access_token, refresh_token } = await app.exchange(code);
  await app.opens(access_token);
  const log = JSON.stringify(app.logs);
  assert.match(log, /"path":"\/token"/);
  for (const secret of [mainClient.client_secret, code, access_token, refresh_token, 'the-state']) {
    assert.ok(!log.includes(secret));
  }
});

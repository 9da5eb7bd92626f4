import assert from 'node:assert/strict';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { readConfig } from '../../src/config.ts';
import { isFailure } from '../../src/core/failure.ts';

const local = { ONENOTE_CLIENT_ID: 'app', ONENOTE_DATA_DIR: '/data' };
const cloud = {
  ONENOTE_CLIENT_ID: 'app',
  K_SERVICE: 'onenote-mcp',
  MCP_PUBLIC_URL: 'https://notes.example.com',
  MCP_OAUTH_CLIENT_ID: 'claude',
  MCP_OAUTH_CLIENT_SECRET: 's'.repeat(32),
  MCP_TOKEN_SIGNING_KEY: 'k'.repeat(32),
};

function refusal(env: Record<string, string>, purpose: 'serve' | 'bootstrap' | 'tools' = 'serve') {
  try {
    readConfig(env, purpose);
  } catch (error) {
    assert.ok(isFailure(error, 'bad_settings'));
    return { message: error.message, names: error.what.match(/(?<=^ {2})\w+/gm)!.toSorted() };
  }
  return assert.fail('The settings were accepted.');
}

test('a client id is enough on a laptop', () => {
  assert.deepEqual(readConfig(local, 'serve'), {
    clientId: 'app',
    authority: 'https://login.microsoftonline.com/common',
    graph: { baseUrl: 'https://graph.microsoft.com/v1.0', perMinute: 120, perHour: 400 },
    readOnly: false,
    store: {
      kind: 'local',
      dataDir: '/data',
      accountRoot: 'tokencache/msal',
      mirrorRoot: 'onenoteMirror/default',
    },
    dataDir: '/data',
    mirror: {
      readEnabled: true,
      syncRequestBudget: 120,
      refreshSeconds: 30,
      cacheMegabytes: 2048,
      backgroundSync: true,
      sectionFiles: true,
      sectionFileMaxBytes: 200 * 1024 * 1024,
    },
    signingKey: undefined,
    secretsFile: '/data/secrets.json',
    http: {
      host: '127.0.0.1',
      port: 8080,
      publicUrl: undefined,
      onCloudRun: false,
      client: { id: undefined, secret: undefined },
      readerClient: undefined,
      redirectUris: [],
      ownerSignIn: false,
      requestsPerSecond: 50,
      keepaliveSecret: undefined,
      syncSecret: undefined,
    },
  });
});

test('Cloud Run gets Firestore, every address, and a mirror only with a bucket', () => {
  const config = readConfig(cloud, 'serve');
  assert.equal(config.store.kind, 'firestore');
  assert.equal(config.http.host, '0.0.0.0');
  assert.ok(config.dataDir.startsWith(tmpdir()));
  assert.deepEqual([config.mirror.readEnabled, config.mirror.backgroundSync], [false, false]);
  assert.equal(readConfig({ ...cloud, MIRROR_BUCKET: 'notes' }, 'serve').mirror.readEnabled, true);
});

test('switching mirror reads off stops background filling too, unless that is asked for', () => {
  const off = { ONENOTE_CLIENT_ID: 'app', MIRROR_READ_ENABLED: 'false' };
  assert.equal(readConfig(off, 'serve').mirror.backgroundSync, false);
  assert.equal(readConfig({ ...off, MIRROR_BACKGROUND_SYNC: 'true' }, 'serve').mirror.backgroundSync, true);
});

test('values are taken as people type them', () => {
  const config = readConfig(
    {
      ONENOTE_CLIENT_ID: ' app\r',
      ONENOTE_AUTHORITY: 'https://login.microsoftonline.com/contoso.com/oauth2/v2.0/authorize',
      GRAPH_BASE_URL: 'http://127.0.0.1:9000/v1.0/',
      ONENOTE_DATA_DIR: '"~/notes"',
      MCP_READ_ONLY: 'TRUE',
      MCP_PUBLIC_URL: 'https://Notes.Example.com:443',
      MCP_OAUTH_REDIRECT_URIS: 'https://vscode.dev/redirect, cursor://anysphere.cursor-mcp/oauth/callback,',
      MIRROR_SYNC_SECRET: `${'s'.repeat(32)}\n`,
      MCP_KEEPALIVE_SECRET: `'${'k'.repeat(32)}'`,
      MIRROR_REFRESH_SECONDS: '0',
      PORT: '',
      K_SERVICE: '',
    },
    'serve',
  );
  assert.equal(config.clientId, 'app');
  assert.equal(config.authority, 'https://login.microsoftonline.com/contoso.com');
  assert.equal(config.graph.baseUrl, 'http://127.0.0.1:9000/v1.0');
  assert.equal(config.dataDir, join(homedir(), 'notes'));
  assert.equal(config.readOnly, true);
  assert.equal(config.mirror.refreshSeconds, 0);
  assert.equal(config.http.publicUrl, 'https://notes.example.com');
  assert.deepEqual(config.http.redirectUris, [
    'https://vscode.dev/redirect',
    'cursor://anysphere.cursor-mcp/oauth/callback',
  ]);
  assert.equal(config.http.syncSecret, 's'.repeat(32));
  assert.equal(config.http.keepaliveSecret, 'k'.repeat(32));
  assert.equal(config.http.port, 8080);
});

test('every wrong setting is named at once, and no value is echoed', () => {
  const wrong = {
    ONENOTE_AUTHORITY: 'hunter2',
    GRAPH_REQUESTS_PER_HOUR: 'hunter2',
    MCP_OAUTH_CLIENT_SECRET: 'hunter2',
    MCP_PUBLIC_URL: 'https://me:hunter2@example.com',
    MCP_OAUTH_REDIRECT_URIS: 'hunter2',
    MCP_READ_ONLY: 'hunter2',
    FIRESTORE_CACHE_DOC: 'hunter2',
  };
  const { names, message } = refusal(wrong);
  const missing = ['ONENOTE_CLIENT_ID', 'MCP_OAUTH_CLIENT_ID', 'MCP_TOKEN_SIGNING_KEY'];
  assert.deepEqual(names, [...Object.keys(wrong), ...missing].toSorted());
  assert.doesNotMatch(message, /hunter2/);
});

for (const [name, values] of Object.entries({
  ONENOTE_CLIENT_ID: ['"app', 'my app', ' ', '""'],
  ONENOTE_AUTHORITY: ['http://localhost/common', 'consumers'],
  GRAPH_BASE_URL: ['http://graph.example.com/v1.0', 'http://localhost.example.com', 'https://example.com/?a'],
  GRAPH_REQUESTS_PER_MINUTE: ['0', '1.5', '1e2', '-1'],
  MCP_PUBLIC_URL: [
    'http://example.com',
    'https://example.com/',
    'https://example.com/mcp',
    'https://example.com?',
    'example.com',
  ],
  MCP_OAUTH_REDIRECT_URIS: [
    'http://example.com/cb',
    'https://example.com/cb#x',
    'javascript:alert(1)',
    'https://a.example https://b.example',
  ],
  MCP_READ_ONLY: ['1', 'yes'],
  MCP_KEEPALIVE_SECRET: ['x'.repeat(31)],
  MIRROR_ROOT_DOC: ['a/b/c', '/a', 'a/..', 'tokencache/msal'],
  MIRROR_SYNC_REQUEST_BUDGET: ['9', '351'],
  PORT: ['65536', '80 80'],
})) {
  test(`${name} refuses ${values.join('  ')}`, () => {
    for (const value of values) assert.deepEqual(refusal({ ...local, [name]: value }).names, [name]);
  });
}

test('settings that depend on each other say so', () => {
  const secret = 'r'.repeat(32);
  assert.deepEqual(refusal({ ...cloud, MIRROR_SYNC_SECRET: secret }).names, ['MIRROR_BUCKET']);
  assert.deepEqual(refusal({ ...cloud, MIRROR_READ_ENABLED: 'true' }).names, ['MIRROR_BUCKET']);
  assert.deepEqual(refusal({ ...local, MCP_READER_CLIENT_ID: 'reader' }).names, ['MCP_READER_CLIENT_SECRET']);
  assert.deepEqual(refusal({ ...local, MCP_READER_CLIENT_SECRET: secret }).names, ['MCP_READER_CLIENT_ID']);
  assert.match(
    refusal({ ...cloud, MCP_READER_CLIENT_ID: 'claude', MCP_READER_CLIENT_SECRET: secret }).message,
    /MCP_READER_CLIENT_ID must differ/,
  );
});

test('bootstrap reads no MCP secret, and needs Firestore spelled out', () => {
  const env = { ...local, MCP_TOKEN_SIGNING_KEY: 'short', MCP_OAUTH_CLIENT_SECRET: 'short' };
  assert.equal(readConfig(env, 'bootstrap').signingKey, undefined);
  assert.deepEqual(refusal(cloud, 'bootstrap').names, ['FIRESTORE_CACHE_DOC', 'GOOGLE_CLOUD_PROJECT']);
});

test('the tools need none of the settings of the HTTP server', () => {
  const config = readConfig({ ...local, FIRESTORE_CACHE_DOC: 'a/b', PORT: 'any' }, 'tools');
  assert.equal(config.store.kind, 'firestore');
});

test("the reader's secret may not be one that opens more", () => {
  for (const name of ['MCP_OAUTH_CLIENT_SECRET', 'MCP_TOKEN_SIGNING_KEY'] as const) {
    const { message } = refusal({
      ...cloud,
      MCP_READER_CLIENT_ID: 'reader',
      MCP_READER_CLIENT_SECRET: cloud[name],
    });
    assert.match(message, new RegExp(`MCP_READER_CLIENT_SECRET must differ from ${name}`));
  }
});

test("the owner's sign-in is refused for files, which have no account", () => {
  const env = { ONENOTE_FILES: '/notes', MCP_OWNER_SIGN_IN: 'true' };
  assert.throws(() => readConfig(env, 'serve'), /MCP_OWNER_SIGN_IN cannot be true .* no Microsoft account/);
  assert.deepEqual(readConfig(env, 'tools').mirror.paths, ['/notes']);
});

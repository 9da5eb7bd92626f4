import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { emptyCloud } from './cloud.ts';

const signIn = [
  '37f7f235-527c-4136-accd-4a02d197296e',
  '14dad69e-099b-42c9-810b-d002981feec1',
  '7427e0e9-2fba-42fe-b0c0-848c9e6a8182',
  'e1fe6dd8-ba31-4d61-89e7-88639da4683d',
];
const notesRead = '371361e4-b9e2-4a3f-8315-2a301a3b0a3d';
const notesReadWrite = '615e26af-c38a-4150-ae3e-c3b0d4cb1d6a';
const notesReadAll = 'dfabfca6-ee36-4db2-8208-7a28381419b3';
const filesRead = '10465720-29dd-4523-a11a-6a75c743c9d9';
const sharePoint = ['205e70e5-aba6-4c52-a976-6d2d46c48043', 'df85f4d6-205c-4ac5-a5ea-6bf408dba283'];
const localRedirects = ['http://localhost', 'http://localhost/connect/callback'];

function emptyTenant() {
  const cloud = emptyCloud();
  return {
    ...cloud,
    register: (args: string[] = [], env = {}) => cloud.script('entra-app.sh', args, env),
    state: (name: string) => cloud.read(`state/${name}`).split('\n').slice(0, -1),
  };
}

test('it registers a public client for any account and prints the setting', () => {
  using tenant = emptyTenant();
  const { status, stdout, stderr } = tenant.register();
  assert.equal(status, 0, stderr);
  assert.match(stdout, /\nONENOTE_CLIENT_ID=aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee\n$/);
  assert.deepEqual(['audience', 'redirects', 'permissions', 'consented'].map(tenant.state), [
    ['AzureADandPersonalMicrosoftAccount'],
    localRedirects,
    [...signIn, notesRead, notesReadWrite],
    [],
  ]);
});

test('later runs add redirects and permissions to the same app, and drop none', () => {
  using tenant = emptyTenant();
  tenant.register(['--public-url', 'https://one.example/']);
  const { status, stderr } = tenant.register([
    '--public-url=https://two.example/onenote/mcp',
    '--section-files',
    '--sharepoint',
  ]);
  assert.equal(status, 0, stderr);
  assert.equal(tenant.state('app').length, 1);
  assert.deepEqual(tenant.state('redirects'), [
    ...localRedirects,
    'https://two.example/connect/callback',
    'https://one.example/connect/callback',
  ]);
  assert.deepEqual(tenant.state('permissions'), [
    ...signIn,
    notesRead,
    notesReadWrite,
    filesRead,
    ...sharePoint,
  ]);
});

test('an administrator is made the owner, once, so that a second run goes through', () => {
  using tenant = emptyTenant();
  tenant.register(['--public-url', 'https://one.example'], { ADMINISTRATOR: 'true' });
  const { status, stderr } = tenant.register(['--admin-consent']);
  assert.equal(status, 0, stderr);
  assert.deepEqual(tenant.state('owners'), ['ada']);
});

test('an app with no owner is taken over only if this run knows all its redirects', () => {
  using tenant = emptyTenant();
  const deployed = ['--public-url', 'https://one.example'];
  tenant.register(deployed);
  writeFileSync(tenant.at('state/owners'), '');

  const { status, stderr } = tenant.register(['--admin-consent']);
  assert.equal(status, 1);
  assert.match(stderr, /one\.example.*az ad app owner add --id aaaaaaaa\S+ --owner-object-id ada/s);
  assert.deepEqual(['owners', 'consented'].map(tenant.state), [[], []]);

  assert.equal(tenant.register(deployed).status, 0);
  assert.deepEqual(tenant.state('owners'), ['ada']);
});

test('consent for a read-only app of one tenant covers nothing that writes', () => {
  using tenant = emptyTenant();
  const { stdout } = tenant.register([
    '--single-tenant',
    '--read-only',
    '--team-notebooks',
    '--admin-consent',
  ]);
  assert.match(stdout, /\nONENOTE_AUTHORITY=https:\/\/login\.microsoftonline\.com\/11111111-[\d-]+\n$/);
  assert.deepEqual(['audience', 'consented'].map(tenant.state), [
    ['AzureADMyOrg'],
    [...signIn, notesRead, notesReadAll],
  ]);
});

test('a name stays text', () => {
  using tenant = emptyTenant();
  const name = `Ada's "notes" & $(touch ran) *`;
  const { calls } = tenant.register(['--name', name]);
  assert.ok(calls.flat().includes(`--display-name=${name}`));
  assert.ok(calls.flat().includes(`displayName eq 'Ada''s "notes" & $(touch ran) *'`));
  assert.ok(!existsSync(tenant.at('ran')));
});

test('a dry run registers nothing', () => {
  using tenant = emptyTenant();
  const { status, stdout } = tenant.register(['--dry-run', '--admin-consent']);
  assert.equal(status, 0);
  assert.match(stdout, /az ad app create .*az ad sp create .*admin-consent/s);
  assert.deepEqual(['app', 'permissions', 'consented'].map(tenant.state), [[], [], []]);
});

test('each refusal says what to do', () => {
  using tenant = emptyTenant();
  tenant.register();
  for (const [args, env, expected] of [
    [[], { FAIL: 'account show' }, /az login --allow-no-subscriptions/],
    [[], { USER_ID: 'colleague' }, /you are not its owner\. Choose another --name/],
    [['--single-tenant'], {}, /admits other accounts too/],
    [['--admin-consent'], { FAIL: 'admin-consent' }, /takes an administrator/],
    [['--public-url', 'notes.example'], {}, /must be an https:\/\/ address/],
    [['--name', '@notes.txt'], {}, /start with @/],
  ] as const) {
    const { status, stderr } = tenant.register([...args], env);
    assert.equal(status, 1);
    assert.match(stderr, expected);
  }
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { parse } from 'yaml';
import { bootstrapArguments, emptyCloud, printedVariables } from './cloud.ts';

const bootstrap = (cloud: ReturnType<typeof emptyCloud>, args: string[] = [], env = {}) =>
  cloud.script('gcp-bootstrap.sh', [...bootstrapArguments, ...args], env);

const secretNames = ['client-secret', 'reader-secret', 'signing-key', 'keepalive-secret', 'sync-secret'];
const secretIn = (cloud: ReturnType<typeof emptyCloud>, name: string) =>
  cloud.read(`state/secrets-versions/onenote-mcp-${name}.resource`);

const changes = (lines: string[]) => lines.filter((line) => !/ (describe|list|config get) /.test(line));
const flag = (call: string[], name: string) =>
  call.find((word) => word.startsWith(`--${name}=`))?.slice(name.length + 3);

const project = emptyCloud();
after(() => project[Symbol.dispose]());
const first = bootstrap(project);
const callsTo = (command: string) => first.calls.filter((call) => call.join(' ').includes(command));

test('it ends with the GitHub variables, the public URL among them', () => {
  assert.equal(first.status, 0, first.stderr);
  assert.deepEqual(printedVariables(first.stdout.slice(first.stdout.indexOf('Ready to deploy'))), {
    GCP_PROJECT: 'my-notes',
    GCP_REGION: 'us-central1',
    GCP_IDENTITY_PROVIDER:
      'projects/123456789012/locations/global/workloadIdentityPools/onenote-mcp/providers/github',
    GCP_DEPLOY_ACCOUNT: 'onenote-mcp-deploy@my-notes.iam.gserviceaccount.com',
    GCP_RUNTIME_ACCOUNT: 'onenote-mcp-runtime@my-notes.iam.gserviceaccount.com',
    MCP_PUBLIC_URL: 'https://onenote-mcp-123456789012.us-central1.run.app',
    MIRROR_BUCKET: 'my-notes-onenote-mcp',
    ONENOTE_CLIENT_ID: 'typed-at-the-prompt',
  });
});

test('it grants these roles and no others', () => {
  const grants = callsTo('add-iam-policy-binding').map((call) => {
    const resource = call[call.indexOf('add-iam-policy-binding') + 1]!;
    const short = (text: string) => text.replace(/^.*(repository\/|repositories\/|Account:)|@.*/g, '');
    return `${short(flag(call, 'member')!)} ${flag(call, 'role')} ${short(resource)}`;
  });
  assert.deepEqual(grants, [
    'onenote-mcp-deploy roles/run.admin my-notes',
    'onenote-mcp-deploy roles/iam.serviceAccountUser onenote-mcp-runtime',
    'onenote-mcp-runtime roles/datastore.user my-notes',
    'onenote-mcp-runtime roles/storage.objectUser gs://my-notes-onenote-mcp',
    'onenote-mcp-deploy roles/artifactregistry.writer onenote-mcp',
    'Ada/onenote-mcp roles/iam.workloadIdentityUser onenote-mcp-deploy',
    ...secretNames.flatMap((name) => [
      `onenote-mcp-runtime roles/secretmanager.secretAccessor onenote-mcp-${name}`,
      `onenote-mcp-deploy roles/secretmanager.viewer onenote-mcp-${name}`,
    ]),
  ]);
});

test("only this repository's main branch can deploy, with no key file", () => {
  assert.equal(
    flag(callsTo('create-oidc')[0]!, 'attribute-condition'),
    'assertion.repository == "Ada/onenote-mcp" && assertion.ref == "refs/heads/main"',
  );
  assert.deepEqual(callsTo(' keys '), []);
});

test('the stores are private and recoverable, and large fields are not indexed', () => {
  assert.ok(callsTo('databases create')[0]!.includes('--enable-pitr'));
  assert.ok(callsTo('buckets create')[0]!.includes('--public-access-prevention'));
  assert.deepEqual(
    callsTo('--disable-indexes').map((call) => `${flag(call, 'collection-group')}.${call[5]}`),
    [
      'records.body',
      'transcripts.body',
      'trash.body',
      'changes.body',
      'versions.body',
      'tokencache.cache',
      'tokencache.previousCache',
    ],
  );
});

test('each job calls its route with its secret', () => {
  const jobs = callsTo('jobs create').map((call) => [
    flag(call, 'schedule'),
    flag(call, 'uri'),
    parse(project.read(`state/scheduler-jobs/${call[5]}.resource`))['--headers'],
  ]);
  const url = printedVariables(first.stdout).MCP_PUBLIC_URL;
  const sync = { 'X-Sync-Secret': secretIn(project, 'sync-secret') };
  assert.deepEqual(jobs, [
    ['50 4 * * 1', `${url}/keepalive`, { 'X-Keepalive-Secret': secretIn(project, 'keepalive-secret') }],
    ['*/20 * * * *', `${url}/sync`, sync],
    ['10 3 * * *', `${url}/sync/sweep/full`, sync],
  ]);
});

test('the alert watches the metric, which counts no retryable failure, and mails the operator', () => {
  const [metric, policy] = [callsTo('metrics create')[0]!, callsTo('policies create')[0]!];
  assert.match(
    flag(metric, 'log-filter')!,
    /"graph-auth-failure" AND jsonPayload.retryable=false\) OR jsonPayload.event="token-cache-write-refused"/,
  );
  const { displayName, conditions } = JSON.parse(readFileSync(flag(policy, 'policy-from-file')!, 'utf8'));
  assert.ok(conditions[0].conditionThreshold.filter.endsWith(`/user/${metric[4]}"`));
  assert.equal(flag(callsTo('policies list')[0]!, 'filter'), `displayName="${displayName}"`);
  assert.equal(
    flag(policy, 'notification-channels'),
    project.read('state/beta-monitoring-channels/names').trim(),
  );
  assert.equal(flag(callsTo('channels create')[0]!, 'channel-labels'), 'email_address=owner@example.com');
});

test('a second run creates nothing and keeps the secrets, which neither run prints or passes as an argument', () => {
  const secrets = secretNames.map((name) => secretIn(project, name));
  const second = bootstrap(project);
  assert.equal(second.status, 0, second.stderr);
  assert.deepEqual(
    second.lines.filter((line) => / (create\S*|versions add) /.test(line)),
    [],
  );
  assert.deepEqual(
    secretNames.map((name) => secretIn(project, name)),
    secrets,
  );
  assert.equal(new Set(secrets).size, 5);
  for (const secret of secrets) {
    assert.match(secret, /^[\da-f]{64}$/);
    assert.ok(!JSON.stringify([first, second]).includes(secret));
  }
});

test('a dry run only reads, and prints each change that a real run makes', () => {
  using cloud = emptyCloud();
  const dry = bootstrap(cloud, ['--dry-run'], { FAIL: ' list ' });
  assert.equal(dry.status, 0, dry.stderr);
  assert.deepEqual(changes(dry.lines), []);
  const shown = (stdout: string) =>
    stdout.replace(/(?<=--notification-channels=)\S+/, '').match(/^ +gcloud .*/gm);
  assert.deepEqual(shown(dry.stdout), shown(first.stdout));
  assert.equal(shown(dry.stdout)!.length, changes(first.lines).length - callsTo('versions access').length);
});

test('a run that fails stops there, and the next one finishes the work', () => {
  using cloud = emptyCloud();
  const failed = bootstrap(cloud, [], { FAIL: 'versions add' });
  assert.equal(failed.status, 1);
  assert.match(failed.stderr, /PERMISSION_DENIED\nStopped .* run the script again/);
  assert.match(failed.lines.at(-1)!, /versions add/);
  assert.equal(bootstrap(cloud).status, 0);
  assert.equal(secretIn(cloud, 'client-secret').length, 64);
});

test('a secret whose versions cannot be read is not given a new one', () => {
  const { status, lines } = bootstrap(project, [], { FAIL: 'versions list' });
  assert.equal(status, 1);
  assert.ok(!lines.some((line) => line.includes('versions add')));
});

test('a pasted repository link works; every wrong option is named before any call', () => {
  using cloud = emptyCloud();
  for (const link of ['https://github.com/Ada/notes/', 'git@github.com:Ada/notes.git']) {
    assert.match(bootstrap(cloud, ['--dry-run', `--repo=${link}`]).stdout, /repository == "Ada\/notes"/);
  }
  const wrong = [
    '--project',
    'My Notes',
    '--repo',
    'a/b" || true',
    '--region',
    '$(id)',
    '--alert-email',
    'a,b',
  ];
  const { status, stderr, calls } = bootstrap(cloud, wrong);
  assert.deepEqual({ status, calls }, { status: 1, calls: [] });
  assert.match(stderr, /^--project must .*\n--repo must .*\n--region must .*\n--alert-email must .*\n$/);
  assert.match(bootstrap(cloud, ['--dryrun']).stderr, /^Unknown argument: --dryrun/);
  assert.match(bootstrap(cloud, ['--region', '--dry-run']).stderr, /^--region needs a value/);
});

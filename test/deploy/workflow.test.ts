import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { readConfig } from '../../src/config.ts';
import { healthPaths } from '../../src/http/health.ts';
import { serverMetadata } from '../../src/oauth/metadata.ts';
import { bootstrapArguments, deployWorkflow, emptyCloud, printedVariables } from './cloud.ts';

const cloud = emptyCloud();
after(() => cloud[Symbol.dispose]());
const variables = printedVariables(cloud.script('gcp-bootstrap.sh', bootstrapArguments).stdout);

/** What `gcloud run services list` prints for one service. */
const serviceWith = (env: object[]) =>
  JSON.stringify([{ spec: { template: { spec: { containers: [{ env }] } } } }]);

test('the variables are required before the checks, and the checks before the deploy', () => {
  const { check, deploy } = deployWorkflow.jobs;
  assert.deepEqual([check.needs, deploy.needs], ['variables', 'check']);
  assert.equal(cloud.step('Require the variables', variables).status, 0);

  const { status, stdout } = cloud.step('Require the variables', { GCP_PROJECT: ' ' });
  assert.equal(status, 1);
  assert.ok(stdout.includes(`variables: ${Object.keys(variables).join(' ')}.`), stdout);
});

test('the image is pushed by commit, and that image is deployed to one instance', () => {
  const image = 'us-central1-docker.pkg.dev/my-notes/onenote-mcp/server:c0ffee';
  assert.equal(cloud.step('Push', variables).lines.at(-1), `docker push ${image}`);
  const [deploy, traffic] = cloud.step('Deploy', variables).calls.slice(-2);
  assert.ok(deploy!.includes(`--image=${image}`) && deploy!.includes('--max-instances=1'));
  assert.ok(deploy!.includes('--no-invoker-iam-check') && !deploy!.includes('--allow-unauthenticated'));
  assert.ok(traffic!.includes('--to-latest'));
});

test("the deployed environment and the bootstrap's secrets are settings that the server accepts", () => {
  const redirects = ['https://a.example/cb?x=$(id)&y="1"', 'cursor://editor/callback'];
  const { status, stderr, calls } = cloud.step('Deploy', {
    ...variables,
    MCP_OAUTH_REDIRECT_URIS: redirects.join(),
    UNRELATED: 'x',
  });
  assert.equal(status, 0, stderr);
  const env = JSON.parse(cloud.read('environment.json'));
  assert.ok(!('UNRELATED' in env) && !('MCP_READ_ONLY' in env));
  const pinned = calls.flat().find((word) => word.startsWith('--set-secrets='))!;
  for (const [, name, secret] of pinned.matchAll(/(\w+)=([\w-]+):7\b/g)) {
    env[name!] = cloud.read(`state/secrets-versions/${secret}.resource`);
  }

  const { store, http, mirror } = readConfig({ ...env, K_SERVICE: 'onenote-mcp' }, 'serve');
  assert.partialDeepStrictEqual(store, {
    kind: 'firestore',
    projectId: 'my-notes',
    bucket: 'my-notes-onenote-mcp',
  });
  assert.deepEqual([http.publicUrl, http.redirectUris], [variables.MCP_PUBLIC_URL, redirects]);
  assert.ok(mirror.readEnabled && http.readerClient);
  assert.ok(cloud.read('state/scheduler-jobs/onenote-mcp-sync.resource').includes(`'${http.syncSecret}'`));
  assert.ok(
    cloud.read('state/scheduler-jobs/onenote-mcp-keepalive.resource').includes(`'${http.keepaliveSecret}'`),
  );
});

test('nothing is deployed when a secret cannot be pinned, or the present service cannot be read', () => {
  for (const FAIL of ['signing-key', 'services list']) {
    const { status, lines } = cloud.step('Deploy', variables, { FAIL });
    assert.equal(status, 1);
    assert.ok(!lines.some((line) => line.includes('run deploy')));
  }
});

test('a new service asks its owner to sign in, and one that exists changes only by the variable', () => {
  const released = serviceWith([{ name: 'MCP_READ_ONLY', value: 'true' }]);
  const guarded = serviceWith([{ name: 'PORT' }, { name: 'MCP_OWNER_SIGN_IN', value: 'true' }]);
  for (const [SERVICES, variable, expected] of [
    ['[]', {}, 'true'],
    [guarded, {}, 'true'],
    [released, {}, 'false'],
    [released, { MCP_OWNER_SIGN_IN: 'true' }, 'true'],
    [guarded, { MCP_OWNER_SIGN_IN: 'false' }, 'false'],
  ] as const) {
    const { stdout } = cloud.step('Deploy', { ...variables, ...variable }, { SERVICES });
    assert.equal(JSON.parse(cloud.read('environment.json')).MCP_OWNER_SIGN_IN, expected);
    assert.equal(stdout.includes('::warning::MCP_OWNER_SIGN_IN is off'), expected === 'false');
  }
});

test('both probes ask for what only the loaded app answers', () => {
  const { READY_PATH } = deployWorkflow.env;
  assert.ok(!healthPaths.includes(READY_PATH));
  assert.ok(cloud.step('Deploy', variables).lines.at(-2)!.includes(`httpGet.path=${READY_PATH},`));

  const probe = (answer: string) => {
    writeFileSync(cloud.at('probe.json'), answer);
    return cloud.step('Probe the public address', variables);
  };
  const loaded = probe(JSON.stringify(serverMetadata(variables.MCP_PUBLIC_URL!)));
  assert.deepEqual([loaded.status, loaded.calls[0]!.at(-1)], [0, variables.MCP_PUBLIC_URL + READY_PATH]);
  assert.notEqual(probe('{"status":"ok"}').status, 0);
  assert.notEqual(probe('<html>').status, 0);
});

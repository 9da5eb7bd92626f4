import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { readConfig } from '../../src/config.ts';
import { bootstrapArguments, deployWorkflow, emptyCloud, printedVariables } from './cloud.ts';

const cloud = emptyCloud();
after(() => cloud[Symbol.dispose]());
const variables = printedVariables(cloud.script('gcp-bootstrap.sh', bootstrapArguments).stdout);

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

test('nothing is deployed when a secret cannot be pinned', () => {
  const { status, lines } = cloud.step('Deploy', variables, { FAIL: 'signing-key' });
  assert.equal(status, 1);
  assert.ok(!lines.some((line) => line.includes('run deploy')));
});

test('the probe passes only on a healthy answer', () => {
  const probe = (answer: string) => {
    writeFileSync(cloud.at('health.json'), answer);
    return cloud.step('Probe /health', variables);
  };
  const healthy = probe('{"status":"ok"}');
  assert.deepEqual([healthy.status, healthy.calls[0]!.at(-1)], [0, `${variables.MCP_PUBLIC_URL}/health`]);
  assert.notEqual(probe('{"status":"error"}').status, 0);
  assert.notEqual(probe('<html>').status, 0);
});

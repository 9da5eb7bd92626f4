import assert from 'node:assert/strict';
import { on, once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { answerConsentPage } from '../../src/demo/oauth-client.ts';
import { endpointNames, endpointPaths } from '../../src/mcp/endpoint.ts';
import { startApp } from '../support/app.ts';
import { startChecker, startTokenProxy } from './checkers.ts';

/** The whole suite runs. These checks, by id, ask for something that this server does not offer. */
const notOffered = {
  resources: /^(sep-2549-)?resources-|^sep-2164-/,
  completions: /^completion-/,
  logging: /^logging-|^sep-2575-server-no-log-/,
  'sessions and streams': /^server-sse-.*-session$|^sep-2575-http-server-no-independent-requests-/,
  'requests to the client':
    /^elicitation-|^sep-2322-|^sep-2575-(server-rejects-undeclared-capability|missing-capability-)/,
  'arguments in headers': /^sep-2243-server-(no-xmcp-tool|decode-base64|.*-param-)/,
  "the suite's own test tools and prompts": /^tools-call-|^prompts-get-|^json-schema-2020-12-tool-found$/,
};

/** How many checks pass in each scenario that applies, so that a run which checks nothing cannot pass. */
const passing = {
  '2025-11-25': { 'server-initialize': 2, ping: 2, 'tools-list': 3, 'dns-rebinding-protection': 2 },
  '2026-07-28': {
    'server-stateless': 24,
    'http-header-validation': 14,
    caching: 4,
    'tools-list': 4,
    'dns-rebinding-protection': 2,
    'server-sse-multiple-streams': 1,
    'input-required-result-unsupported-methods': 2,
  },
};

/** Only /mcp has prompts. */
const promptChecks = /^(sep-2549-)?prompts-/;
const passingWithPrompts: Record<string, object> = {
  '2025-11-25': { 'prompts-list': 2 },
  '2026-07-28': { 'prompts-list': 2, caching: 5 },
};

const app = await startApp({ account: { 'Work/Meetings': ['Kickoff'] }, scopes: { sharepoint: true } });
after(() => app[Symbol.asyncDispose]());

type Check = { scenario: string; id: string; status: string; errorMessage?: string };

/** The suite saves a scenario's checks in a folder named KIND-SCENARIO-TIME. */
async function checksOf({ exited, folder }: Awaited<ReturnType<typeof startChecker>>): Promise<Check[]> {
  const { stderr } = await exited;
  assert.equal(stderr, '');
  return globSync('*/checks.json', { cwd: folder }).flatMap((file) => {
    const scenario = dirname(file).replace(/^(authorization-)?server-|-[\d-]{10}T.*/g, '');
    const checks: Check[] = JSON.parse(readFileSync(join(folder, file), 'utf8'));
    return checks.map((check) => ({ ...check, scenario }));
  });
}

function assertConforms(checks: Check[], passes: Record<string, number>, excused: RegExp[]) {
  const complaints = checks
    .filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
    .filter(({ id }) => !excused.some((pattern) => pattern.test(id)));
  assert.deepEqual(complaints, []);

  const passed = checks.filter(({ status }) => status === 'SUCCESS');
  const count = (name: string) => passed.filter(({ scenario }) => scenario === name).length;
  assert.deepEqual(Object.fromEntries(Object.keys(passes).map((name) => [name, count(name)])), passes);
}

async function freePort() {
  await using server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

for (const endpoint of endpointNames) {
  const path = endpointPaths[endpoint];

  for (const [revision, passes] of Object.entries(passing)) {
    test(`${path} conforms to ${revision}`, async () => {
      using proxy = await startTokenProxy(app.server.port, app.token(endpoint));
      await using suite = await startChecker('conformance', [
        'server',
        `--url=${proxy.url}${path}`,
        `--spec-version=${revision}`,
        '--suite=all',
        '--output-dir=.',
      ]);

      const checks = await checksOf(suite);
      const excused = Object.values(notOffered);
      if (endpoint === 'main')
        assertConforms(checks, { ...passes, ...passingWithPrompts[revision] }, excused);
      else assertConforms(checks, passes, [...excused, promptChecks]);
    });
  }

  test(`authorization for ${path} conforms`, async () => {
    await using suite = await startChecker('conformance', [
      'authorization',
      `--url=${app.url}`,
      `--client-id=${app.server.client.id}`,
      `--client-secret=${app.server.client.secret}`,
      `--resource=${app.url}${path}`,
      `--port=${await freePort()}`,
      '--output-dir=.',
    ]);

    // It prints a link and waits for a person to approve.
    for await (const [text] of on(suite.stdout, 'data', { close: ['end'] })) {
      const link = /http\S+\/authorize\?\S+/.exec(text)?.[0];
      if (link) await (await fetch(await answerConsentPage(new URL(link), 'approve'))).text();
    }

    // A client that brings its own metadata document has no secret, and the secret is this server's only lock.
    const clientMetadataDocuments = /cimd$/;
    const passes = { 'authorization-server-metadata-endpoint': 1, 'authorization-code-grant': 1 };
    assertConforms(await checksOf(suite), passes, [clientMetadataDocuments]);
  });
}

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { z } from 'zod';
import { SECOND } from '../../src/core/clock.ts';
import { withDeadline } from '../../src/core/deadline.ts';
import { MB } from '../../src/core/limits.ts';
import { SharePointClient } from '../../src/graph/sharepoint/client.ts';
import {
  answer,
  failureOf,
  held,
  refuse,
  reset,
  scriptedGraph,
  scriptedServer,
  type Answer,
} from './scripted-graph.ts';

async function scriptedSharePoint() {
  const graph = await scriptedGraph();
  const client = new SharePointClient(graph.options);
  const get = () => withDeadline(graph.clock, 45 * SECOND, () => client.get('/sites/root', z.unknown()));
  return { ...graph, client, get };
}

test('requests name this program in the form that SharePoint asks for', async () => {
  await using graph = await scriptedSharePoint();
  await graph.get();
  assert.match(
    graph.server.requests[0]?.headers['user-agent'] ?? '',
    /^NONISV\|[\w-]+\|[\w-]+\/\d+\.\d+\.\d+$/,
  );
});

test('each kind of refusal has its own cause and next step', async () => {
  await using graph = await scriptedSharePoint();
  const failures = [];
  for (const status of [400, 401, 403, 404, 500]) {
    graph.server.otherwise = refuse(status);
    failures.push(await failureOf(graph.get()));
  }
  const hang = held();
  graph.server.otherwise = hang.hold;
  const pending = failureOf(graph.get());
  await hang.arrived;
  graph.clock.advance({ seconds: 30 });
  failures.push(await pending);
  graph.server.otherwise = refuse(429);
  failures.push(await failureOf(graph.get()));

  assert.deepEqual(
    failures.map(({ code }) => code),
    ['bad_input', 'sign_in', 'forbidden', 'not_found', 'unavailable', 'timeout', 'throttled'],
  );
  assert.equal(new Set(failures.map(({ next }) => next)).size, failures.length);
  assert.equal((await graph.gate.quota()).left, 400, "none of it is OneNote's to count");
});

test("Graph's message is quoted only for a 400, and only without a link", async () => {
  await using graph = await scriptedSharePoint();
  const messageFor = async (status: number, message: string) => {
    graph.server.script.push(refuse(status, 'invalidRequest', {}, message));
    return (await failureOf(graph.get())).message;
  };
  assert.match(await messageFor(400, 'Invalid filter clause'), /It says: "Invalid filter clause"/);
  assert.doesNotMatch(await messageFor(400, 'See https://files.test/d?tempauth=abc'), /abc/);
  assert.doesNotMatch(await messageFor(403, 'Quarterly secrets'), /secrets/);
  assert.match(
    await messageFor(400, 'This API is not supported for MSA accounts'),
    /personal Microsoft account/,
  );
});

test('a short Retry-After is waited out, and a long one holds back later requests too', async () => {
  await using graph = await scriptedSharePoint();
  const { server, clock } = graph;
  const start = clock.now();
  server.script.push(refuse(429, 'activityLimitReached', { 'retry-after': '7' }));
  await graph.get();
  assert.deepEqual(
    server.requests.map(({ at }) => at - start),
    [0, 7 * SECOND],
  );

  server.script.push(refuse(503, 'serviceNotAvailable', { 'retry-after': '120' }));
  for (const failure of [await failureOf(graph.get()), await failureOf(graph.get())]) {
    assert.deepEqual([failure.code, failure.retryAt], ['throttled', clock.now() + 120 * SECOND]);
  }
  assert.equal(server.requests.length, 3);
});

test('a download takes 200 or a redirect, and the other host gets no token', async () => {
  await using graph = await scriptedSharePoint();
  await using host = await scriptedServer();
  graph.server.script.push(
    answer(200, 'direct'),
    answer(302, '', { location: `${host.origin}/a?tempauth=abc` }),
  );
  host.script.push(answer(307, '', { location: '/b' }), answer(200, 'linked'));
  for (const expected of ['direct', 'linked']) {
    assert.equal(new TextDecoder().decode(await graph.client.download('/content', MB)), expected);
  }
  assert.deepEqual(
    host.requests.map(({ headers }) => headers.authorization),
    [undefined, undefined],
  );
});

test('a failed download never shows its link, and a large one stops at the cap', async () => {
  await using graph = await scriptedSharePoint();
  await using host = await scriptedServer();
  const location = `${host.origin}/a?tempauth=abc`;
  graph.server.otherwise = answer(302, '', { location });
  const cases: [Answer, string][] = [
    [refuse(401, 'expired', {}, location), 'unavailable'],
    [reset, 'unavailable'],
    [answer(302, '', { location }), 'unavailable'],
    [answer(302, '', { location: 'data:text/plain,tempauth' }), 'unavailable'],
    [(response) => response.write(Buffer.alloc(MB + 1)), 'too_large'],
    [(response) => response.writeHead(200, { 'content-length': MB + 1 }).write('x'), 'too_large'],
  ];
  for (const [reply, code] of cases) {
    host.otherwise = reply;
    const failure = await failureOf(graph.client.download('/content', MB));
    assert.equal(failure.code, code);
    assert.doesNotMatch(inspect([failure, graph.logs], { depth: null }), /tempauth/);
  }
});

test('links and paths stay under the base URL', async () => {
  await using graph = await scriptedSharePoint();
  const { client, server } = graph;
  assert.equal(client.relativeLink(`${server.origin}/v1.0/sites?$skiptoken=a%3D`), '/sites?$skiptoken=a%3D');
  const strays = ['/beta/sites', '/v1.0/../beta', '/v1.0x/sites', '@elsewhere.test/v1.0/sites'];
  for (const stray of strays) assert.throws(() => client.relativeLink(server.origin + stray), /not followed/);
  assert.equal((await failureOf(client.get('/%2e%2e/beta/me', z.unknown()))).code, 'bad_input');
  assert.equal(server.requests.length, 0);
});

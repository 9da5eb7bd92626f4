import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MINUTE, SECOND } from '../../src/core/clock.ts';
import { withDeadline } from '../../src/core/deadline.ts';
import { Gate } from '../../src/graph/limits/gate.ts';
import { isGraphId, pathOf } from '../../src/graph/ids.ts';
import { OneNoteWriter } from '../../src/graph/onenote/writer.ts';
import {
  answer,
  failureOf,
  held,
  refuse,
  reset,
  rows,
  scriptedGraph,
  scriptedServer,
  type Answer,
} from './scripted-graph.ts';
import * as fc from '../support/fast-check.ts';

const page = { root: 'me', id: '1-a!1-b' } as const;
const cut: Answer = (response) =>
  response.writeHead(200, { 'content-length': 100 }).write('{"value":', () => response.destroy());

test('a read is tried three times after a reset, a cut reply, 503 or 500/19999, and otherwise once', async () => {
  await using graph = await scriptedGraph();
  const { server, reader } = graph;
  for (const fault of [reset, cut, refuse(503), refuse(500, '19999')]) {
    server.script.push(fault, fault);
    assert.deepEqual(await reader.notebooks('me'), []);
    server.script.push(fault, fault, fault);
    assert.equal((await failureOf(reader.notebooks('me'))).code, 'unavailable');
    assert.equal(server.requests.splice(0).length, 6);
  }
  for (const fault of [refuse(504, '19999'), refuse(500), refuse(404), answer(200, '<html>proxy</html>')]) {
    server.script.push(fault);
    await failureOf(reader.notebooks('me'));
    assert.equal(server.requests.splice(0).length, 1);
  }
});

test('a 401 renews the token once, for a write too', async () => {
  await using graph = await scriptedGraph();
  const { server } = graph;
  server.script.push(refuse(401, '40001'), answer(204));
  await graph.writer.deletePage(page);
  assert.deepEqual(
    server.requests.map(({ headers }) => headers.authorization),
    ['Bearer onenote-0', 'Bearer onenote-1'],
  );

  server.otherwise = refuse(401, 'InvalidAuthenticationToken');
  const failure = await failureOf(graph.reader.page(page));
  assert.deepEqual([failure.code, server.requests.length], ['sign_in', 4]);
  assert.match(failure.next, /connect_account/);
});

test('a write is sent once, and says whether it may have landed', async () => {
  await using graph = await scriptedGraph();
  const cases: [Answer, boolean][] = [
    [reset, true],
    [cut, true],
    [answer(201, '{"id":'), true],
    [refuse(503), true],
    [refuse(500, '19999'), true],
    [refuse(504), true],
    [refuse(400, '20120'), false],
    [refuse(507), false],
    [refuse(501), false],
    [refuse(429, '20166'), false],
  ];
  for (const [fault, maybeApplied] of cases) {
    graph.server.script.push(fault);
    const failure = await failureOf(graph.writer.createPage(page, '<html></html>', []));
    assert.equal(failure.maybeApplied, maybeApplied, failure.message);
    assert.equal(failure.next.includes('may have been made'), maybeApplied);
    assert.equal(graph.server.requests.splice(0).length, 1);
  }
});

test('a write that found no one listening has not landed', async () => {
  await using graph = await scriptedGraph();
  const gone = await scriptedServer();
  await gone[Symbol.asyncDispose]();
  const writer = new OneNoteWriter(new Gate({ ...graph.options, baseUrl: `${gone.origin}/v1.0` }));
  const failure = await failureOf(writer.deletePage(page));
  assert.deepEqual([failure.code, failure.maybeApplied], ['unavailable', false]);
});

test('a request ends at its own timeout or at the deadline, whichever is first', async () => {
  await using graph = await scriptedGraph();
  const { clock, server } = graph;
  const cases = [
    { seconds: 30, maybeApplied: false, send: () => graph.reader.page(page) },
    { seconds: 20, maybeApplied: true, send: () => graph.writer.deletePage(page) },
    {
      seconds: 3,
      maybeApplied: false,
      send: () => withDeadline(clock, 3 * SECOND, () => graph.reader.page(page)),
    },
  ];
  for (const { seconds, maybeApplied, send } of cases) {
    const hang = held();
    server.script.push(hang.hold);
    const pending = failureOf(send());
    await hang.arrived;
    clock.advance({ seconds });
    const failure = await pending;
    assert.deepEqual([failure.code, failure.maybeApplied], ['timeout', maybeApplied]);
  }
  const late = await failureOf(withDeadline(clock, 0, () => graph.writer.deletePage(page)));
  assert.deepEqual([late.code, late.maybeApplied, server.requests.length], ['timeout', false, 3]);
});

test("each known code has its own explanation, and Graph's words are never passed on", async () => {
  await using graph = await scriptedGraph();
  const known = {
    unavailable: [10002, 10003, 10015, 30103, 19999, 20280],
    forbidden: [20185, 10004, 10012, 30105, 30106, 30108, 40002, 40003, 40004],
    unsupported: [10008, 10013, 20266, 20111],
    unreadable: [10006],
    not_found: [20102, 20113],
    bad_input: [
      20112, 20108, 20128, 20143, 20129, 20115, 20152, 20155, 20001, 20016, 20139, 20140, 20122, 20125, 20134,
      20135, 20141,
    ],
    conflict: [20117, 20120, 20149],
    too_large: [30101, 30102],
    sign_in: [40001],
  };
  for (const [code, graphCodes] of Object.entries(known)) {
    for (const graphCode of graphCodes.map(String)) {
      graph.server.script.push(refuse(418, graphCode));
      const failure = await failureOf(graph.reader.page(page));
      assert.deepEqual([failure.code, failure.graphCode], [code, graphCode]);
      assert.doesNotMatch(failure.message, /secret words|refused the request/);
    }
  }
  graph.server.script.push(refuse(400, 'a code with secret words'));
  assert.doesNotMatch((await failureOf(graph.reader.page(page))).message, /secret words/);
});

test('neither a redirect nor a nextLink takes the token to another origin', async () => {
  await using graph = await scriptedGraph();
  await using elsewhere = await scriptedServer();
  const target = `${elsewhere.origin}/v1.0/me/onenote/notebooks`;
  for (const reply of [
    answer(307, '', { location: target }),
    rows([{ id: 'a' }], { '@odata.nextLink': target }),
  ]) {
    graph.server.script.push(reply);
    assert.match((await failureOf(graph.reader.notebooks('me'))).message, /not followed/);
  }
  assert.equal(elsewhere.requests.length, 0);
});

test('no id changes the path', async () => {
  const nasty = fc.string({
    unit: fc.constantFrom('.', '/', '\\', '?', '#', '%2e', '%2F', ' ', '\t', 'a', '\ud800', ':'),
  });
  const usable = nasty.filter((id) => /[^.\s]/.test(id));
  await fc.assert(
    fc.property(usable, usable, (site, id) => {
      const url = new URL(`https://graph.test${pathOf('page', { root: `site:${site}`, id })}/content`);
      const segments = url.pathname.split('/').map(decodeURIComponent);
      assert.deepEqual(segments, [
        '',
        'sites',
        site.toWellFormed(),
        'onenote',
        'pages',
        id.toWellFormed(),
        'content',
      ]);
    }),
  );
  for (const id of ['', '.', '..']) {
    assert.throws(() => pathOf('page', { root: 'me', id }), { code: 'bad_input' });
    assert.throws(() => pathOf('page', { root: `group:${id}`, id: 'a' }), { code: 'bad_input' });
  }
});

test('ids are told from names', () => {
  const guid = '3eb21088-b613-4698-98df-92a7d34e0678';
  const hex = guid.replaceAll('-', '');
  const ids = [
    `1-${guid}`,
    `1-${hex}!68-${guid}`,
    '0-0123456789ABCDEF!423',
    `0-0123456789ABCDEF!s${hex}`,
    `0-${hex}!1-0123456789ABCDEF!423`,
  ];
  assert.deepEqual(ids.filter(isGraphId), ids);
  assert.deepEqual(
    ['1-Intro', '1-2024', '0-Inbox!', '1-Work/1-Plans', 'Work', guid, ''].filter(isGraphId),
    [],
  );
});

test("Graph's clock is followed, and a large skew is logged once", async () => {
  await using graph = await scriptedGraph();
  const { gate, clock, reader } = graph;
  clock.advance({ seconds: 0.75 });
  await reader.notebooks('me');
  assert.equal(gate.graphNow(), clock.now(), 'a date rounded to the second is no skew');

  const ahead = clock.now() + 5 * MINUTE;
  graph.server.otherwise = answer(200, { value: [] }, { date: new Date(ahead).toUTCString() });
  await reader.notebooks('me');
  await reader.notebooks('me');
  assert.ok(Math.abs(gate.graphNow() - ahead) < SECOND);
  assert.deepEqual(
    graph.logs.map(({ event, skewSeconds }) => [event, skewSeconds]),
    [['graph-clock-skew', 299]],
  );
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MB } from '../../src/core/limits.ts';
import { needsSamples, readSample } from '../support/samples.ts';
import { answer, failureOf, refuse, rows, scriptedGraph, type Answer } from './scripted-graph.ts';

const item = { root: 'me', id: '1-a!1-b' } as const;
const numbered = (from: number, count: number) =>
  Array.from({ length: count }, (_, index) => ({ id: `p${from + index}` }));
const HTML = '<html><head><title>Größe</title></head><body><p>筆記</p></body></html>';
const INK = '<inkml:ink></inkml:ink>';
const multipart = (...parts: string[][]) =>
  `${parts.map(([type, body]) => `--b1\r\nContent-Type: ${type}\r\n\r\n${body}\r\n`).join('')}--b1--\r\n`;
const mixed = (body: string, boundary = '"b1"') =>
  answer(200, body, { 'content-type': `multipart/mixed; boundary=${boundary}` });

test('paging follows a link when one comes, skips when none does, and drops repeats', async () => {
  await using graph = await scriptedGraph();
  const link = { '@odata.nextLink': `${graph.options.baseUrl}/more?$skip=20` };
  graph.server.script.push(rows(numbered(0, 20), link), rows(numbered(19, 100)), rows(numbered(119, 1)));
  const pages = await graph.reader.pages(item);
  assert.deepEqual(
    pages.map(({ id }) => ({ id })),
    numbered(0, 120),
  );
  const first = '/v1.0/me/onenote/sections/1-a!1-b/pages?pagelevel=true&$orderby=order&$top=100';
  assert.deepEqual(
    graph.server.requests.map(({ path }) => path),
    [first, '/v1.0/more?$skip=20', `${first}&$skip=120`],
  );
});

test('batches that Graph keeps under a hundred are followed by their links to the end', async () => {
  await using graph = await scriptedGraph();
  const linked = (from: number) =>
    rows(numbered(from, 20), { '@odata.nextLink': `${graph.options.baseUrl}/more?$skip=${from + 20}` });
  graph.server.script.push(linked(0), linked(20), linked(40), rows([]));
  assert.equal((await graph.reader.pages(item)).length, 60);
  assert.equal(graph.server.requests.length, 4);
});

test('rows that hold only an id are taken, with null for the rest', async () => {
  await using graph = await scriptedGraph();
  graph.server.script.push(rows([{ id: 'n', links: null, sections: [{ id: 's' }], sectionGroups: [] }]));
  const { notebooks, sections } = await graph.reader.tree('me');
  assert.deepEqual(
    [notebooks[0]?.webUrl, sections[0]?.lastModifiedDateTime, sections[0]?.linkGuid],
    [null, null, null],
  );
  graph.server.script.push(rows([{ id: 'p' }]));
  const [page] = await graph.reader.pages(item);
  assert.deepEqual([page?.title, page?.order, page?.createdDateTime], ['', null, null]);
});

test('a server that ignores $skip gives a failure, not the first hundred', async () => {
  await using graph = await scriptedGraph();
  graph.server.otherwise = rows(numbered(0, 100));
  assert.match((await failureOf(graph.reader.pages(item))).message, /same rows again/);
  assert.equal(graph.server.requests.length, 2);
});

test('expanded children that may be cut short are listed on their own', async () => {
  await using graph = await scriptedGraph();
  const notebooks = [{ id: 'n', sections: numbered(0, 100), sectionGroups: [] }];
  graph.server.script.push(rows(notebooks), rows(numbered(0, 100)), rows(numbered(100, 5)));
  assert.equal((await graph.reader.tree('me')).sections.length, 105);

  const linked = [{ id: 'n', sections: numbered(0, 20), 'sections@odata.nextLink': 'x', sectionGroups: [] }];
  graph.server.script.push(rows(linked), refuse(504));
  assert.deepEqual((await graph.reader.tree('me')).unreadIds, ['n']);
});

test('content is taken by type, from any form of reply', async () => {
  await using graph = await scriptedGraph();
  const [html, ink] = [
    ['text/html; charset=utf-8', HTML],
    ['application/inkml+xml', INK],
  ];
  const cases: [Answer, string | null][] = [
    [mixed(multipart(html, ink)), INK],
    [mixed(multipart(ink, html).trimEnd(), 'b1'), INK],
    [mixed(multipart(html), 'b1; charset=utf-8'), null],
    [answer(200, HTML, { 'content-type': 'text/html' }), null],
  ];
  for (const [reply, inkml] of cases) {
    graph.server.script.push(reply);
    assert.deepEqual(await graph.reader.content(item), { html: HTML, inkml });
  }
});

test('part of a page is a failure wherever it was cut', async () => {
  await using graph = await scriptedGraph();
  const whole = multipart(['text/html', HTML], ['application/inkml+xml', INK]);
  const cutParts = [0, 40, whole.indexOf('--b1', 9), whole.indexOf('</inkml'), whole.lastIndexOf('--')];
  const replies = [
    ...cutParts.map((length) => mixed(whole.slice(0, length))),
    ...[0, 3, HTML.indexOf('</body>')].map((length) =>
      answer(200, HTML.slice(0, length), { 'content-type': 'text/html' }),
    ),
    mixed(multipart(['application/inkml+xml', INK])),
  ];
  for (const reply of replies) {
    graph.server.script.push(reply);
    assert.match((await failureOf(graph.reader.content(item))).message, /only part of the page/);
  }
});

test('a large page is read, and one that never ends stops at the limit', async () => {
  await using graph = await scriptedGraph();
  const ink = 'x'.repeat(5 * MB);
  graph.server.script.push(mixed(multipart(['text/html', HTML], ['application/inkml+xml', ink])));
  assert.equal((await graph.reader.content(item)).inkml?.length, ink.length);

  const chunk = Buffer.alloc(MB);
  graph.server.otherwise = (response) => response.on('drain', () => response.write(chunk)).write(chunk);
  assert.match(
    (await failureOf(graph.reader.content(item))).message,
    /page is larger than the limit of 64 MB/,
  );
  assert.match(
    (await failureOf(graph.reader.resource(item))).message,
    /attachment is larger than the limit of 50 MB/,
  );
});

test("an operation's state is read in any case, and its error without Graph's words", async () => {
  await using graph = await scriptedGraph();
  const cases = [
    [
      { status: 'NotStarted', error: null },
      { status: 'running', pageId: null, error: null },
    ],
    [
      { status: 'Completed', resourceId: 'p!1' },
      { status: 'completed', pageId: 'p!1', error: null },
    ],
    [
      { status: 'completed', resourceLocation: 'https://graph.test/beta/me/onenote/pages/p%212' },
      { status: 'completed', pageId: 'p!2', error: null },
    ],
    [
      { status: 'Failed', error: { code: '20280', message: 'secret words' } },
      { status: 'failed', pageId: null, error: 'OneNote gave up on the copy.' },
    ],
  ];
  for (const [reply, state] of cases) {
    graph.server.script.push(answer(200, reply));
    assert.deepEqual(await graph.reader.operation({ ...item, beta: true }), state);
  }
  assert.equal(graph.server.requests[0]?.path, '/beta/me/onenote/operations/1-a!1-b');
});

test("a copy's location gives only a root and an id", async () => {
  await using graph = await scriptedGraph();
  const location = "https://elsewhere.test/v1.0/groups('g1')/onenote/operations/copy-1";
  graph.server.script.push(
    answer(202, '', { 'operation-location': location }),
    answer(202, { id: 'copy-2' }),
    answer(202),
  );
  const copy = () => graph.writer.copyPage(item, { root: 'group:g1', id: 's' });
  assert.deepEqual(await copy(), { root: 'group:g1', id: 'copy-1', beta: false });
  assert.deepEqual(await copy(), { root: 'me', id: 'copy-2', beta: false });
  assert.equal((await failureOf(copy())).maybeApplied, true);
  assert.equal(graph.server.requests[0]?.body.toString(), '{"id":"s","groupId":"g1"}');
});

test('what OneNote would refuse costs no request', async () => {
  await using graph = await scriptedGraph();
  const { writer } = graph;
  const file = (size: number) => ({ name: 'p1', mimeType: 'text/plain', bytes: new Uint8Array(size) });
  const parent = { ...item, type: 'notebook' } as const;
  const cases: [() => Promise<unknown>, RegExp][] = [
    [() => writer.createPage(item, HTML, [file(4 * MB)]), /limit of 4 MB/],
    [() => writer.createPage(item, HTML, [1, 2, 3, 4, 5, 6].map(file)), /at most 5 files/],
    [
      () => writer.patch(item, [{ target: 'body', action: 'append', content: 'é'.repeat(2 * MB) }]),
      /limit of 4 MB/,
    ],
    [() => writer.createChild(parent, 'section', 'Q&A #1'), /cannot hold & or #/],
    [() => writer.createChild(parent, 'sectionGroup', 'x'.repeat(51)), /at most 50 characters/],
    [() => writer.createNotebook('me', ' '), /cannot be empty/],
    [() => writer.copyPage({ root: 'site:s', id: 'p' }, item), /cannot copy/],
  ];
  for (const [write, message] of cases) assert.match((await failureOf(write())).message, message);
  assert.equal(graph.server.requests.length, 0);
});

test('a notebook is found from a sharing link, a personal link and the folder of a group', async () => {
  await using graph = await scriptedGraph();
  const { server, reader } = graph;
  const asked = () =>
    server.requests
      .splice(0)
      .map(({ path, body }) => (body.length ? JSON.parse(body.toString()).webUrl : path));

  server.script.push(answer(200, { id: 'ABC!210' }), answer(200, { id: '0-ABC!210' }));
  assert.equal((await reader.notebookFromUrl('https://1drv.ms/o/s!Ab')).id, '0-ABC!210');
  assert.deepEqual(
    server.requests.map(({ headers }) => headers.authorization),
    ['Bearer sharepoint-0', 'Bearer onenote-0'],
  );
  assert.deepEqual(asked(), [
    '/v1.0/shares/u!aHR0cHM6Ly8xZHJ2Lm1zL28vcyFBYg/driveItem',
    '/v1.0/me/onenote/notebooks/0-ABC!210',
  ]);

  const links = { oneNoteClientUrl: { href: 'onenote:https://d.docs.live.net/abc/Documents/My Notes' } };
  server.script.push(rows([{ id: 'other' }, { id: 'mine', links }]));
  assert.equal(
    (await reader.notebookFromUrl('https://d.docs.live.net/ABC/Documents/My%20Notes/Group')).id,
    'mine',
  );
  assert.equal(asked().length, 1);

  const folder = 'https://contoso.sharepoint.com/sites/Team/SiteAssets/Notes';
  const self = 'https://graph.test/v1.0/sites/contoso.sharepoint.com,a,b/onenote/notebooks/n';
  server.script.push(refuse(404), rows([]), answer(200, { id: 'n', name: 'Notes', self }));
  const { root, displayName } = await reader.notebookFromUrl(`onenote:${folder}/2026/Spring`);
  assert.deepEqual([root, displayName], ['site:contoso.sharepoint.com,a,b', 'Notes']);
  assert.equal(asked().at(-1), folder);

  assert.equal((await failureOf(reader.notebookFromUrl('no link'))).code, 'not_found');
  assert.deepEqual(asked(), []);
});

test('replies recorded from Graph decode', needsSamples, async () => {
  await using graph = await scriptedGraph();
  const { server, reader } = graph;
  const sample = (name: string) => JSON.parse(readSample(`graph/onenote-${name}.json`).toString());
  server.script.push(
    rows(sample('notebooks-work-account')),
    answer(201, sample('notebook-created')),
    rows(sample('pages-work-account')),
    answer(200, sample('page-personal-account')),
    answer(429, sample('error-429-20166')),
  );
  const [notebook] = await reader.notebooks('me');
  assert.deepEqual(
    [notebook?.displayName, notebook?.userRole, notebook?.isShared],
    ['TeamsNotebook(Shared)', 'Owner', false],
  );
  assert.match(
    (await graph.writer.createNotebook('me', 'x')).clientUrl ?? '',
    /^onenote:.*Private Notebook$/,
  );
  const [row] = await reader.pages(item);
  assert.deepEqual(
    [row?.title, row?.level, row?.linkGuid],
    ['Page B', null, '46a1b220-7ffd-4512-a571-55322097c08d'],
  );
  const page = await reader.page(item);
  assert.deepEqual(
    [page.sectionName, page.notebookId, page.linkGuid],
    ['Architecture', null, '684cffa8-cd8e-4ca5-832b-0bf51eb924f6'],
  );
  assert.equal((await failureOf(reader.page(item))).code, 'throttled');
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RequestBudget } from '../../src/graph/limits/request-budget.ts';
import type { Root, Tree } from '../../src/model/model.ts';
import { OneNoteReader } from '../../src/graph/onenote/reader.ts';
import { parseLink } from '../../src/model/link.ts';
import { failureOf } from './scripted-graph.ts';
import { simulatedGraph } from './simulated-graph.ts';

function sectionPaths({ notebooks, groups, sections }: Tree) {
  const pathOf = (id: string): string => {
    const child = [...groups, ...sections].find((container) => container.id === id);
    if (!child) return notebooks.find((notebook) => notebook.id === id)!.displayName;
    return `${pathOf(child.parentGroupId ?? child.notebookId)}/${child.displayName}`;
  };
  return sections.map(({ id }) => pathOf(id)).sort();
}

const nested = {
  'Home/Food': [],
  'Work/A/B/C/Deep': [],
  'Work/A/B/Mid': [],
  'Work/Flat/Shallow': [],
  'Work/Top': [],
};

test('the tree costs one request, and one for each group that holds groups', async () => {
  await using graph = await simulatedGraph({ account: nested });
  const tree = await graph.reader.tree('me');
  assert.deepEqual(sectionPaths(tree), Object.keys(nested));
  assert.deepEqual(tree.unreadIds, []);
  assert.equal(graph.microsoft.requests.length, 3);
  const deep = tree.sections.find(({ displayName }) => displayName === 'Deep');
  assert.equal(deep?.linkGuid, graph.microsoft.account.section('Work/A/B/C/Deep').linkGuid);
  assert.ok(deep.lastModifiedDateTime);
});

test('a tree that runs out of budget says what it left unread', async () => {
  await using graph = await simulatedGraph({ account: nested });
  const tree = await new OneNoteReader(graph.gate, new RequestBudget(2)).tree('me');
  assert.deepEqual(tree.unreadIds, [graph.microsoft.account.parent('Work/A/B').id]);
  assert.deepEqual(
    sectionPaths(tree),
    Object.keys(nested).filter((path) => !path.endsWith('Deep')),
  );
});

test('while $expand fails, one notebook can still be browsed', async () => {
  await using graph = await simulatedGraph({ account: nested });
  graph.microsoft.faults.failExpand();
  assert.equal((await failureOf(graph.reader.tree('me'))).graphCode, '19999');
  const [, work] = await graph.reader.notebooks('me');
  assert.deepEqual(sectionPaths(await graph.reader.notebookTree(work!)), Object.keys(nested).slice(1));
});

const SELECT_OR_TOP_WITH_EXPAND = /^(?=.*\$expand)(?=.*\$(select|top))/;
const GROUPS_EXPANDED_IN_GROUPS = /sectionGroups.*\$expand=.*sectionGroups/;

test('a refused form of the tree query gives way to a plainer one, which is kept', async () => {
  for (const [refused, requestsAfterwards] of [
    [[SELECT_OR_TOP_WITH_EXPAND], 3],
    [[SELECT_OR_TOP_WITH_EXPAND, GROUPS_EXPANDED_IN_GROUPS], 7],
  ] as const) {
    await using graph = await simulatedGraph({ account: nested });
    const { microsoft } = graph;
    for (const form of refused) microsoft.faults.fail(form, { status: 400, code: '20143', times: Infinity });
    const tree = await graph.reader.tree('me');
    assert.deepEqual([sectionPaths(tree), tree.unreadIds], [Object.keys(nested), []]);

    microsoft.clearRequests();
    assert.deepEqual(await new OneNoteReader(graph.gate, new RequestBudget(99)).tree('me'), tree);
    assert.deepEqual(
      microsoft.requests.map(({ status }) => status),
      Array(requestsAfterwards).fill(200),
    );
  }
});

test('an outage, a bad id or a refusal of every form does not cost the cheapest form', async () => {
  await using graph = await simulatedGraph({ account: nested });
  const { microsoft, reader } = graph;
  microsoft.faults.failExpand(3);
  await failureOf(reader.tree('me'));
  microsoft.faults.fail('/notebooks', { status: 400, code: '20143', times: 3 });
  await failureOf(reader.tree('me'));

  microsoft.clearRequests();
  assert.equal((await failureOf(reader.page({ root: 'me', id: 'no-id' }))).graphCode, '20112');
  await reader.tree('me');
  assert.equal(microsoft.requests.length, 1 + 3);
  assert.match(microsoft.requests[1]!.line, SELECT_OR_TOP_WITH_EXPAND);
});

test('a page is described although its section cannot be expanded', async () => {
  await using graph = await simulatedGraph({ account: { 'Work/Inbox': ['Plan'] } });
  graph.microsoft.faults.fail('parentSection', { status: 400, code: '20143', times: Infinity });
  const page = await graph.reader.page({
    root: 'me',
    id: graph.microsoft.account.page('Work/Inbox/Plan').id,
  });
  assert.deepEqual([page.title, page.notebookName], ['Plan', 'Work']);
});

test('a library past its limits is not asked again, whatever the status', async () => {
  await using graph = await simulatedGraph({ account: nested });
  graph.microsoft.faults.fail('/notebooks', { status: 503, code: '10008', times: Infinity });
  assert.match((await failureOf(graph.reader.tree('me'))).message, /Trying again will not help/);
  assert.equal(graph.microsoft.requests.length, 1);
});

test('more than a hundred notebooks or pages all arrive', async () => {
  const titles = Array.from({ length: 230 }, (_, index) => `Page ${index}`);
  const notebooks = Object.fromEntries(titles.slice(0, 104).map((name) => [`${name}/Section`, []]));
  await using graph = await simulatedGraph({ account: { ...notebooks, 'Work/Long': titles } });
  assert.equal((await graph.reader.tree('me')).sections.length, 105);
  const section = graph.microsoft.account.section('Work/Long');
  const pages = await graph.reader.pages({ root: 'me', id: section.id });
  assert.deepEqual(
    pages.map(({ title, level, order, linkGuid }) => [title, level, order, linkGuid]),
    section.pages.map(({ title, linkGuid }, order) => [title, 0, order, linkGuid]),
  );
  assert.equal(graph.microsoft.requests.length, 2 + 3);
});

for (const [kind, owner] of [
  ['personal', ''],
  ['work', ''],
  ['work', 'group:Crew/'],
  ['work', 'site:Crew/'],
] as const) {
  test(`pages are written and read back under ${owner || `a ${kind} account`}`, async () => {
    await using graph = await simulatedGraph({ kind, account: { [`${owner}Notes/Inbox`]: [] } });
    const { reader, writer, microsoft } = graph;
    const { type, id: ownerId } = microsoft.account.root(owner.slice(0, -1));
    const root: Root = type === 'user' ? 'me' : `${type}:${ownerId}`;
    const notebook = await writer.createNotebook(root, ' Trips ');
    const group = await writer.createChild({ ...notebook, type: 'notebook' }, 'sectionGroup', '2027');
    const section = {
      root,
      ...(await writer.createChild({ root, ...group, type: 'sectionGroup' }, 'section', 'Oslo')),
    };
    assert.equal((await failureOf(writer.createNotebook(root, 'Trips'))).code, 'conflict');

    const file = { name: 'p1', mimeType: 'application/pdf', bytes: Buffer.from([0, 255, 13, 10]) };
    const body = '<p>Færge</p><object data="name:p1" data-attachment="a.pdf" type="application/pdf" />';
    const html = `<html><head><title>Q&amp;A (1/2)</title></head><body>${body}</body></html>`;
    const page = { root, ...(await writer.createPage(section, html, [file])) };
    await writer.patch(page, [{ target: 'body', action: 'append', content: '<p>Hotel</p>' }]);
    graph.clock.advance({ minutes: 1 });

    const content = await reader.content(page);
    assert.match(content.html, /F&#230;rge.*Hotel/s);
    const resourceId = /resources\/([^/]+)/.exec(content.html)![1]!;
    assert.deepEqual((await reader.resource({ root, id: resourceId })).bytes, file.bytes);
    assert.match((await reader.preview(page)).previewText ?? '', /Færge/);
    const { title, sectionName, notebookName, webUrl, linkGuid } = await reader.page(page);
    assert.deepEqual([title, sectionName, notebookName], ['Q&A (1/2)', 'Oslo', 'Trips']);

    const link = parseLink(webUrl!)!;
    assert.deepEqual([link.pageGuid, link.pageTitle, link.sectionName], [linkGuid, title, 'Oslo']);
    for (const url of [link.notebookUrl!, `${notebook.clientUrl}/2027`]) {
      const found = await reader.notebookFromUrl(url);
      assert.deepEqual([found.root, found.id, found.displayName], [root, notebook.id, 'Trips']);
    }

    await writer.deletePage(page);
    assert.equal((await failureOf(reader.content(page))).code, 'not_found');
  });
}

for (const kind of ['work', 'personal'] as const) {
  test(`a copy on a ${kind} account is followed to its new page`, async () => {
    await using graph = await simulatedGraph({ kind, account: { 'Work/From': ['Plan'], 'Work/To': [] } });
    const { account } = graph.microsoft;
    const target = account.section('Work/To');
    const operation = await graph.writer.copyPage(
      { root: 'me', id: account.page('Work/From/Plan').id },
      { root: 'me', id: target.id },
    );
    assert.equal(operation.beta, kind === 'personal');
    graph.clock.advance({ minutes: 1 });
    const state = await graph.reader.operation(operation);
    assert.deepEqual(state, { status: 'completed', pageId: target.pages[0]?.id, error: null });
    assert.equal(target.pages.length, 1);
  });
}

test('recent notebooks are listed, and an encrypted section says that it is', async () => {
  await using graph = await simulatedGraph({ account: { 'Work/Private': ['Pins'] } });
  const { account } = graph.microsoft;
  assert.deepEqual(
    (await graph.reader.recentNotebooks(true)).map(({ displayName }) => displayName),
    ['Work'],
  );
  account.encryptSection('Work/Private');
  const failure = await failureOf(graph.reader.pages({ root: 'me', id: account.section('Work/Private').id }));
  assert.deepEqual([failure.code, failure.graphCode], ['forbidden', '20185']);
  assert.match(failure.message, /password-protected/);
});

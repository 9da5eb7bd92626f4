import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { startApp, type TestApp } from '../support/app.ts';
import { allReplies, titles } from './support.ts';

const account = {
  'Work/Notes': [
    {
      title: 'Mixed',
      body: '<table><tr><td>a</td><td>b</td></tr><tr><td>c</td><td>d</td></tr></table><img src="name:p" />',
      resources: { p: { mimeType: 'image/png', bytes: Buffer.from('x') } },
      inkml: handwrite('hello'),
    },
    { title: 'Long', body: '<p>An otter swam by.</p>'.repeat(6000) },
  ],
  'Work/Outer/Inner/Archive': ['Otter census'],
  'Home/Bills': [],
  'site:Design/Handbook/Basics': ['Colours'],
};

let app: TestApp;
before(async () => {
  app = await startApp({ account, scopes: { teamNotebooks: true } });
  await app.sync();
});
after(() => app[Symbol.asyncDispose]());

const call = (tool: string, args = {}) => app.call(`onenote__${tool}`, args);

test('sections come from every depth, by name, with their parents', async () => {
  const rows = (result) =>
    result.items.map((row) => [row.displayName, row.notebookName, row.sectionGroupName]);
  const all = await call('list_sections');
  assert.deepEqual(rows(all), [
    ['Archive', 'Work', 'Inner'],
    ['Bills', 'Home', null],
    ['Notes', 'Work', null],
  ]);
  assert.deepEqual([all.container, all.notebookId], ['me', null]);

  const notebookId = app.microsoft.account.notebook('Home').id;
  const one = await call('list_sections', { notebookId });
  assert.deepEqual([rows(one), one.notebookId], [[['Bills', 'Home', null]], notebookId]);

  const siteId = app.microsoft.account.root('site:Design').id;
  const site = await call('list_sections', { siteId });
  assert.deepEqual([rows(site), site.container], [[['Basics', 'Handbook', null]], `site:${siteId}`]);
});

test('section groups are direct children, and a group wins over a notebook', async () => {
  const { account: live } = app.microsoft;
  const [notebookId, sectionGroupId] = [live.notebook('Work').id, live.sectionGroup('Work/Outer').id];
  const rows = async (args) =>
    (await call('list_section_groups', args)).items.map((row) => [row.displayName, row.parentSectionGroupId]);
  assert.deepEqual(await rows({ notebookId }), [['Outer', null]]);
  assert.deepEqual(await rows({ notebookId, sectionGroupId }), [['Inner', sectionGroupId]]);
  assert.match(await app.fails('onenote__list_section_groups'), /notebookId or sectionGroupId/);
});

test('paged listings echo what they were asked, on every reply', async () => {
  const echoes = async (tool, args, field) =>
    (await allReplies(app, `onenote__${tool}`, { ...args, pageSize: 1 })).map((reply) => [
      reply[field],
      ...titles(reply),
    ]);
  assert.deepEqual(await echoes('list_pages', { sectionId: 'Work/Notes' }, 'sectionId'), [
    ['Work/Notes', 'Long'],
    ['Work/Notes', 'Mixed'],
  ]);
  assert.deepEqual(await echoes('search_pages', { query: 'otter' }, 'query'), [
    ['otter', 'Otter census'],
    ['otter', 'Long'],
  ]);
  assert.deepEqual(await echoes('list_recent_pages', { since: '2026-11-24T09:00:03Z' }, 'since'), [
    ['2026-11-24T09:00:03Z', 'Otter census'],
  ]);
  assert.match(await app.fails('onenote__search_pages', { query: 'x'.repeat(201) }), /query/);
});

test('a page is text with tab-separated rows and markers, cut at a stated length', async () => {
  const mixed = await call('get_page', { pageId: 'Work/Notes/Mixed' });
  assert.match(mixed.content, /^a\tb\nc\td\n+\[(picture|image)[^\]]*\]\n+\[handwriting\]$/);
  assert.deepEqual([mixed.format, mixed.resourceCount, mixed.contentTruncated], ['text', 1, false]);
  assert.match(mixed.note, /has handwriting/);

  for (const [format, length] of [
    ['text', 50_000],
    ['html', 100_000],
  ]) {
    const long = await call('get_page', { pageId: 'Work/Notes/Long', format });
    assert.deepEqual([long.content.length, long.contentTruncated], [length, true]);
    assert.match(long.note, new RegExp(`first ${length} of`));
  }
});

test('no tool of this endpoint sends Graph anything but a read', async () => {
  const pageId = app.microsoft.account.page('Work/Notes/Long').id;
  const calls = {
    list_notebooks: {},
    list_recent_notebooks: {},
    list_sections: {},
    list_section_groups: { notebookId: 'Work' },
    list_pages: { sectionId: 'Work/Notes' },
    search_pages: { query: 'otter' },
    list_recent_pages: {},
    get_page: { pageId },
    get_page_preview: { pageId },
  };
  const { tools } = await (await app.client('onenote')).listTools();
  assert.deepEqual(
    tools.map((tool) => tool.name),
    [...Object.keys(calls).map((tool) => `onenote__${tool}`), 'connect_account'],
  );

  for (const [tool, args] of Object.entries(calls)) {
    app.clock.advance({ minutes: 1 });
    app.microsoft.clearRequests();
    await call(tool, args);
    assert.deepEqual(
      new Set(app.microsoft.requests.map((request) => request.method)),
      new Set(['GET']),
      tool,
    );
  }
  const preview = await call('get_page_preview', { pageId });
  assert.deepEqual(
    [preview.pageId, preview.previewText.slice(0, 8), preview.hasPreviewImage],
    [pageId, 'An otter', false],
  );
});

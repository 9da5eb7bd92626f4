import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsFirestore, temporaryFirestore } from '../support/stores.ts';
import {
  assertCurrent,
  fill,
  NOTES,
  page,
  postSync,
  todoBody,
  search,
  startFilled,
  startFixture,
  listTodos,
  todosInAccount,
} from './fixture.ts';

const SOUP = 'Home/Recipes/Soup';

void test('a frozen notebook is filled once, and then only /sync/sweep/all looks at it', async () => {
  await using fixture = await startFixture();
  const { app, account, clock } = fixture;
  await app.call('configure_mirror', { activeNotebookIds: ['Work'] });
  assert.equal((await fill(app)).pagesUpdated, 5);
  account.editPage(SOUP, { body: todoBody('thawed') });
  clock.advance({ days: 2 });
  fixture.microsoft.clearRequests();

  for (const route of ['/sync', '/sync/sweep', '/sync/sweep/full']) {
    const { sectionsSkippedInactive, pagesUpdated, done } = await app.sync(route);
    assert.deepEqual([sectionsSkippedInactive, pagesUpdated, done], [1, 0, true]);
  }
  const { titles, source, mirroredAt, coverage } = await search(app, 'soupword');
  assert.deepEqual([titles, source, coverage.inactiveNotebooks], [['Soup'], 'best-available', 1]);
  assert.equal(mirroredAt, '2026-12-01T09:00:00.000Z');
  assert.equal((await search(app, 'retro', { notebookId: 'Work' })).source, 'onenote');
  assert.equal((await app.call('list_pages', { sectionId: 'Home/Recipes' })).source, 'best-available');
  const copy = await app.call('get_page_content', { pageId: SOUP });
  assert.deepEqual([copy.source, /soupword/.test(copy.content)], ['best-available', true]);
  const sectionGuid = account.section('Home/Recipes').id.slice(2);
  assert.deepEqual(
    fixture.microsoft.requests.filter(({ path }) => path.includes(sectionGuid)),
    [],
  );

  const { mode, sectionsVisited, sectionsSkippedInactive, pagesUpdated } = await app.sync('/sync/sweep/all');
  assert.deepEqual([mode, sectionsVisited, sectionsSkippedInactive, pagesUpdated], ['all', 3, 0, 1]);
  assert.deepEqual((await search(app, 'thawed')).titles, ['Soup']);
});

void test('a notebook that is made active again catches up before it is called current', async () => {
  await using fixture = await startFilled();
  await fixture.app.call('configure_mirror', { activeNotebookIds: [] });
  fixture.account.editPage(SOUP, { body: todoBody('thawed') });
  await fixture.app.sync();

  await fixture.app.call('configure_mirror', { activeNotebookIds: null });
  await assertCurrent(fixture);
});

void test('site and group notebooks are mirrored once selected, and need no root afterwards', async () => {
  const teams = { 'site:Design/Handbook/Basics': [page('Fonts')], 'group:Sales/Leads/North': [page('Acme')] };
  await using fixture = await startFilled({ account: { ...NOTES, ...teams } });
  const { app, account, clock } = fixture;
  assert.deepEqual((await search(app, 'fontsword')).titles, []);

  const ids = ['Work', 'site:Design/Handbook', 'group:Sales/Leads'].map((path) => account.notebook(path).id);
  await app.call('configure_mirror', {
    notebookIds: ids.slice(0, 2),
    siteId: account.root('site:Design').id,
  });
  await app.call('configure_mirror', { notebookIds: ids, groupId: account.root('group:Sales').id });
  assert.deepEqual((await fill(app)).unknownNotebookIds, []);
  const fonts = account.editPage('site:Design/Handbook/Basics/Fonts', { body: todoBody('serif') });
  clock.advance({ minutes: 1 });

  const { result, requests } = await fixture.cost(() => listTodos(app));
  assert.deepEqual([result.lines, result.source, requests], [todosInAccount(fixture, ids), 'onenote', 3 + 2]);
  assert.match((await app.call('get_page_content', { pageId: fonts.id })).content, /serif/);

  fixture.faults.fail('/sites/', { status: 403, code: '40003', times: Infinity });
  clock.advance({ minutes: 1 });
  assert.equal((await app.sync()).pagesDeleted, 0);
  assert.equal((await search(app, 'serif')).source, 'mirror');
  assert.equal((await search(app, 'retro', { notebookId: 'Work' })).source, 'onenote');
});

void test(
  'a selection typed into the Firestore console counts at once, and its unknown ids are reported',
  needsFirestore,
  async () => {
    await using fixture = await startFilled({ open: () => temporaryFirestore({ bucket: true }) });
    const { app, account } = fixture;
    const { documents, mirrorRoot } = fixture.store.store;
    const [work, home] = [account.notebook('Work').id, account.notebook('Home').id];
    await documents.set(mirrorRoot, { notebookIds: [` ${work} `, 'typo'], activeNotebookIds: [work, home] });

    const { lines, coverage, note } = await listTodos(app);
    assert.deepEqual([lines, coverage.complete], [todosInAccount(fixture, [work]), false]);
    assert.match(note, /1 selected notebook could not be found/);
    const { unknownNotebookIds, unknownActiveNotebookIds } = await app.sync();
    assert.deepEqual([unknownNotebookIds, unknownActiveNotebookIds], [['typo'], [home]]);
    const warnings = app.logs.filter(({ event }) => event === 'mirror-selection-unknown-active');
    assert.deepEqual(
      warnings.map(({ severity, count }) => [severity, count]),
      [['WARNING', 1]],
    );
  },
);

void test('a selection that cannot be read is named, and costs the mirror nothing', async () => {
  await using fixture = await startFilled();
  const { documents, mirrorRoot } = fixture.store.store;
  await documents.set(mirrorRoot, { notebookIds: 'Work' });

  const { status, body } = await postSync(fixture.app);
  assert.deepEqual([status, body.retryable], [503, false]);
  for (const text of [body.message, (await search(fixture.app, 'soup')).note]) {
    assert.match(text, /selection is damaged at "notebookIds"/);
  }

  await documents.delete(mirrorRoot);
  assert.equal((await fixture.cost(() => assertCurrent(fixture))).requests, 1);
});

void test('configure_mirror replaces what is damaged in a selection, but not one of a newer format', async () => {
  await using fixture = await startFilled();
  const { documents, mirrorRoot } = fixture.store.store;
  const activeNotebookIds = [fixture.account.notebook('Work').id];
  await documents.set(mirrorRoot, { notebookIds: 'Work', activeNotebookIds });
  assert.match(await fixture.app.fails('configure_mirror'), /damaged at "notebookIds"/);

  const chosen = await fixture.app.call('configure_mirror', { notebookIds: ['Work'] });
  assert.deepEqual([chosen.notebookIds, chosen.activeNotebookIds], [activeNotebookIds, activeNotebookIds]);
  assert.match(chosen.note, /was damaged at notebookIds/);
  assert.deepEqual((await search(fixture.app, 'retroword')).titles, ['Retro']);

  await documents.set(mirrorRoot, { notebookIds: {}, format: 99 });
  assert.match(await fixture.app.fails('configure_mirror', { notebookIds: null }), /newer onenote-mcp/);
});

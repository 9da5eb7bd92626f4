import assert from 'node:assert/strict';
import { test } from 'node:test';
import { linksOf } from '../../src/simulator/onenote/links.ts';
import { startApp } from '../support/app.ts';
import { spending, titles } from './support.ts';

const account = {
  'Work/A': ['Otter one'],
  'Home/B': ['Otter two'],
  'site:Design/Handbook/C': ['Otter three'],
  'group:Sales/Leads/D': ['Otter four'],
};

test('a list that is left out stays, null is all and [] is none', async () => {
  await using app = await startApp({ account });
  const work = app.microsoft.account.notebook('Work').id;
  const configure = async (args) => {
    const { notebookIds, activeNotebookIds, notebooks } = await app.call('configure_mirror', args);
    return [
      notebookIds,
      activeNotebookIds,
      notebooks.map((row) => `${row.displayName} ${row.active}`).sort(),
    ];
  };
  assert.deepEqual(await configure({}), [null, null, ['Home true', 'Work true']]);
  assert.deepEqual(await configure({ activeNotebookIds: ['Work'] }), [
    null,
    [work],
    ['Home false', 'Work true'],
  ]);
  assert.deepEqual(await configure({ notebookIds: [work] }), [[work], [work], ['Work true']]);
  assert.deepEqual(await configure({ notebookIds: [] }), [[], [work], []]);
  assert.deepEqual(await configure({ notebookIds: null, activeNotebookIds: null }), [
    null,
    null,
    ['Home true', 'Work true'],
  ]);
});

test("teams' notebooks join by link or by id, and then need no siteId or groupId", async () => {
  await using app = await startApp({ account, scopes: { teamNotebooks: true } });
  const [work, handbook, leads] = ['Work', 'site:Design/Handbook', 'group:Sales/Leads'].map((path) =>
    app.microsoft.account.notebook(path),
  );
  const unknown = '1-00000000-0000-4000-8000-000000000000';
  const chosen = await app.call('configure_mirror', {
    notebookIds: [work.id, handbook.id, linksOf(leads).web, unknown],
    siteId: handbook.root.id,
  });
  assert.deepEqual(
    [chosen.notebookIds, chosen.unknownNotebookIds],
    [[work.id, handbook.id, leads.id, unknown], [unknown]],
  );

  await app.call('configure_mirror', { notebookIds: [handbook.id, leads.id] });
  await app.sync();
  assert.deepEqual(titles(await app.call('search_pages', { query: 'otter' })).sort(), [
    'Otter four',
    'Otter three',
  ]);
  app.clock.advance({ minutes: 1 });
  assert.equal((await app.call('get_page_content', { pageId: 'Leads/D/Otter four' })).notebookName, 'Leads');
  assert.deepEqual(titles(await app.call('list_pages', { sectionId: handbook.sections[0].id })), [
    'Otter three',
  ]);
});

test('the status follows the first fill, and costs no request', async () => {
  const pages = Array.from({ length: 30 }, (_, index) => `Page ${index}`);
  await using app = await startApp({
    account: { 'Work/A': pages },
    env: { MIRROR_SYNC_REQUEST_BUDGET: '20' },
  });
  assert.deepEqual((await app.call('get_status')).mirror.minutesToComplete, null);

  await app.sync();
  const [{ signIn, requests, mirror, note }, spent] = await spending(app, () => app.call('get_status'));
  assert.deepEqual(
    [signIn.signedIn, requests, spent],
    [true, { leftThisHour: 380, perHour: 400, throttledUntil: null }, 0],
  );
  assert.deepEqual(
    [mirror.backfillComplete, mirror.pagesPending, mirror.minutesToComplete, mirror.coverage.pagesIndexed],
    [false, 12, 1, 18],
  );
  assert.match(note, /12 pages not read yet/);

  await app.sync();
  const full = await app.call('get_status');
  assert.deepEqual(
    [full.mirror.coverage.complete, full.mirror.minutesToComplete, full.note],
    [true, 0, null],
  );
});

test('the status before a sign-in names the next step', async () => {
  await using app = await startApp({ account, signedIn: false });
  const { signIn, note } = await app.call('get_status');
  assert.deepEqual(signIn, { signedIn: false, account: null, scopes: [], reason: 'no-account' });
  assert.match(note, /connect_account/);
});

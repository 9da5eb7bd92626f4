import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MINUTE } from '../../src/core/clock.ts';
import { startApp } from '../support/app.ts';

const live = { account: { 'Work/Inbox': ['Plan'] }, env: { MIRROR_READ_ENABLED: 'false' } };

test('a new page has its title while its own address still gives none', async () => {
  await using app = await startApp(live);
  app.microsoft.account.lag.newTitles = MINUTE;
  const { id } = await app.call('create_page', { sectionId: 'Work/Inbox', title: 'Q&A', markdown: 'Text' });
  assert.equal((await app.call('get_page_content', { pageId: id })).title, 'Q&A');
});

test('a new title is sent unescaped', async () => {
  await using app = await startApp(live);
  await app.call('update_page_title', { pageId: 'Work/Inbox/Plan', newTitle: 'R&D <draft>' });
  const patch = app.microsoft.requests.find(({ method }) => method === 'PATCH');
  assert.deepEqual(JSON.parse(String(patch?.body)), [
    { target: 'title', action: 'replace', content: 'R&D <draft>' },
  ]);
});

test('browsing and searching never ask for a list across a root, or for $search', async () => {
  await using app = await startApp({
    ...live,
    account: { 'Work/Inbox': ['Plan'], 'Work/Old/2025/May': ['Plan B'] },
  });
  assert.equal((await app.call('onenote__list_sections')).count, 2);
  assert.equal((await app.call('search_pages', { query: 'plan' })).count, 2);
  assert.equal((await app.call('list_recent_pages')).count, 2);
  assert.deepEqual(
    app.microsoft.requests
      .map(({ line }) => line)
      .filter((line) => /onenote\/(sections|sectionGroups|pages)(\?|$)|\$search/.test(line)),
    [],
  );
});

test('a page is not deleted unless it could be read into the trash', async () => {
  await using app = await startApp(live);
  const { account, faults } = app.microsoft;
  const { id } = account.page('Work/Inbox/Plan');
  faults.fail('/content', { status: 504 });
  await app.fails('delete_page', { pageId: id, expectedTitle: 'Plan' });
  assert.ok(account.byId(id));

  assert.ok((await app.call('delete_page', { pageId: id, expectedTitle: 'Plan' })).trashId);
  assert.equal(account.byId(id), undefined);
});

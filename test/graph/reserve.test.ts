import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startApp } from '../support/app.ts';

const titles = Array.from({ length: 25 }, (_, index) => `Page ${index}`);
const KEPT = /the last 6 are kept for writes and for reading single pages\. Try again in 60 minutes/;

test('scans and listings stop at the reserve and say so, while writes and single pages go on', async () => {
  await using app = await startApp({
    account: { 'One/Notes': titles, 'Two/Notes': titles, 'Three/Notes': titles },
    env: { GRAPH_REQUESTS_PER_HOUR: '60' },
  });
  const [page] = (await app.call('list_pages', { sectionId: 'One/Notes' })).items;
  await app.call('configure_mirror', { notebookIds: [] });

  await app.call('list_todos', { notebookId: 'One' });
  await app.call('list_todos', { notebookId: 'Two' }).then((cutShort) => {
    assert.equal(cutShort.coverage.complete, false);
    assert.match(cutShort.note, KEPT);
  });
  assert.match(await app.fails('list_pages', { sectionId: 'Three/Notes' }), KEPT);
  assert.equal((await app.app.gate.quota()).left, 6);

  await app.call('append_to_page', { pageId: page.id, markdown: 'Still written' });
  assert.match((await app.call('get_page_content', { pageId: page.id })).content, /Still written/);
});

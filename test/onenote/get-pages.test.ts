import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { DAY } from '../../src/core/clock.ts';
import { startApp } from '../support/app.ts';
import { allReplies, modes, spending } from './support.ts';

const long = Array.from({ length: 3000 }, (_, line) => `Line ${line} of the minutes`);
const account = {
  'Work/Notes': [
    { title: 'Short', body: '<h1>Plan</h1>', age: DAY },
    { title: 'Long', body: long.map((line) => `<p>${line}</p>`).join(''), age: DAY },
    { title: 'Last', body: '<p>End</p>', age: DAY },
  ],
};

for (const { name, env, synced } of modes) {
  test(`several pages come in order, each whole or with its own error, ${name}`, async () => {
    await using app = await startApp({ account, env });
    if (synced) await app.sync();
    const pageIds = ['Short', 'Missing', 'Long', 'Last'].map((title) => `Work/Notes/${title}`);
    const replies = await allReplies(app, 'get_pages', { pageIds, format: 'text' });

    const [[short, missing], [start], [rest, last]] = replies.map((reply) => reply.items);
    const { id } = app.microsoft.account.page('Work/Notes/Short');
    assert.deepEqual(short, {
      id,
      title: 'Short',
      path: pageIds[0],
      content: 'Plan',
      contentTruncated: false,
      handwriting: null,
    });
    assert.equal(missing.id, pageIds[1]);
    assert.match(missing.error, /No page .* matches "Missing"/);
    assert.deepEqual(
      [start.contentTruncated, rest.contentTruncated, last.content, replies.length],
      [true, false, 'End', 3],
    );
    assert.equal(start.content + rest.content, long.join('\n'));
    assert.equal(app.microsoft.requests.filter(({ line }) => line.includes(`${start.id}/content`)).length, 1);
  });
}

test('mirrored pages cost no request, and handwriting comes as a labelled transcript', async () => {
  const folder = new URL('../fixtures/cases/', import.meta.url);
  const { html, inkml } = readdirSync(folder)
    .filter((file) => file.endsWith('.json'))
    .map((file) => JSON.parse(readFileSync(new URL(file, folder), 'utf8')))
    .find((page) => page.inkml?.includes('trace '));
  await using app = await startApp({ account: { 'Work/Ink': [{ html, inkml, age: DAY }] } });
  await app.sync();
  const [{ id }] = (await app.call('list_recent_pages')).items;

  const [unread, requests] = await spending(app, () => app.call('get_pages', { pageIds: [id] }));
  assert.deepEqual([unread.items[0].handwriting, unread.source, requests], [null, 'onenote', 0]);
  assert.match(unread.note, /Handwriting with no transcript/);

  const { ink } = await app.call('get_page_content', { pageId: id });
  await app.call('save_transcript', { pageId: id, inkVersion: ink.version, text: 'Buy milk' });
  const { items, note } = await app.call('get_pages', { pageIds: [id] });
  assert.deepEqual(
    [items[0].handwriting, note],
    ["[A model's transcript of the handwriting]\nBuy milk", null],
  );
});

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import sharp from 'sharp';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { startApp } from '../support/app.ts';
import { allReplies, modes, spending } from './support.ts';

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index));
const longBody = lines(3000, (index) => `<p>Paragraph ${index} of a very long page.</p>`).join('');
const longInk = handwrite(lines(260, (index) => `line ${index}`).join('\n'));
const photo = await sharp({ create: { width: 3000, height: 2000, channels: 3, background: 'teal' } })
  .png()
  .toBuffer();
const log = lines(5000, (index) => `entry ${index}`).join('\n');

const account = {
  'Work/Notes': [
    { title: 'Typed', body: '<h1>Plan</h1><p data-tag="to-do">Call <b>Ana</b></p>' },
    { title: 'Written', body: '<p>Typed too</p>', inkml: handwrite('tide at noon') },
    { title: 'Long', body: longBody, inkml: longInk },
    { title: 'Damaged', body: '<p>Still here</p>', inkml: '<inkml:ink><inkml:trace>1 2, x' },
    {
      title: 'Files',
      body:
        '<img src="name:photo" /><object data="name:log" data-attachment="log.txt" type="text/plain" />' +
        '<object data="name:blob" data-attachment="model.stl" type="application/octet-stream" /><p>After</p>',
      resources: {
        photo: { mimeType: 'image/png', bytes: photo },
        log: { mimeType: 'text/plain', bytes: Buffer.from(log) },
        blob: { mimeType: 'application/octet-stream', bytes: Buffer.from([0, 1, 2]) },
      },
    },
  ],
};

for (const { name, env, synced } of modes) {
  describe(`reading, ${name}`, () => {
    async function start() {
      const app = await startApp({ account, env });
      if (synced) await app.sync();
      return app;
    }

    test('a typed page comes in three formats, with no ink', async () => {
      await using app = await start();
      const read = (format?) => app.call('get_page_content', { pageId: 'Work/Notes/Typed', format });
      const page = await read();

      assert.equal(page.content, '# Plan\n\n- [ ] Call **Ana**');
      assert.deepEqual(
        [page.title, page.format, page.ink, page.pictures, page.nextCursor, page.source, page.note],
        ['Typed', 'markdown', null, [], null, 'onenote', null],
      );
      assert.match((await read('text')).content, /^Plan\n+\[ \] Call Ana$/);
      assert.match((await read('html')).content, /<p id="p:\{[^"]+" data-tag="to-do">/);
    });

    test('handwriting comes as a PNG and invites a transcript', async () => {
      await using app = await start();
      const { ink, pictures, note } = await app.call('get_page_content', { pageId: 'Work/Notes/Written' });
      const { format, width } = await sharp(pictures[0].bytes).metadata();

      assert.deepEqual(
        [ink.tileCount, ink.tiles.length, pictures.length, ink.transcript, format],
        [1, 1, 1, null, 'png'],
      );
      assert.ok(width >= ink.tiles[0].width * 1.25);
      assert.match(note, /save_transcript/);
    });

    test('cursors lead through all text and tiles without another request', async () => {
      await using app = await start();
      const first = await app.call('get_page_content', { pageId: 'Work/Notes/Long', format: 'text' });
      const [rest, requests] = await spending(app, () =>
        allReplies(app, 'get_page_content', { cursor: first.nextCursor }),
      );
      const replies = [first, ...rest];

      assert.equal(requests, 0);
      assert.ok(first.contentTruncated && first.content.length <= 40_000 && first.ink.tileCount > 6);
      assert.deepEqual(
        replies
          .map((reply) => reply.content)
          .join('')
          .match(/Paragraph.*/g),
        lines(3000, (index) => `Paragraph ${index} of a very long page.`),
      );
      assert.deepEqual(
        replies.flatMap((reply) => reply.ink.tiles.map((tile) => tile.index)),
        Array.from({ length: first.ink.tileCount }, (_, index) => index + 1),
      );
      assert.deepEqual(
        replies.map((reply) => reply.pictures.length),
        replies.map((reply) => reply.ink.tiles.length),
      );
      assert.deepEqual(new Set(replies.map((reply) => reply.ink.tileCount)), new Set([first.ink.tileCount]));
    });

    test('damaged ink still gives the text, with a note', async () => {
      await using app = await start();
      const { content, note, pictures } = await app.call('get_page_content', {
        pageId: 'Work/Notes/Damaged',
      });
      assert.match(content, /Still here/);
      assert.match(note, /handwriting/);
      assert.doesNotMatch(note, /save_transcript/);
      assert.deepEqual(pictures, []);
    });

    test('attachments cost one request each: a picture resized, a text in parts, anything else named', async () => {
      await using app = await start();
      const page = await app.call('get_page_content', { pageId: 'Work/Notes/Files' });
      const [picture, text, other] = page.resources;
      const get = ({ id }) =>
        spending(app, () => allReplies(app, 'get_attachment', { pageId: page.id, resourceId: id }));
      assert.deepEqual(
        page.resources.map((resource) => [resource.kind, resource.name]),
        [
          ['image', null],
          ['file', 'log.txt'],
          ['file', 'model.stl'],
        ],
      );

      const [[shown], pictureRequests] = await get(picture);
      assert.ok((await sharp(shown.pictures[0].bytes).metadata()).width <= 1568);
      const [parts, textRequests] = await get(text);
      assert.ok(parts.length > 1);
      assert.equal(parts.map((part) => part.content).join(''), log);
      assert.deepEqual([pictureRequests, textRequests], [1, synced ? 0 : 1], 'a sync caches text files');

      const [[unknown]] = await get(other);
      assert.equal(unknown.content, null);
      assert.match(unknown.note, /stl/i);
      assert.match(
        await app.fails('get_attachment', { pageId: page.id, resourceId: 'x' }),
        /It has: .*log\.txt/,
      );
    });

    test('a deleted page is an error, never its copy', async () => {
      await using app = await start();
      const { id } = await app.call('get_page_content', { pageId: 'Work/Notes/Typed' });
      app.microsoft.account.deletePage(id);
      app.clock.advance({ minutes: 1 });
      assert.match(await app.fails('get_page_content', { pageId: id }), /nothing under that id|deleted/);
    });
  });
}

test('a cursor survives a restart, but not a change to the page', async () => {
  await using app = await startApp({ account });
  const { microsoft, clock, temporaryStore: store } = app;
  const { nextCursor: cursor, id } = await app.call('get_page_content', { pageId: 'Work/Notes/Long' });
  const expected = await app.call('get_page_content', { cursor });

  await using restarted = await startApp({ microsoft, clock, store });
  assert.equal((await restarted.call('get_page_content', { cursor })).content, expected.content);

  microsoft.account.editPage(id, { append: '<p>More</p>' });
  clock.advance({ minutes: 1 });
  await using again = await startApp({ microsoft, clock, store });
  assert.match(await again.fails('get_page_content', { cursor }), /has changed since its first part/);
});

test('text that goes on after the last tile comes without images', async () => {
  await using app = await startApp({
    account: { 'Work/Notes': [{ title: 'Long', body: longBody, inkml: handwrite('hi') }] },
  });
  const replies = await allReplies(app, 'get_page_content', { pageId: 'Work/Notes/Long' });
  assert.deepEqual(
    replies.map(({ pictures, ink }) => [pictures.length, ink.tileCount]),
    [
      [1, 1],
      [0, 1],
      [0, 1],
    ],
  );
});

test('a reply that is cut off is an error, never half a page', async () => {
  await using app = await startApp({ account });
  for (const cleanly of [false, true]) {
    app.microsoft.faults.cut('/content', { times: Infinity, cleanly });
    assert.doesNotMatch(await app.fails('get_page_content', { pageId: 'Work/Notes/Long' }), /Paragraph/);
    app.microsoft.faults.clear();
  }
});

test('a page past the nesting limit is refused by name', async () => {
  const html = `<html><head><title>Deep</title></head><body>${'<div>'.repeat(300)}secret${'</div>'.repeat(300)}</body></html>`;
  await using app = await startApp({ account: { 'Work/Notes': [{ html }] } });
  const text = await app.fails('get_page_content', { pageId: 'Work/Notes/Deep' });
  assert.match(text, /limit of 200 levels/);
  assert.doesNotMatch(text + JSON.stringify(app.logs), /secret/);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eachStore } from '../support/stores.ts';
import { fill, startFilled } from './fixture.ts';

const withFile = (title: string, kilobytes: number) => ({
  title,
  body: `<object data="name:file" data-attachment="${title}.txt" type="text/plain" />`,
  resources: { file: { mimeType: 'text/plain', bytes: Buffer.from(`${title} `.repeat(kilobytes * 250)) } },
});
const account = { 'Work/Files': [withFile('One', 400), withFile('Two', 400), withFile('Six', 400)] };

for (const { name, options, open } of eachStore) {
  void test(`an attachment costs one request until it is evicted, on ${name}`, options, async () => {
    await using fixture = await startFilled({ open, account, env: { MIRROR_CACHE_MB: '1' } });
    const { blobs, mirrorRoot } = fixture.store.store;
    const cachedBytes = async () =>
      (await blobs!.list(`${mirrorRoot}/resources/`)).reduce((sum, { size }) => sum + size, 0);
    const read = async (title: string, app = fixture.app) => {
      const { id: pageId, resources } = await app.call('get_page_content', { pageId: `Work/Files/${title}` });
      const { result, requests } = await fixture.cost(() =>
        app.call('get_attachment', { pageId, resourceId: resources[0].id }),
      );
      assert.match(result.content, new RegExp(`^${title} `));
      return requests;
    };

    await read('One');
    await using other = await fixture.start();
    assert.equal(await read('One', other), 0);
    for (const title of ['Two', 'Six']) await read(title);
    assert.equal(await cachedBytes(), 800_000);

    await fixture.app.call('configure_mirror', { notebookIds: [] });
    await fill(fixture.app);
    assert.equal(await cachedBytes(), 0, 'they go with the copy of their notebook');
  });
}

void test('an attachment that is searched only in part is counted and named', async () => {
  await using world = await startFilled({
    account: { 'Work/Files': [withFile('Big', 600), withFile('One', 1)] },
  });
  const { count, coverage, note } = await world.app.call('search_pages', { query: 'big' });
  assert.deepEqual([count, coverage.attachmentsUnread, coverage.complete], [1, 1, false]);
  assert.match(note, /Only the beginning of 1 attachment \("Big.txt"\) is searched/);
});

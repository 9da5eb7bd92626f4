import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { search, startFilled } from '../mirror/fixture.ts';

const body = `<p>${'word '.repeat(9000)}</p><p>The end</p>`;
const account = {
  'Work/Notes': [{ title: 'Long', body }, { title: 'Ink', inkml: handwrite('ink') }, 'Other'],
};

for (const mirror of ['true', 'false']) {
  const start = () => startFilled({ account, env: { MIRROR_READ_ENABLED: mirror } });

  void test(`a cursor never passes old text off as current, with MIRROR_READ_ENABLED=${mirror}`, async () => {
    await using fixture = await start();
    const { app, clock } = fixture;
    const { id: pageId, nextCursor: cursor } = await app.call('get_page_content', {
      pageId: 'Work/Notes/Long',
    });
    const goOn = async () => {
      const { result, requests } = await fixture.cost(() => app.call('get_page_content', { pageId, cursor }));
      return [result.source, requests];
    };
    assert.deepEqual(await goOn(), ['onenote', 0]);
    clock.advance({ minutes: 2 });
    assert.deepEqual(await goOn(), ['mirror', 0]);
    clock.advance({ days: 2 });
    assert.deepEqual(await goOn(), ['onenote', mirror === 'true' ? 1 : 2]);

    await app.call('append_to_page', { pageId, markdown: 'Added' });
    assert.match(await app.fails('get_page_content', { pageId, cursor }), /has changed since its first part/);
  });

  void test(`a transcript of a deleted page is refused, with MIRROR_READ_ENABLED=${mirror}`, async () => {
    await using fixture = await start();
    const { id: pageId, ink } = await fixture.app.call('get_page_content', { pageId: 'Work/Notes/Ink' });
    fixture.account.deletePage(pageId);
    if (mirror === 'true') await search(fixture.app, 'other');
    else fixture.clock.advance({ minutes: 2 });
    assert.match(
      await fixture.app.fails('save_transcript', { pageId, inkVersion: ink.version, text: 'ink' }),
      /nothing under that id/,
    );
  });
}

void test('fresh reads live, and checkedAt says when OneNote last vouched for the page', async () => {
  await using fixture = await startFilled({ account });
  const { app, clock } = fixture;
  await search(app, 'other');
  const refreshedAt = new Date(clock.now()).toISOString();
  clock.advance({ seconds: 10 });
  const read = async (fresh: boolean) => {
    const { result, requests } = await fixture.cost(() =>
      app.call('get_page_content', { pageId: 'Work/Notes/Other', fresh }),
    );
    return [result.checkedAt, requests];
  };
  assert.deepEqual(await read(false), [refreshedAt, 0]);
  assert.deepEqual(await read(true), [new Date(clock.now()).toISOString(), 1]);
});

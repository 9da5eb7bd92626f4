import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { startApp, type TestApp } from '../support/app.ts';
import { needsFirestore } from '../support/stores.ts';
import { spending, titles } from './support.ts';

const account = {
  'Work/Field': [{ title: 'Visit', inkml: handwrite('heron') }, 'Typed'],
  'Work/Archive': [],
};
const read = (app: TestApp, pageId = 'Work/Field/Visit') => app.call('get_page_content', { pageId });
const untranscribed = async (app: TestApp) =>
  titles(await app.call('list_recent_pages', { untranscribed: true }));
const found = async (app: TestApp) =>
  (await app.call('search_pages', { query: 'heron' })).items.map((hit) => [hit.sectionName, hit.matchedIn]);

async function transcribe(app: TestApp) {
  const { id, ink } = await read(app);
  return spending(app, () =>
    app.call('save_transcript', { pageId: id, inkVersion: ink.version, text: 'a grey heron' }),
  );
}

for (const [store, options] of [
  ['local', {}],
  ['firestore', needsFirestore],
] as const) {
  test(
    `a transcript is searchable, follows a moved page and outlives a change to the ink (${store})`,
    options,
    async () => {
      await using app = await startApp({ account, store });
      await app.sync();
      assert.deepEqual(await untranscribed(app), ['Visit']);
      assert.match(
        (await app.call('search_pages', { query: 'heron' })).note,
        /Handwriting on 1 page has no transcript/,
      );

      const [, requests] = await transcribe(app);
      const page = await read(app);
      assert.deepEqual(
        [requests, page.ink.transcript.text, page.ink.transcript.outOfDate],
        [0, 'a grey heron', false],
      );
      assert.doesNotMatch(page.note ?? '', /save_transcript/);
      assert.match(page.ink.transcript.note, /A model's reading/);
      assert.deepEqual([await found(app), await untranscribed(app)], [[['Field', ['transcript']]], []]);

      const moved = app.microsoft.account.movePage('Work/Field/Visit', 'Work/Archive');
      app.clock.advance({ minutes: 1 });
      assert.deepEqual([await found(app), await untranscribed(app)], [[['Archive', ['transcript']]], []]);

      app.microsoft.account.editPage(moved, { inkml: handwrite('heron and egret') });
      app.clock.advance({ minutes: 1 });
      assert.deepEqual(
        [await found(app), await untranscribed(app)],
        [[['Archive', ['transcript']]], ['Visit']],
      );
      const changed = await read(app, moved.id);
      assert.deepEqual(
        [changed.ink.transcript.text, changed.ink.transcript.outOfDate],
        ['a grey heron', true],
      );
      assert.match(changed.note, /save_transcript/);
    },
  );
}

test('a transcript of other ink, or of none, is refused', async () => {
  await using app = await startApp({ account });
  await app.sync();
  const { id, ink } = await read(app);
  const save = (pageId, inkVersion) => app.fails('save_transcript', { pageId, inkVersion, text: 'x' });
  assert.match(await save(id, '../other'), /inkVersion is not the page's/);
  assert.match(await save('Work/Field/Typed', ink.version), /no handwriting/);

  app.microsoft.account.editPage(id, { inkml: handwrite('egret') });
  app.clock.advance({ minutes: 1 });
  await app.sync();
  assert.match(await save(id, ink.version), /inkVersion is not the page's/);
});

test('with the mirror off a transcript is kept and shown, and says that it cannot be searched', async () => {
  await using app = await startApp({ account, env: { MIRROR_READ_ENABLED: 'false' } });
  assert.deepEqual(await untranscribed(app), ['Visit']);
  const [saved] = await transcribe(app);
  assert.match(saved.note, /cannot be searched/);
  assert.equal((await read(app)).ink.transcript.text, 'a grey heron');
  assert.deepEqual(await untranscribed(app), []);
});

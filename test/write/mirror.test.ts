import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { MINUTE, SECOND } from '../../src/core/clock.ts';
import type { TestApp } from '../support/app.ts';
import {
  another,
  assertNoBugs,
  found,
  idOf,
  intercepting,
  KICKOFF,
  methods,
  outage,
  start,
  textOf,
} from './support.ts';

const listed = async (app: TestApp, sectionId: string) =>
  (await app.call('list_pages', { sectionId })).items.map(({ title }) => title).toSorted();
const todos = async (app: TestApp) => (await app.call('list_todos')).items.map(({ text }) => text).toSorted();
const edit = (pageId: string) => ({
  pageId,
  edits: [{ action: 'replace', find: 'launch', markdown: 'zebra' }],
});

describe('reads, listings, search and to-dos show each write at once', () => {
  const conditions: Record<string, (app: TestApp) => unknown> = {
    'on a prompt Graph': () => {},
    'when page stamps stay': ({ microsoft }) => (microsoft.account.quirks.pageStampsStay = true),
    'when Graph lags and stamps stay': ({ microsoft: { account } }) => {
      const listings = { newPages: 10 * MINUTE, deletedPages: 10 * MINUTE, renames: 10 * MINUTE };
      Object.assign(account.lag, { ...listings, edits: 4 * SECOND, newTitles: MINUTE });
      account.quirks.pageStampsStay = true;
    },
    'in a frozen notebook': (app) => app.call('configure_mirror', { activeNotebookIds: [] }),
  };
  for (const [name, arrange] of Object.entries(conditions)) {
    test(name, async () => {
      await using app = await start();
      await using reader = await another(app);
      await arrange(app);
      const pageId = idOf(app, KICKOFF);

      await app.call('edit_page', edit(pageId));
      assert.deepEqual([await found(reader, 'zebra'), await found(reader, 'launch')], [['Kickoff'], []]);
      await app.call('append_to_page', { pageId, markdown: '- [ ] Feed the giraffe' });
      assert.match((await reader.call('get_page_content', { pageId })).content, /giraffe/);
      await app.call('set_todo', { pageId, text: 'room', done: true });
      assert.deepEqual(await todos(reader), ['Feed the giraffe', 'Measure the span']);
      assert.equal((await reader.call('list_recent_pages', { top: 1 })).items[0].id, pageId);

      await app.call('update_page_title', { pageId, newTitle: 'Safari' });
      await app.call('delete_page', { pageId: 'Work/Meetings/Visit', expectedTitle: 'Visit' });
      assert.deepEqual(await listed(reader, 'Work/Meetings'), ['Retro', 'Safari']);
      await app.call('create_container', { type: 'section', name: 'Trips', parentId: 'Work' });
      await app.call('create_page', {
        sectionId: 'Work/Trips',
        title: 'Packing',
        markdown: '- [ ] Okapi food',
      });
      await app.call('append_to_page', { pageId: 'Work/Trips/Packing', markdown: 'Binoculars' });
      const moved = await app.call('move_page', { pageId, sectionId: 'Work/Trips' });

      for (const minutes of [0, 2, 20]) {
        app.clock.advance({ minutes });
        if (minutes > 0) await reader.sync();
        assert.deepEqual(await listed(reader, 'Work/Meetings'), ['Retro']);
        assert.deepEqual(await listed(reader, 'Work/Trips'), ['Packing', 'Safari']);
        assert.deepEqual(await todos(reader), ['Feed the giraffe', 'Okapi food']);
        assert.deepEqual(await found(reader, 'binoculars'), ['Packing']);
        const hits = await reader.call('search_pages', { query: 'zebra' });
        assert.deepEqual(
          hits.items.map(({ id }) => id),
          [moved.id],
        );
      }
      assertNoBugs(app);
    });
  }
});

test('a write that was read back is searched without another request', async () => {
  await using app = await start();
  await app.call('edit_page', edit(KICKOFF));
  app.microsoft.faults.fail('/onenote/', { status: 504, times: Infinity });
  assert.deepEqual(await found(app, 'zebra'), ['Kickoff']);
});

test("a write of ours hides no later edit, though stamps trail Graph's clock", async () => {
  await using app = await start();
  const { account } = app.microsoft;
  account.quirks.pageStampsStay = true;
  const section = account.section('Work/Meetings');
  const settled = section.modified;
  app.clock.advance({ minutes: 30 });
  await app.call('edit_page', edit(KICKOFF));
  section.modified = settled + MINUTE;
  app.clock.advance({ minutes: 2 });
  await app.sync();

  account.editPage('Work/Meetings/Retro', { append: '<p>Okapi</p>' });
  section.modified = settled + 2 * MINUTE;
  app.clock.advance({ minutes: 2 });
  assert.deepEqual(await found(app, 'okapi'), ['Retro']);
});

test('a page of ours that is deleted elsewhere before any listing shows it is gone once it answers 404', async () => {
  await using app = await start();
  const { id } = await app.call('create_page', {
    sectionId: 'Work/Archive',
    title: 'Draft',
    markdown: 'Zebra',
  });
  app.clock.advance({ seconds: 2 });
  app.microsoft.account.deletePage(id);

  app.clock.advance({ minutes: 1 });
  await app.sync();
  assert.deepEqual([await listed(app, 'Work/Archive'), await found(app, 'zebra')], [[], []]);
});

test('content that lags for long is never taken as current', async () => {
  await using app = await start();
  Object.assign(app.microsoft.account.quirks, { pageStampsStay: true });
  app.microsoft.account.lag.edits = 30 * SECOND;
  await app.call('edit_page', edit(KICKOFF));
  assert.equal((await app.call('search_pages', { query: 'launch' })).source, 'mirror');
  app.clock.advance({ minutes: 1 });
  assert.deepEqual([await found(app, 'zebra'), await found(app, 'launch')], [['Kickoff'], []]);
});

test('a write made with mirror reads off is not hidden once they are on again', async () => {
  await using app = await start();
  await app.call('configure_mirror', { activeNotebookIds: [] });
  await using rolledBack = await another(app, { env: { MIRROR_READ_ENABLED: 'false' } });
  await rolledBack.call('edit_page', edit(idOf(app, KICKOFF)));
  assert.deepEqual([await found(app, 'zebra'), await found(app, 'launch')], [['Kickoff'], []]);
});

test('a notebook outside the selection costs no read-back and leaves nothing in the mirror', async () => {
  await using app = await start();
  await app.call('configure_mirror', { notebookIds: [] });
  await app.sync();
  app.microsoft.clearRequests();
  await app.call('create_page', { sectionId: 'Work/Archive', title: 'Secret', markdown: 'zebra' });
  assert.equal(methods(app).at(-1), 'POST');
  await app.call('edit_page', edit(idOf(app, KICKOFF)));
  assert.deepEqual(await found(app, 'zebra'), []);
  assert.equal((await app.sync()).pagesDeleted, 0);
});

describe('a sync that read before a write and stores after it', () => {
  const races: [string, RegExp, (app: TestApp) => Promise<unknown>, string[], string[]][] = [
    [
      'an edit',
      /GET .*content/,
      (app) => app.call('edit_page', edit(idOf(app, KICKOFF))),
      ['Kickoff'],
      ['Kickoff', 'Retro', 'Visit'],
    ],
    [
      'a delete',
      /GET .*content/,
      (app) => app.call('delete_page', { pageId: idOf(app, KICKOFF), expectedTitle: 'Kickoff' }),
      [],
      ['Retro', 'Visit'],
    ],
    [
      'a rename',
      /GET .*\/pages\?/,
      (app) => app.call('update_page_title', { pageId: idOf(app, KICKOFF), newTitle: 'Zebra' }),
      ['Zebra'],
      ['Retro', 'Visit', 'Zebra'],
    ],
    [
      'a create',
      /GET .*\/pages\?/,
      (app) => app.call('create_page', { sectionId: 'Work/Meetings', title: 'New', markdown: 'zebra' }),
      ['New'],
      ['Kickoff', 'New', 'Retro', 'Visit'],
    ],
  ];
  for (const [name, read, write, hits, titles] of races) {
    test(`does not undo ${name}`, async () => {
      await using app = await start();
      await using syncing = await another(app);
      app.clock.advance({ minutes: 1 });
      app.microsoft.account.editPage(KICKOFF, { append: '<p>Typed in OneNote</p>' });
      app.clock.advance({ minutes: 1 });
      const held = app.microsoft.faults.hold(read, { applied: true });
      const run = syncing.sync();
      await held.reached;
      await write(app);
      // From here on, only the mirror can answer.
      app.microsoft.faults.fail('/onenote/', { status: 429, times: Infinity });
      held.release();
      await run;
      assert.deepEqual(
        [await found(syncing, 'zebra'), await listed(syncing, 'Work/Meetings')],
        [hits, titles],
      );
    });
  }
});

describe('while the store is down', () => {
  for (const from of ['the start', 'the PATCH']) {
    test(`from ${from}, an edit succeeds, and the mirror hears of it afterwards`, async () => {
      let isDown = false;
      await using app = await start({
        wrapStore: intercepting(() => (isDown ? Promise.reject(outage()) : undefined)),
      });
      await app.call('configure_mirror', { activeNotebookIds: [] });
      const patch = app.microsoft.faults.hold('PATCH');
      isDown = from === 'the start';
      const editing = app.call('edit_page', edit(idOf(app, KICKOFF)));
      await patch.reached;
      isDown = true;
      patch.release();
      await editing;
      await app.call('create_page', { sectionId: 'Work/Archive', title: 'New', markdown: 'zebra' });
      assert.match(textOf(app, KICKOFF), /zebra/);

      isDown = false;
      assert.deepEqual(
        [(await found(app, 'zebra')).toSorted(), await found(app, 'launch')],
        [['Kickoff', 'New'], []],
      );
      assertNoBugs(app);
    });
  }
});

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { DAY } from '../../src/core/clock.ts';
import { MB } from '../../src/core/limits.ts';
import { withoutIds } from '../../src/simulator/onenote/html/page-html.ts';
import { ChangeLog } from '../../src/user-data/changes.ts';
import { startApp, type TestApp } from '../support/app.ts';
import { eachStore } from '../support/stores.ts';
import {
  account,
  another,
  assertNoBugs,
  idOf,
  ink,
  KICKOFF,
  methods,
  picture,
  sent,
  start,
  textOf,
  titlesIn,
  VISIT,
} from './support.ts';

const changesOf = async (app: TestApp, args = {}) =>
  (await app.call('list_changes', args)).items.map(({ by, kind, title, added, removed }) => [
    by,
    kind,
    title,
    added,
    removed,
  ]);
const undo = (app: TestApp, { changeId }: { changeId: string }) => app.call('undo_change', { changeId });
const replace = (find: string, markdown: string) => ({
  pageId: KICKOFF,
  edits: [{ action: 'replace', find, markdown }],
});
const shapeOf = (app: TestApp, page: string) =>
  withoutIds(app.microsoft.account.page(page).html()).replace(
    /resources\/[^/]+|margin-\w+:[\d.]+pt|<meta[^>]*>|\s/g,
    '',
  );

describe('list_changes', () => {
  test('gives our writes and those made in OneNote, line by line, but no fill or rebuild', async () => {
    await using app = await start();
    const { account: user } = app.microsoft;
    assert.deepEqual(await changesOf(app), []);
    const { changeId } = await app.call('edit_page', replace('March', 'April'));
    const seenAfter = async (act: () => unknown) => {
      app.clock.advance({ minutes: 20 });
      act();
      app.clock.advance({ minutes: 1 });
      await app.sync();
      await app.sync();
    };
    await seenAfter(() => user.editPage(KICKOFF, { append: '<p>Bring cake</p>' }));
    await seenAfter(() => user.addPage('Work/Archive', { title: 'Ideas', body: '<p>Kites</p>' }));
    await seenAfter(() => user.renamePage('Work/Meetings/Retro', 'Review'));
    await seenAfter(() => user.movePage('Work/Meetings/Review', 'Work/Archive'));
    await seenAfter(() => user.deletePage('Work/Archive/Ideas'));
    const all = [
      ['onenote', 'deleted', 'Ideas', [], ['Kites']],
      ['onenote', 'moved', 'Review', [], []],
      ['onenote', 'renamed', 'Review', ['Review'], ['Retro']],
      ['onenote', 'created', 'Ideas', ['Kites'], []],
      ['onenote', 'edited', 'Kickoff', ['Bring cake'], []],
      ['server', 'edited', 'Kickoff', ['The launch is in **April**.'], ['The launch is in **March**.']],
    ];
    app.microsoft.clearRequests();
    assert.deepEqual(await changesOf(app), all);
    assert.ok(methods(app).length <= 1, 'at most a refresh');
    assert.deepEqual(await changesOf(app, { pageId: KICKOFF }), all.slice(4));
    const first = await app.call('list_changes', { top: 5, notebookId: 'Work' });
    const [last] = (await app.call('list_changes', { cursor: first.nextCursor })).items;
    assert.deepEqual(
      [last.changeId, last.path, last.undoable, first.items[0].undoable],
      [changeId, KICKOFF, true, false],
    );
    assert.deepEqual(await changesOf(app, { since: first.items[1].at }), all.slice(0, 2));
    assert.match(await app.fails('undo_change', { changeId: first.items[0].changeId }), /made in OneNote/);

    await app.app.onenote.sync.dropCopy();
    await app.sync();
    assert.deepEqual(await changesOf(app), all);
    app.clock.advance({ days: 31 });
    assert.deepEqual(await changesOf(app), []);
    assert.match(await app.fails('undo_change', { changeId }), /kept for 30 days/);
  });

  test("sees an edit by its own refresh, is bounded, and loses a notebook's history with its copy", async () => {
    await using app = await start({ account: { ...account, 'Home/Garden': ['Beds'] } });
    app.clock.advance({ minutes: 1 });
    app.microsoft.account.editPage('Home/Garden/Beds', { append: '<p>Sow beans in rows</p>'.repeat(1000) });
    app.clock.advance({ minutes: 1 });
    const [{ added, note }] = (await app.call('list_changes')).items;
    assert.ok(added.length < 400);
    assert.match(note, /added 1000 lines/);

    await app.call('append_to_page', { pageId: 'Home/Garden/Beds', markdown: 'Water' });
    await app.call('append_to_page', { pageId: KICKOFF, markdown: 'Cake' });
    await app.call('configure_mirror', { notebookIds: ['Work'] });
    assert.deepEqual(await changesOf(app), [['server', 'edited', 'Kickoff', ['Cake'], []]]);
    await app.sync();
    const { store } = app.temporaryStore;
    for (const collection of ['changes', 'versions'])
      assert.equal((await store.documents.list(`${store.accountRoot}/${collection}`)).length, 1);

    // A write to a notebook that is not mirrored can still be undone.
    await undo(app, await app.call('append_to_page', { pageId: 'Home/Garden/Beds', markdown: 'Weed' }));
    assert.match(textOf(app, 'Home/Garden/Beds'), /Water$/);

    const log = new ChangeLog(store, app.clock);
    const [model] = await Array.fromAsync(log.since(0));
    for (let count = 0; count < 2005; count++)
      await log.put({ ...model, by: 'onenote', id: String(count).padStart(16, '0'), at: model.at + count });
    await log.purge('all', () => true);
    const kept = await Array.fromAsync(log.since(0));
    assert.deepEqual([kept.length, kept[1999].id], [2003, '0000000000000005']);
  });
});

describe('undo_change', () => {
  for (const { name, options, open } of eachStore)
    test(
      `takes back an edit once, keeps what was typed since, and can be undone, on ${name}`,
      options,
      async () => {
        await using store = await open();
        await using app = await start({ store });
        const edited = await app.call('edit_page', replace('March', 'April'));
        const ticked = await app.call('set_todo', { pageId: KICKOFF, text: 'room', done: true });
        app.microsoft.account.editPage(KICKOFF, { append: '<p>Cake</p>' });
        app.microsoft.clearRequests();
        const [undone, again] = await Promise.all([undo(app, edited), undo(app, edited)]);
        assert.deepEqual(
          [undone.title, again.changeId, methods(app)],
          ['Kickoff', undone.changeId, ['GET', 'PATCH', 'GET']],
        );
        assert.equal(textOf(app, KICKOFF), 'The launch is in **March**.\n\n- [x] Book a room\n\nCake');
        assert.equal((await app.call('list_changes')).items.at(-1).undoable, false);

        await undo(app, undone);
        assert.match(textOf(app, KICKOFF), /April/);
        await app.call('edit_page', replace('April', 'May'));
        assert.match(
          await app.fails('undo_change', { changeId: edited.changeId }),
          /\*\*April\*\*.*Now it is.*\*\*May\*\*/,
        );

        // It follows the page to its new id.
        await app.call('move_page', { pageId: KICKOFF, sectionId: 'Work/Archive' });
        await undo(app, ticked);
        assert.match(textOf(app, 'Work/Archive/Kickoff'), /- \[ \] Book a room/);
      },
    );

  test('takes back a rename, a move, a copy and a create, unless the page has changed', async () => {
    await using app = await start();
    await undo(app, await app.call('update_page_title', { pageId: KICKOFF, newTitle: 'Start' }));
    const back = await undo(app, await app.call('move_page', { pageId: VISIT, sectionId: 'Work/Archive' }));
    assert.deepEqual([back.id, app.microsoft.account.page(VISIT).inkml], [idOf(app, VISIT), ink]);
    await undo(
      app,
      await app.call('move_page', { pageId: VISIT, sectionId: 'Work/Archive', keepOriginal: true }),
    );
    const create = () =>
      app.call('create_page', { sectionId: 'Work/Archive', title: 'Minutes', markdown: 'Zebra' });
    const deletion = await undo(app, await create());
    assert.deepEqual(
      [titlesIn(app, 'Work/Meetings'), titlesIn(app, 'Work/Archive')],
      [['Kickoff', 'Retro', 'Visit'], []],
    );

    const restored = await undo(app, deletion);
    app.microsoft.account.editPage(restored.id, { append: '<p>Yak</p>' });
    assert.match(
      await app.fails('undo_change', { changeId: restored.changeId }),
      /changed since it was created. Now it has "Yak"/,
    );
    const renamed = await app.call('update_page_title', { pageId: KICKOFF, newTitle: 'Start' });
    app.microsoft.account.renamePage(renamed.id, 'Launch');
    assert.match(
      await app.fails('undo_change', { changeId: renamed.changeId }),
      /"Start", and it is now "Launch"/,
    );
    const section = await app.call('create_container', { type: 'section', name: 'Later', parentId: 'Work' });
    assert.match(await app.fails('undo_change', { changeId: section.changeId }), /Only OneNote itself/);
    assertNoBugs(app);
  });

  test('restores a deleted page with its pictures, files, ink and transcript', async () => {
    await using app = await start();
    const before = shapeOf(app, VISIT);
    const { ink: seen } = await app.call('get_page_content', { pageId: VISIT, images: false });
    await app.call('save_transcript', {
      pageId: VISIT,
      inkVersion: seen.version,
      text: 'check the bearings',
    });
    const deleted = await app.call('delete_page', { pageId: VISIT, expectedTitle: 'Visit' });
    await using other = await another(app);
    const { id, note } = await undo(other, deleted);
    assert.match(note, /match the original/);
    assert.deepEqual([shapeOf(app, id), app.microsoft.account.page(id).inkml], [before, ink]);
    const read = await app.call('get_page_content', { pageId: VISIT, images: false });
    assert.equal(read.ink.transcript.text, 'check the bearings');
    assert.equal(
      (await app.call('get_attachment', { pageId: id, resourceId: read.resources[1].id })).content,
      'Pour on Monday.',
    );
    assert.equal((await undo(app, deleted)).id, id);
    assert.equal(sent(app, 'POST /v1.0/me/onenote/sections'), 1);
  });

  test('restores more than one request holds, goes on after a failure, and says what did not come back', async () => {
    const file = (megabytes: number) => ({
      mimeType: 'application/pdf',
      bytes: Buffer.alloc(megabytes * MB, 1),
    });
    const attached = (name: string) => `<object data="name:${name}" data-attachment="${name}.pdf" />`;
    const body = `<p>Start <math><mi>x</mi></math></p>${['a', 'b', 'huge'].map(attached).join('')}${'<img src="name:picture" />'.repeat(40)}<p>End</p>`;
    await using app = await start({
      account: {
        'Work/Meetings': [
          { title: 'Visit', body, resources: { a: file(2.5), b: file(2.5), huge: file(5), picture } },
        ],
      },
    });
    const deleted = await app.call('delete_page', { pageId: VISIT, expectedTitle: 'Visit' });
    app.microsoft.faults.fail('PATCH', { status: 503, skip: 1 });
    assert.match(await app.fails('undo_change', { changeId: deleted.changeId }), /still lacks some pictures/);
    const { note } = await undo(app, deleted);
    assert.match(note, /larger than the 4 MB.*huge\.pdf.*Maths was written as TeX/);
    assert.deepEqual(titlesIn(app, 'Work/Meetings'), ['Visit']);
    assert.equal(
      textOf(app, VISIT)
        .replace(/\(resource:.*\)/g, '')
        .replaceAll('\n\n', ' '),
      `Start $x$ [attachment: a.pdf] [attachment: b.pdf] (Too large to restore: huge.pdf) ${'![] '.repeat(40)}End`,
    );
  });

  test('makes no second page when a restore was not confirmed', async () => {
    await using app = await start();
    const deleted = await app.call('delete_page', { pageId: KICKOFF, expectedTitle: 'Kickoff' });
    app.microsoft.account.lag.newPages = 5 * 60_000;
    app.microsoft.faults.reset(/POST .*\/pages/, { applied: true });
    assert.match(await app.fails('undo_change', { changeId: deleted.changeId }), /never makes it twice/);
    assert.match(
      await app.fails('undo_change', { changeId: deleted.changeId }),
      /may have restored the page/,
    );
    app.clock.advance({ minutes: 5 });
    assert.equal((await undo(app, deleted)).id, idOf(app, KICKOFF));
    assert.deepEqual(titlesIn(app, 'Work/Meetings'), ['Retro', 'Visit', 'Kickoff']);
  });
});

test('the list says how many pages changed before the mirror could see how', async () => {
  const pages = [1, 2, 10, 40].map((days) => ({ title: `Day ${days}`, body: '<p>Old</p>', age: days * DAY }));
  await using app = await startApp({ account: { 'Work/Log': pages } });
  await app.sync();
  const noteOf = async (args = {}) => (await app.call('list_changes', args)).note;
  assert.match(await noteOf(), /^3 pages changed in this period with no lines on record/);

  await app.call('append_to_page', { pageId: 'Work/Log/Day 1', markdown: 'New' });
  assert.match(await noteOf({ since: '2026-11-24' }), /^1 page changed/);
  assert.match(await noteOf({ pageId: 'Work/Log/Day 2' }), /^1 page changed/);
  assert.equal(await noteOf({ pageId: 'Work/Log/Day 1' }), null);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { eachStore } from '../support/stores.ts';
import { assertCurrent, fill, page, saying, search, sections, startWorld, told, truth } from './world.ts';
import {
  ACCOUNT,
  assertHasWhatOnlyFilesHave,
  matchedIn,
  OLD,
  RICH,
  sorted,
  start,
  VISIT,
} from './with-files.ts';

for (const { name, options, open } of eachStore) {
  void test(`the first fill takes a tree, three listings and the files, on ${name}`, options, async () => {
    await using world = await start({ open });
    assert.partialDeepStrictEqual(world.report, {
      graphRequests: 4,
      sectionsFromFiles: 6,
      pagesUpdated: 14,
      backfillComplete: true,
    });
    assert.equal(world.report.driveRequests, world.microsoft.requestsTo('drive').length);
    await assertCurrent(world);
    await using other = await world.start();
    assert.equal((await world.cost(() => assertCurrent(world, other))).requests, 0);
    await assertHasWhatOnlyFilesHave(world);
  });
}

void test("a personal account's files serve too, and a site's with the wider scope only", async () => {
  await using personal = await start({ kind: 'personal' });
  assert.equal(personal.report.sectionsFromFiles, 6);
  await assertCurrent(personal);

  await using world = await startWorld({
    account: { 'site:Design/Handbook/Basics': [page('Hi')] },
    sectionFiles: true,
  });
  const { id, root } = world.account.notebooks()[0]!;
  await world.app.call('configure_mirror', { notebookIds: [id], siteId: (root as { id: string }).id });
  assert.partialDeepStrictEqual(await fill(world.app), {
    sectionsFromFiles: 0,
    driveRequests: 0,
    pagesUpdated: 1,
  });
});

void test('without the scope or with the setting off no file is asked for, and a slow fill says what the scope buys', async () => {
  await using off = await start({ env: { MIRROR_SECTION_FILES: 'false' } });
  assert.deepEqual([off.report.driveRequests, off.report.pagesUpdated], [0, 14]);

  await using world = await startWorld({
    account: sections(60, 1),
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10', GRAPH_REQUESTS_PER_HOUR: '40' },
  });
  assert.equal((await world.app.sync()).driveRequests, 0);
  assert.match(
    (await world.app.call('get_status')).note,
    /Files\.Read.*opens all of the user's OneDrive files/,
  );
});

void test('an edit afterwards is found by the next search, through the API', async () => {
  await using world = await start();
  world.account.editPage(`${OLD}/P0x1`, { body: saying('edited') });
  assert.equal((await world.cost(() => assertCurrent(world))).requests, 3);
  assert.deepEqual(world.microsoft.requestsTo('drive'), []);
  assert.equal((await world.app.call('get_status')).note, null);
});

void test('what only the file has stays after a live read, and its pictures and files cost no request', async () => {
  await using world = await start();
  const { app, account, clock } = world;
  const read = await app.call('get_page_content', { pageId: VISIT, fresh: true });
  assert.deepEqual([read.ink.recognisedWords, read.pictureText], [['terns', 'nest'], 'quarterly revenue']);
  assert.doesNotMatch(read.ink.recognisedNote, /out of date/);
  for (const { id: resourceId } of read.resources) {
    assert.doesNotMatch(resourceId, /^file-/);
    assert.equal(
      (await world.cost(() => app.call('get_attachment', { pageId: read.id, resourceId }))).requests,
      0,
    );
  }

  account.editPage(VISIT, { append: '<p>More</p>', inkml: handwrite('terns nest here') });
  clock.advance({ minutes: 1 });
  await assertHasWhatOnlyFilesHave(world);
  assert.match(
    (await app.call('get_page_content', { pageId: VISIT })).ink.recognisedNote,
    /ink has changed since/,
  );
});

void test('an account that is mirrored already gains those with no request but the tree', async () => {
  await using world = await start({ env: { MIRROR_SECTION_FILES: 'false' } });
  assert.deepEqual(await matchedIn(world, 'terns'), []);
  await using app = await world.start({ MIRROR_SECTION_FILES: 'true' });
  assert.partialDeepStrictEqual(await fill(app), { graphRequests: 1, sectionsFromFiles: 6 });
  await assertHasWhatOnlyFilesHave(world);
  await assertCurrent(world);
});

void test('a picture that the cache has no room for comes from the file again', async () => {
  await using world = await start({ env: { MIRROR_CACHE_MB: '0' } });
  await assertHasWhatOnlyFilesHave(world);
  const { id: pageId, resources } = await world.app.call('get_page_content', { pageId: VISIT });
  const { result, requests } = await world.cost(() =>
    world.app.call('get_attachment', { pageId, resourceId: resources[0].id }),
  );
  assert.deepEqual([result.pictures.length, requests, world.microsoft.requestsTo('drive').length], [1, 0, 1]);
});

void test('each section whose file fails falls back to the API, and a locked one is named', async () => {
  const account = sections(8, 2);
  await using world = await start(
    { account, env: { MIRROR_SECTION_FILE_MAX_MB: '1' } },
    ({ microsoft: { drive }, account: live }) => {
      const troubles = [
        { fault: 'dropped' },
        { fault: 'unavailable' },
        { fault: 'corrupt' },
        { missing: true },
        { padding: 3e6, size: 170 },
        { size: 170 },
      ] as const;
      for (const [index, trouble] of troubles.entries()) drive.set(`Big/S${index}`, trouble);
      live.encryptSection('Big/S7');
    },
  );
  const { lines, note } = await told(world.app);
  assert.deepEqual(sorted(lines), sorted(truth(world)));
  assert.match(note, /^Left out as password-protected: 1 section \("Big\/S7"\)\.$/);
  assert.equal(world.microsoft.requests.filter(({ path }) => path.endsWith('/content')).length, 10);
  assert.equal((await world.app.sync()).driveRequests, 0, 'they are not tried again at once');
  assert.doesNotMatch(JSON.stringify(world.app.logs), /tempauth|download/i);
});

void test("a throttled drive stops the run, and OneNote's requests are not spent in its place", async () => {
  await using world = await startWorld({ account: ACCOUNT, sectionFiles: true });
  world.microsoft.drive.throttle(120);
  assert.partialDeepStrictEqual(await world.app.sync(), {
    outcome: 'throttled',
    done: false,
    graphRequests: 1,
  });
  world.clock.advance({ minutes: 3 });
  assert.equal((await fill(world.app)).sectionsFromFiles, 6);
});

void test('a changed section is downloaded at once if many pages are due, and otherwise the next day', async () => {
  await using world = await start({ account: sections(4, 10) });
  const { app, account, clock } = world;
  for (const each of account.section(OLD).pages.slice(0, 6)) account.editPage(each, { body: saying('many') });
  clock.advance({ minutes: 20 });
  assert.partialDeepStrictEqual(await app.sync(), {
    graphRequests: 2,
    sectionsFromFiles: 1,
    pagesUpdated: 6,
    done: true,
  });
  await assertCurrent(world);

  account.editPage(`${OLD}/P0x7`, { body: saying('loud') });
  account.editPage(`${OLD}/P0x8`, { body: saying('quiet'), keepStamp: true });
  clock.advance({ minutes: 20 });
  assert.partialDeepStrictEqual(await app.sync(), { graphRequests: 3, sectionsFromFiles: 0 });
  assert.equal((await told(app)).coverage.pagesUnconfirmed, 9);

  clock.advance({ days: 1 });
  assert.partialDeepStrictEqual(await app.sync(), { graphRequests: 1, sectionsFromFiles: 1 });
  assert.equal((await told(app)).coverage.pagesUnconfirmed, 0);
  await assertCurrent(world);
  clock.advance({ days: 1 });
  assert.equal((await app.sync()).driveRequests, 0);
});

void test('without files, attachments are read with spare requests after the pages, and counted until then', async () => {
  const broken = {
    title: 'Broken',
    body: '<object data="name:a" data-attachment="a.docx" type="application/octet-stream" />',
    resources: { a: { mimeType: 'application/octet-stream', bytes: Buffer.from([1, 2, 0, 255]) } },
  };
  await using world = await startWorld({
    account: { 'Work/Field': [RICH, broken], ...sections(1, 5) },
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10' },
  });
  await world.app.sync();
  const before = await search(world.app, 'indemnity');
  assert.deepEqual(
    [before.count, before.coverage.attachmentsUnread, before.coverage.complete],
    [0, 2, false],
  );
  assert.match(before.note, /text of 2 attachments is not read yet/);

  assert.equal((await world.app.sync()).graphRequests, 3);
  const { count, coverage, note } = await search(world.app, 'indemnity');
  assert.deepEqual([count, coverage.attachmentsUnread], [1, 1]);
  assert.match(note, /1 attachment \("a.docx"\) could not be read/);
  assert.equal((await world.app.sync()).graphRequests, 1);
});

void test('a drive that was down is tried again within the hour, for the sections that OneNote has not given yet', async () => {
  await using world = await startWorld({
    account: sections(6, 4),
    sectionFiles: true,
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10' },
  });
  world.faults.fail(({ service }) => service === 'drive', { status: 500, times: Infinity });
  assert.partialDeepStrictEqual(await world.app.sync(), {
    sectionsFromFiles: 0,
    graphRequests: 10,
    done: false,
  });
  world.faults.clear();
  world.clock.advance({ minutes: 40 });
  assert.partialDeepStrictEqual(await world.app.sync(), {
    graphRequests: 0,
    sectionsFromFiles: 5,
    done: true,
  });
  await assertCurrent(world);
});

void test('searches before and during the first fill read files, and take one tree between them', async () => {
  await using world = await startWorld({
    account: { ...sections(40, 1), 'Work/Field': [RICH] },
    sectionFiles: true,
  });
  const { app, clock, microsoft } = world;
  const first = await search(app, 'terns');
  assert.deepEqual(
    [first.titles, first.coverage.complete, first.coverage.pagesIndexed],
    [['Visit'], false, 24],
  );
  for (let minutes = 0; minutes < 10; minutes++) {
    clock.advance({ minutes: 1 });
    assert.equal((await search(app, 'p39x0word')).source, 'mirror');
  }
  assert.deepEqual((await search(app, 'p0x0word', { sectionId: OLD })).titles, ['P0x0']);
  await fill(app);
  assert.deepEqual([microsoft.requests.length, microsoft.drive.downloads.length], [4, 41]);
});

void test('a run that ends in the middle of a section keeps its pages, and the next goes on from there', async () => {
  await using world = await startWorld({ account: sections(1, 120), sectionFiles: true });
  const { app, clock, faults } = world;
  const download = faults.hold(({ service }) => service === 'download');
  const running = app.sync();
  await download.reached;
  app.tap.before = () => {
    app.tap.before = undefined;
    clock.advance({ seconds: 189 });
  };
  download.release();
  assert.partialDeepStrictEqual(await running, {
    done: false,
    pagesUpdated: 50,
    pagesDeleted: 0,
    backfillComplete: false,
  });
  await using other = await world.start();
  assert.partialDeepStrictEqual(await other.sync(), { done: true, pagesUpdated: 70 });
  assert.equal((await search(other, 'p0x119word')).coverage.pagesUnconfirmed, 0);
  assert.equal((await other.call('list_changes')).count, 0);
});

void test('a transcript that was saved before files were used still counts after a rebuild from them', async () => {
  await using world = await start({ env: { MIRROR_SECTION_FILES: 'false' } }, ({ microsoft, account }) => {
    // The file has the same strokes in another place.
    account.editPage(VISIT, { inkml: handwrite('terns nest', { left: 50 }) });
    microsoft.drive.freeze('Work/Field');
    account.page(VISIT).inkml = RICH.inkml;
    microsoft.drive.idRule = false;
  });
  const { id: pageId, ink } = await world.app.call('get_page_content', { pageId: VISIT });
  await world.app.call('save_transcript', { pageId, inkVersion: ink.version, text: 'Seabirds breed' });
  world.clock.advance({ days: 2 });

  await using app = await world.start({ MIRROR_SECTION_FILES: 'true' });
  await app.app.onenote.sync!.dropCopy();
  await fill(app);
  assert.deepEqual((await search(app, 'seabirds')).titles, ['Visit']);
  assert.equal((await app.call('get_page_content', { pageId })).ink.transcript.outOfDate, false);
});

void test('an attachment that is replaced under its name is no longer found by its old text', async () => {
  await using world = await start();
  const { app, account, clock } = world;
  await app.call('get_page_content', { pageId: VISIT, fresh: true });
  const deal = { mimeType: 'text/plain', bytes: Buffer.from('A new warranty.') };
  account.editPage(VISIT, { body: RICH.body, resources: { ...RICH.resources, deal } });
  clock.advance({ minutes: 1 });
  await fill(app);
  assert.deepEqual(
    [await matchedIn(world, 'indemnity'), await matchedIn(world, 'warranty')],
    [[], [['attachmentText']]],
  );
});

void test('list_changes tells what was done to pages that only a file had shown, and not the change of feed', async () => {
  await using world = await start();
  const { app, account, clock } = world;
  account.deletePage(`${OLD}/P0x0`);
  account.renamePage(`${OLD}/P0x1`, 'Renamed');
  clock.advance({ minutes: 1 });
  await assertCurrent(world);
  await app.call('get_page_content', { pageId: `${OLD}/P0x2`, fresh: true });
  const { items } = await app.call('list_changes');
  assert.deepEqual(items.map(({ kind, title }: Record<string, string>) => `${kind} ${title}`).toSorted(), [
    'deleted P0x0',
    'renamed Renamed',
  ]);
});

void test('a section that is renamed, moved or copied shows each of its pages once', async () => {
  await using world = await start();
  const { app, account, clock } = world;
  const copy = account.addSection('Home/Copy', [page('P0x0')]);
  copy.linkGuid = account.section(OLD).linkGuid;
  copy.pages[0]!.linkGuid = account.page(`${OLD}/P0x0`).linkGuid;
  account.renameSection('Big/S1', 'Other');
  account.moveSection('Work/Field', 'Home');
  clock.advance({ minutes: 20 });
  assert.equal((await fill(app)).sectionsFromFiles, 2);
  await assertCurrent(world);
  await assertHasWhatOnlyFilesHave(world);
});

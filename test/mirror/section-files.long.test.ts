import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { linksOf } from '../../src/simulator/onenote/links.ts';
import { eachStore } from '../support/stores.ts';
import {
  assertCurrent,
  fill,
  page,
  todoBody,
  search,
  sections,
  startFixture,
  listTodos,
  todosInAccount,
} from './fixture.ts';
import {
  ACCOUNT,
  assertHasWhatOnlyFilesHave,
  matchedIn,
  OLD,
  RICH,
  sorted,
  startFromFiles,
  VISIT,
} from './section-file-fixture.ts';

for (const { name, options, open } of eachStore) {
  void test(`the first fill takes a tree, three listings and the files, on ${name}`, options, async () => {
    await using fixture = await startFromFiles({ open });
    assert.partialDeepStrictEqual(fixture.report, {
      graphRequests: 4,
      sectionsFromFiles: 6,
      pagesUpdated: 14,
      backfillComplete: true,
    });
    assert.equal(fixture.report.driveRequests, fixture.microsoft.requestsTo('drive').length);
    await assertCurrent(fixture);
    await using other = await fixture.start();
    assert.equal((await fixture.cost(() => assertCurrent(fixture, other))).requests, 0);
    await assertHasWhatOnlyFilesHave(fixture);
  });
}

void test("a personal account's files serve too, and a site's with the wider scope only", async () => {
  await using personal = await startFromFiles({ kind: 'personal' });
  assert.equal(personal.report.sectionsFromFiles, 6);
  await assertCurrent(personal);

  await using fixture = await startFixture({
    account: { 'site:Design/Handbook/Basics': [page('Hi')] },
    sectionFiles: true,
  });
  const { id, root } = fixture.account.notebooks()[0]!;
  await fixture.app.call('configure_mirror', { notebookIds: [id], siteId: (root as { id: string }).id });
  assert.partialDeepStrictEqual(await fill(fixture.app), {
    sectionsFromFiles: 0,
    driveRequests: 0,
    pagesUpdated: 1,
  });
});

void test("the files of a site's and a group's notebooks serve under the wider scope", async () => {
  const account = { 'site:Design/Handbook/Basics': [RICH], 'group:Sales/Leads/North': [page('Acme')] };
  await using fixture = await startFixture({ account, sharepoint: true });
  const notebookIds = fixture.account.notebooks().map((notebook) => linksOf(notebook).web);
  await fixture.app.call('configure_mirror', { notebookIds });
  assert.partialDeepStrictEqual(await fill(fixture.app), { sectionsFromFiles: 2, pagesUpdated: 2 });
  await assertHasWhatOnlyFilesHave(fixture);
  const [{ id: pageId }] = (await search(fixture.app, 'acmeword')).items;
  await fixture.app.call('append_to_page', { pageId, markdown: 'appended' });
  assert.deepEqual((await search(fixture.app, 'appended')).titles, ['Acme']);
});

void test('without the scope or with the setting off no file is asked for, and a slow fill says what the scope buys', async () => {
  await using off = await startFromFiles({ env: { MIRROR_SECTION_FILES: 'false' } });
  assert.deepEqual([off.report.driveRequests, off.report.pagesUpdated], [0, 14]);

  await using fixture = await startFixture({
    account: sections(60, 1),
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10', GRAPH_REQUESTS_PER_HOUR: '40' },
  });
  assert.equal((await fixture.app.sync()).driveRequests, 0);
  assert.match(
    (await fixture.app.call('get_status')).note,
    /Files\.Read.*opens all of the user's OneDrive files/,
  );
});

void test('an edit afterwards is found by the next search, through the API', async () => {
  await using fixture = await startFromFiles();
  fixture.account.editPage(`${OLD}/P0x1`, { body: todoBody('edited') });
  assert.equal((await fixture.cost(() => assertCurrent(fixture))).requests, 3);
  assert.deepEqual(fixture.microsoft.requestsTo('drive'), []);
  assert.equal((await fixture.app.call('get_status')).note, null);
});

void test('what only the file has stays after a live read, and its pictures and files cost no request', async () => {
  await using fixture = await startFromFiles();
  const { app, account, clock } = fixture;
  const read = await app.call('get_page_content', { pageId: VISIT, fresh: true });
  assert.deepEqual([read.ink.recognisedWords, read.pictureText], [['terns', 'nest'], 'quarterly revenue']);
  assert.doesNotMatch(read.ink.recognisedNote, /out of date/);
  for (const { id: resourceId } of read.resources) {
    assert.doesNotMatch(resourceId, /^file-/);
    assert.equal(
      (await fixture.cost(() => app.call('get_attachment', { pageId: read.id, resourceId }))).requests,
      0,
    );
  }

  account.editPage(VISIT, { append: '<p>More</p>', inkml: handwrite('terns nest here') });
  clock.advance({ minutes: 1 });
  await assertHasWhatOnlyFilesHave(fixture);
  assert.match(
    (await app.call('get_page_content', { pageId: VISIT })).ink.recognisedNote,
    /ink has changed since/,
  );
});

void test('an account that is mirrored already gains those with no request but the tree', async () => {
  await using fixture = await startFromFiles({ env: { MIRROR_SECTION_FILES: 'false' } });
  assert.deepEqual(await matchedIn(fixture, 'terns'), []);
  await using app = await fixture.start({ MIRROR_SECTION_FILES: 'true' });
  assert.partialDeepStrictEqual(await fill(app), { graphRequests: 1, sectionsFromFiles: 6 });
  await assertHasWhatOnlyFilesHave(fixture);
  await assertCurrent(fixture);
});

void test('a picture that the cache has no room for comes from the file again', async () => {
  await using fixture = await startFromFiles({ env: { MIRROR_CACHE_MB: '0' } });
  await assertHasWhatOnlyFilesHave(fixture);
  const { id: pageId, resources } = await fixture.app.call('get_page_content', { pageId: VISIT });
  const { result, requests } = await fixture.cost(() =>
    fixture.app.call('get_attachment', { pageId, resourceId: resources[0].id }),
  );
  assert.deepEqual(
    [result.pictures.length, requests, fixture.microsoft.requestsTo('drive').length],
    [1, 0, 1],
  );
});

void test('each section whose file fails falls back to the API, and a locked one is named', async () => {
  const account = sections(8, 2);
  await using fixture = await startFromFiles(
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
  const { lines, note } = await listTodos(fixture.app);
  assert.deepEqual(sorted(lines), sorted(todosInAccount(fixture)));
  assert.match(note, /^Left out as password-protected: 1 section \("Big\/S7"\)\.$/);
  assert.equal(fixture.microsoft.requests.filter(({ path }) => path.endsWith('/content')).length, 10);
  assert.equal((await fixture.app.sync()).driveRequests, 0, 'they are not tried again at once');
  assert.doesNotMatch(JSON.stringify(fixture.app.logs), /tempauth|download/i);
});

void test("a throttled drive stops the run, and OneNote's requests are not spent in its place", async () => {
  await using fixture = await startFixture({ account: ACCOUNT, sectionFiles: true });
  fixture.microsoft.drive.throttle(120);
  assert.partialDeepStrictEqual(await fixture.app.sync(), {
    outcome: 'throttled',
    done: false,
    graphRequests: 1,
  });
  fixture.clock.advance({ minutes: 3 });
  assert.equal((await fill(fixture.app)).sectionsFromFiles, 6);
});

void test('a changed section is downloaded at once if many pages are due, and otherwise the next day', async () => {
  await using fixture = await startFromFiles({ account: sections(4, 10) });
  const { app, account, clock } = fixture;
  for (const each of account.section(OLD).pages.slice(0, 6))
    account.editPage(each, { body: todoBody('many') });
  clock.advance({ minutes: 20 });
  assert.partialDeepStrictEqual(await app.sync(), {
    graphRequests: 2,
    sectionsFromFiles: 1,
    pagesUpdated: 6,
    done: true,
  });
  await assertCurrent(fixture);

  account.editPage(`${OLD}/P0x7`, { body: todoBody('loud') });
  account.editPage(`${OLD}/P0x8`, { body: todoBody('quiet'), keepStamp: true });
  clock.advance({ minutes: 20 });
  assert.partialDeepStrictEqual(await app.sync(), { graphRequests: 3, sectionsFromFiles: 0 });
  assert.equal((await listTodos(app)).coverage.pagesUnconfirmed, 9);

  clock.advance({ days: 1 });
  assert.partialDeepStrictEqual(await app.sync(), { graphRequests: 1, sectionsFromFiles: 1 });
  assert.equal((await listTodos(app)).coverage.pagesUnconfirmed, 0);
  await assertCurrent(fixture);
  clock.advance({ days: 1 });
  assert.equal((await app.sync()).driveRequests, 0);
});

void test('without files, attachments are read with spare requests after the pages, and counted until then', async () => {
  const broken = {
    title: 'Broken',
    body: '<object data="name:a" data-attachment="a.docx" type="application/octet-stream" />',
    resources: { a: { mimeType: 'application/octet-stream', bytes: Buffer.from([1, 2, 0, 255]) } },
  };
  await using fixture = await startFixture({
    account: { 'Work/Field': [RICH, broken], ...sections(1, 5) },
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10' },
  });
  await fixture.app.sync();
  const before = await search(fixture.app, 'indemnity');
  assert.deepEqual(
    [before.count, before.coverage.attachmentsUnread, before.coverage.complete],
    [0, 2, false],
  );
  assert.match(before.note, /text of 2 attachments is not read yet/);

  assert.equal((await fixture.app.sync()).graphRequests, 3);
  const { count, coverage, note } = await search(fixture.app, 'indemnity');
  assert.deepEqual([count, coverage.attachmentsUnread], [1, 1]);
  assert.match(note, /1 attachment \("a.docx"\) could not be read/);
  assert.equal((await fixture.app.sync()).graphRequests, 1);
});

void test('a drive that was down is tried again within the hour, for the sections that OneNote has not given yet', async () => {
  await using fixture = await startFixture({
    account: sections(6, 4),
    sectionFiles: true,
    env: { MIRROR_SYNC_REQUEST_BUDGET: '10' },
  });
  fixture.faults.fail(({ service }) => service === 'drive', { status: 500, times: Infinity });
  assert.partialDeepStrictEqual(await fixture.app.sync(), {
    sectionsFromFiles: 0,
    graphRequests: 10,
    done: false,
  });
  fixture.faults.clear();
  fixture.clock.advance({ minutes: 40 });
  assert.partialDeepStrictEqual(await fixture.app.sync(), {
    graphRequests: 0,
    sectionsFromFiles: 5,
    done: true,
  });
  await assertCurrent(fixture);
});

void test('searches before and during the first fill read files, and take one tree between them', async () => {
  await using fixture = await startFixture({
    account: { ...sections(40, 1), 'Work/Field': [RICH] },
    sectionFiles: true,
  });
  const { app, clock, microsoft } = fixture;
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
  await using fixture = await startFixture({ account: sections(1, 120), sectionFiles: true });
  const { app, clock, faults } = fixture;
  const download = faults.hold(({ service }) => service === 'download');
  const running = app.sync();
  await download.reached;
  app.storeSpy.before = () => {
    app.storeSpy.before = undefined;
    clock.advance({ seconds: 189 });
  };
  download.release();
  assert.partialDeepStrictEqual(await running, {
    done: false,
    pagesUpdated: 50,
    pagesDeleted: 0,
    backfillComplete: false,
  });
  await using other = await fixture.start();
  assert.partialDeepStrictEqual(await other.sync(), { done: true, pagesUpdated: 70 });
  assert.equal((await search(other, 'p0x119word')).coverage.pagesUnconfirmed, 0);
  assert.equal((await other.call('list_changes')).count, 0);
});

void test('a transcript that was saved before files were used still counts after a rebuild from them', async () => {
  await using fixture = await startFromFiles(
    { env: { MIRROR_SECTION_FILES: 'false' } },
    ({ microsoft, account }) => {
      // The file has the same strokes in another place.
      account.editPage(VISIT, { inkml: handwrite('terns nest', { left: 50 }) });
      microsoft.drive.freeze('Work/Field');
      account.page(VISIT).inkml = RICH.inkml;
      microsoft.drive.idRule = false;
    },
  );
  const { id: pageId, ink } = await fixture.app.call('get_page_content', { pageId: VISIT });
  await fixture.app.call('save_transcript', { pageId, inkVersion: ink.version, text: 'Seabirds breed' });
  fixture.clock.advance({ days: 2 });

  await using app = await fixture.start({ MIRROR_SECTION_FILES: 'true' });
  await app.app.onenote.sync!.dropCopy();
  await fill(app);
  assert.deepEqual((await search(app, 'seabirds')).titles, ['Visit']);
  assert.equal((await app.call('get_page_content', { pageId })).ink.transcript.outOfDate, false);
});

void test('an attachment that is replaced under its name is no longer found by its old text', async () => {
  await using fixture = await startFromFiles();
  const { app, account, clock } = fixture;
  await app.call('get_page_content', { pageId: VISIT, fresh: true });
  const deal = { mimeType: 'text/plain', bytes: Buffer.from('A new warranty.') };
  account.editPage(VISIT, { body: RICH.body, resources: { ...RICH.resources, deal } });
  clock.advance({ minutes: 1 });
  await fill(app);
  assert.deepEqual(
    [await matchedIn(fixture, 'indemnity'), await matchedIn(fixture, 'warranty')],
    [[], [['attachmentText']]],
  );
});

void test('list_changes tells what was done to pages that only a file had shown, and not the change of feed', async () => {
  await using fixture = await startFromFiles();
  const { app, account, clock } = fixture;
  account.deletePage(`${OLD}/P0x0`);
  account.renamePage(`${OLD}/P0x1`, 'Renamed');
  clock.advance({ minutes: 1 });
  await assertCurrent(fixture);
  await app.call('get_page_content', { pageId: `${OLD}/P0x2`, fresh: true });
  const { items } = await app.call('list_changes');
  assert.deepEqual(items.map(({ kind, title }: Record<string, string>) => `${kind} ${title}`).toSorted(), [
    'deleted P0x0',
    'renamed Renamed',
  ]);
});

void test('a section that is renamed, moved or copied shows each of its pages once', async () => {
  await using fixture = await startFromFiles();
  const { app, account, clock } = fixture;
  const copy = account.addSection('Home/Copy', [page('P0x0')]);
  copy.linkGuid = account.section(OLD).linkGuid;
  copy.pages[0]!.linkGuid = account.page(`${OLD}/P0x0`).linkGuid;
  account.renameSection('Big/S1', 'Other');
  account.moveSection('Work/Field', 'Home');
  clock.advance({ minutes: 20 });
  assert.equal((await fill(app)).sectionsFromFiles, 2);
  await assertCurrent(fixture);
  await assertHasWhatOnlyFilesHave(fixture);
});

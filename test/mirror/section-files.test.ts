import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import sharp from 'sharp';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { eachStore } from '../support/stores.ts';
import {
  assertCurrent,
  fill,
  NOTES,
  page,
  saying,
  search,
  sections,
  startWorld,
  told,
  truth,
  type World,
  type WorldOptions,
} from './world.ts';

const chart = await sharp({ create: { width: 40, height: 30, channels: 3, background: 'teal' } })
  .png()
  .toBuffer();
const RICH = {
  title: 'Visit',
  body: `${saying('visitword')}<img src="name:chart" /><object data="name:deal" data-attachment="deal.txt" type="text/plain" />`,
  inkml: handwrite('terns nest'),
  recognisedWords: 'terns nest',
  resources: {
    chart: { mimeType: 'image/png', bytes: chart, recognisedText: 'quarterly revenue' },
    deal: { mimeType: 'text/plain', bytes: Buffer.from('The indemnity lasts a year.') },
  },
};
/** Its oldest section, Big/S0, is not among the three that prove the rule for ids. */
const ACCOUNT = { 'Work/Field': [RICH], ...sections(2, 4), ...NOTES };
const VISIT = 'Work/Field/Visit';
const OLD = 'Big/S0';

async function start(options: WorldOptions = {}, prepare?: (world: World) => unknown) {
  const world = await startWorld({ account: ACCOUNT, sectionFiles: true, ...options });
  prepare?.(world);
  const report = await fill(world.app);
  world.clock.advance({ minutes: 1 });
  return Object.assign(world, { report });
}

const matchedIn = async ({ app }: World, word: string) =>
  (await search(app, word)).items.map((hit: { matchedIn: string[] }) => hit.matchedIn);
const sorted = (lines: Record<string, string>) => Object.values(lines).toSorted();

async function assertHasWhatOnlyFilesHave(world: World) {
  assert.deepEqual(await matchedIn(world, 'terns'), [['inkWords']]);
  assert.deepEqual(await matchedIn(world, 'quarterly'), [['pictureText']]);
  assert.deepEqual(await matchedIn(world, 'indemnity'), [['attachmentText']]);
}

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

void describe('where the rule for ids fails', () => {
  const failing = (world: World) => (world.microsoft.drive.idRule = false);

  void test('every page is found once, and its id works in every tool after one listing', async () => {
    await using world = await start({}, failing);
    const { app, account } = world;
    assert.ok(world.report.graphRequests <= 4);
    const { lines, source, coverage } = await told(app);
    assert.deepEqual([sorted(lines), source, coverage.complete], [sorted(truth(world)), 'onenote', true]);

    const [{ id: pageId }] = (await search(app, 'p0x1word')).items;
    assert.match(pageId, /^file-/);
    const written = await world.cost(() => app.call('append_to_page', { pageId, markdown: 'appended' }));
    assert.deepEqual([written.result.id, written.requests], [account.page(`${OLD}/P0x1`).id, 4]);
    assert.deepEqual(
      account
        .pages()
        .filter((each) => each.html().includes('appended'))
        .map(({ title }) => title),
      ['P0x1'],
    );
    assert.match((await app.call('get_page_content', { pageId })).content, /appended/);
    assert.deepEqual(sorted((await told(app)).lines), sorted(truth(world)));

    await app.app.onenote.sync!.dropCopy();
    assert.match((await app.call('get_page_content', { pageId, fresh: true })).content, /appended/);
  });

  void test('the first id that contradicts it ends its use, and the ids already shown still work', async () => {
    await using world = await start(
      {},
      ({ microsoft }) => (microsoft.drive.idRule = ({ title }) => title !== 'P0x2'),
    );
    const { app, account } = world;
    const [{ id: pageId }] = (await search(app, 'p0x2word')).items;
    assert.notEqual(pageId, account.page(`${OLD}/P0x2`).id);

    assert.match((await app.call('get_page_content', { pageId, fresh: true })).content, /p0x2word/);
    assert.match((await search(app, 'visitword')).items[0].id, /^file-/);
    assert.deepEqual(sorted((await told(app)).lines), sorted(truth(world)));
  });

  void test('a page that was deleted before its id was known is not written to', async () => {
    await using world = await start({}, failing);
    const [{ id: pageId }] = (await search(world.app, 'p0x1word')).items;
    world.account.deletePage(`${OLD}/P0x1`);
    await world.app.fails('append_to_page', { pageId, markdown: 'appended' });
    assert.deepEqual(
      world.microsoft.requests.filter(({ method }) => method === 'PATCH'),
      [],
    );
    world.clock.advance({ minutes: 1 });
    assert.deepEqual(sorted((await told(world.app)).lines), sorted(truth(world)));
  });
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

void describe('a file that lags', () => {
  void test('shows no deleted page and no old text after the first fill', async () => {
    await using world = await start({}, ({ microsoft, account }) => {
      microsoft.drive.freeze(OLD);
      account.editPage(`${OLD}/P0x0`, { body: saying('newer') });
      account.deletePage(`${OLD}/P0x1`);
      account.addPage(OLD, page('Added'));
    });
    await assertCurrent(world);
    assert.equal((await world.app.call('get_status')).note, null);
  });

  void test('replaces no newer copy, brings back no page, and is no evidence of a silent edit', async () => {
    await using world = await start();
    const { app, account, clock, microsoft } = world;
    microsoft.drive.freeze(OLD);
    account.editPage(`${OLD}/P0x0`, { body: saying('newer') });
    account.deletePage(`${OLD}/P0x1`);
    await assertCurrent(world);

    clock.advance({ days: 2 });
    assert.equal((await fill(app)).sectionsFromFiles, 1);
    await assertCurrent(world);
    assert.equal((await app.call('get_status')).note, null);
  });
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

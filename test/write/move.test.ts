import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MINUTE, SECOND } from '../../src/core/clock.ts';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import type { TestApp } from '../support/app.ts';
import { TestClock } from '../support/clock.ts';
import {
  account,
  another,
  found,
  idOf,
  ink,
  intercepting,
  KICKOFF,
  kickoff,
  methods,
  outage,
  sent,
  start,
  textOf,
  titlesIn,
  trashOf,
  VISIT,
} from './support.ts';

const toArchive = (app: TestApp, page = VISIT) => ({ pageId: idOf(app, page), sectionId: 'Work/Archive' });
const homesOf = (app: TestApp, title: string) =>
  app.microsoft.account
    .pages()
    .filter((page) => page.title === title)
    .map(({ parent }) => parent.name)
    .toSorted();

test('a moved page keeps its ink, files and transcript, and its original is in the trash', async () => {
  await using app = await start();
  const args = toArchive(app);
  const { version } = (await app.call('get_page_content', { pageId: VISIT })).ink;
  await app.call('save_transcript', { pageId: VISIT, inkVersion: version, text: 'check the bearings' });
  const moved = await app.call('move_page', args);

  assert.deepEqual(
    [moved.title, moved.sectionName, homesOf(app, 'Visit')],
    ['Visit', 'Archive', ['Archive']],
  );
  assert.equal(app.microsoft.account.page(moved.id).inkml, ink);
  assert.deepEqual(
    (await trashOf(app).list()).map(({ id, state }) => [id, state]),
    [[moved.trashId, 'moved']],
  );
  assert.deepEqual(await found(app, 'bearings'), ['Visit']);

  app.microsoft.account.editPage(moved.id, { inkml: handwrite('more') });
  app.clock.advance({ minutes: 1 });
  const { resources, ink: later } = await app.call('get_page_content', { pageId: moved.id });
  assert.deepEqual(
    [resources.length, later.transcript.text, later.transcript.outOfDate],
    [2, 'check the bearings', true],
  );

  const repeated = await app.call('move_page', args);
  assert.deepEqual([repeated.id, repeated.trashId, sent(app, 'copyToSection')], [moved.id, moved.trashId, 1]);
});

test('keepOriginal copies, also within a section, and each finished call makes its own copy', async () => {
  await using app = await start();
  const args = { ...toArchive(app), keepOriginal: true };
  assert.equal((await app.call('move_page', args)).trashId, null);
  await app.call('move_page', args);
  await app.call('move_page', { ...args, sectionId: 'Work/Meetings' });
  assert.deepEqual(homesOf(app, 'Visit'), ['Archive', 'Archive', 'Meetings', 'Meetings']);
  assert.deepEqual([await trashOf(app).list(), sent(app, '/resources/')], [[], 0]);
});

test("a move to the page's own section changes nothing", async () => {
  await using app = await start();
  const row = await app.call('move_page', { pageId: VISIT, sectionId: 'Work/Meetings' });
  assert.deepEqual([row.id, methods(app)], [idOf(app, VISIT), ['GET']]);
  assert.match(row.note, /already/);
});

test("a page moves between the user's notebook and a group's, but not into a site's", async () => {
  const teams = { 'group:Sales/Leads/North': [], 'site:Design/Handbook/Basics': [] };
  await using app = await start({ account: { ...account, ...teams }, scopes: { teamNotebooks: true } });
  const groupId = app.microsoft.account.root('group:Sales').id;
  const there = await app.call('move_page', {
    pageId: KICKOFF,
    sectionId: 'Leads/North',
    toGroupId: groupId,
  });
  await app.call('move_page', { pageId: there.id, groupId, sectionId: 'Work/Archive', toGroupId: 'me' });
  assert.deepEqual([there.notebookName, homesOf(app, 'Kickoff')], ['Leads', ['Archive']]);

  const siteId = app.microsoft.account.root('site:Design').id;
  const [section] = (await app.call('onenote__list_sections', { siteId })).items;
  assert.match(await app.fails('move_page', { pageId: VISIT, sectionId: section.webUrl }), /SharePoint site/);
  assert.deepEqual([homesOf(app, 'Visit'), sent(app, '/resources/')], [['Meetings'], 0]);
});

test('a slow copy costs few polls, and another instance finishes it under any spelling', async () => {
  await using app = await start();
  app.microsoft.account.lag.copies = 2 * MINUTE;
  const startedAt = app.clock.now();
  assert.match(await app.fails('move_page', toArchive(app)), /still copying.*Call move_page again/);
  assert.ok(app.clock.now() - startedAt < 45 * SECOND);
  assert.deepEqual([sent(app, '/operations/'), homesOf(app, 'Visit')], [5, ['Meetings']]);

  await using next = await another(app);
  assert.match(await next.fails('move_page', toArchive(app)), /still copying/);
  app.clock.advance({ minutes: 2 });
  await next.call('move_page', {
    pageId: VISIT,
    sectionId: app.microsoft.account.section('Work/Archive').id,
  });
  assert.deepEqual(
    [homesOf(app, 'Visit'), sent(app, 'copyToSection'), sent(app, '/resources/')],
    // The picture. The mirror has the attachment already.
    [['Archive'], 1, 1],
  );
});

test('a copy that stays running is called stuck, costs one poll a call, and can still finish', async () => {
  await using app = await start();
  app.microsoft.account.quirks.copies = 'stall';
  await app.fails('move_page', toArchive(app));
  app.clock.advance({ minutes: 20 });
  app.microsoft.clearRequests();
  assert.match(await app.fails('move_page', toArchive(app)), /seems to be stuck.*original is untouched/);
  assert.equal(sent(app, '/operations/'), 1);
  app.microsoft.account.quirks.copies = 'complete';
  await app.call('move_page', toArchive(app));
  assert.deepEqual([homesOf(app, 'Visit'), sent(app, 'copyToSection')], [['Archive'], 0]);
});

test('two instances that are asked at once make one copy', async () => {
  await using app = await start();
  await using other = await another(app, { clock: new TestClock(app.clock.now()) });
  const copy = app.microsoft.faults.hold('copyToSection', { applied: true });
  const args = toArchive(app, KICKOFF);
  const first = app.call('move_page', args);
  await copy.reached;
  assert.match(await other.fails('move_page', args), /Nothing was sent: earlier writes/);
  copy.release();
  const { id } = await first;
  assert.equal((await other.call('move_page', args)).id, id);
  assert.deepEqual([homesOf(app, 'Kickoff'), sent(app, 'copyToSection')], [['Archive'], 1]);
});

test('another instance cannot add to a page that is about to be deleted', async () => {
  await using app = await start();
  await using other = await another(app, { clock: new TestClock(app.clock.now()) });
  const deletion = app.microsoft.faults.hold('DELETE');
  const args = toArchive(app, KICKOFF);
  const moved = app.call('move_page', args);
  await deletion.reached;
  const refusal = await other.fails('append_to_page', { pageId: args.pageId, markdown: 'Zebra' });
  deletion.release();
  await moved;
  assert.match(refusal, /Nothing was sent: earlier writes/);
  assert.equal(sent(app, 'PATCH'), 0);
});

test('an instance that has lost the store does not report an addition that a move has dropped', async () => {
  let isDown = false;
  // Not synced, or the other would take its last claim for requests still open, and wait that out in real time.
  await using app = await start({ synced: false });
  await using other = await another(app, {
    wrapStore: intercepting(() => (isDown ? Promise.reject(outage()) : undefined)),
  });
  const args = toArchive(app, KICKOFF);
  await other.call('set_todo', { pageId: VISIT, text: 'span', done: true });
  isDown = true;
  const deletion = app.microsoft.faults.hold('DELETE');
  const moved = app.call('move_page', args);
  await deletion.reached;
  // After the read for the plan, and the read back that shows the addition.
  const lastLook = app.microsoft.faults.hold(/^GET .*\/content/, { skip: 2 });
  const appending = other.fails('append_to_page', { pageId: args.pageId, markdown: 'Zebra' });
  await Promise.race([lastLook.reached, appending]);
  deletion.release();
  await moved;
  lastLook.release();

  assert.match(await appending, /moved or deleted while it was being changed/);
  assert.doesNotMatch(textOf(app, 'Work/Archive/Kickoff'), /Zebra/);
});

test('an edit that is accepted just before its page is deleted says so', async () => {
  await using app = await start();
  const patch = app.microsoft.faults.hold('PATCH', { applied: true });
  const ticking = app.fails('set_todo', { pageId: KICKOFF, text: 'room', done: true });
  await patch.reached;
  app.microsoft.account.deletePage(KICKOFF);
  patch.release();

  assert.match(await ticking, /moved or deleted while it was being changed/);
  assert.deepEqual(
    (await app.call('list_todos')).items.map(({ text }) => text),
    ['Measure the span'],
  );
});

test('after an unclear request, an older twin is not taken for the copy, and a late copy is', async () => {
  await using app = await start({ account: { ...account, 'Work/Archive': [kickoff] } });
  const twin = idOf(app, 'Work/Archive/Kickoff');
  app.microsoft.account.lag.newPages = 5 * MINUTE;
  app.microsoft.faults.reset('copyToSection', { applied: true });
  for (const _ of [1, 2])
    assert.match(await app.fails('move_page', toArchive(app, KICKOFF)), /no copy shows yet/);
  app.clock.advance({ minutes: 5 });
  assert.notEqual((await app.call('move_page', toArchive(app, KICKOFF))).id, twin);
  assert.deepEqual([homesOf(app, 'Kickoff'), sent(app, 'copyToSection')], [['Archive', 'Archive'], 1]);
});

test('a copy is found though its operation is forgotten, or a poll fails', async () => {
  await using app = await start();
  app.microsoft.faults.fail('/operations/', { status: 504 });
  app.microsoft.faults.fail('/operations/', { status: 404 });
  await app.call('move_page', toArchive(app));
  assert.deepEqual(homesOf(app, 'Visit'), ['Archive']);
});

test('a copy that fails leaves the original, and may be asked for again', async () => {
  await using app = await start();
  app.microsoft.account.quirks.copies = 'fail';
  assert.match(await app.fails('move_page', toArchive(app)), /not copied, and the original is untouched/);
  app.microsoft.account.quirks.copies = 'complete';
  await app.call('move_page', toArchive(app));
  assert.deepEqual(homesOf(app, 'Visit'), ['Archive']);
});

test('a copy without the ink keeps the original, until the copy is deleted and made anew', async () => {
  await using app = await start();
  app.microsoft.account.quirks.copies = 'completeWithoutInk';
  for (const _ of [1, 2])
    assert.match(await app.fails('move_page', toArchive(app)), /copy's handwriting does not match/);
  assert.deepEqual(homesOf(app, 'Visit'), ['Archive', 'Meetings']);

  app.microsoft.account.quirks.copies = 'complete';
  await app.call('delete_page', { pageId: 'Work/Archive/Visit', expectedTitle: 'Visit' });
  const { id } = await app.call('move_page', toArchive(app));
  assert.deepEqual([homesOf(app, 'Visit'), app.microsoft.account.page(id).inkml], [['Archive'], ink]);
});

test('an edit after the copy keeps the original, even if only a style changed', async () => {
  await using app = await start();
  const check = app.microsoft.faults.hold(/GET .*content/, { skip: 1 });
  const moving = app.fails('move_page', toArchive(app, KICKOFF));
  await check.reached;
  app.microsoft.account.editPage(KICKOFF, { body: kickoff.body.replaceAll('b>', 'i>') });
  check.release();
  assert.match(await moving, /has been edited since.*Both pages exist/);
  assert.match(await app.fails('move_page', toArchive(app, KICKOFF)), /has been edited since/);
  assert.match(textOf(app, KICKOFF), /[^*]\*March\*\./);
});

test('a delete that is refused is all that the next call has left to do', async () => {
  await using app = await start();
  app.microsoft.faults.fail('DELETE', { status: 503 });
  assert.match(await app.fails('move_page', toArchive(app)), /was copied as .* Call move_page again/);
  await app.call('move_page', toArchive(app));
  assert.deepEqual([homesOf(app, 'Visit'), sent(app, 'copyToSection')], [['Archive'], 1]);
});

test('no copy is asked for that could not be remembered', async () => {
  let isDown = false;
  await using app = await start({
    wrapStore: intercepting((operation) =>
      isDown && operation === 'transact' ? Promise.reject(outage()) : undefined,
    ),
  });
  isDown = true;
  assert.match(await app.fails('move_page', { ...toArchive(app), keepOriginal: true }), /store is down/);
  assert.deepEqual([sent(app, 'copyToSection'), titlesIn(app, 'Work/Archive')], [0, []]);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MINUTE, SECOND } from '../../src/core/clock.ts';
import type { TestApp } from '../support/app.ts';
import { assertNoBugs, idOf, KICKOFF, sent, start, textOf, titlesIn } from './support.ts';

const QUICK = 'Personal/Quick Notes';
const TARGETS = ['Work/Plans', 'Work/People', 'Home/Garden', 'Home/Money', 'Home/Trips'];

/** Half of them have no title, as quick notes do. */
async function withNotes(count: number) {
  const notes = Array.from({ length: count }, (_, index) => ({
    title: index % 2 ? '' : `Note ${index}`,
    body: `<p>Text ${index}</p>`,
  }));
  const app = await start({
    account: { [QUICK]: notes, ...Object.fromEntries(TARGETS.map((path) => [path, []])) },
  });
  app.clock.advance({ minutes: 2 });
  const moves = app.microsoft.account
    .section(QUICK)
    .pages.map(({ id }, index) => ({ pageId: id, sectionId: TARGETS[index % TARGETS.length] }));
  return Object.assign(app, { moves });
}

async function moveAll(app: TestApp, moves: object[]) {
  const replies = [await app.call('move_pages', { moves })];
  for (let cursor; (cursor = replies.at(-1).nextCursor);)
    replies.push(await app.call('move_pages', { cursor }));
  return { calls: replies.length, items: replies.flatMap(({ items }) => items) };
}

for (const [name, change, most] of [
  ['as usual', {}, { calls: 3, requests: 150 }],
  ['when copies are slow', { lag: { copies: 5 * SECOND } }, { calls: 3, requests: 150 }],
  ['when new pages are listed late', { lag: { newPages: MINUTE } }, { calls: 3, requests: 170 }],
  ['when OneNote minds the pace', { quirks: { writeGap: 2 * SECOND } }, { calls: 4, requests: 165 }],
] as const) {
  test(`25 notes are filed ${name}`, async (t) => {
    await using app = await withNotes(25);
    Object.assign(app.microsoft.account.lag, change.lag);
    Object.assign(app.microsoft.account.quirks, change.quirks);
    const { calls, items } = await moveAll(app, app.moves);
    const requests = app.microsoft.requests.length;
    t.diagnostic(`${calls} calls, ${requests} requests`);
    assert.ok(calls <= most.calls && requests <= most.requests, `${calls} calls, ${requests} requests`);
    for (const [index, { pageId, sectionId }] of app.moves.entries()) {
      const { newPageId } = items.find((item) => item.pageId === pageId);
      assert.deepEqual(
        [textOf(app, newPageId), app.microsoft.account.page(newPageId).parent.id],
        [`Text ${index}`, app.microsoft.account.section(sectionId).id],
      );
    }
    assert.deepEqual(
      [titlesIn(app, QUICK).length, TARGETS.flatMap((path) => titlesIn(app, path)).length],
      [0, 25],
    );
    assertNoBugs(app);
  });
}

test('a page that is edited meanwhile or cannot be found stays, and the others move; each can be undone', async () => {
  await using app = await withNotes(3);
  const { account, faults } = app.microsoft;
  const copying = faults.hold('copyToSection');
  const moving = moveAll(app, [...app.moves, { pageId: `${QUICK}/Nothing`, sectionId: 'Work/Plans' }]);
  await copying.reached;
  const held = app.moves.findIndex(({ pageId }) =>
    app.microsoft.requests.find(({ line }) => line.includes('copyToSection')).line.includes(pageId),
  );
  account.editPage(app.moves[held].pageId, { append: '<p>More</p>' });
  copying.release();
  const { items } = await moving;
  assert.match(items[held].error, /original was not deleted/);
  assert.match(items[3].error, /Nothing/);
  await app.call('undo_change', { changeId: items.find(({ changeId }) => changeId).changeId });
  assert.equal(titlesIn(app, QUICK).length, 2);
});

test('it goes on where it stopped, also when the same call is repeated, and pages that read the same each get their own copy', async () => {
  await using app = await withNotes(0);
  const { account } = app.microsoft;
  const moves = [1, 2, 3].map(() => ({ pageId: account.addPage(QUICK, 'Twin').id, sectionId: 'Work/Plans' }));
  account.quirks.copies = 'stall';
  const stopped = await app.call('move_pages', { moves });
  assert.deepEqual([stopped.count, /3 moves still to make/.test(stopped.note)], [0, true]);
  account.quirks.copies = 'complete';
  const newIds = ({ items }) => items.map(({ newPageId }) => newPageId);
  const finished = newIds(await app.call('move_pages', { cursor: stopped.nextCursor }));
  assert.deepEqual(new Set(finished), new Set(account.section('Work/Plans').pages.map(({ id }) => id)));
  assert.deepEqual(newIds(await app.call('move_pages', { moves })), finished);
  assert.equal(sent(app, 'copyToSection'), 3);
});

test('a copy that was not confirmed is not made again after its original is edited', async () => {
  await using app = await withNotes(1);
  const { account, faults } = app.microsoft;
  account.lag.newPages = 5 * MINUTE;
  faults.reset('copyToSection', { applied: true });
  const { nextCursor: cursor } = await app.call('move_pages', { moves: app.moves });
  account.editPage(app.moves[0].pageId, { append: '<p>More</p>' });
  app.clock.advance({ minutes: 20 });
  assert.match((await app.call('move_pages', { cursor })).items[0].error, /Both pages exist/);
  assert.equal(sent(app, 'copyToSection'), 1);
});

test('a move names the pages whose links it breaks', async () => {
  await using app = await start();
  const { account } = app.microsoft;
  const link = `onenote:#Kickoff&amp;section-id={${account.section('Work/Meetings').linkGuid}}&amp;page-id={${account.page(KICKOFF).linkGuid}}&amp;end`;
  account.addPage('Work/Archive', { title: 'Index', body: `<p><a href="${link}">see</a></p>` });
  app.clock.advance({ minutes: 1 });
  await app.sync();
  const { brokenLinks, note } = await app.call('move_page', { pageId: KICKOFF, sectionId: 'Work/Archive' });
  assert.deepEqual(brokenLinks, [{ pageId: idOf(app, 'Work/Archive/Index'), path: 'Work/Archive/Index' }]);
  assert.match(note, /breaks links on 1 page: "Work\/Archive\/Index"/);
});

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { MINUTE, SECOND } from '../../src/core/clock.ts';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import type { TestApp } from '../support/app.ts';
import {
  another,
  assertNoBugs,
  idOf,
  KICKOFF,
  methods,
  picture,
  plan,
  sent,
  start,
  textOf,
  titlesIn,
  VISIT,
} from './support.ts';

const GARDEN = 'Home/Garden/Beds';
const beds = {
  title: 'Beds',
  body: '<table><tr><td>North</td><td>Robin</td></tr><tr><td>South</td><td>Ann</td></tr></table><ul><li>Dig</li><li>Sow</li></ul><p>One</p><p>Two</p><p>Three</p>',
};
const garden = () => start({ account: { 'Home/Garden': [beds] } });
const edit = (action: string, find: string, markdown?: string, pageId = GARDEN) => ({
  pageId,
  edits: [{ action, find, markdown }],
});

/** Makes the call while the user types into the page, between our read and our write. Element ids stay. */
async function whileTyping<T>(app: TestApp, call: () => Promise<T>, from: string, to: string) {
  const patch = app.microsoft.faults.hold('PATCH');
  const result = call();
  await patch.reached;
  const { account } = app.microsoft;
  account.editPage(GARDEN, { html: account.page(GARDEN).html().replace(from, to) });
  patch.release();
  return result;
}

describe('what is typed during an edit', () => {
  for (const eTags of ['all', 'withoutInk'] as const) {
    test(`is kept if ${eTags === 'all' ? 'every read' : 'the read without ink'} has an ETag`, async () => {
      await using app = await garden();
      app.microsoft.account.quirks.eTags = eTags;
      const { note } = await whileTyping(
        app,
        () => app.call('edit_page', edit('replace', 'Robin', 'Kim')),
        'Ann',
        'Lee',
      );
      assert.equal(note, null);
      assert.deepEqual(
        app.microsoft.requests.filter(({ method }) => method === 'PATCH').map(({ status }) => status),
        [412, 204],
      );
      await whileTyping(app, () => app.call('edit_page', edit('remove', 'Dig')), 'Sow', 'Sow beans');
      assert.match(textOf(app, GARDEN), /North \| Kim.*South \| Lee \|\n\n- Sow beans\n/s);

      const second = {
        pageId: GARDEN,
        edits: [{ action: 'replace', find: 'T', markdown: 't', occurrence: 2 }],
      };
      if (eTags === 'all')
        assert.match(
          await whileTyping(app, () => app.fails('edit_page', second), 'One', 'Ten'),
          /may now mean another/,
        );
    });
  }

  test('is kept in another item without ETags, and a table that was replaced whole is named', async () => {
    await using app = await garden();
    app.microsoft.account.quirks.eTags = 'none';
    const removed = await whileTyping(
      app,
      () => app.call('edit_page', edit('remove', 'Dig')),
      'Sow',
      'Sow beans',
    );
    assert.match(textOf(app, GARDEN), /\|\n\n- Sow beans\n/);
    assert.doesNotMatch(removed.note, /whole/);
    assert.match(
      (await app.call('edit_page', edit('replace', 'Robin', 'Kim'))).note,
      /replaced the whole table/,
    );
    app.microsoft.clearRequests();
    await app.call('edit_page', edit('replace', 'Kim', 'Lee', idOf(app, GARDEN)));
    assert.deepEqual(methods(app), ['GET', 'PATCH', 'GET'], 'an ETag is not asked for twice');
  });
});

test('the check after a write reports a block that has moved, and gives the text of one that is gone', async () => {
  await using app = await garden();
  const { quirks } = app.microsoft.account;
  quirks.replacing = 'misplaces';
  const moved = await app.call('edit_page', edit('replace', 'One', 'First'));
  assert.match(moved.note, /not as planned.*In another place: "First"/);
  quirks.replacing = 'inPlace';
  await app.call('undo_change', { changeId: moved.changeId });
  assert.match(textOf(app, GARDEN), /Sow\n\nOne\n\nTwo\n\nThree$/);

  quirks.replacing = 'dropsNeighbour';
  assert.match((await app.call('edit_page', edit('replace', 'Two', 'Second'))).note, /Missing: "Three"/);
  assert.deepEqual((await app.call('list_changes', { top: 1 })).items[0].removed, ['Three']);
});

for (const eTags of ['all', 'none'] as const) {
  for (const collisionsLand of [false, true]) {
    test(`a write that comes too soon is made once (ETags: ${eTags}, lands anyway: ${collisionsLand})`, async () => {
      await using app = await start();
      const { account, faults } = app.microsoft;
      Object.assign(account.quirks, { eTags, collisionsLand, writeGap: 2 * SECOND });
      account.lag.edits = collisionsLand ? 3 * SECOND : 0;
      await app.call('update_page_title', { pageId: 'Work/Meetings/Retro', newTitle: 'Review' });
      account.section('Work/Meetings').writtenAt = app.clock.now();
      for (const markdown of ['One', 'Two', 'Three'])
        await app.call('append_to_page', { pageId: KICKOFF, markdown });
      assert.match(textOf(app, KICKOFF), /room\n\nOne\n\nTwo\n\nThree$/);
      assert.equal(
        app.microsoft.requests.filter(({ status }) => status === 409).length,
        1,
        'later writes are spaced',
      );

      const collide = (matcher: string) =>
        faults.fail(matcher, { status: 409, code: '30103', applied: collisionsLand });
      account.lag.newPages = 4 * SECOND;
      collide('POST');
      const { id } = await app.call('create_page', {
        sectionId: 'Work/Archive',
        title: 'Minutes',
        markdown: 'Zebra',
      });
      collide('copyToSection');
      collide('DELETE');
      await app.call('move_page', { pageId: id, sectionId: 'Work/Meetings' });
      assert.deepEqual(
        [titlesIn(app, 'Work/Archive'), titlesIn(app, 'Work/Meetings')],
        [[], ['Kickoff', 'Review', 'Visit', 'Minutes']],
      );
      assertNoBugs(app);
    });
  }
}

test('a write that OneNote keeps turning away is given up, and says that nothing changed', async () => {
  await using app = await start();
  app.microsoft.faults.fail('PATCH', { status: 409, code: '30103', times: Infinity });
  assert.match(
    await app.fails('append_to_page', { pageId: KICKOFF, markdown: 'One' }),
    /^Nothing was changed: OneNote is busy/,
  );
  assert.equal(sent(app, 'PATCH'), 4);
  assert.equal((await app.call('list_changes')).count, 0);
});

test('an edit says when it moves text under ink', async () => {
  const lines = Array.from({ length: 30 }, (_, index) => `<p>Line ${index + 1}.</p>`).join('');
  await using app = await start({
    account: {
      'Home/Garden': [{ title: 'Beds', body: lines, inkml: handwrite('no', { top: 200, left: 50 }) }],
    },
  });
  assert.equal((await app.call('edit_page', edit('insert_after', 'Line 29.', 'Below the ink'))).note, null);
  assert.match(
    (await app.call('edit_page', edit('insert_before', 'Line 1.', 'Above the ink'))).note,
    /stroke may now mark the wrong line.*"Line 5\."/,
  );
});

test('a new page that answers 404 for minutes is not taken for gone, on any instance', async () => {
  await using app = await start();
  await using other = await another(app);
  app.microsoft.account.lag.newContent = 5 * MINUTE;
  const { id: pageId, changeId } = await app.call('create_page', {
    sectionId: 'Work/Archive',
    title: 'Minutes',
    markdown: 'Zebra',
  });
  app.clock.advance({ minutes: 3 });
  await app.sync();
  for (const [tool, args] of Object.entries({
    get_page_content: { pageId },
    append_to_page: { pageId, markdown: 'Yak' },
    undo_change: { changeId },
  }))
    assert.match(await other.fails(tool, args), /does not serve it yet.*Do not create it again/);
  app.clock.advance({ seconds: 55 });
  await other.call('append_to_page', { pageId, markdown: 'Yak' });
  assert.equal(textOf(app, pageId), 'Zebra\n\nYak');
});

test('two pages are merged by writing back what a read shows, also from a reply with bare line feeds', async () => {
  await using app = await start();
  app.microsoft.account.quirks.bareLineFeeds = true;
  const read = await app.call('get_page_content', { pageId: VISIT, fresh: true, images: false });
  assert.ok(read.ink.strokes > 0);
  assert.match(
    await app.fails('append_to_page', { pageId: KICKOFF, markdown: read.content }),
    /\[handwriting\] is how a read shows/,
  );
  await app.call('append_to_page', { pageId: KICKOFF, markdown: read.content.replace('[handwriting]', '') });

  // This instance has shown neither, and the Markdown names neither.
  await using other = await another(app);
  const [image, file] = read.resources.map(({ id }) => id);
  const { id } = await other.call('create_page', {
    sectionId: 'Work/Archive',
    title: 'Both',
    markdown: `![](resource:${image})\n\n[](resource:${file})`,
  });
  for (const page of [KICKOFF, id]) {
    assert.match(textOf(app, page), /!\[\]\(resource:.*\)\n\n\[attachment: plan\.txt\]\(resource:.*\)$/);
    const stored = [...app.microsoft.account.page(page).resources.values()].map(({ mimeType, bytes }) => ({
      mimeType,
      bytes: Buffer.from(bytes),
    }));
    assert.deepEqual(
      stored.slice(1),
      [picture, plan].map(({ mimeType, bytes }) => ({ mimeType, bytes: Buffer.from(bytes) })),
    );
  }
  assert.match(
    await app.fails('append_to_page', { pageId: KICKOFF, markdown: '![](resource:1-0!1-0)' }),
    /no picture or file/,
  );
});

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { SECOND } from '../../src/core/clock.ts';
import type { TestApp } from '../support/app.ts';
import {
  another,
  assertNoBugs,
  found,
  idOf,
  KICKOFF,
  methods,
  sent,
  start,
  textOf,
  titlesIn,
  unclearAnswers,
} from './support.ts';

const occurrences = (text: string, word: string) => text.split(word).length - 1;
const draft = { sectionId: 'Work/Archive', title: 'Minutes', markdown: 'Zebra' };
const byName = { notebookName: 'Work', sectionName: 'Meetings', pageTitle: 'Kickoff' };
const append = (markdown: string, pageId = KICKOFF) => ({ pageId, markdown });

/** Each write with its request, and how often its effect is in OneNote. */
const writes: [string, Record<string, unknown>, string, (app: TestApp) => number][] = [
  [
    'append_to_page',
    append('Book a room'),
    'PATCH',
    (app) => occurrences(textOf(app, KICKOFF), 'Book a room') - 1,
  ],
  [
    'edit_page',
    { pageId: KICKOFF, edits: [{ action: 'insert_after', find: 'launch', markdown: 'Zebra' }] },
    'PATCH',
    (app) => occurrences(textOf(app, KICKOFF), 'Zebra'),
  ],
  [
    'set_todo',
    { pageId: KICKOFF, text: 'room', done: true },
    'PATCH',
    (app) => occurrences(textOf(app, KICKOFF), '[x]'),
  ],
  [
    'update_page_title',
    { pageId: KICKOFF, newTitle: 'Zebra' },
    'PATCH',
    (app) => occurrences(titlesIn(app, 'Work/Meetings').join(), 'Zebra'),
  ],
  ['create_page', draft, 'POST /v1.0', (app) => titlesIn(app, 'Work/Archive').length],
  [
    'create_container',
    { type: 'section', name: 'Zebra', parentId: 'Work' },
    'POST /v1.0',
    (app) => app.microsoft.account.sections().length - 2,
  ],
  [
    'create_container',
    { type: 'notebook', name: 'Zebra' },
    'POST /v1.0',
    (app) => app.microsoft.account.notebooks().length - 1,
  ],
  [
    'delete_page',
    { pageId: KICKOFF, expectedTitle: 'Kickoff' },
    'DELETE',
    (app) => 3 - titlesIn(app, 'Work/Meetings').length,
  ],
  [
    'move_page',
    { pageId: KICKOFF, sectionId: 'Work/Archive' },
    'copyToSection',
    (app) => titlesIn(app, 'Work/Archive').length,
  ],
];

for (const [tool, args, request, effects] of writes) {
  describe(`${tool} ${args.type === 'notebook' ? 'for a notebook' : ''}`, () => {
    for (const [fault, inject] of Object.entries(unclearAnswers)) {
      test(`after ${fault} is unconfirmed if it did not land, and a success if it did`, async () => {
        await using app = await start();
        Object.assign(app.microsoft.account.lag, {
          edits: 4 * SECOND,
          newPages: 4 * SECOND,
          newTitles: 4 * SECOND,
        });
        for (const applied of [false, true]) {
          app.microsoft.clearRequests();
          inject(app, request, applied);
          const startedAt = app.clock.now();
          if (applied) await app.call(tool, args);
          else assert.match(await app.fails(tool, args), /did not confirm.*(In a|later call)/);
          assert.ok(app.clock.now() - startedAt <= 45 * SECOND);
          assert.deepEqual([sent(app, request), effects(app)], [1, Number(applied)]);
          app.clock.advance({ minutes: 16 });
        }
        assertNoBugs(app);
      });
    }

    test('passes on a clear refusal without a check, and can be repeated at once', async () => {
      await using app = await start();
      app.microsoft.faults.fail(request, { status: 403, code: '40002' });
      assert.match(await app.fails(tool, args), /not allowed/);
      assert.ok(app.microsoft.requests.at(-1)?.line.includes(request));
      await app.call(tool, args);
      assert.equal(effects(app), 1);
    });
  });
}

test('a request that lands after its timeout is still found', async () => {
  await using app = await start();
  const patch = app.microsoft.faults.hold('PATCH');
  const secondLook = app.microsoft.faults.hold(/GET .*content/, { skip: 2 });
  const appending = app.call('append_to_page', append('Zebra'));
  await patch.reached;
  app.clock.advance({ seconds: 20 });
  await secondLook.reached;
  patch.release();
  secondLook.release();
  assert.equal((await appending).note, null);
  assert.equal(occurrences(textOf(app, KICKOFF), 'Zebra'), 1);
});

test("somebody else's edit is not taken for an unconfirmed append", async () => {
  await using app = await start();
  const hanging = app.microsoft.faults.hang('PATCH');
  const appending = app.fails('append_to_page', append('Zebra'));
  await hanging;
  app.microsoft.account.editPage(KICKOFF, { append: '<p>Typed in OneNote</p>' });
  app.clock.advance({ seconds: 20 });
  assert.match(await appending, /did not confirm.*get_page_content/);
});

test('a check that cannot be made leaves the write unconfirmed', async () => {
  await using app = await start();
  app.microsoft.faults.reset('PATCH', { applied: true });
  app.microsoft.faults.fail(/GET .*content/, { status: 429, skip: 1 });
  assert.match(await app.fails('append_to_page', append('Zebra')), /may still take effect/);
  assert.deepEqual(methods(app), ['GET', 'PATCH', 'GET']);
});

test('an accepted write is a success though its read-back fails or hangs', async () => {
  await using app = await start();
  const { faults } = app.microsoft;
  faults.fail(/GET .*content/, { status: 504, skip: 1 });
  assert.match(
    (await app.call('append_to_page', append('Zebra'))).note,
    /accepted the change.*Do not repeat/,
  );
  assert.deepEqual(await found(app, 'zebra'), ['Kickoff']);

  void faults.hang(/GET .*content/).then(() => app.clock.advance({ seconds: 10 }));
  await app.call('create_page', { ...draft, markdown: 'Giraffe' });
  assert.deepEqual(await found(app, 'giraffe'), ['Minutes']);
});

describe('an unconfirmed create does not take for its own', () => {
  const failCreating = async (app: TestApp) => {
    app.microsoft.faults.fail('POST /v1.0', { status: 503 });
    return app.fails('create_page', draft);
  };

  test('an older page with the same title and text', async () => {
    await using app = await start({ synced: false });
    app.microsoft.account.addPage('Work/Archive', { title: 'Minutes', body: '<p>Zebra</p>' });
    app.clock.advance({ seconds: 3 });
    assert.match(await failCreating(app), /did not confirm.*list_pages/);
  });

  test('the page that the previous call created in the same second, without a mirror', async () => {
    await using app = await start({ env: { MIRROR_READ_ENABLED: 'false' } });
    await app.call('create_page', draft);
    assert.match(await failCreating(app), /did not confirm.*list_pages/);
  });

  test('the page that another instance created in the same second', async () => {
    await using app = await start();
    await using other = await another(app);
    await other.call('create_page', draft);
    assert.match(await failCreating(app), /did not confirm.*list_pages/);
  });

  test('a new page with that title and other text, which it names', async () => {
    await using app = await start();
    const { id } = app.microsoft.account.addPage('Work/Archive', 'Minutes');
    assert.ok((await failCreating(app)).includes(`${id}, could not be matched`));
  });
});

test("an unconfirmed create is known by its id, whatever Graph's stamps say", async () => {
  await using app = await start();
  const listing = app.microsoft.faults.hold(/GET .*sections.*pages/);
  app.microsoft.faults.reset('POST /v1.0', { applied: true });
  const creating = app.call('create_page', draft);
  await listing.reached;
  const page = app.microsoft.account.page('Work/Archive/Minutes');
  page.created -= 60 * 60 * SECOND;
  listing.release();
  assert.equal((await creating).id, page.id);
});

for (const [name, synced] of [
  ['mirrored', true],
  ['unknown to the mirror', false],
] as const) {
  test(`a write to a new page that is ${name} waits until Graph serves it`, async () => {
    await using app = await start({ synced, env: { MIRROR_READ_ENABLED: String(synced) } });
    const { id } = await app.call('create_page', draft);
    app.microsoft.faults.fail(/GET .*\/onenote\/pages\//, { status: 404, code: '20102' });
    assert.equal((await app.call('append_to_page', append('Giraffe', id))).title, 'Minutes');
    assert.equal(textOf(app, id), 'Zebra\n\nGiraffe');
  });
}

describe('writes to one page', () => {
  test('go in the order of arrival, however the page was named', async () => {
    await using app = await start({ synced: false });
    const { webUrl } = (await app.call('find_page_by_name', byName)).items[0];
    app.clock.advance({ minutes: 5 });
    // Through the toolbox, since requests over HTTP need not arrive in the order in which they were sent.
    const toolbox = app.app.endpoints.main;
    const id = idOf(app, KICKOFF);
    await Promise.all([
      toolbox.call(toolbox.find('append_to_page_by_name')!, { ...byName, markdown: 'Line 0' }),
      ...[id, webUrl, KICKOFF, id].map((page, index) =>
        toolbox.call(toolbox.find('append_to_page')!, append(`Line ${index + 1}`, page)),
      ),
    ]);
    assert.deepEqual(textOf(app, KICKOFF).match(/(?<=Line )\d/g), ['0', '1', '2', '3', '4']);
  });

  test('hold up no other page, and one that waits out its time is not sent', async () => {
    await using app = await start();
    const slow = app.microsoft.faults.hold(/GET .*content/);
    const first = app.fails('append_to_page', append('First'));
    await slow.reached;
    app.clock.advance({ seconds: 1 });
    const patch = app.microsoft.faults.hold(`PATCH /v1.0/me/onenote/pages/${idOf(app, KICKOFF)}`);
    const second = app.fails('append_to_page', append('Second'));
    await app.call('append_to_page', append('Elsewhere', 'Work/Meetings/Retro'));
    app.clock.advance({ seconds: 25 });
    slow.release();
    await patch.reached;
    app.clock.advance({ seconds: 8 });
    assert.match(await second, /Nothing was sent: earlier writes/);
    app.clock.advance({ seconds: 3 });
    assert.match(await first, /did not confirm/);
    assert.equal(sent(app, 'PATCH'), 2);
  });

  for (const seconds of [4, 12]) {
    test(`are each planned from the one before, when Graph takes ${seconds} s to show it`, async () => {
      await using app = await start({ synced: false });
      app.microsoft.account.lag.edits = seconds * SECOND;
      const pageId = idOf(app, KICKOFF);
      await app.call('set_todo', { pageId, text: 'room', done: true });
      assert.equal((await app.call('set_todo', { pageId, text: 'room', done: false })).changed, true);
      assert.match(textOf(app, KICKOFF), /\[ \] Book a room/);
      if (seconds === 4) assert.equal(app.microsoft.requests.length, 7);
    });
  }

  test('are refused while Graph will not show the one before', async () => {
    await using app = await start();
    app.microsoft.account.lag.edits = 50 * SECOND;
    await app.call('append_to_page', append('Zebra'));
    const refusal = await app.fails('delete_page', { pageId: KICKOFF, expectedTitle: 'Kickoff' });
    assert.match(refusal, /Nothing was sent.*does not show it yet/);
    assert.equal(sent(app, 'DELETE'), 0);
  });

  test("survive somebody's edit between the read and the PATCH", async () => {
    await using app = await start();
    const racing = async <T>(call: () => Promise<T>, typed: string) => {
      const patch = app.microsoft.faults.hold('PATCH');
      const result = call();
      await patch.reached;
      app.microsoft.account.editPage(KICKOFF, { append: `<p>${typed}</p>` });
      patch.release();
      return result;
    };
    await racing(() => app.call('append_to_page', append('Ours')), 'Theirs');
    const tick = () => app.call('set_todo', { pageId: KICKOFF, text: 'room', done: true });
    await racing(tick, 'Again');
    assert.match(textOf(app, KICKOFF), /\[x\] Book a room\n\nTheirs\n\nOurs\n\nAgain$/);
  });
});

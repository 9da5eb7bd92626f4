import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { TestClock } from '../support/clock.ts';
import { needsFirestore } from '../support/stores.ts';
import {
  account,
  assertNoBugs,
  idOf,
  ink,
  kickoff,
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

const WRITE_TOOLS = {
  append_to_page: false,
  append_to_page_by_name: false,
  create_page: false,
  create_page_by_name: false,
  update_page_title: true,
  edit_page: true,
  set_todo: true,
  create_container: false,
  move_page: true,
  delete_page: true,
};
const names = { notebookName: 'Work', sectionName: 'Meetings' };

describe('every tool', () => {
  const places = [
    { name: 'in a work account', kind: 'work', prefix: '' },
    { name: 'in a personal account', kind: 'personal', prefix: '' },
    { name: "in a group's notebook", kind: 'work', prefix: 'group:Sales/' },
    { name: "in a site's notebook", kind: 'work', prefix: 'site:Design/' },
    { name: 'with mirror reads off', kind: 'work', prefix: '', env: { MIRROR_READ_ENABLED: 'false' } },
    { name: 'on Firestore', kind: 'work', prefix: '', store: 'firestore' },
  ] as const;

  for (const { name, kind, prefix, ...options } of places) {
    test(name, 'store' in options ? needsFirestore : {}, async () => {
      const clock = new TestClock();
      const literal = { [`${prefix}Work/Meetings`]: [{ ...kickoff, inkml: ink }] };
      await using microsoft = await startMicrosoft({ account: literal, clock, kind });
      await using app = await start({
        microsoft,
        clock,
        scopes: { teamNotebooks: prefix !== '' },
        ...options,
      });
      const team = prefix && {
        [`${prefix.split(':')[0]}Id`]: microsoft.account.root(prefix.slice(0, -1)).id,
      };
      const call = (tool: string, args: object) => app.call(tool, { ...args, ...team });
      const pageId = idOf(app, prefix + KICKOFF);

      await call('append_to_page', { pageId, markdown: 'First' });
      await call('append_to_page_by_name', { ...names, pageTitle: 'kickoff', htmlFragment: '<p>Second</p>' });
      await call('edit_page', { pageId, edits: [{ action: 'replace', find: 'launch', markdown: 'party' }] });
      await call('set_todo', { pageId: KICKOFF, text: 'room', done: true });
      const renamed = await call('update_page_title', { pageId, newTitle: 'R&D <start>' });
      assert.deepEqual([renamed.id, renamed.title, renamed.sectionName], [pageId, 'R&D <start>', 'Meetings']);
      assert.match(
        textOf(app, pageId),
        /The party is in \*\*March\*\*\.\n\n- \[x\] Book a room\n\nFirst\n\nSecond/,
      );
      assert.equal(microsoft.account.page(pageId).inkml, ink);

      await call('create_container', { type: 'notebook', name: 'Home' });
      const group = await call('create_container', { type: 'sectionGroup', name: '2027', parentId: 'Home' });
      const section = await call('create_container', { type: 'section', name: ' May ', parentId: group.id });
      assert.equal(section.path, 'Home/2027/May');
      const created = await call('create_page', { sectionId: section.id, title: 'A & B', markdown: 'One' });
      await call('create_page_by_name', {
        notebookName: 'home',
        sectionName: 'may',
        title: 'C',
        markdown: '',
        htmlFragment: '',
      });
      await call('delete_page', { pageId: created.id, expectedTitle: 'a & b' });

      const move = { pageId, sectionId: section.id, ...team };
      if (prefix.startsWith('site')) {
        microsoft.clearRequests();
        assert.match(
          await app.fails('move_page', move),
          /cannot copy a page out of or into a SharePoint site/,
        );
        assert.deepEqual([methods(app), titlesIn(app, section.id)], [[], ['C']]);
      } else {
        const moved = await app.call('move_page', move);
        assert.deepEqual(titlesIn(app, section.id), ['C', 'R&D <start>']);
        assert.deepEqual(titlesIn(app, `${prefix}Work/Meetings`), []);
        assert.equal(microsoft.account.page(moved.id).inkml, ink);
        assert.equal(sent(app, 'POST /beta'), kind === 'personal' ? 1 : 0);
      }
      assertNoBugs(app);
    });
  }
});

test('the tools say which of them can destroy', async () => {
  await using app = await start({ synced: false });
  const { tools } = await (await app.client()).listTools();
  const writers = tools.filter(({ name }) => name in WRITE_TOOLS);
  assert.deepEqual(
    Object.fromEntries(writers.map(({ name, annotations }) => [name, annotations?.destructiveHint])),
    WRITE_TOOLS,
  );
  assert.ok(writers.every(({ annotations }) => annotations?.readOnlyHint === false));
});

test('with MCP_READ_ONLY none of them is listed or can be called', async () => {
  await using app = await start({ env: { MCP_READ_ONLY: 'true' }, synced: false });
  const client = await app.client();
  assert.deepEqual(
    (await client.listTools()).tools.filter(({ name }) => name in WRITE_TOOLS),
    [],
  );
  for (const name of Object.keys(WRITE_TOOLS)) {
    await assert.rejects(client.callTool({ name, arguments: { pageId: KICKOFF, markdown: 'x' } }), {
      code: -32602,
    });
  }
  assert.deepEqual(methods(app), []);
});

describe('requests', () => {
  const states = {
    mirrored: {},
    'unknown to the mirror': { synced: false },
    'with the mirror off': { env: { MIRROR_READ_ENABLED: 'false' } },
  };
  for (const [name, options] of Object.entries(states)) {
    test(`edit_page and set_todo take three for a page ${name}`, async () => {
      await using app = await start(options);
      app.clock.advance({ minutes: 5 });
      const pageId = idOf(app, KICKOFF);
      const common = { pageId, pageTitle: 'Kickoff', changed: true, note: null };
      const edits = [
        { action: 'replace', find: 'launch', markdown: 'party' },
        { action: 'insert_after', find: 'in March', markdown: 'Bring cake.' },
      ];
      const { edits: blocks, changeId: _, ...rest } = await app.call('edit_page', { pageId, edits });
      assert.deepEqual(rest, common);
      assert.deepEqual(blocks[0], {
        action: 'replace',
        before: 'The launch is in **March**.',
        after: 'The party is in **March**.\n\nBring cake.',
      });
      const ticked = await app.call('set_todo', { pageId, text: 'Book a room', done: true });
      assert.deepEqual(ticked, {
        changeId: ticked.changeId,
        text: 'Book a room',
        done: true,
        tags: ['to-do'],
        ...common,
      });
      assert.deepEqual(methods(app), ['GET', 'PATCH', 'GET', 'GET', 'PATCH', 'GET']);
    });
  }

  test('the others, for what the mirror knows', async () => {
    await using app = await start();
    const spent = async (tool: string, args: Record<string, unknown>) => {
      app.microsoft.clearRequests();
      await app.call(tool, args);
      return methods(app).join(' ');
    };
    const pageId = idOf(app, KICKOFF);
    assert.equal(await spent('append_to_page', { pageId: KICKOFF, markdown: 'More' }), 'GET PATCH GET');
    assert.equal(await spent('update_page_title', { pageId, newTitle: 'Start' }), 'GET PATCH GET');
    assert.equal(await spent('set_todo', { pageId, text: 'room', done: false }), 'GET');
    assert.equal(await spent('create_page_by_name', { ...names, title: 'New', markdown: 'x' }), 'POST GET');
    assert.equal(
      await spent('create_container', { type: 'section', name: 'Ideas', parentId: 'Work' }),
      'POST',
    );
    assert.equal(
      await spent('move_page', { pageId, sectionId: 'Work/Archive' }),
      'GET GET POST GET GET GET GET DELETE',
    );
    assert.equal(
      await spent('delete_page', { pageId: idOf(app, VISIT), expectedTitle: 'Visit' }),
      'GET GET GET DELETE',
    );
  });
});

test('bad input is refused before any request', async () => {
  await using app = await start({ account: { ...account, 'Work/Meetups': ['Twin', 'Twin'] } });
  app.clock.advance({ minutes: 5 });
  const pageId = KICKOFF;
  const draft = { sectionId: 'Work/Meetings', title: 'New', markdown: 'x' };
  const file = { name: 'a.txt', mimeType: 'text/plain', base64: 'YQ==' };
  const megabytes = (count: number) => 'word '.repeat((count * 1024 * 1024) / 5);
  const pictures = '![](data:image/png;base64,AAAA)'.repeat(31);
  const insert = { action: 'insert_after', find: 'launch', markdown: 'x' };
  const cases: [string, Record<string, unknown>, RegExp][] = [
    ['append_to_page', { pageId }, /Neither markdown nor htmlFragment/],
    ['append_to_page', { pageId, markdown: 'a', htmlFragment: 'b' }, /Both markdown and htmlFragment/],
    ['append_to_page', { pageId, markdown: ' ' }, /nothing to append/],
    ['append_to_page', { pageId, markdown: megabytes(4.1) }, /limit of 4 MB/],
    ['append_to_page', { pageId, markdown: 'a', siteId: 's', groupId: 'g' }, /both given/],
    ['append_to_page', { pageId: 'Work/Meetups/Twin', markdown: 'a' }, /matches 2 pages/],
    [
      'create_page_by_name',
      { ...names, sectionName: 'Meet', title: 'a', markdown: 'a' },
      /matches 2 sections/,
    ],
    ['create_page', { ...draft, markdown: undefined }, /Neither/],
    ['create_page', { ...draft, title: '\u0007' }, /title: /],
    ['create_page', { ...draft, files: [{ ...file, base64: 'not base64!' }] }, /files\.0\.base64/],
    ['create_page', { ...draft, files: [{ ...file, mimeType: 'a\r\nX: y' }] }, /files\.0\.mimeType/],
    [
      'create_page',
      { ...draft, files: 'a b c d e f'.split(' ').map((name) => ({ ...file, name })) },
      /at most 5 files/,
    ],
    ['create_page', { ...draft, files: [{ ...file, base64: btoa(megabytes(4.1)) }] }, /limit of 4 MB/],
    ['create_page', { ...draft, markdown: pictures }, /at most 30 pictures/],
    ['append_to_page', { pageId, markdown: pictures }, /at most 30 pictures/],
    ['append_to_page', { pageId, markdown: `${'>'.repeat(201)} a` }, /200 levels/],
    ['update_page_title', { pageId, newTitle: 'a'.repeat(8001) }, /newTitle: /],
    ['edit_page', { pageId, edits: [] }, /edits: /],
    ['edit_page', { pageId, edits: Array(101).fill(insert) }, /edits: /],
    ['edit_page', { pageId, edits: [{ ...insert, find: 'a'.repeat(8001) }] }, /edits\.0\.find: /],
    ['edit_page', { pageId, edits: [{ ...insert, markdown: megabytes(4.1) }] }, /limit of 4 MB/],
    ['edit_page', { pageId, edits: [{ ...insert, markdown: pictures }] }, /at most 30 pictures/],
    ['create_container', { type: 'section', name: 'a'.repeat(51), parentId: 'Work' }, /at most 50/],
    ['create_container', { type: 'notebook', name: 'a'.repeat(129) }, /at most 128/],
    ['edit_page', { pageId, edits: [{ action: 'replace', find: 'launch' }] }, /Edit 1 has no markdown/],
    ['create_container', { type: 'section', name: 'Q&A', parentId: 'Work' }, /cannot hold &/],
    ['create_container', { type: 'section', name: 'Loose' }, /needs a parentId/],
    ['create_container', { type: 'notebook', name: 'Inner', parentId: 'Work' }, /Leave parentId out/],
  ];
  for (const [tool, args, message] of cases) assert.match(await app.fails(tool, args), message);
  assert.deepEqual(methods(app), []);
});

test('an edit that finds no block, or several, sends nothing', async () => {
  await using app = await start();
  const edit = (find: string) =>
    app.fails('edit_page', { pageId: KICKOFF, edits: [{ action: 'remove', find }] });
  assert.match(await edit('The lunch is in March'), /The launch is in March/);
  assert.match(await edit('a'), /Book a room/);
  assert.deepEqual(methods(app), ['GET', 'GET']);
});

test('a new page has its Markdown, its files, and its title once', async () => {
  await using app = await start();
  const markdown = '- [ ] Call **Ana**\n\n| A | B |\n| --- | --- |\n| 1 | 2 |';
  const wrapped = Buffer.from(picture.bytes).toString('base64').replace(/.{76}/g, '$&\n');
  const row = await app.call('create_page', {
    sectionId: 'Work/Archive',
    title: ' Plans\n2027 ',
    markdown: `# Plans 2027\n\n${markdown}`,
    htmlFragment: '',
    files: [
      { name: 'board.png', mimeType: 'image/png', base64: `data:image/png;base64,${wrapped}` },
      { name: 'plan.txt', mimeType: 'Text/Plain; charset=utf-8', base64: plan.bytes.toString('base64url') },
    ],
  });
  assert.deepEqual([row.title, row.sectionName, row.notebookName], ['Plans 2027', 'Archive', 'Work']);
  assert.ok(textOf(app, row.id).startsWith(markdown), textOf(app, row.id));
  const stored = [...app.microsoft.account.page(row.id).resources.values()].map(({ bytes }) =>
    Buffer.from(bytes),
  );
  for (const { bytes } of [picture, plan]) assert.ok(stored.some((each) => each.equals(bytes)));
});

test('if Graph will not append to a page of handwriting alone, the answer says why and it is not asked again', async () => {
  await using app = await start({ account: { 'Work/Meetings': [{ title: 'Visit', body: '', inkml: ink }] } });
  app.microsoft.faults.fail('PATCH', { status: 400, code: '20120' });
  assert.match(await app.fails('append_to_page', { pageId: VISIT, markdown: 'One' }), /no text box/);
  assert.deepEqual(methods(app), ['GET', 'PATCH']);
});

test('an append goes below handwriting, says so, and pads only once', async () => {
  await using app = await start({
    account: { 'Work/Meetings': [{ title: 'Visit', body: '<p>Notes</p>', inkml: ink }] },
  });
  const append = async (markdown: string) =>
    (await app.call('append_to_page', { pageId: VISIT, markdown })).placement;
  assert.match(await append('One'), /after "Notes".*below the handwriting/);
  assert.equal(await append('Two'), 'Added at the end of the page\'s text, after "One".');
});

test('an append to a page with damaged handwriting says that it may lie on some', async () => {
  const inkml = '<ink><trace>oops</trace></ink>';
  await using app = await start({
    account: { 'Work/Meetings': [{ title: 'Visit', body: '<p>Notes</p>', inkml }] },
  });
  const { note } = await app.call('append_to_page', { pageId: VISIT, markdown: 'One' });
  assert.match(note, /handwriting is damaged/);
});

test('a large page is edited as a small one is', async () => {
  const body = Array.from({ length: 3000 }, (_, line) => `<p>Line ${line} of many.</p>`).join('');
  await using app = await start({ account: { 'Work/Meetings': [{ title: 'Kickoff', body }] } });
  const edit = (find: string) => ({
    pageId: KICKOFF,
    edits: [{ action: 'replace', find, markdown: 'Changed' }],
  });
  assert.equal((await app.call('edit_page', edit('Line 2999'))).note, null);
  assert.match(textOf(app, KICKOFF), /Line 2998 of many\.\n\nChanged of many\.$/);
  assert.match(await app.fails('edit_page', edit('Line 2999')), /not found.*Nearest: "Line 2/);
});

test('a title that has just passed to another page is not written to blindly', async () => {
  await using app = await start();
  const old = app.microsoft.account.renamePage(KICKOFF, 'Old kickoff');
  const successor = app.microsoft.account.addPage('Work/Meetings', 'Kickoff');
  const args = { pageId: KICKOFF, markdown: 'More' };
  assert.match(await app.fails('append_to_page', args), /just been renamed to "Old kickoff"/);
  assert.equal((await app.call('append_to_page', args)).id, successor.id);
  assert.doesNotMatch(textOf(app, old.id), /More/);
});

test('a name that is taken gives the id of what has it', async () => {
  await using app = await start();
  const message = await app.fails('create_container', { type: 'section', name: 'archive', parentId: 'Work' });
  assert.ok(
    message.includes(
      `"Work/Archive" exists already, with the id ${app.microsoft.account.section('Work/Archive').id}`,
    ),
  );
  assert.deepEqual(methods(app), []);
});

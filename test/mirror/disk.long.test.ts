import assert from 'node:assert/strict';
import { copyFile, mkdir, mkdtemp, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { DiskSource } from '../../src/mirror/feeds/disk.ts';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { writeNotebooks } from '../../src/simulator/section-file/folder.ts';
import { startApp } from '../support/app.ts';
import { runCli } from '../support/cli.ts';
import { NOTES, page, todoBody, search } from './fixture.ts';

const SKETCH = {
  title: 'Sketch',
  body: '<object data="name:deal" data-attachment="deal.txt" type="text/plain" />',
  inkml: handwrite('terns nest'),
  recognisedWords: 'terns nest',
  resources: { deal: { mimeType: 'text/plain', bytes: Buffer.from('The indemnity lasts a year.') } },
};

async function onDisk() {
  const home = await mkdtemp(join(tmpdir(), 'onenote-mcp-test-'));
  const folder = join(home, 'notes');
  const account = await writeNotebooks(folder, {
    ...NOTES,
    'Work/Ink': [SKETCH, { title: 'Doodle', inkml: handwrite('x') }],
  });
  const env = { ONENOTE_FILES: folder, ONENOTE_DATA_DIR: join(home, 'data'), ONENOTE_CLIENT_ID: '' };
  return {
    home,
    folder,
    account,
    start: () => startApp({ env, signedIn: false }),
    [Symbol.asyncDispose]: () => rm(home, { recursive: true }),
  };
}

void test('every read tool answers from the files, with no sign-in, no request and no way to write', async () => {
  await using disk = await onDisk();
  const files = async () => {
    const names = await readdir(disk.folder, { recursive: true });
    return Promise.all(names.map(async (name) => [name, (await stat(join(disk.folder, name))).mtimeMs]));
  };
  const before = await files();
  await using app = await disk.start();
  const ask = async (tool: string, args = {}) => {
    const result = await app.call(tool, args);
    assert.equal(result.source, 'file', tool);
    return result;
  };
  const listed = async (field: string, tool: string, args = {}) =>
    (await ask(tool, args)).items.map((item: Record<string, unknown>) => item[field]);

  const found = await ask('search_pages', { query: 'terns' });
  assert.deepEqual(
    [found.items[0].matchedIn, found.coverage.complete, found.coverage.untranscribedInkPages, found.note],
    [['inkWords'], true, 1, null],
  );
  assert.deepEqual(await listed('displayName', 'list_notebooks'), ['Home', 'Work']);
  assert.equal((await ask('list_recent_notebooks')).count, 2);
  assert.deepEqual(await listed('path', 'list_sections', { containerId: 'Work/Projects' }), [
    'Work/Projects/Launch',
  ]);
  assert.deepEqual(await listed('title', 'list_pages', { sectionId: 'Work/Meetings', sort: 'order' }), [
    'Kickoff',
    'Retro',
  ]);
  assert.deepEqual(
    await listed('title', 'find_page_by_name', {
      notebookName: 'Home',
      sectionName: 'Recipes',
      pageTitle: 'soup',
    }),
    ['Soup'],
  );
  assert.equal((await ask('list_todos')).count, 5);
  assert.equal((await ask('list_recent_pages')).count, 7);
  assert.match(
    (await ask('onenote__get_page_preview', { pageId: 'Home/Recipes/Soup' })).previewText,
    /soupword/,
  );

  const {
    id: pageId,
    ink,
    resources,
    pictures,
  } = await ask('get_page_content', { pageId: found.items[0].id, fresh: true });
  assert.deepEqual([ink.recognisedWords, pictures.length], [['terns', 'nest'], 1]);
  assert.match(ink.recognisedNote, /OneNote's automatic reading/);
  assert.equal((await ask('onenote__get_page', { pageId })).recognised.text, 'terns nest');
  assert.equal((await ask('view_page', { pageId })).pictures.length, 1);
  assert.match(
    (await app.call('get_attachment', { pageId, resourceId: resources[0].id })).content,
    /indemnity/,
  );
  assert.deepEqual((await search(app, 'indemnity')).titles, ['Sketch']);
  assert.match(
    await app.fails('get_page_content', { pageId: 'Work/Ink/Nothing' }),
    /No page in "Work\/Ink" matches/,
  );

  const tools = app.app.endpoints.main.list().map(({ name }) => name);
  assert.deepEqual(
    tools.filter((name) => /append|create|edit|delete|move|update|set_|undo|connect/.test(name)),
    [],
  );
  assert.deepEqual([app.microsoft.requests, app.microsoft.requestsTo('entra')], [[], []]);
  assert.deepEqual(await files(), before);
});

void test('ids and transcripts survive a restart, and a transcript stands beside the recognised words', async () => {
  await using disk = await onDisk();
  const first = await disk.start();
  const { id: pageId, ink } = await first.call('get_page_content', { pageId: 'Work/Ink/Sketch' });
  await first.call('save_transcript', { pageId, inkVersion: ink.version, text: 'Seabirds breed' });
  await first.app.onenote.sync!.dropCopy();
  await first[Symbol.asyncDispose]();

  await using app = await disk.start();
  assert.deepEqual(
    (await search(app, 'seabirds')).items.map(({ id }: { id: string }) => id),
    [pageId],
  );
  const again = await app.call('get_page_content', { pageId });
  assert.deepEqual(
    [again.ink.transcript.text, again.ink.recognisedWords],
    ['Seabirds breed', ['terns', 'nest']],
  );
});

void test('a file that changes, comes or goes is noticed at the next refresh', async () => {
  await using disk = await onDisk();
  await using app = await disk.start();
  const { account, folder } = disk;
  const todos = async () =>
    (await app.call('list_todos')).items.map(({ text }: { text: string }) => text).toSorted();
  const { id } = await app.call('get_page_content', { pageId: 'Work/Meetings/Retro' });

  account.editPage('Work/Meetings/Kickoff', { body: todoBody('changed') });
  account.deletePage('Work/Meetings/Retro');
  account.addSection('Work/New', [page('Fresh')]);
  await writeNotebooks(folder, account);
  await rm(join(folder, 'Home'), { recursive: true });
  app.clock.advance({ seconds: 31 });
  assert.deepEqual(await todos(), ['changed', 'freshword', 'planword']);
  assert.match(await app.fails('get_page_content', { pageId: id }), /no longer in its section/);

  // A newer backup copy takes the place of the former, under the same ids.
  const { id: kickoff } = await app.call('get_page_content', { pageId: 'Work/Meetings/Kickoff' });
  const [plain, dated] = [
    join(folder, 'Work/Meetings.one'),
    (day: number) => join(folder, `Work/Meetings.one (On 2026-01-0${day}).one`),
  ];
  await copyFile(plain, dated(1));
  await utimes(dated(1), 1e9, 1e9);
  account.editPage('Work/Meetings/Kickoff', { body: todoBody('backedup') });
  await writeNotebooks(folder, account);
  await copyFile(plain, dated(2));
  await rm(plain);
  assert.match((await app.call('get_page_content', { pageId: kickoff, fresh: true })).content, /backedup/);
});

void test('a bad file is named with its cause, the rest is served, and its mending is noticed', async () => {
  await using disk = await onDisk();
  const path = join(disk.folder, 'Home/Recipes.one');
  disk.account.encryptSection('Work/Projects/Launch');
  await writeNotebooks(disk.folder, disk.account);
  const whole = await readFile(path);
  await writeFile(path, whole.subarray(0, 700));
  await writeFile(join(disk.folder, 'Home/Foreign.one'), 'Not a section.'.repeat(100));

  await using app = await disk.start();
  const { titles, coverage, note } = await search(app, 'retroword');
  assert.deepEqual([titles, coverage.complete], [['Retro'], false]);
  for (const named of [
    /"Home\/Recipes": [^"]*cut/,
    /"Home\/Foreign": [^"]*not/,
    /password-protected: 1 section \("Work\/Projects\/Launch"\)/,
  ])
    assert.match(note, named);
  assert.match(await app.fails('list_pages', { sectionId: 'Work/Projects/Launch' }), /password/);

  await writeFile(path, whole);
  app.clock.advance({ seconds: 31 });
  assert.deepEqual((await search(app, 'soupword')).titles, ['Soup']);
});

void test('--files is repeatable, needs no setting, and works for call, sync and doctor', async () => {
  await using disk = await onDisk();
  const odd = join(disk.home, 'at 10:30');
  await writeNotebooks(odd, { 'Diary/January': [page('Snow')] });
  const run = (...args: string[]) =>
    runCli([...args, '--files', join(disk.folder, 'Home'), '--files', odd], {
      env: { ONENOTE_DATA_DIR: join(disk.home, 'data') },
    });
  const [sync, doctor] = await Promise.all([run('sync'), run('doctor')]);
  assert.match(sync.stdout, /Done: 3 pages copied.*2 section files.*holds 3 pages in 2 sections/s);
  assert.match(doctor.stdout, /Notebooks: 2\. Sections: 2\. Pages read: 3\./);
  const { items, source } = JSON.parse((await run('call', 'search_pages', '{"query":"snowword"}')).stdout);
  assert.deepEqual([items[0].notebookName, source], ['Diary', 'file']);
  assert.deepEqual(await readdir(join(disk.home, 'data')), ['files']);
});

void test('a path that is missing or empty is named, and files that turn up there are read', async () => {
  await using disk = await onDisk();
  await rm(disk.folder, { recursive: true });
  await using app = await disk.start();
  assert.match((await app.call('list_notebooks')).note, /no such file or folder/);
  await mkdir(disk.folder);
  app.clock.advance({ seconds: 31 });
  assert.match((await search(app, 'soupword')).note, /holds no OneNote section/);
  await writeNotebooks(disk.folder, disk.account);
  app.clock.advance({ seconds: 31 });
  assert.deepEqual((await search(app, 'soupword')).titles, ['Soup']);
});

void test("a pasted link leads to its page, section or notebook, though it has OneDrive's address", async () => {
  await using disk = await onDisk();
  await using app = await disk.start();
  const { linkGuid, parent } = disk.account.page('Work/Meetings/Retro');
  const notebook = 'onenote:https://d.docs.live.net/0123456789abcdef/Documents/Work/';
  const section = `section-id={${parent.linkGuid}}`;
  for (const pageGuid of [linkGuid, '11111111-2222-3333-4444-555555555555']) {
    const pageId = `${notebook}Meetings.one#Retro&${section}&page-id={${pageGuid}}&end`;
    assert.match((await app.call('get_page_content', { pageId })).content, /retroword/);
  }
  assert.equal(
    (await app.call('list_pages', { sectionId: `${notebook}Meetings.one#${section}&end` })).count,
    2,
  );
  assert.match(
    JSON.stringify((await app.call('list_sections', { containerId: notebook })).items),
    /Meetings/,
  );
});

void test('two processes share one folder, and list_changes tells each change once', async () => {
  await using disk = await onDisk();
  const { account, folder } = disk;
  account.addSection(
    'Work/Long',
    Array.from({ length: 60 }, (_, number) => page(`Long${number}`)),
  );
  await writeNotebooks(folder, account);
  await using first = await disk.start();
  await using second = await disk.start();
  const [, found] = await Promise.all([first.app.onenote.sync!.run('due'), search(second, 'long59word')]);
  assert.deepEqual([found.titles, found.coverage.pagesIndexed], [['Long59'], 67]);

  account.editPage('Work/Long/Long1', { body: todoBody('changed') });
  account.deletePage('Work/Long/Long2');
  account.addPage('Work/Long', page('Added'));
  await writeNotebooks(folder, account);
  for (const { clock } of [first, second]) clock.advance({ seconds: 31 });
  await Promise.all([first, second].map((app) => search(app, 'changed')));
  const { items } = await first.call('list_changes');
  assert.deepEqual(items.map(({ kind, title }: Record<string, string>) => `${kind} ${title}`).toSorted(), [
    'created Added',
    'deleted Long2',
    'edited Long1',
  ]);
});

void test('a file that was read while half written loses no page, and is read again whatever its time', async () => {
  await using disk = await onDisk();
  await using app = await disk.start();
  const path = join(disk.folder, 'Home/Recipes.one');
  const whole = await readFile(path);
  const searchAfterWriting = async (bytes: Buffer) => {
    await writeFile(path, bytes);
    await utimes(path, 2e9, 2e9);
    app.clock.advance({ seconds: 5 });
    await app.call('get_page_content', { pageId: 'Work/Meetings/Retro', fresh: true });
    const { titles, coverage } = await search(app, 'soupword');
    return [titles, coverage.complete];
  };
  await search(app, 'soupword');
  assert.deepEqual(await searchAfterWriting(whole.subarray(0, 700)), [['Soup'], false]);
  assert.deepEqual(await searchAfterWriting(whole), [['Soup'], true]);
  assert.equal((await app.call('list_changes')).count, 0);
});

void test('a disk that is too slow to list does not keep a search from answering', async (context) => {
  await using disk = await onDisk();
  await using app = await disk.start();
  await search(app, 'terns');
  app.clock.advance({ minutes: 1 });
  const listing = Promise.withResolvers<void>();
  context.mock.method(DiskSource.prototype, 'tree', () => (listing.resolve(), new Promise(() => {})));

  const searching = search(app, 'terns');
  await listing.promise;
  app.clock.advance({ seconds: 30 });
  const { titles, note } = await searching;
  assert.deepEqual(titles, ['Sketch']);
  assert.match(note, /files were not checked just now/);
});

import assert from 'node:assert/strict';
import { mkdtempDisposable, readdir, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import type { TestApp } from '../support/app.ts';
import { runCli } from '../support/cli.ts';
import { TestClock } from '../support/clock.ts';
import { eachStore, needsFirestore, temporaryFirestore } from '../support/stores.ts';
import {
  idOf,
  ink,
  intercepting,
  KICKOFF,
  methods,
  outage,
  picture,
  plan,
  sent,
  start,
  titlesIn,
  trashOf,
  VISIT,
} from './support.ts';

const visit = { pageId: VISIT, expectedTitle: ' visit ' };
const assertUntouched = (app: TestApp) =>
  assert.deepEqual([sent(app, 'DELETE'), titlesIn(app, 'Work/Meetings').length], [0, 3]);
const trashBlobs = ({ temporaryStore: { store } }: TestApp) =>
  store.blobs!.list(`${store.accountRoot}/trash/`);

for (const { name, options, open } of eachStore) {
  test(`on ${name}, a deleted page is kept whole through a rebuild, and for 30 days`, options, async () => {
    await using store = await open();
    await using app = await start({ store });
    const html = app.microsoft.account.page(VISIT).html();
    const { trashId } = await app.call('delete_page', visit);
    await app.app.onenote.sync!.dropCopy();

    const kept = await trashOf(app).open(trashId);
    assert.deepEqual(
      [kept.html, kept.inkml, kept.entry.path, kept.entry.state],
      [html, ink, 'Work/Meetings', 'deleted'],
    );
    const files = await Promise.all(kept.entry.resources.map(kept.bytesOf));
    assert.deepEqual(
      files.map((bytes) => Buffer.from(bytes)),
      [Buffer.from(picture.bytes), plan.bytes],
    );

    app.clock.advance({ days: 29 });
    const second = await app.call('delete_page', { pageId: KICKOFF, expectedTitle: 'Kickoff' });
    assert.deepEqual(
      (await trashOf(app).list()).map(({ id }) => id),
      [second.trashId, trashId],
    );
    app.clock.advance({ days: 1 });
    await app.call('delete_page', { pageId: 'Work/Meetings/Retro', expectedTitle: 'Retro' });
    await assert.rejects(trashOf(app).open(trashId), { code: 'not_found' });
    const owners = new Set((await trashBlobs(app)).map((blob) => blob.name.split('/').at(-2)));
    assert.deepEqual([owners.size, owners.has(trashId)], [2, false]);
  });
}

test('the title is checked against the page as it is now', async () => {
  await using app = await start();
  const { id } = app.microsoft.account.renamePage(VISIT, 'Keep this');
  assert.match(await app.fails('delete_page', { ...visit, pageId: id }), /Nothing was deleted.*"Keep this"/);
  assert.match(await app.fails('delete_page', { pageId: id, expectedTitle: 'Keep' }), /Nothing was deleted/);
  assertUntouched(app);
  assert.deepEqual(await trashBlobs(app), []);

  app.microsoft.account.renamePage(id, '');
  assert.equal((await app.call('delete_page', { pageId: id, expectedTitle: '' })).title, '');
});

for (const [tool, args] of [
  ['delete_page', visit],
  ['move_page', { pageId: VISIT, sectionId: 'Work/Archive' }],
] as const) {
  test(`${tool} stops if an attachment cannot be fetched, and later fetches only what it lacks`, async () => {
    // A sync would fetch the text file, to search it.
    await using app = await start({ synced: false });
    app.microsoft.faults.fail('/resources/', { status: 504, skip: 1 });
    assert.match(await app.fails(tool, args), /Nothing was deleted.*trash/);
    assertUntouched(app);
    assert.deepEqual([await trashOf(app).list(), sent(app, 'POST')], [[], 0]);
    await app.call(tool, args);
    assert.equal(sent(app, '/resources/'), 3);
  });

  test(`${tool} stops if the trash cannot be written`, async () => {
    const refusing = (operation: string, name: unknown) =>
      operation === 'put' && String(name).endsWith('ink.xml') ? Promise.reject(outage()) : undefined;
    await using app = await start({ wrapStore: intercepting(refusing) });
    assert.match(await app.fails(tool, args), /Nothing was deleted.*store is down/);
    assertUntouched(app);
  });

  test(`${tool} stops if other instances' writes cannot be held off`, async () => {
    let isDown = false;
    const refusing = (operation: string) =>
      isDown && operation === 'transact' ? Promise.reject(outage()) : undefined;
    await using app = await start({ wrapStore: intercepting(refusing) });
    isDown = true;
    assert.match(await app.fails(tool, args), /other writes to the page cannot be held off/);
    assertUntouched(app);
  });

  test(`${tool} is refused without a bucket, before any request`, needsFirestore, async () => {
    await using store = await temporaryFirestore();
    await using app = await start({ store, synced: false });
    assert.match(await app.fails(tool, args), /no bucket.*MIRROR_BUCKET/);
    assert.deepEqual(methods(app), []);
    await app.call('move_page', { pageId: VISIT, sectionId: 'Work/Archive', keepOriginal: true });
    await app.call('set_todo', { pageId: VISIT, text: 'span', done: true });
  });
}

for (const [what, edit] of Object.entries({
  text: { append: '<p>Late thought</p>' },
  ink: { inkml: handwrite('late') },
})) {
  test(`${what} that is added while the page is being kept stops the delete`, async () => {
    await using app = await start();
    const download = app.microsoft.faults.hold('/resources/');
    const deleting = app.fails('delete_page', visit);
    await download.reached;
    app.microsoft.account.editPage(VISIT, edit);
    download.release();
    assert.match(await deleting, /Nothing was deleted: the page was edited/);
    assertUntouched(app);
  });
}

test('pictures and files are kept wherever on the page they lie', async () => {
  const body = `
    <div style="position:absolute;left:48px;top:120px;width:600px">
      <table><tr><td><img src="name:board" /></td></tr></table><ul><li>Item<img src="name:board" /></li></ul>
    </div>
    <img style="position:absolute;left:700px;top:120px" src="name:board" />
    <object style="position:absolute;left:700px;top:600px" data="name:plan" data-attachment="a.txt" type="text/plain" />`;
  await using app = await start({
    account: { 'Work/Meetings': [{ title: 'Visit', body, resources: { board: picture, plan } }] },
  });
  const { trashId } = await app.call('delete_page', visit);
  const { html, entry } = await trashOf(app).open(trashId);
  const wanted = [...html.matchAll(/ (?:data-fullres-src|data)="[^"]*resources\/([^/]+)/g)].map(
    ([, id]) => id,
  );
  assert.equal(wanted.length, 4);
  assert.deepEqual(new Set(entry.resources.map(({ id }) => id)), new Set(wanted));
});

test('"trash list" and "trash export" give a person the page back', async () => {
  const body =
    '<p data-tag="to-do:completed">Measure the span</p><img src="name:board" /><object data="name:plan" data-attachment="../../up: a?.txt" type="text/plain" /><p>After the file</p>';
  const account = {
    'Work/Meetings': [{ title: 'Visit', body, inkml: ink, resources: { board: picture, plan } }],
  };
  await using app = await start({ account, clock: new TestClock(Date.now()) });
  await using folder = await mkdtempDisposable(join(tmpdir(), 'onenote-mcp-export-'));
  const trash = (...args: string[]) => runCli(['trash', ...args], { env: app.env, cwd: folder.path });
  assert.match((await trash('list')).stdout, /is empty/);
  const { trashId }: { trashId: string } = await app.call('delete_page', {
    ...visit,
    pageId: idOf(app, VISIT),
  });
  assert.match((await trash('list')).stdout, new RegExp(`^${trashId} .* deleted +Work/Meetings/Visit$`, 'm'));

  assert.equal((await trash('export', trashId, 'out')).code, 0);
  const read = (name: string) => readFile(join(folder.path, 'out', name));
  const attachment = '2-.._.._up_ a_.txt';
  const names = [
    '1-picture.png',
    attachment,
    'ink-1.png',
    'ink.inkml',
    'original.html.txt',
    'page.html',
    'page.md',
  ];
  assert.deepEqual((await readdir(join(folder.path, 'out'))).toSorted(), names);
  assert.deepEqual(
    [await read(attachment), await read('1-picture.png'), String(await read('ink.inkml'))],
    [plan.bytes, Buffer.from(picture.bytes), ink],
  );
  const links = [...String(await read('page.html')).matchAll(/ (?:src|href|data)="([^"]*)"/g)].map(
    ([, link]) => decodeURIComponent(link!),
  );
  assert.deepEqual(links, names.slice(0, 3));
  assert.match(
    String(await read('page.md')),
    /^# Visit\n\n- \[x\] Measure the span\n\n!\[\]\(1-picture\.png\)/,
  );

  await writeFile(join(folder.path, 'out', 'page.md'), 'Mine');
  assert.match(
    (await trash('export', trashId, 'out')).stdout,
    new RegExp(`Open out/${trashId}-\\w+/page.html`),
  );
  assert.equal(String(await read('page.md')), 'Mine');
  const unknown = await trash('export', '../msal', 'other');
  assert.deepEqual([unknown.code, await readdir(folder.path)], [1, ['out']]);
  assert.match(unknown.stderr, /holds nothing under that id/);
});

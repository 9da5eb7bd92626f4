import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { startApp } from '../support/app.ts';
import { needsSamples, readSample } from '../support/samples.ts';
import { startSharePoint } from './support.ts';

const LIMIT = 5_242_880;
const longText = Array.from({ length: 9000 }, (_, line) => `Line ${line} 🌉\n`).join('');

for (const downloads of ['redirect', 'direct'] as const) {
  test(`a ${downloads} download gives text as text and the rest as base64`, async () => {
    await using sp = await startSharePoint();
    sp.behaviour.downloads = downloads;
    const text = sp.tenant.myDrive.save('a.md', 'Grüße');
    sp.tenant.myDrive.save('a.bin', Uint8Array.of(0, 255, 128));

    assert.deepEqual(await sp.call('download_file', { path: 'a.md' }), {
      driveId: 'me',
      itemId: null,
      path: 'a.md',
      id: text.id,
      name: 'a.md',
      mimeType: 'application/octet-stream',
      size: 7,
      encoding: 'utf8',
      content: 'Grüße',
      note: null,
    });
    const { encoding, content } = await sp.call('download_file', { path: 'a.bin' });
    assert.deepEqual([encoding, content], ['base64', 'AP+A']);
  });

  test(`a ${downloads} download stops at the limit, whatever size is listed`, async () => {
    await using sp = await startSharePoint();
    sp.behaviour.downloads = downloads;
    sp.tenant.myDrive.save('fits.bin', new Uint8Array(LIMIT));
    const big = sp.tenant.myDrive.save('big.pdf', new Uint8Array(LIMIT + 1));
    const refusal = /5,242,880 bytes.*sharepoint__read_document/;

    assert.match(await sp.fails('download_file', { path: 'big.pdf' }), refusal);
    assert.equal(sp.requests().length, 1);
    big.claimedSize = 10;
    assert.match(await sp.fails('download_file', { path: 'big.pdf' }), refusal);
    assert.equal((await sp.call('download_file', { path: 'fits.bin' })).size, LIMIT);

    big.claimedSize = 50 * 1024 * 1024 + 1;
    assert.match(await sp.fails('read_document', { path: 'big.pdf' }), /limit of 50 MB/);
  });
}

test('a byte-order mark is honoured, and bytes that are not Unicode are admitted', async () => {
  await using sp = await startSharePoint();
  const marked = '\uFEFFJosé;東京';

  for (const bytes of [
    Buffer.from(marked),
    Buffer.from(marked, 'utf16le'),
    Buffer.from(marked, 'utf16le').swap16(),
  ]) {
    sp.tenant.myDrive.save('a.csv', bytes);
    assert.equal((await sp.call('download_file', { path: 'a.csv' })).content, 'José;東京');
  }
  sp.tenant.myDrive.save('a.csv', Buffer.from('José', 'latin1'));
  assert.match((await sp.call('download_file', { path: 'a.csv' })).note, /older encoding/);
});

test('Word and Excel files read as Markdown, and download_file points there', async () => {
  await using sp = await startSharePoint();
  const driveId = sp.library.id;

  const brief = await sp.call('read_document', { driveId, path: 'Project brief.docx' });
  assert.match(brief.content, /^# Harbour footbridge: project brief\n/);
  assert.match(brief.content, /\| Seabed survey +\| Kenji Mori +\| February +\|/);
  assert.deepEqual([brief.contentTruncated, brief.nextCursor], [false, null]);

  const { content } = await sp.call('read_document', { driveId, path: 'Finance/Budget.xlsx' });
  assert.match(content, /# Costs\n[^]*2026-02-09[^]*\| Swing bearing +\| +\| +\| 215000 +\|[^]*# Funding\n/);

  assert.match(
    (await sp.call('download_file', { driveId, itemId: brief.id })).note,
    /sharepoint__read_document/,
  );
});

test('real slides and PDFs are read, and a scan says that it has no text', needsSamples, async () => {
  await using sp = await startSharePoint();
  const read = (name: string) => {
    sp.tenant.myDrive.save(name, readSample(`documents/${name}`));
    return sp.call('read_document', { path: name });
  };

  assert.match((await read('six-slides.pptx')).content, /Slide 6/);
  assert.match((await read('latex-four-pages.pdf')).content, /Page 4/);
  const scan = await read('images-only.pdf');
  assert.equal(scan.content, null);
  assert.match(scan.note, /scan/i);
});

test('a picture comes as an image block', async () => {
  await using sp = await startSharePoint();
  const png = await sharp({ create: { width: 30, height: 20, channels: 3, background: 'teal' } })
    .png()
    .toBuffer();
  sp.tenant.myDrive.save('pier.png', png);

  const { content, pictures } = await sp.call('read_document', { path: 'pier.png' });
  assert.deepEqual(
    [content, pictures.length, (await sharp(pictures[0].bytes).metadata()).width],
    [null, 1, 30],
  );
});

test('a folder is refused, and a notebook or section points to the OneNote tools', async () => {
  await using sp = await startSharePoint();
  const driveId = sp.site.drives[1]!.id;
  const notebook = { driveId, path: 'Footbridge Notebook' };
  const section = { driveId, path: 'Footbridge Notebook/Site meetings.one' };

  for (const tool of ['read_document', 'download_file']) {
    assert.match(await sp.fails(tool, { path: 'Notes' }), /a folder, not a file.*list_drive_items/);
    assert.match(await sp.fails(tool, notebook), /OneNote tools/);
  }
  assert.match(await sp.fails('read_document', section), /OneNote tools/);
  assert.equal(sp.microsoft.requestsTo('download').length, 0);

  assert.match((await sp.call('download_file', section)).note, /OneNote tools/);
  const { kind, note } = await sp.call('get_drive_item', notebook);
  assert.equal(kind, 'package');
  assert.match(note, /OneNote tools/);
});

test('the parts of a long document join, from one download and one parse', async (t) => {
  await using sp = await startSharePoint();
  const parse = t.mock.method(sp.app.app.workers, 'readDocument');
  sp.tenant.myDrive.save('long.txt', longText);

  const parts = await sp.pages('read_document', { path: 'long.txt' });
  assert.deepEqual(
    parts.map((part) => part.contentTruncated),
    [true, true, false],
  );
  assert.equal(parts.map((part) => part.content).join(''), longText);
  assert.deepEqual([sp.microsoft.requestsTo('download').length, parse.mock.callCount()], [1, 1]);
});

test('a cursor outlives a restart and a save that changes nothing, but not a changed text', async () => {
  await using sp = await startSharePoint();
  sp.tenant.myDrive.save('long.txt', longText);
  const [{ nextCursor: cursor }, second] = await sp.pages('read_document', { path: 'long.txt' });

  const { microsoft, clock, temporaryStore: store } = sp.app;
  await using restarted = await startApp({ microsoft, clock, store });
  assert.equal((await restarted.call('sharepoint__read_document', { cursor })).content, second.content);

  sp.tenant.myDrive.save('long.txt', longText);
  assert.equal((await sp.call('read_document', { cursor })).content, second.content);

  sp.tenant.myDrive.save('long.txt', longText.replace('Line 0', 'Line X'));
  assert.match(await sp.fails('read_document', { cursor }), /has changed.*without a cursor/);
  assert.match((await sp.call('read_document', { path: 'long.txt' })).content, /^Line X/);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MB } from '../../src/core/limits.ts';
import { documentType } from '../../src/documents/file-type.ts';
import { needsSamples, readSample } from '../support/samples.ts';
import { docx, pdf, pdfText } from './files.ts';
import { markdownOf, read, whyUnreadable } from './reading.ts';

test('the name decides the type, and failing that the media type', () => {
  for (const [name, mimeType, type] of [
    ['Report.DOCX', 'application/octet-stream', 'docx'],
    ['export.csv', 'application/vnd.ms-excel', 'text'],
    ['Minutes 3.4', 'Application/PDF; x=y', 'pdf'],
    [null, 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet', 'xlsx'],
    [null, 'application/ld+json', 'text'],
    [null, 'image/png', 'picture'],
    ['Quick Notes.one', null, 'onenote'],
    ['pdf', null, 'unknown'],
  ] as const) {
    assert.equal(documentType(name, mimeType), type);
  }
});

test('text is read as it is, in the encoding of its byte-order mark', async () => {
  const text = 'Zoë;東京\r\n*1*;😀';
  const utf16 = () => Buffer.from(`\uFEFF${text}`, 'utf16le');
  for (const bytes of [Buffer.from(text), Buffer.from(`\uFEFF${text}`), utf16(), utf16().swap16()]) {
    assert.deepEqual(await read('a.csv', bytes), { kind: 'text', markdown: text, note: null });
  }
  assert.match((await read('a.txt', Buffer.from('Zoë', 'latin1'))).note ?? '', /UTF-8/);
});

test('what a file holds counts for more than its name', async () => {
  for (const name of [null, 'a.docx', 'a.png']) {
    assert.deepEqual(await read(name, pdf([pdfText('Hello')])), {
      kind: 'text',
      markdown: '## Page 1\n\nHello',
      note: null,
    });
  }
  assert.equal(await markdownOf('cars.csv', Buffer.from('BMW,3')), 'BMW,3');
  assert.match((await read('build.gradle', Buffer.from('plugins {}'))).note ?? '', /read as plain text/);
});

test('protected, old, unknown, empty and damaged files say what they are', async () => {
  const compound = (stream: string) =>
    Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.from(`${stream}\0`, 'utf16le')]);
  const key = `<${'ab'.repeat(32)}>`;
  const locked = pdf([pdfText('x')], {
    trailer: `/Encrypt<</Filter/Standard/V 1/R 2/P -1/O${key}/U${key}>>/ID[${key}${key}]`,
  });
  assert.match(await whyUnreadable('a.pdf', locked), /protected by a password/);
  assert.match(await whyUnreadable('a.xlsx', compound('EncryptedPackage')), /protected by a password/);
  assert.match(await whyUnreadable('a.doc', compound('WordDocument')), /Word 97-2003.*Save it as \.docx/);
  assert.match(await whyUnreadable('renamed.xlsx', compound('Workbook')), /Excel 97-2003/);
  assert.match(
    await whyUnreadable('mail.msg', compound('__properties')),
    /a \.msg file.*not an Outlook message/,
  );
  assert.match(
    await whyUnreadable('talk.mp3', Buffer.alloc(1200), 'audio/mpeg'),
    /a \.mp3 file \(audio\/mpeg, 1,200 bytes\)/,
  );
  assert.match(await whyUnreadable('Notes.one', Buffer.from('x')), /OneNote tools/);
  assert.equal(await whyUnreadable('a.docx', Buffer.alloc(0)), 'The file is empty.');
  for (const name of ['a.docx', 'a.xlsx', 'a.pptx', 'a.pdf', 'a.png']) {
    for (const bytes of [Buffer.from('secret'), docx('secret').subarray(0, 200)]) {
      const note = await whyUnreadable(name, bytes);
      assert.ok(note.includes('damaged') && !note.includes('secret'));
    }
  }
});

test('a file past 50 MB is refused', async () => {
  await assert.rejects(read('a.txt', Buffer.alloc(50 * MB + 1)), { code: 'too_large', message: /50 MB/ });
});

test('nesting past 200 levels is refused', async () => {
  // The document, its body, a paragraph, a run and its text are five levels.
  const nested = (levels: number) =>
    docx(
      `<w:p>${'<w:ins>'.repeat(levels - 5)}<w:r><w:t>Deep</w:t></w:r>${'</w:ins>'.repeat(levels - 5)}</w:p>`,
    );
  assert.equal(await markdownOf('a.docx', nested(200)), 'Deep');
  for (const levels of [201, 50_000]) {
    await assert.rejects(read('a.docx', nested(levels)), { code: 'too_large', message: /200 levels/ });
  }
});

test('a paragraph of more than 400,000 elements is refused', async () => {
  await assert.rejects(read('a.docx', docx(`<w:p>${'<w:r/>'.repeat(399_998)}</w:p>`)), {
    code: 'too_large',
    message: /400,000 elements/,
  });
});

for (const [name, expected] of Object.entries({
  'paper.docx': /^# AutoGen: Enabling Next-Gen LLM Applications[^]*\n# Abstract[^]*\[Picture/,
  'table.docx': /^Above\n\n\| Top left \| Top right \|\n.*\n\| Bottom left \| Bottom right \|\n\nBelow$/,
  'footnotes.docx': /^Ouch\[\^1\]\.\[\^2\]\n\n\[\^1\]: A tachyon walks into a bar\.\n\n\[\^2\]: Fin\.$/,
  'two-sheets.xlsx': /^## Sheet1[^]*Alpha[^]*6ff4173b-42a5-4784-9b19-f49caff4d93d[^]*\n## [^]*ColA/,
  'six-slides.pptx':
    /Slide 3: A table to test parsing:\n\n\| ColA[^]*Slide 4[^]*\| 2003 \|[^]*Slide 5[^]*nested shape[^]*Slide 6[^]*\[Picture/,
  'google-docs.pdf': /Beautiful is better than ugly\./,
  'latex-four-pages.pdf': /^## Page 1\n\nHello, here is some text without a meaning\.[^]*## Page 4/,
})) {
  test(`the sample ${name} is read`, needsSamples, async () => {
    assert.match(await markdownOf(name, readSample(`documents/${name}`)), expected);
  });
}

test('the sample images-only.pdf is called scanned', needsSamples, async () => {
  assert.match(await whyUnreadable('a.pdf', readSample('documents/images-only.pdf')), /6 pages are pictures/);
});

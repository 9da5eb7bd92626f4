import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MB } from '../../src/core/limits.ts';
import { documentType } from '../../src/documents/file-type.ts';
import { needsSamples, readSample } from '../support/samples.ts';
import { docx, markdownOf, pdf, pdfScan, pdfText, read, whyUnreadable } from './files.ts';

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

test('a PDF comes by page, and names the pages that are scans', async () => {
  const file = pdf([pdfText('# of days'), pdfScan, `${pdfScan} ${pdfText('3')}`, pdfText('End'), '']);
  const scan = '[No text: scanned, a picture or blank]';
  assert.deepEqual(await read('a.pdf', file), {
    kind: 'text',
    markdown: [
      '## Page 1',
      '\\# of days',
      '## Page 2',
      scan,
      '## Page 3',
      '3',
      scan,
      '## Page 4',
      'End',
      '## Page 5',
      scan,
    ].join('\n\n'),
    note: 'No text could be extracted from pages 2-3, 5 of 5: scanned, pictures or blank.',
  });
});

test('a scanned PDF says so, and what little text it has', async () => {
  assert.match(
    await whyUnreadable('a.pdf', pdf([pdfScan, pdfScan])),
    /2 pages are pictures \(scanned\).*OCR\) on it to read it\.$/,
  );
  assert.match(
    await whyUnreadable('a.pdf', pdf([`${pdfScan} ${pdfText('Floor plan')}`])),
    /scanned.*"Floor plan"/,
  );
});

test("a PDF form's answers are read", async () => {
  const file = pdf([pdfText('Name:')], {
    catalog: '/AcroForm<</Fields[3 0 R]>>',
    page: '/Annots[3 0 R]',
    objects: '3 0 obj <</Type/Annot/Subtype/Widget/FT/Tx/T(name)/V(Ada)/Rect[0 0 9 9]/P 10 0 R>> endobj',
  });
  assert.match(await markdownOf('a.pdf', file), /## Form fields\n\n- name: Ada$/);
});

test('Japanese in a PDF that embeds no font is read', async () => {
  const font = `/Subtype/Type0/BaseFont/HeiseiMin-W3/Encoding/90ms-RKSJ-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0
    /BaseFont/HeiseiMin-W3/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>/FontDescriptor<</FontName/HeiseiMin-W3/Flags 6>>>>]`;
  assert.equal(
    await markdownOf('a.pdf', pdf(['BT /F 12 Tf 20 700 Td <938C8B9E> Tj ET'], { font })),
    '## Page 1\n\n東京',
  );
});

test("a PDF's table cells are parted by tabs, and its comments are read", async () => {
  const file = pdf(['BT /F 12 Tf 20 700 Td (Brass nuts) Tj 200 0 Td (3.50) Tj ET'], {
    page: '/Annots[<</Type/Annot/Subtype/FreeText/Contents(Too dear)/Rect[0 0 9 9]>>]',
  });
  assert.equal(await markdownOf('a.pdf', file), '## Page 1\n\nBrass nuts\t3.50\n\n[Comment: Too dear]');
});

test('a raised digit in a PDF does not join the number before it', async () => {
  const file = pdf(['BT /F 12 Tf 20 700 Td (10) Tj /F 7 Tf 13.4 4 Td (3) Tj ET']);
  assert.equal(await markdownOf('a.pdf', file), '## Page 1\n\n10^3');
});

test('a PDF whose font does not name its letters says that it is garbled', async () => {
  const font = '/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[97/uniE001/uniE002/uniE003]>>';
  assert.match((await read('a.pdf', pdf([pdfText('abc')], { font }))).note ?? '', /page 1 is garbled/);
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
  assert.match(await whyUnreadable('mail.msg', compound('__properties')), /a \.msg file.*Only Word/);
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

test('a zip that unpacks past 250 MB is refused, whatever its headers say', async () => {
  const honest = docx('', { 'word/padding.xml': Buffer.alloc(251 * MB) });
  const lying = Buffer.from(honest);
  const size = Buffer.alloc(4);
  size.writeUInt32LE(251 * MB);
  for (let at; (at = lying.indexOf(size)) >= 0;) lying.writeUInt32LE(100, at);
  assert.notDeepEqual(lying, honest);
  for (const bytes of [honest, lying])
    await assert.rejects(read('a.docx', bytes), { code: 'too_large', message: /250 MB/ });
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

test('a Word document of more than 400,000 elements is refused', async () => {
  await assert.rejects(read('a.docx', docx('<w:p/>'.repeat(399_999))), {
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

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MB } from '../../src/core/limits.ts';
import { Workers } from '../../src/workers/workers.ts';
import { startSharePoint } from '../sharepoint/support.ts';
import { TestClock } from '../support/clock.ts';
import { docx, pdf, pdfText, pptx, relationships } from './files.ts';
import { read } from './reading.ts';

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

test('a file that needs more than 400 MB is refused by name, and the next one is read', async (context) => {
  const workers = new Workers(new TestClock());
  context.after(() => workers.close());
  const readSlides = (bytes: Uint8Array) => workers.readDocument({ name: 'a.pptx', mimeType: null, bytes });
  // Each slide has a layout of its own, and layouts are kept.
  const layouts = Array.from({ length: 9 }, (_, at) => [
    [`ppt/slides/_rels/slide${at}.xml.rels`, relationships({ l: `slideLayout ../${at}.xml` })],
    [`ppt/${at}.xml`, '<a/>'.repeat(399_000)],
  ]);
  const huge = pptx(
    layouts.map(() => ''),
    Object.fromEntries(layouts.flat()),
  );
  await assert.rejects(readSlides(huge), { code: 'too_large', message: /limit of 400 MB/ });
  assert.equal((await readSlides(pptx(['']))).kind, 'paged');
});

test('a PDF too long for one reading says where it stopped, also to find, and pages reaches the rest', async () => {
  await using sp = await startSharePoint();
  const readLong = (request = {}) => sp.call('read_document', { path: 'long.pdf', ...request });
  // Comments count as text, and are much quicker to read than letters on the page.
  const objects = `3 0 obj <</Type/Annot/Subtype/Text/Rect[0 0 9 9]/Contents(${'long '.repeat(6000)})>> endobj`;
  const texts = [...Array(29).fill(pdfText('Clause')), pdfText('Signature')];
  sp.tenant.myDrive.save('long.pdf', pdf(texts, { page: `/Annots[${'3 0 R '.repeat(5)}]`, objects }));
  const stopped = /pages from 28 on were not read\. Pass pages: "28-"/;

  const first = await readLong();
  assert.equal(first.outline.pageCount, 30);
  assert.match(first.note, stopped);
  for (const asImages of [false, true])
    assert.match((await readLong({ find: 'signature', asImages })).note, stopped);
  assert.match((await readLong({ find: 'signature', pages: '28-' })).content, /^## Page 30\n\nSignature/);
});

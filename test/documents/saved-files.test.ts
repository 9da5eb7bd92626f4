import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { zip } from './files.ts';
import { markdownOf, read, whyUnreadable } from './reading.ts';

const fixture = (name: string) => readFileSync(new URL(`../fixtures/documents/${name}`, import.meta.url));

for (const [name, expected] of Object.entries({
  'word-row-starts-late.docx': '| May | 310 | 45 |\n|  | 280 | 920 |',
  'word-hidden-text.docx': 'The deposit is 15 percent of the price.\n\nDelivery takes six weeks.',
  'word-struck-text.docx': 'on the ~~first~~ tenth of the month.\n\n~~Pets are allowed.~~',
  'word-dropdown-answer.docx': 'Decision: Refused',
  'word-symbol-font.docx': 'Add 50 μg of the dye; the resistor is 10 kΩ.',
  'word-comment-author.docx': 'Ines Varga: Too short for us.',
  'excel-red-negative.xlsx': '| Station | -2,310.75 |',
  'excel-struck-cell.xlsx': '| ~~Lindqvist~~ | ~~4~~ |',
  'excel-superscript.xlsx': '| 4 x 10<sup>6</sup> |',
  'excel-merged-cells.xlsx': '| Studio | Booked | ← | ← |\n| 3 | Loft | Booked |  |  |',
  'excel-days-elapsed.xlsx': '| 3 days 6 hours |',
  'mail-encoded.eml':
    '# Café opening\n\n- From: Ines (ines@example.com)\n- To: tom@example.com\n\nThe café opens on 12 May.',
  'site-page.aspx': '## Leave\n\nStaff get **27** days a year.',
})) {
  test(`${name} reads as it is shown`, async () => {
    const markdown = await markdownOf(name, fixture(name));
    assert.ok(markdown.includes(expected), markdown);
  });
}

test('text in a code page names the encoding argument, and is right with it', async () => {
  const file = fixture('windows-encoding.csv');
  assert.match((await read('a.csv', file)).note ?? '', /with encoding, such as windows-1252/);
  assert.deepEqual(await read('a.csv', file, null, { encoding: 'windows-1252' }), {
    kind: 'text',
    markdown: 'Name;Ort;Betrag\r\nJürgen Weiß;Köln;1.250,50 €\r\nZoë Lefèvre;Besançon;80,00 £\r\n',
    note: null,
  });
  const japanese = await read('a.txt', Buffer.from('938c8b9e', 'hex'), null, { encoding: 'shift_jis' });
  assert.deepEqual(japanese, { kind: 'text', markdown: '東京', note: null });
});

test("a mail's HTML is preferred to its plain text, and its attachments are named", async () => {
  const mail = `Subject: Quote\nContent-Type: multipart/mixed; boundary=a\n\n--a\nContent-Type: multipart/alternative; boundary=b\n
--b\nContent-Type: text/plain\n\n90 80\n--b\nContent-Type: text/html; charset=windows-1252\nContent-Transfer-Encoding: quoted-printable\n
<style>p{}</style><p><s>90</s> 80 =80</p>\n--b--\n--a\nContent-Disposition: attachment; filename=plan.pdf\nContent-Type: application/pdf\n\nx\n--a--`;
  assert.deepEqual(await read(null, Buffer.from(mail), 'message/rfc822'), {
    kind: 'text',
    markdown: '# Quote\n\n- Attachments: plan.pdf\n\n~~90~~ 80 €',
    note: 'Its attachments are named, not read. Save one as a file of its own to read it.',
  });
});

test('markup is never passed off as text, whatever the file is called', async () => {
  for (const name of ['a.rtf', 'a.doc', 'a.txt']) {
    assert.match(await whyUnreadable(name, fixture('rtf-markup.rtf')), /Rich Text.*Save it as \.docx or PDF/);
  }
  assert.match(await whyUnreadable('a.ods', zip({ mimetype: 'x' })), /OpenDocument.*Save it as \.xlsx/);
  assert.match(await whyUnreadable('a.aspx', Buffer.from('<%@ Page %>')), /site page.*browser/);
  for (const name of ['a.html', 'export.xls']) {
    assert.equal(
      await markdownOf(name, Buffer.from('<html><script>x()</script><p>a &amp; <b>b</b>')),
      'a & **b**',
    );
  }
});

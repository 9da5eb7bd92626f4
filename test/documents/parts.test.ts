import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startSharePoint } from '../sharepoint/support.ts';
import { startApp } from '../support/app.ts';
import { docx, pdf, pdfText, pptx, xlsx } from './files.ts';

const many = <T>(count: number, make: (number: number) => T) =>
  Array.from({ length: count }, (_, at) => make(at + 1));
const row = (...texts: string[]) =>
  `<row>${texts.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join('')}</row>`;
const orders = many(3000, (number) => row(`Order ${number}`, number % 1000 ? 'Oslo' : 'Köln', '2,310.75'));
const workbook = xlsx({
  Orders: row('Report') + row('Order', 'City', 'Sum') + orders.join(''),
  "Tom's 2026": row('City', 'Rate') + row('Köln', '19'),
});
const HEADER = '## Orders\n\n|  | A | B | C |\n| --- | --- | --- | --- |\n';
const HEADER_ROW = '| 2 | Order | City | Sum |\n';
const SHEETS = [
  { name: 'Orders', rows: 3002, columns: 3 },
  { name: "Tom's 2026", rows: 2, columns: 2 },
];

const sp = await startSharePoint();
after(() => sp[Symbol.asyncDispose]());
const { myDrive } = sp.tenant;
myDrive.save('a.xlsx', workbook);
myDrive.save('a.pdf', pdf(many(5, (number) => pdfText(number % 2 ? 'Odd one' : 'Even one'))));
myDrive.save(
  'a.pptx',
  pptx(
    many(
      4,
      (number) => `<p:sp><a:p><a:r><a:t>Point ${number} ${'and '.repeat(4000)}</a:t></a:r></a:p></p:sp>`,
    ),
  ),
);
myDrive.save(
  'a.csv',
  `Export;;\r\nId;Size;Remark\r\n${many(4000, (number) => `${number};5" pipe;"one\r\nlot ${number}"\r\n`).join('')}`,
);
const read = (path: string, request = {}) => sp.call('read_document', { path, ...request });

test('a workbook says first what it has, repeats its header row in every part, and is fetched and parsed once', async (t) => {
  const parse = t.mock.method(sp.app.app.workers, 'readDocument');
  const [first, ...later] = await sp.pages('read_document', { path: 'a.xlsx' });

  assert.deepEqual(first.outline, { pageCount: null, sheets: SHEETS });
  assert.match(first.note, /sheet, range and find/);
  assert.equal(later.length, 2);
  for (const part of later) {
    assert.ok(part.content.startsWith(HEADER + HEADER_ROW) && part.content.length <= 40_000);
    assert.equal(part.outline, undefined);
  }
  const whole = [first, ...later].map(({ content }) => content).join('');
  assert.deepEqual(
    whole.match(/Order \d+/g),
    many(3000, (number) => `Order ${number}`),
  );
  assert.match(whole, /\|\n\n## Tom's 2026\n/);

  await read('a.xlsx', { sheet: 2 });
  assert.deepEqual([sp.microsoft.requestsTo('download').length, parse.mock.callCount()], [1, 1]);
});

test('sheet, range and find go straight to rows, under their header', async () => {
  const rates = "## Tom's 2026\n\n|  | A | B |\n| --- | --- | --- |\n| 1 | City | Rate |\n| 2 | Köln | 19 |";
  for (const request of [
    { sheet: " tom's 2026" },
    { range: "'Tom''s 2026'!$a$2:$b$9" },
    { sheet: '2', find: 'KÖLN' },
  ]) {
    assert.equal((await read('a.xlsx', request)).content, rates);
  }
  const range = await read('a.xlsx', { range: 'B1002:A1001' });
  assert.equal(
    range.content,
    '## Orders\n\n|  | A | B |\n| --- | --- | --- |\n| 2 | Order | City |\n| 1001 | Order 999 | Oslo |\n| 1002 | Order 1000 | Köln |',
  );
  assert.match(range.note, /from the sheet "Orders"/);

  const found = await read('a.xlsx', { find: 'köln' });
  const rows = many(3, (number) => `| ${number}002 | Order ${number}000 | Köln | 2,310.75 |\n`);
  assert.deepEqual(
    [found.content, found.note],
    [`${HEADER}${HEADER_ROW}${rows.join('')}\n${rates}`, 'The text is in 4 rows.'],
  );
  assert.match((await read('a.xlsx', { find: '2310.75' })).note, /in 3000 rows/);
  assert.match((await read('a.xlsx', { find: '3001' })).note, /in 0 rows/);
  assert.match((await read('a.xlsx', { range: 'X:Z' })).content, /nothing in this range/);
});

test('pages and find choose pages and slides, and asImages draws the same choice', async () => {
  const chosen = await read('a.pdf', { pages: '4-9, 1' });
  assert.deepEqual(chosen.content.match(/Page \d/g), ['Page 1', 'Page 4', 'Page 5']);
  assert.deepEqual(chosen.outline, { pageCount: 5, sheets: null });
  const found = await read('a.pdf', { find: 'even  ONE' });
  assert.deepEqual(
    [found.content.match(/Page \d/g), found.note],
    [['Page 2', 'Page 4'], 'The text is on 2 of 5 pages: 2, 4.'],
  );
  const drawn = await read('a.pdf', { find: 'even', asImages: true });
  assert.deepEqual([drawn.content, drawn.pictures.length, drawn.nextCursor], [null, 2, null]);
  const all = await sp.pages('read_document', { path: 'a.pdf', asImages: true });
  assert.equal(all.flatMap(({ pictures }) => pictures).length, 5);

  assert.match((await read('a.pptx', { pages: 3 })).content, /^## Slide 3\n\nPoint 3 [^#]*$/);
  const parts = await sp.pages('read_document', { path: 'a.pptx' });
  assert.deepEqual(
    parts.map(({ content }) => content.match(/Slide \d/g).join()),
    ['Slide 1,Slide 2', 'Slide 3,Slide 4'],
  );
});

test('find gives whole CSV rows and Word lines under their headers, and a later part names its header', async () => {
  assert.equal(
    (await read('a.csv', { find: 'lot 3999' })).content,
    'Id;Size;Remark\n3999;5" pipe;"one\r\nlot 3999"\n',
  );
  assert.match((await sp.pages('read_document', { path: 'a.csv' }))[1].note, /header row: Id;Size;Remark$/);

  const line = (text: string, style = '') =>
    `<w:p><w:pPr><w:pStyle w:val="${style}"/></w:pPr><w:r><w:t>${text}</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>!</w:t></w:r></w:p>`;
  const table = ['Who', 'Ines', 'Tom’s'].map((text) => `<w:tr><w:tc>${line(text)}</w:tc></w:tr>`);
  myDrive.save('a.docx', docx(`${line('Staff', 'Heading1')}<w:tbl>${table.join('')}</w:tbl>`));
  assert.match(
    (await read('a.docx', { find: "tom's!" })).content,
    /^# Staff.*\n\n\| Who.*\n\| --- \|\n\| Tom’s.*\n$/,
  );
});

test('find gives the clause under a heading that matches, and says what to try when nothing does', async () => {
  const filler = many(30, (number) => `Clause ${number}`);
  const clauses = ['# Termination', '## Notice', 'Ninety days.', '# Law', 'Dutch.', '**Fees**', ...filler];
  myDrive.save('contract.md', Buffer.from(clauses.join('\n\n')));
  const lines = async (find: string) => (await read('contract.md', { find })).content.trim().split(/\n+/);

  assert.deepEqual(await lines('termination'), ['# Termination', '## Notice', 'Ninety days.']);
  assert.deepEqual(await lines('law'), ['# Law', 'Dutch.']);
  assert.deepEqual(await lines('fees'), ['# Law', '**Fees**', ...filler.slice(0, 20)]);
  assert.match((await read('contract.md', { find: 'fees' })).note, /in 1 line\. A heading .* up to 20/);
  assert.match((await read('contract.md', { find: 'notice days' })).note, /in 0 lines.*try one word/);
});

test('a request that cannot be met says what there is', async () => {
  for (const [path, request, message] of [
    ['a.xlsx', { sheet: 'Costs' }, /no sheet of that name.*"Orders", "Tom's 2026"/],
    ['a.xlsx', { range: 'first ten' }, /like A1:F200/],
    ['a.xlsx', { pages: '2' }, /pages does not apply to a workbook.*sheet or range or find/],
    ['a.pdf', { pages: '6' }, /only 5 pages/],
    ['a.pdf', { pages: '6', asImages: true }, /only 5 pages/],
    ['a.pdf', { pages: '0' }, /Count from 1/],
    ['a.pptx', { asImages: true }, /asImages does not apply to slides/],
    ['a.csv', { encoding: 'ansi' }, /WHATWG label/],
  ] as const) {
    assert.match(await sp.fails('read_document', { path, ...request }), message);
  }
});

test('get_attachment takes the same arguments, and spends no request on a later part', async () => {
  const body = '<object data="name:book" data-attachment="a.xlsx" type="application/octet-stream" />';
  const resources = { book: { mimeType: 'application/octet-stream', bytes: workbook } };
  await using app = await startApp({ account: { 'Work/Notes': [{ title: 'Files', body, resources }] } });
  const pageId = 'Work/Notes/Files';
  const [{ id: resourceId }] = (await app.call('get_page_content', { pageId })).resources;

  const first = await app.call('get_attachment', { pageId, resourceId, range: '100:3000' });
  assert.deepEqual(first.outline.sheets, SHEETS);
  assert.ok(first.content.startsWith(`${HEADER}${HEADER_ROW}| 100 |`));
  const spent = app.microsoft.requestsTo('onenote').length;
  assert.ok(
    (await app.call('get_attachment', { cursor: first.nextCursor })).content.startsWith(HEADER + HEADER_ROW),
  );
  assert.equal(app.microsoft.requestsTo('onenote').length, spent);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NumberFormat } from '../../src/documents/office/number-format.ts';
import { documentText } from '../../src/documents/read.ts';
import { relationships, xlsx, zip } from './files.ts';
import { markdownOf, read } from './reading.ts';

test('Excel: sheet names, dates, errors and empty cells keep their places', async () => {
  const words = (at: string, text: string) => `<c r="${at}" t="inlineStr"><is><t>${text}</t></is></c>`;
  const file = xlsx({
    'Q1 &amp; Q2': `<row r="2">${words('B2', 'When')}${words('D2', 'a|b\nc')}${words('AB2', '007')}</row>
      <row r="3"><c r="B3" s="1"><v>46023</v></c><c r="D3"><f>0.1+0.2</f><v>0.30000000000000004</v></c></row>
      <row r="9"><c r="B9" s="2"><v>46023.604166666664</v></c><c r="D9" t="e"><v>#DIV/0!</v></c><c r="AB9" t="b"><v>0</v></c></row>
      <row r="10"><c r="B10" s="3"><v>0.375</v></c><c r="AB10"><v>0</v></c></row>`,
    Spare: '',
  });
  assert.equal(
    await markdownOf('b.xlsx', file),
    `## Q1 & Q2

|  | B | C | D | AB |
| --- | --- | --- | --- | --- |
| 2 | When |  | a\\|b<br>c | 007 |
| 3 | 2026-01-01 |  | 0.3 |  |
| 9 | 2026-01-01 14:30 |  | #DIV/0! | FALSE |
| 10 | 9:00 |  |  | 0 |

## Spare

(empty sheet)`,
  );
});

test('Excel: a formula that was never calculated is shown as the formula', async () => {
  const file = xlsx({
    S: '<row r="1"><c r="A1"><v>2</v></c><c r="B1"><f>A1*2</f><v></v></c><c r="C1"><f>B1&amp;"x"</f></c></row>',
  });
  assert.match(await markdownOf('f.xlsx', file), /\| 1 \| 2 \| =A1\*2 \| =B1&"x" \|/);
});

test('Excel: numbers are shown in their formats', async () => {
  const shown: [pattern: string, value: number, text: string][] = [
    ['0.0%', 0.256, '25.6%'],
    ['[$€-407]#,##0.00', 1234.5, '€1,234.50'],
    ['00000', 501, '00501'],
    ['[h]:mm', 400, '9600:00'],
    ['dd/mm/yy', 0, '1904-01-01'],
    [';;;', 5, '5 (hidden)'],
    ['[nonsense', 7, '7'],
    ['0', 2.4, '2'],
  ];
  const each = (write: (pattern: string, value: number, at: number) => string) =>
    shown.map(([pattern, value], at) => write(pattern, value, at)).join('');
  const file = xlsx(
    { S: `<row>${each((_, value, at) => `<c s="${at}"><v>${value}</v></c>`)}</row>` },
    {
      'xl/workbook.xml': '<x:workbook><x:workbookPr date1904="1"/><x:sheet name="S" r:id="s0"/></x:workbook>',
      'xl/styles.xml': `<styleSheet><numFmts>${each((pattern, _, at) => `<numFmt numFmtId="${200 + at}" formatCode="${pattern}"/>`)}</numFmts>
        <cellXfs>${each((_, __, at) => `<xf numFmtId="${200 + at}"/>`)}</cellXfs></styleSheet>`,
    },
  );
  const reading = await read('f.xlsx', file);
  assert.ok(reading.kind === 'text');
  assert.equal(reading.markdown.split('\n').at(-1), `| 1 | ${shown.map(([, , text]) => text).join(' | ')} |`);
  assert.equal(reading.note, 'Numbers are rounded as the workbook shows them.');
});

test('Excel: shared text, links, comments, hidden cells, chart sheets and a stray cell in the far corner', async () => {
  const file = zip({
    'xl/workbook.xml':
      '<workbook><sheet name="S" state="hidden" r:id="s"/><sheet name="C" r:id="c"/></workbook>',
    'xl/_rels/workbook.xml.rels': relationships({
      s: 'worksheet s.xml',
      c: 'chartsheet c.xml',
      t: 'sharedStrings t.xml',
    }),
    'xl/t.xml':
      '<sst><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si><si><t>*a*_x000A_b</t></si></sst>',
    'xl/s.xml': `<worksheet><cols><col min="2" max="2" hidden="1"/></cols><sheetData>
      <row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>
      <row r="1048576" hidden="1"><c r="XFD1048576"><v>1</v></c></row></sheetData><hyperlink ref="A1" r:id="l"/></worksheet>`,
    'xl/_rels/s.xml.rels': relationships({ l: 'hyperlink https://example.org/', n: 'comments n.xml' }),
    'xl/n.xml': '<comments><comment ref="A1"><text><r><t>Sure?</t></r></text></comment></comments>',
    'xl/c.xml': '<chartsheet/>',
    'xl/_rels/c.xml.rels': relationships({ d: 'drawing d.xml' }),
    'xl/d.xml': '<xdr:graphicFrame><c:chart r:id="g"/></xdr:graphicFrame>',
    'xl/_rels/d.xml.rels': relationships({ g: 'chart g.xml' }),
    'xl/g.xml': `<c:chart><c:ser><c:cat><c:formatCode>d/m/yy</c:formatCode><c:pt idx="0">46023</c:pt></c:cat>
      <c:val><c:pt idx="0">3</c:pt></c:val></c:ser></c:chart>`,
  });
  assert.deepEqual((await markdownOf('s.xlsx', file)).split(/\n+/), [
    '## S (hidden)',
    '|  | A | B (hidden) | XFD |',
    '| --- | --- | --- | --- |',
    '| 1 | [東京](https://example.org/) | \\*a\\*<br>b |  |',
    '| 1048576 (hidden) |  |  | 1 |',
    '### Comments',
    'A1: Sure?',
    '## C',
    '### Charts and SmartArt',
    'Chart',
    '|  | Series 1 |',
    '| --- | --- |',
    '| 2026-01-01 | 3 |',
  ]);
});

test('Excel: a format hides no sign, scale or whole day', () => {
  const shown: [pattern: string, value: number, text: string][] = [
    ['#,##0.00;[Red]#,##0.00', -2310.75, '-2,310.75'],
    ['[Red][<0]0.0;0.0', -2, '-2.0'],
    ['0%;[Color10]0%', -0.25, '-25%'],
    ['0" (kg)";[Red]0" (kg)"', -3, '-3 (kg)'],
    ['0.0E+00;[Red]0.0E+00', -0.012, '-1.2E-02'],
    ['#,##0;(#,##0)', -5, '(5)'],
    ['0;;0', -5, '-5 (hidden)'],
    ['"Yes";;"No"', 0, 'No (0)'],
    ['General" kg"', 2.5, '2.5 kg'],
    ['#,##0,', 1_234_567, '1,235 (1234567)'],
    ['0.0,,"M"', 1_234_567, '1.2M'],
    ['d "days" h "hours"', 45.25, '45 days 6 hours'],
    ['dd:hh:mm', 0.5, '00:12:00'],
    ['[h]:mm', -1.5, '-36:00'],
    ['h:mm', 1.25, '6:00 (30:00:00 in all)'],
    ['h:mm', 46_023.25, '6:00'],
    ['yy "years" m "months"', 800, '02 years 3 months'],
    ['dddd', 2, 'Monday'],
    ['d mmm', 46_023, '2026-01-01'],
    ['d/m/yy h:mm', 0.375, '09:00'],
  ];
  for (const [pattern, value, text] of shown)
    assert.equal(new NumberFormat(pattern).show(value), text, pattern);
});

const inline = (text: string, attributes = '') =>
  `<c t="inlineStr" ${attributes}><is><t>${text}</t></is></c>`;
const linesOf = async (file: Uint8Array) => (await markdownOf('a.xlsx', file)).split(/\n+/).slice(3);
const withSheet = (xml: string, parts = {}) =>
  xlsx({ S: '' }, { 'xl/worksheets/sheet0.xml': `<worksheet>${xml}</worksheet>`, ...parts });

test("Excel: a cell's font and its runs' fonts strike, raise and turn letters into signs", async () => {
  const fonts = ['', '<strike/>', '<name val="Wingdings"/>', '<strike val="0"/>'];
  const rich = (style: number, properties: string) =>
    `<c t="inlineStr" s="${style}"><is><r><t>5 </t></r><r><rPr>${properties}</rPr><t>m</t></r></is></c>`;
  const file = xlsx(
    {
      S: `<row><c s="1"><v>4</v></c>${inline('ü', 's="2"')}${inline('live', 's="3"')}${rich(0, '<rFont val="Symbol"/>')}${rich(1, '')}${rich(0, '<vertAlign val="subscript"/>')}</row>`,
    },
    {
      'xl/styles.xml': `<styleSheet><fonts>${fonts.map((font) => `<font>${font}</font>`).join('')}</fonts>
        <cellXfs>${fonts.map((_, at) => `<xf fontId="${at}"/>`).join('')}</cellXfs></styleSheet>`,
    },
  );
  assert.deepEqual(await linesOf(file), ['| 1 | ~~4~~ | ✓ | live | 5 μ | ~~5~~ m | 5 <sub>m</sub> |']);
});

test('Excel: rows are read whatever their prefix, quotation marks, white space and order', async () => {
  const file =
    withSheet(`<x:sheetData>\n<x:row r='7' ht="0">\n  <x:c t='str' r = 'B7'>\n <x:f>A1</x:f> <x:v>a &amp; &#98;</x:v></x:c>\n</x:row>
    <row r="2"/><row r="3"><c r="A3"/><c t="inlineStr"><is><t><![CDATA[1 < 2]]></t></is></c></row></x:sheetData>`);
  assert.deepEqual(await linesOf(file), ['| 3 | 1 < 2 |', '| 7 (hidden) | a & b |']);
});

test('Excel: the cells that a merge covers are marked', async () => {
  const file =
    withSheet(`<sheetData><row>${inline('North')}${inline('stale')}${inline('1')}</row><row>${inline('2', 'r="C2"')}</row>
    <row>${inline('3', 'r="C3"')}</row></sheetData><mergeCells><mergeCell ref="A1:B2"/><mergeCell ref="A3:B3"/></mergeCells>`);
  assert.deepEqual(await linesOf(file), [
    '| 1 | North | ← | 1 |',
    '| 2 | ↑ North | ← | 2 |',
    '| 3 |  |  | 3 |',
  ]);
});

test("Excel: conditional strikes, comments' authors and the answers of controls are given", async () => {
  const file = withSheet(
    `<sheetData><row>${inline('Task')}</row></sheetData><conditionalFormatting sqref="A1:A9">
      <cfRule type="expression" dxfId="0"><formula>$B1="Done"</formula></cfRule><cfRule type="top10" dxfId="1"/></conditionalFormatting>`,
    {
      'xl/styles.xml':
        '<styleSheet><dxfs><dxf><font><strike/></font></dxf><dxf><font><b/></font></dxf></dxfs></styleSheet>',
      'xl/_rels/workbook.xml.rels': relationships({
        s0: 'worksheet worksheets/sheet0.xml',
        s: 'styles styles.xml',
        p: 'person p.xml',
      }),
      'xl/p.xml': '<personList><person id="i" displayName="Ines"/></personList>',
      'xl/worksheets/_rels/sheet0.xml.rels': relationships({
        n: 'comments ../n.xml',
        t: 'threadedComment ../t.xml',
        v: 'vmlDrawing ../v.vml',
      }),
      'xl/n.xml': `<comments><authors><author>tc={1}</author><author>Tom</author></authors>
        <comment ref="A1" authorId="0"><text><t>[Threaded comment]</t></text></comment><comment ref="B2" authorId="1"><text><t>Late</t></text></comment></comments>`,
      'xl/t.xml':
        '<ThreadedComments><threadedComment ref="A1" personId="i"><text>Why?</text></threadedComment></ThreadedComments>',
      'xl/v.vml': `<xml><v:shape><v:textbox><div>Paid</div></v:textbox><x:ClientData ObjectType="Checkbox"><x:Anchor>1, 0, 2, 0</x:Anchor><x:Checked>1</x:Checked></x:ClientData></v:shape>
        <v:shape><x:ClientData ObjectType="Drop"><x:Anchor>0, 0, 4, 0</x:Anchor><x:FmlaRange>$D$1:$D$3</x:FmlaRange><x:Sel>2</x:Sel></x:ClientData></v:shape></xml>`,
    },
  );
  assert.deepEqual((await linesOf(file)).slice(1), [
    '### Conditional formats',
    'A1:A9: struck out where $B1="Done"',
    '### Comments',
    'A1: Ines: Why?',
    'B2: Tom: Late',
    '### Form controls',
    'B3: ☑ Paid',
    'A5: entry 2 of $D$1:$D$3 is chosen',
  ]);
  assert.match((await read('a.xlsx', file)).note ?? '', /^Conditional formats strike out/);
});

test('Excel: a sheet of over 1,000 columns says that range reaches the others', async () => {
  const file = xlsx({ S: `<row>${inline('a').repeat(1000)}${inline('last')}</row>` });
  assert.match((await read('a.xlsx', file)).note ?? '', /first 1000 columns.*range/);
  const rest = await read('a.xlsx', file, null, { range: 'ALM:XFD' });
  assert.deepEqual(rest, {
    kind: 'text',
    markdown: '## S\n\n|  | ALM |\n| --- | --- |\n| 1 | last |',
    note: null,
  });
});

test('Excel: the text for a search has no labels of ours, and stops at its cap', async () => {
  const bytes = xlsx({ Costs: `<row>${inline('Rent')}${inline('a\nb')}</row>`.repeat(9) });
  assert.equal(await documentText({ name: 'a.xlsx', mimeType: null, bytes }, 22), 'Costs\nRent\ta b\nRent');
});

test('Excel: a small file that repeats one long text past 80 MB is refused', async () => {
  const file = withSheet(`<sheetData>${'<row><c t="s"><v>0</v></c></row>'.repeat(3000)}</sheetData>`, {
    'xl/_rels/workbook.xml.rels': relationships({
      s0: 'worksheet worksheets/sheet0.xml',
      t: 'sharedStrings t.xml',
    }),
    'xl/t.xml': `<sst><si><t>${'東'.repeat(30_000)}</t></si></sst>`,
  });
  await assert.rejects(read('a.xlsx', file), { code: 'too_large', message: /80 MB/ });
});

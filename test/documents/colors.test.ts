import assert from 'node:assert/strict';
import { test } from 'node:test';
import { docx, pptx, relationships, wordPart, xlsx } from './files.ts';
import { markdownOf, read } from './reading.ts';

const BOTH_MARKS = /\[red\].*negative.*\[invisible: …\]/;

test('Excel: a red figure and text in the colour of its cell are marked', async () => {
  const [black, red, oldRed, white] = ['theme="1"', 'rgb="FFC00000"', 'indexed="10"', 'theme="0"'].map(
    (color) => `<font><color ${color}/></font>`,
  );
  const words = (style: number, content: string) => `<c s="${style}" t="inlineStr"><is>${content}</is></c>`;
  const number = (style: number, value: number) => `<c s="${style}"><v>${value}</v></c>`;
  const cells = [
    [number(1, 2310.75), '2,310.75 [red]'],
    [number(1, -4), '-4.00'],
    [number(2, 7), '7 [red]'],
    [number(5, 46_023), '2026-01-01'],
    [number(6, 9), '9 [red]'],
    [words(1, '<t>Overdue</t>'), 'Overdue'],
    [number(3, 12), '[invisible: 12]'],
    [words(4, '<t>Heading</t>'), 'Heading'],
    [
      words(0, '<r><rPr><color rgb="FFFFFFFF"/></rPr><t>12</t></r><r><t>15 percent</t></r>'),
      '[invisible: 12]15 percent',
    ],
  ];
  const file = xlsx(
    { S: `<row>${cells.map(([xml]) => xml).join('')}</row>` },
    {
      'xl/styles.xml': `<styleSheet><numFmts><numFmt numFmtId="200" formatCode="[Red]0;[Blue]0"/></numFmts>
        <fonts>${black}${red}${oldRed}${white}</fonts>
        <fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="solid"><fgColor theme="4"/></patternFill></fill></fills>
        <cellXfs><xf/><xf fontId="1" numFmtId="4"/><xf fontId="2"/><xf fontId="3"/><xf fontId="3" fillId="1"/>
        <xf fontId="1" numFmtId="14"/><xf numFmtId="200"/></cellXfs></styleSheet>`,
    },
  );
  const { markdown, note } = await read('a.xlsx', file);
  assert.equal(markdown.split('\n').at(-1), `| 1 | ${cells.map(([, shown]) => shown).join(' | ')} |`);
  assert.match(note, BOTH_MARKS);
});

test('Excel: conditional formats that turn a cell red or invisible are listed', async () => {
  const rule = (id: number) => `<cfRule type="expression" dxfId="${id}"><formula>B1=${id}</formula></cfRule>`;
  const fonts = ['rgb="FF9C0006"', 'theme="0"', 'rgb="FF006100"'].map(
    (color) => `<dxf><font><color ${color}/></font></dxf>`,
  );
  const file = xlsx(
    { S: '' },
    {
      'xl/worksheets/sheet0.xml': `<worksheet><sheetData><row><c><v>5</v></c></row></sheetData>
        <conditionalFormatting sqref="A1">${[0, 1, 2].map(rule).join('')}</conditionalFormatting></worksheet>`,
      'xl/styles.xml': `<styleSheet><dxfs>${fonts.join('')}</dxfs></styleSheet>`,
    },
  );
  const { markdown, note } = await read('a.xlsx', file);
  assert.deepEqual(markdown.match(/^A1: .*/gm), ['A1: red where B1=0', 'A1: invisible where B1=1']);
  assert.match(note, /turn them red/);
});

test('Word: a red figure and invisible text are marked, but not white text on a colour', async () => {
  const run = (text: string, color = 'auto', more = '') =>
    `<w:r><w:rPr><w:color w:val="${color}"/>${more}</w:rPr><w:t>${text}</w:t></w:r>`;
  const line = (runs: string, properties = '') => `<w:p><w:pPr>${properties}</w:pPr>${runs}</w:p>`;
  const navy = '<w:shd w:val="clear" w:fill="1F3864"/>';
  const table = (ofTable: string, ofCell: string) =>
    `<w:tbl><w:tblPr>${ofTable}</w:tblPr><w:tr><w:tc><w:tcPr>${ofCell}</w:tcPr>${line(run('Head', 'FFFFFF'))}</w:tc></w:tr></w:tbl>`;
  const blocks = [
    [
      line(run('Result: ') + run('2,310', 'FF0000') + run('.75', 'FF0000') + run(' in May')),
      'Result: 2,310.75 [red] in May',
    ],
    [line(run('-') + run('4.00', 'FF0000')), '-4.00'],
    [line(run('Reply within 30 days', 'FF0000')), 'Reply within 30 days'],
    [line(run('12', 'FFFFFF') + run('15 percent')), '[invisible: 12]15 percent'],
    [line(run('Ines', '1F3864'), navy), '[invisible: Ines]'],
    [line(run('Banner', 'FFFFFF'), navy), 'Banner'],
    [table('', navy), '| Head |\n| --- |'],
    [table('<w:tblStyle w:val="Banded"/>', ''), '| Head |\n| --- |'],
    [table('', ''), '| [invisible: Head] |\n| --- |'],
  ];
  const styles = `<w:style w:styleId="Banded"><w:tblStylePr><w:tcPr>${navy}</w:tcPr></w:tblStylePr></w:style>`;
  const file = docx(blocks.map(([xml]) => xml).join(''), { 'word/styles.xml': wordPart('styles', styles) });
  const { markdown, note } = await read('a.docx', file);
  assert.deepEqual(
    markdown.split('\n\n'),
    blocks.map(([, shown]) => shown),
  );
  assert.match(note, BOTH_MARKS);

  const darkPage = `<w:background w:color="000000"/><w:body>${line(run('Night', 'FFFFFF'))}</w:body>`;
  assert.equal(
    await markdownOf('a.docx', docx('', { 'word/document.xml': wordPart('document', darkPage) })),
    'Night',
  );
});

test('PowerPoint: a red figure and invisible text are marked, but not white text over a shape', async () => {
  const solid = (color: string) => `<a:solidFill>${color}</a:solidFill>`;
  const [white, red] = [solid('<a:schemeClr val="bg1"/>'), solid('<a:srgbClr val="FF0000"/>')];
  const shape = (top: number, text: string, color: string, fill = '') =>
    `<p:sp><p:spPr><a:xfrm><a:off x="0" y="${top}"/><a:ext cx="900" cy="50"/></a:xfrm>${fill}</p:spPr>
      <a:p><a:r><a:rPr>${color}</a:rPr><a:t>${text}</a:t></a:r></a:p></p:sp>`;
  const shapes = [
    shape(0, '€2,310.75', red),
    shape(100, 'Answer', white),
    shape(200, 'Clear', '<a:noFill/>'),
    shape(300, 'Button', white, red),
    shape(400, '', '', red) + shape(400, 'Banner', white),
  ];
  const file = pptx([shapes.join('')], {
    'ppt/slides/_rels/slide0.xml.rels': relationships({ l: 'slideLayout ../l.xml' }),
    'ppt/l.xml': '<p:sldLayout/>',
    'ppt/_rels/l.xml.rels': relationships({ m: 'slideMaster m.xml' }),
    'ppt/m.xml':
      '<p:sldMaster><p:cSld><p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg></p:cSld><p:clrMap bg1="lt1"/></p:sldMaster>',
    'ppt/_rels/m.xml.rels': relationships({ t: 'theme t.xml' }),
    'ppt/t.xml':
      '<a:theme><a:clrScheme><a:lt1><a:sysClr val="window" lastClr="FFFFFF"/></a:lt1></a:clrScheme></a:theme>',
  });
  const { markdown, note } = await read('a.pptx', file);
  assert.deepEqual(markdown.split('\n\n').slice(1), [
    '€2,310.75 [red]',
    '[invisible: Answer]',
    '[invisible: Clear]',
    'Button',
    'Banner',
  ]);
  assert.match(note, BOTH_MARKS);
});

test('mail and web pages: a red figure and invisible text are marked, but not white text on a colour', async () => {
  const html = `<p>Result: <span style="color:red">&euro;2,310<b>.75</b></span> in May</p>
    <p><font color="#FFF">12</font>15 percent</p><p style="color: rgb(192, 0, 0)">Reply within 30 days</p>
    <div style="background:navy"><a style="color:white">Pay now</a></div>`;
  for (const [name, file] of [
    ['a.html', html],
    ['a.eml', `Content-Type: text/html\r\n\r\n${html}`],
  ]) {
    const { markdown, note } = await read(name, Buffer.from(file));
    assert.deepEqual(markdown.split(/\n+/), [
      'Result: €2,310<strong>.75 [red]</strong> in May',
      '[invisible: 12]15 percent',
      'Reply within 30 days',
      'Pay now',
    ]);
    assert.match(note, BOTH_MARKS);
  }
  const styled = '<style>.dark { background: black }</style><p class="dark" style="color:white">Night</p>';
  assert.equal(await markdownOf('a.html', Buffer.from(styled)), 'Night');
});

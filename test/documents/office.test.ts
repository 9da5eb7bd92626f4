import assert from 'node:assert/strict';
import { test } from 'node:test';
import { docx, markdownOf, read, relationships, wordPart, xlsx, zip } from './files.ts';

const run = (text: string, properties = '') =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const paragraph = (content: string, properties = '') => `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;

test('Word: headings, emphasis, links, lists, pictures, footnotes and comments', async () => {
  const item = (text: string, level: number) =>
    paragraph(run(text), `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr>`);
  const picture = `<w:r><w:drawing><wp:inline><wp:docPr descr="A map"/><a:graphic><a:graphicData><pic:pic><pic:blipFill><a:blip r:embed="map"/>
    </pic:blipFill></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>`;
  const file = docx(
    [
      paragraph(run('Plan'), '<w:pStyle w:val="Heading2"/>'),
      paragraph(
        `${run('Note: ', '<w:b/>')}${run('see ')}<w:hyperlink r:id="site">${run('the site')}</w:hyperlink><w:r><w:footnoteReference w:id="1"/></w:r>`,
      ),
      item('Pack', 0),
      item('Boots', 1),
      item('Leave', 0),
      paragraph(picture),
      paragraph(
        `${run('  # 5 m')}${run('2', '<w:vertAlign w:val="superscript"/>')}${run(' is *not* much')}<w:r><w:commentReference w:id="0"/></w:r>`,
      ),
    ].join(''),
    {
      'word/_rels/document.xml.rels': relationships({
        site: 'hyperlink https://example.com/a',
        map: 'image media/map.png',
      }),
      'word/numbering.xml': wordPart(
        'numbering',
        `<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl><w:lvl w:ilvl="1"><w:numFmt w:val="bullet"/></w:lvl></w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
      ),
      'word/footnotes.xml': wordPart(
        'footnotes',
        `<w:footnote w:id="1">${paragraph(run(' Closed on Mondays.'))}</w:footnote>`,
      ),
      'word/comments.xml': wordPart('comments', `<w:comment w:id="0">${paragraph(run('Sure?'))}</w:comment>`),
    },
  );
  assert.deepEqual(await read('Plan.docx', file), {
    kind: 'text',
    note: 'Pictures in the document are marked, not shown.',
    markdown: [
      '## Plan',
      '**Note:** see [the site](https://example.com/a)[^1]',
      '1. Pack\n   - Boots\n2. Leave',
      '[Picture: A map]',
      '\\# 5 m<sup>2</sup> is \\*not\\* much[^comment-0]',
      '[^1]: Closed on Mondays.',
      '[^comment-0]: Sure?',
    ].join('\n\n'),
  });
});

test('Word: merged cells leave the others under their headings', async () => {
  const cell = (text: string, properties = '') =>
    `<w:tc><w:tcPr>${properties}</w:tcPr>${text
      .split('\n')
      .map((line) => paragraph(run(line)))
      .join('')}</w:tc>`;
  const rows = [
    cell('Wide', '<w:gridSpan w:val="2"/>') + cell('C'),
    cell('Tall', '<w:vMerge w:val="restart"/>') + cell('a|b') + cell('one\ntwo'),
    cell('', '<w:vMerge/>') + cell('') + cell('last'),
  ];
  assert.equal(
    await markdownOf('t.docx', docx(`<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join('')}</w:tbl>`)),
    '| Wide |  | C |\n| --- | --- | --- |\n| Tall | a\\|b | one<br>two |\n|  |  | last |',
  );
});

test('Word: equations, headers and footers are not lost', async () => {
  const maths =
    '<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"><m:r><m:t>E=mc</m:t></m:r></m:oMath>';
  const reading = await read(
    'e.docx',
    docx(paragraph(run('So ') + maths), { 'word/header1.xml': wordPart('hdr', paragraph(run('Draft 3'))) }),
  );
  assert.deepEqual(reading, {
    kind: 'text',
    markdown: 'So [Equation: E=mc]\n\n## Headers and footers\n\nDraft 3',
    note: 'Equations are given as their symbols, without layout.',
  });
});

test('Word: an empty document says so', async () => {
  assert.deepEqual(await read('e.docx', docx(paragraph(''))), {
    kind: 'text',
    markdown: '',
    note: 'The document holds no text.',
  });
});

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
| 10 | 09:00 |  |  | 0 |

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

test('PowerPoint: slides in their order, with lists, groups, tables, charts, SmartArt and notes', async () => {
  const line = (text: string, properties = '') => `<a:p>${properties}<a:r><a:t>${text}</a:t></a:r></a:p>`;
  const shape = (placeholder: string, lines: string) =>
    `<p:sp><p:nvSpPr><p:nvPr>${placeholder}</p:nvPr></p:nvSpPr><p:txBody>${lines}</p:txBody></p:sp>`;
  const slide = (shapes: string, attributes = '') =>
    `<p:sld${attributes}><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></p:sld>`;
  const points = (...values: string[]) =>
    values.map((value, at) => value && `<c:pt idx="${at}"><c:v>${value}</c:v></c:pt>`).join('');
  const series = (name: string, ...values: string[]) =>
    `<c:ser><c:tx>${points(name)}</c:tx><c:cat>${points('May', 'June')}</c:cat><c:val>${points(...values)}</c:val></c:ser>`;
  const file = zip({
    'ppt/presentation.xml':
      '<p:presentation><p:sldIdLst><p:sldId id="1" r:id="b"/><p:sldId id="2" r:id="a"/><p:sldId id="3" r:id="c"/></p:sldIdLst></p:presentation>',
    'ppt/_rels/presentation.xml.rels': relationships({
      a: 'slide slides/slide1.xml',
      b: 'slide /ppt/slides/slide2.xml',
    }),
    'ppt/slides/slide2.xml': slide(
      shape(
        '<p:ph idx="1"/>',
        line('Goals') + line('Faster', '<a:pPr lvl="1"><a:buAutoNum/></a:pPr>') + line('Risks'),
      ) +
        shape('<p:ph type="title"/>', line('Kickoff')) +
        shape('<p:ph type="sldNum"/>', line('1')) +
        `<p:grpSp><p:grpSp>${shape('', '<a:p><a:r><a:rPr><a:hlinkClick r:id="site"/></a:rPr><a:t>Deep</a:t></a:r></a:p>')}</p:grpSp></p:grpSp>` +
        '<p:pic><p:nvPicPr><p:cNvPr descr="The team"/></p:nvPicPr></p:pic>',
    ),
    'ppt/slides/_rels/slide2.xml.rels': relationships({
      site: 'hyperlink https://example.com/',
      n: 'notesSlide ../notesSlides/n.xml',
    }),
    'ppt/notesSlides/n.xml': slide(
      shape('<p:ph type="body"/>', line('Smile.')) + shape('<p:ph type="sldNum"/>', line('1')),
    ),
    'ppt/slides/slide1.xml': slide(
      `<p:graphicFrame><a:tbl><a:tr><a:tc>${line('Who')}</a:tc><a:tc/></a:tr><a:tr><a:tc/><a:tc>${line('x')}${line('y')}</a:tc></a:tr></a:tbl></p:graphicFrame>
      <p:graphicFrame><c:chart r:id="chart"/></p:graphicFrame><p:graphicFrame><dgm:relIds r:dm="art"/></p:graphicFrame>`,
      ' show="0"',
    ),
    'ppt/slides/_rels/slide1.xml.rels': relationships({
      chart: 'chart ../charts/c.xml',
      art: 'diagramData ../diagrams/d.xml',
    }),
    'ppt/charts/c.xml': `<c:chartSpace><c:chart><c:title>${line('Sales')}</c:title>${series('North', '3', '4')}${series('South', '', '5')}</c:chart></c:chartSpace>`,
    'ppt/diagrams/d.xml': `<dgm:dataModel><dgm:t>${line('Plan')}</dgm:t><dgm:t>${line('Do')}</dgm:t></dgm:dataModel>`,
  });
  assert.deepEqual((await markdownOf('deck.pptx', file)).split('\n\n'), [
    '## Slide 1: Kickoff',
    '- Goals\n  1. Faster\n- Risks',
    '[Deep](https://example.com/)',
    '[Picture: The team]',
    '### Notes',
    'Smile.',
    '## Slide 2 (hidden)',
    '| Who |  |\n| --- | --- |\n|  | x<br>y |',
    'Chart: Sales',
    '|  | North | South |\n| --- | --- | --- |\n| May | 3 |  |\n| June | 4 | 5 |',
    '- Plan\n- Do',
    '## Slide 3 (missing from the file)',
  ]);
});

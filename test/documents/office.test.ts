import assert from 'node:assert/strict';
import { test } from 'node:test';
import { docx, markdownOf, pptx, read, relationships, wordPart, xlsx, zip } from './files.ts';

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

const symbols = (text: string) => `<m:r><m:t>${text}</m:t></m:r>`;
const equation = (content: string) =>
  `<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math">${content}</m:oMath>`;
const square = `<m:sSup><m:e>${symbols('c')}</m:e><m:sup>${symbols('2')}</m:sup></m:sSup>`;

test('Word: equations, headers and footers are not lost', async () => {
  const file = docx(paragraph(run('So ') + equation(symbols('E=m') + square)), {
    'word/header1.xml': wordPart('hdr', paragraph(`${run('Draft')}<w:r><w:tab/></w:r>${run('3')}`)),
    'word/footer1.xml': wordPart('ftr', paragraph(run('12'))),
  });
  assert.deepEqual(await read('e.docx', file), {
    kind: 'text',
    markdown: 'So $E = m c^{2}$\n\n## Headers and footers\n\nDraft 3',
    note: null,
  });
});

test('Word: equations keep their structure', async () => {
  const [x, n] = [symbols('x'), symbols('n')];
  const latex = {
    '\\frac{x}{n}': `<m:f><m:num>${x}</m:num><m:den>${n}</m:den></m:f>`,
    '\\sqrt{x}': `<m:rad><m:deg/><m:e>${x}</m:e></m:rad>`,
    '\\sqrt[n]{x}': `<m:rad><m:deg>${n}</m:deg><m:e>${x}</m:e></m:rad>`,
    '\\int x': `<m:nary><m:sub/><m:sup/><m:e>${x}</m:e></m:nary>`,
    '\\sum_{x}^{n} x': `<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr><m:sub>${x}</m:sub><m:sup>${n}</m:sup><m:e>${x}</m:e></m:nary>`,
    '\\cos x': `<m:func><m:fName>${symbols('cos')}</m:fName><m:e>${x}</m:e></m:func>`,
    '\\hat{x}': `<m:acc><m:e>${x}</m:e></m:acc>`,
    '\\begin{pmatrix} x & n \\end{pmatrix}': `<m:d><m:e><m:m><m:mr><m:e>${x}</m:e><m:e>${n}</m:e></m:mr></m:m></m:e></m:d>`,
  };
  const lines = `<m:oMathPara>${Object.values(latex).map(equation).join('')}</m:oMathPara>`;
  assert.deepEqual(
    (await markdownOf('e.docx', docx(paragraph(lines)))).split('\n'),
    Object.keys(latex).map((expected) => `$$${expected}$$`),
  );
});

test('Word: headings and clauses have the numbers that Word shows', async () => {
  const level = (at: number, format: string, text: string) =>
    `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const list = (id: number, scheme: number, override = '') =>
    `<w:num w:numId="${id}"><w:abstractNumId w:val="${scheme}"/>${override}</w:num>`;
  const numbered = (id: number, at = 0) =>
    `<w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="${id}"/></w:numPr>`;
  const title = (text: string) => paragraph(run(text), '<w:pStyle w:val="Heading1"/>');
  const item = (text: string, id: number, at = 0) => paragraph(run(text), numbered(id, at));
  const file = docx(
    title('Rent') +
      item('Due', 2) +
      item('cash', 2, 1) +
      item('card', 2, 1) +
      paragraph(run('Aside')) +
      item('Late', 2) +
      item('fee', 2, 1) +
      title('Term') +
      item('Notice', 3) +
      item('Keys', 3),
    {
      'word/styles.xml': wordPart(
        'styles',
        `<w:style w:type="paragraph" w:styleId="Heading1"><w:pPr>${numbered(1)}</w:pPr></w:style>`,
      ),
      'word/numbering.xml': wordPart(
        'numbering',
        `<w:abstractNum w:abstractNumId="0">${level(0, 'upperRoman', 'Part %1')}</w:abstractNum>
        <w:abstractNum w:abstractNumId="1">${level(0, 'decimal', '%1.')}${level(1, 'lowerLetter', '%1(%2)')}</w:abstractNum>
        ${list(1, 0)}${list(2, 1)}${list(3, 1, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>')}`,
      ),
    },
  );
  assert.deepEqual((await markdownOf('n.docx', file)).split('\n\n'), [
    '# Part I Rent',
    '1. Due\n   - 1(a) cash\n   - 1(b) card',
    'Aside',
    '2. Late\n   - 2(a) fee',
    '# Part II Term',
    '7. Notice\n8. Keys',
  ]);
});

test('Word: fields, right-to-left runs, ruby and every kind of break keep their words apart', async () => {
  const content = `<w:fldSimple>${run('Table 1 ')}</w:fldSimple><w:dir>${run('שלום ')}</w:dir>
    <w:r><w:ruby><w:rt>${run('とう')}</w:rt><w:rubyBase>${run('東')}</w:rubyBase></w:ruby><w:cr/><w:t>a</w:t><w:br w:type="page"/></w:r>
    ${run('Mail:', '<w:b/>')}${run('ada_l@example.org')}`;
  assert.equal(
    await markdownOf('f.docx', docx(paragraph(content))),
    'Table 1 שלום 東\na\n<strong>Mail:</strong>ada_l@example.org',
  );
});

test('Word: text boxes are read, and tracked changes are owned up to', async () => {
  const box = `<w:r><w:drawing><wp:anchor><w:txbxContent>${paragraph(run('Boxed'))}</w:txbxContent></wp:anchor></w:drawing></w:r>`;
  const changed = `<w:del w:id="1"><w:r><w:delText>old</w:delText></w:r></w:del><w:ins w:id="2">${run('new')}</w:ins>`;
  assert.deepEqual(await read('b.docx', docx(paragraph(changed + box))), {
    kind: 'text',
    markdown: 'new\n\n## Text boxes\n\nBoxed',
    note: 'Tracked changes are shown as if they were all accepted.',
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
    [';;;', 5, '5'],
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

test('PowerPoint: equations, raised and struck text, numbers that go on, and comments', async () => {
  const text = (words: string, properties = '') => `<a:r><a:rPr ${properties}/><a:t>${words}</a:t></a:r>`;
  const item = (content: string) => `<a:p><a:pPr><a:buAutoNum startAt="4"/></a:pPr>${content}</a:p>`;
  const shape = `<p:sp>${item(text('10') + text('3', 'baseline="30000"') + text(' no', 'strike="sngStrike"'))}${item(`${text('So ')}<a14:m>${equation(square)}</a14:m>`)}</p:sp>`;
  const file = pptx(
    [
      `<mc:AlternateContent><mc:Choice>${shape}</mc:Choice><mc:Fallback><p:pic/></mc:Fallback></mc:AlternateContent>`,
    ],
    {
      'ppt/slides/_rels/slide0.xml.rels': relationships({ c: 'comments ../c.xml' }),
      'ppt/c.xml': '<p:cmLst><p:cm><p:text>Source?</p:text></p:cm></p:cmLst>',
    },
  );
  assert.equal(
    await markdownOf('e.pptx', file),
    '## Slide 1\n\n4. 10<sup>3</sup> ~~no~~\n5. So $c^{2}$\n\n### Comments\n\nSource?',
  );
});

test('PowerPoint: items of one level stay side by side when the level above has no bullet or is skipped', async () => {
  const line = (level: number, bullet: string, text: string) =>
    `<a:p><a:pPr lvl="${level}"><a:${bullet}/></a:pPr><a:r><a:t>${text}</a:t></a:r></a:p>`;
  const lines = [
    line(0, 'buNone', 'Steps'),
    line(1, 'buAutoNum', 'Mix'),
    line(1, 'buAutoNum', 'Bake'),
    line(3, 'buChar', 'Hot'),
    line(3, 'buChar', 'Long'),
  ];
  assert.equal(
    await markdownOf('a.pptx', pptx([`<p:sp>${lines.join('')}</p:sp>`])),
    '## Slide 1\n\nSteps\n\n1. Mix\n2. Bake\n   - Hot\n   - Long',
  );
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

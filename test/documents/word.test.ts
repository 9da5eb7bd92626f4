import assert from 'node:assert/strict';
import { test } from 'node:test';
import { docx, equation, relationships, square, symbols, wordPart } from './files.ts';
import { markdownOf, read } from './reading.ts';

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
    '| Wide | ← | C |\n| --- | --- | --- |\n| Tall | a\\|b | one<br>two |\n| ↑ Tall |  | last |',
  );
});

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
    markdown: 'new\n\nBoxed',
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

const wordText = (body: string, parts = {}) => markdownOf('a.docx', docx(body, parts));
const cellOf = (text: string, properties = '') =>
  `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(run(text))}</w:tc>`;
const field = (code: string, form = '', result?: string) =>
  `<w:r><w:fldChar w:fldCharType="begin"><w:ffData>${form}</w:ffData></w:fldChar></w:r><w:r><w:instrText>${code}</w:instrText></w:r>
  ${result === undefined ? '' : `<w:r><w:fldChar w:fldCharType="separate"/></w:r>${run(result)}`}<w:r><w:fldChar w:fldCharType="end"/></w:r>`;
const control = (properties: string, content: string) =>
  `<w:sdt><w:sdtPr>${properties}</w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`;

test('Word: struck, hidden, raised and Symbol text count whether they are set directly or by a style', async () => {
  const style = (id: string, properties: string, base = '') =>
    `<w:style w:styleId="${id}"><w:basedOn w:val="${base}"/><w:rPr>${properties}</w:rPr></w:style>`;
  const styles = [
    style('Gone', '<w:strike/>'),
    style('Child', '', 'Gone'),
    style('Secret', '<w:vanish/>'),
    style('Greek', '<w:rFonts w:ascii="Symbol"/>'),
    style('Loop', '', 'Loop'),
  ];
  const styled = (text: string, id: string) => run(text, `<w:rStyle w:val="${id}"/>`);
  const inStyle = (content: string, id: string) => paragraph(content, `<w:pStyle w:val="${id}"/>`);
  const body = [
    paragraph(`${run('a', '<w:dstrike/>')}${run(' ')}${styled('b', 'Child')}${styled(' c', 'Loop')}`),
    inStyle(run('struck') + run(' live', '<w:strike w:val="0"/>') + styled(' twice', 'Gone'), 'Child'),
    paragraph(styled('12', 'Secret') + run('15') + run('9', '<w:vanish/>') + run('%', '<w:webHidden/>')),
    inStyle(run('All hidden'), 'Secret'),
    paragraph(
      `${run('10')}${run('3', '<w:position w:val="6"/>')}${styled(' m', 'Greek')}${run('g ')}<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>`,
    ),
  ];
  const reading = await read(
    'a.docx',
    docx(body.join(''), { 'word/styles.xml': wordPart('styles', styles.join('')) }),
  );
  assert.deepEqual(reading, {
    kind: 'text',
    markdown: '~~a~~ ~~b~~ c\n\n~~struck~~ live twice\n\n15%\n\n10<sup>3</sup> μg ✓',
    note: 'Text that is formatted as hidden is left out, as Word leaves it out.',
  });
});

test('Word: the answers of form fields and content controls are read, and a prompt is no answer', async () => {
  const entries = '<w:listEntry w:val="Yes"/><w:listEntry w:val="No"/>';
  const lines = {
    No: field('FORMDROPDOWN', `<w:ddList><w:result w:val="1"/>${entries}</w:ddList>`, ''),
    Yes: field('FORMDROPDOWN', `<w:ddList>${entries}</w:ddList>`),
    '☐': field('FORMCHECKBOX', '<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'),
    Ada: field('FORMTEXT', '<w:textInput/>', 'Ada'),
    Ω: field('SYMBOL 87 \\f "Symbol" \\s 12'),
    '[here](https://example.org/)': field(' HYPERLINK "https://example.org/" ', '', 'here'),
    '☑': control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>', run('x')),
    High: control(
      '<w:dropDownList w:lastValue="2"><w:listItem w:displayText="High" w:value="2"/></w:dropDownList>',
      '',
    ),
    '[not filled in: Approved]': control('<w:showingPlcHdr/>', run('Approved')),
  };
  const body = Object.values(lines).map((content) => paragraph(content));
  assert.deepEqual((await wordText(body.join(''))).split('\n\n'), Object.keys(lines));
});

test('Word: a value keeps its column in rows that start late, are wrapped or follow a deleted one', async () => {
  const rows = [
    cellOf('A') + cellOf('B') + cellOf('C'),
    `<w:trPr><w:gridBefore w:val="1"/></w:trPr>${control('', cellOf('b', '<w:vMerge w:val="restart"/>'))}${cellOf('c')}`,
    `<w:trPr><w:del/></w:trPr>${cellOf('gone')}`,
    cellOf('a') + cellOf('', '<w:vMerge/>') + cellOf('d'),
    cellOf('old', '<w:hMerge w:val="restart"/>') + cellOf('', '<w:hMerge/>') + cellOf('e'),
  ];
  const table = `<w:tbl>${rows.map((row) => control('', `<w:tr>${row}</w:tr>`)).join('')}</w:tbl>`;
  const expected = '| A | B | C |\n| --- | --- | --- |\n|  | b | c |\n| a | ↑ b | d |\n| old | ← | e |';
  assert.equal(await wordText(table), expected);
  assert.equal(await wordText(`<w:tbl><w:tr><w:tc>${table}</w:tc></w:tr></w:tbl>`), expected);
  assert.equal(
    await wordText(`<w:tbl><w:tr>${cellOf('Costs')}<w:tc>${table}</w:tc></w:tr></w:tbl>`),
    `| Costs | [Inner table 1, below] |\n| --- | --- |\n\nInner table 1:\n\n${expected}`,
  );
});

test('Word: moved text comes once, a deleted paragraph end joins, and a drawing for old versions is not repeated', async () => {
  const box = `<w:txbxContent>${paragraph(run('Boxed'))}</w:txbxContent>`;
  const body =
    paragraph(`<w:moveFrom>${run('Moved ')}</w:moveFrom>${run('One ')}`, '<w:rPr><w:del/></w:rPr>') +
    paragraph(`${run('line ')}<w:moveTo>${run('moved')}</w:moveTo><w:r><mc:AlternateContent><mc:Choice><w:drawing>${box}</w:drawing></mc:Choice>
      <mc:Fallback><w:pict>${box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>`);
  assert.equal(await wordText(body), 'One line moved\n\nBoxed');
});

test('Word: an emoji is kept, and so is a footnote whose mark stands before a bracket', async () => {
  const emoji = `<w:r><mc:AlternateContent><mc:Choice Requires="w16se"><w16se:symEx w16se:font="Segoe UI Emoji" w16se:char="1F44D"/></mc:Choice>
    <mc:Fallback><w:t>👍</w:t></mc:Fallback></mc:AlternateContent></w:r>`;
  const file = docx(paragraph(`${emoji}<w:r><w:footnoteReference w:id="1"/></w:r>${run('(a)')}`), {
    'word/footnotes.xml': wordPart(
      'footnotes',
      `<w:footnote w:id="1">${paragraph(run('Agreed'))}</w:footnote>`,
    ),
  });
  assert.match(await markdownOf('a.docx', file), /^👍.*\n\n\[\^1\]: Agreed$/);
});

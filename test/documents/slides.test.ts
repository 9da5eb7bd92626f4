import assert from 'node:assert/strict';
import { test } from 'node:test';
import { equation, pptx, relationships, square, zip } from './files.ts';
import { markdownOf, read } from './reading.ts';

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
    'ppt/diagrams/d.xml': `<dgm:dataModel><dgm:pt modelId="0" type="doc"/><dgm:pt modelId="1">${line('Do')}</dgm:pt>
      <dgm:pt modelId="2">${line('Plan')}</dgm:pt><dgm:pt modelId="3">${line('Ask')}</dgm:pt><dgm:cxn srcId="0" destId="1" srcOrd="1"/>
      <dgm:cxn srcId="0" destId="2" srcOrd="0"/><dgm:cxn srcId="2" destId="3" srcOrd="0"/></dgm:dataModel>`,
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
    '- Plan\n  - Ask\n- Do',
    '## Slide 3 (missing from the file)',
  ]);
});

type Place = [left: number, top: number, width: number, height: number];

const transform = ([x, y, cx, cy]: Place, inner = '') =>
  `<a:xfrm><a:off x="${x}" y="${y}"/><a:ext cx="${cx}" cy="${cy}"/>${inner}</a:xfrm>`;
const box = (text: string, place: Place | null, identity = '') =>
  `<p:sp><p:nvSpPr>${identity}</p:nvSpPr><p:spPr>${place ? transform(place) : ''}</p:spPr><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`;
const blocksOf = async (shapes: string, parts = {}) =>
  (await markdownOf('a.pptx', pptx([shapes], parts))).split('\n\n').slice(1);

const arrangements: Record<string, Record<string, Place>> = {
  'columns under headings, between two full-width lines': {
    Intro: [0, 0, 900, 40],
    Pros: [0, 60, 440, 40],
    Cheap: [0, 110, 440, 300],
    Cons: [460, 58, 440, 40],
    Slow: [460, 110, 440, 200],
    Source: [0, 450, 900, 30],
  },
  'labels beside their values': {
    'Owner:': [0, 0, 200, 40],
    Ines: [500, 2, 200, 40],
    'Due:': [0, 45, 200, 40],
    May: [500, 43, 200, 40],
  },
  'narrow boxes that lead wide ones': {
    Plan: [0, 0, 100, 80],
    Ask: [300, 0, 600, 80],
    Do: [0, 90, 100, 80],
    Build: [300, 90, 600, 80],
  },
  'a zigzag down the slide': {
    First: [0, 0, 400, 50],
    Second: [500, 100, 400, 50],
    Third: [0, 200, 400, 50],
  },
  'a timeline that alternates above and below': {
    May: [0, 0, 200, 50],
    June: [250, 200, 200, 50],
    July: [500, 0, 200, 50],
  },
  'boxes that lie on a panel': {
    Panel: [0, 0, 900, 500],
    Left: [50, 110, 300, 300],
    Right: [500, 100, 300, 300],
  },
};
for (const [name, places] of Object.entries(arrangements)) {
  test(`PowerPoint: the reading order of ${name}`, async () => {
    const shapes = Object.entries(places).map(([text, place]) => box(text, place));
    assert.deepEqual(await blocksOf(shapes.toReversed().join('')), Object.keys(places));
  });
}

test('PowerPoint: an even grid of boxes is said to be doubtful', async () => {
  const grid = [0, 1, 2, 3].map((at) => box(`Card ${at}`, [(at % 2) * 110, (at >> 1) * 110, 100, 100]));
  assert.match((await read('a.pptx', pptx([grid.join('')]))).note ?? '', /^Slide 1: boxes stand in a grid/);
});

test('PowerPoint: a placeholder lies where its layout or master puts it, and a shape where its group does', async () => {
  const group = `<p:grpSp><p:grpSpPr>${transform([0, 200, 100, 50], '<a:chOff x="0" y="9000"/><a:chExt cx="1000" cy="500"/>')}</p:grpSpPr>${box('Middle', [0, 9000, 1000, 500])}</p:grpSp>`;
  const [upper, lower] = ['<p:ph type="subTitle" idx="7"/>', '<p:ph type="ftr" idx="8"/>'];
  const shapes =
    box('Bottom', null, lower) +
    box('Draft', [0, 0, 9, 9], '<p:cNvPr hidden="1"/>') +
    box('Spare', [-500, 0, 100, 9]) +
    group +
    box('Top', null, upper);
  const parts = {
    'ppt/slides/_rels/slide0.xml.rels': relationships({ l: 'slideLayout ../l.xml' }),
    'ppt/l.xml': `<p:spTree>${box('', null, lower)}${box('', [0, 0, 100, 50], upper)}</p:spTree>`,
    'ppt/_rels/l.xml.rels': relationships({ m: 'slideMaster m.xml' }),
    'ppt/m.xml': `<p:spTree>${box('', [0, 400, 100, 50], '<p:ph type="ftr" idx="3"/>')}</p:spTree>`,
  };
  assert.deepEqual(await blocksOf(shapes, parts), [
    'Top',
    'Middle',
    'Bottom',
    '### Hidden or off the slide',
    'Draft',
    'Spare',
  ]);
});

test("PowerPoint: marks in a title, symbols, merged cells and comments' authors", async () => {
  const words = (text: string, properties = '<a:rPr/>') => `<a:r>${properties}<a:t>${text}</a:t></a:r>`;
  const cell = (text: string, attributes = '') => `<a:tc ${attributes}><a:p>${words(text)}</a:p></a:tc>`;
  const shapes = `<p:sp><p:nvSpPr><p:ph type="title"/></p:nvSpPr><a:p>${words('10')}${words('6', '<a:rPr baseline="30000"/>')}</a:p></p:sp>
    <p:sp><a:p>${words('m', '<a:rPr><a:latin typeface="Symbol"/></a:rPr>')}${words('g \uF0FC', '<a:rPr><a:sym typeface="Wingdings"/></a:rPr>')}</a:p></p:sp>
    <p:graphicFrame><a:tbl><a:tr>${cell('Both')}${cell('stale', 'hMerge="1"')}</a:tr><a:tr>${cell('', 'vMerge="1"')}${cell('', 'hMerge="1" vMerge="1"')}</a:tr></a:tbl></p:graphicFrame>`;
  const said = (text: string) => `<p188:txBody><a:p>${words(text)}</a:p></p188:txBody>`;
  const file = pptx([shapes], {
    'ppt/_rels/presentation.xml.rels': relationships({ s0: 'slide slides/slide0.xml', a: 'authors a.xml' }),
    'ppt/a.xml': '<p188:author id="i" name="Ines"/><p188:author id="t" name="Tom"/>',
    'ppt/slides/_rels/slide0.xml.rels': relationships({ c: 'comments ../c.xml' }),
    'ppt/c.xml': `<p188:cm authorId="i"><p188:replyLst><p188:reply authorId="t">${said('Yes')}</p188:reply></p188:replyLst>${said('Sure?')}</p188:cm>`,
  });
  assert.deepEqual((await markdownOf('a.pptx', file)).split('\n\n'), [
    '## Slide 1: 10<sup>6</sup>',
    'μg ✓',
    '| Both | ← |\n| --- | --- |\n| ↑ Both | ← |',
    '### Comments',
    'Ines: Sure?',
    'Tom: Yes',
  ]);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { digestPage } from '../../src/page/digest.ts';
import { blocksOf, paragraphsOf } from '../../src/page/model.ts';
import { parsePage } from '../../src/page/parse.ts';
import { renderPage } from '../../src/page/render.ts';
import { bold, list, markdownOf, outline, page, pageOfOutlines, resourceUrl, table } from './pages.ts';

const code = (text: string) => `<span style="font-family:Consolas">${text}</span>`;
const maths = (content: string) => `<math display="block">${content}</math>`;

const readings: Record<string, [html: string, markdown: string]> = {
  'characters that are no markup stay as typed': [
    '<p>snake_case, 5 * 3, C:\\Users, R&amp;D, a &lt; b, [1], ~5 min, $4 | #7</p>',
    'snake_case, 5 * 3, C:\\Users, R&D, a < b, [1], ~5 min, $4 | #7',
  ],
  'typed markup is escaped': [
    '<p>*a* &amp;amp; [b](c)</p><p>1. d</p><p>[x] e</p>',
    '\\*a\\* \\&amp; [b\\](c)\n\n1\\. d\n\n\\[x] e',
  ],
  'a style that stars cannot carry uses a tag': [`<p>${bold('重要。')}次</p>`, '<strong>重要。</strong>次'],
  'a style on the paragraph counts, and a span can undo it': [
    '<p style="font-weight:700">all <span style="font-weight:normal">but</span> this</p>',
    '**all** but **this**',
  ],
  'superscripts and subscripts': ['<p>m<sup>2</sup> H<sub>2</sub>O</p>', 'm<sup>2</sup> H<sub>2</sub>O'],
  'a shaded cell and an off-white are no highlight': [
    '<table><tr><td style="background-color:yellow">a <span style="background-color:#f8f9fa">b</span></td></tr></table>',
    '| a b |\n| --- |',
  ],
  'code whose font is on its spans': [
    `<p>${code('if a:')}</p><br /><p>${code('&#160;&#160;b = "```"')}</p>`,
    '````\nif a:\n\n  b = "```"\n````',
  ],
  'a to-do in the code font keeps its box': [
    '<p data-tag="to-do" style="font-family:Consolas">make</p>',
    '- [ ] `make`',
  ],
  'a quotation whose style is on its spans': [
    '<p><span style="color:#595959;font-style:italic">So.</span></p>',
    '> So.',
  ],
  'a tagged heading': ['<h2 data-tag="to-do:completed, idea">Plan</h2>', '## [x] Plan [tag: idea]'],
  'two check boxes, one ticked': [
    '<p data-tag="to-do,call-back:completed">Ann</p>',
    '- [ ] Ann [tag: call-back done]',
  ],
  'an empty to-do does not tag the next line': ['<p data-tag="to-do"><br /></p><p>Plain</p>', 'Plain'],
  'a sublist beside its item': ['<ul><li>a</li><ol start="4"><li>b</li></ol></ul>', '- a\n\n  4. b'],
  'letters and Roman numerals stay as the author chose them': [
    list('upper-roman', 'x', `<p>y</p>${list('lower-alpha', 'p', 'q')}`) +
      '<p>a. typed</p>' +
      '<ol style="list-style-type:lower-roman"><li value="9">z</li></ol>',
    'I. x\nII. y\n    a. p\n    b. q\n\na\\. typed\n\nix. z',
  ],
  'rows of different lengths': [table(['a'], ['b', 'c']), '| a |  |\n| --- | --- |\n| b | c |'],
  'what Graph could not export is said': [
    '<p>a</p><!-- Processing ParagraphNode failed --><!-- other --><p>b <!-- InkNode is not supported --></p>',
    'a\n\n[content that OneNote could not export]\n\nb [handwriting]',
  ],
  'an object that is left open loses nothing': [
    '<object data-attachment="a.txt"><p>after</p>',
    '[attachment: a.txt]\n\nafter',
  ],
  'a linked picture from the web': [
    '<a href="https://example.org/"><img alt="Map" src="https://example.org/m.png" /></a>',
    '[![Map](https://example.org/m.png)](https://example.org/)',
  ],
  'function names and mathematical italics': [
    maths('<mi>s</mi><mi>i</mi><mi>n</mi><mo>&#8289;</mo><mi>&#120579;</mi>'),
    '$$\\sin \\theta$$',
  ],
  'a bracket on one side only': [
    maths('<mfenced open="{" close=""><mi>a</mi></mfenced>'),
    '$$\\left\\{a\\right.$$',
  ],
  'letters that only begin like a function stay letters': [
    maths('<mi>c</mi><mi>o</mi><mi>s</mi><mi>t</mi><mo>=</mo><msub><mi>l</mi><mi>n</mi></msub><mi>log</mi>'),
    '$$c o s t = l_{n} \\log$$',
  ],
  'accents, degrees, text and angle brackets': [
    maths(
      '<mover><mi>v</mi><mo>&#x20D7;</mo></mover><mn>9</mn><mo>°</mo><mtext>a_b</mtext><mfenced open="⟨" close="⟩"><mi>x</mi></mfenced>',
    ),
    '$$\\vec{v} 9 ^{\\circ} \\text{a\\_b} \\left\\langle x\\right\\rangle$$',
  ],
  'equations side by side stay apart, and an empty one is nothing': [
    `<p>${maths('<mi>a</mi>')}${maths('<mrow />')}${maths('<mi>b</mi>')}</p>`,
    '$a$ $b$',
  ],
  'an endless equation keeps its letters': [
    maths('<mi>a</mi>'.repeat(3001)),
    `$$\\text{${'a'.repeat(3001)}}$$`,
  ],
  'pasted code keeps its own font and the addresses in it': [
    `<p style="font-family:'Courier New'">curl <a href="https://example.org/">https://example.org/</a></p>`,
    '```\ncurl https://example.org/\n```',
  ],
  'a malformed equation keeps its letters': [maths('<mfrac><mi>q</mi></mfrac>'), '$$\\text{q}$$'],
};

for (const [name, [html, markdown]] of Object.entries(readings)) {
  test(`Markdown: ${name}`, () => assert.equal(markdownOf(page(html)), markdown));
}

test('a column is read to its end when its neighbour runs alongside', () => {
  const html = pageOfOutlines(
    outline(400, 110, 300, '<p>right</p>'.repeat(12)),
    outline(48, 260, 300, '<p>left two</p>'),
    outline(48, 120, 300, '<p>left one</p>'),
  );
  assert.deepEqual([...new Set(digestPage(html).text.split('\n'))], ['left one', 'left two', 'right']);
});

const lines = (word: string, count: number) => `<p>${word}</p>`.repeat(count);

const layouts: Record<string, string[]> = {
  'columns under their own headings': [
    outline(48, 120, 300, lines('1', 1)),
    outline(48, 170, 300, lines('2', 5)),
    outline(400, 122, 300, lines('3', 1)),
    outline(400, 170, 300, lines('4', 5)),
  ],
  'labels beside their values, row by row': [
    outline(48, 124, 90, lines('1', 1)),
    outline(200, 120, 90, lines('2', 1)),
    outline(48, 180, 90, lines('3', 1)),
    outline(200, 176, 90, lines('4', 1)),
  ],
  'a heading that touches the columns it spans': [
    outline(48, 120, 700, lines('1'.repeat(80), 1)),
    outline(48, 140, 300, lines('2', 4)),
    outline(48, 230, 300, lines('3', 4)),
    outline(400, 136, 300, lines('4', 12)),
  ],
  'short lines in an outline that reaches under its neighbour': [
    outline(48, 150, 624, lines('1', 8)),
    outline(400, 120, 200, lines('2', 8)),
  ],
};

for (const [name, outlines] of Object.entries(layouts)) {
  test(`reading order: ${name}`, () => {
    for (const sent of [outlines, outlines.toReversed()]) {
      const read = new Set(digestPage(pageOfOutlines(...sent)).text.match(/\d/g));
      assert.deepEqual(
        [...read],
        outlines.map((_, at) => String(at + 1)),
      );
    }
  });
}

test('every form of resource URL gives the id, and is never shown', () => {
  const urls = [
    resourceUrl('0-a!1-B!2'),
    'https://www.onenote.com/api/v1.0/me/notes/resources/0-a!1-B!2/$value',
    'https://www.onenote.com/api/v1.0/resources/0-a!1-B!2/$value',
    "https://graph.microsoft.com/v1.0/users('a@example.com')/onenote/resources/0-a%211-B%212/%24value",
    'https://graph.microsoft.com/v1.0/me/onenote/resources/0-a!1-B!2/content?publicAuth=true&amp;mimeType=image/png',
    'https://graph.microsoft.com/v1.0/siteCollections/a.example,1,2/onenote/resources/0-a!1-B!2/$value',
  ];
  for (const url of urls) {
    const html = page(`<img src="${url}" data-src-type="image/png" /><p><a href="${url}">it</a></p>`);
    for (const format of ['markdown', 'text', 'html'] as const) {
      const { content, resources } = renderPage(html, format);
      assert.deepEqual(resources, [{ id: '0-a!1-B!2', kind: 'image', name: null, mimeType: 'image/png' }]);
      assert.doesNotMatch(content, /https:/);
    }
  }
});

const mixed = page(
  `<h1>Trip</h1><ol><li><span data-tag="to-do,important">Pack ${bold('light')}</span></li></ol><br />` +
    table(['Day', 'Plan'], ['Mon', '<p>Walk</p><p>Swim</p>']) +
    `<img alt="Map" src="${resourceUrl('small')}" data-fullres-src="${resourceUrl('full')}" />` +
    `<object data-attachment="a.pdf" type="application/pdf" data="${resourceUrl('pdf')}" />` +
    '<!-- InkNode is not supported -->\n<!-- InkNode is not supported -->',
);

test('text has a table row a line, and short markers', () => {
  const { title, content, resources } = renderPage(mixed, 'text');
  assert.deepEqual(
    { title, content, resources },
    {
      title: 'Notes',
      content:
        'Trip\n1. [ ] Pack light [tag: important]\n\nDay\tPlan\nMon\tWalk; Swim\n[image: Map]\n[attachment: a.pdf]\n[handwriting]',
      resources: [
        { id: 'full', kind: 'image', name: null, mimeType: null },
        { id: 'pdf', kind: 'file', name: 'a.pdf', mimeType: 'application/pdf' },
      ],
    },
  );
});

test('the digest has the words of the author and nothing else', () => {
  assert.deepEqual(digestPage(mixed), {
    title: 'Notes',
    text: 'Trip\nPack light\nDay\nPlan\nMon\nWalk\nSwim',
    tags: ['to-do', 'important'],
    attachments: [{ id: 'pdf', name: 'a.pdf', mimeType: 'application/pdf' }],
    pageLinks: [],
    links: [],
    pictureText: 'Map',
    todos: [{ text: 'Pack light', done: false, tags: ['to-do', 'important'], heading: 'Trip', parent: null }],
  });
});

test('trimmed HTML and the model keep ids and positions', () => {
  const html = `<body><div id="d" style="position:absolute;left:9px;top:8px"><p id="p" lang="en" onclick="x()" style="margin-top:0pt">é\uFFFC&lt;</p><script>x()</script></div></body>`;
  assert.equal(
    renderPage(html, 'html').content,
    '<div id="d" style="position:absolute;left:9px;top:8px"><p id="p">é<br />&lt;</p></div>',
  );
  assert.equal(paragraphsOf(blocksOf(parsePage(html)))[0]?.id, 'p');
});

test('an empty page has no content', () => {
  for (const html of ['', pageOfOutlines(), '<html><head><title /></head><body /></html>']) {
    assert.equal(markdownOf(html), '');
  }
});

test('nesting past 200 levels is refused by name, without quoting the page', () => {
  const nested = (depth: number) => pageOfOutlines(`${'<div>'.repeat(depth)}secret`);
  assert.equal(markdownOf(nested(200)), 'secret');
  assert.throws(() => markdownOf(nested(201)), { code: 'too_large', message: /^(?!.*secret).*200 levels/ });
});

test('a page of more than 400,000 elements is refused by name', () => {
  assert.throws(() => markdownOf('<br />'.repeat(400_001)), {
    code: 'too_large',
    message: /400,000 elements/,
  });
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readInk } from '../../src/ink/strokes.ts';
import { digestPage } from '../../src/page/digest.ts';
import { parsePage } from '../../src/page/parse.ts';
import { renderPage } from '../../src/page/render.ts';
import { Type } from '../../src/section-file/schema.ts';
import { openSection } from '../../src/section-file/section.ts';
import {
  file,
  float,
  line,
  object,
  objectId,
  outline,
  page,
  pixels,
  section,
  sets,
  stroke,
  text,
} from './revision-store.ts';

const read = (children, properties?) =>
  openSection(section([page('Title', children, properties)]))
    .pages()
    .next().value;
const markdown = (...lines) => renderPage(read([outline(lines)]).content.html, 'markdown').content;
const named = (styleName) => ({ paragraphStyle: [object(0x4d, { styleName })] });
const PNG = Buffer.from('89504e470d0a1a0a', 'hex');

test('styles, headings, quotations and code', () => {
  assert.equal(
    markdown(
      text('Plan', named('h2')),
      text([
        'a ',
        ['b', { bold: true }],
        ' ',
        ['c', { highlight: 0x00ffff }],
        ['2', { superscript: true }],
        '\vnext',
      ]),
      text('Wise words', named('blockquote')),
      text('if (a < b)\r\treturn;', named('code')),
    ),
    '## Plan\n\na **b** <mark>c</mark><sup>2</sup>\nnext\n\n> Wise words\n\n```\nif (a < b)\n\treturn;\n```',
  );
});

test('text stays text, wherever it stands', () => {
  const odd = '"><script>&amp;</title>';
  const picture = object(Type.picture, { altText: odd, pictureFile: [file(PNG)] });
  const paragraph = text([[odd, { font: `x;font-weight:bold${odd}` }]]);
  const [{ content }] = openSection(section([page(odd, [outline([paragraph, picture])])])).pages();
  const digest = digestPage(content.html);
  assert.deepEqual([digest.title, digest.text.trim(), digest.pictureText], [odd, odd, odd]);
  assert.doesNotMatch(renderPage(content.html, 'markdown').content, /\*\*/);
});

test("a link's marker can span runs, and a link without one is its own address", () => {
  const [hidden, link] = [{ hidden: true, isLink: true }, { isLink: true }];
  const runs = [
    ['\uFDDFHYPER', hidden],
    ['LINK "https://a.example/"', hidden],
    ['here', link],
    ' or ',
    ['www.b.', link],
    ['example', link],
  ];
  assert.equal(markdown(text(runs)), '[here](https://a.example/) or [www.b.example](http://www.b.example)');
});

test('lists count by level and format, and start again under a new parent', () => {
  const list = (format, more) => ({ list: [object(0x12, { listFormat: `\u0003${format}`, ...more })] });
  const [number, letter, bullet] = [list('\uFFFD\0.'), list('\uFFFD\u0004.'), list('§')];
  assert.equal(
    markdown(
      line('one', { ...number, children: [line('a', letter), line('b', letter)] }),
      line('two', { ...number, children: [line('a', letter), line('dot', bullet)] }),
      line('seven', list('\uFFFD\0.', { listRestart: 7 })),
      line('eight', number),
    ).replaceAll('\n\n', '\n'),
    '1. one\n   a. a\n   b. b\n2. two\n   a. a\n   - dot\n7. seven\n8. eight',
  );
});

test('indents come from parents and from groups', () => {
  const group = object(Type.group, { childLevel: 2, children: [line('three')] });
  const { html } = read([outline([group, line('one', { children: [line('two')] })])]).content;
  const indents = Array.from(
    html.matchAll(/(?:margin-left:(\d+)px)?">(\w+)<\/p>/g),
    ([, left = '0', word]) => `${word} ${left}`,
  );
  assert.deepEqual(indents, ['three 72', 'one 0', 'two 36']);
});

test('tags go by shape in any language, and only a check box can be done', () => {
  const tagged = (tagShape, tagLabel) =>
    text('x', { tags: sets({ tagStatus: 1, tagDefinition: [object(0x43, { tagShape, tagLabel })] }) });
  const task = text('x', { tags: sets({ tagStatus: 4, tagShape: 89 }) });
  const { html } = read([
    outline([
      tagged(3, 'Aufgabe'),
      tagged(13, 'Wichtig'),
      tagged(1, 'Für Jo, bald'),
      tagged(40, 'To do, maybe'),
      task,
    ]),
  ]).content;
  assert.deepEqual(html.match(/(?<=data-tag=")[^"]+/g), [
    'to-do:completed',
    'important',
    'to-do:completed,für-jo-bald',
    'tag-to-do-maybe',
    'to-do',
  ]);
});

test('maths is not taken for ink, and nests', () => {
  const style = { isMaths: true, isEmbedded: true };
  const opens = (mathsKind, rest, more?) => [`\uFDD0${rest}`, style, { mathsKind, ...more }];
  const runs = [
    opens(25, '\uFDEE'),
    opens(30, '𝑥\uFDEE𝑖\uFDEE2\uFDEF\uFDEF+'),
    opens(10, '𝑦\uFDEF', { mathsSign: 0x302 }),
  ];
  assert.equal(markdown(text(runs)), String.raw`$$\sqrt{x_{i}^{2}} + \hat{y}$$`);
});

test('pictures and attachments become resources, named by their bytes', () => {
  const printout = {
    isPrintout: true,
    text: 'Invoice 42',
    pictureFile: [file(Buffer.from('PK'))],
    webPictureFile: [file(PNG)],
  };
  const { resources, content, warnings } = read([
    object(Type.picture, { ...printout, left: pixels(96), top: pixels(240), link: 'https://a.example/' }),
    object(Type.attachment, {
      attachmentName: 'C:\\Users\\dana\\plan.pdf',
      attachmentFile: [file(Buffer.from('%PDF'))],
    }),
    object(Type.attachment, { attachmentName: 'lost.docx', attachmentFile: [file(null)] }),
    object(0x99),
  ]);
  assert.deepEqual(
    resources.map(({ name, mimeType, text: reading }) => [name, mimeType, reading]),
    [
      [null, 'image/png', 'Invoice 42'],
      ['plan.pdf', 'application/pdf', null],
    ],
  );
  assert.match(resources[0].id, /^file-[\da-f]{32}$/);
  const rendered = renderPage(content.html, 'markdown');
  assert.deepEqual(new Set(rendered.resources.map(({ id }) => id)), new Set(resources.map(({ id }) => id)));
  assert.ok(parsePage(content.html).outlines.some(({ place }) => place.left === 96 && place.top === 240));
  assert.match(rendered.content, /lost\.docx/);
  assert.deepEqual(warnings, [
    "The file lacks the bytes of 1 of the page's pictures and attachments.",
    'The page holds objects that cannot be read (type 0x99).',
  ]);
});

const INCH = 2540;
const inkData = (...strokes) => object(0x3b, { strokes });
const drawing = (strokes, properties?) =>
  object(Type.inkContainer, { inkData: [inkData(...strokes)], ...properties });
const pointsOf = ({ content }) => Array.from(readInk(content.inkml).points, Math.round);

test('free ink is scaled and offset, and a damaged stroke is left out', () => {
  const highlighter = { penWidth: float(56), penHeight: float(400), penColor: 0x00ffff, rasterOperation: 9 };
  const strokes = [
    stroke(
      [
        [INCH, INCH],
        [0, 2 * INCH],
      ],
      highlighter,
    ),
    object(Type.stroke, { path: Buffer.of(0x7e) }),
  ];
  const result = read([drawing(strokes, { scaleX: float(2), left: pixels(-48), top: pixels(24) })]);
  assert.deepEqual(pointsOf(result).slice(0, 4), [144, 120, -48, 216]);
  const [{ brush }] = readInk(result.content.inkml).strokes;
  assert.deepEqual([brush.color, brush.highlighter], ['#ffff00', true]);
  assert.deepEqual(result.warnings, ["The file's data for 1 stroke is damaged."]);
});

test('handwriting in a line of text stands side by side in its outline, with its own reading', () => {
  const word = ['\uFFFC', { isEmbedded: true }, { wordWidth: pixels(96), wordHeight: pixels(48) }];
  const space = ['\uFFFC', { isEmbedded: true, embeddedKind: 0x20026 }];
  const ink = () =>
    inkData(
      stroke([
        [0, 0],
        [INCH, 0],
      ]),
    );
  const paragraph = text([word, space, word], {
    runInk: [ink(), null, ink()],
    runGuesses: 'buy\0bug\0\0\0\0milk\0\0',
  });
  const result = read([outline([paragraph], { left: pixels(200), top: pixels(300) })]);
  assert.deepEqual(pointsOf(result).slice(0, 8), [200, 300, 296, 300, 312, 300, 408, 300]);
  assert.deepEqual(result.recognisedLines, ['buy milk']);
  assert.match(result.content.html, /InkNode is not supported/);
});

test('recognised lines come in reading order, also where an export left their ids dangling', () => {
  // Objects are numbered breadth first: two roots, the page, the drawing, the tree, the data, three lines, the strokes.
  const [lowerStroke, upperStroke] = [9, 10];
  for (const guidIndex of [undefined, 4242]) {
    const written = (guesses, index) => {
      const word = object(Type.word, { guesses, wordStrokes: objectId(index, guidIndex) });
      return object(0x55, { recognisedChildren: [object(0x56, { recognisedChildren: [word] })] });
    };
    const lines = [
      written('second\0secund\0\0', lowerStroke),
      written('...\0\0', 0),
      written('first\0\0', upperStroke),
    ];
    const strokes = [3, 1].map((y) =>
      stroke([
        [0, y * INCH],
        [INCH, y * INCH],
      ]),
    );
    const result = read([drawing(strokes)], { recognition: [object(0x54, { recognisedChildren: lines })] });
    assert.deepEqual(result.recognisedWords, ['first', 'second']);
  }
});

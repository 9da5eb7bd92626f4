import assert from 'node:assert/strict';
import { test } from 'node:test';
import { blockBoxes, layOutPage } from '../../src/compose/layout/page.ts';
import type { TextShape } from '../../src/compose/shapes.ts';
import { heightOf, widthOf } from '../../src/core/box.ts';
import { floating, img, outline, p, page } from './pages.ts';

/** Calibri at 11 pt: 2,500 of its 2,048 units to the em. */
const EM = (11 * 96) / 72;
const LINE = (EM * 2500) / 2048;

const near = (actual: number, expected: number) =>
  assert.ok(Math.abs(actual - expected) < 0.1, `${actual} is not ${expected}`);
const boxesOf = (content: string, place = {}) =>
  Object.fromEntries(blockBoxes(page(outline(content, place))));
const textsOf = (content: string, place = {}) =>
  layOutPage(page(outline(content, place)))
    .blocks.flatMap(({ shapes }) => shapes)
    .filter((shape): shape is TextShape => shape.kind === 'text');
const linesOf = (content: string, width: number) =>
  Array.from(Map.groupBy(textsOf(p(content), { width }), ({ baseline }) => baseline).values(), (line) =>
    line.map(({ text }) => text).join(''),
  );

test("letters have Calibri's widths, at any size", () => {
  const { m, i, large, code } = boxesOf(
    p('mmmm', 'id="m"') +
      p('iiii', 'id="i"') +
      p('<span style="font-size:22pt">mmmm</span>', 'id="large"') +
      p('mi', 'id="code"', 'font-family:Consolas'),
  );
  near(widthOf(m!), (4 * 1636 * EM) / 2048);
  near(widthOf(i!), (4 * 470 * EM) / 2048);
  near(widthOf(large!), 2 * widthOf(m!));
  near(heightOf(large!), 2 * LINE);
  near(widthOf(code!), 2 * 0.55 * EM);
  assert.deepEqual([m!.left, m!.top], [48, 120]);
});

test('blank lines, soft breaks and margins take their room, and the layout of the source takes none', () => {
  const { a, b, c, d } = boxesOf(
    `${p('a<br />\r\n\t\ta\uFFFCa', 'id="a"')}\r\n\t<br />\r\n\t${p('')}${p('b', 'id="b"')}<p id="c">c</p><p id="d">d</p>`,
  );
  near(heightOf(a!), 3 * LINE);
  near(b!.top - a!.bottom, 2 * LINE);
  near(c!.top - b!.bottom, (5.5 * 96) / 72);
  near(d!.top - c!.bottom, (5.5 * 96) / 72);
});

test('a blank line has the font of the running text, but not that of a heading', () => {
  const large = (id: string) => p('a', `id="${id}"`, 'font-size:22pt');
  const { a, b, d, e } = boxesOf(
    `${large('a')}<br />${p('b', 'id="b"')}${large('c')}${large('d')}<br />${large('e')}`,
  );
  near(b!.top - a!.bottom, LINE);
  near(e!.top - d!.bottom, 2 * LINE);
});

test('handwriting in a line keeps the room that the page gives it', () => {
  const { after } = boxesOf(
    p('<!-- InkNode is not supported -->', '', 'min-height:90px') + p('a', 'id="after"'),
  );
  near(after!.top, 120 + 90);
});

test('a line ends after a space or hyphen, between CJK characters, or in a word that is longer than it', () => {
  assert.deepEqual(linesOf('mmm mmm mmm', 80), ['mmm mmm', 'mmm']);
  assert.deepEqual(linesOf('mmm m<b>mmm</b>m', 80), ['mmm', 'mmmmm']);
  assert.deepEqual(linesOf('mmmm-mmmm', 80), ['mmmm-', 'mmmm']);
  assert.deepEqual(linesOf('mmmmmmmm', 80), ['mmmmmm', 'mm']);
  assert.deepEqual(linesOf('一二三四五六七', 80), ['一二三四五', '六七']);
});

test('alignment, indents and tabs move text across', () => {
  const { right, centre, indented } = boxesOf(
    p('a', 'id="right"', 'text-align:right') +
      p('a', 'id="centre"', 'text-align:center') +
      p('a', 'id="indented"', 'margin-left:27pt'),
  );
  near(right!.right, 48 + 624);
  near(centre!.left + centre!.right, 2 * 48 + 624);
  near(indented!.left, 48 + 36);
  assert.deepEqual(
    textsOf(p('a\tb\t\tc')).map(({ left }) => left),
    [48, 96, 192],
  );
});

test('list markers and tags hang to the left of the text', () => {
  const texts = textsOf(
    '<ol><li>one<ol><li style="list-style-type:lower-alpha"><span data-tag="to-do:completed">two</span></li></ol></li></ol>',
  );
  assert.deepEqual(
    texts.map(({ text }) => text),
    ['1.', 'one', '☑', 'a.', 'two'],
  );
  const [number, one, tick, letter, two] = texts as [TextShape, TextShape, TextShape, TextShape, TextShape];
  assert.deepEqual([one.left, two.left], [84, 120]);
  assert.ok(number.right < one.left && tick.right < letter.left && letter.right < two.left);
  near(two.top - one.top, LINE);
});

test("a table's columns fit their content or given width, and its rows their tallest cell", () => {
  const long = 'many words '.repeat(30);
  const { a, b, c, d, table, after } = boxesOf(
    `<table id="table"><tr><td id="a">short</td><td id="b">${long}</td><td id="c" style="width:100px">x</td></tr>` +
      `<tr><td id="d">mmmmmmmm</td><td></td><td></td></tr></table>${p('after', 'id="after"')}`,
  );
  assert.ok(widthOf(a!) > 8 * 11.7 && widthOf(a!) < 120);
  near(widthOf(c!), 100 + 12);
  near(widthOf(table!), 624);
  assert.ok(heightOf(b!) > 4 * LINE && heightOf(d!) < 2 * LINE);
  assert.deepEqual([a!.bottom, d!.top, after!.top], [b!.bottom, b!.bottom, table!.bottom]);
});

test('tables within tables, as deep as a page may be, are laid out', () => {
  const depth = 60;
  assert.equal(textsOf(`${'<table><tr><td>'.repeat(depth)}x${'</td></tr></table>'.repeat(depth)}`).length, 1);
});

test('a picture in the text pushes it down, and only a floating one has an exact place', () => {
  const html = page(
    outline(p('a') + img('inline', 200, 100) + p('b', 'id="b"')) + floating('free', 700, 300, 80, 60),
  );
  const { blocks, boxes } = layOutPage(html);
  near(boxes.get('b')!.top, 120 + LINE + 100);
  assert.deepEqual(boxes.get('free'), { left: 700, top: 300, right: 780, bottom: 360 });
  assert.deepEqual(
    blocks.map(({ estimated }) => estimated),
    [true, true, true, false],
  );
});

test("a fraction's parts stand above and below each other", () => {
  const [x, above, power, below] = textsOf(
    '<math><mi>𝑥</mi><mfrac><msup><mi>a</mi><mn>2</mn></msup><mi>b</mi></mfrac></math>',
  ) as [TextShape, TextShape, TextShape, TextShape];
  assert.equal(x.text, 'x');
  assert.ok(power.baseline < above.baseline && above.baseline < x.baseline && x.baseline < below.baseline);
});

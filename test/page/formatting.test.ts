import assert from 'node:assert/strict';
import { test } from 'node:test';
import { renderPage } from '../../src/page/render.ts';
import { prepareEdits } from '../../src/page/write/edit.ts';
import { markdownOf, outcomeOf, page, patched, table } from './pages.ts';

const styled = (style: string, text: string) => `<span style="${style}">${text}</span>`;
const layout = (...rows: string[][]) => table(...rows).replace('1px solid', '0px');
const order = table(['Item', 'Ordered', 'Sent'], ['Bolts', '<br />', '20']);
const orderMarkdown = '| Item | Ordered | Sent |\n| --- | --- | --- |\n| Bolts |  | 20 |';
const orderText = 'Item\tOrdered\tSent\nBolts\t\t20';
const dose = `<p>Add 50 ${styled('font-family:Symbol;color:red', 'm')}g ${styled("font-family:'Wingdings',serif", 'à')} stir</p>`;
const discount = `<p>Take ${styled('display: none', '12')}15 percent</p>`;

for (const [name, [content, markdown, text = markdown]] of Object.entries({
  'Symbol and Wingdings letters are the signs that they show': [dose, 'Add 50 μg 🡪 stir'],
  'a font within Symbol is itself again': [
    `<p style="font-family:Symbol">W\uFFFC${styled('font-family:Calibri', 'W')}<font face="Symbol">\uF070</font></p>`,
    'Ω\nWπ',
  ],
  'hidden text is left out': [
    `${discount}<ul><li hidden>Old</li><li>New</li></ul>`,
    'Take 15 percent\n\n- New',
    'Take 15 percent\n- New',
  ],
  'struck text is marked, in code too': [
    `<p>The <s>first <b>or</b> </s>tenth</p><pre><s>stop()</s></pre>`,
    'The ~~first **or**~~ tenth\n\n~~`stop()`~~',
    'The ~~first or~~ tenth\n~~stop()~~',
  ],
  'a raised number does not join the one before': [
    `<p>10<sup>6</sup> or 2${styled('position:relative;top:-4pt', '8')}</p>`,
    '10<sup>6</sup> or 2<sup>8</sup>',
    '10^6 or 2^8',
  ],
  'a table between a side bar and a footer stays a table': [
    layout(['Menu', layout([order])], ['Call us']),
    `Menu\n\n${orderMarkdown}\n\nCall us`,
    `Menu\n${orderText}\nCall us`,
  ],
  'a frame with a border is layout too': [table([order]), orderMarkdown, orderText],
  'a table under a heading of another stays in its column': [
    layout(['Shop', 'Order'], ['North', layout([order])]),
    '| Shop | Order |\n| --- | --- |\n| North | Item \\| Ordered \\| Sent<br>Bolts \\|  \\| 20 |',
    'Shop\tOrder\nNorth\tItem | Ordered | Sent; Bolts | | 20',
  ],
})) {
  test(name, () => {
    assert.equal(markdownOf(page(content)), markdown);
    assert.equal(renderPage(page(content), 'text').content, text);
  });
}

async function replaced(content: string, find: string, markdown: string) {
  const html = page(content);
  const plan = (await prepareEdits([{ action: 'replace', find, markdown }]))(html);
  const after = patched(html, plan);
  assert.equal(outcomeOf(html, plan, after), 'landed');
  return markdownOf(after);
}

test('an edit finds the signs that were read, and its words do not turn Greek', async () => {
  assert.equal(await replaced(dose, 'μg', 'mg'), 'Add 50 mg 🡪 stir');
  assert.equal(await replaced(dose, 'stir', 'shake'), 'Add 50 μg 🡪 shake');
});

test('a row of a table within layout tables can be edited', async () => {
  assert.equal(
    await replaced(layout([layout([`${order}<p>Thanks</p>`])]), '| Bolts |  | 20 |', '| Bolts | 25 | 20 |'),
    `${orderMarkdown.replace('|  |', '| 25 |')}\n\nThanks`,
  );
});

test('a block with hidden text is not rewritten, which would show or lose it', async () => {
  await assert.rejects(replaced(discount, '15', '20'), { code: 'unsupported', message: /hidden text/ });
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { prepareEdits, type Edit } from '../../src/page/write/edit.ts';
import { planTodo } from '../../src/page/write/todo.ts';
import { bold, list, markdownOf, outcomeOf, page, patched, resourceUrl, table } from './pages.ts';

const plan = async (html: string, ...edits: Edit[]) => (await prepareEdits(edits))(html);
const replace = (find: string, markdown: string, occurrence?: number): Edit => ({
  action: 'replace',
  find,
  markdown,
  occurrence,
});
const after = (find: string, markdown: string): Edit => ({ action: 'insert_after', find, markdown });
const before = (find: string, markdown: string): Edit => ({ action: 'insert_before', find, markdown });
const remove = (find: string): Edit => ({ action: 'remove', find });

const link = (text: string) => `<a href="https://example.org/">${text}</a>`;
const picture = `<img alt="Map" src="${resourceUrl('r')}" />`;
const kiln = `<p data-tag="idea">Open the ${bold('hot kiln')} and ${link('the guide')} now</p>`;
const nested =
  '<ul><li><p data-tag="to-do">Pack</p><ul><li><span data-tag="to-do:completed">Mugs</span></li></ul></li><li>Go</li></ul>';
const lettered = list(
  'lower-alpha',
  'Mix',
  `<p>Bake</p>${list('lower-roman', 'Hot', `<p>Long</p><ul><li>Wait</li></ul>`)}`,
);
const grid = table(['Bed', 'Owner'], [bold('North'), 'Robin'], ['South', '<p>Ann</p><p>Sasha</p>']);

const beds = table(['Bed', 'Owner', 'Due'], [bold('North'), '<br />', 'May'], ['South', 'Ann', 'May']);
const bedsWith = (...rows: string[]) => ['| Bed | Owner | Due |', '| --- | --- | --- |', ...rows].join('\n');

const edited: Record<string, [content: string, edits: Edit[], markdown: string]> = {
  'a word takes the style of the one it replaces': [
    kiln,
    [replace('kiln', 'oven')],
    'Open the **hot oven** and [the guide](https://example.org/) now [tag: idea]',
  ],
  'words repeated across styles keep them': [
    kiln,
    [replace('the hot kiln and the guide now', 'the hot kiln and the guide later')],
    'Open the **hot kiln** and [the guide](https://example.org/) later [tag: idea]',
  ],
  'a style that ends inside the match is not spread': [
    kiln,
    [replace('kiln and the', 'or a')],
    'Open the **hot** or a [guide](https://example.org/) now [tag: idea]',
  ],
  'a new link inside an old one': [
    `<p>${link('one two three')}</p>`,
    [replace('two', '[2](https://example.com/)')],
    '[one](https://example.org/) [2](https://example.com/) [three](https://example.org/)',
  ],
  'additions at both ends': [
    `<p>${bold('a')} b ${bold('c')}</p>`,
    [replace('a', 'x a'), replace('c', 'c y')],
    '**x a** b **c y**',
  ],
  'several edits in one block all see the old text': [
    '<p>one two three</p>',
    [replace('one', 'two'), replace('two', '*three*'), replace(' three', '')],
    'two *three*',
  ],
  'spaces, quotes and accents are forgiven': [
    '<p>It’s&#160;a  \n cafe\u0301\uFFFChere too</p>',
    [replace("It's a café here", "It's a bar")],
    'It’s a bar too',
  ],
  'find copied from the Markdown': [
    kiln,
    [replace('the **hot kiln** and', 'a door and')],
    'Open a door and [the guide](https://example.org/) now [tag: idea]',
  ],
  'markup that find has and the replacement lacks goes': [
    kiln,
    [replace('**hot kiln**', '**hot** kiln'), replace('[the guide](https://example.org/)', 'the guide')],
    'Open the **hot** kiln and the guide now [tag: idea]',
  ],
  'an addition after copied markup stands outside it': [
    kiln,
    [replace('**hot kiln**', '**hot kiln** door')],
    'Open the **hot kiln** door and [the guide](https://example.org/) now [tag: idea]',
  ],
  'a copied tag label is not written as text': [
    '<p data-tag="idea">a b</p>',
    [replace('a b [tag: idea]', 'a c [tag: idea]')],
    'a c [tag: idea]',
  ],
  'typed signs that a replacement repeats stay signs': [
    '<p>Call __init__ first</p>',
    [replace('Call __init__ first', 'Run __init__ *last*')],
    'Run \\_\\_init\\_\\_ *last*',
  ],
  'a nested item copied with its indent and box': [
    nested,
    [replace('  - [x] Mugs', '  - [x] Cups'), replace('[ ] Pack', '[ ] Wrap')],
    '- [ ] Wrap\n  - [x] Cups\n- Go',
  ],
  'items that are indented further become children': [
    nested,
    [after('Pack', '  - Plates'), replace('Go', 'Go\n  1. Bus\n  2. Train\n- Rest')],
    '- [ ] Pack\n  - [x] Mugs\n  - Plates\n- Go\n  1. Bus\n  2. Train\n- Rest',
  ],
  'an item as far indented as its neighbour stands beside it': [
    nested,
    [after('Mugs', '  - Cups\n    - Blue')],
    '- [ ] Pack\n  - [x] Mugs\n  - Cups\n    - Blue\n- Go',
  ],
  'an item copied with its letter': [
    lettered,
    [replace('b. Bake', 'b. Roast'), replace('   ii. Long', '   ii. Short\n   iii. Dry')],
    'a. Mix\nb. Roast\n   i. Hot\n   ii. Short\n       - Wait\n   iii. Dry',
  ],
  'a letter tells twin items apart': [list('lower-alpha', 'x', 'x'), [replace('b. x', 'y')], 'a. x\nb. y'],
  'new items take their letters from the list, and a new sublist has its own': [
    lettered,
    [after('Mix', '   I. Sift\n   II. Stir'), after('Bake', 'c. Cool\nd. Eat'), after('Bake', '   iii. Dry')],
    'a. Mix\n   I. Sift\n   II. Stir\nb. Bake\n   i. Hot\n   ii. Long\n       - Wait\n   iii. Dry\nc. Cool\nd. Eat',
  ],
  'an initial in a lettered list is no marker': [
    list('lower-alpha', 'A. Smith', 'x'),
    [replace('A. Smith', 'B. Jones'), before('x', 'C. Brown'), after('x', 'd. y\n\nE. Lee')],
    'a. B. Jones\nb. C. Brown\nc. x\nd. y\ne. E. Lee',
  ],
  'an item under a wide marker gets a neighbour, not a child': [
    '<ol><li value="10"><p>x</p><ul><li>y</li></ul></li></ol>',
    [after('y', '    - z')],
    '10. x\n    - y\n    - z',
  ],
  'children that move up join the lettering': [
    lettered,
    [remove('Bake')],
    'a. Mix\nb. Hot\nc. Long\n   - Wait',
  ],
  'a list that resumes at 3 still does without its first item': [
    '<ol><li value="3">x</li><li>y</li></ol>',
    [remove('x')],
    '3. y',
  ],
  'a row fills an empty cell and changes one of two twins': [
    beds,
    [replace('| North | | May |', '| West | [ ] Kim | - |')],
    bedsWith('| **West** | [ ] Kim | - |', '| South | Ann | May |'),
  ],
  'a row with a cell of several lines': [
    grid,
    [replace('| South | Ann<br>Sasha |', '|  | Lee |\n| East | Kim |')],
    '| Bed | Owner |\n| --- | --- |\n| **North** | Robin |\n|  | Lee |\n| East | Kim |',
  ],
  'a removed row': [beds, [remove('| **North** |  | May |')], bedsWith('| South | Ann | May |')],
  'a table goes with its last row': [`${table(['a', 'b'])}<p>c</p>`, [remove('|a|b|')], 'c'],
  'text after a row goes below its table': [
    table(['a', 'b']),
    [after('| a | b |', '| c | d |'), after('| a | b |', 'Total')],
    '| a | b |\n| --- | --- |\n| c | d |\n\nTotal',
  ],
  'a soft break elsewhere stays': ['<p>a\uFFFCb<br />\nc</p>', [replace('b', 'x')], 'a\nx\nc'],
  'the chosen occurrence': ['<p>a a</p><p>a</p>', [replace('a', 'b', 2)], 'a b\n\na'],
  'text that only looks like a list': [
    '<h2>1. Intro</h2><p>x is 5</p>',
    [replace('1. Intro', '2. Start'), replace('5', '- 5 <b>')],
    '## 2. Start\n\nx is - 5 \\<b>',
  ],
  'a marker that the block already has': [
    nested,
    [replace('- [ ] Pack', '- [ ] Wrap'), replace('Go', '- Leave')],
    '- [ ] Wrap\n  - [x] Mugs\n- Leave',
  ],
  'a paragraph becomes a heading': ['<p>Plan</p>', [replace('Plan', '## Plan')], '## Plan'],
  'a replacement that goes on in new blocks': [
    '<p data-tag="idea">a b</p>',
    [replace('b', 'c\n\n- d')],
    'a c [tag: idea]\n\n- d',
  ],
  'code stays literal and indented': [
    '<p style="font-family:Consolas">    x = 1</p>',
    [replace('1', '*a* * __b__')],
    '```\n    x = *a* * __b__\n```',
  ],
  'an indent of one space': [
    '<p style="font-family:Consolas"> x = 1</p>',
    [replace('1', '2')],
    '```\n x = 2\n```',
  ],
  'an item keeps its children and tags': [
    '<ol><li><span data-tag="idea">a</span><ul><li><span data-tag="to-do">b</span></li></ul></li></ol>',
    [replace('a', 'z')],
    '1. z [tag: idea]\n   - [ ] b',
  ],
  'several cells of one table': [
    grid,
    [replace('Robin', 'Kim'), replace('Sasha', 'Lee'), remove('South'), after('Bed', 'Row')],
    '| Bed<br>Row | Owner |\n| --- | --- |\n| **North** | Kim |\n|  | Ann<br>Lee |',
  ],
  'a new row': [
    table(['a', 'b'], ['c', 'd']),
    [after('a', '| e | *f* |')],
    '| a | b |\n| --- | --- |\n| e | *f* |\n| c | d |',
  ],
  'insertions keep their order around a changed block': [
    '<p>a</p>',
    [after('a', 'b'), after('a', 'c'), before('a', '# d'), replace('a', 'e')],
    '# d\n\ne\n\nb\n\nc',
  ],
  'new items join the list, after the children': [
    nested,
    [after('Pack', '- [ ] Load'), before('Mugs', 'Cups')],
    '- [ ] Pack\n  - Cups\n  - [x] Mugs\n- [ ] Load\n- Go',
  ],
  'a paragraph after the last item leaves the list': [
    nested,
    [after('Go', 'Done.')],
    '- [ ] Pack\n  - [x] Mugs\n- Go\n\nDone.',
  ],
  'text after a picture': [picture, [after('Map', 'Caption')], '![Map](resource:r)\n\nCaption'],
  'text after a picture that is named as the Markdown shows it': [
    picture,
    [after('![Map](resource:r)', 'Caption')],
    '![Map](resource:r)\n\nCaption',
  ],
  'a removed paragraph': ['<p>a</p><p>b</p><p>c</p>', [remove('b'), replace('c', '')], 'a'],
  'a removed item leaves its children': [nested, [remove('Pack')], '- [x] Mugs\n- Go'],
  'the only item of a sublist': [nested, [remove('Mugs'), replace('Pack', 'Wrap')], '- [ ] Wrap\n- Go'],
  'an item beside a picture': [
    `<ul><li>x</li><li>${picture}</li></ul>`,
    [remove('x')],
    '- ![Map](resource:r)',
  ],
  'a paragraph with its own id beside a picture': [
    table([picture, '<p>x</p><p>y</p>']),
    [replace('x', 'z')],
    '| ![Map](resource:r) | z<br>y |\n| --- | --- |',
  ],
};

for (const [name, [content, edits, markdown]] of Object.entries(edited)) {
  test(`edit: ${name}`, async () => {
    const html = page(content);
    const planned = await plan(html, ...edits);
    const result = patched(html, planned);
    assert.equal(markdownOf(result), markdown);
    assert.deepEqual(
      [outcomeOf(html, planned, html), outcomeOf(html, planned, result)],
      ['absent', 'landed'],
    );
    assert.doesNotMatch(planned.commands.map((command) => command.content).join(), / id=|\uFFFC/);
  });
}

test('only the changed block is sent, with its other styles, and is reported before and after', async () => {
  const html =
    '<div id="d"><p id="p1">x</p><p id="p2" lang="de" style="color:red">a <span style="font-size:9pt">b c</span></p></div>';
  const { commands, blocks } = await plan(html, replace('c', '**d**'), before('x', 'y'));
  assert.deepEqual(commands, [
    { target: 'p1', action: 'insert', position: 'before', content: '<p>y</p>' },
    {
      target: 'p2',
      action: 'replace',
      content:
        '<p lang="de" style="color:red">a <span style="font-size:9pt">b <span style="font-weight:bold">d</span></span></p>',
    },
  ]);
  assert.deepEqual(blocks, [
    { action: 'replace', before: 'a b c', after: 'a b **d**' },
    { action: 'insert_before', before: 'x', after: 'y\n\nx' },
  ]);
});

test('a sentence copied from the Markdown keeps the colours that Markdown does not show', async () => {
  const sentence = (month: string) => `The <span style="color:red">big</span> day is in ${bold(month)}.`;
  const edit = replace('The big day is in **March**.', 'The big day is in **April**.');
  const { commands } = await plan(page(`<p>${sentence('March')}</p>`), edit);
  assert.equal(commands[0]?.content, `<p>${sentence('April')}</p>`);
});

test('a row is reported before and after', async () => {
  const { blocks } = await plan(page(beds), replace('| South | Ann | May |', '| South | Ann | June |'));
  assert.deepEqual(blocks, [
    { action: 'replace', before: '| South | Ann | May |', after: '| South | Ann | June |' },
  ]);
});

test('replacing text with itself sends nothing', async () => {
  assert.deepEqual((await plan(page(kiln), replace('hot kiln', 'hot kiln'))).commands, []);
});

const refused: Record<string, [content: string, edits: Edit[], code: string, message: RegExp]> = {
  'no match': [
    '<p>Other</p><p>Book the ferry early</p>',
    [remove('book teh ferry')],
    'not_found',
    /Nearest: "Book the ferry early"\./,
  ],
  'two blocks': [
    '<p>a cat</p><p>the cat</p>',
    [remove('cat')],
    'ambiguous',
    /\(1\) "a cat"; \(2\) "the cat"/,
  ],
  'twin cells': [beds, [replace('May', 'June')], 'ambiguous', /"May" after "North"; \(2\) "May" after "Ann"/],
  'a row that is also typed as text': [
    `${table(['a', 'b'])}<p>| a | b |</p>`,
    [remove('| a | b |')],
    'ambiguous',
    /2 times/,
  ],
  'a row of another width': [beds, [replace('| South | Ann | May |', '| South |')], 'bad_input', /3 in all/],
  'a change in a removed row': [
    beds,
    [replace('Ann', 'Kim'), remove('| South | Ann | May |')],
    'bad_input',
    /Edit 2/,
  ],
  'twice in one block': ['<p>cat, cat</p>', [replace('cat', 'dog')], 'ambiguous', /2 times/],
  'overlapping edits': ['<p>a b c</p>', [replace('a b', 'x'), replace('b c', 'y')], 'bad_input', /Edit 2/],
  'a change to a removed block': ['<p>a b</p>', [remove('a'), replace('b', 'y')], 'bad_input', /Edit 2/],
  'no markdown': ['<p>a</p>', [{ action: 'replace', find: 'a' }], 'bad_input', /no markdown/],
  'a tick by replacement': [nested, [replace('Pack', '- [x] Pack')], 'bad_input', /set_todo/],
  handwriting: ['<p>a<!-- InkNode is not supported --></p>', [remove('a')], 'unsupported', /handwriting/],
  maths: ['<p>b <math><mi>x</mi></math></p>', [replace('b', 'c')], 'unsupported', /equation/],
  'a failed paragraph in the table': [
    table(['b', '<!-- Processing ParagraphNode failed -->']),
    [replace('b', 'c')],
    'unsupported',
    /could not export/,
  ],
  'a picture in the table': [table(['b', picture]), [replace('b', 'c')], 'unsupported', /table .* a picture/],
  'a citation': ['<cite>a</cite>', [replace('a', 'b')], 'unsupported', /citation/],
};

for (const [name, [content, edits, code, message]] of Object.entries(refused)) {
  test(`edit refused: ${name}`, () => assert.rejects(plan(page(content), ...edits), { code, message }));
}

const ticked: Record<string, [content: string, text: string, done: boolean, markdown: string]> = {
  'a paragraph, keeping its other tag': [
    `<p data-tag="important, call-back">Ring ${bold('Ann')}</p>`,
    'Ring Ann',
    true,
    '- [x] Ring **Ann** [tag: important, call-back]',
  ],
  'a parent, not its child': [
    nested.replace(':completed', ''),
    'Pack',
    true,
    '- [x] Pack\n  - [ ] Mugs\n- Go',
  ],
  'a span in an item': [nested, 'Mugs', false, '- [ ] Pack\n  - [ ] Mugs\n- Go'],
  'a tag on the item itself': [
    '<ul><li data-tag="to-do"><p>a</p><ul><li>b</li></ul></li></ul>',
    'a',
    true,
    '- [x] a\n  - b',
  ],
  'a cell': [
    table(['<span data-tag="to-do">a</span>', '<span data-tag="to-do">b</span>']),
    'b',
    true,
    '| [ ] a | [x] b |\n| --- | --- |',
  ],
  'the whole text wins over a part': [
    '<p data-tag="to-do">Milk and eggs</p><p data-tag="to-do">Milk</p>',
    'Milk',
    true,
    '- [ ] Milk and eggs\n- [x] Milk',
  ],
};

for (const [name, [content, text, done, markdown]] of Object.entries(ticked)) {
  test(`to-do: ${name}`, async () => {
    const html = page(content);
    const planned = await planTodo(html, { text, done });
    const result = patched(html, planned);
    assert.equal(markdownOf(result), markdown);
    assert.deepEqual(
      [outcomeOf(html, planned, html), outcomeOf(html, planned, result), planned.todo.done],
      ['absent', 'landed', done],
    );
  });
}

test('a to-do that is already as wanted needs no command', async () => {
  const { commands, todo } = await planTodo(page(nested), { text: 'Mugs', done: true });
  assert.deepEqual({ commands, todo }, { commands: [], todo: { text: 'Mugs', done: true, tags: ['to-do'] } });
});

test('twin to-dos, and text without a check box, are refused', async () => {
  await assert.rejects(planTodo(page(nested + nested), { text: 'Mugs', done: true }), {
    message: /\(2\) "\[x\] Mugs" after "Pack"/,
  });
  await assert.rejects(planTodo(page(nested), { text: 'Go', done: true }), { message: /no check box/ });
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { prepareAppend } from '../../src/page/write/append.ts';
import { prepareEdits, type Edit } from '../../src/page/write/edit.ts';
import { planUndo } from '../../src/page/write/undo.ts';
import { normalisePage } from '../../src/simulator/onenote/html/normalise.ts';
import { withoutIds } from '../../src/simulator/onenote/html/page-html.ts';
import { markdownOf, page, patched, resourceUrl, table } from './pages.ts';
import * as fc from '../support/fast-check.ts';

const edit = (action: Edit['action'], find: string, markdown?: string): Edit => ({ action, find, markdown });

/** Makes the change, and gives the page after it with a way to undo it on any later state. */
async function made(before: string, change: Edit[] | string, { isSeen = true, hasETag = false } = {}) {
  const plan =
    typeof change === 'string'
      ? (await prepareAppend({ markdown: change }))(before, [])
      : (await prepareEdits(change))(before, hasETag);
  const after = plan.commands.length > 0 ? patched(before, plan) : before;
  const undo = (now = after) => {
    const undoing = planUndo({ before, after: isSeen ? after : plan.planned, isSeen }, now, hasETag);
    return undoing.commands.length > 0 ? patched(now, undoing) : now;
  };
  return { after, undo };
}

/** A blank line has no id, so one that was added cannot be taken out. */
const stored = (html: string) => withoutIds(normalisePage(html)).replace(/<br \/>|\s+/g, '');
const red = (text: string) => `<span style="color:#ff0000">${text}</span>`;
const notes = normalisePage(`<h2>w1</h2><p data-tag="important">w2 ${red('w3')}</p>
  <ol><li value="4">w4</li><li><p data-tag="to-do">${red('w5')}</p><ul><li>w6</li><li>w7</li></ul></li></ol>
  ${table(['w8', red('w9')], ['<p data-tag="idea">wA</p><p>wB</p>', '<br />'])}<ul><li>wC</li></ul><p>wD</p>`);

test('any edits are undone to the stored HTML, colours and tags included, and the undo can be undone', async () => {
  const text = fc.constantFrom('new', '**new** [tag: question]', '- [ ] new\n- [x] more', '```\na\n  b\n```');
  const anyEdit = fc
    .tuple(
      fc.constantFrom('replace', 'insert_before', 'insert_after', 'remove'),
      fc.constantFrom(...'123456789ABCD'.split('')),
      text,
    )
    .map(([action, word, markdown]) => edit(action, `w${word}`, action === 'remove' ? undefined : markdown));
  const change = fc.oneof(text, fc.array(anyEdit, { minLength: 1, maxLength: 3 }));
  await fc.assert(
    fc.asyncProperty(change, fc.boolean(), fc.boolean(), async (edits, isSeen, hasETag) => {
      const done = await made(notes, edits, { isSeen, hasETag }).catch((error) => fc.pre(!error.code));
      const undone = done.undo();
      assert.equal(stored(undone), stored(notes));
      assert.equal(done.undo(undone), undone, 'a second undo changes nothing');
      const redo = planUndo({ before: done.after, after: undone, isSeen: true }, undone, hasETag);
      assert.equal(
        markdownOf(redo.commands.length > 0 ? patched(undone, redo) : undone),
        markdownOf(done.after),
      );
    }),
    { numRuns: Number(process.env.PROPERTY_RUNS ?? 100) },
  );
});

const grid = table(['Bed', 'Owner'], ['North', 'Robin'], ['South', 'Ann']);

for (const [name, [content, change, typed, replacement, markdown]] of Object.entries({
  'around an edited paragraph': [
    '<p>a</p><p>b</p>',
    [edit('replace', 'b', 'c')],
    'a</p>',
    'a2</p><p>x</p>',
    'a2\n\nx\n\nb',
  ],
  'after an append': ['<p>a</p>', 'b', '</div>', '<p>x</p></div>', 'a\n\nx'],
  'in another row': [
    grid,
    [edit('replace', 'Robin', 'Kim')],
    'Ann',
    'Lee',
    '| Bed | Owner |\n| --- | --- |\n| North | Robin |\n| South | Lee |',
  ],
  'in the item beside a removed one': [
    '<ul><li>a</li><li>b</li><li>c</li></ul>',
    [edit('remove', 'b')],
    '>c<',
    '>c2<',
    '- a\n- b\n- c2',
  ],
  'into a list that was added': ['<p>a</p>', '- b\n- c', '</ul>', '<li>x</li></ul>', 'a\n\n- x'],
  'beside the twin of a removed line': [
    '<p>a</p><p>b</p><p>a</p>',
    [{ ...edit('remove', 'a'), occurrence: 2 }],
    '>b<',
    '>b2<',
    'a\n\nb2\n\na',
  ],
})) {
  test(`an undo keeps what was typed ${name}`, async () => {
    const { after, undo } = await made(page(content), change);
    assert.equal(markdownOf(undo(after.replace(typed, replacement))), markdown);
  });
}

test('an undo of a very long append touches nothing else', async () => {
  const before = page('<p>So <math><mi>x</mi></math></p>');
  const plan = (await prepareAppend({ markdown: 'Line\n\n'.repeat(2100) }))(before, []);
  const after = patched(before, plan);
  const { commands } = planUndo({ before, after, isSeen: true }, after, false);
  assert.equal(commands.length, 2100);
});

test('an undo refuses a block that has changed, and shows both', async () => {
  const { after, undo } = await made(page('<p>Due in March</p><p>End</p>'), [
    edit('replace', 'March', 'April'),
  ]);
  assert.throws(
    () => undo(after.replace('April', 'April, or May')),
    /left "Due in April"\. Now it is "Due in April, or May"/,
  );
  assert.throws(() => undo(after.replace('April', red('April'))), /colour or size differs/);
  assert.throws(() => undo(after.replace(/<p [^>]*>Due in April<\/p>/, '')), /no longer in that place/);
});

test("an undo takes off the picture that the edit added, and never the user's", async () => {
  const picture = (id: string) => `<img id="img:{${id}}{1}" src="${resourceUrl(id)}" />`;
  const change = [edit('insert_before', `![](resource:old)`, '![](data:image/png;base64,AAAA)')];
  for (const isSeen of [true, false]) {
    const { after, undo } = await made(page(picture('old')), change, { isSeen });
    assert.equal(markdownOf(undo()), '![](resource:old)');
    const withTheirs = after.replace('<img', `${picture('theirs')}<img`);
    if (isSeen) assert.equal(markdownOf(undo(withTheirs)), '![](resource:theirs)\n\n![](resource:old)');
    else assert.throws(() => undo(withTheirs), /cannot be told from it/);
  }
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { escapeUTF8 } from 'entities';
import { blocksOf, paragraphsOf } from '../../src/page/model.ts';
import { parsePage } from '../../src/page/parse.ts';
import { typedLines } from '../../src/page/text.ts';
import { prepareNewPage } from '../../src/page/write/create.ts';
import { prepareEdits } from '../../src/page/write/edit.ts';
import { normalisePage } from '../../src/simulator/onenote/html/normalise.ts';
import { bold, markdownOf, page, patched, resourceUrl, table } from './pages.ts';
import * as fc from '../support/fast-check.ts';

const written = async (markdown: string) => normalisePage((await prepareNewPage('Notes', { markdown })).html);
const paragraphsIn = (html: string) => paragraphsOf(blocksOf(parsePage(html)));
const typedIn = (html: string) => paragraphsIn(html).flatMap(typedLines).join('\n');

async function replaced(content: string, find: string, markdown: string) {
  const html = page(content);
  return patched(html, (await prepareEdits([{ action: 'replace', find, markdown }]))(html));
}

for (const maths of [
  String.raw`$\{x\}$ and $a \\ b$ and $a*b*c$, $x_1 + y_1$ or $f[x](y) < 2 &amp;$`,
  String.raw`$$ \|x\| *a* $$ and \(a^*b^*\)`,
  String.raw`$$\na \\\n- b_1 *c*\n=\n1. d\n$$`.replaceAll(String.raw`\n`, '\n'),
  '\\begin{align}\na &= *b* \\\\\n\\end{align}',
]) {
  test(`maths stays as typed: ${JSON.stringify(maths)}`, async () => {
    const html = await written(maths);
    assert.equal(typedIn(html), maths);
    assert.equal(markdownOf(html), maths);
  });
}

test('prices stay ordinary text', async () => {
  for (const [markdown, typed] of [
    ['$5 and $9', '$5 and $9'],
    ['$5 **or** $9, $1-*$2*', '$5 or $9, $1-$2'],
    ['5$ and *9$*', '5$ and 9$'],
    ['$5 [here](https://example.org/$) or `$`', '$5 here or $'],
  ]) {
    const html = await written(markdown);
    assert.equal(typedIn(html), typed);
    assert.equal(typedIn(await written(markdownOf(html))), typed);
  }
  assert.equal(markdownOf(page('<p>From $5 to $9</p>')), 'From $5 to $9');
});

test('MathML in a fragment becomes TeX, with a note', async () => {
  const htmlFragment = '<p>So <math><msup><mi>x</mi><mn>2</mn></msup></math></p>';
  const { html, notes } = await prepareNewPage('Notes', { htmlFragment });
  assert.equal(typedIn(html), 'So $x^{2}$');
  assert.match(notes.join(), /TeX text/);
});

test('an edit inside a formula is literal', async () => {
  assert.equal(
    typedIn(await replaced('<p>So $a*b$.</p>', 'b', String.raw`\{b\}*c`)),
    String.raw`So $a*\{b\}*c$.`,
  );
});

test('what a read shows is stored as the same thing when it is written back', async () => {
  const word = fc.constantFrom(
    ...String.raw`a b $ $$ $a*b*c$ $5 \ \( \) ^ * [ ] [x] - 1. [handwriting] [image] [tag: idea] | \begin{a}`.split(
      ' ',
    ),
    '[tag: idea]',
    ' ',
    ' ',
  );
  const run = fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => escapeUTF8(words.join('')));
  const text = fc
    .array(fc.oneof(run, run.map(bold)), { minLength: 1, maxLength: 3 })
    .map((runs) => `${runs.join('')} z`);
  const tags = fc
    .tuple(
      fc.constantFrom('', 'to-do', 'to-do:completed'),
      fc.constantFrom('', '', 'call-back', 'call-back:completed'),
      fc.constantFrom('', 'important'),
    )
    .map((names) => names.filter(Boolean).join(','));
  const paragraph = fc.tuple(tags, text).map(([tag, words]) => `<p data-tag="${tag}">${words}</p>`);
  const block = fc
    .tuple(fc.nat(5), paragraph, paragraph)
    .map(
      ([shape, one, other]) =>
        [
          one,
          one.replace('<p', '<h2').replace('</p', '</h2'),
          `<ol><li>${one}<ul><li>${other}</li></ul></li></ol>`,
          table([one, other]),
          table([`<p data-tag="idea">y</p>${one}${other}`]),
          table([`<ol><li>${one}<ul><li>${other}</li></ul></li></ol>`]),
        ][shape],
    );
  const meaningOf = (html: string) => ({
    paragraphs: paragraphsIn(html).map((each) => [
      typedLines(each),
      each.level,
      each.tags.map((tag) => JSON.stringify(tag)).toSorted(),
    ]),
    lists: html.match(/<ol|<td/g),
  });
  await fc.assert(
    fc.asyncProperty(block, async (content) => {
      const html = normalisePage(content);
      assert.deepEqual(meaningOf(await written(markdownOf(html))), meaningOf(html), markdownOf(html));
    }),
    { numRuns: Number(process.env.PROPERTY_RUNS ?? 300) },
  );
});

test('what cannot be written back is refused', async () => {
  for (const content of [
    '<!-- InkNode is not supported -->',
    '<!-- Processing ParagraphNode failed -->',
    '<img alt="Map" />',
  ])
    await assert.rejects(
      written(markdownOf(page(content))),
      /is how a read shows something that is not text/,
    );
  await assert.rejects(written('Away [tag: urgent]'), /no tag called "urgent".*important/);
  await assert.rejects(written('[tag: idea]'), /has no text/);
});

test('pictures, files and embeds that a read shows are written back as such', async () => {
  const html = page(
    `<img data-tag="to-do" alt="Map" src="${resourceUrl('a')}" /><object data-attachment="plan [1].pdf" type="application/pdf" data="${resourceUrl('b')}" /><iframe data-original-src="https://example.org/v" />`,
  );
  const sent = await prepareNewPage('Notes', { markdown: markdownOf(html) });
  assert.deepEqual(
    sent.copies.map(({ id, name }) => [id, name]),
    [
      ['a', null],
      ['b', 'plan [1].pdf'],
    ],
  );
  assert.match(
    sent.html,
    /<img [^>]*src="name:copy1"[^>]*data-tag="to-do".*<object data="name:copy2".*<iframe data-original-src=/s,
  );
});

test('a replacement adds the tags that it names, and drops those that only find names', async () => {
  const tagsAfter = async (find: string, markdown: string) =>
    /data-tag="([^"]*)">Away</.exec(
      await replaced('<ul><li><span data-tag="idea">Away</span></li></ul>', find, markdown),
    )?.[1];
  assert.equal(await tagsAfter('Away', 'Away [tag: Important]'), 'idea, important');
  assert.equal(await tagsAfter('Away [tag: idea]', 'Away [tag: question]'), 'question');
  assert.equal(await tagsAfter('Away [tag: idea]', 'Away'), undefined);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { escapeUTF8 } from 'entities';
import { normalisePage } from '../../src/simulator/onenote/html/normalise.ts';
import { digestPage } from '../../src/page/digest.ts';
import { blocksOf, paragraphsOf } from '../../src/page/model.ts';
import { parsePage } from '../../src/page/parse.ts';
import { renderPage } from '../../src/page/render.ts';
import { prepareNewPage } from '../../src/page/write/create.ts';
import { prepareEdits } from '../../src/page/write/edit.ts';
import { markdownOf, outline, page, pageOfOutlines, patched, resourceUrl, table } from './pages.ts';
import * as fc from '../support/fast-check.ts';

const runs = { numRuns: Number(process.env.PROPERTY_RUNS ?? 300) };
const joined = (part: fc.Arbitrary<string>, maxLength: number, separator = '') =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(separator));
const wrapped = (inner: fc.Arbitrary<string>, ...wrappers: string[]) =>
  fc.tuple(fc.constantFrom(...wrappers), inner).map(([wrapper, text]) => wrapper.replace('%', () => text));

const STYLED = [
  '<span style="font-weight:bold">%</span>',
  '<span style="font-style:italic">%</span>',
  '<span style="text-decoration:line-through">%</span>',
  '<span style="text-decoration:underline">%</span>',
  '<span style="background-color:yellow">%</span>',
  '<span style="font-family:Consolas">%</span>',
  '<sup>%</sup>',
];
const LINK = '<a href="https://example.org/a_(b)?c&amp;d">%</a>';

const writeAndServe = async (markdown: string) =>
  normalisePage((await prepareNewPage('Notes', { markdown })).html);

test('no word of a page is lost, doubled or glued to another, in any format', async () => {
  const { outlines } = fc.letrec<Record<string, string>>((tie) => ({
    inline: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(' @ ', ' @\uFFFC@ ', ' @<br />\n@ ', ` <img alt="@" src="${resourceUrl('r')}" /> `),
      wrapped(
        joined(tie('inline'), 3),
        ...STYLED,
        LINK,
        '<span data-tag="to-do">%</span>',
        '<unknown>%</unknown>',
      ),
    ),
    block: fc.oneof(
      { maxDepth: 3 },
      wrapped(
        fc.constant('@'),
        '<p>%</p>',
        '<cite>%</cite>',
        '<object data-attachment="%" />',
        '<iframe src="https://example.org/%" />',
        '<math><mtext>%</mtext></math>',
        '<br /><p>%</p>',
      ),
      wrapped(
        tie('inline'),
        '%',
        '<h2>%</h2>',
        '<p data-tag="idea">%</p>',
        '<p style="font-family:Consolas">%</p>',
        '<p style="color:#595959;font-style:italic">%</p>',
      ),
      wrapped(
        tie('blocks'),
        '<div>%</div>',
        '<ul><li>%</li><li>@</li></ul>',
        '<ol>%<li>@</li></ol>',
        table(['@'], ['%', '@']),
        '<table>%</table>',
      ),
    ),
    blocks: joined(tie('block'), 3, ' '),
    outlines: joined(
      fc
        .tuple(fc.nat(900), fc.nat(900), tie('blocks'))
        .map(([left, top, blocks]) => outline(left, top, 300, blocks)),
      3,
    ),
  }));
  await fc.assert(
    fc.property(outlines!, (template) => {
      const words: string[] = [];
      const html = pageOfOutlines(
        template.replaceAll('@', () => `word${words.push(`word${words.length + 1}`)}`),
      );
      const { text, pictureText, attachments } = digestPage(html);
      const embeds = html.match(/(?<=example\.org\/)word\d+/g) ?? [];
      const outputs = (['markdown', 'text', 'html'] as const).map(
        (format) => renderPage(html, format).content,
      );
      for (const output of [
        ...outputs,
        [text, pictureText, ...attachments.map(({ name }) => name), ...embeds].join(' '),
      ]) {
        assert.deepEqual(output.match(/\bword\d+\b/g)?.sort(), words.toSorted());
      }
    }),
    runs,
  );
});

/** Each visible character with its styles and link, and a space or newline between words. */
function appearance(html: string) {
  const lines = paragraphsOf(blocksOf(parsePage(html))).flatMap((paragraph) =>
    paragraph.lines.map((line) =>
      line.flatMap((run) => {
        assert.equal(run.kind, 'text');
        const isCode = run.marks.includes('code');
        const marks = run.marks.filter(
          (mark) => !(mark === 'underline' && run.href) && !(mark === 'highlight' && isCode),
        );
        const look = paragraph.role === 'code' ? 'code' : `${marks.join('+')}${run.href ?? ''}`;
        return run.text.replace(/\S/gu, (character) => `${character}{${look}}`);
      }),
    ),
  );
  return lines.map((line) => line.join('').replace(/\s+/g, ' ').trim()).filter(Boolean);
}

test('typed characters stay literal and styles stay where they were, when the Markdown is parsed', async () => {
  const typed = joined(
    fc.constantFrom(
      ...'a b é 語 😀 1 1. * ** _ __ ` ``` ~ ~~ # > - + = | : [ ] ( ) ! \\ < & " &amp; <u> </u> <br> [x]'.split(
        ' ',
      ),
      ' ',
      ' ',
    ),
    5,
  ).map(escapeUTF8);
  const styled = wrapped(joined(fc.oneof(typed, wrapped(typed, ...STYLED)), 3), '%', ...STYLED, LINK);
  const text = joined(
    fc.oneof({ arbitrary: styled, weight: 5 }, { arbitrary: fc.constant('<br />'), weight: 1 }),
    4,
  );
  const block = wrapped(
    text,
    '<p>%</p>',
    '<p>%</p>',
    '<h3>%</h3>',
    '<ul><li>%</li></ul>',
    '<p data-tag="to-do">%</p>',
    table(['%', 'z']),
  );
  await fc.assert(
    fc.asyncProperty(block, async (content) => {
      const html = page(content);
      const markdown = markdownOf(html);
      assert.deepEqual(appearance(await writeAndServe(markdown)), appearance(html), markdown);
    }),
    runs,
  );
});

test('Markdown that is written reads back the same', async () => {
  const words = joined(
    fc.constantFrom('oak', 'Zürich', '予算', 'a_b', 'R&D', '2 < 3', '\\*lit\\*', '$5', "it's"),
    3,
    ' ',
  );
  const span = wrapped(
    words,
    '%',
    '**%**',
    '*%*',
    '***%***',
    '~~%~~',
    '<u>%</u>',
    '<mark>%</mark>',
    '[%](https://example.org/a?b=1&c)',
    '[**%** x](onenote:#A%20B&page-id={1})',
  );
  const line = joined(fc.oneof(span, fc.constantFrom('`a  <b>*`', 'https://example.org/x')), 3, ' and ').map(
    (text) => `See ${text}`,
  );
  const list = (depth: number): fc.Arbitrary<string> =>
    fc
      .tuple(
        fc.boolean(),
        fc.array(
          fc.tuple(
            fc.constantFrom('', '[ ] ', '[x] '),
            line,
            depth > 0 ? fc.option(list(depth - 1), { freq: 2 }) : fc.constant(null),
          ),
          { minLength: 1, maxLength: 3 },
        ),
      )
      .map(([ordered, items]) =>
        items
          .map(([box, text, sublist], index) => {
            const bullet = ordered ? `${index + 1}. ` : '- ';
            return (
              bullet +
              box +
              text +
              (sublist ? `\n${sublist}`.replaceAll('\n', `\n${' '.repeat(bullet.length)}`) : '')
            );
          })
          .join('\n'),
      );
  const row = fc
    .tuple(line, fc.constantFrom('', 'a \\| b', 'one<br>two', '`c\\|d`'))
    .map((cells) => `| ${cells.join(' | ')} |`);
  const listing = joined(fc.constantFrom('if (a < b) {', '    *p = &q;', '\tx\n\n  # y'), 3, '\n');
  const block = fc.oneof(
    joined(line, 2, '\n'),
    wrapped(line, '# %', '#### %', '###### %', '> %', '> %\n>\n> More', '> - %\n> - More', '> ## %'),
    list(2),
    fc
      .tuple(row, fc.constantFrom('---', ':---:', '---:'), joined(row, 2, '\n'))
      .map(([head, align, body]) => `${head}\n| --- | ${align} |\n${body}`),
    wrapped(listing, '```\n%\n```', '```c++\n%\n```'),
    fc.constant('---'),
  );
  // Two lists with only a blank line between them are one loose list, which OneNote cannot tell from a tight one.
  const isLoose = (markdown: string) => /^(?: |-|\d).*\n\n(?:- |1\. )/m.test(markdown);
  await fc.assert(
    fc.asyncProperty(
      joined(block, 5, '\n\n').filter((markdown) => !isLoose(markdown)),
      async (markdown) => {
        assert.equal(markdownOf(await writeAndServe(markdown)), markdown);
      },
    ),
    runs,
  );
});

test('replacements change the words named, and no other character or style', async () => {
  const word = fc.tuple(
    wrapped(wrapped(fc.constant('@'), '%', ...STYLED.slice(0, 5)), '%', LINK),
    fc.constantFrom(' ', '&#160;', '\uFFFC', '<br />\n'),
  );
  const frame = fc.constantFrom(
    '<p>%</p>',
    '<ul><li><span data-tag="to-do">%</span><ul><li>z</li></ul></li></ul>',
    table(['%', 'z']),
  );
  const groups = fc.array(fc.tuple(fc.array(word, { minLength: 1, maxLength: 3 }), fc.boolean()), {
    minLength: 1,
    maxLength: 4,
  });
  await fc.assert(
    fc.asyncProperty(frame, groups, async (around, stretches) => {
      let count = 0;
      const finds: string[] = [];
      const content = stretches.map(([words, isReplaced]) => {
        const letters = words.map(() => String.fromCodePoint(0x41 + count++));
        if (isReplaced) finds.push(letters.join(' '));
        return words.map(([styled, space], index) => styled.replace('@', letters[index]!) + space).join('');
      });
      fc.pre(finds.length > 0);
      const html = page(around.replace('%', content.join('')));
      const plan = (await prepareEdits(finds.map((find) => ({ action: 'replace', find, markdown: 'n' }))))(
        html,
      );

      const shown = (served: string) => appearance(served).join(' ').split(' ');
      const expected = shown(html).flatMap((cell) => {
        const find = finds.find((text) => text.includes(cell[0]!));
        return find ? (find[0] === cell[0] ? 'n' : []) : cell;
      });
      const result = patched(html, plan);
      assert.deepEqual(
        shown(result).map((cell) => cell.replace(/^n\{.*/, 'n')),
        expected,
      );
      assert.equal(digestPage(result).todos.length, digestPage(html).todos.length);
    }),
    runs,
  );
});

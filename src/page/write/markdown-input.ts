import type { MarkdownIt, StateCore, StateInline, Token } from 'markdown-it';
import { Failure } from '../../core/failure.ts';
import { limits } from '../../core/limits.ts';
import { MARKUP } from '../markdown-inline.ts';
import { letteredLists } from './lettered-lists.ts';
import { displayMaths, inlineMaths } from './maths-input.ts';
import { cellBlocks, checkBoxes, tagBlocks, tagLabels } from './tags-input.ts';

/** Markdown that is to be written comes with `notes`. Without them it only names text to find, and nothing is refused. */
export interface MarkdownEnv {
  notes?: Set<string>;
}

let loading: Promise<MarkdownIt> | undefined;

/** The parser for Markdown that is to be written, loaded on first use. */
export const loadMarkdown = (): Promise<MarkdownIt> => (loading ??= configure());

async function configure(): Promise<MarkdownIt> {
  const { default: create } = await import('markdown-it');
  // The parser drops what lies past its own nesting limit, so ours has to be reached first.
  const markdown = create({ linkify: true, maxNesting: limits.nesting + 10 });
  // A line such as `[1]: later` would vanish as the definition of a link.
  markdown.disable('reference');
  markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  markdown.normalizeLink = markdown.normalizeLinkText = (url) => url;
  markdown.renderer.rules.softbreak = markdown.renderer.rules.hardbreak = () => '<br>';
  markdown.block.ruler.before('table', 'display_maths', displayMaths, { alt: ['paragraph'] });
  markdown.inline.ruler.before('escape', 'maths', inlineMaths);
  markdown.inline.ruler.after('image', 'tag_labels', tagLabels);
  markdown.inline.ruler.before('html_inline', 'style_tag', styleTag);
  markdown.core.ruler.after('block', 'lettered_lists', letteredLists);
  markdown.core.ruler.after('lettered_lists', 'overfull_rows', refuseOverfullRows);
  markdown.core.ruler.after('overfull_rows', 'cell_blocks', cellBlocks);
  markdown.core.ruler.after('cell_blocks', 'check_boxes', checkBoxes);
  markdown.core.ruler.after('inline', 'unpaired_tags', unpairedTagsAsText);
  markdown.core.ruler.after('unpaired_tags', 'tag_blocks', tagBlocks);
  return markdown;
}

const tagNames = Object.values(MARKUP).map(({ tag }) => tag);
const STYLE_TAG = new RegExp(`</?(?:${tagNames.join('|')})>|<br ?/?>`, 'y');

/** The few tags that a page is read with are accepted back. Any other HTML is text. */
function styleTag(state: StateInline, silent: boolean): boolean {
  STYLE_TAG.lastIndex = state.pos;
  const tag = STYLE_TAG.exec(state.src)?.[0];
  if (!tag || state.pos + tag.length > state.posMax) return false;
  if (!silent) state.push('html_inline', '', 0).content = tag;
  state.pos += tag.length;
  return true;
}

function unpairedTagsAsText({ tokens }: StateCore): void {
  for (const { children } of tokens) {
    const open: Token[] = [];
    for (const token of children ?? []) {
      if (token.type !== 'html_inline' || token.meta || token.content.startsWith('<br')) continue;
      if (!token.content.startsWith('</')) open.push(token);
      else if (open.at(-1)?.content === token.content.replace('/', '')) open.pop();
      else token.type = 'text';
    }
    for (const token of open) token.type = 'text';
  }
}

export const cellsOf = (row: string): string[] =>
  row
    .replace(/^[\s>]*\|?/, '')
    .trimEnd()
    .replace(/(?<!\\)\|$/, '')
    .split(/(?<!\\)\|/);

/** Markdown would drop the extra cells without a word. */
function refuseOverfullRows({ tokens, src }: StateCore): void {
  const lines = src.split('\n');
  let columns = 0;
  for (const { type, map } of tokens) {
    if (type === 'table_open') columns = 0;
    if (type === 'th_open') columns++;
    if (type !== 'tr_open' || columns === 0 || !map) continue;
    const extraCells = cellsOf(lines[map[0]] ?? '').slice(columns);
    if (extraCells.some((cell) => cell.trim())) {
      throw new Failure(
        'bad_input',
        `The table row on line ${map[0] + 1} of the Markdown has more cells than its header.`,
        'Add a column to the header, or write a | within a cell as \\|.',
      );
    }
  }
}

import type { Element } from 'domhandler';
import type { StateCore, Token } from 'markdown-it';
import { LETTER_STYLES, LETTERS, listStyleOf, numeral } from '../list-markers.ts';

const LETTERED_LINE = new RegExp(`^([ >]*)(${LETTERS})\\. `);

export const lettersBefore = (text: string): string | undefined => LETTERED_LINE.exec(text)?.[2];

/** The style of a list that starts with these letters: a, A, i or I. */
export const styleStartedBy = (letters: string | undefined): string | undefined =>
  LETTER_STYLES.find((style) => numeral(1, style) === letters);

/** As wide as the letters, so that what is indented under them stays so. */
const asNumber = (line: string, delimiter: string) =>
  line.replace(
    LETTERED_LINE,
    (_, indent: string, letters: string) => `${indent}${'1'.padStart(letters.length, '0')}${delimiter} `,
  );

const isCapital = (letters: string) => letters === letters.toUpperCase();

/**
 * For items that join a list, and take their letters from it: Markdown knows only numbers. An initial among items
 * with small letters is text.
 */
export function withNumbers(source: string): string {
  const first = lettersBefore(source.trimStart());
  if (!first) return source;
  return source.replace(/^\w+\. /gm, (marker) =>
    isCapital(marker) === isCapital(first) ? asNumber(marker, '.') : marker,
  );
}

/** Whether `source` starts as an item beside `item` could. "B. Smith" does not, in a list of small letters. */
export const isLetteredLike = (source: string, item: Element): boolean =>
  ITEM_START.get(listStyleOf(item) ?? '')?.test(source) ?? false;

const ITEM_START = new Map([
  ['lower-alpha', /^[a-z]\. /],
  ['upper-alpha', /^[A-Z]\. /],
  ['lower-roman', /^[ivxl]{1,7}\. /],
  ['upper-roman', /^[IVXL]{1,7}\. /],
]);

interface LetteredItem {
  style: string;
  count: number;
}

/**
 * By line. A list starts at a, A, i or I and goes on letter by letter, so "p. 12" and "J. Smith" are text. So is
 * "A. Smith" at the margin, unless a B follows.
 */
function letteredItems(lines: string[]): Map<number, LetteredItem> {
  const items = new Map<number, LetteredItem>();
  const latestByIndent = new Map<string, LetteredItem & { line: number }>();
  for (const [line, text] of lines.entries()) {
    const [, indent = '', letters] = LETTERED_LINE.exec(text) ?? [];
    const latest = latestByIndent.get(indent);
    const style = styleStartedBy(letters);
    if (latest && letters === numeral(latest.count + 1, latest.style)) {
      const item = { line, style: latest.style, count: latest.count + 1 };
      latestByIndent.set(indent, item);
      items.set(latest.line, latest).set(line, item);
    } else if (style) {
      latestByIndent.set(indent, { line, style, count: 1 });
      if (indent || style.startsWith('lower')) items.set(line, { style, count: 1 });
    }
  }
  return items;
}

/** A rule for after the parser's `block`: reads the blocks again, with lettered items disguised as numbered ones. */
export function letteredLists(state: StateCore): void {
  if (state.inlineMode) return;
  const lines = state.src.split('\n');
  const candidates = letteredItems(lines);
  if (candidates.size === 0) return;

  const parse = (disguised: { has(line: number): boolean }) => {
    const tokens: Token[] = [];
    // The bracket keeps them out of a numbered list that comes just before.
    const source = lines.map((text, line) => (disguised.has(line) ? asNumber(text, ')') : text)).join('\n');
    state.md.block.parse(source, state.md, state.env, tokens);
    return tokens;
  };
  const itemLine = ({ type, map }: Token) => (type === 'list_item_open' && map ? map[0] : -1);
  // Only the parser can tell which of the candidates lie in a code block, and must stay as typed.
  const confirmed = new Set(
    parse(candidates)
      .map(itemLine)
      .filter((line) => candidates.has(line)),
  );
  state.tokens = parse(confirmed);

  for (const [index, token] of state.tokens.entries()) {
    const item = candidates.get(itemLine(token));
    if (!item) continue;
    token.attrSet('style', `list-style-type:${item.style}`);
    const isFirst = state.tokens[index - 1]?.type === 'ordered_list_open';
    const followsOn = isFirst ? item.count === 1 : item.count > 1;
    if (!followsOn) token.attrSet('value', String(item.count));
  }
}

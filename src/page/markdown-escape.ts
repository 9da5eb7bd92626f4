import { INLINE_MATHS } from './typed-maths.ts';

/** `isLabel` is for the text between the brackets of a link or picture. */
export type Escape = (text: string, isLabel?: boolean) => string;

const WORD = /[\p{L}\p{N}]/u;
const INLINE_MARKUP =
  /\*+|_+|~+|[`$[\]]|\\(?=[!-/:-@[-`{-~]|\s*$)|<(?=[a-z/!?]|[^\s<>]{1,64}@|$)|&(?=#?\w{1,32};)/;
const MATHS_OR_MARKUP = new RegExp(`(${INLINE_MATHS})|${INLINE_MARKUP.source}`, 'gi');
/** What follows the bracket of a tag's label, or of a marker for something that is not text. */
const OWN_BRACKET =
  /^(?:[Tt][Aa][Gg]:|(?:image|attachment|embedded content)[:\]]|handwriting\]|content that OneNote could)/;

/**
 * Escapes a character only where Markdown would take it for markup, so `snake_case` and `5 * 3` stay as typed.
 * `typed` is the whole paragraph, and `styled` says that markup of our own will stand in it.
 */
export function escapeFor(typed: string, styled: boolean): Escape {
  const starsPair = styled || /\*[^*]+\*/.test(typed);
  const underscoresPair = styled || /_[^_]+_/.test(typed);
  const backticksPair = styled || /`[^`]+`/.test(typed);
  const dollarsPair = /\$[^$]*\$(?![A-Za-z\d])/.test(typed);

  const isMarkup = (found: string, text: string, at: number, isLabel: boolean) => {
    const sides = [text[at - 1] ?? '', text[at + found.length] ?? ''];
    const isSpaced = sides.every((side) => side === ' ');
    switch (found[0]) {
      case '*':
        return starsPair && !isSpaced;
      case '_':
        return underscoresPair && !isSpaced && !sides.every((side) => WORD.test(side));
      case '~':
        return (
          found.length > 1 || (styled && (!text.slice(0, at).trimStart() || !text.slice(at + 1).trimStart()))
        );
      case '`':
        return backticksPair;
      case '$':
        return dollarsPair && sides[1] !== ' ' && (styled || sides[1] !== '');
      case '[':
        return isLabel || OWN_BRACKET.test(text.slice(at + 1, at + 30));
      case ']':
        return isLabel || sides[1] === '(';
      default:
        return true;
    }
  };
  return (text, isLabel = false) =>
    text.replace(MATHS_OR_MARKUP, (found: string, maths: string | undefined, at: number) =>
      !maths && isMarkup(found, text, at, isLabel) ? found.replace(/./g, '\\$&') : found,
    );
}

/** For a label that has no styles. */
export const escapeLabel = (text: string): string => escapeFor(text, true)(text, true);

const BLOCK_START =
  /^(?:\\begin\{|#{1,6}(?: |$)|>|[-+*](?: |$)|`{3,}[^`]*$|=+$|[*][* ]*$|_[_ ]*$|\[[ xX]\](?: |$))/;
const isRuleOrTableDelimiter = (line: string) => /^[-|: ]+$/.test(line) && line.includes('-');

/** Keeps a line of a paragraph from starting a heading, list, quotation, rule, table or link definition. */
export function escapeLineStart(line: string): string {
  if (BLOCK_START.test(line) || isRuleOrTableDelimiter(line)) return `\\${line}`;
  return line
    .replace(/^(\d{1,9})(?=[.)](?: |$))/, '$1\\')
    .replace(/^(\[(?:[^[\]\\]|\\.){0,999}\]):/, '$1\\:');
}

export function escapeUrl(url: string): string {
  const isBalanced = !/[()]/.test(url.replace(/\([^()]*\)/g, ''));
  return url
    .replace(/[\s<>\\\p{Cc}]/gu, encodeURIComponent)
    .replace(isBalanced ? /&(?=#?\w{1,32};)/g : /&(?=#?\w{1,32};)|[()]/g, '\\$&');
}

/** Backticks enough to enclose `code`. */
export function fenceFor(code: string, least: number): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

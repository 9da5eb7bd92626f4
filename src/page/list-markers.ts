import type { Element } from 'domhandler';
import { isNamed, styleOf } from './html.ts';

/** The values of `list-style-type` that count in letters. */
export const LETTER_STYLES = ['lower-alpha', 'upper-alpha', 'lower-roman', 'upper-roman'];

/** A pattern for what may be a letter or Roman numeral, where a full stop and a space follow. */
export const LETTERS = '(?:[a-zA-Z]|[ivxl]{2,7}|[IVXL]{2,7})';

const ROMAN = { cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };
const HIGHEST_IN_LETTERS = 999;

function roman(count: number): string {
  const [sign, value] = Object.entries(ROMAN).find(([, worth]) => worth <= count) ?? [];
  return value ? sign + roman(count - value) : '';
}

/** After z, Word goes on with aa and bb. */
const alphabetic = (count: number) =>
  String.fromCharCode(97 + ((count - 1) % 26)).repeat(Math.ceil(count / 26));

/** `count` in one of the `LETTER_STYLES`, or else in digits. */
export function numeral(count: number, style = ''): string {
  const hasLetters = Number.isInteger(count) && count >= 1 && count <= HIGHEST_IN_LETTERS;
  if (!hasLetters || !LETTER_STYLES.includes(style)) return String(count);
  const written = style.endsWith('roman') ? roman(count) : alphabetic(count);
  return style.startsWith('upper') ? written.toUpperCase() : written;
}

export const listStyleOf = (element: Element): string | undefined => styleOf(element).get('list-style-type');

export const itemsIn = (list: Element): Element[] => list.children.filter((child) => isNamed(child, /^li$/));

const integer = (text = '') => (/^\d{1,8}$/.test(text) ? Number(text) : undefined);

export const BULLET = '- ';

/** How a list item starts among the lines of a cell's Markdown. */
export const CELL_ITEM = /^ *(?:-|\d{1,9}\.) /;

/** What stands before each item of `list`, such as "- ", "3. " or "iv. ". */
export function markersIn(list: Element): Map<Element, string> {
  const markers = new Map<Element, string>();
  let count = (integer(list.attribs.start) ?? 1) - 1;
  for (const item of itemsIn(list)) {
    count = integer(item.attribs.value) ?? count + 1;
    markers.set(
      item,
      list.name === 'ol' ? `${numeral(count, listStyleOf(item) ?? listStyleOf(list))}. ` : BULLET,
    );
  }
  return markers;
}

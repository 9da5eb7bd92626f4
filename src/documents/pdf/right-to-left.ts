/** A PDF stores Arabic and Hebrew as shapes in their places, so the order of the letters comes from those. */
import type { Caution } from './cautions.ts';
import type { Glyph } from './glyphs.ts';

const RIGHT_TO_LEFT = /(?=[\p{L}\p{M}])[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC]/u;
/** In font sizes: a gap that is a space whatever the file says, and the least that can be one. */
const SPACE = { sure: 0.2, least: 0.08 };

export const isRightToLeft = ({ text }: Glyph): boolean =>
  text.charCodeAt(0) >= 0x590 && RIGHT_TO_LEFT.test(text);

export function isMostlyRightToLeft(glyphs: Glyph[]): boolean {
  const count = glyphs.filter(isRightToLeft).length;
  return count > 0 && count >= 0.4 * glyphs.filter(({ text }) => /\p{L}/u.test(text)).length;
}

/** The words of one line in the order in which they are read, each with its glyphs in that order. */
export function inLogicalOrder(glyphs: Glyph[], cautions: Set<Caution>): Glyph[][] {
  const isMark = ({ text }: Glyph) => /^\p{M}+$/u.test(text);
  const letters = glyphs
    .filter((glyph) => !isMark(glyph))
    .map((glyph) => ({
      ...glyph,
      text: isRightToLeft(glyph) ? ligatureText(glyph.text, cautions) : glyph.text,
    }))
    .sort((a, b) => a.left - b.left);
  for (const mark of glyphs.filter(isMark)) {
    const middle = (mark.left + mark.right) / 2;
    const base = letters.findLast(({ left }) => left <= middle) ?? letters[0];
    if (base) base.text += mark.text;
  }
  const shown = letters.flatMap((glyph, at) => {
    const before = letters[at - 1];
    const later = before && before.order > glyph.order ? before : glyph;
    const space = later.space ? SPACE.least : SPACE.sure;
    return before && glyph.left - before.right > space * glyph.size ? [null, glyph] : [glyph];
  });

  // One letter for each sign's kind lets a pattern find the stretches that run the other way.
  const kindOf = (glyph: Glyph | null) => {
    if (!glyph) return ' ';
    if (isRightToLeft(glyph)) return 'R';
    if (/\p{L}/u.test(glyph.text)) return 'L';
    if (glyph.text === '%') return '%';
    if (/[\p{N}\p{Sc}]/u.test(glyph.text)) return '0';
    return /[.,:/٫٬-]/.test(glyph.text) ? ',' : '?';
  };
  const reverse = (stretch: RegExp) => {
    for (const { index, 0: found } of shown.map(kindOf).join('').matchAll(stretch)) {
      shown.splice(index, found.length, ...shown.slice(index, index + found.length).reverse());
    }
  };
  const ends = shown.map(kindOf).filter((kind) => kind === 'R' || kind === 'L');
  if (ends[0] === ends.at(-1) ? ends[0] === 'R' : isMostlyRightToLeft(letters)) {
    reverse(/0*L(?:[^R]*[L0])?|0+(?:,0+)*%?/g);
    shown.reverse();
  } else {
    reverse(/(?<=R[^L]*)0+(?:,0+)*(?=[^L]*R)/g);
    reverse(/R(?:[^L]*R)?/g);
  }

  const words: Glyph[][] = [[]];
  for (const glyph of shown) {
    if (glyph) words.at(-1)!.push(glyph);
    else words.push([]);
  }
  return words.filter((word) => word.length > 0).map(withBracketsFacingIn);
}

/** PDFium reverses the letters that a font names for one shape, though not those that it splits off itself. */
function ligatureText(text: string, cautions: Set<Caution>): string {
  const letters = text.match(/\p{L}/gu) ?? [];
  const marks = text.replace(/\p{L}/gu, '');
  if (letters.length < 2) return letters.join('') + marks;
  const known = [letters, letters.toReversed()]
    .map((order) => order.join(''))
    .find((order) => /^(?:ل[اأإآ]|ا?لله)$/.test(order));
  if (!known) cautions.add('rightToLeft');
  return (known ?? letters.toReversed().join('')) + marks;
}

/** Writers differ on whether a mirrored bracket is named for its shape or its meaning. */
function withBracketsFacingIn(word: Glyph[]): Glyph[] {
  const isLetter = ({ text }: Glyph) => /[\p{L}\p{N}]/u.test(text);
  const [first, last] = [word.findIndex(isLetter), word.findLastIndex(isLetter)];
  for (const [at, glyph] of word.entries()) {
    const pair = ['()', '[]', '{}'].find((brackets) => brackets.includes(glyph.text));
    if (pair && first >= 0 && (at < first || at > last)) glyph.text = pair[at < first ? 0 : 1]!;
  }
  return word;
}

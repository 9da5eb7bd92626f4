/** Writes out a cell or a line, with marks for what only its looks say. Distances are in font sizes. */
import { isRed, RED_MARK } from '../colors.ts';
import type { Caution } from './cautions.ts';
import type { Glyph } from './glyphs.ts';
import { lettersOf, type Cell, type Stretch } from './lines.ts';
import { inLogicalOrder, isRightToLeft } from './right-to-left.ts';
import { splitBefore } from '../../core/split.ts';

const SPACE = 0.15;
const FIGURE = /^\p{Sc}?\d[\d.,']*(?:%|\p{Sc}|[kKmM])?$/u;
/** TeX draws an accent as a sign of its own, before its letter. */
const ACCENTS = new Map(
  Array.from('`´ˆ˜¯˘˙¨˚˝ˇ¸', (accent, at) => [
    accent,
    '\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030A\u030B\u030C\u0327'[at]!,
  ]),
);

/** The cells are parts of one line, or the lines of a cell that wraps. */
export const cellText = (cells: Cell[], cautions: Set<Caution>): string =>
  splitBefore(cells, (cell, previous) => cell.baseline - previous.baseline > 0.8 * cell.size)
    .map((line) => lineText(line, cautions))
    .join(' ');

function lineText(cells: Cell[], cautions: Set<Caution>): string {
  const glyphs = cells.flatMap((cell) => cell.glyphs);
  const words = glyphs.some(isRightToLeft)
    ? inLogicalOrder(glyphs, cautions)
    : joinedWords(
        cells.flatMap((cell) => cell.words),
        cautions,
      );
  const isStruck = (word: Glyph[] | undefined, end: 0 | -1) => word?.at(end)!.isStruck ?? false;
  return words
    .map((word, at) => {
      const text = splitBefore(word, (glyph, previous) => glyph.isStruck !== previous.isStruck).map(
        (part, index, parts) => {
          if (!part[0]!.isStruck) return withScripts(part);
          const opens = index > 0 || !isStruck(words[at - 1], -1);
          const closes = index < parts.length - 1 || !isStruck(words[at + 1], 0);
          return `${opens ? '~~' : ''}${withScripts(part)}${closes ? '~~' : ''}`;
        },
      );
      if (!isRedFigure(at, words)) return text.join('');
      cautions.add('red');
      return `${text.join('')} ${RED_MARK}`;
    })
    .join(' ');
}

/** Parts of one word can be drawn at different times. */
function joinedWords(words: Stretch[], cautions: Set<Caution>): Glyph[][] {
  const isWording = (word: Stretch) => /[\p{L}\p{N}]{2}/u.test(lettersOf(word));
  return splitBefore(words, (word, previous) => {
    const gap = (word.left - previous.right) / Math.max(word.size, previous.size);
    const [first, last] = [word.glyphs[0]!, previous.glyphs.at(-1)!];
    if (gap < -0.8 && isWording(word) && isWording(previous)) cautions.add('overlapping');
    const isNext = first.order > last.order && first.order - last.order < 5;
    return (
      Math.abs(gap) > SPACE ||
      (isNext && (first.space === 'typed' || (first.space === 'inferred' && !isScript(first, last))))
    );
  }).map((parts) => parts.flatMap(({ glyphs }) => glyphs));
}

const isScript = (glyph: Glyph, base: Glyph) =>
  Math.abs(base.baseline - glyph.baseline) > (glyph.size < 0.9 * base.size ? 0.1 : 0.22) * base.size;

/** An exponent or a footnote's mark would otherwise read as one more digit of the number beside it. */
function withScripts(word: Glyph[]): string {
  const base = word.reduce((largest, glyph) => (glyph.size > 1.05 * largest.size ? glyph : largest));
  const shift = (glyph: Glyph) =>
    isScript(glyph, base) && !ACCENTS.has(glyph.text) ? Math.sign(base.baseline - glyph.baseline) : 0;
  const parts = splitBefore(word, (glyph, previous) => shift(glyph) !== shift(previous));
  const texts = parts.map(withAccents);
  return texts
    .map((text, at) => {
      const direction = shift(parts[at]![0]!);
      const isPlain =
        direction > 0
          ? !/[\p{L}\p{N}]/u.test(text) || /^(?:st|nd|rd|th|TM)$/.test(text)
          : direction === 0 || !/\d$/.test(texts[at - 1] ?? '') || !/^\d/.test(text);
      if (isPlain) return text;
      const isClear = /^(?:[-−+]?\d+|\p{L})$/u.test(text) && !/^[\p{L}\p{N}]/u.test(texts[at + 1] ?? '');
      return `${direction > 0 ? '^' : '_'}${isClear ? text : `(${text})`}`;
    })
    .join('');
}

function withAccents(glyphs: Glyph[]): string {
  let text = '';
  let waiting = '';
  for (const [at, glyph] of glyphs.entries()) {
    const accent = ACCENTS.get(glyph.text);
    const isOverNext = accent && (glyphs[at + 1]?.left ?? Infinity) < (glyph.left + glyph.right) / 2;
    if (!isOverNext) text += waiting ? (glyph.text.replace('ı', 'i') + waiting).normalize() : glyph.text;
    waiting = isOverNext ? accent : '';
  }
  return text;
}

const isInRed = ({ setting }: Glyph) => isRed(setting.color);

/** Accounts show a loss in red, often with no minus. A red sentence or a link to "Figure 3" means nothing of the kind. */
function isRedFigure(at: number, words: Glyph[][]): boolean {
  const textOf = (word: Glyph[]) => word.map(({ text }) => text).join('');
  const digits = words[at]!.filter(({ text }) => /\d/.test(text));
  if (digits.length === 0 || !digits.every(isInRed)) return false;
  const text = textOf(words[at]!).replace(/[.,;]$/, '');
  const isSigned = /^[-−–(]\p{Sc}?$/u.test(textOf(words[at - 1] ?? []));
  const isInRedSentence = words.some((word) => isInRed(word[0]!) && /\p{L}{4}/u.test(textOf(word)));
  return (
    FIGURE.test(text) && !isSigned && !isInRedSentence && (words.length === 1 || /\d{2}|\p{Sc}|%/u.test(text))
  );
}

/** Gathers glyphs into words, phrases and rows by where they stand. Distances are in font sizes. */
import type { Glyph } from './glyphs.ts';
import { isRightToLeft } from './right-to-left.ts';
import type { Rules } from './rules.ts';
import { splitBefore } from '../../core/split.ts';

/** Glyphs that stand together on one line. Its baseline and size are those of most of them. */
export interface Stretch {
  glyphs: Glyph[];
  left: number;
  right: number;
  baseline: number;
  size: number;
}

/** Wider than a space between words, and narrower than the gap between columns. */
const PHRASE_GAP = 0.7;
const WORD_GAP = 0.3;

function stretchOf(glyphs: Glyph[]): Stretch {
  let left = Infinity;
  let right = -Infinity;
  for (const glyph of glyphs) {
    left = Math.min(left, glyph.left);
    right = Math.max(right, glyph.right);
  }
  const isOneSize = glyphs.every(({ size }) => size === glyphs[0]!.size);
  const { baseline, size } = (isOneSize ? glyphs : glyphs.toSorted((a, b) => a.size - b.size))[
    glyphs.length >> 1
  ]!;
  return { glyphs, left, right, baseline, size };
}

const isApart = (a: Glyph, b: Glyph, gap: number) => {
  const size = Math.max(a.size, b.size);
  return (
    Math.max(a.left - b.right, b.left - a.right) > gap * size ||
    Math.abs(a.baseline - b.baseline) > 0.65 * size
  );
};

/** What was drawn in one go: at most a line of one column. */
export const phrasesOf = (glyphs: Glyph[]): Stretch[] =>
  splitBefore(glyphs, (glyph, previous) => isApart(glyph, previous, PHRASE_GAP)).map(stretchOf);

/** From the top down. */
export const rowsOf = (phrases: Stretch[]): Stretch[][] =>
  splitBefore(
    phrases.toSorted((a, b) => a.baseline - b.baseline),
    (phrase, previous, [first]) =>
      phrase.baseline - previous.baseline > 0.55 * Math.min(phrase.size, 1.5 * previous.size) ||
      phrase.baseline - first!.baseline > 0.8 * phrase.size,
  );

/** From left to right. Within a word the order of drawing stays, which accents and Indic vowels depend on. */
function wordsOf(phrases: Stretch[]): Stretch[] {
  const startsWord = (glyph: Glyph, previous: Glyph) =>
    glyph.space !== null ||
    isApart(glyph, previous, WORD_GAP) ||
    (glyph.text === '_') !== (previous.text === '_') ||
    (glyph.text === '_' && glyph.setting !== previous.setting);
  return phrases
    .flatMap(({ glyphs }) =>
      glyphs.some(isRightToLeft) ? glyphs.map((glyph) => [glyph]) : splitBefore(glyphs, startsWord),
    )
    .map(stretchOf)
    .sort((a, b) => a.left - b.left);
}

/** A row's words, joined up to each wide gap or upright line. */
export interface Cell extends Stretch {
  words: Stretch[];
}

export const cellOf = (words: Stretch[]): Cell => ({
  ...stretchOf(words.flatMap(({ glyphs }) => glyphs)),
  words,
});

const isAmount = (word: Stretch) => /^\P{L}*\d[.,]\d\d\)?$/u.test(lettersOf(word));

export function cellsOf(row: Stretch[], rules: Rules): Cell[] {
  let reach = -Infinity;
  return splitBefore(wordsOf(row), (word, previous) => {
    reach = Math.max(reach, previous.right);
    return (
      word.left - reach > PHRASE_GAP * Math.max(word.size, previous.size) ||
      (word.left > reach && rules.hasUpright(reach, word.left, word)) ||
      (word.left - reach > WORD_GAP * word.size &&
        word.glyphs[0]!.space !== 'typed' &&
        isAmount(word) &&
        isAmount(previous))
    );
  }).map(cellOf);
}

export const lettersOf = ({ glyphs }: Stretch): string => glyphs.map(({ text }) => text).join('');

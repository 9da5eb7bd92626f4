/** The two things that a colour can say about text: that a figure is a loss, and that words are not to be seen. */
import type { Inline, TextRun } from '../page/model.ts';
import { run } from './markdown.ts';

/** Red, green and blue, from 0 to 255. */
export type Color = readonly number[];

export type ColorEffect = 'red' | 'invisible';

export const WHITE: Color = [255, 255, 255];
export const BLACK: Color = [0, 0, 0];
export const RED_MARK = '[red]';

export const INVISIBLE_START = '[invisible: ';
/** Colours that differ by no more than this in each channel look the same. */
const SAME_COLOR = 10;

/** The names that Word's highlighter, DrawingML and CSS share, of the colours that matter here. */
const NAMED = new Map([
  ['black', BLACK],
  ['white', WHITE],
  ['red', [255, 0, 0]],
  ['yellow', [255, 255, 0]],
]);

/** From RRGGBB, Excel's AARRGGBB or a name. */
export function parseColor(written = ''): Color | undefined {
  return /^(?:[\da-f]{2}){3,4}$/i.test(written)
    ? [...Buffer.from(written.slice(-6), 'hex')]
    : NAMED.get(written);
}

export const isRed = ([red = 0, green = 0, blue = 0]: Color): boolean =>
  red > 140 && Math.max(green, blue) < 0.45 * red;

/** A colour is undefined where the file leaves it open, as for a gradient or a picture. */
export function effectOf(text: Color | undefined, background: Color | undefined): ColorEffect | undefined {
  if (!text) return undefined;
  if (background?.every((channel, at) => Math.abs(channel - text[at]!) <= SAME_COLOR)) return 'invisible';
  return isRed(text) ? 'red' : undefined;
}

/** Null is a line break. */
export type ColoredPiece = Inline | (TextRun & { effect: ColorEffect | undefined }) | null;

const effectIn = (piece: ColoredPiece | undefined) => (piece && 'effect' in piece ? piece.effect : undefined);
const textOf = (piece: ColoredPiece | undefined) => (piece?.kind === 'text' ? piece.text : '');

/** Puts into words what the colours of a paragraph's runs say. One figure or phrase can be several runs. */
export function withColorMarks(pieces: ColoredPiece[]): (Inline | null)[] {
  if (!pieces.some(effectIn)) return pieces;
  const stretches: ColoredPiece[][] = [];
  for (const piece of pieces.filter((each) => each?.kind !== 'text' || each.text !== '')) {
    const last = stretches.at(-1);
    if (last && effectIn(last[0]) === effectIn(piece)) last.push(piece);
    else stretches.push([piece]);
  }
  const texts = stretches.map((stretch) => stretch.map(textOf).join(''));
  return stretches.flatMap((stretch, at) => {
    const [effect, text] = [effectIn(stretch[0]), texts[at]!];
    if (effect === 'invisible' && text.trim()) return [run(INVISIBLE_START), ...stretch, run(']')];
    if (effect !== 'red' || !isUnsignedFigure(texts[at - 1] ?? '', text, texts[at + 1] ?? '')) return stretch;
    return [...stretch, run(text.endsWith(' ') ? `${RED_MARK} ` : ` ${RED_MARK}`)];
  });
}

/** With its currency or scale, as in "EUR 2 310,75" and "$4.5m". */
const FIGURE = /^[A-Z]{0,3}\s?\p{Sc}?\s?\d[\d.,'’\s]{0,30}(?:%|\p{Sc}|[A-Z]{3}|[kKmM]|bn|kr)?[.,;]?$/u;

/** Red words are only stressed, and one red digit among words is a label or a reference. */
function isUnsignedFigure(before: string, red: string, after: string): boolean {
  const start = red.length - red.trimStart().length;
  const isSignedOrPartial =
    /[-−–(\d]\p{Sc}?$/u.test((before + red.slice(0, start)).slice(-2)) ||
    (!red.endsWith(' ') && /^[.,]?\d/.test(after));
  const isLabel = /^\d\.?$/.test(red.trim()) && (before + after).trim() !== '';
  return FIGURE.test(red.trim()) && !isSignedOrPartial && !isLabel;
}

/** For the note on a text that may hold these marks. */
export const colorRemarks = (markdown: string): string[] => [
  ...(markdown.includes(RED_MARK)
    ? ['A figure marked [red] is red and has no sign, which may mean that it is negative.']
    : []),
  ...(markdown.includes(INVISIBLE_START)
    ? [
        'Text marked [invisible: …] has no colour or that of its background, so a reader does not see it unless a picture or shape lies behind it.',
      ]
    : []),
];

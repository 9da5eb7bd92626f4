import { boxAt } from '../../core/box.ts';
import { Face } from '../fonts.ts';
import { moved, type Line, type Shape, type TextShape } from '../shapes.ts';
import type { Style } from './style.ts';

/** Something that stands in a line and is not broken. Its shapes count from the left end of its baseline. */
export interface Piece {
  width: number;
  ascent: number;
  descent: number;
  shapes: Shape[];
}

export function extentOf(style: Style): Pick<Piece, 'ascent' | 'descent'> {
  const { ascent, lineHeight } = Face.of(style).family;
  return { ascent: ascent * style.size, descent: (lineHeight - ascent) * style.size };
}

export const rule = (left: number, y: number, width: number, color: string): Line => ({
  kind: 'line',
  ...boxAt(left, y, width, 0),
  points: [0, 0, width, 0],
  color,
});

export function textPiece(text: string, style: Style): Piece {
  const { size, color, highlight, rise } = style;
  const width = Face.of(style).measure(text) * size;
  const { ascent, descent } = extentOf(style);
  const box = boxAt(0, -rise - ascent, width, ascent + descent);
  const letters: TextShape = {
    kind: 'text',
    ...box,
    text,
    baseline: -rise,
    typeface: style,
    color,
  };
  const shapes: Shape[] = text.trim() ? [letters] : [];
  if (highlight) shapes.unshift({ kind: 'fill', ...box, color: highlight });
  if (style.underline) shapes.push(rule(0, 0.12 * size - rise, width, color));
  if (style.strike) shapes.push(rule(0, -0.25 * size - rise, width, color));
  return { width, ascent, descent, shapes };
}

/** Pieces as one, each with its origin moved by x and y. */
export function combined(...placed: [piece: Piece, x: number, y: number][]): Piece {
  const whole: Piece = { width: 0, ascent: 0, descent: 0, shapes: [] };
  for (const [piece, x, y] of placed) add(whole, piece, x, y);
  return whole;
}

export function inRow(pieces: Piece[]): Piece {
  const row = combined();
  for (const piece of pieces) add(row, piece, row.width, 0);
  return row;
}

export function add(whole: Piece, piece: Piece, x: number, y: number): void {
  whole.width = Math.max(whole.width, x + piece.width);
  whole.ascent = Math.max(whole.ascent, piece.ascent - y);
  whole.descent = Math.max(whole.descent, piece.descent + y);
  for (const shape of piece.shapes) whole.shapes.push(moved(shape, x, y));
}

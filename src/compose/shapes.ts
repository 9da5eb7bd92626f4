import type { Box } from '../core/box.ts';
import type { Typeface } from './fonts.ts';

/** Something that lies under the ink, in page pixels. */
export type Shape = TextShape | Fill | Line | PictureShape;

/** A stretch of one line, in one style. */
export interface TextShape extends Box {
  kind: 'text';
  text: string;
  baseline: number;
  typeface: Typeface;
  color: string;
}

export interface Fill extends Box {
  kind: 'fill';
  color: string;
}

/** Straight lines through `points`, which are x, y, x, y from the box's top left corner. */
export interface Line extends Box {
  kind: 'line';
  points: number[];
  color: string;
}

export interface PictureShape extends Box {
  kind: 'picture';
  /** Null for one that OneNote does not hold, such as an embedded video. */
  resourceId: string | null;
  /** What its frame says if it is not shown. */
  label: string;
  /** False if the page does not say how large it is. */
  sized: boolean;
}

export const isPicture = (shape: Shape): shape is PictureShape => shape.kind === 'picture';

export function moved<T extends Shape>(shape: T, dx: number, dy: number): T {
  const copy = { ...shape };
  copy.left += dx;
  copy.right += dx;
  copy.top += dy;
  copy.bottom += dy;
  if (copy.kind === 'text') copy.baseline += dy;
  return copy;
}

export function border(box: Box, color: string): Line {
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  return { kind: 'line', ...box, color, points: [0, 0, width, 0, width, height, 0, height, 0, 0] };
}

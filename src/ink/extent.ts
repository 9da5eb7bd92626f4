import type { Box } from '../core/box.ts';
import { readInk } from './strokes.ts';

export interface InkExtent {
  /** Where each stroke lies, in the page pixels that the HTML's `left` and `top` use. */
  boxes: Box[];
  /** False if the ink is damaged, so that there may be strokes elsewhere too. */
  complete: boolean;
}

export function inkExtent(inkml: string): InkExtent {
  const { strokes, whole, damagedTraces } = readInk(inkml);
  return { boxes: strokes.map((stroke) => stroke.box), complete: whole && damagedTraces === 0 };
}

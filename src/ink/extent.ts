import type { Box } from '../core/box.ts';
import { readInk } from './strokes.ts';

/** Where each stroke lies, in the page pixels that the HTML's `left` and `top` use. */
export const inkBoxes = (inkml: string): Box[] => readInk(inkml).strokes.map((stroke) => stroke.box);

import type { Box } from '../../core/box.ts';
import type { Shape } from '../shapes.ts';

/** Where a layout puts what it makes. */
export interface Sheet {
  /** The shapes of each paragraph, picture or table grid. */
  groups: Shape[][];
  /** The room that each element with an id takes. */
  boxes: Map<string, Box>;
}

export const emptySheet = (): Sheet => ({ groups: [], boxes: new Map() });

/** The room across the page in which lines are set. */
export interface Column {
  left: number;
  width: number;
}

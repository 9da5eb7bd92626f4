import { around, grow, type Box } from '../core/box.ts';
import { ByHeight } from '../core/by-height.ts';
import { isPicture, type Shape } from './shapes.ts';

/** A note in the margin is about what is level with it, so ink reaches further across than up or down. */
const REACH = { across: 300, down: 48 };
/** Of a paragraph that ink marks, lines this far above and below are shown, so that the sentence can be read. */
const CONTEXT = 120;

const widened = (box: Box, across: number, down: number): Box => ({
  ...grow(box, down),
  left: box.left - across,
  right: box.right + across,
});

/** As a share of `REACH`; zero for boxes that overlap. */
const distance = (a: Box, b: Box) =>
  Math.max(0, a.left - b.right, b.left - a.right) / REACH.across +
  Math.max(0, a.top - b.bottom, b.top - a.bottom) / REACH.down;

/** The shapes that ink lies on or beside. Each of `blocks` is a paragraph, a picture or a table's row. */
export function markedShapes(blocks: Shape[][], ink: Box[]): Shape[] {
  if (blocks.length === 0) return [];
  const pictures = new ByHeight(blocks.flat().filter(isPicture));
  const marked = new Set<Shape>();
  for (const stroke of ink) {
    // A picture costs a request and often a tile, so its neighbours do not come with it.
    const near = pictures.overlapping(widened(stroke, REACH.across, REACH.down));
    const least = near.reduce((most, picture) => Math.min(most, distance(picture, stroke)), Infinity);
    for (const picture of near) if (distance(picture, stroke) === least) marked.add(picture);
  }

  const strokes = new ByHeight(ink);
  for (const block of blocks) {
    const shapes = block.filter((shape) => !isPicture(shape));
    if (shapes.length === 0) continue;
    const near = new ByHeight(strokes.overlapping(widened(around(shapes), REACH.across, REACH.down)));
    for (const shape of shapes) {
      if (near.overlapping(widened(shape, Infinity, CONTEXT)).length > 0) marked.add(shape);
    }
  }
  return [...marked];
}

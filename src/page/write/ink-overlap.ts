import type { Box } from '../../core/box.ts';
import { blocksOf, paragraphsOf } from '../model.ts';
import { parsePage } from '../parse.ts';
import { typedLines } from '../text.ts';
import { lineage } from './elements.ts';

/** The places of text are estimated, so smaller shifts than this many pixels mean nothing. */
const LEAST_SHIFT = 6;
/** A stroke this near belongs to a line: an underline below it, a tick or an arrow in its margin. */
const REACH = { across: 60, down: 8 };

/** The estimated boxes of a page's elements, by id. */
type Boxes = Map<string, Box>;

/** The text that moves, in the change from `before` to `after`, out from under a stroke or in under one. */
export function textMovedUnderInk(html: string, before: Boxes, after: Boxes, ink: Box[]): string[] {
  const isNearInk = (box: Box) =>
    ink.some(
      (stroke) =>
        stroke.right >= box.left - REACH.across &&
        stroke.left <= box.right + REACH.across &&
        stroke.bottom >= box.top - REACH.down &&
        stroke.top <= box.bottom + REACH.down,
    );
  return paragraphsOf(blocksOf(parsePage(html))).flatMap((paragraph) => {
    const id = lineage(paragraph.container).find(({ attribs }) => attribs.id)?.attribs.id ?? '';
    const [from, to] = [before.get(id), after.get(id)];
    const text = typedLines(paragraph).join(' ');
    if (!from || !text) return [];
    if (!to) return isNearInk(from) ? text : [];
    // A cell may have no id but its table's, whose end is what moves when a row comes or goes.
    const sides =
      id === paragraph.id && paragraph.container.name !== 'li'
        ? (['top', 'right'] as const)
        : (['top', 'bottom'] as const);
    const hasMoved = sides.some((side) => Math.abs(from[side] - to[side]) >= LEAST_SHIFT);
    return hasMoved && (isNearInk(from) || isNearInk(to)) ? text : [];
  });
}

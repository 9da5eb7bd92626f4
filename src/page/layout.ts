import type { Block, Inline, Outline, Paragraph } from './model.ts';
import { PLAIN } from './look.ts';

/** Graph reports no heights, so they are estimated. Text measures are in multiples of the font size. */
export interface Metrics {
  characterWidth: number;
  lineHeight: number;
  /** Pixels around a paragraph or a table row. */
  spacing: number;
  /** Pixels for a picture or embed of unknown size. */
  unknownHeight: number;
}

/** Text takes at least this much room, */
export const TIGHT: Metrics = { characterWidth: 0.42, lineHeight: 1.2, spacing: 0, unknownHeight: 0 };
/** and at most this much. */
export const LOOSE: Metrics = { characterWidth: 0.55, lineHeight: 1.35, spacing: 10, unknownHeight: 600 };

export const BLANK_LINE_HEIGHT = PLAIN.fontSize * TIGHT.lineHeight;
const LIST_INDENT = 36;
const FILE_ICON_HEIGHT = 60;
const NARROWEST = 40;
/** Outlines that were placed by hand count as level, or as side by side, when they are off by no more than this. */
const SLACK = 24;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function estimateHeight(blocks: Block[], width: number, metrics: Metrics): number {
  const heightOf = (block: Block): number => {
    switch (block.kind) {
      case 'gap':
        return block.lines * BLANK_LINE_HEIGHT;
      case 'paragraph':
        return metrics.spacing + sum(block.lines.map((line) => lineHeight(line, block, width, metrics)));
      case 'list':
        return sum(block.items.map((item) => estimateHeight(item.blocks, width - LIST_INDENT, metrics)));
      case 'table':
        return sum(
          block.rows.map((row) => {
            // A column is anywhere between the whole width and an even share of it.
            const cellWidth = metrics === TIGHT ? width : width / row.length;
            const heights = row.map((cell) => estimateHeight(cell.blocks, cellWidth, metrics));
            return heights.reduce((tallest, height) => Math.max(tallest, height), BLANK_LINE_HEIGHT);
          }),
        );
    }
  };
  return sum(blocks.map(heightOf));
}

function lineHeight(line: Inline[], { fontSize }: Paragraph, width: number, metrics: Metrics): number {
  let characters = 0;
  let objectHeight = 0;
  for (const inline of line) {
    if (inline.kind === 'text') characters += inline.text.length;
    else if (inline.kind === 'file') objectHeight += FILE_ICON_HEIGHT;
    else if ('height' in inline) objectHeight += inline.height || metrics.unknownHeight;
  }
  const wrapped = Math.ceil((characters * fontSize * metrics.characterWidth) / Math.max(width, NARROWEST));
  return objectHeight + Math.max(wrapped, objectHeight > 0 ? 0 : 1) * fontSize * metrics.lineHeight;
}

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export type PlacedOutline = Box & { outline: Outline };

/** The outlines that have a position, each with the least room that it takes. */
export function placed(outlines: Outline[]): PlacedOutline[] {
  return outlines.flatMap((outline) => {
    if (!outline.place) return [];
    const { left, top, width } = outline.place;
    return {
      outline,
      left,
      top,
      right: left + width,
      bottom: top + estimateHeight(outline.blocks, width, TIGHT),
    };
  });
}

/** Splits boxes, taken in order of `start`, wherever none reaches across. */
function splitAtGaps<T>(boxes: T[], start: (box: T) => number, end: (box: T) => number): T[][] {
  const groups: T[][] = [];
  let reach = -Infinity;
  for (const box of boxes.toSorted((a, b) => start(a) - start(b))) {
    if (start(box) > reach) groups.push([]);
    groups.at(-1)!.push(box);
    reach = Math.max(reach, end(box));
  }
  return groups;
}

/** Graph lists outlines as they were made. A reader takes bands from the top, and each band's columns from the left. */
export function inReadingOrder(outlines: Outline[]): Outline[] {
  if (outlines.length < 2) return outlines;
  const ordered = splitAtGaps(
    placed(outlines),
    (box) => box.top,
    (box) => Math.max(box.bottom, box.top + SLACK),
  )
    .flatMap((band) =>
      splitAtGaps(
        band,
        (box) => box.left,
        (box) => box.right - SLACK,
      ),
    )
    .flatMap((column) =>
      splitAtGaps(
        column,
        (box) => box.top,
        (box) => box.top + SLACK / 2,
      ),
    )
    .flatMap((level) => level.toSorted((a, b) => Math.round((a.left - b.left) / (2 * SLACK))));
  return [...ordered.map((box) => box.outline), ...outlines.filter((outline) => !outline.place)];
}

import type { Box } from '../core/box.ts';
import { PLAIN } from './text-style.ts';
import type { Block, Inline, Outline, Paragraph } from './model.ts';

/** Graph reports no heights, so they are estimated. Text measures are in multiples of the font size. */
export interface Metrics {
  characterWidth: number;
  lineHeight: number;
  /** Pixels around a paragraph or a table row. */
  spacing: number;
  /** Pixels for a picture or embed of unknown size. */
  unknownHeight: number;
}

/** The least room that text can take. */
export const TIGHT: Metrics = { characterWidth: 0.42, lineHeight: 1.2, spacing: 0, unknownHeight: 0 };
/** The most room that text can take. */
export const LOOSE: Metrics = { characterWidth: 0.55, lineHeight: 1.35, spacing: 10, unknownHeight: 600 };

export const BLANK_LINE_HEIGHT = PLAIN.fontSize * TIGHT.lineHeight;
const LIST_INDENT = 36;
const FILE_ICON_HEIGHT = 60;
const NARROWEST = 40;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const greatest = (values: number[]) => values.reduce((most, value) => Math.max(most, value), 0);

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
            return Math.max(greatest(heights), BLANK_LINE_HEIGHT);
          }),
        );
    }
  };
  return sum(blocks.map(heightOf));
}

/** The most room that the content takes across, where no line wraps. Only plain text can be measured. */
function estimateWidth(blocks: Block[]): number {
  const widthOf = (block: Block): number => {
    if (block.kind === 'gap') return 0;
    if (block.kind === 'table') return Infinity;
    if (block.kind === 'list') return LIST_INDENT + estimateWidth(block.items.flatMap((item) => item.blocks));
    const characters = block.lines.map((line) => sum(line.map(lengthOf)));
    return greatest(characters) * block.fontSize * LOOSE.characterWidth;
  };
  return greatest(blocks.map(widthOf));
}

function lengthOf(inline: Inline): number {
  if (inline.kind === 'text') return inline.text.length;
  return inline.kind === 'handwriting' ? 0 : Infinity;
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

/** As `placed`, but no wider than its words: an outline often reaches far under its neighbour. */
export const filled = (outlines: Outline[]): PlacedOutline[] =>
  placed(outlines).map((box) => ({
    ...box,
    right: Math.min(box.right, box.left + estimateWidth(box.outline.blocks)),
  }));

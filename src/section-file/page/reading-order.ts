import { around, type Box } from '../../core/box.ts';

export interface WrittenLine {
  words: string[];
  /** Of the words whose strokes were found. */
  boxes: Box[];
}

/** How many lines a line can move up by, which keeps the time linear. */
const REACH = 300;

const isUnder = (lower: Box, upper: Box) =>
  lower.top >= upper.bottom && lower.left < upper.right && upper.left < lower.right;

/**
 * OneNote's order is kept, since it knows columns and side notes, which sorting by height would mix. A line only
 * moves ahead of those that lie right under it.
 */
export function inReadingOrder(lines: WrittenLine[]): string[][] {
  const ordered: { words: string[]; box: Box | undefined }[] = [];
  for (const { words, boxes } of lines) {
    const box = boxes.length > 0 ? around(boxes) : undefined;
    const recent = ordered.slice(-REACH);
    const under = box ? recent.findIndex((other) => other.box && isUnder(other.box, box)) : -1;
    ordered.splice(ordered.length - (under < 0 ? 0 : recent.length - under), 0, { words, box });
  }
  return ordered.map((line) => line.words);
}

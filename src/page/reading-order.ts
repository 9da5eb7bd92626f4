import { splitAtGaps } from '../core/split.ts';
import { filled, type PlacedOutline } from './layout.ts';
import { paragraphsOf, type Outline } from './model.ts';

/** Outlines that were placed by hand count as level, or as side by side, when they are off by no more than this. */
const SLACK = 24;
/** Outlines that still overlap after this many cuts are a heap, which is read from the top. */
const MAX_CUTS = 12;

/** Graph lists outlines as they were made. A reader takes bands from the top, and each band's columns from the left. */
export function inReadingOrder(outlines: Outline[]): Outline[] {
  if (outlines.length < 2) return outlines;
  return [
    ...order(filled(outlines), 0).map((box) => box.outline),
    ...outlines.filter((outline) => !outline.place),
  ];
}

function order(boxes: PlacedOutline[], cuts: number): PlacedOutline[] {
  if (boxes.length < 2 || cuts > MAX_CUTS) return byLevel(boxes);
  const parts = [bandsOf(boxes), columnsOf(boxes)].find(({ length }) => length > 1) ?? aroundWidest(boxes);
  return parts.flatMap((part) => order(part, cuts + 1));
}

/** A row of one-line outlines stays with the columns that it heads. */
function bandsOf(boxes: PlacedOutline[]): PlacedOutline[][] {
  const bands = splitAtGaps(
    boxes,
    (box) => box.top,
    (box) => Math.max(box.bottom, box.top + SLACK),
  );
  const heads = (band: PlacedOutline[] = [], next: PlacedOutline[] = []) =>
    band.length > 1 &&
    next.length >= band.length &&
    band.every(isOneLine) &&
    !next.some(isOneLine) &&
    [next, [...band, ...next]].every((part) => columnsOf(part).length === band.length);
  return bands.flatMap((band, at) => {
    if (heads(bands[at - 1], band)) return [];
    return [heads(band, bands[at + 1]) ? [...band, ...bands[at + 1]!] : band];
  });
}

function isOneLine({ outline }: PlacedOutline): boolean {
  const [first, second] = paragraphsOf(outline.blocks);
  return !second && first?.lines.length === 1 && first.lines[0]!.every((inline) => inline.kind === 'text');
}

const columnsOf = (boxes: PlacedOutline[]) =>
  splitAtGaps(
    boxes,
    (box) => box.left,
    (box) => Math.max(box.left + SLACK, box.right - SLACK),
  );

/** A heading or footer that touches the columns it spans hides both the gap beside it and the gap between them. */
function aroundWidest(boxes: PlacedOutline[]): PlacedOutline[][] {
  const widest = boxes.reduce((most, box) => (box.right - box.left > most.right - most.left ? box : most));
  const sorted = byLevel(boxes);
  const at = sorted.indexOf(widest);
  return [sorted.slice(0, at), [widest], sorted.slice(at + 1)];
}

const byLevel = (boxes: PlacedOutline[]) =>
  splitAtGaps(
    boxes,
    (box) => box.top,
    (box) => box.top + SLACK / 2,
  ).flatMap((level) => level.toSorted((a, b) => Math.round((a.left - b.left) / (2 * SLACK))));

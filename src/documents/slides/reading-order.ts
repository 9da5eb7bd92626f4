import type { Box } from '../../core/box.ts';
import { splitAtGaps } from '../../core/split.ts';

export interface Placed {
  box: Box;
  blocks: string[];
}

export interface ReadingOrder {
  shapes: Placed[];
  /** Some shapes line up both across and down, and nothing shows which way they are read. */
  isDoubtful: boolean;
}

/** A box is often larger than its text, so boxes that overlap by this share of their size still count as apart. */
const MARGIN = 0.12;
/** A longer pile of shapes that lie on each other is read from the top left. */
const DEEPEST = 50;

const width = ({ box }: Placed) => box.right - box.left;
const height = ({ box }: Placed) => box.bottom - box.top;

/** Parts the shapes wherever a straight line passes between them. */
function split(shapes: Placed[], from: 'left' | 'top', size: (shape: Placed) => number): Placed[][] {
  const start = (shape: Placed) => shape.box[from] + size(shape) * MARGIN;
  const end = (shape: Placed) => shape.box[from] + size(shape) * (1 - MARGIN);
  return splitAtGaps(shapes, start, end);
}

const columnsOf = (shapes: Placed[]) => split(shapes, 'left', width);
const rowsOf = (shapes: Placed[]) => split(shapes, 'top', height);

/** From the top down, and column by column where there are columns. */
export function readingOrder(all: Placed[]): ReadingOrder {
  let isDoubtful = false;
  const order = (shapes: Placed[], depth: number): Placed[] => {
    if (shapes.length < 2 || depth > DEEPEST)
      return shapes.toSorted((a, b) => a.box.top - b.box.top || a.box.left - b.box.left);
    const inTurn = (groups: Placed[][]) => groups.flatMap((group) => order(group, depth + 1));
    const [rows, columns] = [rowsOf(shapes), columnsOf(shapes)];
    if (rows.length > 1 && columns.length > 1) {
      if (rows.length === shapes.length || isLabels(columns[0]!, rows)) return inTurn(rows);
      if (columns.length === shapes.length || rows.every((row, at) => at === 0 || row.length === 1))
        return inTurn(columns);
      const direction = directionOf(rows, columns);
      isDoubtful ||= direction === undefined;
      return inTurn(
        direction ??
          (gapBetween(columns, 'left', 'right') > 1.5 * gapBetween(rows, 'top', 'bottom') ? columns : rows),
      );
    }
    if (columns.length > 1) return inTurn(columns);
    if (rows.length > 1) return inTurn(joinColumns(rows));
    // The largest is a panel or picture that the others lie on.
    const largest = shapes.reduce((a, b) => (width(b) * height(b) > width(a) * height(a) ? b : a));
    const others = order(
      shapes.filter((shape) => shape !== largest),
      depth + 1,
    );
    const above = others.findIndex(({ box }) => box.top >= largest.box.top);
    return others.toSpliced(above < 0 ? others.length : above, 0, largest);
  };
  return { shapes: order(all, 0), isDoubtful };
}

/** Rows under a full-width line stay together as long as the same columns run through them. */
function joinColumns(rows: Placed[][]): Placed[][] {
  const joined: Placed[][] = [];
  for (const row of rows) {
    const last = joined.at(-1) ?? [];
    const count = columnsOf(last).length;
    if (count > 1 && columnsOf([...last, ...row]).length === count) last.push(...row);
    else joined.push(row);
  }
  return joined;
}

/** Numbers, icons or words with a colon, each beside what it labels. */
const isLabels = (column: Placed[], rows: Placed[][]): boolean =>
  column.length === rows.length &&
  column.every(({ blocks }) => /^\[Picture[^\n]*$|^[^\n]*:$|^[^\p{L}\n]{1,12}$/u.test(blocks.join('\n')));

/** Columns, if a row of low boxes heads taller ones. Rows, if a column of narrow boxes leads wider ones. */
function directionOf(rows: Placed[][], columns: Placed[][]): Placed[][] | undefined {
  const leads = (groups: Placed[][], size: (shape: Placed) => number) =>
    1.5 * Math.max(...groups[0]!.map(size)) <= Math.max(...groups[1]!.map(size));
  const [byColumn, byRow] = [leads(rows, height), leads(columns, width)];
  if (byColumn === byRow) return undefined;
  return byColumn ? columns : rows;
}

const gapBetween = ([one, next]: Placed[][], start: 'left' | 'top', end: 'right' | 'bottom'): number =>
  Math.min(...next!.map(({ box }) => box[start])) - Math.max(...one!.map(({ box }) => box[end]));

/** A PDF has no tables, only text that lines up. Distances are in font sizes. */
import type { Box } from '../../core/box.ts';
import type { Caution } from './cautions.ts';
import { isRuledOff, lettersOf, splitBefore, type Cell } from './lines.ts';

/** Wider than the spaces of justified text. */
const COLUMN_GAP = 1.5;
const ROW_GAP = 5;

type Row = Cell[];

/** For each column, the cells of one row that stand in it. A line outside a table has one column. */
export type GridRow = Cell[][];

interface Column {
  left: number;
  right: number;
  cells: { cell: Cell; row: number }[];
}

const overlaps = (a: Cell | Column, b: Cell | Column) => a.left < b.right && b.left < a.right;
const gapAbove = ([cell]: Row, [above]: Row) => (cell!.baseline - above!.baseline) / cell!.size;
const spans = (row: Row, other: Row) => row.some((cell) => other.filter((own) => overlaps(own, cell)).length > 1);

/** Groups rows into tables and single lines, and gives each value its column. */
export function gridsOf(rows: Row[], uprights: Box[], cautions: Set<Caution>): GridRow[][] {
  const isDivided = (row: Row) =>
    row.slice(1).some((cell, at) => {
      const from = row[at]!.right;
      return cell.left - from > COLUMN_GAP * cell.size || isRuledOff(from, cell.left, cell, uprights);
    });
  const divided = new Set(rows.filter(isDivided));
  const grids: GridRow[][] = [];
  let done = 0;
  const addLines = (end: number) => {
    while (done < end) grids.push([[rows[done++]!]]);
  };
  for (let first = 0; first < rows.length; first++) {
    if (first < done || !divided.has(rows[first]!)) continue;
    const fits = (at: number, neighbour: number) =>
      Math.abs(gapAbove(rows[at]!, rows[neighbour]!)) < ROW_GAP / 2 && !spans(rows[at]!, rows[first]!);
    let start = first;
    // A header's cells can be too close together to count as divided.
    while (start > done && rows[start - 1]!.length > 1 && fits(start - 1, start)) start--;
    addLines(start);
    done = tableEnd(rows, first, divided);
    grids.push(...aligned(rows.slice(start, done), divided, uprights, cautions));
  }
  addLines(rows.length);
  return grids;
}

/** A table runs on through wrapped cells and past a heading, up to a wide gap or a paragraph. */
function tableEnd(rows: Row[], first: number, divided: Set<Row>): number {
  let fullest = rows[first]!;
  let end = first + 1;
  let wideLines = 0;
  for (let at = end; at < rows.length && wideLines < 2; at++) {
    const row = rows[at]!;
    if (gapAbove(row, rows[at - 1]!) > ROW_GAP) break;
    if (divided.has(row)) wideLines = 0;
    else if (spans(row, fullest)) wideLines++;
    if (wideLines === 0) end = at + 1;
    if (row.length > fullest.length && divided.has(row)) fullest = row;
  }
  return end;
}

function aligned(rows: Row[], divided: Set<Row>, uprights: Box[], cautions: Set<Caution>): GridRow[][] {
  const columns = withHeadingsJoined(columnsOf(rows), uprights, cautions);
  const grid = rows.map((): GridRow => columns.map(() => []));
  for (const [at, { cells }] of columns.entries()) for (const { cell, row } of cells) grid[row]![at]!.push(cell);
  if (grid.every((row, at) => !divided.has(rows[at]!) || row.every((cells) => cells.length <= 1))) return [grid];

  // Two cells of one row fell into one column, so these may be two tables. Try parting them at the widest gap.
  const gaps = rows.slice(1).map((row, at) => gapAbove(row, rows[at]!));
  const widest = Math.max(...gaps);
  if (widest > 1.3 * gaps.toSorted((a, b) => a - b)[(gaps.length - 1) >> 1]!) {
    const cut = gaps.indexOf(widest) + 1;
    return [rows.slice(0, cut), rows.slice(cut)].flatMap((part) => aligned(part, divided, uprights, cautions));
  }
  cautions.add('columns');
  return [grid];
}

/** The fullest rows set the columns. A cell that spans several goes to the first and widens none. */
function columnsOf(rows: Row[]): Column[] {
  const columns: Column[] = [];
  for (const [row, cells] of [...rows.entries()].sort((a, b) => b[1].length - a[1].length)) {
    for (const cell of cells) {
      const [column, second] = columns.filter((own) => overlaps(own, cell));
      if (!column) {
        columns.push({ left: cell.left, right: cell.right, cells: [{ cell, row }] });
        columns.sort((a, b) => a.left - b.left);
        continue;
      }
      column.cells.push({ cell, row });
      if (second || cells.length === 1) continue;
      column.left = Math.min(column.left, cell.left);
      column.right = Math.max(column.right, cell.right);
    }
  }
  return columns;
}

/** A heading that is set left or centred need not stand above figures that are set right. */
function withHeadingsJoined(columns: Column[], uprights: Box[], cautions: Set<Caution>): Column[] {
  const joined = new Map<Column, Column>();
  const isFigures = ({ cells }: Column) => cells.every(({ cell }) => /\d/.test(lettersOf(cell)));
  for (const [at, heading] of columns.entries()) {
    const [{ cell, row }, second] = heading.cells as [Column['cells'][number], unknown];
    if (second) continue;
    const between = (other: Column): [number, number] => [
      Math.min(heading.right, other.right),
      Math.max(heading.left, other.left),
    ];
    const [before, after] = [columns[at - 1], columns[at + 1]].map((other) =>
      other && !joined.has(other) && other.cells.every((own) => own.row > row) && !isRuledOff(...between(other), cell, uprights)
        ? other
        : undefined,
    );
    const isNearer = before && after && heading.left - before.right < after.left - heading.right;
    const values = after && (isFigures(after) || !isNearer) ? after : before;
    if (!values || joined.has(heading)) continue;
    joined.set(values, heading).set(heading, values);
    if (!uprights.some(({ top, bottom }) => top < cell.baseline && cell.baseline < bottom)) cautions.add('columns');
  }
  return splitBefore(columns, (column, previous) => joined.get(column) !== previous).map((parts) => ({
    left: parts[0]!.left,
    right: parts.at(-1)!.right,
    cells: parts.flatMap(({ cells }) => cells),
  }));
}

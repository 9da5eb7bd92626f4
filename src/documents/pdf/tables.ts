/** A PDF has no tables, only text that lines up. Distances are in font sizes. */
import type { Caution } from './cautions.ts';
import { shareOf } from './geometry.ts';
import { lettersOf, type Cell } from './lines.ts';
import type { Rules } from './rules.ts';
import { splitBefore } from '../../core/split.ts';
import { columnsOf, overlaps, type Column } from './table-columns.ts';

/** Wider than the spaces of justified text. */
const COLUMN_GAP = 1.5;
const ROW_GAP = 5;

type Row = Cell[];

/** For each column, the cells of one row that stand in it. A line outside a table has one column. */
export type GridRow = Cell[][];

const gapAbove = ([cell]: Row, [above]: Row) => (cell!.baseline - above!.baseline) / cell!.size;
const spans = (row: Row, other: Row) =>
  row.some((cell) => other.filter((own) => overlaps(own, cell)).length > 1);

/** A justified line with few words has wide spaces, but all alike. */
function isJustified(row: Row): boolean {
  const gaps = row.slice(1).map((cell, at) => (cell.left - row[at]!.right) / cell.size);
  const middle = gaps.toSorted((a, b) => a - b)[gaps.length >> 1]!;
  return (
    gaps.length >= 3 &&
    shareOf(gaps, (gap) => Math.abs(gap - middle) < 0.1) > 0.6 &&
    shareOf(row, (cell) => cell.words.length === 1 && /^\p{Ll}{2}/u.test(lettersOf(cell))) >= 0.4
  );
}

/** Groups rows into tables and single lines, and gives each value its column. */
export function gridsOf(rows: Row[], rules: Rules, cautions: Set<Caution>): GridRow[][] {
  const isDivided = (row: Row) =>
    !isJustified(row) &&
    row.slice(1).some((cell, at) => {
      const from = row[at]!.right;
      return cell.left - from > COLUMN_GAP * cell.size || rules.hasUpright(from, cell.left, cell);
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
    const table = rows.slice(start, done);
    // One divided line, such as a running head, has no values that could be misplaced.
    const isTable = table.filter((row) => divided.has(row)).length > 1;
    grids.push(...aligned(table, divided, rules, isTable ? cautions : new Set()));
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

function aligned(rows: Row[], divided: Set<Row>, rules: Rules, cautions: Set<Caution>): GridRow[][] {
  const columns = columnsOf(rows, rules, cautions);
  const grid = rows.map((): GridRow => columns.map(() => []));
  for (const [at, { cells }] of columns.entries())
    for (const { cell, row } of cells) grid[row]![at]!.push(cell);
  if (grid.every((row, at) => !divided.has(rows[at]!) || row.every((cells) => cells.length <= 1))) {
    if (hasMergedCells(grid, columns, rules)) cautions.add('merged');
    return [withWrappedLinesJoined(grid, rules)];
  }

  // Two cells of one row fell into one column, so these may be two tables. Try parting them at the widest gap.
  const gaps = rows.slice(1).map((row, at) => gapAbove(row, rows[at]!));
  const widest = Math.max(...gaps);
  if (widest > 1.3 * gaps.toSorted((a, b) => a - b)[(gaps.length - 1) >> 1]!) {
    const cut = gaps.indexOf(widest) + 1;
    return [rows.slice(0, cut), rows.slice(cut)].flatMap((part) => aligned(part, divided, rules, cautions));
  }
  cautions.add('columns');
  return [grid];
}

const firstOf = (row: GridRow) => row.flat()[0]!;
const isBoxed = (row: GridRow, rules: Rules) => rules.hasUpright(-Infinity, Infinity, firstOf(row));

/** Where a border that other rows have is missing, one value stands for several columns. */
function hasMergedCells(grid: GridRow[], columns: Column[], rules: Rules): boolean {
  return columns.slice(1).some((column, at) => {
    const isRuled = (row: GridRow) => rules.hasUpright(columns[at]!.left, column.right, firstOf(row));
    const isHalfEmpty = (row: GridRow) => row[at]!.length + row[at + 1]!.length === 1;
    const inTable = grid.filter((row) => row.flat().length > 1 && isBoxed(row, rules));
    return inTable.some(isRuled) && inTable.some((row) => isHalfEmpty(row) && !isRuled(row));
  });
}

/** In a table with borders all round, the lines between two borders are one row whose cells wrap. */
function withWrappedLinesJoined(grid: GridRow[], rules: Rules): GridRow[] {
  const groups = splitBefore(grid, (row, previous) => {
    const [{ left, right, baseline }, above] = [firstOf(row), firstOf(previous)];
    return (
      !isBoxed(row, rules) ||
      !isBoxed(previous, rules) ||
      rules.hasLevel((left + right) / 2, above.baseline, baseline)
    );
  });
  return groups.flatMap((lines) => {
    const row = lines[0]!.map((_, column) => lines.flatMap((line) => line[column]!));
    // Some tables have borders only round their whole body.
    const isList = row.some((cells) => cells.filter((cell) => !/\p{L}{2}/u.test(lettersOf(cell))).length > 1);
    const wraps = row.some((cells) => cells.slice(1).some((cell) => /^\p{Ll}/u.test(lettersOf(cell))));
    return !isList && (wraps || (groups.length > 3 && lines.length <= 3)) ? [row] : lines;
  });
}

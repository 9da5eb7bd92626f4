import { MERGED_LEFT } from '../office/merged-cells.ts';
import { firstRowFrom, rowAt, rowCount, type PackedRows } from './rows.ts';

/** A title, a date and a remark can stand above the header row. */
const ROWS_SEARCHED_FOR_HEADER = 20;

/** The header rows of each filter or table, given the numbers of their first rows. Without any, a guess at one header. */
export function headerRows(rows: PackedRows, tableStarts: number[]): number[][] {
  const declared = [...new Set(tableStarts.map((number) => firstRowFrom(rows, number)))]
    .filter((at) => at < rowCount(rows))
    .sort((a, b) => a - b)
    .map((at) => (at > 0 && groupsColumns(filledCells(rows, at - 1)) ? [at - 1, at] : [at]));
  return declared.length > 0 ? declared : [guessedHeader(rows)];
}

/** The first row that fills most of the columns in use around it. */
function guessedHeader(rows: PackedRows): number[] {
  const top = Array.from({ length: Math.min(rowCount(rows), ROWS_SEARCHED_FOR_HEADER) }, (_, at) =>
    filledCells(rows, at),
  );
  // A title is one value, however many columns it is merged across.
  const widths = top.map((row) => (valuesIn(row).length > 1 ? row.length : 1));
  const at = widths.findIndex((width) => width > Math.max(...widths) / 2);
  if (at < 0) return [];
  const [above = [], header = [], below = [], next = []] = [-1, 0, 1, 2].map((step) => top[at + step]);
  if (groupsColumns(above)) return [at - 1, at];
  // A row without figures is a second row of headings if the first spans columns, or if the figures start below it.
  const isDouble = below.length > 1 && !hasFigure(below) && (header.includes(MERGED_LEFT) || hasFigure(next));
  return isDouble ? [at, at + 1] : [at];
}

const filledCells = (rows: PackedRows, at: number) => rowAt(rows, at).split('\t').slice(1).filter(Boolean);

const valuesIn = (cells: string[]) => cells.filter((text) => text !== MERGED_LEFT);

/** Such as "2025" and "2026", each merged across its quarters. */
const groupsColumns = (cells: string[]) => cells.includes(MERGED_LEFT) && valuesIn(cells).length > 1;

/** A year can be a heading. */
const hasFigure = (cells: string[]) =>
  cells.some((text) => /^\W*\d/.test(text) && !/^(?:↑ .*|(?:19|20)\d\d)$/.test(text));

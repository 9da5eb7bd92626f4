import type { Caution } from './cautions.ts';
import { cellOf, lettersOf, type Cell } from './lines.ts';
import type { Rules } from './rules.ts';
import { splitBefore } from '../../core/split.ts';

export interface Column {
  left: number;
  right: number;
  cells: { cell: Cell; row: number }[];
}

/** A year can be a heading, but not a figure with decimals. */
const AMOUNT = /^\P{L}*\d[.,]\d{2}\W*$/u;

type Extent = Pick<Column, 'left' | 'right'>;

export const overlaps = (a: Extent, b: Extent): boolean => a.left < b.right && b.left < a.right;

/** The fullest rows set the columns. A cell that spans several widens none, and goes to the first unless it is set right. */
export function columnsOf(rows: Cell[][], rules: Rules, cautions: Set<Caution>): Column[] {
  const columns: Column[] = [];
  for (const [row, cells] of [...rows.entries()].sort((a, b) => b[1].length - a[1].length)) {
    for (const cell of cells.flatMap((whole) => partedByColumns(whole, columns))) {
      const under = columns.filter((own) => overlaps(own, cell));
      const column = under.find(({ right }) => Math.abs(right - cell.right) < 1) ?? under[0];
      if (!column) {
        columns.push({ left: cell.left, right: cell.right, cells: [{ cell, row }] });
        columns.sort((a, b) => a.left - b.left);
        continue;
      }
      column.cells.push({ cell, row });
      if (under.length > 1 || cells.length === 1) continue;
      column.left = Math.min(column.left, cell.left);
      column.right = Math.max(column.right, cell.right);
    }
  }
  return withHeadingsJoined(columns, rules, cautions);
}

/** In a tight table two cells can be as close as two words, but no space is typed between them. */
function partedByColumns(cell: Cell, columns: Column[]): Cell[] {
  const under = (word: Extent) => columns.filter((column) => overlaps(column, word));
  const typesSpaces = cell.words.slice(1).some(({ glyphs }) => glyphs[0]!.space === 'typed');
  if (cell.words.length > 2 && !typesSpaces) return [cell];
  if (under(cell).length < 2 || cell.words.some((word) => under(word).length !== 1)) return [cell];
  return splitBefore(
    cell.words,
    (word, previous) => under(word)[0] !== under(previous)[0] && word.glyphs[0]!.space !== 'typed',
  ).map(cellOf);
}

/** A heading that is set left or centred need not stand above figures that are set right. */
function withHeadingsJoined(columns: Column[], rules: Rules, cautions: Set<Caution>): Column[] {
  const joined = new Map<Column, Column>();
  const isFigures = ({ cells }: Column) => cells.every(({ cell }) => /\d/.test(lettersOf(cell)));
  for (const [at, heading] of columns.entries()) {
    const [{ cell, row }, second] = heading.cells as [Column['cells'][number], unknown];
    if (second || AMOUNT.test(lettersOf(cell))) continue;
    const between = (other: Column): [number, number] => [
      Math.min(heading.right, other.right),
      Math.max(heading.left, other.left),
    ];
    const [before, after] = [columns[at - 1], columns[at + 1]].map((other) =>
      other &&
      !joined.has(other) &&
      other.cells.every((own) => own.row > row) &&
      !rules.hasUpright(...between(other), cell)
        ? other
        : undefined,
    );
    const isNearer = before && after && heading.left - before.right < after.left - heading.right;
    const values = after && (isFigures(after) || !isNearer) ? after : before;
    if (!values || joined.has(heading)) continue;
    joined.set(values, heading).set(heading, values);
    if (!rules.hasUpright(-Infinity, Infinity, cell)) cautions.add('columns');
  }
  return splitBefore(columns, (column, previous) => joined.get(column) !== previous).map((parts) => ({
    left: parts[0]!.left,
    right: parts.at(-1)!.right,
    cells: parts.flatMap(({ cells }) => cells),
  }));
}

import type { Cell } from './lines.ts';
import type { GridRow } from './tables.ts';

/** Where a table's columns stand: the extent of the last cell in each. */
export type TableShape = Pick<Cell, 'left' | 'right'>[];

/** In points. */
const ALIGNED_WITHIN = 2;
const MOST_PAGES_BACK = 20;

/** One row of two cells is a running head or foot, and no table. */
export function shapesOf(grids: GridRow[][]): TableShape[] {
  return grids
    .filter((grid) => grid[0]!.length > (grid.length > 1 ? 1 : 2))
    .map((grid) =>
      grid[0]!.flatMap((_, column) => {
        const cell = grid.findLast((row) => row[column]!.length > 0)?.[column]![0];
        return cell ? { left: cell.left, right: cell.right } : [];
      }),
    );
}

const standsUnder = (table: TableShape, earlier: TableShape) =>
  table.every((column) =>
    earlier.some(({ left, right }) => {
      const [fromLeft, fromRight] = [column.left - left, column.right - right];
      return [fromLeft, fromRight, (fromLeft + fromRight) / 2].some(
        (distance) => Math.abs(distance) <= ALIGNED_WITHIN,
      );
    }),
  );

/** Whether a page goes on with a table that had more columns on an earlier page. Without its header, an empty column leaves no trace. */
export function lacksColumns(number: number, tablesOn: (number: number) => TableShape[]): boolean {
  const tables = tablesOn(number).slice(0, 2);
  return tables.some((table) => {
    for (let earlier = number - 1; earlier >= Math.max(1, number - MOST_PAGES_BACK); earlier--) {
      const above = tablesOn(earlier)
        .slice(-2)
        .filter((other) => standsUnder(table, other) || standsUnder(other, table));
      if (above.length === 0) return false;
      if (above.some((other) => other.some((column) => !standsUnder([column], table)))) return true;
    }
    return false;
  });
}

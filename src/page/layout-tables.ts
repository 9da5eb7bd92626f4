/** Mails and web clips place their content with tables, and Markdown cannot show one table inside another. */
import { paragraphsOf, type Block, type Cell, type Table } from './model.ts';

/** Puts the content of each table that only arranges other tables in its place. */
export function withoutLayoutTables(blocks: Block[]): Block[] {
  return blocks.flatMap((block): Block | Block[] => {
    if (block.kind === 'list') return { ...block, items: block.items.map(withinPart) };
    if (block.kind !== 'table') return block;
    return isLayout(block)
      ? unwrapped(block)
      : { ...block, rows: block.rows.map((row) => row.map(withinPart)) };
  });
}

const withinPart = <Part extends { blocks: Block[] }>(part: Part): Part => ({
  ...part,
  blocks: withoutLayoutTables(part.blocks),
});

const holdsTable = (row: Cell[]) => row.some(({ blocks }) => blocks.some(({ kind }) => kind === 'table'));
const filledCells = (row: Cell[]) => row.filter(({ blocks }) => paragraphsOf(blocks).length > 0).length;

/** Cells side by side belong together if they have borders, or stand under a row of as many headings. */
function isLayout({ rows, bordered }: Table): boolean {
  const holders = rows.filter(holdsTable);
  if (holders.length === 0) return false;
  if (rows.every((row) => filledCells(row) <= 1)) return true;
  const header = rows[0]!;
  const isUnderHeader = (row: Cell[]) => filledCells(row) > 1 && row.length === filledCells(header);
  return !bordered && (holdsTable(header) || !holders.every(isUnderHeader));
}

/** Rows of plain cells side by side stay a table. */
function unwrapped(table: Table): Block[] {
  const blocks: Block[] = [];
  let rows: Cell[][] = [];
  for (const row of table.rows) {
    if (holdsTable(row) || (filledCells(row) <= 1 && row.length !== rows[0]?.length)) {
      rows = [];
      for (const cell of row) for (const block of withoutLayoutTables(cell.blocks)) blocks.push(block);
    } else if (rows.push(row) === 1) {
      blocks.push({ ...table, rows });
    }
  }
  return blocks;
}

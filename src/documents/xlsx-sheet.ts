import type { Element } from 'domhandler';
import { escaped, markdownTable, paragraph, run } from './markdown.ts';
import type { Part } from './part.ts';
import type { Cells } from './xlsx-cells.ts';
import { children, descendants } from './xml.ts';

interface Row {
  number: number;
  hidden: boolean;
  /** Only the cells that hold something, since one stray cell can lie a million rows down. */
  cells: [column: number, text: string][];
}

/** Rows and columns are labelled as Excel labels them, so the wholly empty ones can go and every cell keeps its address. */
export function sheetTable(sheet: Part, cells: Cells): string {
  const rows: Row[] = [];
  const used = new Set<number>();
  let number = 0;
  const rest = sheet.each('row', (source) => {
    number = Number(source.attribs.r) || number + 1;
    const filled = filledCells(source, cells);
    for (const [column] of filled) used.add(column);
    if (filled.length > 0) rows.push({ number, hidden: isHidden(source), cells: filled });
  });
  if (rows.length === 0) return '(empty sheet)';

  // A lone empty column between two others is part of the table.
  for (const column of used) if (used.has(column + 2)) used.add(column + 1);
  const columns = [...used].sort((a, b) => a - b);
  const places = new Map(columns.map((column, at) => [column, at + 1]));
  const links = new Map(
    descendants(rest, 'hyperlink').map((link) => [link.attribs.ref, sheet.addressNamedBy(link)]),
  );
  const hiddenColumns = descendants(rest, 'col').filter(isHidden);

  const header = columns.map((column) =>
    label(
      columnName(column),
      hiddenColumns.some(({ attribs }) => Number(attribs.min) <= column && column <= Number(attribs.max)),
    ),
  );
  const body = rows.map((row) => {
    const line = [label(String(row.number), row.hidden)];
    for (const [column, text] of row.cells) {
      const url = links.size > 0 && links.get(columnName(column) + row.number);
      line[places.get(column)!] = url ? paragraph([[run(text, [], url)]]) : escaped(text);
    }
    return line;
  });
  return markdownTable([['', ...header], ...body]);
}

function filledCells(row: Element, cells: Cells): Row['cells'] {
  const filled: Row['cells'] = [];
  let column = 0;
  for (const cell of children(row, 'c')) {
    column = columnNumber(cell.attribs.r) || column + 1;
    const text = cells.textOf(cell).trim();
    if (text) filled.push([column, text]);
  }
  return filled;
}

const isHidden = ({ attribs }: Element) => attribs.hidden === '1' || attribs.hidden === 'true';

export const label = (name: string, hidden: boolean): string => (hidden ? `${name} (hidden)` : name);

/** A is 1. */
const columnNumber = (address = ''): number =>
  Array.from(/^[A-Z]{0,3}/.exec(address)![0]).reduce(
    (sum, letter) => sum * 26 + letter.charCodeAt(0) - 64,
    0,
  );

const columnName = (column: number): string =>
  column > 0 ? columnName(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26)) : '';

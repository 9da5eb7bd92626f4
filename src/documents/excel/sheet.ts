import type { ParentNode } from 'domhandler';
import { escapeUrl } from '../../page/markdown-escape.ts';
import { tableCell } from '../markdown.ts';
import { MERGED_LEFT, mergedAbove } from '../office/merged-cells.ts';
import type { Part } from '../office/part.ts';
import { descendants, first, isTrue } from '../office/xml.ts';
import { isWithin } from '../pages.ts';
import type { TextAllowance } from '../text-allowance.ts';
import type { Sheet } from '../types.ts';
import { columnName, columnNumber, parseRange, type CellRange } from './addresses.ts';
import type { Cells } from './cells.ts';
import { headerRows } from './header-rows.ts';
import { firstRowFrom, rowAt, rowNumber, RowPacker, type RowLine } from './rows.ts';
import { attributeReader, streamRows } from './sheet-data.ts';

const label = (name: string, hidden: boolean): string => (hidden ? `${name} (hidden)` : name);

/**
 * Rows and columns are labelled as Excel labels them, so the wholly empty ones can go and every cell keeps its
 * address. `rest` is the sheet's XML without its rows.
 */
export async function readGrid(
  sheet: Part,
  cells: Cells,
  allowance: TextAllowance,
): Promise<Pick<Sheet, 'rows' | 'columns' | 'headerRows'> & { rest: ParentNode; hasMergedCells: boolean }> {
  const { packer, used, rest } = await readRows(sheet, cells, allowance);
  // A lone empty column between two others is part of the table.
  for (const column of used) if (used.has(column + 2)) used.add(column + 1);
  const columns = [...used].sort((a, b) => a - b);

  const unedited = packer.packed();
  const edited = new Map<number, RowLine>();
  /** Calls `change` for each cell of the range that the table shows, row by row. */
  const edit = (range: CellRange, change: (text: string, row: number, column: number) => string) => {
    const within = columns.filter((column) => isWithin([range.columns], column));
    const end = firstRowFrom(unedited, range.rows.last + 1);
    for (let at = firstRowFrom(unedited, range.rows.first); at < end; at++) {
      const line = edited.get(at) ?? rowAt(unedited, at);
      const fields = line.split('\t');
      for (const column of within) {
        const before = fields[column] ?? '';
        fields[column] = change(before, rowNumber(line), column);
        allowance.spend(fields[column].slice(before.length));
      }
      edited.set(at, fields.join('\t'));
    }
  };
  for (const link of descendants(rest, 'hyperlink')) {
    const [range, url] = [parseRange(link.attribs.ref), sheet.addressNamedBy(link)];
    if (range && url) edit(range, (text) => text && linked(text, url));
  }
  const merges = descendants(rest, 'mergeCell').flatMap(({ attribs }) => parseRange(attribs.ref) ?? []);
  for (const range of merges) edit(range, mergeMarker(range));
  for (const [at, line] of edited) packer.add(line, at);
  const rows = packer.packed();

  const hiddenColumns = descendants(rest, 'col').filter(({ attribs }) =>
    isHidden(attribs.hidden, attribs.width),
  );
  const isHiddenColumn = (column: number) =>
    hiddenColumns.some(({ attribs }) => Number(attribs.min) <= column && column <= Number(attribs.max));
  const tables = [
    first(rest, 'autoFilter'),
    ...descendants(rest, 'tablePart').map((entry) => first(sheet.partNamedBy(entry)?.root, 'table')),
  ].filter((table) => table?.attribs.headerRowCount !== '0');
  return {
    rows,
    columns: columns.map((column) => ({
      number: column,
      label: label(columnName(column), isHiddenColumn(column)),
    })),
    headerRows: headerRows(
      rows,
      tables.flatMap((table) => parseRange(table?.attribs.ref)?.rows.first ?? []),
    ),
    rest,
    hasMergedCells: merges.length > 0,
  };
}

const [numberIn, hiddenIn, heightIn] = [
  attributeReader('r'),
  attributeReader('hidden'),
  attributeReader('ht'),
];

async function readRows(sheet: Part, cells: Cells, allowance: TextAllowance) {
  const packer = new RowPacker();
  const used = new Set<number>();
  let [number, column] = [0, 0];
  let fields: string[] = [];
  const endRow = () => fields.length > 1 && packer.add(allowance.spend(fields.join('\t')));
  const rest = await streamRows(sheet, {
    startRow(attributes) {
      endRow();
      [number, column] = [Number(numberIn(attributes)) || number + 1, 0];
      fields = [label(String(number), isHidden(hiddenIn(attributes), heightIn(attributes)))];
    },
    addCell(cell) {
      column = columnNumber(cell.address) || column + 1;
      const markdown = cells.markdownOf(cell);
      if (markdown === '') return;
      fields[column] = tableCell(markdown);
      used.add(column);
    },
    isEnough: () => allowance.isSpent,
  });
  endRow();
  return { packer, used, rest };
}

const isHidden = (hidden: string | undefined, size: string | undefined) =>
  isTrue(hidden) || Number(size) === 0;

function linked(markdown: string, url: string): string {
  if (markdown === url && !/[\s<>]/.test(url)) return `<${url}>`;
  return `[${markdown.replace(/(?<!\\)[[\]]/g, '\\$&')}](${tableCell(escapeUrl(url))})`;
}

/** Takes the cells of a merged range in order. The first has the value. */
function mergeMarker({ rows, columns }: CellRange) {
  let value = '';
  return (text: string, row: number, column: number): string => {
    if (row === rows.first && column === columns.first) value = text;
    else if (value) return column === columns.first ? mergedAbove(value) : MERGED_LEFT;
    return text;
  };
}

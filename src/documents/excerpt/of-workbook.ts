import { Failure } from '../../core/failure.ts';
import { counted, joinNotes } from '../../core/notes.ts';
import { parseRange, WHOLE_SHEET, type CellRange } from '../excel/addresses.ts';
import { firstRowFrom, rowAt, rowCount, rowNumber, type RowLine } from '../excel/rows.ts';
import { escaped, tableHeader, tableRow, WIDEST_FILLED } from '../markdown.ts';
import { isWithin } from '../pages.ts';
import type { Sheet, Span, WorkbookReading } from '../types.ts';
import { finderOf } from './find.ts';
import { fill, type Excerpt, type Piece } from './pieces.ts';
import type { DocumentRequest, Position } from './request.ts';

/** A piece's index is its sheet's times this, plus its place in the sheet. */
const PIECES_PER_SHEET = 2 ** 32;
/** Longer header rows would leave a reply little room for anything else. */
const LONGEST_HEADER = 10_000;
/** The letters of more would fill a reply by themselves. */
const MOST_COLUMNS = 1000;
const MOST_SHEETS_NAMED = 50;

export const sheetOutline = ({
  name,
  rows,
  columns,
}: Sheet): { name: string; rows: number; columns: number } => ({
  name,
  rows: rowCount(rows) > 0 ? rowNumber(rowAt(rows, rowCount(rows) - 1)) : 0,
  columns: columns.at(-1)?.number ?? 0,
});

export function excerptOfWorkbook(
  { sheets, note }: WorkbookReading,
  request: DocumentRequest,
  position: Position | undefined,
  size: number,
): Excerpt {
  const { sheetName, range } = placeOf(request);
  const named = sheetName === undefined ? undefined : sheetNamed(sheets, sheetName);
  const assumed = range && !named ? (sheets.find(({ hidden }) => !hidden) ?? sheets[0]) : undefined;
  const only = named ?? assumed;
  const finder = request.find ? finderOf(request.find) : undefined;
  function* piecesFrom(start: number): Generator<Piece> {
    for (const [at, sheet] of sheets.entries()) {
      const base = at * PIECES_PER_SHEET;
      if ((only && sheet !== only) || start >= base + PIECES_PER_SHEET) continue;
      for (const piece of sheetPieces(sheet, range, finder, Math.max(0, start - base))) {
        yield { ...piece, index: base + piece.index };
      }
    }
  }

  const { content, next } = fill(piecesFrom(position?.piece ?? 0), position, size);
  const isTooWide = (only ? [only] : sheets).some(
    (sheet) => columnsWithin(sheet, range).length > MOST_COLUMNS,
  );
  const remarks = position
    ? []
    : [
        finder &&
          `The text is in ${counted(
            piecesFrom(0).reduce((sum) => sum + 1, 0),
            'row',
          )}.`,
        finder &&
          content === '' &&
          /\d/.test(request.find!) &&
          'Numbers are searched as they are shown, and dates in the form 2026-03-01.',
        assumed &&
          sheets.length > 1 &&
          `The range is from the sheet "${assumed.name}". Pass sheet for another.`,
        next &&
          'sheet, range and find go straight to a part of the workbook. Each part repeats its header row.',
      ];
  return {
    content: next ? content : content.trimEnd(),
    next,
    note: joinNotes(
      ...remarks,
      isTooWide && `Only the first ${MOST_COLUMNS} columns are read. Pass range for the others.`,
      note,
    ),
  };
}

const columnsWithin = ({ columns }: Sheet, range = WHOLE_SHEET) =>
  columns.filter(({ number }) => isWithin([range.columns], number));

/** A range can name its sheet, as in 'Q1 costs'!A1:F20. */
function placeOf({ sheet, range: written }: DocumentRequest): {
  sheetName: string | undefined;
  range?: CellRange;
} {
  if (written === undefined) return { sheetName: sheet };
  const cut = written.lastIndexOf('!');
  const range = parseRange(written.slice(cut + 1));
  if (!range) {
    throw new Failure(
      'bad_input',
      'range is not a range of cells.',
      'Write it like A1:F200, B:D (columns) or 5:20 (rows).',
    );
  }
  return { sheetName: cut > 0 ? written.slice(0, cut).replace(/^=/, '') : sheet, range };
}

/** By its name, that name loosely typed, or its place among the sheets. */
function sheetNamed(sheets: Sheet[], wanted: string): Sheet {
  const loose = (name: string) =>
    name
      .normalize()
      .toLowerCase()
      .trim()
      .replace(/^(['"])(.*)\1!?$/, '$2')
      .replaceAll("''", "'")
      .replace(/ \(hidden\)$/, '')
      .replace(/\s+/g, ' ');
  const sheet =
    sheets.find(({ name }) => name === wanted) ??
    sheets.find(({ name }) => loose(name) === loose(wanted)) ??
    sheets[Number(wanted) - 1];
  if (sheet) return sheet;
  const names = sheets.slice(0, MOST_SHEETS_NAMED).map(({ name }) => `"${name}"`);
  throw new Failure(
    'not_found',
    'The workbook has no sheet of that name.',
    `Its sheets are ${names.join(', ')}${sheets.length > names.length ? ' and more' : ''}.`,
  );
}

/** A piece for each row, and then for each block that follows the rows, from the piece with the index `start`. */
function* sheetPieces(
  sheet: Sheet,
  range: CellRange | undefined,
  finder: RegExp | undefined,
  start: number,
): Generator<Piece> {
  const { rows, headerRows } = sheet;
  const { rows: wantedRows } = range ?? WHOLE_SHEET;
  const count = rowCount(rows);
  const columns = columnsWithin(sheet, range).slice(0, MOST_COLUMNS);
  const cellsOf = (line: RowLine) => {
    const fields = line.split('\t');
    const filled =
      columns.length > WIDEST_FILLED ? columns.filter(({ number }) => number < fields.length) : columns;
    return [fields[0]!, ...filled.map(({ number }) => fields[number] ?? '')];
  };
  const title = `## ${escaped(sheet.name)}${sheet.hidden ? ' (hidden)' : ''}\n\n`;
  const labels = `${title}${tableHeader(['', ...columns.map(({ label }) => label)])}\n`;
  const headerAbove = (index: number) =>
    (headerRows.findLast(([top]) => top! <= index) ?? [])
      .filter((at) => at < index)
      .map((at) => `${tableRow(cellsOf(rowAt(rows, at)))}\n`)
      .filter((text) => text.length <= LONGEST_HEADER)
      .join('');
  const inHeaders = new Set(headerRows.flat());

  // The lead is settled by the first row that is shown: it has the header rows above that one.
  let lead: string | undefined;
  const first = Math.max(start, firstRowFrom(rows, wantedRows.first));
  for (let index = first; index < count; index++) {
    const line = rowAt(rows, index);
    if (rowNumber(line) > wantedRows.last) break;
    if (finder && !finder.test(line)) {
      // The rows that are found below a header need it, whatever was found above it.
      if (inHeaders.has(index)) lead = undefined;
      continue;
    }
    const cells = cellsOf(line);
    const words = cells.slice(1).join('\t');
    if (!words.trim() || (finder && !finder.test(words))) continue;
    lead ??= labels + headerAbove(index);
    yield { index, text: `${tableRow(cells)}\n`, lead };
  }

  let blocks = sheet.blocks;
  if (range) blocks = blocks.filter((block) => concerns(block, range));
  if (!lead && !finder && start <= count && (range || blocks.length === 0)) {
    blocks = [range ? '(nothing in this range)' : '(empty sheet)', ...blocks];
  }
  for (const [at, block] of blocks.entries()) {
    const index = count + at;
    if (index < start || (finder && !finder.test(block))) continue;
    yield { index, text: `${lead ? '\n' : ''}${block}\n${lead ? '' : '\n'}`, lead: lead ?? title };
  }
}

/** A comment, control or conditional format starts with the cells that it is about. */
function concerns(block: string, { rows, columns }: CellRange): boolean {
  const [, addresses = ''] = /^([A-Z\d: ]+): /.exec(block) ?? [];
  return addresses.split(' ').some((address) => {
    const own = parseRange(address);
    return own && overlaps(own.rows, rows) && overlaps(own.columns, columns);
  });
}

const overlaps = (one: Span, other: Span) => one.first <= other.last && other.first <= one.last;

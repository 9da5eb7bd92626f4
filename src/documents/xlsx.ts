import readWorkbook, { type Sheet } from 'read-excel-file/node';
import { markdownTable, text, verbatim, writeMarkdown } from './markdown.ts';
import { repack, unpack, type Parts } from './office-package.ts';
import type { DocumentReading } from './types.ts';

export async function readXlsx(bytes: Buffer): Promise<DocumentReading> {
  const sheets = await readWorkbook(repack(withNoCellLost(await unpack(bytes))));
  const markdown = writeMarkdown(
    sheets.flatMap(({ sheet, data }) => [
      { type: 'heading', depth: 2, children: [text(sheet)] },
      verbatim(sheetTable(data) || '(empty sheet)'),
    ]),
  );
  return { kind: 'text', markdown, note: null };
}

const ERROR_CELL = /(<c [^<>]*?)\bt="e"/g;
const UNCALCULATED_CELL = /<c (r="\w+")[^<>]*><f(?: [^<>]*)?>([^<]+)<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/g;

/**
 * The library takes two kinds of cell for empty: an error such as #DIV/0!, and a formula that a script wrote and
 * Excel never calculated. Both become text. A calculated formula whose result is empty text has the type "str".
 */
function withNoCellLost(parts: Parts): Parts {
  for (const [path, part] of parts) {
    if (!path.includes('worksheets/')) continue;
    const xml = part
      .toString('latin1')
      .replace(ERROR_CELL, '$1t="str"')
      .replace(UNCALCULATED_CELL, (cell, address, formula) =>
        cell.includes(' t="str"') ? cell : `<c ${address} t="str"><v>=${formula}</v></c>`,
      );
    parts.set(path, Buffer.from(xml, 'latin1'));
  }
  return parts;
}

/** Rows and columns are labelled as Excel labels them, so the wholly empty ones can go and every cell keeps its address. */
function sheetTable(data: Sheet['data']): string {
  const used = new Set<number>();
  const rows = [...data.entries()].filter(([, cells]) => cells.some((cell) => cell !== null));
  for (const [, cells] of rows) cells.forEach((cell, column) => cell !== null && used.add(column));
  if (used.size === 0) return '';
  // A lone empty column between two others is part of the table.
  for (const column of used) if (used.has(column + 2)) used.add(column + 1);
  const columns = [...used].sort((a, b) => a - b);
  return markdownTable([
    ['', ...columns.map(columnName)],
    ...rows.map(([row, cells]) => [String(row + 1), ...columns.map((column) => cellText(cells[column]))]),
  ]);
}

const columnName = (index: number): string =>
  (index < 26 ? '' : columnName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

function cellText(value: unknown): string {
  if (value instanceof Date) return dateText(value);
  // Excel shows 15 digits, which hides the noise of binary fractions.
  if (typeof value === 'number')
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  return typeof value === 'string' ? value : '';
}

/** Excel's dates have no time zone, and a time of day or a duration is a date just after its day zero. */
function dateText(date: Date): string {
  const seconds = Math.round(date.getTime() / 1000);
  if (!Number.isFinite(seconds)) return '#####';
  const [day = '', time = ''] = new Date(seconds * 1000).toISOString().split('T');
  const clock = time.slice(0, 8).replace(/:00$/, '');
  const hours = Math.floor((seconds * 1000 - Date.UTC(1899, 11, 30)) / 3_600_000);
  if (hours >= 0 && hours < 365 * 24) return String(hours).padStart(2, '0') + clock.slice(2);
  return clock === '00:00' ? day : `${day} ${clock}`;
}

import { render } from 'dom-serializer';
import { cloneNode } from 'domhandler';
import { removeElement, textContent } from 'domutils';
import type { RootContent } from 'mdast';
import readWorkbook, { type Sheet } from 'read-excel-file/node';
import { plainText } from './drawingml.ts';
import { markdownTable, paragraph, section, text, verbatim, writeMarkdown } from './markdown.ts';
import { repack, unpack, type Parts } from './office-package.ts';
import { Part } from './part.ts';
import type { DocumentReading } from './types.ts';
import { rewriteCells } from './xlsx-cells.ts';
import { children, descendants } from './xml.ts';

const WORKBOOK = 'xl/workbook.xml';

export async function readXlsx(bytes: Buffer): Promise<DocumentReading> {
  const parts = await unpack(bytes);
  const workbook = new Part(parts, WORKBOOK);
  const { rounded } = rewriteCells(parts, workbook.partOfType('styles')?.root);
  const sheets = await readWorkbook(repack(withoutChartSheets(parts, workbook)));

  const markdown = writeMarkdown(
    descendants(workbook.root, 'sheet').flatMap((entry) => {
      const hidden = /hidden/i.test(entry.attribs.state ?? '') ? ' (hidden)' : '';
      const { name } = entry.attribs;
      const data = sheets.find(({ sheet }) => sheet === name)?.data;
      return [
        { type: 'heading', depth: 2, children: [text(name + hidden)] },
        verbatim(data ? sheetTable(data) || '(empty sheet)' : '[Chart]'),
        ...besideCells(workbook.partNamedBy(entry)),
      ];
    }),
  );
  const notes = [
    rounded && 'Numbers are rounded as the workbook shows them.',
    parts.keys().some((path) => path.startsWith('xl/drawings/_rels/drawing')) &&
      'Charts, SmartArt and pictures are left out.',
  ];
  return { kind: 'text', markdown, note: notes.filter(Boolean).join(' ') || null };
}

/** The library fails on a sheet that is one chart, so it is told of the others only. */
function withoutChartSheets(parts: Parts, workbook: Part): Parts {
  const root = cloneNode(workbook.root, true);
  for (const entry of descendants(root, 'sheet')) {
    if (!workbook.typeNamedBy(entry)?.endsWith('/worksheet')) removeElement(entry);
  }
  return parts.set(WORKBOOK, Buffer.from(render(children(root), { xmlMode: true })));
}

function besideCells(sheet: Part | undefined): RootContent[] {
  const comments = descendants(sheet?.partOfType('comments')?.root, 'comment').map(
    (comment) => `${comment.attribs.ref}: ${textContent(descendants(comment, 't')).trim()}`,
  );
  const boxes = descendants(sheet?.partOfType('drawing')?.root, 'txBody').map(plainText).filter(Boolean);
  return [
    ...section('### Comments', comments.map(paragraph)),
    ...section('### Text boxes', boxes.map(paragraph)),
  ];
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

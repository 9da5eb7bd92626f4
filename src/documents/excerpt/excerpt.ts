import { limits } from '../../core/limits.ts';
import type { DocumentReading, PagedReading, TextReading, WorkbookReading } from '../types.ts';
import { excerptOfPages } from './of-pages.ts';
import { excerptOfText } from './of-text.ts';
import { excerptOfWorkbook, sheetOutline } from './of-workbook.ts';
import type { Excerpt } from './pieces.ts';
import { refuseOthers, type DocumentRequest, type Position } from './request.ts';

export interface Outline {
  pageCount: number | null;
  sheets: { name: string; rows: number; columns: number }[] | null;
}

export const outlineOf = (reading: DocumentReading): Outline => ({
  pageCount: ('pageCount' in reading ? reading.pageCount : undefined) ?? null,
  sheets: reading.kind === 'workbook' ? reading.sheets.map(sheetOutline) : null,
});

/** One reply's worth of what `request` asks for, from `position`. */
export function excerptOf(
  reading: TextReading | PagedReading | WorkbookReading,
  request: DocumentRequest,
  position: Position | undefined,
  size: number = limits.textPartCharacters,
): Excerpt {
  if (reading.kind === 'workbook') {
    refuseOthers(request, 'a workbook', ['sheet', 'range', 'find']);
    return excerptOfWorkbook(reading, request, position, size);
  }
  if (reading.kind === 'paged') {
    refuseOthers(request, reading.unit === 'page' ? 'a PDF' : 'slides', ['pages', 'find']);
    return excerptOfPages(reading, request, position, size);
  }
  refuseOthers(request, 'this file, whose text has no pages or sheets', ['find']);
  return excerptOfText(reading, request, position, size);
}

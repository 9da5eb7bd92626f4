import { z } from 'zod';
import type { Paging } from '../mcp/tool.ts';
import type { DocumentPosition } from '../documents/excerpt/request.ts';
import { nextCursor, note, optionalText } from './shapes.ts';

/** A model writes page 3, or the sheet 2026, as a number as readily as a string. */
const textOrNumber = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  optionalText,
);

/** How both tools that read documents are sent to a part of one. */
export const documentArguments = {
  pages: textOrNumber.describe('PDF pages or slides, like 3 or 3-5.'),
  asImages: z
    .boolean()
    .optional()
    .describe('Show PDF pages as images: for scans, figures and doubtful text.'),
  sheet: textOrNumber.describe("A name from the first reply's outline."),
  range: optionalText.describe('Like A1:F200.'),
  find: textOrNumber.describe(
    'Only the rows, pages, slides or lines that hold this very text. One word or stem works best.',
  ),
  encoding: optionalText.describe('Of text that is not UTF-8, like windows-1252.'),
};

const Outline = z.object({
  pageCount: z.int().nullable().describe('Of a PDF or slides.'),
  sheets: z
    .array(z.object({ name: z.string(), rows: z.int(), columns: z.int() }))
    .nullable()
    .describe('Of a workbook, each with the numbers of its last filled row and column.'),
});

export const documentResult = {
  outline: Outline.optional().describe('Only in the first part.'),
  content: z.string().nullable().describe('Null for images, and for a file without readable text.'),
  contentTruncated: z.boolean(),
  nextCursor,
  note,
};

export const continuation = (
  next: DocumentPosition | null,
  paging: Paging<DocumentPosition>,
): { contentTruncated: boolean; nextCursor: string | null } => ({
  contentTruncated: next !== null,
  nextCursor: paging.cursorAt(next),
});

import type { Picture } from '../core/picture.ts';
import type { PackedRows } from './excel/rows.ts';

export interface DocumentFile {
  name: string | null;
  mimeType: string | null;
  bytes: Uint8Array;
}

/** Counted from 1, both ends included. */
export interface Span {
  first: number;
  last: number;
}

export interface ReadOptions {
  /** Only these pages or slides are wanted. They may lie past the end. */
  pages?: Span[];
  /** A WHATWG label, for text that does not say which encoding it has. */
  encoding?: string;
  /** The reader may stop once it has this much text. */
  maxCharacters?: number;
}

/** A page of a PDF, or a slide. */
export interface DocumentPage {
  number: number;
  /** Starts with the page's own heading. */
  markdown: string;
  /** Sentences for the note, which puts "Pages 2, 5-9: " before each. A reply gives those of the pages that it shows. */
  cautions: string[];
}

export interface TextReading {
  kind: 'text';
  /** The text is CSV or the like: a row a line, under a header row. */
  isDelimited?: true;
  markdown: string;
  note: string | null;
}

export interface PagedReading {
  kind: 'paged';
  unit: 'page' | 'slide';
  pageCount: number;
  pages: DocumentPage[];
  note: string | null;
}

export interface Sheet {
  name: string;
  hidden: boolean;
  /** Only the rows and columns that hold something. */
  rows: PackedRows;
  columns: { number: number; label: string }[];
  /** For each table on the sheet, from the top, its header rows as indexes into `rows`. */
  headerRows: number[][];
  /** Comments, charts and the like, as Markdown. */
  blocks: string[];
}

export interface WorkbookReading {
  kind: 'workbook';
  sheets: Sheet[];
  note: string | null;
}

export type DocumentReading =
  | TextReading
  | PagedReading
  | WorkbookReading
  | { kind: 'picture'; picture: Picture; note: string | null }
  /** A PDF that is all scans has a `pageCount`: its pages can still be drawn. */
  | { kind: 'unreadable'; note: string; pageCount?: number };

/** A picture of each of the first pages that were asked for: as many as one reply holds, and at least one. */
export interface DrawnPages {
  pageCount: number;
  pages: { number: number; picture: Picture }[];
  note: string | null;
}

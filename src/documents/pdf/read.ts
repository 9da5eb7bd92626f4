import { isWithin } from '../pages.ts';
import type { DocumentPage, DocumentReading, ReadOptions } from '../types.ts';
import { CAUTIONS } from './cautions.ts';
import { lacksColumns, type TableShape } from './continued-tables.ts';
import { LOCKED, UNLOCK, withPdf, type Pdf } from './engine.ts';
import { readPage, type PageReading } from './page.ts';

const DAMAGED: PageReading = {
  text: '',
  hiddenText: '',
  additions: [],
  cautions: new Set(['damaged']),
  tables: [],
};
/** About a thousand full pages. Many more could not be read within one call's deadline. */
const MOST_CHARACTERS = 4_000_000;
const QUOTED_CHARACTERS = 1000;

export async function readPdf(bytes: Buffer, options: ReadOptions): Promise<DocumentReading> {
  const reading = await withPdf(bytes, (pdf) => readPages(pdf, options));
  return reading === 'locked' ? { kind: 'unreadable', note: `${LOCKED} ${UNLOCK}` } : reading;
}

function readPages(pdf: Pdf, options: ReadOptions): DocumentReading {
  const { pageCount } = pdf;
  const pages: DocumentPage[] = [];
  const stamps: string[] = [];
  const tablesByPage = new Map<number, TableShape[]>();
  const read = (number: number) => {
    const page = pdf.withPage(number, readPage) ?? DAMAGED;
    tablesByPage.set(number, page.tables);
    return page;
  };
  const tablesOn = (number: number) => tablesByPage.get(number) ?? read(number).tables;
  let room = options.maxCharacters ?? MOST_CHARACTERS;
  for (let number = 1; number <= pageCount; number++) {
    if (!isWithin(options.pages, number)) continue;
    if (room < 0) {
      const note = `This PDF is too long to read or search at once, so pages from ${number} on were not read. Pass pages: "${number}-" for them.`;
      return { kind: 'paged', unit: 'page', pageCount, pages, note };
    }
    const { text, hiddenText, additions, cautions } = read(number);
    if (lacksColumns(number, tablesOn)) cautions.add('continued');
    if (cautions.has('scanned') && additions.length === 0) stamps.push(text);
    const markdown = [
      `## Page ${number}`,
      // A line of the page must not pass for the heading of another.
      text.replace(/^(?=#+ )/gm, '\\'),
      cautions.has('scanned') && '[No text: scanned, a picture or blank]',
      hiddenText && `[Hidden text, which the page does not show: ${hiddenText}]`,
      ...additions,
    ]
      .filter(Boolean)
      .join('\n\n');
    pages.push({ number, markdown, cautions: Array.from(cautions, (caution) => CAUTIONS[caution]) });
    room -= markdown.length;
  }
  if (stamps.length === pageCount) return { kind: 'unreadable', note: allScanned(stamps), pageCount };
  return { kind: 'paged', unit: 'page', pageCount, pages, note: null };
}

function allScanned(stamps: string[]): string {
  const pages = stamps.length === 1 ? 'its one page is a picture' : `its ${stamps.length} pages are pictures`;
  const why = `This PDF has next to no text: ${pages} (scanned) or blank. Pass asImages to look.`;
  // Stamps that differ only in a page number are quoted once.
  const kinds = Map.groupBy(stamps, (stamp) => stamp.replace(/\d+/g, '0'));
  const typed = Array.from(kinds.values(), ([first]) => first)
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim();
  return typed ? `${why} The text that it has begins "${typed.slice(0, QUOTED_CHARACTERS)}".` : why;
}

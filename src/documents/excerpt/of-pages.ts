import { Failure } from '../../core/failure.ts';
import { counted, joinNotes } from '../../core/notes.ts';
import { cautionsOf, isWithin, numberList } from '../pages.ts';
import type { DocumentPage, PagedReading, Span } from '../types.ts';
import { finderOf } from './find.ts';
import { fill, type Excerpt } from './pieces.ts';
import { parsePages, type DocumentRequest, type Position } from './request.ts';

export function refuseMissingPages(spans: Span[] | undefined, pageCount: number, unit: string): void {
  if (!spans || spans.some(({ first }) => first <= pageCount)) return;
  throw new Failure(
    'bad_input',
    `The document has only ${counted(pageCount, unit)}.`,
    `Pass pages from 1 to ${pageCount}.`,
  );
}

/** The pages that `pages` and `find` leave, and what to say about the search. */
export function choosePages(
  reading: PagedReading,
  { pages, find }: DocumentRequest,
): { chosen: DocumentPage[]; remark: string | null } {
  const spans = parsePages(pages);
  refuseMissingPages(spans, reading.pageCount, reading.unit);
  const searched = reading.pages.filter(({ number }) => isWithin(spans, number));
  if (!find) return { chosen: searched, remark: null };

  const finder = finderOf(find);
  const holds = ({ markdown }: DocumentPage) => finder.test(markdown.replace(/^## \w+ \d+/, ''));
  const chosen = searched.filter(holds);
  // A page that is not found may only be one that could not be read.
  const doubts =
    reading.unit === 'page'
      ? cautionsOf(
          reading.unit,
          searched.filter((page) => !holds(page)),
        )
      : [];
  const remark = joinNotes(
    `The text is on ${chosen.length} of ${counted(searched.length, reading.unit)}${chosen.length > 0 ? `: ${numberList(chosen.map(({ number }) => number))}` : ''}.`,
    doubts.length > 0 && 'It may also be on these.',
    ...doubts,
  );
  return { chosen, remark };
}

export function excerptOfPages(
  reading: PagedReading,
  request: DocumentRequest,
  position: Position | undefined,
  size: number,
): Excerpt {
  const { chosen, remark } = choosePages(reading, request);
  const pieces = chosen
    .map(({ number, markdown }, at) => ({
      index: number,
      text: at + 1 < chosen.length ? `${markdown}\n\n` : markdown,
    }))
    .filter(({ index }) => index >= (position?.piece ?? 0));
  const { content, next, shown } = fill(pieces, position, size);
  const note = joinNotes(
    remark,
    reading.note,
    ...cautionsOf(
      reading.unit,
      chosen.filter(({ number }) => shown.includes(number)),
    ),
    next &&
      !position &&
      `This part ends at ${reading.unit} ${shown.at(-1)} of ${reading.pageCount}. pages or find goes straight to others.`,
  );
  return { content, next, note };
}

import { INVISIBLE_START, RED_MARK } from './colors.ts';
import { rowAt, rowCount } from './excel/rows.ts';
import type { PagedReading, TextReading, WorkbookReading } from './types.ts';

/** A reading's own words, without the row numbers, page headings and tags that a search must not find. */
export function plainTextOf(
  reading: TextReading | PagedReading | WorkbookReading,
  maxCharacters: number,
): string {
  let text = '';
  for (const line of linesOf(reading)) {
    if (text.length >= maxCharacters) break;
    text += `${line.slice(0, maxCharacters)}\n`;
  }
  return text
    .slice(0, maxCharacters)
    .replaceAll('<br>', ' ')
    .replaceAll(RED_MARK, '')
    .replaceAll(INVISIBLE_START, '[')
    .replace(/<\/?(?:su[bp]|u|mark|strong|em|del)>/g, '')
    .trim();
}

function* linesOf(reading: TextReading | PagedReading | WorkbookReading): Generator<string> {
  if (reading.kind === 'text') yield reading.markdown;
  else if (reading.kind === 'paged')
    yield* reading.pages.map(({ markdown }) => markdown.replace(/^## \w+ \d+:?/, '').trim());
  else {
    for (const { name, rows, blocks } of reading.sheets) {
      yield name;
      for (let at = 0; at < rowCount(rows); at++) yield rowAt(rows, at).replace(/^[^\t]*\t+/, '');
      yield* blocks;
    }
  }
}

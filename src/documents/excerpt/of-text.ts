import { counted, joinNotes } from '../../core/notes.ts';
import type { TextReading } from '../types.ts';
import { finderOf } from './find.ts';
import { fill, type Excerpt, type Piece } from './pieces.ts';
import type { DocumentRequest, Position } from './request.ts';

const LONGEST_HEADER = 2000;
/** A header row is the first with several fields among these. A title can stand above it. */
const ROWS_SEARCHED_FOR_HEADER = 10;
/** Enough for a clause, and too few for a match in a document's title to bury the others. */
const LINES_UNDER_HEADING = 20;
/** Many documents have a bold line, perhaps numbered, where others have a heading. */
const HEADING = /^(?:#{1,6} |(?:\d[\d.\\]{0,12} )?\*\*[^*]{1,100}\*\*$)/;

/** Without `find`, the parts join into the whole text, so a header row is repeated in the note. */
export function excerptOfText(
  reading: TextReading,
  { find }: DocumentRequest,
  position: Position | undefined,
  size: number,
): Excerpt {
  const { markdown, isDelimited, note } = reading;
  if (!find) {
    const { content, next } = fill([{ index: 0, text: markdown }], position, size);
    const header =
      position && (isDelimited ? delimitedHeader(markdown)?.text : tableHeaderAt(markdown, position.start));
    const remark =
      header && `This part goes on under the header row: ${header.trim().slice(0, LONGEST_HEADER)}`;
    return {
      content,
      next,
      note: joinNotes(note, next && !position && 'find goes straight to the lines that hold a text.', remark),
    };
  }

  const finder = finderOf(find);
  const holds = ({ text }: Piece) => finder.test(text);
  const pieces = () => (isDelimited ? delimitedRows(markdown) : markdownLines(markdown));
  const count = pieces().reduce((sum, piece) => sum + Number(holds(piece)), 0);
  const matches = isDelimited ? pieces().filter(holds) : withLinesUnderHeadings(pieces(), holds);
  const { content, next } = fill(
    matches.filter(({ index }) => index >= (position?.piece ?? 0)),
    position,
    size,
  );
  return {
    content,
    next,
    note: joinNotes(
      `The text is in ${counted(count, isDelimited ? 'row' : 'line')}.`,
      count === 0 && 'find matches letter for letter: try one word, or the start of one.',
      !isDelimited &&
        pieces().some((line) => isHeading(line) && holds(line)) &&
        `A heading that holds it comes with up to ${LINES_UNDER_HEADING} of the lines under it.`,
      note,
    ),
  };
}

const isHeading = ({ text }: Piece): boolean => HEADING.test(text.trimEnd());

/** Whoever looks for "Termination" wants the clause, which may never use the word. */
function* withLinesUnderHeadings(lines: Iterable<Piece>, holds: (line: Piece) => boolean): Generator<Piece> {
  let owed = 0;
  for (const line of lines) {
    const isMatch = holds(line);
    // A heading that comes straight after the one that matched is the first of its parts.
    const endsSection = isHeading(line) && owed < LINES_UNDER_HEADING;
    if (endsSection) owed = 0;
    if (isMatch || owed > 0) yield line;
    owed = isMatch && isHeading(line) ? LINES_UNDER_HEADING : owed - 1;
  }
}

/** A line end between the quotation marks of a field does not end its row. */
function* records(text: string): Generator<Piece> {
  let index = 0;
  for (const { 0: found, index: at } of text.matchAll(
    /(?<![^,;\t|\r\n])"[^"]*(?:""[^"]*){0,999}"|\r\n?|\n/g,
  )) {
    if (found.startsWith('"')) continue;
    yield { index, text: `${text.slice(index, at)}\n` };
    index = at + found.length;
  }
  if (index < text.length) yield { index, text: `${text.slice(index)}\n` };
}

function delimitedHeader(text: string): Piece | undefined {
  const top = records(text).take(ROWS_SEARCHED_FOR_HEADER).toArray();
  const widths = top.map(
    (row) =>
      row.text
        .slice(0, LONGEST_HEADER)
        .replace(/"[^"]*"/g, 'x')
        .split(/[,;\t|]/)
        .filter((field) => field.trim()).length,
  );
  return top[widths.findIndex((width) => width > Math.max(...widths) / 2)];
}

function delimitedRows(text: string): IteratorObject<Piece> {
  const header = delimitedHeader(text);
  if (!header || header.text.length > LONGEST_HEADER) return records(text);
  return records(text).map((row) =>
    row.index < header.index ? row : { ...row, lead: header.text, isInLead: row.index === header.index },
  );
}

/** Each line, under the heading and the header row that it has in the document. */
function* markdownLines(markdown: string): Generator<Piece> {
  let [heading, header] = ['', ''];
  for (const { 0: line, 1: rule, index } of markdown.matchAll(/^.+(\n\|(?: --- \|)+$)?/gm)) {
    const isMarked = /^#{1,6} /.test(line) && line.length < LONGEST_HEADER;
    if (isMarked) heading = `${line}\n\n`;
    if (rule && line.length < LONGEST_HEADER) header = `${line}\n`;
    else if (rule || !line.startsWith('| ')) header = '';
    yield {
      index,
      text: `${line}\n`,
      lead: heading + header,
      isInLead: isMarked || Boolean(rule && header),
    };
  }
}

function tableHeaderAt(markdown: string, at: number): string | undefined {
  const blockStart = markdown.lastIndexOf('\n\n', at - 1);
  const block = markdown.slice(blockStart < 0 ? 0 : blockStart + 2, at);
  return /^(\| .*)\n\| --- \|/.exec(block)?.[1];
}

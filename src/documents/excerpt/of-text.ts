import { counted, joinNotes } from '../../core/notes.ts';
import type { TextReading } from '../types.ts';
import { finderOf } from './find.ts';
import { fill, type Excerpt, type Piece } from './pieces.ts';
import type { DocumentRequest, Position } from './request.ts';

const LONGEST_HEADER = 2000;
/** A header row is the first with several fields among these. A title can stand above it. */
const ROWS_SEARCHED_FOR_HEADER = 10;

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
  const matches = () =>
    (isDelimited ? delimitedRows(markdown) : markdownLines(markdown)).filter(({ text }) => finder.test(text));
  const count = matches().reduce((sum) => sum + 1, 0);
  const { content, next } = fill(
    matches().filter(({ index }) => index >= (position?.piece ?? 0)),
    position,
    size,
  );
  return {
    content,
    next,
    note: joinNotes(`The text is in ${counted(count, isDelimited ? 'row' : 'line')}.`, note),
  };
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
    const isHeading = /^#{1,6} /.test(line) && line.length < LONGEST_HEADER;
    if (isHeading) heading = `${line}\n\n`;
    if (rule && line.length < LONGEST_HEADER) header = `${line}\n`;
    else if (rule || !line.startsWith('| ')) header = '';
    yield {
      index,
      text: `${line}\n`,
      lead: heading + header,
      isInLead: isHeading || Boolean(rule && header),
    };
  }
}

function tableHeaderAt(markdown: string, at: number): string | undefined {
  const blockStart = markdown.lastIndexOf('\n\n', at - 1);
  const block = markdown.slice(blockStart < 0 ? 0 : blockStart + 2, at);
  return /^(\| .*)\n\| --- \|/.exec(block)?.[1];
}

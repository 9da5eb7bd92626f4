import { escapeFor, escapeLineStart } from '../page/markdown-escape.ts';
import { inlineMarkdown } from '../page/markdown-inline.ts';
import type { Inline, Mark, TextRun } from '../page/model.ts';

/** A paragraph's content, parted by its line breaks. Documents are written by the code that writes pages. */
export type Lines = Inline[][];

export const run = (text: string, marks: readonly Mark[] = [], href: string | null = null): TextRun => ({
  kind: 'text',
  text,
  marks,
  href,
});

/** Null stands for a line break. */
export function linesFrom(pieces: (Inline | null)[]): Lines {
  const lines: Lines = [[]];
  for (const piece of pieces) {
    if (piece) lines.at(-1)!.push(piece);
    else lines.push([]);
  }
  return lines;
}

export const paragraph = (lines: Lines): string => inlineMarkdown(lines).map(escapeLineStart).join('\n');

export const plainParagraph = (words: string): string =>
  paragraph(words.split('\n').map((line) => [run(line)]));

export const heading = (level: number, lines: Lines): string =>
  `${'#'.repeat(level)} ${inlineMarkdown(lines).join(' ')}`;

/** Text for a table cell. */
export const escaped = (words: string): string =>
  /^[a-z\d .,:/%-]*$/i.test(words) ? words : escapeFor(words, false)(words);

/** Parts a run at the line breaks in its text. */
export const withLineBreaks = <Run extends TextRun>(whole: Run): (Run | null)[] =>
  whole.text
    .split('\n')
    .flatMap((text) => [null, { ...whole, text }])
    .slice(1);

export const inlineText = (pieces: (Inline | null)[]): string => inlineMarkdown(linesFrom(pieces)).join('\n');

/** A comment after its author's name. Excel's notes often start with the name already. */
export function signed(author: string | undefined, markdown: string): string {
  const name = escaped(author?.trim() ?? '');
  return name && !markdown.startsWith(`${name}:`) ? `${name}: ${markdown}` : markdown;
}

/** Nothing, if there is nothing to put under the heading. */
export const section = (title: string, blocks: string[]): string[] =>
  blocks.length > 0 ? [title, ...blocks] : [];

export const joinBlocks = (blocks: string[]): string => blocks.filter(Boolean).join('\n\n');

export const pictureMarker = (description: string | undefined): string => {
  const words = description?.replace(/[\s[\]<>]+/g, ' ').trim();
  return words ? `[Picture: ${words}]` : '[Picture]';
};

/** In a wider table a short row is left short: one row across all of Excel's columns must not swell every other. */
export const WIDEST_FILLED = 64;

export const tableCell = (markdown = ''): string =>
  /[|\r\n\t]/.test(markdown)
    ? markdown
        .replaceAll('|', '\\|')
        .replaceAll('\t', ' ')
        .replace(/[\r\n]+/g, '<br>')
    : markdown;

/** Columns are not padded, since padding costs a model tokens. */
export const tableRow = (cells: string[]): string => `| ${cells.join(' | ')} |`;

export const tableHeader = (cells: string[]): string =>
  `${tableRow(cells)}\n|${' --- |'.repeat(cells.length)}`;

/** The first row is the header. */
export function markdownTable(rows: string[][]): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  if (width === 0) return '';
  const cellsOf = (row: string[], length: number) =>
    Array.from({ length }, (_, column) => tableCell(row[column]));
  const body = rows
    .slice(1)
    .map((row) => tableRow(cellsOf(row, width <= WIDEST_FILLED ? width : row.length)));
  return [tableHeader(cellsOf(rows[0]!, width)), ...body].join('\n');
}

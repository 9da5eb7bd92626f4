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
export const escaped = (words: string): string => escapeFor(words, false)(words);

/** Nothing, if there is nothing to put under the heading. */
export const section = (title: string, blocks: string[]): string[] =>
  blocks.length > 0 ? [title, ...blocks] : [];

export const joinBlocks = (blocks: string[]): string => blocks.filter(Boolean).join('\n\n');

export const pictureMarker = (description: string | undefined): string => {
  const words = description?.replace(/[\s[\]<>]+/g, ' ').trim();
  return words ? `[Picture: ${words}]` : '[Picture]';
};

/** In a wider table a short row is left short: one row across all of Excel's columns must not swell every other. */
const WIDEST_FILLED = 64;

/** The first row is the header. Columns are not padded, since padding costs a model tokens. */
export function markdownTable(rows: string[][]): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  if (width === 0) return '';
  const cell = (content = '') => content.replaceAll('|', '\\|').replace(/[\r\n]+/g, '<br>');
  const line = (row: string[], at: number) => {
    const length = at === 0 || width <= WIDEST_FILLED ? width : row.length;
    return `| ${Array.from({ length }, (_, column) => cell(row[column])).join(' | ')} |`;
  };
  return rows
    .map(line)
    .toSpliced(1, 0, `|${' --- |'.repeat(width)}`)
    .join('\n');
}

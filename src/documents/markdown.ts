import type { PhrasingContent, RootContent } from 'mdast';
import { gfmToMarkdown } from 'mdast-util-gfm';
import { toMarkdown } from 'mdast-util-to-markdown';

export const text = (value: string): PhrasingContent => ({ type: 'text', value });

/** Markdown that is already written, which is passed through unescaped. */
export const verbatim = (value: string) => ({ type: 'html', value }) as const;

export const paragraph = (words: string): RootContent => ({ type: 'paragraph', children: [text(words)] });

/** Nothing, if there is nothing to put under the heading. */
export const section = (heading: string, blocks: RootContent[]): RootContent[] =>
  blocks.length > 0 ? [verbatim(heading), ...blocks] : [];

export const pictureMarker = (description: string | undefined): PhrasingContent => {
  const words = description?.replace(/[\s[\]<>]+/g, ' ').trim();
  return verbatim(words ? `[Picture: ${words}]` : '[Picture]');
};

const extensions = [gfmToMarkdown()];

/** A block at a time: the serialiser slows down with the number of siblings. */
export const writeMarkdown = (blocks: RootContent[]): string =>
  blocks
    .map((block) => toMarkdown({ type: 'root', children: [block] }, { bullet: '-', extensions }).trimEnd())
    .filter(Boolean)
    .join('\n\n');

/** The first row is the header. Columns are not padded, since padding costs a model tokens. */
export function markdownTable(rows: string[][]): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  if (width === 0) return '';
  const cell = (content = '') => content.replaceAll('|', '\\|').replace(/\\?[\r\n]+/g, '<br>');
  const line = (row: string[]) =>
    `| ${Array.from({ length: width }, (_, at) => cell(row[at])).join(' | ')} |`;
  return rows
    .map(line)
    .toSpliced(1, 0, `|${' --- |'.repeat(width)}`)
    .join('\n');
}

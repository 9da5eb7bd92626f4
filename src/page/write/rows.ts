import type { Element } from 'domhandler';
import { findOne } from 'domutils';
import type { MarkdownIt } from 'markdown-it';
import { readBlocks } from '../blocks.ts';
import { isNamed, parseHtml } from '../html.ts';
import { toMarkdown } from '../markdown.ts';
import type { Paragraph } from '../model.ts';
import type { Editor } from './changes.ts';
import { element, lineage } from './elements.ts';
import { fold, type Match } from './find.ts';
import { blocksFrom } from './body.ts';
import { cellsOf } from './markdown-input.ts';
import { textOf, wordsIn } from './words.ts';

/** A whole row of a table. Its `text` is its line of Markdown, and its `paragraph` the first in it. */
export interface RowMatch extends Match {
  row: Element;
  cells: { cell: Element; paragraphs: Paragraph[] }[];
}

export const rowAround = (node: Element): Element | undefined =>
  lineage(node).find(({ name }) => name === 'tr');

const cellsIn = (row: Element): Element[] => row.children.filter((child) => isNamed(child, /^td$/));

/** The lines of `source`, if each is a row such as `| a | b |`. With a rule under the first, they are a table. */
export function rowLines(source: string): string[] | undefined {
  const lines = source
    .trim()
    .split(/\r?\n/)
    .map((line) => line.trim());
  const isRule = (line: string) => !/[^-|:\s]/.test(line) && line.includes('-');
  return lines.every((line) => /^\|.*\|$/.test(line) && !isRule(line)) ? lines : undefined;
}

/** The Markdown of each cell of `line`. */
export const sourcesIn = (line: string): string[] =>
  cellsOf(line).map((cell) => cell.trim().replaceAll('\\|', '|'));

/** The rows that read as `find` does, whatever their styles. */
export function findRows(paragraphs: Paragraph[], find: string, markdown: MarkdownIt): RowMatch[] {
  if (rowLines(find)?.length !== 1) return [];
  const reading = (line: string) =>
    sourcesIn(line)
      .map((source) => fold(textOf(wordsIn(parseHtml(markdown.renderInline(source)).children))))
      .join('\n');
  const wanted = reading(find);
  const rows = Map.groupBy(paragraphs, ({ container }) => rowAround(container));
  return [...rows].flatMap(([row, inside]) => {
    const [text = ''] = row ? toMarkdown(readBlocks([element('table', {}, [row])])).split('\n') : [];
    if (!row || reading(text) !== wanted) return [];
    const cells = cellsIn(row).map((cell) => ({
      cell,
      paragraphs: inside.filter(({ container }) => lineage(container).includes(cell)),
    }));
    return { paragraph: inside[0]!, text, start: 0, end: text.length, found: find, row, cells };
  });
}

/** A cell that holds the Markdown `source`. */
export function cellFrom(source: string, attributes: Record<string, string>, editor: Editor): Element {
  const table = blocksFrom(`| ${source.replaceAll('|', '\\|')} |\n| --- |`, editor);
  const nodes = findOne(({ name }) => name === 'td', table)!.children;
  return element('td', attributes, nodes.length > 0 ? nodes : [element('br')]);
}

export function rowLike(row: Element, line: string, editor: Editor): Element {
  const sources = sourcesIn(line);
  const models = cellsIn(row);
  const cells = Array.from({ length: Math.max(sources.length, models.length) }, (_, index) => {
    // The neighbour may be the shaded header.
    const style = models[index]?.attribs.style?.replace(/background-color:[^;]*;?/, '');
    return cellFrom(sources[index] ?? '', style ? { style } : {}, editor);
  });
  return element('tr', {}, cells);
}

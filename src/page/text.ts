import { mathsWords, toLatex } from './maths.ts';
import type { Block, InlineObject, Paragraph } from './model.ts';
import { oneLine } from './paragraph.ts';
import { checkBox, tagLabel } from './tags.ts';

/** What stands in text for something that is not text. */
export function marker(inline: InlineObject): string {
  const labelled = (label: string, detail: string) => (detail ? `[${label}: ${detail}]` : `[${label}]`);
  switch (inline.kind) {
    case 'picture':
      return labelled('image', inline.alt);
    case 'file':
      return labelled('attachment', inline.name);
    case 'embed':
      return labelled('embedded content', inline.url);
    case 'maths':
      return `$${toLatex(inline.element)}$`;
    case 'handwriting':
      return '[handwriting]';
    case 'unexported':
      return '[content that OneNote could not export]';
  }
}

function linesOf({ role, lines }: Paragraph, show: (inline: InlineObject) => string): string[] {
  const shown = lines.map((line) =>
    line.map((inline) => (inline.kind === 'text' ? inline.text : ` ${show(inline)} `)).join(''),
  );
  return role === 'code'
    ? shown.map((line) => line.replaceAll('\u00A0', ' ').trimEnd())
    : shown.map(oneLine).filter(Boolean);
}

/** The author's own words, line by line, with no markers. Code keeps its indentation. */
export const typedLines = (paragraph: Paragraph): string[] =>
  linesOf(paragraph, (inline) => (inline.kind === 'maths' ? mathsWords(inline.element) : ''));

/** Puts `prefix` before the first line, and indents the others to match. */
export const hanging = (prefix: string, text: string): string =>
  prefix + text.replace(/\n(?=[^\n])/g, `\n${' '.repeat(prefix.length)}`);

/** Plain text: a paragraph a line, a table row a line with tabs between its cells. */
export function toText(blocks: Block[]): string {
  const lines = blocks.map(blockText).filter((text, index, all) => text || all[index - 1]);
  if (lines.at(-1) === '') lines.pop();
  return lines.join('\n');
}

function blockText(block: Block): string {
  switch (block.kind) {
    case 'gap':
      return '';
    case 'paragraph':
      return checkBox(block.tags) + linesOf(block, marker).join('\n') + tagLabel(block.tags);
    case 'list':
      return block.items
        .flatMap((item) => {
          const text = toText(item.blocks);
          return text ? hanging(item.marker, text) : [];
        })
        .join('\n');
    case 'table':
      return block.rows.map((row) => row.map((cell) => cellText(cell.blocks)).join('\t')).join('\n');
  }
}

const cellText = (blocks: Block[]) => toText(blocks).split('\n').map(oneLine).filter(Boolean).join('; ');

import { mathsWords, toLatex } from './maths.ts';
import type { Block, Inline, InlineObject, Mark, Paragraph, TextRun } from './model.ts';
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

const has = (inline: Inline | undefined, mark: Mark) =>
  inline?.kind === 'text' && inline.marks.includes(mark);

/** Keeps a raised or lowered number apart from the number before it: 10^6 is not 106. */
function scriptSign(run: TextRun, before: Inline | undefined): string {
  if (before?.kind !== 'text' || !/\d$/.test(before.text) || !/^[-−+]?\d/.test(run.text)) return '';
  if (has(run, 'sup') && !has(before, 'sup')) return '^';
  return has(run, 'sub') && !has(before, 'sub') ? '_' : '';
}

/** Without a mark, what the author crossed out would read as if it still held. */
const withStrikes = (line: Inline[]): Inline[] =>
  line.map((run, at) => {
    if (run.kind !== 'text' || !has(run, 'strike')) return run;
    const opened = has(line[at - 1], 'strike') ? run.text : run.text.replace(/^\s*/, '$&~~');
    const end = opened.trimEnd().length;
    const text = has(line[at + 1], 'strike') ? opened : `${opened.slice(0, end)}~~${opened.slice(end)}`;
    return { ...run, text: text.replace('~~~~', '') };
  });

function linesOf({ role, lines }: Paragraph, show: (inline: InlineObject) => string): string[] {
  const shown = lines.map((line) =>
    line
      .map((inline, at) =>
        inline.kind === 'text' ? scriptSign(inline, line[at - 1]) + inline.text : ` ${show(inline)} `,
      )
      .join(''),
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
      return (
        checkBox(block.tags) +
        linesOf({ ...block, lines: block.lines.map(withStrikes) }, marker).join('\n') +
        tagLabel(block.tags)
      );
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

/** A table within a cell parts its own cells with bars, which show the empty ones too. */
const cellText = (blocks: Block[]) =>
  toText(blocks).replaceAll('\t', ' | ').split('\n').map(oneLine).filter(Boolean).join('; ');

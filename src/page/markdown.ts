import { RULE } from './text-style.ts';
import { escapeLineStart, fenceFor } from './markdown-escape.ts';
import { CELL_ITEM } from './list-markers.ts';
import { inlineMarkdown } from './markdown-inline.ts';
import { paragraphsOf, type Block, type Cell, type List, type Paragraph, type Table } from './model.ts';
import { codeLabel } from './paragraph.ts';
import { checkBox, tagLabel } from './tags.ts';
import { hanging, typedLines } from './text.ts';
import { isDisplayMaths } from './typed-maths.ts';

/** Finished Markdown for one or more blocks, and what kind it is, which decides the space around it. */
interface Chunk {
  kind: 'task' | 'list' | 'other';
  text: string;
}

const isCode = (block: Block | undefined): block is Paragraph & { role: 'code' } =>
  block?.kind === 'paragraph' && block.role === 'code';

function isQuoted(block: Block): boolean {
  if (block.kind === 'paragraph') return block.quoted;
  const paragraphs = block.kind === 'list' ? paragraphsOf([block]) : [];
  return paragraphs.length > 0 && paragraphs.every((paragraph) => paragraph.quoted);
}

export const toMarkdown = (blocks: Block[]): string => write(blocks, { inQuote: false, inItem: false });

interface Context {
  inQuote: boolean;
  inItem: boolean;
}

function write(blocks: Block[], context: Context): string {
  const parts: string[] = [];
  let previous: Chunk | undefined;
  let afterGap = false;
  for (let start = 0, end = 1; start < blocks.length; start = end++) {
    const block = blocks[start]!;
    let chunk: Chunk;
    if (block.kind === 'gap') {
      afterGap = true;
      continue;
    } else if (!context.inQuote && isQuoted(block)) {
      while (end < blocks.length && isQuoted(blocks[end]!)) end++;
      const quoted = write(blocks.slice(start, end), { inQuote: true, inItem: false });
      chunk = { kind: 'other', text: quoted.split('\n').map(quotedLine).join('\n') };
    } else if (isCode(block)) {
      end = listingEnd(blocks, start, block);
      chunk = { kind: 'other', text: listing(blocks.slice(start, end), block) };
    } else if (block.kind === 'paragraph') {
      chunk = paragraphChunk(block, context.inItem && !previous);
    } else if (block.kind === 'list') {
      chunk = { kind: 'list', text: list(block, context) };
    } else {
      chunk = { kind: 'other', text: table(block) };
    }
    if (!chunk.text) continue;
    if (previous) parts.push(isTight(previous, chunk, context, afterGap) ? '\n' : '\n\n');
    parts.push(chunk.text);
    previous = chunk;
    afterGap = false;
  }
  return parts.join('');
}

const quotedLine = (line: string) => (line ? `> ${line}` : '>');

function isTight(previous: Chunk, next: Chunk, { inItem }: Context, afterGap: boolean): boolean {
  if (previous.kind === 'task' && next.kind === 'task') return !afterGap;
  // Only a list that starts with a bullet or at its first number can follow a paragraph directly.
  return (
    inItem && next.kind !== 'other' && /^(?:-|[1aAiI]\.) /.test(next.text) && !previous.text.startsWith('|')
  );
}

/** Typed brackets must not pass for a check box. */
const withBox = (box: string, text: string) => (box ? box + text : text.replace(/^(?=\[[ xX]\] )/, '\\'));

/** Nor a typed letter for the start of a lettered list. */
const escapeFirstLetter = (line: string) => line.replace(/^([aAiI])\. /, '$1\\. ');

const isPlain = ({ lines }: Paragraph) =>
  lines.flat().every((inline) => inline.kind === 'text' && !inline.href && inline.marks.length === 0);

function paragraphChunk(paragraph: Paragraph, startsItem: boolean): Chunk {
  const lines = inlineMarkdown(paragraph.lines);
  const box = checkBox(paragraph.tags);
  const label = tagLabel(paragraph.tags);
  if (paragraph.role === 'heading') {
    const text = lines.join('<br>').replace(/(?<=^| )(?=#+$)/, '\\');
    return {
      kind: 'other',
      text: `${'#'.repeat(paragraph.level)} ${withBox(box, text)}${label}`,
    };
  }
  if (lines.length === 1 && lines[0] === RULE && !startsItem && !box && !label)
    return { kind: 'other', text: '---' };
  if (lines.length > 1 && !box && !label && isPlain(paragraph) && isDisplayMaths(typedLines(paragraph)))
    return { kind: 'other', text: typedLines(paragraph).join('\n') };
  const text = box + lines.map(escapeLineStart).map(escapeFirstLetter).join('\n') + label;
  return box && !startsItem ? { kind: 'task', text: hanging('- ', text) } : { kind: 'other', text };
}

/** Lines of code form one listing, also across blank lines. */
function listingEnd(blocks: Block[], start: number, first: Paragraph): number {
  const id = codeLabel(first)?.id;
  let end = start + 1;
  for (let index = end; index < blocks.length; index++) {
    const block = blocks[index]!;
    if (block.kind === 'gap') continue;
    if (!isCode(block) || (codeLabel(block)?.id ?? id) !== id) break;
    end = index + 1;
  }
  return end;
}

function listing(blocks: Block[], first: Paragraph): string {
  const code = blocks
    .flatMap((block) =>
      block.kind === 'gap' ? Array<string>(block.lines).fill('') : typedLines(block as Paragraph),
    )
    .join('\n');
  const fence = fenceFor(code, 3);
  return `${fence}${codeLabel(first)?.language ?? ''}\n${code}\n${fence}`;
}

function list({ items }: List, context: Context): string {
  return items
    .flatMap((item) => {
      const text = write(item.blocks, { ...context, inItem: true });
      return text ? hanging(item.marker, text) : [];
    })
    .join('\n');
}

const DELIMITERS = { center: ':---:', right: '---:', left: '---' };

/** Graph marks no header, and Markdown needs one: the first row serves. */
function table({ rows }: Table): string {
  const [header, ...body] = rows;
  if (!header) return '';
  const columns = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const headerCells = Array.from(
    { length: columns },
    (_, index): Cell => header[index] ?? { align: null, blocks: [] },
  );
  const cellText = (cell: Cell) =>
    cellLines(cell.blocks, 0, hasLines(cell)).join('<br>').replaceAll('|', '\\|');
  return [
    headerCells.map(cellText),
    headerCells.map((cell) => DELIMITERS[cell.align ?? 'left']),
    ...body.map((row) => row.map(cellText)),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

/** Only among several lines could a typed dash or number pass for a list. */
const hasLines = ({ blocks }: Cell) => paragraphsOf(blocks).flatMap(({ lines }) => lines).length > 1;

/** A cell has one line of Markdown, so its lists and inner tables are spelled out as text. */
function cellLines(blocks: Block[], depth = 0, escapesMarkers = false): string[] {
  return blocks.flatMap((block) => {
    switch (block.kind) {
      case 'gap':
        return [];
      case 'paragraph': {
        const lines = inlineMarkdown(block.lines).map((line, index) =>
          withBox(
            index === 0 ? checkBox(block.tags) : '',
            escapesMarkers && CELL_ITEM.test(line) ? escapeLineStart(line) : line,
          ),
        );
        return lines.join('<br>') + tagLabel(block.tags);
      }
      case 'list':
        return block.items.flatMap((item) => {
          const [first, ...rest] = cellLines(item.blocks, depth + 1, escapesMarkers);
          return first ? ['  '.repeat(depth) + item.marker + first, ...rest] : [];
        });
      case 'table':
        return block.rows.map((row) => row.map((cell) => cellLines(cell.blocks).join('; ')).join(' | '));
    }
  });
}

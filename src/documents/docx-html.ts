import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import { lookInside, PLAIN, type TextStyle } from '../page/text-style.ts';
import type { Inline } from '../page/model.ts';
import { hanging } from '../page/text.ts';
import { heading, joinBlocks, linesFrom, markdownTable, paragraph, pictureMarker, run } from './markdown.ts';
import { children } from './xml.ts';

/** Word's own limit is 63. */
const MAX_COLUMN_SPAN = 64;
const NOTE_ID = /^#?(footnote|endnote|comment)-(-?\d+)$/;

/** Reads the few elements that mammoth writes. */
export const htmlToMarkdown = (html: string): string => joinBlocks(blocks(parseDocument(html).children));

const linesOf = (nodes: ChildNode[]) => linesFrom(nodes.flatMap((node) => inline(node, PLAIN)));

function blocks(nodes: ChildNode[]): string[] {
  const written: string[] = [];
  let loose: ChildNode[] = [];
  const endParagraph = () => {
    if (loose.length > 0) written.push(paragraph(linesOf(loose)));
    loose = [];
  };
  for (const node of nodes) {
    const markdown = isTag(node) ? block(node) : undefined;
    if (markdown === undefined) loose.push(node);
    else {
      endParagraph();
      written.push(markdown);
    }
  }
  endParagraph();
  return written.filter(Boolean);
}

/** Undefined for what belongs inside a paragraph. */
function block(element: Element): string | undefined {
  const { name } = element;
  if (/^h[1-6]$/.test(name)) return heading(Number(name[1]), linesOf(element.children));
  if (name === 'p') return joinBlocks(blocks(element.children));
  if (name === 'blockquote') return joinBlocks(blocks(element.children)).replace(/^/gm, '> ');
  if (name === 'table') return table(element);
  if (name === 'dl') return joinBlocks(children(element, 'dt').map((term) => note(term, term.next)));
  if (name !== 'ul' && name !== 'ol') return undefined;

  const items = children(element, 'li');
  if (NOTE_ID.test(items[0]?.attribs.id ?? '')) return joinBlocks(items.map((item) => note(item, item)));
  return items.map(listItem).join('\n');
}

/** A label that Markdown has no list for, such as "(b)" or "2.1", follows a bullet. */
function listItem({ children: content }: Element): string {
  const [label, ...rest] = content;
  const number = label && isTag(label) && label.name === 'data' && /^\d{1,9}[.)] $/.exec(textContent(label));
  return hanging(number ? number[0] : '- ', blocks(number ? rest : content).join('\n'));
}

/** Footnotes, endnotes and comments all become Markdown footnotes. */
function noteLabel(reference = ''): string | undefined {
  const [, kind, number] = NOTE_ID.exec(reference) ?? [];
  return kind && `[^${kind === 'footnote' ? number : `${kind}-${number}`}]`;
}

function note(anchor: Element, body: ChildNode | null): string {
  const label = noteLabel(anchor.attribs.id);
  return label && body && isTag(body) ? `${label}: ${blocks(body.children).join('\n\n    ')}` : '';
}

/** A table within a cell has a line a row. */
function table(element: Element): string {
  const rows = grid(element);
  const isInner = element.parent && isTag(element.parent) && /^t[dh]$/.test(element.parent.name);
  return isInner ? rows.map((row) => row.join(' | ')).join('\n') : markdownTable(rows);
}

/** A merged cell leaves the places that it covers empty, so that the other cells stay under their headings. */
function grid(source: Element): string[][] {
  const rows = children(source).flatMap((child) => (child.name === 'tr' ? child : children(child, 'tr')));
  const cells = rows.map((): string[] => []);
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of children(row)) {
      while (cells[top]?.[left] !== undefined) left++;
      const columns = Math.min(Number(cell.attribs.colspan) || 1, MAX_COLUMN_SPAN);
      for (const covered of cells.slice(top, top + (Number(cell.attribs.rowspan) || 1))) {
        for (let column = left; column < left + columns; column++) covered[column] = '';
      }
      cells[top]![left] = blocks(cell.children).join('\n');
    }
  }
  return cells;
}

function inline(node: ChildNode, look: TextStyle): (Inline | null)[] {
  if (isText(node)) return [run(node.data, look.marks, look.href)];
  if (!isTag(node)) return [];
  const { name, attribs } = node;
  const reference = noteLabel(attribs.href);
  if (reference) return [run(reference)];
  if (/^#(footnote|endnote|comment)-ref-/.test(attribs.href ?? '')) return [];
  switch (name) {
    case 'br':
      return [null];
    case 'img':
      return [run(pictureMarker(attribs.alt), [], look.href)];
    case 'input':
      return [run(attribs.checked === undefined ? '☐' : '☑')];
    case 'math':
      return children(parseDocument(textContent(node), { xmlMode: true })).map((element) => ({
        kind: 'maths',
        element,
      }));
    default: {
      // A link to a bookmark leads nowhere in Markdown.
      const inner = attribs.href?.startsWith('#') ? look : lookInside(node, look);
      return node.children.flatMap((child) => inline(child, inner));
    }
  }
}

import { Element, isTag, isText, type ChildNode } from 'domhandler';
import { shrunk } from '../core/arrays.ts';
import { isHidden, isNamed, pixels, styleOf } from './html.ts';
import { BULLET, markersIn } from './list-markers.ts';
import { textStyleInside, PLAIN, type TextStyle } from './text-style.ts';
import type { Block, Cell, List, ListItem, Table, Tag } from './model.ts';
import { isAllCode, objectIn, PARAGRAPH_ELEMENT, ParagraphBuilder } from './paragraph.ts';
import { tagsOn } from './tags.ts';

export const LIST_ELEMENT = /^[uo]l$/;
export const UNSEEN_ELEMENT = /^(?:head|title|meta|link|script|style)$/;
const BOX_ELEMENT =
  /^(?:div|li|tr|td|th|caption|blockquote|section|article|header|footer|aside|figure|figcaption|dl|dt|dd|hr)$/;

/** Reads a stretch of HTML that stands by itself. */
export const readBlocks = (nodes: ChildNode[]): Block[] => readFlow(nodes, new Element('div', {}), PLAIN, []);

function readFlow(nodes: ChildNode[], container: Element, style: TextStyle, tags: Tag[]): Block[] {
  const flow = new Flow(tags);
  flow.readBox(nodes, container, style);
  joinCodeLines(flow.blocks);
  return shrunk(flow.blocks);
}

/** A sequence of blocks: the inside of an outline, a list item or a cell. */
class Flow {
  readonly blocks: Block[] = [];
  #paragraph = new ParagraphBuilder();
  /** Waiting for the next paragraph: a tag can sit on an element around it, on it, or on a span within. */
  #tags: Tag[];

  constructor(tags: Tag[]) {
    this.#tags = tags;
  }

  readBox(nodes: ChildNode[], container: Element, boxStyle: TextStyle): void {
    const endParagraph = () => {
      const block = this.#paragraph.finish(container, boxStyle, this.#tags);
      this.#paragraph = new ParagraphBuilder();
      if (block.kind === 'paragraph') this.#tags = [];
      if (block.kind === 'paragraph' || block.lines > 0) this.blocks.push(block);
    };

    const read = (node: ChildNode, style: TextStyle): void => {
      if (isText(node)) return this.#paragraph.addText(node, style);
      if (isHidden(node)) return;
      const object = objectIn(node, style.href);
      if (object) {
        const standsAlone = container.name === 'div' && object.kind !== 'handwriting';
        if (standsAlone) endParagraph();
        if (isTag(node)) this.#tags.push(...tagsOn(node));
        this.#paragraph.addObject(node, object);
        if (standsAlone) endParagraph();
        // An `object` or `iframe` that was left open holds what follows it.
        if (isTag(node) && object.kind !== 'maths') for (const child of node.children) read(child, style);
        return;
      }
      if (!isTag(node) || UNSEEN_ELEMENT.test(node.name)) return;
      if (node.name === 'br') return this.#paragraph.addBreak(node);

      const inner = textStyleInside(node, style);
      if (LIST_ELEMENT.test(node.name) || node.name === 'table') {
        endParagraph();
        this.blocks.push(node.name === 'table' ? readTable(node, inner) : readList(node, inner));
      } else if (BOX_ELEMENT.test(node.name) || isParagraphIn(node, container)) {
        endParagraph();
        this.#readBlockElement(node, inner);
      } else {
        this.#tags.push(...tagsOn(node));
        for (const child of node.children) read(child, inner);
      }
    };

    for (const node of nodes) read(node, boxStyle);
    endParagraph();
  }

  #readBlockElement(element: Element, style: TextStyle): void {
    const count = this.blocks.length;
    this.#tags.push(...tagsOn(element));
    this.readBox(element.children, element, style);
    if (this.blocks.length === count && element.name === 'p') this.blocks.push({ kind: 'gap', lines: 1 });
    // The check box of an empty line must not pass to the next.
    this.#tags = [];
  }
}

/** `cite` is OneNote's Citation paragraph, unless it stands within a sentence. */
const isParagraphIn = (element: Element, container: Element) =>
  PARAGRAPH_ELEMENT.test(element.name) &&
  !(element.name === 'cite' && PARAGRAPH_ELEMENT.test(container.name));

/** One line in the code font is a code span; beside another such line it is part of a listing. */
function joinCodeLines(blocks: Block[]): void {
  const shown = blocks.filter((block) => block.kind !== 'gap');
  const code = shown.map((block) => block.kind === 'paragraph' && isAllCode(block));
  for (const [index, block] of shown.entries()) {
    if (block.kind === 'paragraph' && code[index] && (code[index - 1] || code[index + 1]))
      block.role = 'code';
  }
}

function readList(list: Element, style: TextStyle): List {
  const items: ListItem[] = [];
  const markers = markersIn(list);
  for (const node of list.children) {
    if (isHidden(node)) continue;
    if (isNamed(node, /^li$/)) {
      items.push({
        id: node.attribs.id ?? null,
        marker: markers.get(node)!,
        blocks: readFlow(node.children, node, textStyleInside(node, style), [
          ...tagsOn(list),
          ...tagsOn(node),
        ]),
      });
      continue;
    }
    // Blank lines, paragraphs and sublists also come between items, and belong to the one before.
    for (const block of readFlow([node], list, style, [])) {
      if (items.length === 0) items.push({ id: null, marker: BULLET, blocks: [] });
      items.at(-1)!.blocks.push(block);
    }
  }
  return { kind: 'list', id: list.attribs.id ?? null, items: shrunk(items) };
}

function readTable(table: Element, tableStyle: TextStyle): Table {
  const rows: Cell[][] = [];
  const readCell = (node: ChildNode, parent: Element, style: TextStyle): Cell[] => {
    if (isNamed(node, /^t[dh]$/)) {
      return [
        {
          align: alignment(node),
          blocks: isHidden(node)
            ? []
            : readFlow(node.children, node, textStyleInside(node, style), tagsOn(node)),
        },
      ];
    }
    const stray = readFlow([node], parent, style, []).filter((block) => block.kind !== 'gap');
    return stray.length > 0 ? [{ align: null, blocks: stray }] : [];
  };
  const readRows = (parent: Element, style: TextStyle) => {
    for (const node of parent.children) {
      if (isHidden(node)) continue;
      if (isNamed(node, /^t(?:head|body|foot)$/)) {
        readRows(node, textStyleInside(node, style));
        continue;
      }
      const cells = isNamed(node, /^tr$/)
        ? node.children.flatMap((child) => readCell(child, node, textStyleInside(node, style)))
        : readCell(node, parent, style);
      if (cells.length > 0) rows.push(cells);
    }
  };
  readRows(table, tableStyle);
  const bordered = Boolean(pixels(styleOf(table).get('border') ?? table.attribs.border));
  return { kind: 'table', id: table.attribs.id ?? null, bordered, rows };
}

function alignment(cell: Element): Cell['align'] {
  const first = cell.children.find(isTag);
  const align = styleOf(cell).get('text-align') ?? (first && styleOf(first).get('text-align'));
  return align === 'center' || align === 'right' ? align : null;
}

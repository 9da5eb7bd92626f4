import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { around, boxAt, type Box } from '../../core/box.ts';
import { LIST_ELEMENT, UNSEEN_ELEMENT } from '../../page/blocks.ts';
import { isNamed, PIXELS_PER_POINT, styleOf } from '../../page/html.ts';
import { BULLET, listStyleOf, markersIn } from '../../page/list-markers.ts';
import type { Tag } from '../../page/model.ts';
import { objectIn, PARAGRAPH_ELEMENT, SOFT_BREAK } from '../../page/paragraph.ts';
import { tagsOn } from '../../page/tags.ts';
import { moved, type Shape } from '../shapes.ts';
import { wrap, type Item } from './lines.ts';
import { objectPiece, tagsPiece } from './objects.ts';
import { inRow, textPiece, type Piece } from './pieces.ts';
import type { Column, Sheet } from './sheet.ts';
import { lengthOf, styleInside, type Style } from './style.ts';
import { layOutTable, type FillCell } from './table.ts';

const BLOCK_ELEMENT = /^(?:div|p|h[1-6]|pre|li|[uo]l|table|blockquote|section|article|figure|d[ltd]|hr)$/;
const LIST_INDENT = 36;
const MARKER_GAP = 9;
const NARROWEST = 20;
/** Graph leaves out the margins of a paragraph when they are these. */
const PARAGRAPH_MARGIN = 5.5 * PIXELS_PER_POINT;
const BULLETS = new Map([
  ['circle', '○'],
  ['square', '▪'],
]);

/** Sets blocks one below another: the inside of an outline or a cell. */
export class Flow {
  /** Where the last block ends. */
  bottom: number;
  /** The furthest that any line reaches. */
  right = -Infinity;
  readonly #sheet: Sheet;
  /** In a cell there is no margin for tags to hang in. */
  readonly #leftmost: number;
  /** The space owed before the next block. Margins that meet share it, and the first block gets none. */
  #margin = -Infinity;
  #items: Item[] = [];
  /** These wait for the next line, to the left of which they hang. */
  #tags: Tag[] = [];
  #marker: Piece | undefined;
  /** Graph gives a blank line no font. It most likely has the last one that two paragraphs in a row were set in. */
  #runningText: Style | undefined;
  #lastText: Style | undefined;
  /** The room that each line and table has taken. */
  readonly #taken: Box[] = [];

  constructor(sheet: Sheet, top: number, leftmost = -Infinity) {
    this.#sheet = sheet;
    this.bottom = top;
    this.#leftmost = leftmost;
  }

  addAll(nodes: ChildNode[], column: Column, style: Style): void {
    for (const node of nodes) this.#add(node, column, style);
    this.#endParagraph(column, style);
  }

  #add(node: ChildNode, column: Column, outer: Style): void {
    if (isText(node)) return this.#addText(node.data, outer);
    const object = objectIn(node);
    const standsAlone = !node.parent || !isTag(node.parent) || /^(?:div|body)$/.test(node.parent.name);
    if (object?.kind === 'handwriting' && standsAlone) return;
    if (object && !isTag(node)) this.#items.push({ piece: objectPiece(object, outer) });
    if (!isTag(node) || UNSEEN_ELEMENT.test(node.name)) return;
    if (node.name === 'br')
      return void this.#items.push({ lineEnd: (standsAlone && this.#runningText) || outer });

    const style = styleInside(node, outer);
    const isBlock = object ? standsAlone || object.kind === 'picture' : isBlockElement(node, standsAlone);
    if (isBlock) this.#endParagraph(column, outer);
    this.#tags.push(...tagsOn(node));
    const firstTaken = this.#taken.length;
    if (object) this.#items.push({ piece: objectPiece(object, style) });
    if (isBlock) this.#addBlock(node, object ? [] : node.children, column, style);
    if (isBlock && node.attribs.id && this.#taken.length > firstTaken) {
      this.#sheet.boxes.set(node.attribs.id, around(this.#taken.slice(firstTaken)));
    }
    // An `object` or `iframe` that was left open holds what follows it.
    if (object ? object.kind !== 'maths' : !isBlock) {
      for (const child of node.children) this.#add(child, column, style);
    }
  }

  /** Typed spaces count. A newline, and the indentation around it, only lays out the source. */
  #addText(data: string, style: Style): void {
    const source = data.normalize().replace(/\r/g, '');
    for (const [at, line] of source.split(style.preformatted ? /[\n\uFFFC]/ : SOFT_BREAK).entries()) {
      if (at > 0) this.#items.push({ lineEnd: style });
      const last = this.#items.at(-1);
      const startsLine = !last || 'lineEnd' in last;
      const rows = line.split('\n');
      const words = rows.map((row, index) => (index > 0 ? row.trimStart() : row));
      const text = rows.length > 1 && startsLine ? words.join(' ').trimStart() : words.join(' ');
      if (text) this.#items.push({ text, style });
    }
  }

  #addBlock(element: Element, children: ChildNode[], outer: Column, style: Style): void {
    const css = styleOf(element);
    const usualMargin =
      element.name === 'p' && !isNamed(element.parent, /^(?:li|t[dh])$/) ? PARAGRAPH_MARGIN : 0;
    const indent =
      (LIST_ELEMENT.test(element.name) ? LIST_INDENT : 0) + (lengthOf(css.get('margin-left')) ?? 0);
    const column = { left: outer.left + indent, width: Math.max(outer.width - indent, NARROWEST) };
    this.#addMargin(lengthOf(css.get('margin-top')) ?? usualMargin);

    if (element.name === 'table') {
      this.#place(layOutTable(element, this.#sheet, { ...column, top: this.#nextTop() }, style, fillCell));
    } else if (LIST_ELEMENT.test(element.name)) {
      this.#addList(element, column, style);
    } else {
      const [count, top] = [this.#taken.length, this.#nextTop()];
      for (const child of children) this.#add(child, column, style);
      const isParagraph = PARAGRAPH_ELEMENT.test(element.name) || element.name === 'li';
      this.#endParagraph(column, style, isParagraph && this.#taken.length === count);
      const least = lengthOf(css.get('min-height'));
      if (least) this.bottom = Math.max(this.bottom, top + least);
    }
    this.#addMargin(lengthOf(css.get('margin-bottom')) ?? usualMargin);
  }

  #addList(list: Element, column: Column, style: Style): void {
    const markers = markersIn(list);
    for (const child of list.children) {
      if (isNamed(child, /^li$/)) {
        this.#endParagraph(column, style);
        const marker = markers.get(child)!;
        const text = marker === BULLET ? (BULLETS.get(listStyleOf(child) ?? '') ?? '•') : marker.trim();
        const piece = textPiece(text, style);
        this.#marker = { ...piece, width: piece.width + MARKER_GAP };
      }
      this.#add(child, column, style);
    }
    this.#endParagraph(column, style);
  }

  /** `keepsBlank` is for a paragraph of its own, which has a line even if it is empty. */
  #endParagraph({ left, width }: Column, style: Style, keepsBlank = false): void {
    let items = this.#items;
    this.#items = [];
    if (items.every((item) => 'text' in item && !item.text.trim())) {
      if (!keepsBlank) return;
      items = [{ lineEnd: style }];
    }
    const text = items.findLast((item) => 'text' in item)?.style;
    if (text && text.family === this.#lastText?.family && text.size === this.#lastText.size)
      this.#runningText = text;
    this.#lastText = text ?? this.#lastText;

    const hanging = inRow([tagsPiece(this.#tags.splice(0)), ...(this.#marker ? [this.#marker] : [])]);
    this.#marker = undefined;
    const start = Math.max(left, this.#leftmost + hanging.width);
    const room = Math.max(width - (start - left), NARROWEST);

    const shapes: Shape[] = [];
    for (const [at, line] of wrap(items, room).entries()) {
      const top = this.#nextTop();
      // A cell is measured in endless room, where there is nothing to align to.
      const x = start + (Number.isFinite(room) ? style.align * Math.max(0, room - line.width) : 0);
      if (at === 0) {
        const baseline = top + (line.shapes[0]?.kind === 'picture' ? hanging.ascent : line.ascent);
        for (const shape of hanging.shapes) shapes.push(moved(shape, x - hanging.width, baseline));
      }
      for (const shape of line.shapes) shapes.push(moved(shape, x, top + line.ascent));
      this.#place(boxAt(x, top, line.width, line.ascent + line.descent));
    }
    if (shapes.length > 0) this.#sheet.groups.push(shapes);
  }

  #addMargin(margin: number): void {
    if (this.#margin >= 0) this.#margin = Math.max(this.#margin, margin);
  }

  #nextTop(): number {
    return this.bottom + Math.max(0, this.#margin);
  }

  #place(box: Box): void {
    this.#taken.push(box);
    this.bottom = box.bottom;
    this.right = Math.max(this.right, box.right);
    this.#margin = 0;
  }
}

const fillCell: FillCell = (cell, sheet, { top, ...column }, style) => {
  const flow = new Flow(sheet, top, column.left);
  flow.addAll(cell.children, column, styleInside(cell, style));
  return flow;
};

/** `cite` is OneNote's Citation paragraph, unless it stands within a sentence. */
const isBlockElement = ({ name }: Element, standsAlone: boolean) =>
  BLOCK_ELEMENT.test(name) || (name === 'cite' && standsAlone);

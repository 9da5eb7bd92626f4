import { Failure } from '../../core/failure.ts';
import { Property, Type } from '../schema.ts';
import type { Node, Space } from '../store/space.ts';
import { cssColor, PIXELS_PER_UNIT } from '../store/values.ts';
import { Flow } from './flow.ts';
import { INDENT, nestedHtml, type Line } from './lists.ts';
import { css, element } from './markup.ts';
import { shownSize, type Media } from './media.ts';
import { INK_COMMENT, readParagraph, type Handwriting } from './paragraph.ts';
import { tagsOf } from './tags.ts';

/** Of indents and tables together. Each takes up to three levels of HTML. */
const MAX_DEPTH = 60;
/** What a line or cell is counted as, in bytes. */
const BLOCK_COST = 200;
/** Pixels. */
const ICON_HEIGHT = 72;
const CELL_PADDING = 4;

const tooDeep = () =>
  new Failure(
    'too_large',
    `The page's indents and tables are nested deeper than the limit of ${MAX_DEPTH} levels.`,
    'Read it in OneNote.',
  );

/** Writes the outlines, pictures and attachments of one page as HTML. */
export class BlockWriter {
  readonly #space: Space;
  readonly #media: Media;
  readonly #handwriting: Handwriting;
  /** The types of the objects that were left out. */
  readonly unknownTypes = new Set<number>();

  constructor(space: Space, media: Media, handwriting: Handwriting) {
    this.#space = space;
    this.#media = media;
    this.#handwriting = handwriting;
  }

  /** The inside of an outline or a cell. */
  content(container: Node, flow: Flow, depth = 0): string {
    const lines: Line[] = [];
    const addChildren = (parent: Node, parentLevel: number, parentDepth: number) => {
      if (parentDepth > MAX_DEPTH) throw tooDeep();
      const level = parentLevel + (parent.properties.integer(Property.childLevel) || 1);
      for (const child of this.#space.children(parent)) {
        this.#space.source.budget.spend(BLOCK_COST);
        // A group has no content. It only indents its children.
        const node = this.#space.child(child, Property.content);
        flow.indent((level - 1) * INDENT);
        if (node) {
          const list = this.#space.child(child, Property.list);
          lines.push({ level, list, html: this.#block(node, flow, parentDepth + 1) });
        }
        addChildren(child, level, parentDepth + 1);
      }
    };
    addChildren(container, 0, depth);
    return nestedHtml(lines);
  }

  /** A picture, attachment or video. */
  object(node: Node, style: string): string {
    const placement = { style, 'data-tag': tagsOf(this.#space, node) };
    if (node.type === Type.picture) return this.#media.picture(node, placement);
    if (node.type === Type.attachment) return this.#media.attachment(node, placement);
    const src = node.type === Type.video && node.properties.text(Property.videoAddress);
    if (src) return element('iframe', { 'data-original-src': src, src, ...shownSize(node), style });
    this.unknownTypes.add(node.type);
    return '';
  }

  #block(node: Node, flow: Flow, depth: number): Line['html'] {
    switch (node.type) {
      case Type.text:
        return readParagraph(this.#space, node, flow, this.#handwriting);
      case Type.table:
        return this.#table(node, flow, depth);
      case Type.inkContainer: {
        const { top } = flow;
        flow.addStrokes(this.#handwriting.ink.addContainer(node));
        flow.endLine();
        const style = css({ 'margin-top': '0pt', 'margin-bottom': '0pt', 'min-height': flow.top - top });
        return () => element('p', { style }, INK_COMMENT);
      }
      default:
        flow.addBlock(node.type === Type.attachment ? ICON_HEIGHT : (shownSize(node).height ?? 0));
        return (margin) => element('div', { style: css({ 'margin-left': margin }) }, this.object(node, ''));
    }
  }

  #table(table: Node, flow: Flow, depth: number): Line['html'] {
    const widths = columnWidths(table);
    const border = table.properties.flag(Property.hasBorders) === false ? '0px' : '1px solid';
    // HTML has no place for a table's own tags, so its first cell takes them.
    let tags = tagsOf(this.#space, table);
    const rows = this.#space.children(table).map((row) => {
      let left = flow.lineStart;
      let bottom = flow.top;
      const cells = this.#space.children(row).map((cell, column) => {
        this.#space.source.budget.spend(BLOCK_COST);
        const width = widths[column];
        const inside = new Flow(left + CELL_PADDING, flow.top + CELL_PADDING, width ?? flow.width);
        const shading = cssColor(cell.properties.integer(Property.shading));
        const style = css({ 'background-color': shading, border, width });
        const html = element('td', { 'data-tag': tags, style }, this.content(cell, inside, depth));
        tags = '';
        left += inside.width + 2 * CELL_PADDING;
        bottom = Math.max(bottom, inside.top + CELL_PADDING);
        return html;
      });
      flow.addBlock(bottom - flow.top);
      return element('tr', {}, cells.join(''));
    });
    return (margin) => {
      const style = css({ border, 'border-collapse': 'collapse', 'margin-left': margin });
      return element('table', { style }, rows.join(''));
    };
  }
}

/** A count in one byte, then a float for each column. */
function columnWidths(table: Node): (number | undefined)[] {
  const data = table.properties.data(Property.columnWidths)?.rest().subarray(1) ?? Buffer.alloc(0);
  return Array.from({ length: Math.floor(data.length / 4) }, (_, column) => {
    const width = data.readFloatLE(4 * column) * PIXELS_PER_UNIT;
    return width > 0 && Number.isFinite(width) ? width : undefined;
  });
}

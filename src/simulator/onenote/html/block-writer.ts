import { isTag, type ChildNode, type Element } from 'domhandler';
import { BlockReader, isList, type Block, type Input, type NestedWriter } from './block-reader.ts';
import { element, lines, readStyle, writeStyle, type Style } from './markup.ts';
import { noteTags } from './note-tags.ts';
import { BREAK, textStyleInside, writeRuns, type TextStyle } from './text-runs.ts';

const HEADING_STYLES: Record<string, Style> = {
  h1: { 'font-size': '16pt', color: '#1e4e79' },
  h2: { 'font-size': '14pt', color: '#2e75b5' },
  h3: { 'font-size': '12pt', color: '#1f3763' },
  h4: { 'font-size': '12pt', color: '#2f5496', 'font-style': 'italic' },
  h5: { color: '#2e75b5' },
  h6: { color: '#2e75b5', 'font-style': 'italic' },
  cite: { 'font-size': '9pt', color: '#595959' },
};
const PLAIN: TextStyle = { style: {} };

/** Turns any HTML into the blocks that OneNote keeps, written in Graph's form. */
export class BlockWriter implements NestedWriter {
  readonly #input: Input;

  constructor(input: Input) {
    this.#input = input;
  }

  blocks(nodes: ChildNode[], look = PLAIN): string[] {
    return this.#read(nodes, look).map((block) => this.#write(block));
  }

  /** For inside a list, where every block is an item. The tags of a `list` in the input override its items'. */
  items(nodes: ChildNode[], look = PLAIN, list?: Element): string[] {
    const items: { node?: Element; blocks: Block[] }[] = [];
    for (const node of nodes) {
      const isItem = isTag(node) && node.name === 'li';
      const blocks = isItem
        ? this.#read(node.children, textStyleInside(node, look))
        : this.#read([node], look);
      const last = items.at(-1);
      if (isItem) items.push({ node, blocks });
      else if (last && isTag(node) && isList(node)) last.blocks.push(...blocks);
      else items.push(...blocks.map((block) => ({ blocks: [block] })));
    }
    return items.map(({ node, blocks }) => {
      const { 'data-tag': ownTags, 'data-id': dataId, value, style } = node?.attribs ?? {};
      const overridden = list && (this.#input.from === 'api' || list.attribs['data-tag']);
      const tags = noteTags(overridden ? list.attribs['data-tag'] : ownTags);
      const [first] = blocks;
      if (tags && first?.kind === 'paragraph') first.tags = tags;
      const marker = writeStyle({
        ...readStyle(list?.attribs.style, ['list-style-type']),
        ...readStyle(style, ['list-style-type']),
      });
      return element('li', { 'data-id': dataId, value, style: marker }, this.#contents(blocks, true));
    });
  }

  table(table: Element, look: TextStyle): string {
    const { border: width = '0', style: given, 'data-id': dataId } = table.attribs;
    const bordered = Number.parseFloat(readStyle(given, ['border']).border ?? width) > 0;
    const border = bordered ? '1px solid' : '0px';
    const rowsIn = (parent: Element): Element[] =>
      parent.children.filter(isTag).flatMap((child) => (child.name === 'tr' ? [child] : rowsIn(child)));
    const rows = rowsIn(table).map((row) => {
      const cells = row.children.filter(isTag).map((cell) => {
        const own = readStyle(cell.attribs.style, ['background-color', 'text-align', 'width']);
        const inner = textStyleInside(cell, look);
        delete inner.style['background-color'];
        const contents = this.#contents(this.#read(cell.children, inner), false);
        return element('td', { style: writeStyle({ ...own, border }) }, contents);
      });
      return element('tr', {}, lines(cells));
    });
    const style = `border:${border}${bordered ? ';border-collapse:collapse' : ''}`;
    return element('table', { 'data-id': dataId, style }, lines(rows));
  }

  #read(nodes: ChildNode[], look: TextStyle): Block[] {
    return new BlockReader(this.#input, this).read(nodes, look);
  }

  #write(block: Block): string {
    if (block.kind === 'other') return block.html;
    const { name, dataId } = block;
    if (block.kind === 'list') return element(name, { 'data-id': dataId }, lines(block.items));
    const margin = this.#input.from === 'api' ? '5.5pt' : '0pt';
    const style = { ...HEADING_STYLES[name], ...block.style, 'margin-top': margin, 'margin-bottom': margin };
    const attributes = { 'data-tag': block.tags, 'data-id': dataId, style: writeStyle(style) };
    return element(name, attributes, writeRuns(block.runs, block.style));
  }

  /** In an item or cell a lone paragraph comes back without its `p`, and so with no id of its own. */
  #contents(blocks: Block[], inItem: boolean): string {
    const [only, second] = blocks;
    if (!only) return BREAK;
    if (second || only.kind !== 'paragraph' || only.name !== 'p' || only.dataId || (only.tags && !inItem)) {
      return blocks.map((block) => this.#write(block)).join('\r\n\t\t\t');
    }
    const text = writeRuns(only.runs, {});
    return only.tags ? element('span', { 'data-tag': only.tags }, text) : text;
  }
}

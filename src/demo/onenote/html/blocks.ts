import { render } from 'dom-serializer';
import { isComment, isTag, isText, type ChildNode, type Element } from 'domhandler';
import { embed, type Binaries } from './embeds.ts';
import { element, lines, readStyle, writeStyle, type Style } from './markup.ts';
import { noteTags } from './note-tags.ts';
import { BREAK, lookInside, writeRuns, type Look, type Run } from './text-runs.ts';

export interface Input extends Binaries {
  /** OneNote's own apps can write what the API drops: maths, and whatever Graph exports as a comment. */
  from: 'api' | 'app';
}

interface Paragraph {
  name: string;
  tags?: string;
  dataId?: string;
  /** What the element itself carries. */
  style: Style;
}

type Block =
  | (Paragraph & { kind: 'paragraph'; runs: Run[] })
  | { kind: 'list'; name: string; dataId?: string; items: string[] }
  | { kind: 'other'; html: string };

const REMOVED = new Set(
  'head title script style link meta form input button select textarea svg noscript template'.split(' '),
);
/** Their content stays, as paragraphs of its own. */
const UNWRAPPED = new Set(
  'div blockquote section article header footer main aside figure figcaption dl dt dd hr center'.split(' '),
);
const HEADING_STYLES: Record<string, Style> = {
  h1: { 'font-size': '16pt', color: '#1e4e79' },
  h2: { 'font-size': '14pt', color: '#2e75b5' },
  h3: { 'font-size': '12pt', color: '#1f3763' },
  h4: { 'font-size': '12pt', color: '#2f5496', 'font-style': 'italic' },
  h5: { color: '#2e75b5' },
  h6: { color: '#2e75b5', 'font-style': 'italic' },
  cite: { 'font-size': '9pt', color: '#595959' },
};
const BARE: Paragraph = { name: 'p', style: {} };
const PLAIN: Look = { style: {} };

const isList = (node: Element): boolean => node.name === 'ul' || node.name === 'ol';

/** Turns any HTML into the blocks that OneNote keeps, written in Graph's form. */
export class BlockWriter {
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
      const blocks = isItem ? this.#read(node.children, lookInside(node, look)) : this.#read([node], look);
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

  #read(nodes: ChildNode[], outerLook: Look): Block[] {
    const blocks: Block[] = [];
    let paragraph = BARE;
    let runs: Run[] = [];

    const endParagraph = () => {
      const written = writeRuns(runs, {});
      const onlyBreaks = !written.replace(/<\/?(br|span|a|sup|sub)\b[^>]*>|&#160;|\s/g, '');
      if (!onlyBreaks) blocks.push({ ...paragraph, kind: 'paragraph', runs });
      else for (const [html] of written.matchAll(/<br \/>/g)) blocks.push({ kind: 'other', html });
      if (!onlyBreaks) paragraph = { ...paragraph, tags: undefined, dataId: undefined };
      runs = [];
    };
    const add = (block: Block) => {
      endParagraph();
      blocks.push(block);
    };
    const within = (inner: Paragraph, node: Element, look: Look) => {
      endParagraph();
      const outer = paragraph;
      paragraph = inner;
      visitAll(node.children, look);
      endParagraph();
      paragraph = outer;
    };
    const preformatted = (text: string, look: Look) => {
      for (const [index, line] of text.split(/\r?\n/).entries()) {
        if (index > 0 && runs.length === 0) runs.push({ markup: BREAK });
        if (index > 0) endParagraph();
        if (line) runs.push({ text: line, look });
      }
    };

    const visit = (node: Element, look: Look, previous: Element | undefined) => {
      const { name, attribs, children } = node;
      const dataId = attribs['data-id'];
      if (name === 'br') runs.push({ markup: BREAK });
      else if (name === 'math') {
        if (this.#input.from === 'app') runs.push({ markup: render(node, { encodeEntities: 'utf8' }) });
      } else if (name === 'img' || name === 'object' || name === 'iframe') {
        const html = embed(node, this.#input);
        if (html) add({ kind: 'other', html });
      } else if (isList(node)) {
        const items = this.items(children, look, node);
        if (items.length > 0) add({ kind: 'list', name, dataId, items });
      } else if (name === 'li') {
        const last = blocks.at(-1);
        const items = this.items([node], look);
        if (previous?.name === 'li' && last?.kind === 'list') last.items.push(...items);
        else add({ kind: 'list', name: 'ul', items });
      } else if (name === 'table') add({ kind: 'other', html: this.#table(node, look) });
      else if (name === 'div' && dataId) {
        add({
          kind: 'other',
          html: element(name, { 'data-id': dataId }, lines(this.blocks(children, look))),
        });
      } else if (name === 'p' || name === 'pre' || Object.hasOwn(HEADING_STYLES, name)) {
        const style = { ...look.style, ...readStyle(attribs.style, ['text-align']) };
        const tags = noteTags(attribs['data-tag']);
        within({ name: name === 'pre' ? 'p' : name, tags, dataId, style }, node, look);
      } else if (UNWRAPPED.has(name)) within(BARE, node, look);
      else if (!REMOVED.has(name)) {
        const inItem = node.parent !== null && isTag(node.parent) && node.parent.name === 'li';
        const tagged = name === 'span' && inItem && attribs['data-tag'];
        if (tagged) paragraph = { ...paragraph, tags: noteTags(tagged) };
        visitAll(children, look);
      }
    };
    const visitAll = (siblings: ChildNode[], look: Look) => {
      let previous: Element | undefined;
      for (const node of siblings) {
        if (isText(node) && look.preformatted) preformatted(node.data, look);
        else if (isText(node)) runs.push({ text: node.data, look });
        else if (isComment(node) && this.#input.from === 'app')
          add({ kind: 'other', html: `<!--${node.data}-->` });
        else if (isTag(node)) {
          visit(node, lookInside(node, look), previous);
          previous = node;
        }
      }
    };

    visitAll(nodes, outerLook);
    endParagraph();
    return blocks;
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

  #table(table: Element, look: Look): string {
    const { border: width = '0', style: given, 'data-id': dataId } = table.attribs;
    const bordered = Number.parseFloat(readStyle(given, ['border']).border ?? width) > 0;
    const border = bordered ? '1px solid' : '0px';
    const rowsIn = (parent: Element): Element[] =>
      parent.children.filter(isTag).flatMap((child) => (child.name === 'tr' ? [child] : rowsIn(child)));
    const rows = rowsIn(table).map((row) => {
      const cells = row.children.filter(isTag).map((cell) => {
        const own = readStyle(cell.attribs.style, ['background-color', 'text-align', 'width']);
        const inner = lookInside(cell, look);
        delete inner.style['background-color'];
        const contents = this.#contents(this.#read(cell.children, inner), false);
        return element('td', { style: writeStyle({ ...own, border }) }, contents);
      });
      return element('tr', {}, lines(cells));
    });
    const style = `border:${border}${bordered ? ';border-collapse:collapse' : ''}`;
    return element('table', { 'data-id': dataId, style }, lines(rows));
  }
}

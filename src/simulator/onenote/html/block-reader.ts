import { render } from 'dom-serializer';
import { isComment, isTag, isText, type ChildNode, type Element } from 'domhandler';
import { embed, type Binaries } from './embeds.ts';
import { element, lines, readStyle, type Style } from './markup.ts';
import { noteTags } from './note-tags.ts';
import { BREAK, textStyleInside, writeRuns, type TextStyle, type Run } from './text-runs.ts';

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

export type Block =
  | (Paragraph & { kind: 'paragraph'; runs: Run[] })
  | { kind: 'list'; name: string; dataId?: string; items: string[] }
  | { kind: 'other'; html: string };

/** Gives Graph's HTML for the blocks that hold other blocks. */
export interface NestedWriter {
  blocks(nodes: ChildNode[], look: TextStyle): string[];
  items(nodes: ChildNode[], look: TextStyle, list?: Element): string[];
  table(table: Element, look: TextStyle): string;
}

const REMOVED = new Set(
  'head title script style link meta form input button select textarea svg noscript template'.split(' '),
);
/** Their content stays, as paragraphs of its own. */
const UNWRAPPED = new Set(
  'div blockquote section article header footer main aside figure figcaption dl dt dd hr center'.split(' '),
);
const EMBEDDED = /^(img|object|iframe)$/;
const PARAGRAPHS = /^(p|pre|h[1-6]|cite)$/;
const INVISIBLE = /<\/?(br|span|a|sup|sub)\b[^>]*>|&#160;|\s/g;
const BARE: Paragraph = { name: 'p', style: {} };

export const isList = (node: Element): boolean => node.name === 'ul' || node.name === 'ol';

const isInItem = ({ parent }: Element): boolean => parent !== null && isTag(parent) && parent.name === 'li';

/** Flattens the content of one outline, item or cell into a row of blocks. Good for one `read`. */
export class BlockReader {
  readonly #input: Input;
  readonly #nested: NestedWriter;
  readonly #blocks: Block[] = [];
  /** The paragraph being read, and its text so far. */
  #paragraph = BARE;
  #runs: Run[] = [];

  constructor(input: Input, nested: NestedWriter) {
    this.#input = input;
    this.#nested = nested;
  }

  read(nodes: ChildNode[], look: TextStyle): Block[] {
    this.#visitAll(nodes, look);
    this.#endParagraph();
    return this.#blocks;
  }

  #visitAll(siblings: ChildNode[], look: TextStyle): void {
    let previous: Element | undefined;
    for (const node of siblings) {
      if (isText(node) && look.preformatted) this.#preformatted(node.data, look);
      else if (isText(node)) this.#runs.push({ text: node.data, look });
      else if (isComment(node) && this.#input.from === 'app') this.#addHtml(`<!--${node.data}-->`);
      else if (isTag(node)) {
        this.#visit(node, textStyleInside(node, look), previous);
        previous = node;
      }
    }
  }

  #visit(node: Element, look: TextStyle, previous: Element | undefined): void {
    const { name, attribs } = node;
    if (REMOVED.has(name)) return;
    if (name === 'br') this.#runs.push({ markup: BREAK });
    else if (name === 'math') this.#maths(node);
    else if (EMBEDDED.test(name)) this.#addHtml(embed(node, this.#input));
    else if (isList(node)) this.#list(node, look);
    else if (name === 'li') this.#strayItem(node, look, previous);
    else if (name === 'table') this.#addHtml(this.#nested.table(node, look));
    else if (name === 'div' && attribs['data-id']) this.#namedDiv(node, look);
    else if (PARAGRAPHS.test(name)) this.#within(paragraphOf(node, look), node, look);
    else if (UNWRAPPED.has(name)) this.#within(BARE, node, look);
    else this.#inline(node, look);
  }

  #maths(node: Element): void {
    if (this.#input.from === 'app') this.#runs.push({ markup: render(node, { encodeEntities: 'utf8' }) });
  }

  #list(list: Element, look: TextStyle): void {
    const items = this.#nested.items(list.children, look, list);
    if (items.length > 0)
      this.#add({ kind: 'list', name: list.name, dataId: list.attribs['data-id'], items });
  }

  /** Items outside any list become one. */
  #strayItem(item: Element, look: TextStyle, previous: Element | undefined): void {
    const last = this.#blocks.at(-1);
    const items = this.#nested.items([item], look);
    if (previous?.name === 'li' && last?.kind === 'list') last.items.push(...items);
    else this.#add({ kind: 'list', name: 'ul', items });
  }

  /** A nested `div` is kept for its `data-id`, unless it holds only line breaks. */
  #namedDiv({ attribs, children }: Element, look: TextStyle): void {
    const blocks = this.#nested.blocks(children, look);
    if (blocks.every((block) => block === BREAK)) for (const block of blocks) this.#addHtml(block);
    else this.#addHtml(element('div', { 'data-id': attribs['data-id'] }, lines(blocks)));
  }

  #inline(node: Element, look: TextStyle): void {
    const tags = node.name === 'span' && isInItem(node) && node.attribs['data-tag'];
    if (tags) this.#paragraph = { ...this.#paragraph, tags: noteTags(tags) };
    this.#visitAll(node.children, look);
  }

  #within(inner: Paragraph, node: Element, look: TextStyle): void {
    this.#endParagraph();
    const outer = this.#paragraph;
    this.#paragraph = inner;
    this.#visitAll(node.children, look);
    this.#endParagraph();
    this.#paragraph = outer;
  }

  /** A paragraph for each line. */
  #preformatted(text: string, look: TextStyle): void {
    for (const [index, line] of text.split(/\r?\n/).entries()) {
      if (index > 0 && this.#runs.length === 0) this.#runs.push({ markup: BREAK });
      if (index > 0) this.#endParagraph();
      if (line) this.#runs.push({ text: line, look });
    }
  }

  #addHtml(html: string | undefined): void {
    if (html) this.#add({ kind: 'other', html });
  }

  #add(block: Block): void {
    this.#endParagraph();
    this.#blocks.push(block);
  }

  /** Of a paragraph without text, only the line breaks stay. Tags and a `data-id` go to the first one with text. */
  #endParagraph(): void {
    const runs = this.#runs;
    this.#runs = [];
    const written = writeRuns(runs, {});
    if (written.replace(INVISIBLE, '')) {
      this.#blocks.push({ ...this.#paragraph, kind: 'paragraph', runs });
      this.#paragraph = { ...this.#paragraph, tags: undefined, dataId: undefined };
    } else {
      for (const [html] of written.matchAll(/<br \/>/g)) this.#blocks.push({ kind: 'other', html });
    }
  }
}

function paragraphOf({ name, attribs }: Element, look: TextStyle): Paragraph {
  return {
    name: name === 'pre' ? 'p' : name,
    tags: noteTags(attribs['data-tag']),
    dataId: attribs['data-id'],
    style: { ...look.style, ...readStyle(attribs.style, ['text-align']) },
  };
}

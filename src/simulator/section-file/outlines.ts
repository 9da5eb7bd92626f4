import { extname } from 'node:path';
import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { findOne, getElementsByTagName } from 'domutils';
import { bodyOf } from '../onenote/html/page-html.ts';
import { parse, readStyle } from '../onenote/html/markup.ts';
import { textStyleInside } from '../onenote/html/text-runs.ts';
import type { Resource } from '../onenote/literal.ts';
import { utf16, type Id } from './encoding.ts';
import {
  colour,
  data,
  flag,
  integer,
  length,
  reference,
  references,
  string,
  TYPE,
  type Properties,
  type Space,
} from './objects.ts';
import { Paragraphs } from './paragraphs.ts';

const PLAIN = { style: {} };
const BLOCK = /^(p|h[1-6]|cite|pre|div|ul|ol|table|img|object|iframe)$/;
const NUMBER_FORMATS = ['decimal', 'upper-roman', 'lower-roman', 'upper-alpha', 'lower-alpha'];

/** One paragraph's place in an outline or cell. */
interface Entry {
  content: Id;
  list?: Id;
  children: Entry[];
}

const isBlock = (node: ChildNode): node is Element => isTag(node) && BLOCK.test(node.name);
const isList = (node: ChildNode): boolean => isTag(node) && /^[uo]l$/.test(node.name);
const childrenNamed = (parent: Element, name: string): Element[] =>
  getElementsByTagName(name, parent.children, false);

/** Turns a page in Graph's HTML into the objects that OneNote would have stored for it. Maths becomes plain text. */
export class Outlines {
  readonly paragraphs: Paragraphs;
  readonly #space: Space;
  readonly #resources: Map<string, Resource>;

  constructor(space: Space, resources: Map<string, Resource>) {
    this.paragraphs = new Paragraphs(space);
    this.#space = space;
    this.#resources = resources;
  }

  /** The outlines, and the pictures and files that lie directly on the page. */
  write(html: string): Id[] {
    return (bodyOf(parse(html))?.children ?? []).filter(isBlock).flatMap((node) => {
      const { left, top, width } = readStyle(node.attribs.style, ['left', 'top', 'width']);
      const place = { 0x1c14: length(left), 0x1c15: length(top) };
      if (node.name === 'img' || node.name === 'object') return this.#embedded(node, place) ?? [];
      return this.outline(this.#entries([node]), { ...place, 0x1c1b: length(width) });
    });
  }

  outline(entries: Entry[], more: Properties = {}): Id {
    return this.#space.add(TYPE.outline, { 0x1c03: integer(1, 1), 0x1c20: this.#elements(entries), ...more });
  }

  picture({ mimeType, bytes, recognisedText }: Resource, more: Properties): Id {
    const file = this.#space.add(TYPE.pictureData, { 0x3424: string(`.${mimeType.split('/')[1]}`) }, bytes);
    return this.#space.add(TYPE.picture, {
      0x1c22: string(recognisedText),
      0x1c3f: reference(file),
      ...more,
    });
  }

  #elements(entries: Entry[]): Properties[number] {
    const ids = entries.map(({ content, list, children }) =>
      this.#space.add(TYPE.element, {
        0x1c1f: references([content]),
        0x1c20: this.#elements(children),
        0x1c26: references(list ? [list] : []),
      }),
    );
    return references(ids);
  }

  /** In an item or cell, text can stand outside any paragraph. */
  #entries(nodes: ChildNode[]): Entry[] {
    const entries: Entry[] = [];
    let loose: ChildNode[] = [];
    const endLoose = () => {
      if (loose.some((node) => isTag(node) || (isText(node) && node.data.trim())))
        entries.push(this.#paragraph(loose));
      loose = [];
    };
    for (const node of nodes) {
      if (isBlock(node)) {
        endLoose();
        entries.push(...this.#block(node));
      } else loose.push(node);
    }
    endLoose();
    return entries;
  }

  #block(node: Element): Entry[] {
    if (node.name === 'div') return this.#entries(node.children);
    if (isList(node)) return childrenNamed(node, 'li').map((item) => this.#item(item, node));
    if (node.name === 'table') return [{ content: this.#table(node), children: [] }];
    if (!/^(img|object|iframe)$/.test(node.name)) return [this.#paragraph(node.children, node)];
    const content = this.#embedded(node);
    return content ? [{ content, children: [] }] : [];
  }

  #paragraph(nodes: ChildNode[], parent?: Element): Entry {
    const tagged = parent?.attribs['data-tag']
      ? parent
      : findOne(({ attribs }) => 'data-tag' in attribs, nodes);
    const tags = { 0x3489: this.paragraphs.tags(tagged?.attribs['data-tag']) };
    const [only, second] = nodes;
    const isEmpty = only && !second && isTag(only) && only.name === 'br';
    const look = parent ? textStyleInside(parent, PLAIN) : PLAIN;
    return {
      content: this.paragraphs.write(isEmpty ? [] : nodes, parent?.name ?? 'p', look, tags),
      children: [],
    };
  }

  #item(item: Element, list: Element): Entry {
    const [first = this.#paragraph([]), ...rest] = this.#entries(
      item.children.filter((node) => !isList(node)),
    );
    const style = readStyle(item.attribs.style, ['list-style-type'])['list-style-type'] ?? '';
    const format = String.fromCharCode(Math.max(0, NUMBER_FORMATS.indexOf(style)));
    const marker = list.name === 'ol' ? `\ufffd${format}.` : '•';
    const { value } = item.attribs;
    return {
      content: first.content,
      list: this.#space.add(TYPE.list, {
        0x1c1a: data(utf16(String.fromCharCode(marker.length) + marker)),
        0x1cb7: value ? integer(4, Number(value)) : undefined,
      }),
      children: [...rest, ...this.#entries(item.children.filter(isList))],
    };
  }

  #table(table: Element): Id {
    const cell = ({ children, attribs }: Element) =>
      this.#space.add(TYPE.cell, {
        0x1c20: this.#elements(this.#entries(children)),
        0x1e26: colour(readStyle(attribs.style, ['background-color'])['background-color']),
      });
    const rows = childrenNamed(table, 'tr').map((row) =>
      this.#space.add(TYPE.row, { 0x1c20: references(childrenNamed(row, 'td').map(cell)) }),
    );
    const bordered = Number.parseFloat(readStyle(table.attribs.style, ['border']).border ?? '') > 0;
    return this.#space.add(TYPE.table, { 0x1c20: references(rows), 0x1d5e: flag(bordered) });
  }

  /** Undefined for a video, and for whatever has no bytes in the account. */
  #embedded({ name, attribs }: Element, place: Properties = {}): Id | undefined {
    const address = attribs.data ?? attribs['data-fullres-src'] ?? attribs.src ?? '';
    const resource = this.#resources.get(/\/resources\/([^/]+)/.exec(address)?.[1] ?? '');
    if (!resource) return undefined;
    const common = { ...place, 0x3489: this.paragraphs.tags(attribs['data-tag']) };
    if (name === 'img') {
      return this.picture(resource, {
        ...common,
        0x1c1b: length(attribs.width),
        0x1c1c: length(attribs.height),
        0x1d85: attribs['data-options'] === 'printout' ? flag(true) : undefined,
        0x1e58: string(attribs.alt),
      });
    }
    const fileName = attribs['data-attachment'] ?? '';
    const file = this.#space.add(TYPE.attachmentData, { 0x3424: string(extname(fileName)) }, resource.bytes);
    return this.#space.add(TYPE.attachment, { ...common, 0x1d9b: reference(file), 0x1d9c: string(fileName) });
  }
}

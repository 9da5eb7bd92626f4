import { Property } from '../schema.ts';
import type { Node } from '../store/space.ts';
import { css, element } from './markup.ts';

/** Pixels for each level of indentation. */
export const INDENT = 36;

/** One paragraph, table, picture or file of an outline or cell. */
export interface Line {
  /** From 1. */
  level: number;
  /** Its bullet or number. */
  list: Node | undefined;
  /** Given how far to indent it. */
  html(margin: number | undefined): string;
}

/** In a list's format, this stands for the number, and the unit after it says how that is written. */
const NUMBER = '\uFFFD';
const NUMBER_STYLES = ['decimal', 'upper-roman', 'lower-roman', 'upper-alpha', 'lower-alpha'];

interface OpenList {
  name: 'ul' | 'ol';
  level: number;
  items: { attributes: Parameters<typeof element>[1]; html: string }[];
}

/** Nests lines into lists by their levels. What is indented under an item goes inside it. */
export function nestedHtml(lines: Line[]): string {
  const numbering = new Numbering();
  const open: OpenList[] = [];
  let html = '';
  const add = (more: string) => {
    const item = open.at(-1)?.items.at(-1);
    if (item) item.html += more;
    else html += more;
  };
  const marginAt = (level: number) => Math.max(0, level - (open.at(-1)?.level ?? 1)) * INDENT || undefined;
  const close = () => {
    const { name, level, items } = open.pop()!;
    const content = items.map((item) => element('li', item.attributes, item.html)).join('');
    // A list indents its items by one level itself.
    add(element(name, { style: css({ 'margin-left': marginAt(level - 1) }) }, content));
  };

  for (const line of lines) {
    const number = numbering.next(line);
    const name = line.list && (number ? 'ol' : 'ul');
    const endsBefore = (list?: OpenList) =>
      list && (list.level > line.level || (list.level === line.level && list.name !== name));
    while (endsBefore(open.at(-1))) close();
    if (name) {
      if (open.at(-1)?.level !== line.level) open.push({ name, level: line.level, items: [] });
      const attributes = { value: number?.value, style: css({ 'list-style-type': number?.style }) };
      open.at(-1)!.items.push({ attributes, html: '' });
    }
    add(line.html(marginAt(line.level)));
  }
  while (open.length > 0) close();
  return html;
}

/** Numbers are not stored. Items of one format count up at each level, and start again under a new parent. */
class Numbering {
  readonly #levels: { level: number; counts: Map<string, number> }[] = [];

  /** Undefined for a bullet or a plain line. */
  next({ level, list }: Line): { value: number; style: string | undefined } | undefined {
    while ((this.#levels.at(-1)?.level ?? 0) > level) this.#levels.pop();
    // The format begins with its length, and is not text that a NUL ends.
    const format = list?.properties.data(Property.listFormat)?.rest().toString('utf16le', 2) ?? '';
    const at = format.indexOf(NUMBER);
    if (at < 0) return undefined;
    if (this.#levels.at(-1)?.level !== level) this.#levels.push({ level, counts: new Map() });
    const { counts } = this.#levels.at(-1)!;
    const value = list?.properties.integer(Property.listRestart) ?? (counts.get(format) ?? 0) + 1;
    counts.set(format, value);
    return { value, style: NUMBER_STYLES[format.charCodeAt(at + 1)] };
  }
}

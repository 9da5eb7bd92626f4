import { isComment, isTag, type ChildNode, type Element, type Text } from 'domhandler';
import { textContent } from 'domutils';
import { shrunk } from '../core/arrays.ts';
import { pixels, styleOf } from './html.ts';
import { QUOTE_COLOR, type TextStyle } from './text-style.ts';
import {
  isVisible,
  type Gap,
  type Inline,
  type InlineObject,
  type Mark,
  type Paragraph,
  type Tag,
  type TextRun,
} from './model.ts';
import { resourceOf, shownUrl } from './resources.ts';

/** Graph sends a soft line break as this character, or as `br`. */
export const SOFT_BREAK = '\uFFFC';

export const PARAGRAPH_ELEMENT = /^(?:p|h[1-6]|cite|pre)$/;

/** What a node that is not text shows, if anything. */
export function objectIn(node: ChildNode, href: string | null = null): InlineObject | undefined {
  if (isComment(node)) {
    if (/\bInk\w* is not supported/i.test(node.data)) return { kind: 'handwriting' };
    return /not supported|failed/i.test(node.data) ? { kind: 'unexported' } : undefined;
  }
  if (!isTag(node)) return undefined;
  const { attribs } = node;
  const size = (side: string) => pixels(attribs[side] ?? styleOf(node).get(side)) ?? 0;
  switch (node.name) {
    case 'img': {
      const alt = (attribs.alt ?? '').replace(/^\s*Machine generated alternative text:/i, '');
      const resource = resourceOf(node);
      const url = !resource && /^https?:/i.test(attribs.src ?? '') ? attribs.src! : null;
      return {
        kind: 'picture',
        alt: oneLine(alt),
        url,
        href,
        width: size('width'),
        height: size('height'),
        resource,
      };
    }
    case 'object':
      return { kind: 'file', name: oneLine(attribs['data-attachment'] ?? ''), resource: resourceOf(node) };
    case 'iframe':
      return {
        kind: 'embed',
        url: shownUrl(attribs['data-original-src'] ?? attribs.src ?? ''),
        height: size('height'),
      };
    case 'math':
    case 'mml:math':
      return textContent(node).trim() ? { kind: 'maths', element: node } : undefined;
    default:
      return undefined;
  }
}

/** Single spaces are left alone, which saves copying most texts. */
export const oneLine = (text: string): string => text.replace(/[\s\uFFFC]{2,}|[^\S ]|\uFFFC/g, ' ').trim();

/** Whether a paragraph holds nothing that a code block could not show. OneNote makes a link of any address. */
export function isAllCode({ role, tags, lines }: Paragraph): boolean {
  const isCode = (inline: Inline) =>
    inline.kind === 'text' &&
    (!isVisible(inline) ||
      (inline.marks.includes('code') &&
        !inline.marks.includes('strike') &&
        (!inline.href || inline.href === inline.text.trim())));
  return role !== 'heading' && tags.length === 0 && lines.every((line) => line.every(isCode));
}

/** Collects inline content until something ends the paragraph. */
export class ParagraphBuilder {
  readonly #lines: Inline[][] = [[]];
  readonly #leaves: ChildNode[] = [];
  readonly #characters = { all: 0, grey: 0, italic: 0 };
  #fontSize = 0;
  #endsInHandwriting = false;

  addText(node: Text, style: TextStyle): void {
    this.#leaves.push(node);
    // The newline that Graph writes after `br` only lays out the source.
    const text = this.#lines.at(-1)!.length === 0 ? node.data.replace(/^[ \t]*\r?\n\t*/, '') : node.data;
    const lineEnd = style.marks.includes('code') ? /\r?\n|\uFFFC(?:\r?\n)?/ : SOFT_BREAK;
    for (const [index, part] of text.split(lineEnd).entries()) {
      if (index > 0) this.#lines.push([]);
      if (part) this.#addRun(part, style);
    }
  }

  addBreak(node: Element): void {
    this.#leaves.push(node);
    this.#lines.push([]);
  }

  addObject(node: ChildNode, object: InlineObject): void {
    this.#leaves.push(node);
    // Graph sends one comment for each handwritten word.
    const repeats = object.kind === 'handwriting' && this.#endsInHandwriting;
    this.#endsInHandwriting = object.kind === 'handwriting';
    if (!repeats) this.#lines.at(-1)!.push(object);
  }

  /** `style` is the container's own. */
  finish(container: Element, style: TextStyle, tags: Tag[]): Paragraph | Gap {
    const lines = this.#lines;
    if (!lines.at(-1)!.some(isVisible)) lines.pop();
    const shownLines = lines.filter((line) => line.some(isVisible)).length;
    if (shownLines === 0) return { kind: 'gap', lines: lines.length };

    const level = Number(/^h([1-6])$/.exec(container.name)?.[1] ?? 0);
    const paragraph: Paragraph = {
      kind: 'paragraph',
      id: container.name === 'div' ? null : (container.attribs.id ?? null),
      role: level > 0 ? 'heading' : 'body',
      level,
      quoted: this.#isQuote(style),
      tags: [...new Map(tags.map((tag) => [tag.name, tag])).values()],
      lines: lines.map(shrunk),
      fontSize: this.#fontSize || style.fontSize,
      container,
      leaves: shrunk(this.#leaves),
    };
    const isCodeStyled = style.marks.includes('code') && PARAGRAPH_ELEMENT.test(container.name);
    if ((isCodeStyled || shownLines > 1 || codeLabel(paragraph)) && isAllCode(paragraph))
      paragraph.role = 'code';
    if (paragraph.quoted) for (const run of lines.flat()) if (run.kind === 'text') invertItalics(run);
    return paragraph;
  }

  #addRun(text: string, { marks, href, color, fontSize }: TextStyle): void {
    const run: TextRun = { kind: 'text', text, marks, href };
    this.#lines.at(-1)!.push(run);
    if (!isVisible(run)) return;
    this.#endsInHandwriting = false;
    this.#fontSize = Math.max(this.#fontSize, fontSize);
    if (href) return;
    this.#characters.all += text.length;
    if (color === QUOTE_COLOR) this.#characters.grey += text.length;
    if (marks.includes('italic')) this.#characters.italic += text.length;
  }

  /** The Quote style comes on the paragraph, or spread over its spans, of which emphasised ones are upright. */
  #isQuote({ color, marks }: TextStyle): boolean {
    const { all, grey, italic } = this.#characters;
    return (color === QUOTE_COLOR && marks.includes('italic')) || (grey === all && italic > 0);
  }
}

/** Within a quotation, which is all italics, it is upright text that stands out. */
function invertItalics(run: TextRun): void {
  const others = run.marks.filter((mark) => mark !== 'italic');
  run.marks = others.length < run.marks.length ? others : [...others, 'italic' as Mark].sort();
}

/** A code block that we wrote keeps its start and its language in `data-id`, which Graph hands back. */
export function codeLabel({ container }: Paragraph): { id: string; language: string } | undefined {
  const match = /^code-\d+(?:-([\w+#.-]+))?$/.exec(container.attribs['data-id'] ?? '');
  return match ? { id: match[0], language: match[1] ?? '' } : undefined;
}

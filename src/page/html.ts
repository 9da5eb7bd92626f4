import { render } from 'dom-serializer';
import { DomHandler, isTag, type AnyNode, type Document, type Element } from 'domhandler';
import { Parser } from 'htmlparser2';
import { shrunk } from '../core/arrays.ts';
import { limits, tooDeep, tooManyElements } from '../core/limits.ts';

/** The `html` and `body` around a page's content, and the document around those. */
const FRAME_DEPTH = 3;

class LimitedHandler extends DomHandler {
  #elements = 0;

  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.tagStack.length >= limits.nesting + FRAME_DEPTH) {
      throw tooDeep('The page', 'Flatten its most deeply nested lists or tables.');
    }
    if (++this.#elements > limits.elements)
      throw tooManyElements('The page', 'Open it in OneNote, or split it there.');
    super.onopentag(name, attributes);
  }

  override onclosetag(): void {
    const element = this.tagStack.at(-1)!;
    element.children = shrunk(element.children);
    super.onclosetag();
  }
}

/** Graph self-closes `object` and `iframe`, after which an HTML5 parser would swallow the rest of the page. */
export function parseHtml(html: string): Document {
  const handler = new LimitedHandler();
  new Parser(handler, { recognizeSelfClosing: true }).end(html);
  return handler.root;
}

export const serializeHtml = (nodes: AnyNode | AnyNode[]): string =>
  render(nodes, { encodeEntities: 'utf8', selfClosingTags: true, emptyAttrs: true });

/** A subtype, so that failing `isNamed` does not rule out being an element. */
type Named = Element & { name: Lowercase<string> };

export const isNamed = (node: AnyNode | null | undefined, names: RegExp): node is Named =>
  node != null && isTag(node) && names.test(node.name);

/** An element's inline CSS, by property. */
export function styleOf(element: Element): Map<string, string> {
  const style = new Map<string, string>();
  for (const declaration of element.attribs.style?.split(';') ?? []) {
    const colon = declaration.indexOf(':');
    if (colon > 0) {
      style.set(declaration.slice(0, colon).trim().toLowerCase(), declaration.slice(colon + 1).trim());
    }
  }
  return style;
}

const HIDING_STYLE = /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;

/** Mails and web clips can bring text that their reader never saw. */
export const isHidden = (node: AnyNode): boolean =>
  isTag(node) && ('hidden' in node.attribs || HIDING_STYLE.test(node.attribs.style ?? ''));

export const PIXELS_PER_POINT = 96 / 72;

export function pixels(length: string | undefined): number | null {
  const value = Number.parseFloat(length ?? '');
  if (!Number.isFinite(value) || length?.endsWith('%')) return null;
  return length?.endsWith('pt') ? value * PIXELS_PER_POINT : value;
}

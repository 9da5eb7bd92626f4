import { DomHandler, isTag, type Element, type ParentNode } from 'domhandler';
import { Parser } from 'htmlparser2';
import { limits, tooDeep } from '../core/limits.ts';
import { decodeText } from './text.ts';

/** Checked before parsing, since whatever walks the tree would run out of stack first. */
export function refuseDeepNesting(xml: string): void {
  let depth = 0;
  for (const [tag] of xml.matchAll(/<[^<>!?][^<>]*>/g)) {
    if (tag[1] === '/') depth = Math.max(0, depth - 1);
    else if (!tag.endsWith('/>') && ++depth > limits.nesting) {
      throw tooDeep('The document', 'Open it in its own application.');
    }
  }
}

/** `onClose` sees each element as soon as it is whole. */
export function parsePart(bytes: Uint8Array, onClose?: (element: Element) => void): ParentNode {
  const xml = decodeText(bytes);
  refuseDeepNesting(xml);
  const handler = new DomHandler(null, { xmlMode: true }, onClose);
  new Parser(handler, { xmlMode: true }).end(xml);
  return handler.root;
}

/** Without its namespace prefix, which each program chooses for itself. */
export const nameOf = (element: Element): string => element.name.slice(element.name.indexOf(':') + 1);

export const children = (parent: ParentNode | undefined, name?: string): Element[] =>
  parent?.children.filter((child): child is Element => isTag(child) && (!name || nameOf(child) === name)) ??
  [];

/** The outermost elements of this name below `parent`, in document order. */
export const descendants = (parent: ParentNode | undefined, name: string): Element[] =>
  children(parent).flatMap((child) => (nameOf(child) === name ? child : descendants(child, name)));

export const first = (parent: ParentNode | undefined, name: string): Element | undefined =>
  descendants(parent, name)[0];

import type { Document } from 'domhandler';
import { parseDocument } from 'htmlparser2';

type Attributes = Record<string, string | undefined>;

/** Nodes know where they lie in `html`, so that an edit can leave all other bytes alone. */
export const parse = (html: string): Document =>
  parseDocument(html, { recognizeSelfClosing: true, withStartIndices: true, withEndIndices: true });

const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

export const escapeText = (text: string): string =>
  text.replace(/[&<>"'\u00a0-\u00ff]/g, (character) => ESCAPES[character] ?? `&#${character.charCodeAt(0)};`);

/** Self-closed without `content`. Undefined attributes are left out. */
export function element(name: string, attributes: Attributes, content?: string): string {
  const written = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${value.replace(/[&<>"]/g, escapeText)}"`,
  );
  return `<${name}${written.join('')}${content === undefined ? ' />' : `>${content}</${name}>`}`;
}

export type Style = Record<string, string>;

/** Those of the declarations in a `style` attribute that are `known`. */
export function readStyle(attribute: string | undefined, known: string[]): Style {
  const declarations = (attribute ?? '').split(';').flatMap((declaration): [string, string][] => {
    const [name = '', value = ''] = declaration.split(':', 2).map((part) => part.trim());
    return value && known.includes(name.toLowerCase()) ? [[name.toLowerCase(), value]] : [];
  });
  return Object.fromEntries(declarations);
}

export const writeStyle = (style: Style): string | undefined =>
  Object.entries(style)
    .map((declaration) => declaration.join(':'))
    .join(';') || undefined;

/** Each on a line of its own, as Graph writes blocks. */
export const lines = (blocks: string[]): string =>
  `${blocks.map((block) => `\r\n\t\t\t${block}`).join('')}\r\n\t\t`;

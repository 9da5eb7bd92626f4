import { isTag, type Document, type Element } from 'domhandler';
import { findOne, textContent } from 'domutils';
import { guidFrom } from '../ids.ts';
import { element, escapeText, lines, parse } from './markup.ts';

const INK_MARKER = '<!-- InkNode is not supported -->';
const TITLE = /<title\s*\/>|<title>(.*?)<\/title>/is;

/** A whole page in Graph's form, without element ids. */
export function pageHtml(title: string, created: number, outlines: string[]): string {
  return [
    '<html lang="en-US">',
    '\t<head>',
    `\t\t<title>${escapeText(title)}</title>`,
    '\t\t<meta http-equiv="Content-Type" content="text/html; charset=utf-8" />',
    `\t\t<meta name="created" content="${new Date(created).toISOString().slice(0, 19)}.0000000" />`,
    '\t</head>',
    '\t<body data-absolute-enabled="true" style="font-family:Calibri;font-size:11pt">',
    ...outlines.map((outline) => `\t\t${outline}`),
    '\t</body>',
    '</html>',
    '',
  ].join('\r\n');
}

export const defaultOutline = (blocks: string[], dataId?: string): string =>
  element(
    'div',
    { 'data-id': dataId, style: 'position:absolute;left:48px;top:120px;width:624px' },
    lines(blocks),
  );

export const titleSource = (html: string): string => TITLE.exec(html)?.[1] ?? '';

export const titleOf = (html: string): string => textContent(parse(titleSource(html)));

export const withTitle = (html: string, title: string): string =>
  html.replace(TITLE, () => `<title>${escapeText(title)}</title>`);

export const withInkMarker = (html: string): string =>
  html.includes(INK_MARKER) ? html : html.replace('</body>', `\t${INK_MARKER}\r\n\t</body>`);

export const withoutIds = (html: string): string => html.replace(/ id="\w+:\{[^"]*"/g, '');

/** Gives every block of a page in Graph's form a generated id, in place of any that it has. */
export function withNewIds(html: string, guid: string = guidFrom(html)): string {
  let serial = 10;
  return withoutIds(html).replace(
    /<(div|p|h[1-6]|cite|ul|ol|li|table|tr|td|img|object|iframe)(?=[\s/>])([^>]*)/g,
    (_, name: string, rest: string) => {
      const id = `{${guid}}{${serial++}}`;
      const nested = name === 'div' && !rest.includes('position:absolute');
      return `<${name} id="${name}:${nested ? `${id}:${id}` : id}"${rest}`;
    },
  );
}

export const bodyOf = (page: Document): Element | null => findOne((node) => node.name === 'body', page);

/** The first in the source, which need not be the first that a reader sees. */
const firstOutline = (page: Document): Element | undefined =>
  bodyOf(page)
    ?.children.filter(isTag)
    .find((child) => child.name === 'div');

/** Where `node` lies in its source. */
export const spanOf = (node: Element): [start: number, end: number] => [
  node.startIndex ?? 0,
  (node.endIndex ?? 0) + 1,
];

/** Adds `blocks` as the first or last children of `parent`, a node of `html`. */
export function addChildren(html: string, parent: Element, blocks: string[], first: boolean): string {
  const [start, end] = spanOf(parent);
  const at = first ? html.indexOf('>', start) + 1 : html.lastIndexOf('</', end - 1);
  return html.slice(0, at) + lines(blocks) + html.slice(at);
}

/** Adds to the first outline, which a page without one gains. */
export function appendToBody(html: string, blocks: string[], first = false): string {
  const outline = firstOutline(parse(html));
  if (outline) return addChildren(html, outline, blocks, first);
  return html.replace('</body>', () => `\t${defaultOutline(blocks, '_default')}\r\n\t</body>`);
}

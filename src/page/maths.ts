import { createRequire } from 'node:module';
import { isText, type AnyNode, type Element } from 'domhandler';
import { isNamed, serializeHtml } from './html.ts';
import { oneLine } from './paragraph.ts';

const require = createRequire(import.meta.url);

/** OneNote writes every variable in a mathematical italic, and puts invisible operators between them. */
function plainSymbols(text: string): string {
  return text
    .replace(/[\u{1D434}-\u{1D467}\u{1D6E2}-\u{1D71B}\u210E]/gu, (letter) => letter.normalize('NFKC'))
    .replace(/[\u2061-\u2064\u200B]/g, '')
    .replaceAll('\u00A0', ' ');
}

/** The equation's letters and signs without its structure, for search. */
export function mathsWords(node: AnyNode): string {
  if (isText(node))
    return /^\s*\n\s*$/.test(node.data) ? '' : plainSymbols(node.data.replaceAll('\u2061', ' '));
  if (!('children' in node)) return '';
  const isRow = isNamed(node, /(?:^|:)(?:math|mrow|mi|mn|mo)$/);
  const text = node.children.map(mathsWords).join(isRow ? '' : ' ');
  return isRow ? text : ` ${text} `;
}

export function toLatex(math: Element): string {
  // Loaded by `require`, since most pages have no equation and rendering is synchronous.
  const { MathMLToLaTeX }: typeof import('mathml-to-latex') = require('mathml-to-latex');
  const mathml = serializeHtml(math)
    .replace(/(?<=<\/?)mml:/g, '')
    .replaceAll('&nbsp;', ' ')
    .replace(/&#x([\da-f]{3,5});/gi, (_, code: string) => String.fromCodePoint(Number.parseInt(code, 16)));
  try {
    return oneLine(MathMLToLaTeX.convert(plainSymbols(mathml)));
  } catch {
    // The converter refuses an element with too few or too many parts.
    return `\\text{${oneLine(mathsWords(math))}}`;
  }
}

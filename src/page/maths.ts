import { createRequire } from 'node:module';
import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { escapeUTF8 } from 'entities';
import { isNamed } from './html.ts';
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

function plainMathml(node: AnyNode): string {
  if (isText(node)) return escapeUTF8(plainSymbols(node.data));
  if (!isTag(node)) return '';
  const name = node.name.replace('mml:', '');
  const attributes = Object.entries(node.attribs)
    .filter(([attribute]) => /^[a-z]+$/.test(attribute))
    // The converter draws a missing bracket as a round one; a full stop is LaTeX for none.
    .map(
      ([attribute, value]) =>
        ` ${attribute}="${escapeUTF8(value || (/^(?:open|close)$/.test(attribute) ? '.' : ''))}"`,
    );
  return `<${name}${attributes.join('')}>${node.children.map(plainMathml).join('')}</${name}>`;
}

/** OneNote spells a function's name with one element for each letter. */
const SPELLED_FUNCTION =
  /(?<![\w\\])(?:(?:a r c )?(?:s i n|c o s|t a n)(?: h)?|c o t|l o g|l n|e x p|l i m|m i n|m a x)(?![a-z])/g;

export function toLatex(math: Element): string {
  // Loaded by `require`, since most pages have no equation and rendering is synchronous.
  const { MathMLToLaTeX }: typeof import('mathml-to-latex') = require('mathml-to-latex');
  try {
    const latex = oneLine(MathMLToLaTeX.convert(plainMathml(math)));
    return latex.replace(SPELLED_FUNCTION, (name) => `\\${name.replaceAll(' ', '')}`);
  } catch {
    // The converter refuses an element with too few or too many parts.
    return `\\text{${oneLine(mathsWords(math))}}`;
  }
}

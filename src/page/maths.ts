import { createRequire } from 'node:module';
import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { findAll, textContent } from 'domutils';
import { escapeUTF8 } from 'entities';
import { isNamed } from './html.ts';
import { oneLine } from './paragraph.ts';

const require = createRequire(import.meta.url);

/** OneNote writes every variable in a mathematical italic, and puts invisible operators between them. */
function plainSymbols(text: string): string {
  return text
    .replace(/[\u{1D434}-\u{1D467}\u{1D6E2}-\u{1D71B}\u210E\u2145-\u2149]/gu, (letter) =>
      letter.normalize('NFKC'),
    )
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

const FUNCTION_NAME = /^(?:(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan)h|cot|sec|csc|log|ln|exp|lim|min|max|det)$/;
const ROW_ELEMENT = /^m(?:row|sqrt|td|style|enclose)$/;
/** The converter's time grows faster than its input, and no equation that a person wrote is this long. */
const MAX_ELEMENTS = 3000;

/** Combining marks. */
const ACCENTS = new Map([
  ['\u0302', 'hat'],
  ['\u0303', 'tilde'],
  ['\u0304', 'bar'],
  ['\u0305', 'overline'],
  ['\u0307', 'dot'],
  ['\u0308', 'ddot'],
  ['\u20D7', 'vec'],
]);

const BRACKETS = new Map([
  ['⟨', 'langle'],
  ['⟩', 'rangle'],
  ['⌊', 'lfloor'],
  ['⌋', 'rfloor'],
  ['⌈', 'lceil'],
  ['⌉', 'rceil'],
]);

export function toLatex(math: Element): string {
  try {
    if (findAll(() => true, math.children).length <= MAX_ELEMENTS) return oneLine(convert([math]));
  } catch {
    // The converter refuses an element with too few or too many parts.
  }
  return asText(oneLine(mathsWords(math)));
}

const asText = (words: string) =>
  `\\text{${words.replace(/[\\{}$&#%_]/g, (sign) => (sign === '\\' ? '\\textbackslash{}' : `\\${sign}`))}}`;

/** A private-use character for each piece that goes around the converter. */
const FIRST_STAND_IN = 0xe000;

function convert(nodes: AnyNode[]): string {
  const pieces: string[] = [];
  const standIn = (latex: string) =>
    `<mi>${String.fromCodePoint(FIRST_STAND_IN + pieces.push(latex) - 1)}</mi>`;
  const write = (node: AnyNode): string => {
    if (isText(node)) return escapeUTF8(plainSymbols(node.data));
    if (!isTag(node)) return '';
    const name = node.name.replace('mml:', '').replace(/^math$/, 'mrow');
    const own = ownLatex(name, node);
    if (own) return standIn(own);
    const groups = ROW_ELEMENT.test(name)
      ? spelledWords(node.children)
      : node.children.map((child) => [child]);
    const content = groups.map((group) => {
      const word = group.length > 1 ? plainSymbols(textContent(group)).trim() : '';
      return FUNCTION_NAME.test(word) ? standIn(`\\${word}`) : group.map(write).join('');
    });
    return `<${name}${attributesOf(node)}>${content.join('')}</${name}>`;
  };
  return library(nodes.map(write).join(''))
    .replace(/(?<=\\left|\\right)[⟨⟩⌊⌋⌈⌉]/g, (bracket) => `\\${BRACKETS.get(bracket)} `)
    .replace(/\p{Co}/gu, (found) => pieces[found.codePointAt(0)! - FIRST_STAND_IN] ?? found);
}

/** Groups letters that follow each other, since OneNote can spell a function's name with an element for each. */
function spelledWords(nodes: AnyNode[]): AnyNode[][] {
  const groups: AnyNode[][] = [];
  for (const node of nodes.filter((child) => isTag(child) || textContent(child).trim())) {
    const last = groups.at(-1);
    if (last && [last[0], node].every((letter) => isNamed(letter, /(?:^|:)mi$/))) last.push(node);
    else groups.push([node]);
  }
  return groups;
}

/** The converter reads an underscore in text as a subscript, knows no combining accent and drops rare signs. */
function ownLatex(name: string, element: Element): string | undefined {
  if (name === 'mover') {
    const [base, mark] = element.children.filter(isTag);
    const accent = mark && ACCENTS.get(textContent(mark).trim());
    return accent && `\\${accent}{${convert([base!])}}`;
  }
  if (!/^m(?:text|i|o)$/.test(name)) return undefined;
  const text = plainSymbols(textContent(element));
  const sign = text.trim();
  if (name === 'mtext') return sign && asText(text);
  if (FUNCTION_NAME.test(sign)) return `\\${sign}`;
  if (sign === '°') return '^{\\circ}';
  return /^[\u2190-\u2AFF]$/.test(sign) && !library(`<mo>${sign}</mo>`) ? sign : undefined;
}

/** The converter draws a missing bracket as a round one; a full stop is LaTeX for none. */
const attributesOf = ({ attribs }: Element): string =>
  Object.entries(attribs)
    .filter(([name]) => /^[a-z]+$/.test(name))
    .map(([name, value]) => ` ${name}="${escapeUTF8(value || (/^(?:open|close)$/.test(name) ? '.' : ''))}"`)
    .join('');

function library(mathml: string): string {
  // Loaded by `require`, since most pages have no equation and rendering is synchronous.
  const { MathMLToLaTeX }: typeof import('mathml-to-latex') = require('mathml-to-latex');
  return MathMLToLaTeX.convert(`<math>${mathml}</math>`);
}

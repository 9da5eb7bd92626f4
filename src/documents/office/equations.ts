import { Element, Text } from 'domhandler';
import { textContent } from 'domutils';
import { children, descendants, nameOf } from './xml.ts';

/** An `oMath` element of Word or PowerPoint as MathML, the form in which pages have their equations. */
export const mathmlOf = (equation: Element): Element => element('math', children(equation).flatMap(toMathml));

const element = (name: string, content: Element[], attributes = {}) => new Element(name, attributes, content);
const token = (name: string, text: string) => new Element(name, {}, [new Text(text)]);
const row = (parent: Element | undefined) => element('mrow', children(parent).flatMap(toMathml));

/** Office's elements that are MathML's under another name, and the parts that they take. */
const COUNTERPARTS = new Map([
  ['sSub', ['msub', 'e', 'sub']],
  ['sSup', ['msup', 'e', 'sup']],
  ['sSubSup', ['msubsup', 'e', 'sub', 'sup']],
  ['limLow', ['munder', 'e', 'lim']],
  ['limUpp', ['mover', 'e', 'lim']],
]);

function toMathml(source: Element): Element[] {
  const name = nameOf(source);
  const part = (partName: string) => row(children(source, partName)[0]);
  const setting = (key: string, usual: string) =>
    children(children(source, `${name}Pr`)[0], key)[0]?.attribs['m:val'] ?? usual;
  const marked = (usualMark: string, usualSide: string) => [
    element(setting('pos', usualSide) === 'top' ? 'mover' : 'munder', [
      part('e'),
      token('mo', setting('chr', usualMark)),
    ]),
  ];

  const [counterpart, ...parts] = COUNTERPARTS.get(name) ?? [];
  if (counterpart) return [element(counterpart, parts.map(part))];
  switch (name) {
    case 'r':
      return tokens(source);
    case 'f': {
      const bar = setting('type', 'bar') === 'noBar' ? { linethickness: '0' } : {};
      return [element('mfrac', [part('num'), part('den')], bar)];
    }
    case 'rad': {
      const degree = part('deg');
      return [textContent(degree) ? element('mroot', [part('e'), degree]) : element('msqrt', [part('e')])];
    }
    case 'nary': {
      const sign = token('mo', setting('chr', '∫'));
      const limits = [part('sub'), part('sup')];
      return [textContent(limits) ? element('msubsup', [sign, ...limits]) : sign, part('e')];
    }
    case 'func':
      return [part('fName'), part('e')];
    case 'sPre':
      return [element('mmultiscripts', [part('e'), element('mprescripts', []), part('sub'), part('sup')])];
    case 'd': {
      const brackets = { open: setting('begChr', '('), close: setting('endChr', ')') };
      const inside = children(source, 'e').map(row);
      return [element('mfenced', inside, { ...brackets, separators: setting('sepChr', '|') })];
    }
    case 'm':
      return [table(children(source, 'mr').map((line) => children(line, 'e')))];
    case 'eqArr':
      return [table(children(source, 'e').map((line) => [line]))];
    case 'acc':
      return marked('\u0302', 'top');
    case 'bar':
      return marked(setting('pos', 'bot') === 'top' ? '\u0305' : '_', 'bot');
    case 'groupChr':
      return marked('⏟', 'bot');
    default:
      // Settings, and what a tracked change deletes.
      return name.endsWith('Pr') || name === 'del' ? [] : children(source).flatMap(toMathml);
  }
}

function table(lines: Element[][]): Element {
  const cell = (content: Element) => element('mtd', [row(content)]);
  const line = (cells: Element[]) => element('mtr', cells.map(cell));
  return element('mtable', lines.map(line));
}

/** A run holds any number of symbols, which MathML wants one by one. */
function tokens(run: Element): Element[] {
  const text = textContent(descendants(run, 't'));
  if (descendants(run, 'nor').length > 0) return [token('mtext', text)];
  return Array.from(text.matchAll(/(\d+(?:\.\d+)?)|(\p{L})|\S/gu), ([symbol, number, letter]) => {
    if (number) return token('mn', symbol);
    return token(letter ? 'mi' : 'mo', symbol);
  });
}

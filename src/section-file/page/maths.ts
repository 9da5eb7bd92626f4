/** Equations, from the linear form in which OneNote stores them to MathML. */
import { tooDeep } from '../../core/limits.ts';
import { Property } from '../schema.ts';
import type { PropertySet } from '../store/properties.ts';
import { element, escaped } from './markup.ts';
import type { Run } from './runs.ts';

const OPEN = '\uFDD0';
const NEXT_ARGUMENT = '\uFDEE';
const CLOSE = '\uFDEF';
const TOKEN = /\d+(?:\.\d+)?|[^]/gu;
/** A construct takes up to four levels of MathML. */
const MAX_DEPTH = 30;

interface Construct {
  data: PropertySet | undefined;
  /** The MathML of each argument. */
  parts: string[];
}

export function toMathml(runs: Run[]): string {
  const open: Construct[] = [{ data: undefined, parts: [''] }];
  const add = (mathml: string) => {
    const { parts } = open.at(-1)!;
    parts[parts.length - 1] += mathml;
  };
  for (const { text, data } of runs) {
    // OneNote turns variables into mathematical italics, so a run with words in plain letters is prose.
    const isProse = /[a-z]{2}/i.test(text) && /\s/.test(text);
    for (const token of text.match(isProse ? /[^\uFDD0-\uFDEF]+|[^]/g : TOKEN) ?? []) {
      if (token === OPEN) {
        if (open.push({ data, parts: [''] }) > MAX_DEPTH) throw tooDeep('An equation', 'Read it in OneNote.');
      } else if (token === NEXT_ARGUMENT) open.at(-1)!.parts.push('');
      else if (token !== CLOSE) add(isProse ? element('mtext', {}, escaped(token)) : leaf(token));
      else if (open.length > 1) add(write(open.pop()!));
    }
  }
  while (open.length > 1) add(write(open.pop()!));
  const xmlns = 'http://www.w3.org/1998/Math/MathML';
  return element('math', { xmlns, display: 'block' }, open[0]!.parts.join(''));
}

function leaf(token: string): string {
  const content = escaped(token).trim();
  if (!content) return '';
  return element(/^\d/.test(token) ? 'mn' : /^\p{L}/u.test(token) ? 'mi' : 'mo', {}, content);
}

const row = (content = '') => element('mrow', {}, content);
const operator = (sign: string) => element('mo', {}, escaped(sign));
/** Each argument is one child, however much it holds. */
const layout = (name: string, ...parts: (string | undefined)[]) => element(name, {}, parts.map(row).join(''));

function scripts(base: string | undefined, below?: string, above?: string): string {
  if (below && above) return layout('msubsup', base, below, above);
  if (below || above) return layout(below ? 'msub' : 'msup', base, below || above);
  return row(base);
}

function table(cells: string[], columns: number): string {
  let rows = '';
  for (let start = 0; start < cells.length; start += columns) {
    const cellsOfRow = cells.slice(start, start + columns).map((cell) => element('mtd', {}, cell));
    rows += element('mtr', {}, cellsOfRow.join(''));
  }
  return element('mtable', {}, rows);
}

const Kind = {
  accent: 10,
  framed: 12,
  brackets: 13,
  separatedBrackets: 14,
  equationRows: 15,
  fraction: 16,
  function: 17,
  leftScripts: 18,
  lowerLimit: 19,
  matrix: 20,
  bigOperator: 21,
  operator: 22,
  overbar: 23,
  root: 25,
  slashedFraction: 26,
  stack: 27,
  stretched: 28,
  subscript: 29,
  bothScripts: 30,
  superscript: 31,
  underbar: 32,
  upperLimit: 33,
} as const;

/** Braces and brackets that stretch under their argument. All other signs go over it. */
const SIGNS_BELOW = '⏟⏝⎵⏡';

function write({ data, parts }: Construct): string {
  const sign = (property: number = Property.mathsSign) => {
    const code = data?.integer(property);
    return code ? String.fromCharCode(code) : '';
  };
  const [first, second, third] = parts;
  switch (data?.integer(Property.mathsKind)) {
    case Kind.accent:
      return element('mover', { accent: 'true' }, row(first) + operator(sign() || '\u0302'));
    case Kind.overbar:
      return element('mover', { accent: 'true' }, row(first) + operator('\u0305'));
    case Kind.underbar:
      return element('munder', {}, row(first) + operator('_'));
    case Kind.stretched:
      return element(SIGNS_BELOW.includes(sign()) ? 'munder' : 'mover', {}, row(first) + operator(sign()));
    case Kind.framed:
      return element('menclose', { notation: 'box' }, row(first));
    case Kind.brackets:
    case Kind.separatedBrackets: {
      const content = row(parts.join(operator(sign(Property.mathsSeparator) || '|')));
      // An empty attribute means no bracket, and a missing one a round bracket.
      return `<mfenced open="${escaped(sign())}" close="${escaped(sign(Property.mathsClosingSign))}">${content}</mfenced>`;
    }
    case Kind.equationRows:
    case Kind.stack:
      return table(parts, 1);
    case Kind.matrix:
      return table(parts, data?.integer(Property.mathsColumns) || 1);
    case Kind.fraction:
      return layout('mfrac', first, second);
    case Kind.slashedFraction:
      return element('mfrac', { bevelled: 'true' }, row(first) + row(second));
    case Kind.function:
      return row(row(first) + operator('\u2061') + row(second));
    case Kind.lowerLimit:
      return layout('munder', first, second);
    case Kind.upperLimit:
      return layout('mover', first, second);
    case Kind.bigOperator:
      return row(scripts(operator(sign() || '∫'), first, second) + row(third));
    case Kind.operator:
      return operator(sign()) + parts.join('');
    case Kind.root:
      return first ? layout('mroot', second, first) : layout('msqrt', second);
    case Kind.subscript:
    case Kind.bothScripts:
      return scripts(first, second, third);
    case Kind.superscript:
      return scripts(first, '', second);
    case Kind.leftScripts:
      return row(scripts('', first, second) + row(third));
    default:
      return row(parts.join(''));
  }
}

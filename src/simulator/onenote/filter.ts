import { Refusal } from '../exchange.ts';

export type Row = Record<string, unknown>;
type Expression = (row: Row) => unknown;
type TextFunction = (text: string, part: string) => unknown;

const TOKEN = /'(?:[^']|'')*'|\d{4}-\d\d-\d\d(?:T[\d:.]+Z)?|[\w/]+|\S/g;
const INSTANT = /^\d{4}-\d\d-\d\d/;

export const badQuery = (message: string): Refusal => new Refusal(400, '20143', message);

/** Negative, zero or positive; NaN, which fails every test, for values of different types. */
export function compare(left: unknown, right: unknown): number {
  if (typeof left !== typeof right) return Number.NaN;
  if (typeof left !== 'string') return Number(left) - Number(right);
  if (left === right) return 0;
  return left < String(right) ? -1 : 1;
}

const COMPARISONS = new Map<string, (order: number) => boolean>([
  ['eq', (order) => order === 0],
  ['ne', (order) => order !== 0],
  ['lt', (order) => order < 0],
  ['le', (order) => order <= 0],
  ['gt', (order) => order > 0],
  ['ge', (order) => order >= 0],
]);

const FUNCTIONS = new Map<string, TextFunction>([
  ['contains', (text, part) => text.includes(part)],
  ['startswith', (text, part) => text.startsWith(part)],
  ['endswith', (text, part) => text.endsWith(part)],
  ['tolower', (text) => text.toLowerCase()],
]);

/** Compiles a `$filter` over `properties`. Names, operators and text are all case-sensitive. */
export function parseFilter(source: string, properties: string[]): (row: Row) => boolean {
  const tokens: string[] = source.match(TOKEN) ?? [];
  const take = (token: string) => tokens[0] === token && tokens.shift() !== undefined;
  const expect = (token: string) => {
    if (!take(token)) throw badQuery(`The filter lacks a "${token}".`);
  };

  function disjunction(): Expression {
    const terms = [conjunction()];
    while (take('or')) terms.push(conjunction());
    return (row) => terms.some((term) => term(row));
  }

  function conjunction(): Expression {
    const terms = [comparison()];
    while (take('and')) terms.push(comparison());
    return (row) => terms.every((term) => term(row));
  }

  function comparison(): Expression {
    const negated = take('not');
    const left = operand();
    const test = COMPARISONS.get(tokens[0] ?? '');
    if (!test) return (row) => (left(row) === true) !== negated;
    tokens.shift();
    const right = operand();
    return (row) => test(compare(left(row), right(row))) !== negated;
  }

  function operand(): Expression {
    const token = tokens.shift() ?? '';
    const called = FUNCTIONS.get(token);
    if (called) return callOf(called);
    if (token === '(') {
      const inner = disjunction();
      expect(')');
      return inner;
    }
    if (/^'.*'$/s.test(token)) return () => token.slice(1, -1).replaceAll("''", "'");
    if (INSTANT.test(token)) return () => Date.parse(token);
    if (/^(\d+|true|false)$/.test(token)) return () => JSON.parse(token);
    if (!properties.includes(token)) throw badQuery(`The filter cannot use "${token}".`);
    return token.endsWith('DateTime') ? (row) => Date.parse(String(row[token])) : (row) => row[token];
  }

  function callOf(called: TextFunction): Expression {
    expect('(');
    const first = operand();
    const takesTwo = called.length > 1;
    if (takesTwo) expect(',');
    const second = takesTwo ? operand() : first;
    expect(')');
    return (row) => called(String(first(row)), String(second(row)));
  }

  const filter = disjunction();
  if (tokens.length > 0) throw badQuery(`The filter has a stray "${tokens[0]}".`);
  return (row) => filter(row) === true;
}

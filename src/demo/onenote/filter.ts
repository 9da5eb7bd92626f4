import { Refusal } from '../exchange.ts';

export type Row = Record<string, unknown>;
type Expression = (row: Row) => unknown;

const TOKEN = /'(?:[^']|'')*'|\d{4}-\d\d-\d\d(?:T[\d:.]+Z)?|[\w/]+|\S/g;
const INSTANT = /^\d{4}-\d\d-\d\d/;

export const badQuery = (message: string): Refusal => new Refusal(400, '20143', message);

/** Negative, zero or positive; NaN, which fails every test, for values of different types. */
export function compare(left: unknown, right: unknown): number {
  if (typeof left !== typeof right) return Number.NaN;
  if (typeof left !== 'string') return Number(left) - Number(right);
  return left === right ? 0 : left < String(right) ? -1 : 1;
}

const COMPARISONS = new Map<string, (order: number) => boolean>([
  ['eq', (order) => order === 0],
  ['ne', (order) => order !== 0],
  ['lt', (order) => order < 0],
  ['le', (order) => order <= 0],
  ['gt', (order) => order > 0],
  ['ge', (order) => order >= 0],
]);

const FUNCTIONS = new Map<string, (text: string, part: string) => unknown>([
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
    const call = FUNCTIONS.get(token);
    if (token === '(' || call) {
      if (call) expect('(');
      const first = call ? operand() : disjunction();
      if (call && call.length > 1) expect(',');
      const second = call && call.length > 1 ? operand() : first;
      expect(')');
      return call ? (row) => call(String(first(row)), String(second(row))) : first;
    }
    if (/^'.*'$/s.test(token)) return () => token.slice(1, -1).replaceAll("''", "'");
    if (INSTANT.test(token)) return () => Date.parse(token);
    if (/^(\d+|true|false)$/.test(token)) return () => JSON.parse(token);
    if (!properties.includes(token)) throw badQuery(`The filter cannot use "${token}".`);
    return token.endsWith('DateTime') ? (row) => Date.parse(String(row[token])) : (row) => row[token];
  }

  const filter = disjunction();
  if (tokens.length > 0) throw badQuery(`The filter has a stray "${tokens[0]}".`);
  return (row) => filter(row) === true;
}

import { invalid } from './call.ts';

type Row = Record<string, unknown>;
type Value = string | number;

const comparisons: Record<string, (value: Value, wanted: Value) => boolean> = {
  eq: (value, wanted) => value === wanted,
  ne: (value, wanted) => value !== wanted,
  lt: (value, wanted) => value < wanted,
  le: (value, wanted) => value <= wanted,
  gt: (value, wanted) => value > wanted,
  ge: (value, wanted) => value >= wanted,
  startswith: (value, wanted) => String(value).startsWith(String(wanted)),
};

const literal = String.raw`'(?:[^']|'')*'|-?\d+(?:\.\d+)?`;
const clause = new RegExp(
  String.raw`(?:^|\s+(and|or)\s+)(?:fields/(\w+) (eq|ne|lt|le|gt|ge) (${literal})|startswith\(fields/(\w+),\s*(${literal})\))`,
  'gy',
);

/** Comparisons joined by `and` and `or`, without brackets. */
export function parseFilter(filter: string): { columns: string[]; passes: (row: Row) => boolean } {
  const clauses = [...filter.matchAll(clause)];
  if (clauses.map(([whole]) => whole).join('') !== filter) throw invalid('Invalid filter clause');

  const columns: string[] = [];
  const alternatives: ((row: Row) => boolean)[][] = [];
  for (const [, joint, compared, operator = 'startswith', operand, started = '', prefix = ''] of clauses) {
    const [column, text] = [compared ?? started, operand ?? prefix];
    const wanted = text.startsWith("'") ? text.slice(1, -1).replaceAll("''", "'") : Number(text);
    columns.push(column);
    if (joint !== 'and') alternatives.push([]);
    alternatives
      .at(-1)
      ?.push(({ [column]: value }) =>
        typeof value === 'string' || typeof value === 'number'
          ? !!comparisons[operator]?.(value, wanted)
          : operator === 'ne',
      );
  }
  return { columns, passes: (row) => alternatives.some((tests) => tests.every((test) => test(row))) };
}

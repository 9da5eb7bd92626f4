import type { Span } from '../types.ts';

export interface CellRange {
  rows: Span;
  columns: Span;
}

export const WHOLE_SHEET: CellRange = {
  rows: { first: 1, last: Infinity },
  columns: { first: 1, last: Infinity },
};

/** Of a column's letters, or of an address that starts with them. A is 1. */
export function columnNumber(address = ''): number {
  let number = 0;
  for (let at = 0; at < 3 && address.charCodeAt(at) > 64; at++)
    number = number * 26 + (address.charCodeAt(at) & 31);
  return number;
}

export const columnName = (column: number): string =>
  column > 0 ? columnName(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26)) : '';

/** Takes B7, A1:F200, whole columns (A:C), whole rows (5:20) and an open end (A5:C). */
export function parseRange(written = ''): CellRange | undefined {
  const corners = written
    .replace(/\sto\s/i, ':')
    .replace(/^\s*=|[$\s]/g, '')
    .split(/[:\-–]|\.\./);
  if (corners.length > 2 || !corners.every((corner) => corner && /^[a-z]{0,3}(?:[1-9]\d*)?$/i.test(corner)))
    return undefined;
  const span = (numberOf: (corner: string) => number): Span => {
    const ends = [numberOf(corners[0]!) || 1, numberOf(corners.at(-1)!) || Infinity];
    return { first: Math.min(...ends), last: Math.max(...ends) };
  };
  return { rows: span((corner) => Number(corner.replace(/\D+/, ''))), columns: span(columnNumber) };
}

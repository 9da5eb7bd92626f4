/** For text from a notebook: a control character in a title could steer the terminal. */
export const printable = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

/** A table, with its columns padded to one width each. */
export function aligned(rows: string[][]): string {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lineOf = (row: string[]) => row.map((cell, column) => cell.padEnd(widthOf(column))).join('  ');
  return rows.map((row) => lineOf(row).trimEnd()).join('\n');
}

export const toMinute = (instant: string): string => instant.slice(0, 16).replace('T', ' ');

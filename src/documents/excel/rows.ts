/** A row as one line: its label, such as "7" or "7 (hidden)", then its cells from column A, all parted by tabs. */
export type RowLine = string;

/** A sheet's rows as UTF-8. A million strings would take several times the memory, and be slow to pass between threads. */
export interface PackedRows {
  bytes: Uint8Array;
  /** Where each row starts, and then where the last one ends. */
  starts: Uint32Array;
}

export function packRows(lines: RowLine[]): PackedRows {
  const bytes = Buffer.alloc(lines.reduce((sum, line) => sum + Buffer.byteLength(line), 0));
  const starts = new Uint32Array(lines.length + 1);
  for (const [at, line] of lines.entries()) starts[at + 1] = starts[at]! + bytes.write(line, starts[at]!);
  return { bytes, starts };
}

export const rowCount = ({ starts }: PackedRows): number => starts.length - 1;

const decoder = new TextDecoder();

export const rowAt = ({ bytes, starts }: PackedRows, index: number): RowLine =>
  decoder.decode(bytes.subarray(starts[index], starts[index + 1]));

export const rowNumber = (line: RowLine): number => Number.parseInt(line, 10);

/** The index of the first of `count` rows whose number is at least this. */
export function firstRowFrom(number: number, count: number, lineAt: (index: number) => RowLine): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (rowNumber(lineAt(middle)) < number) low = middle + 1;
    else high = middle;
  }
  return low;
}

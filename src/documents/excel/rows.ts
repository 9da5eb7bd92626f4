/** A row as one line: its label, such as "7" or "7 (hidden)", then its cells from column A, all parted by tabs. */
export type RowLine = string;

/** A sheet's rows as UTF-8. A million strings would take several times the memory, and be slow to pass between threads. */
export interface PackedRows {
  bytes: Uint8Array;
  /** For each row in ascending order: its number, and where it starts and ends in `bytes`. */
  index: Uint32Array;
}

/** Room that is never written to takes no memory, so a large step wastes nothing and leaves little to collect. */
const GROWTH = 6;

/** Packs rows as they are read. They can be changed afterwards. */
export class RowPacker {
  #bytes = Buffer.alloc(12_000);
  #end = 0;
  readonly #index: [number: number, start: number, end: number][] = [];

  /** With `at`, replaces the row in that place of the latest `packed`. */
  add(line: RowLine, at: number = this.#index.length): void {
    const start = this.#end;
    this.#end += Buffer.byteLength(line);
    if (this.#end > this.#bytes.length) {
      const larger = Buffer.alloc(Math.max(this.#end, GROWTH * this.#bytes.length));
      this.#bytes.copy(larger, 0, 0, start);
      this.#bytes = larger;
    }
    this.#bytes.write(line, start);
    this.#index[at] = [rowNumber(line), start, this.#end];
  }

  packed(): PackedRows {
    const index = new Uint32Array(3 * this.#index.length);
    for (const [at, entry] of this.#index.sort(([a], [b]) => a - b).entries()) index.set(entry, 3 * at);
    return { bytes: this.#bytes.subarray(0, this.#end), index };
  }
}

export const rowCount = ({ index }: PackedRows): number => index.length / 3;

const decoder = new TextDecoder();

export const rowAt = ({ bytes, index }: PackedRows, at: number): RowLine =>
  decoder.decode(bytes.subarray(index[3 * at + 1], index[3 * at + 2]));

export const rowNumber = (line: RowLine): number => Number.parseInt(line, 10);

/** The place of the first row whose number is at least this. */
export function firstRowFrom(rows: PackedRows, number: number): number {
  let [low, high] = [0, rowCount(rows)];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (rows.index[3 * middle]! < number) low = middle + 1;
    else high = middle;
  }
  return low;
}

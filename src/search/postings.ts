import type { PageTable } from './page-table.ts';

/** A page and a position on it travel as one number: the page's times this, plus the position. */
export const PAGE_STRIDE = 2 ** 27;

const OBJECT_BYTES = 1000;
const NOWHERE = new Int32Array();

/** Everywhere that one word or phrase occurs. */
export class Postings {
  /** Ascending. */
  readonly pages: Int32Array;
  /** For each of `pages`, its occurrences, weighted by their field and the page's length. */
  readonly frequencies: Float32Array;
  readonly #starts: Int32Array;
  readonly #positions: Int32Array;

  constructor(sorted: Float64Array, table: PageTable) {
    const pages: number[] = [];
    const starts: number[] = [];
    const frequencies: number[] = [];
    this.#positions = new Int32Array(sorted.length);
    for (let index = 0; index < sorted.length; index++) {
      const page = Math.floor(sorted[index]! / PAGE_STRIDE);
      const position = sorted[index]! - page * PAGE_STRIDE;
      if (page !== pages[pages.length - 1]) {
        pages.push(page);
        starts.push(index);
        frequencies.push(0);
      }
      this.#positions[index] = position;
      frequencies[pages.length - 1]! += table.weightAt(page, position);
    }
    starts.push(sorted.length);
    this.pages = new Int32Array(pages);
    this.frequencies = new Float32Array(frequencies);
    this.#starts = new Int32Array(starts);
  }

  get count(): number {
    return this.#positions.length;
  }

  get bytes(): number {
    return OBJECT_BYTES + 4 * (this.count + 3 * this.pages.length);
  }

  /** The first position on `pages[index]`. */
  firstAt(index: number): number {
    return this.#positions[this.#starts[index]!]!;
  }

  positionsOn(page: number): Int32Array {
    let [low, high] = [0, this.pages.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.pages[middle]! < page) low = middle + 1;
      else high = middle;
    }
    return this.pages[low] === page
      ? this.#positions.subarray(this.#starts[low], this.#starts[low + 1])
      : NOWHERE;
  }
}

/** Those of `starts` that have one of `positions` at `distance` after them. Both are ascending. */
export function followedBy(starts: Float64Array, positions: Float64Array, distance: number): Float64Array {
  let next = 0;
  return starts.filter((start) => {
    while (next < positions.length && positions[next]! < start + distance) next++;
    return positions[next] === start + distance;
  });
}

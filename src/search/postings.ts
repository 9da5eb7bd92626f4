import type { PageTable } from './page-table.ts';

/** An occurrence is one number that sorts by page and position: the page's times this, plus the position. */
const PAGE_STRIDE = 2 ** 27;

const OBJECT_BYTES = 700;
const NOWHERE = new Uint16Array();

type Integers = Uint16Array | Uint32Array;

/** Most numbers here fit into two bytes, which halves what the cache takes. */
const integers = (length: number, highest: number): Integers =>
  highest < 2 ** 16 ? new Uint16Array(length) : new Uint32Array(length);

const pageOf = (occurrence: number): number => Math.floor(occurrence / PAGE_STRIDE);

/** Everywhere that one word or phrase occurs. */
export class Postings {
  /** Ascending. */
  readonly pages: Integers;
  /** Where each page's stretch of `#positions` starts, and then where the last one ends. */
  readonly #starts: Integers;
  readonly #positions: Integers;

  constructor(sorted: Float64Array) {
    let [pageCount, lastPage, highestPosition] = [0, -1, 0];
    for (let at = 0; at < sorted.length; at++) {
      const page = pageOf(sorted[at]!);
      if (page !== lastPage) pageCount++;
      lastPage = page;
      highestPosition = Math.max(highestPosition, sorted[at]! - page * PAGE_STRIDE);
    }
    this.pages = integers(pageCount, lastPage);
    this.#starts = integers(pageCount + 1, sorted.length);
    this.#positions = integers(sorted.length, highestPosition);

    for (let at = 0, index = -1; at < sorted.length; at++) {
      const page = pageOf(sorted[at]!);
      if (index < 0 || page !== this.pages[index]) this.pages[++index] = page;
      this.#starts[index + 1] = at + 1;
      this.#positions[at] = sorted[at]! - page * PAGE_STRIDE;
    }
  }

  get count(): number {
    return this.#positions.length;
  }

  get bytes(): number {
    return OBJECT_BYTES + this.pages.byteLength + this.#starts.byteLength + this.#positions.byteLength;
  }

  /** The first position on `pages[index]`. */
  firstAt(index: number): number {
    return this.#positions[this.#starts[index]!]!;
  }

  /** The occurrences on `pages[index]`, weighted by their field and the page's length. */
  frequencyAt(index: number, table: PageTable): number {
    const page = this.pages[index]!;
    let frequency = 0;
    for (let at = this.#starts[index]!; at < this.#starts[index + 1]!; at++)
      frequency += table.weightAt(page, this.#positions[at]!);
    return frequency;
  }

  positionsOn(page: number): Integers {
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

  /** Adds to `found` each occurrence that has one of `other` at `distance` after it. */
  findFollowedBy(other: Postings, distance: number, found: PostingsBuilder): void {
    for (let index = 0, otherIndex = 0; index < this.pages.length; index++) {
      const page = this.pages[index]!;
      while (otherIndex < other.pages.length && other.pages[otherIndex]! < page) otherIndex++;
      if (other.pages[otherIndex] !== page) continue;
      let next = other.#starts[otherIndex]!;
      const last = other.#starts[otherIndex + 1]! - 1;
      for (let at = this.#starts[index]!; at < this.#starts[index + 1]!; at++) {
        const wanted = this.#positions[at]! + distance;
        while (next < last && other.#positions[next]! < wanted) next++;
        if (other.#positions[next] === wanted) found.add(page, wanted - distance);
      }
    }
  }
}

const GROWTH_BYTES = 2 ** 18;

/** Gathers occurrences in any order. A common word has a million, so its memory grows in place and is given back at once. */
export class PostingsBuilder {
  readonly #buffer = new ArrayBuffer(GROWTH_BYTES, { maxByteLength: 2 ** 30 });
  readonly #occurrences = new Float64Array(this.#buffer);
  #count = 0;
  #isSorted = true;

  add(page: number, position: number): void {
    if (this.#count === this.#occurrences.length) this.#buffer.resize(this.#buffer.byteLength + GROWTH_BYTES);
    const occurrence = page * PAGE_STRIDE + position;
    if (this.#count > 0 && occurrence < this.#occurrences[this.#count - 1]!) this.#isSorted = false;
    this.#occurrences[this.#count++] = occurrence;
  }

  /** The postings of all that `gather` adds. It must not call `build` itself. */
  build(gather: () => void): Postings {
    try {
      gather();
      const occurrences = this.#occurrences.subarray(0, this.#count);
      return new Postings(this.#isSorted ? occurrences : occurrences.sort());
    } finally {
      this.#count = 0;
      this.#isSorted = true;
      this.#buffer.resize(GROWTH_BYTES);
    }
  }
}

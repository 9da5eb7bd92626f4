/** Page numbers, one bit each. A common word is on most pages, and a `Set` of those would take a megabyte. */
export class PageSet {
  size = 0;
  readonly #bits: Int32Array;

  /** Every number must be below `limit`. */
  constructor(limit: number) {
    this.#bits = new Int32Array(Math.ceil(limit / 32));
  }

  has(page: number): boolean {
    return (this.#bits[page >> 5]! & (1 << page)) !== 0;
  }

  add(page: number): void {
    if (!this.has(page)) this.size++;
    this.#bits[page >> 5]! |= 1 << page;
  }

  /** In ascending order. */
  forEach(visit: (page: number) => void): void {
    for (let word = 0; word < this.#bits.length; word++) {
      // Each round clears the lowest bit that is left.
      for (let bits = this.#bits[word]!; bits !== 0; bits &= bits - 1)
        visit(32 * word + 31 - Math.clz32(bits & -bits));
    }
  }

  toArray(): number[] {
    const pages: number[] = [];
    this.forEach((page) => pages.push(page));
    return pages;
  }

  /** The best `count`, in order. Of two that are as good, the lower number goes first. */
  best(count: number, isBetter: (page: number, other: number) => boolean): number[] {
    const best: number[] = [];
    this.forEach((page) => {
      if (best.length === count && !isBetter(page, best[count - 1]!)) return;
      best.splice(best.findLastIndex((other) => !isBetter(page, other)) + 1, 0, page);
      if (best.length > count) best.pop();
    });
    return best;
  }
}

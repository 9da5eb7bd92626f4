import { overlap, type Box } from './box.ts';

/** Finds the boxes that overlap an area without looking at those far above or below it. */
export class ByHeight<T extends Box> {
  readonly #sorted: T[];
  /** The lowest edge of any box up to each one. */
  readonly #lowest: number[];

  constructor(boxes: T[]) {
    let lowest = -Infinity;
    this.#sorted = boxes.toSorted((a, b) => a.top - b.top);
    this.#lowest = this.#sorted.map(({ bottom }) => (lowest = Math.max(lowest, bottom)));
  }

  overlapping(area: Box): T[] {
    let first = 0;
    for (let last = this.#sorted.length; first < last;) {
      const middle = (first + last) >> 1;
      if (this.#lowest[middle]! < area.top) first = middle + 1;
      else last = middle;
    }
    const found: T[] = [];
    for (let at = first; at < this.#sorted.length && this.#sorted[at]!.top <= area.bottom; at++) {
      if (overlap(this.#sorted[at]!, area)) found.push(this.#sorted[at]!);
    }
    return found;
  }
}

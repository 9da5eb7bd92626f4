/** The lines drawn on a page, as the borders of cells. */
import { heightOf, widthOf, type Box } from '../../core/box.ts';

const SHORTEST = 4;

export class Rules {
  readonly #uprights: Box[];
  readonly #levels: Box[];

  constructor(rules: Box[]) {
    this.#uprights = rules.filter((rule) => heightOf(rule) > Math.max(SHORTEST, widthOf(rule)));
    this.#levels = rules.filter((rule) => widthOf(rule) > Math.max(SHORTEST, heightOf(rule)));
  }

  /** Whether an upright line stands between two places on a line of text. */
  hasUpright(from: number, to: number, { baseline, size }: { baseline: number; size: number }): boolean {
    return this.#uprights.some(
      ({ left, right, top, bottom }) =>
        left >= from - 0.5 && right <= to + 0.5 && top < baseline - 0.6 * size && bottom > baseline,
    );
  }

  /** Whether a level line passes `x` between two heights. */
  hasLevel(x: number, from: number, to: number): boolean {
    return this.#levels.some(({ left, right, top }) => left <= x && x <= right && from < top && top < to);
  }
}

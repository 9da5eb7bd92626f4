import { emptyBox, grow, heightOf, include, widthOf, type Box } from '../core/box.ts';
import type { Ink, PlacedStroke } from './strokes.ts';

/** A patch of ink that some tile must show. */
export interface InkRegion extends Box {
  /** Part of a rule, frame or arrow, which may be cut anywhere. Other regions are whole strokes of writing. */
  divisible: boolean;
}

/** The largest stroke that is kept in one piece: a long word in joined-up writing. */
const WHOLE_WIDTH = 400;
const WHOLE_HEIGHT = 200;
const CELL = 64;
/** How far apart the points are at which a long stroke is followed. */
const STEP = 8;
/** More than any row has, so that a cell's row and column make one number. */
const CELLS_PER_ROW = 2 ** 23;
/** Over five metres between two points is a jump in the data, not a line worth following with tiles. */
const LONGEST_SEGMENT = 20_000;
/** With `MAX_CELLS`, bounds the work that absurd coordinates can cause. */
const MAX_STEPS = 4_000_000;
const MAX_CELLS = 100_000;

export const staysWhole = (box: Box): boolean => widthOf(box) <= WHOLE_WIDTH && heightOf(box) <= WHOLE_HEIGHT;

/** Long strokes become the small cells that they pass through, so the blank inside of a frame costs no tile. */
export function inkRegionsOf({ strokes, points }: Ink): { regions: InkRegion[]; complete: boolean } {
  const regions: InkRegion[] = [];
  const cells = new Cells();
  for (const stroke of strokes) {
    const { box } = stroke;
    if (!staysWhole(box)) cells.follow(stroke, points);
    else
      regions.push({ left: box.left, top: box.top, right: box.right, bottom: box.bottom, divisible: false });
  }
  return { regions: regions.concat(cells.regions()), complete: cells.complete };
}

class Cells {
  complete = true;
  #addedSteps = 0;
  readonly #cells = new Map<number, { box: Box; reach: number }>();

  follow({ start, end, brush }: PlacedStroke, points: Float64Array): void {
    for (let at = start; at < end; at += 2) {
      const from = Math.max(start, at - 2);
      const x = points[at]!;
      const y = points[at + 1]!;
      const backX = points[from]! - x;
      const backY = points[from + 1]! - y;
      const length = Math.max(Math.abs(backX), Math.abs(backY));
      let steps = Math.max(1, Math.ceil(length / STEP));
      if (length > LONGEST_SEGMENT || this.#addedSteps + steps - 1 > MAX_STEPS) {
        this.complete = false;
        steps = 1;
      }
      this.#addedSteps += steps - 1;
      for (let step = 0; step < steps; step++) {
        this.#touch(x + (backX * step) / steps, y + (backY * step) / steps, brush.width / 2);
      }
    }
  }

  regions(): InkRegion[] {
    return Array.from(this.#cells.values(), ({ box, reach }) => ({ ...grow(box, reach), divisible: true }));
  }

  #touch(x: number, y: number, reach: number): void {
    const key = Math.floor(y / CELL) * CELLS_PER_ROW + Math.floor(x / CELL);
    let cell = this.#cells.get(key);
    if (!cell) {
      if (this.#cells.size >= MAX_CELLS) {
        this.complete = false;
        return;
      }
      cell = { box: emptyBox(), reach };
      this.#cells.set(key, cell);
    }
    include(cell.box, x, y);
    cell.reach = Math.max(cell.reach, reach);
  }
}

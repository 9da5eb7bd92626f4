/** Simplifying is quadratic at worst, so a long stroke is taken this many points at a time. */
const WINDOW = 256;

/** Douglas-Peucker: calls `keep`, in order, with the offset of each point needed to stay within `tolerance`. */
export function simplify(
  points: Float64Array,
  start: number,
  end: number,
  tolerance: number,
  keep: (offset: number) => void,
): void {
  const keepUpTo = (first: number, last: number): void => {
    const furthest = furthestFromChord(points, first, last, tolerance);
    if (furthest === undefined) return keep(last);
    keepUpTo(first, furthest);
    keepUpTo(furthest, last);
  };
  keep(start);
  for (let first = start; first < end - 2; first += 2 * WINDOW) {
    keepUpTo(first, Math.min(first + 2 * WINDOW, end - 2));
  }
}

/** Measures to the segment, not the endless line: the stem of a d goes up and comes back the same way. */
function furthestFromChord(points: Float64Array, first: number, last: number, tolerance: number) {
  const startX = points[first]!;
  const startY = points[first + 1]!;
  const chordX = points[last]! - startX;
  const chordY = points[last + 1]! - startY;
  const inverseLength = 1 / (chordX * chordX + chordY * chordY || 1);
  let greatest = tolerance * tolerance;
  let furthest: number | undefined;
  for (let at = first + 2; at < last; at += 2) {
    const x = points[at]! - startX;
    const y = points[at + 1]! - startY;
    const along = Math.max(0, Math.min(1, (x * chordX + y * chordY) * inverseLength));
    const offX = x - along * chordX;
    const offY = y - along * chordY;
    if (offX * offX + offY * offY > greatest) {
      greatest = offX * offX + offY * offY;
      furthest = at;
    }
  }
  return furthest;
}

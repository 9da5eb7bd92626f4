export const PIXELS_PER_HIMETRIC = 96 / 2540;

const pixelsPerUnit = new Map([
  ['himetric', PIXELS_PER_HIMETRIC],
  ['mm', 96 / 25.4],
  ['cm', 96 / 2.54],
  ['m', 96 / 0.0254],
  ['in', 96],
  ['pt', 96 / 72],
  ['pc', 16],
  ['px', 1],
]);

/** Page pixels in one `unit`, or undefined if it is not a length. */
export const pixelsPer = (unit: string | undefined): number | undefined =>
  pixelsPerUnit.get(unit?.toLowerCase() ?? '');

import { grow, type Box } from '../core/box.ts';
import type { Brush } from './brush.ts';
import type { PlannedTile } from './drawing.ts';
import { pixelSize, type Frame } from './layout.ts';
import { simplify } from './simplify.ts';
import type { Stroke } from './strokes.ts';

/** Paths count in tenths of a picture pixel, since whole numbers are quicker to write and to parse. */
export const UNITS = 10;
const TOLERANCE_PIXELS = 1 / 3;
const THINNEST_PIXELS = 1.5;
const SMALLEST_DOT_PIXELS = 3;
const WHITE_EDGES = 2.5;
/** On a thinner line a round corner takes longer to paint and looks the same. */
const ROUND_JOIN_PIXELS = 2.5;
/** Line that one tile may hold, in picture pixels: enough to cover it many times over. It bounds the painting time. */
const MAX_LENGTH = 4_000_000;
/** What a stroke and a corner cost the renderer, as lengths of line. */
const STROKE_LENGTH = 100;
const CORNER_LENGTH = 10;

export interface InkPaths {
  highlighters: string;
  pens: string;
  /** False if the tile is so crowded that the last strokes were left out. */
  complete: boolean;
}

/**
 * Each stroke is a path of its own: the renderer takes longer over merged ones.
 * `onPictures` gives white ink, which is drawn grey, a white edge, since the picture may be dark.
 */
export function inkPaths(
  { frame, strokes }: PlannedTile,
  points: Float64Array,
  onPictures: boolean,
): InkPaths {
  const pen = new Pen(frame, points);
  const paths = { highlighters: '', pens: '' };
  for (const { brush, ...stretch } of onPictures ? strokes : []) {
    if (brush.white && !brush.highlighter) {
      paths.pens += pen.path({
        ...stretch,
        brush: { ...brush, color: '#ffffff', width: brush.width + WHITE_EDGES },
      });
    }
  }
  for (const stroke of strokes) paths[stroke.brush.highlighter ? 'highlighters' : 'pens'] += pen.path(stroke);
  return { ...paths, complete: pen.length <= MAX_LENGTH };
}

/** `content` counts in `UNITS` from the frame's top left corner. */
export function svgDocument(frame: Frame, content: string): string {
  const { width, height } = pixelSize(frame);
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" ` +
    `viewBox="0 0 ${width * UNITS} ${height * UNITS}" fill="none">${content}</svg>`
  );
}

class Pen {
  length = 0;
  readonly #frame: Frame;
  readonly #points: Float64Array;

  constructor(frame: Frame, points: Float64Array) {
    this.#frame = frame;
    this.#points = points;
  }

  path(stroke: Stroke): string {
    const { brush, start } = stroke;
    this.length += STROKE_LENGTH;
    if (this.length > MAX_LENGTH) return '';
    const data = this.#lines(stroke);
    if (data !== undefined) return data && this.#element(brush, THINNEST_PIXELS, data);
    // A highlighter's flat ends give a dot no width of its own.
    const dotLength = brush.highlighter ? SMALLEST_DOT_PIXELS * UNITS : 1;
    const dot = `M${this.#x(this.#points[start]!)} ${this.#y(this.#points[start + 1]!)}h${dotLength}`;
    return this.#element(brush, SMALLEST_DOT_PIXELS, dot);
  }

  #element({ color, width, opacity, highlighter }: Brush, thinnest: number, data: string): string {
    const units = Math.round(Math.max(width * this.#frame.scale, thinnest) * UNITS);
    const cap = highlighter ? 'butt' : 'round';
    const join = units > ROUND_JOIN_PIXELS * UNITS ? 'round' : 'bevel';
    return `<path stroke="${color}" stroke-width="${units}" stroke-opacity="${opacity}" stroke-linecap="${cap}" stroke-linejoin="${join}" d="${data}"/>`;
  }

  /** Path data for the parts of the stroke that are in view; undefined if the stroke is a dot. */
  #lines({ start, end, brush }: Stroke): string | undefined {
    const points = this.#points;
    const { scale } = this.#frame;
    const view = grow(this.#frame, brush.width);
    const lines: number[][] = [];
    let travelled = 0;
    let previous = start;
    let joined = false;

    simplify(points, start, end, TOLERANCE_PIXELS / scale, (at) => {
      if (at === start || this.length > MAX_LENGTH) return;
      const x = points[previous]!;
      const y = points[previous + 1]!;
      const dx = points[at]! - x;
      const dy = points[at + 1]! - y;
      const distance = (Math.abs(dx) + Math.abs(dy)) * scale;
      const [enter, leave] = partInView(view, x, y, dx, dy);
      if (enter <= leave) {
        if (!joined) lines.push([this.#x(x + enter * dx), this.#y(y + enter * dy)]);
        lines.at(-1)!.push(this.#x(x + leave * dx), this.#y(y + leave * dy));
        this.length += distance * (leave - enter) + CORNER_LENGTH;
      }
      joined = enter <= leave && leave === 1;
      travelled += distance;
      previous = at;
    });
    // `join` would make a string of each number first, which is slower.
    return travelled < 1 ? undefined : lines.map((line) => `M${JSON.stringify(line).slice(1, -1)}`).join('');
  }

  #x(onPage: number): number {
    return Math.round((onPage - this.#frame.left) * this.#frame.scale * UNITS);
  }

  #y(onPage: number): number {
    return Math.round((onPage - this.#frame.top) * this.#frame.scale * UNITS);
  }
}

/** Liang-Barsky: the fractions of a segment at which it enters and leaves the view. In the wrong order if it misses. */
function partInView(view: Box, x: number, y: number, dx: number, dy: number): [number, number] {
  const left = (view.left - x) / dx;
  const right = (view.right - x) / dx;
  const top = (view.top - y) / dy;
  const bottom = (view.bottom - y) / dy;
  return [
    Math.max(0, Math.min(left, right), Math.min(top, bottom)),
    Math.min(1, Math.max(left, right), Math.max(top, bottom)),
  ];
}

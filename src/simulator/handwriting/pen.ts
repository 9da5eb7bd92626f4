import { inkDocument, type Brush, type Point, type Stroke } from '../onenote/inkml.ts';
import { Random } from '../random.ts';
import { ALPHABET, JOINS } from './alphabet.ts';

interface Knot {
  at: Point;
  corner: boolean;
}

const BLUE: Brush = { kind: 'pen', color: '#1B3A8C' };
export const RED: Brush = { kind: 'pen', color: '#C8322B' };
export const YELLOW: Brush = { kind: 'highlighter', color: '#FFE83D' };

const SLANT = 0.2;
const PIXELS_PER_SAMPLE = 1.5;

function parsePath(path: string, place: (x: number, y: number) => Point): Knot[][] {
  return (path ? path.split(' / ') : []).map((stroke) =>
    stroke.split(' ').map((knot) => {
      const [x = 0, y = 0] = knot.split(',').map(Number.parseFloat);
      return { at: place(x, y), corner: knot.endsWith('!') };
    }),
  );
}

const distance = (a: Point, b: Point): number => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** Samples a curve through the knots, whose direction at each is that of the line between its neighbours. */
function smooth(knots: Knot[]): Point[] {
  return knots.flatMap((to, index): Point[] => {
    const from = knots[index - 1];
    if (!from) return [to.at];
    const before = (!from.corner && knots[index - 2]) || from;
    const after = (!to.corner && knots[index + 1]) || to;
    const length = distance(from.at, to.at);
    const steps = Math.ceil(length / PIXELS_PER_SAMPLE);
    const hermite = (axis: 0 | 1, t: number) => {
      const tangent = (a: Knot, b: Knot) =>
        ((b.at[axis] - a.at[axis]) * length) / (distance(a.at, b.at) || 1);
      const eased = from.at[axis] + (to.at[axis] - from.at[axis]) * t * t * (3 - 2 * t);
      return eased + t * (1 - t) * ((1 - t) * tangent(before, to) - t * tangent(from, after));
    };
    return Array.from({ length: steps }, (_, step) => [
      hermite(0, (step + 1) / steps),
      hermite(1, (step + 1) / steps),
    ]);
  });
}

/** Writes and sketches with a slightly unsteady hand. Positions are page pixels. */
export class Pen {
  readonly strokes: Stroke[] = [];
  readonly #random: Random;

  constructor(seed = 1) {
    this.#random = new Random(seed);
  }

  /** Writes one line from `left` along `baseline`, and returns where it ends. `size` is the height of a small letter. */
  write(text: string, left: number, baseline: number, { brush = BLUE, size = 12 } = {}): number {
    const random = this.#random;
    const drift = random.jitter(0.008);
    const paths: Knot[][] = [];
    let x = left;
    let joinable: Knot[] | undefined;
    for (const character of text) {
      const glyph = ALPHABET[character];
      if (!glyph) throw new Error(`The alphabet has no "${character}".`);
      const scale = (size / 10) * (1 + random.jitter(0.05));
      const slant = SLANT + random.jitter(0.035);
      const y = baseline + (x - left) * drift + random.jitter(0.45) * scale;
      const [main, ...marks] = parsePath(glyph[1], (across, up) => [
        x + (across + up * slant + random.jitter(0.2)) * scale,
        y - (up + random.jitter(0.2)) * scale,
      ]);
      const joined = main?.[0] && JOINS.into.includes(character) ? joinable : undefined;
      if (joined && main?.[0]) {
        main[0].corner = true;
        joined.push(...main);
      } else if (main) paths.push(main);
      paths.push(...marks);
      joinable = JOINS.from.includes(character) ? (joined ?? main) : undefined;
      x += (glyph[0] + 0.5 + random.jitter(0.3)) * scale;
    }
    this.#add(paths, brush);
    return x;
  }

  /** Draws a path in the alphabet's notation, but in pixels from `left` and `top`, with y growing downwards. */
  sketch(path: string, left = 0, top = 0, brush = BLUE): void {
    const shaky = (value: number) => value + this.#random.jitter(0.7);
    this.#add(
      parsePath(path, (x, y) => [shaky(left + x), shaky(top + y)]),
      brush,
    );
  }

  get inkml(): string {
    return inkDocument(this.strokes);
  }

  #add(paths: Knot[][], brush: Brush): void {
    this.strokes.push(...paths.map((knots) => ({ brush, points: smooth(knots) })));
  }
}

/** InkML in Graph's dialect that reads as `text`, a line for each of its lines. Plain letters, digits and punctuation. */
export function handwrite(text: string, { left = 48, top = 120, seed = 1 } = {}): string {
  const pen = new Pen(seed);
  for (const [index, line] of text.split('\n').entries()) pen.write(line, left, top + 24 + index * 44);
  return pen.inkml;
}

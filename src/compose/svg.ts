import { boxAt, heightOf, widthOf, type Box } from '../core/box.ts';
import type { Frame } from '../ink/layout.ts';
import { inkPaths, UNITS } from '../ink/svg.ts';
import { Face, UNITS_PER_EM } from './fonts.ts';
import type { PageTile } from './plan.ts';
import { border, isPicture, type Fill, type Line, type PictureShape, type TextShape } from './shapes.ts';

/** A tile but for its pictures, as content for `svgDocument`. */
export interface Layers {
  /** Shading and highlighter, which colour what is under them and hide none of it. */
  tints: string;
  /** Typed text, then the pen. */
  writing: string;
  /** False if the tile is so crowded that something was left out. */
  complete: boolean;
  /** Characters that are drawn as boxes. */
  lacking: string[];
}

/** Several times what a tile holds at a size that can be read. It bounds the painting time. */
const MAX_ELEMENTS = 40_000;
const FRAME_COLOR = '#767676';
const LABEL = { family: 'calibri', size: 13, bold: false, italic: true };
const LABEL_INSET = 6;

/** Each picture of the tile gets a labelled frame, unless `isShown`. */
export function layersOf(
  tile: PageTile,
  points: Float64Array,
  isShown: (picture: PictureShape) => boolean,
): Layers {
  const painter = new ShapePainter(tile.frame);
  let tints = '';
  let typed = '';
  for (const shape of tile.shapes) {
    if (painter.elements > MAX_ELEMENTS) break;
    if (shape.kind === 'fill') tints += painter.fill(shape);
    else if (shape.kind === 'line') typed += painter.line(shape);
    else if (shape.kind === 'text') typed += painter.text(shape);
    else if (!isShown(shape)) typed += painter.labelledFrame(shape);
  }
  const { highlighters, pens, complete } = inkPaths(tile, points, tile.shapes.some(isPicture));
  return {
    tints: tints + highlighters,
    writing: painter.definitions + typed + pens,
    complete: complete && painter.elements <= MAX_ELEMENTS,
    lacking: [...painter.lacking],
  };
}

/** Text is drawn as outlines, so the renderer needs no font and can choose no other. */
class ShapePainter {
  elements = 0;
  readonly lacking = new Set<string>();
  readonly #frame: Frame;
  readonly #outlines = new Map<string, string>();

  constructor(frame: Frame) {
    this.#frame = frame;
  }

  get definitions(): string {
    const paths = Array.from(this.#outlines, ([key, data]) => `<path id="${key}" d="${data}"/>`);
    return `<defs>${paths.join('')}</defs>`;
  }

  fill({ color, ...box }: Fill): string {
    return `<path fill="${color}" d="${this.#path(border(box, color))}"/>`;
  }

  line(line: Line): string {
    const width = Math.round(Math.max(1, 0.8 * this.#frame.scale) * UNITS);
    return `<path stroke="${line.color}" stroke-width="${width}" d="${this.#path(line)}"/>`;
  }

  text({ text, left, baseline, typeface, color }: TextShape): string {
    const face = Face.of(typeface);
    const { size } = typeface;
    const scale = (size * this.#frame.scale * UNITS) / UNITS_PER_EM;
    let x = left;
    let drawn = '';
    for (const character of text) {
      const { key, advance, stretch, outline } = face.glyph(character);
      const start = x;
      x += advance * size;
      if (x < this.#frame.left - size || start > this.#frame.right + size) continue;
      if (!outline) {
        this.lacking.add(character);
        drawn += this.line(
          border(
            boxAt(start + 0.1 * size, baseline - 0.7 * size, Math.max(0, advance - 0.2) * size, 0.7 * size),
            FRAME_COLOR,
          ),
        );
      } else if (key && character !== ' ') {
        if (!this.#outlines.has(key)) this.#outlines.set(key, outline());
        this.elements++;
        drawn += `<use href="#${key}" fill="${color}" transform="matrix(${scale * stretch} 0 0 ${-scale} ${this.#point(start, baseline)})"/>`;
      }
    }
    return drawn;
  }

  /** The label stands in the part of the frame that is in view. */
  labelledFrame(picture: PictureShape): string {
    const left = Math.max(picture.left, this.#frame.left) + LABEL_INSET;
    const top = Math.max(picture.top, this.#frame.top) + LABEL_INSET;
    const label: Box = { ...picture, left, top };
    const face = Face.of(LABEL);
    let room = heightOf(label) > LABEL.size ? (widthOf(label) - LABEL_INSET) / LABEL.size : 0;
    const text = Iterator.from(`Not shown. ${picture.label}`.slice(0, 300))
      .filter((character) => (room -= face.glyph(character).advance) >= 0)
      .toArray()
      .join('');
    const words: TextShape = {
      ...label,
      kind: 'text',
      text,
      baseline: top + LABEL.size,
      typeface: LABEL,
      color: FRAME_COLOR,
    };
    return this.line(border(picture, FRAME_COLOR)) + this.text(words);
  }

  #path({ left, top, points }: Line): string {
    this.elements++;
    let data = 'M';
    for (let at = 0; at < points.length; at += 2)
      data += `${this.#point(left + points[at]!, top + points[at + 1]!)} `;
    return data;
  }

  #point(x: number, y: number): string {
    const { left, top, scale } = this.#frame;
    return `${Math.round((x - left) * scale * UNITS)} ${Math.round((y - top) * scale * UNITS)}`;
  }
}

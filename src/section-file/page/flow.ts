import { around, grow, heightOf, overlap, widthOf, type Box } from '../../core/box.ts';
import { PIXELS_PER_POINT } from '../../page/html.ts';
import { Property } from '../schema.ts';
import type { PropertySet } from '../store/properties.ts';
import { pixelsOf } from '../store/values.ts';
import { move, type Stroke } from './ink.ts';
import { boxOf } from './strokes.ts';

/** In multiples of the font size. */
const CHARACTER_WIDTH = 0.48;
const LINE_HEIGHT = 1.22;
const NARROWEST = 40;
/** Pixels after a handwritten word that does not say how much room it takes. */
const WORD_GAP = 8;

/**
 * Follows the content of an outline down the page. Handwriting in a line of text has no position of its own, so it
 * is put where this estimate has got to.
 */
export class Flow {
  readonly left: number;
  readonly width: number;
  /** Of the current line. */
  top: number;
  #indent = 0;
  #used = 0;
  #lineHeight = 0;

  constructor(left: number, top: number, width: number) {
    this.left = left;
    this.top = top;
    this.width = width;
  }

  get lineStart(): number {
    return this.left + this.#indent;
  }

  indent(pixels: number): void {
    this.#indent = pixels;
  }

  addText(text: string, points: number): void {
    const size = points * PIXELS_PER_POINT;
    this.#lineHeight = Math.max(this.#lineHeight, size * LINE_HEIGHT);
    const used = this.#used + text.length * size * CHARACTER_WIDTH;
    this.top += Math.floor(used / this.#room) * this.#lineHeight;
    this.#used = used % this.#room;
  }

  addSpace(): void {
    this.#used += 2 * WORD_GAP;
  }

  addBlock(height: number): void {
    this.top += height;
  }

  /** Moves the strokes of a word or drawing into the line. `data` may give the room that OneNote left for them. */
  addStrokes(strokes: Stroke[], data?: PropertySet): void {
    if (strokes.length === 0) return;
    const drawn = around(strokes.map(({ points }) => boxOf(points)));
    const given = data && roomOf(data);
    const room = given && overlap(grow(given, WORD_GAP), drawn) ? given : grow(drawn, WORD_GAP / 2);
    if (this.#used > 0 && this.#used + widthOf(room) > this.#room) this.endLine();
    move(strokes, this.lineStart + this.#used - room.left, this.top - room.top);
    this.#used += widthOf(room);
    this.#lineHeight = Math.max(this.#lineHeight, heightOf(room));
  }

  endLine(): void {
    this.top += this.#lineHeight;
    this.#used = this.#lineHeight = 0;
  }

  get #room(): number {
    return Math.max(this.width - this.#indent, NARROWEST);
  }
}

/** In the coordinates of the word's strokes, which can be its own, its outline's or the page's. */
function roomOf(properties: PropertySet): Box | undefined {
  const sides = [Property.wordLeft, Property.wordTop, Property.wordWidth, Property.wordHeight];
  const [left = 0, top = 0, width = 0, height = 0] = sides.map((side) => pixelsOf({ properties }, side));
  return width > 0 && height > 0 ? { left, top, right: left + width, bottom: top + height } : undefined;
}

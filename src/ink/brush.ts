import { PIXELS_PER_HIMETRIC, pixelsPer } from './units.ts';
import type { XmlElement } from './xml.ts';

/** How a stroke is painted on white paper. */
export interface Brush {
  /** `#rrggbb` */
  color: string;
  /** In page pixels. */
  width: number;
  opacity: number;
  highlighter: boolean;
  /** The author's ink is white, and `color` stands in for that. */
  white: boolean;
}

const DEFAULT_WIDTH = 1.5;
const MAX_WIDTH = 120;
const HIGHLIGHTER_OPACITY = 0.5;
const MIN_OPACITY = { marking: 0.25, writing: 0.75 };
/** A brush this thin, even a highlighter, was used to write and not to mark. */
const WRITING_WIDTH = 8;
/** The brightest, from 0 to 255, that writing may be and still be read on white. */
const MAX_BRIGHTNESS = 190;
/** Ink with this much of red, green and blue counts as white. */
const WHITE_LEVEL = 225;
/** The most that a highlighter may darken the paper, so that dark writing stands out on it. */
const MAX_SHADE = 80;

/** From `brushProperty` elements, of which a later one overrides an earlier. */
export function brushFrom(properties: XmlElement[]): Brush {
  const byName = new Map(properties.map(({ attributes }) => [attributes.name, attributes]));
  const value = (name: string) => byName.get(name)?.value;
  const length = (name: string) =>
    Number(value(name)) * (pixelsPer(byName.get(name)?.units) ?? PIXELS_PER_HIMETRIC) || 0;

  // Graph gives transparency from 0 to 1, desktop Office from 0 to 255.
  const given = Math.max(0, Number(value('transparency')) || 0);
  const transparency = given > 1 ? given / 255 : given;
  const highlighter = value('rasterOp') === 'maskPen' || (value('tip') === 'rectangle' && transparency > 0);
  const width = Math.min(Math.max(length('width'), length('height'), 0) || DEFAULT_WIDTH, MAX_WIDTH);
  const opacity = highlighter && transparency === 0 ? HIGHLIGHTER_OPACITY : 1 - transparency;
  const marksText = highlighter && width > WRITING_WIDTH;
  const writes = width <= WRITING_WIDTH;
  const digits = /^#([\da-f]{6})$/i.exec(value('color')?.trim() ?? '')?.[1] ?? '000000';
  const levels = [...Buffer.from(digits, 'hex')];
  const color = visibleColor(levels, marksText);
  const most = marksText ? Math.min(1, MAX_SHADE / (255 - brightnessOf(color))) : 1;
  return {
    color: `#${Buffer.from(color).toString('hex')}`,
    width,
    opacity: Math.min(most, Math.max(opacity, writes ? MIN_OPACITY.writing : MIN_OPACITY.marking)),
    highlighter,
    white: isWhite(levels),
  };
}

const brightnessOf = ([red = 0, green = 0, blue = 0]: number[]) => 0.299 * red + 0.587 * green + 0.114 * blue;

const isWhite = (levels: number[]) => Math.min(...levels) >= WHITE_LEVEL;

/** White ink from dark mode turns a grey that shows on white and on black; pale writing darkens in its own hue. */
function visibleColor(levels: number[], marksText: boolean): number[] {
  if (isWhite(levels)) return levels.map(() => (marksText ? 0xc0 : 0x50));
  const dimming = marksText ? 1 : Math.min(1, MAX_BRIGHTNESS / brightnessOf(levels));
  return levels.map((level) => Math.round(level * dimming));
}

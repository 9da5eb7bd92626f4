import type { Element } from 'domhandler';
import { pixels, PIXELS_PER_POINT, styleOf } from '../../page/html.ts';
import type { Typeface } from '../fonts.ts';

/** How text is drawn at some point in the page, after inheritance. */
export interface Style extends Typeface {
  color: string;
  highlight: string | null;
  underline: boolean;
  strike: boolean;
  /** How far the baseline is raised, in page pixels. */
  rise: number;
  /** The share of a line's spare room that goes before it: 0 for left, 1 for right. */
  align: number;
  /** Whether a newline in the source ends a line. */
  preformatted: boolean;
}

export const BODY: Style = {
  family: 'calibri',
  size: 11 * PIXELS_PER_POINT,
  bold: false,
  italic: false,
  color: '#000000',
  highlight: null,
  underline: false,
  strike: false,
  rise: 0,
  align: 0,
  preformatted: false,
};

const LARGEST_SIZE = 200 * PIXELS_PER_POINT;
const SCRIPT_SIZE = 2 / 3;

const heading = (points: number, color: string, italic = false) => ({
  size: points * PIXELS_PER_POINT,
  color,
  italic,
});

const STYLE_OF_ELEMENT = new Map<string, Partial<Style>>([
  ['h1', heading(16, '#1e4e79')],
  ['h2', heading(14, '#2e75b5')],
  ['h3', heading(12, '#5b9bd5')],
  ['h4', heading(12, '#5b9bd5', true)],
  ['h5', heading(11, '#2e75b5')],
  ['h6', heading(11, '#2e75b5', true)],
  ['a', { color: '#0563c1', underline: true }],
  ['u', { underline: true }],
  ['mark', { highlight: 'yellow' }],
  ['code', { family: 'consolas' }],
  ['pre', { family: 'consolas', preformatted: true }],
  ...['b', 'strong', 'th'].map((name) => [name, { bold: true }] as const),
  ...['i', 'em'].map((name) => [name, { italic: true }] as const),
  ...['s', 'del', 'strike'].map((name) => [name, { strike: true }] as const),
]);

const ALIGNMENTS = new Map([
  ['left', 0],
  ['center', 0.5],
  ['right', 1],
]);

/** A colour that is safe to write into SVG, or null. */
const colorOf = (value = ''): string | null =>
  /^(?:#[\da-f]{3,8}|rgba?\([\d\s.,%]+\)|(?!transparent|none|auto|in)[a-z]+)$/i.test(value)
    ? value.toLowerCase()
    : null;

export const backgroundIn = (css: Map<string, string>): string | null =>
  colorOf(css.get('background-color') ?? css.get('background'));

export function styleInside(element: Element, outer: Style): Style {
  const css = styleOf(element);
  const style = { ...outer, ...STYLE_OF_ELEMENT.get(element.name) };
  if (element.attribs.dir === 'rtl' || css.get('direction') === 'rtl') style.align = 1;
  for (const [property, value] of css) Object.assign(style, declared(property, value.toLowerCase()));
  // A cell's or a box's background is its shading, which is not repeated behind each word.
  if (!/^(?:body|div|table|t[rdh])$/.test(element.name))
    style.highlight = backgroundIn(css) ?? style.highlight;

  const script = css.get('vertical-align') ?? element.name;
  if (!/^su(?:b|p|per)$/.test(script)) return style;
  const rise = style.rise + style.size * (script === 'sub' ? -0.14 : 0.33);
  return { ...style, rise, size: style.size * SCRIPT_SIZE };
}

function declared(property: string, value: string): Partial<Style> | undefined {
  switch (property) {
    case 'font-family':
      return { family: value.split(',')[0]!.replace(/["']/g, '').trim() };
    case 'font-size': {
      const size = /p[tx]$/.test(value) && pixels(value);
      return size && size > 0 ? { size: Math.min(size, LARGEST_SIZE) } : undefined;
    }
    case 'font-weight':
      return { bold: /^(?:bold|[6-9]00)/.test(value) };
    case 'font-style':
      return { italic: /^(?:italic|oblique)/.test(value) };
    case 'text-decoration':
      return { underline: value.includes('underline'), strike: value.includes('line-through') };
    case 'text-align':
      return { align: ALIGNMENTS.get(value) ?? 0 };
    case 'color':
      return { color: colorOf(value) ?? BODY.color };
    default:
      return undefined;
  }
}

/** No page is this large, and the renderer's arithmetic holds up to it. */
export const LONGEST = 20_000;

/** A width, height or margin in page pixels, or null if it is absent or makes no sense. */
export function lengthOf(value: string | undefined): number | null {
  const length = value?.endsWith('in') ? Number.parseFloat(value) * 96 : pixels(value);
  return length !== null && length >= 0 ? Math.min(length, LONGEST) : null;
}

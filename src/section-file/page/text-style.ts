import { CODE_FONT, QUOTE_COLOR } from '../../page/text-style.ts';
import { Property } from '../schema.ts';
import type { Node } from '../store/space.ts';
import { cssColor } from '../store/values.ts';
import { css } from './markup.ts';

const FLAGS = [
  'bold',
  'italic',
  'underline',
  'strike',
  'superscript',
  'subscript',
  'isLink',
  'hidden',
  'isMaths',
  'isEmbedded',
] as const;

export interface TextStyle extends Partial<Record<(typeof FLAGS)[number], boolean>> {
  font: string;
  points: number;
  color?: string;
  highlight?: string;
  embeddedKind?: number;
}

/** What Graph leaves unsaid. */
export const DEFAULT_STYLE: TextStyle = { font: 'Calibri', points: 11 };

/** Graph marks these two paragraph styles by their usual looks alone, whatever a notebook has made of them. */
const USUAL_STYLES = new Map<string, Partial<TextStyle>>([
  ['code', { font: CODE_FONT }],
  ['blockquote', { color: QUOTE_COLOR, italic: true }],
]);

/** Longer than any font's name. */
const FONT_CHARACTERS = 64;

/** A page's runs share a few styles, and reading one again for each run is slow. */
const knownStyles = new WeakMap<Node, { inherited: TextStyle; style: TextStyle }>();

/** `inherited`, with what `node` sets. */
export function styleFrom(node: Node | undefined, inherited: TextStyle): TextStyle {
  if (!node) return inherited;
  const known = knownStyles.get(node);
  if (known?.inherited === inherited) return known.style;
  const style = readStyle(node, inherited);
  knownStyles.set(node, { inherited, style });
  return style;
}

function readStyle({ properties }: Node, inherited: TextStyle): TextStyle {
  const color = (property: number, otherwise?: string) => {
    const value = properties.integer(property);
    return value === undefined ? otherwise : cssColor(value);
  };
  const style: TextStyle = {
    font: properties.text(Property.font)?.slice(0, FONT_CHARACTERS).replaceAll(';', '') || inherited.font,
    points: (properties.integer(Property.halfPoints) ?? 0) / 2 || inherited.points,
    color: color(Property.color, inherited.color),
    highlight: color(Property.highlight, inherited.highlight),
    embeddedKind: properties.integer(Property.embeddedKind),
  };
  for (const flag of FLAGS) style[flag] = properties.flag(Property[flag]) ?? inherited[flag];
  return style;
}

/** The element that Graph writes for a paragraph style, and how its text is formatted. */
export function paragraphStyle(node: Node | undefined): { name: string; style: TextStyle } {
  const name = node?.properties.text(Property.styleName) ?? '';
  const style = styleFrom(node, DEFAULT_STYLE);
  return {
    name: /^(?:h[1-6]|cite)$/.test(name) ? name : 'p',
    style: USUAL_STYLES.has(name) ? { ...style, ...USUAL_STYLES.get(name) } : style,
  };
}

/** The CSS that turns the formatting of `outer` into that of `style`. */
export function cssOf(style: TextStyle, outer: TextStyle): string {
  return css({
    'font-family': style.font !== outer.font && style.font,
    'font-size': style.points !== outer.points && `${style.points}pt`,
    color: style.color !== outer.color && (style.color ?? 'black'),
    'background-color': style.highlight !== outer.highlight && (style.highlight ?? 'transparent'),
    'font-weight': !style.bold !== !outer.bold && (style.bold ? 'bold' : 'normal'),
    'font-style': !style.italic !== !outer.italic && (style.italic ? 'italic' : 'normal'),
  });
}

/** Apart from the rest, since CSS cannot take a paragraph's decoration off a run. */
export function decorationOf({ underline, strike, isLink }: TextStyle): string {
  const lines = [underline && !isLink && 'underline', strike && 'line-through'].filter(Boolean);
  return css({ 'text-decoration': lines.join(' ') });
}

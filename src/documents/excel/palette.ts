import type { Element, ParentNode } from 'domhandler';
import { parseColor, WHITE, type Color } from '../colors.ts';
import type { Part } from '../office/part.ts';
import { Theme } from '../office/theme.ts';
import { child, descendants, first } from '../office/xml.ts';

/** In the order in which a workbook counts them. */
const THEME_COLORS = ['lt1', 'dk1', 'lt2', 'dk2', ...[1, 2, 3, 4, 5, 6].map((number) => `accent${number}`)];
/** The start of the palette of Excel 97, which has these eight twice. Many programs still write it. */
const BASIC_COLORS = ['000000', 'FFFFFF', 'FF0000', '00FF00', '0000FF', 'FFFF00', 'FF00FF', '00FFFF'];

/** Reads a workbook's colours. One that it cannot tell is undefined. */
export class Palette {
  readonly #theme: Theme;
  readonly #indexed: (string | undefined)[];

  constructor(workbook: Part, styles: ParentNode | undefined) {
    this.#theme = new Theme(workbook.partOfType('theme'));
    const own = descendants(first(styles, 'indexedColors'), 'rgbColor').map(({ attribs }) => attribs.rgb);
    this.#indexed = own.length > 0 ? own : [...BASIC_COLORS, ...BASIC_COLORS];
  }

  colorOf(color: Element | undefined): Color | undefined {
    if (!color) return undefined;
    const { rgb, indexed, theme, tint } = color.attribs;
    const base =
      theme === undefined
        ? parseColor(rgb ?? this.#indexed[Number(indexed)])
        : (this.#theme.named(THEME_COLORS[Number(theme)] ?? '') ?? (theme === '0' ? WHITE : undefined));
    const lighter = Number(tint ?? 0);
    return base?.map((channel) => channel + lighter * (lighter > 0 ? 255 - channel : channel));
  }

  backgroundOf(fill: Element | undefined): Color | undefined {
    if (child(fill, 'gradientFill')) return undefined;
    const pattern = child(fill, 'patternFill');
    const type = pattern?.attribs.patternType ?? 'none';
    if (type === 'none') return WHITE;
    return type === 'solid' ? this.colorOf(child(pattern, 'fgColor')) : undefined;
  }
}

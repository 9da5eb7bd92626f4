import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { createRequire } from 'node:module';
import type { Font } from 'fontkitten';

const require = createRequire(import.meta.url);

/** A font as a page names it. */
export interface Typeface {
  /** In lower case. */
  family: string;
  /** In page pixels. */
  size: number;
  bold: boolean;
  italic: boolean;
}

export interface Glyph {
  /** The same for every use of one outline. */
  key: string;
  /** In ems, like all that follows. */
  advance: number;
  /** How much the outline is widened, to take the room of the font that it stands in for. */
  stretch: number;
  /** Path data with y upwards, in `UNITS_PER_EM`. Null for a character that the fonts lack. */
  outline: (() => string) | null;
}

/** All the fonts in `fonts/` have this many. */
export const UNITS_PER_EM = 2048;

interface Family {
  /** The width of running text, as a multiple of Calibri's. For a monospaced family, of one character in ems. */
  width: number;
  /** In ems. */
  ascent: number;
  lineHeight: number;
  monospaced?: true;
}

const CALIBRI: Family = { width: 1, ascent: 0.952, lineHeight: 1.2207 };

/** Carlito has Calibri's metrics exactly. It stands in for the others at their average width. */
const FAMILIES: [RegExp, Family][] = [
  [/consolas/, { width: 0.55, ascent: 0.92, lineHeight: 1.171, monospaced: true }],
  [
    /courier|menlo|monaco|cascadia|console|\bmono/,
    { width: 0.6, ascent: 0.833, lineHeight: 1.133, monospaced: true },
  ],
  [/^(?:arial|helvetica)/, { width: 1.08, ascent: 0.938, lineHeight: 1.15 }],
  [/^times/, { width: 0.99, ascent: 0.934, lineHeight: 1.15 }],
  [/^segoe/, { width: 1.08, ascent: 1.079, lineHeight: 1.33 }],
  [/^verdana/, { width: 1.25, ascent: 1.005, lineHeight: 1.215 }],
  [/^(?:tahoma|aptos)/, { width: 1.07, ascent: 1, lineHeight: 1.21 }],
  [/^(?:georgia|cambria|trebuchet)/, { width: 1.07, ascent: 0.93, lineHeight: 1.16 }],
  [/yahei|jhenghei/, { width: 1.17, ascent: 1.058, lineHeight: 1.32 }],
];

/** Scripts that are in the fallback font, but read as other words unless they are reordered and joined. */
const NOT_DRAWABLE = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Nko}\p{Co}]/u;
const FULL_WIDTH = /[\p{Script=Han}\p{Script=Hangul}\u3000-\u30FF\uFF01-\uFF60\p{Emoji_Presentation}]/u;
const TAKES_NO_ROOM = /[\p{Mn}\p{Me}]/u;
const INVISIBLE = /[\p{Cc}\p{Default_Ignorable_Code_Point}]/u;
const USUAL_ADVANCE = 0.5;

const fonts = new Map<string, Font>();

function font(name: string): Font {
  return memoised(fonts, name, () => {
    const file = new URL(`../../fonts/${name}.ttf.gz`, import.meta.url);
    return require('fontkitten').create(gunzipSync(readFileSync(file)));
  });
}

function memoised<Key, T>(
  known: { get(key: Key): T | undefined; set(key: Key, value: T): void },
  key: Key,
  make: () => T,
): T {
  let value = known.get(key);
  if (value === undefined) known.set(key, (value = make()));
  return value;
}

/** The glyphs and vertical metrics of one family in one weight and slant. */
export class Face {
  static readonly #known = new Map<string, Face>();
  static readonly #ofTypeface = new WeakMap<Typeface, Face>();
  readonly family: Family;
  readonly #fontNames: string[];
  readonly #glyphs = new Map<string, Glyph>();

  static of(typeface: Typeface): Face {
    return memoised(Face.#ofTypeface, typeface, () => Face.#find(typeface));
  }

  static #find({ family, bold, italic }: Typeface): Face {
    const index = FAMILIES.findIndex(([names]) => names.test(family));
    const metrics = FAMILIES[index]?.[1] ?? CALIBRI;
    const carlito = `Carlito-${(bold ? 'Bold' : '') + (italic ? 'Italic' : '') || 'Regular'}`;
    const name = metrics.monospaced ? 'DejaVuSansMono' : carlito;
    return memoised(Face.#known, `${index} ${name}`, () => new Face(metrics, [name, 'DejaVuSans']));
  }

  private constructor(family: Family, fontNames: string[]) {
    this.family = family;
    this.#fontNames = fontNames;
  }

  glyph(character: string): Glyph {
    let glyph = this.#glyphs.get(character);
    if (!glyph) this.#glyphs.set(character, (glyph = this.#lookUp(character)));
    return glyph;
  }

  /** In ems. OneNote neither kerns nor forms ligatures, so this is a plain sum. */
  measure(text: string): number {
    let width = 0;
    for (const character of text) width += this.glyph(character).advance;
    return width;
  }

  #lookUp(character: string): Glyph {
    const blank = (advance: number): Glyph => ({ key: '', advance, stretch: 1, outline: () => '' });
    if (INVISIBLE.test(character)) return blank(0);
    const code = character.codePointAt(0)!;
    const name = NOT_DRAWABLE.test(character)
      ? undefined
      : this.#fontNames.find((each) => font(each).hasGlyphForCodePoint(code));
    if (!name) {
      const advance = FULL_WIDTH.test(character) ? 1 : TAKES_NO_ROOM.test(character) ? 0 : USUAL_ADVANCE;
      return /\s/.test(character) ? blank(advance) : { key: '', advance, stretch: 1, outline: null };
    }
    const glyph = font(name).glyphForCodePoint(code);
    const natural = glyph.advanceWidth / UNITS_PER_EM;
    const { width, monospaced } = this.family;
    const stretch = monospaced && natural > 0 ? width / natural : width;
    return {
      key: `${name}-${glyph.id}`,
      advance: natural * stretch,
      stretch,
      outline: () => glyph.path.toSVG(),
    };
  }
}

import { around, type Box } from '../../core/box.ts';
import { fromSymbolFont } from '../../core/symbol-fonts.ts';
import type { Engine, PdfPage } from './engine.ts';
import { fromRectangle, turned, turnedBox, type Point } from './geometry.ts';
import { colorOf, type Color } from './graphics.ts';
import { splitBefore } from '../../core/split.ts';

/** How one text object is set. */
export interface Setting {
  object: number;
  font: string;
  isEmbedded: boolean;
  size: number;
  degrees: number;
  color: Color;
  isPainted: boolean;
}

/** One drawn sign. `left`, `right` and `baseline` are measured with the page turned so that it stands upright. */
export interface Glyph {
  /** Several letters for a ligature. */
  text: string;
  left: number;
  right: number;
  baseline: number;
  size: number;
  degrees: number;
  /** On the page as it lies. */
  box: Box;
  /** Its place in the order of drawing. */
  order: number;
  /** What stands before it: a space in the file, or one that PDFium infers from a gap. */
  space: 'typed' | 'inferred' | null;
  /** False if its font does not say which letter it is. */
  isNamed: boolean;
  isStruck: boolean;
  setting: Setting;
}

const RENDER_MODE = { stroke: 1, invisible: 3, clip: 7 };
/** PDFium's code for a hyphen at the end of a line. */
const LINE_END_HYPHEN = 2;
/** In font sizes: the furthest that a letter is moved when it is drawn again. */
const OVERPRINT = 0.15;
const IDEOGRAPHIC = /[\u3000-\u9FFF\uAC00-\uD7AF\uFE10-\uFE4F\uFF00-\uFF60]/;

/** In the order of drawing, without white space. */
export function readGlyphs({ engine, handle }: PdfPage): Glyph[] {
  const { api } = engine;
  const text = api.FPDFText_LoadPage(handle);
  const glyphs: Glyph[] = [];
  let setting: Setting | undefined;
  let space: Glyph['space'] = null;
  for (let order = 0, count = api.FPDFText_CountChars(text); order < count; order++) {
    const code = api.FPDFText_GetUnicode(text, order);
    const object = api.FPDFText_GetTextObject(text, order);
    if (object && object !== setting?.object) setting = settingOf(engine, text, order, object);
    const stored = code === LINE_END_HYPHEN && api.FPDFText_IsHyphen(text, order) ? '-' : letterOf(code);
    const letter = setting ? shownLetter(stored, setting.font) : stored;
    if (!setting || !letter.trim()) {
      // PDFium guesses at line ends, and takes a raised letter for one.
      if (!/[\r\n]/.test(letter)) space ??= api.FPDFText_IsGenerated(text, order) ? 'inferred' : 'typed';
      continue;
    }
    const { size, degrees } = setting;
    const [x = 0, y = 0] = engine.doubles(2, (out) => api.FPDFText_GetCharOrigin(text, order, out, out + 8));
    const [left, baseline] = turned([x, -y], degrees);
    const box = fromRectangle(engine.floats(4, (out) => api.FPDFText_GetLooseCharBox(text, order, out)));
    const { right } = turnedBox(box, degrees);
    const last = glyphs.at(-1);
    if (last?.setting === setting && last.left === left && last.baseline === baseline) {
      last.text += space ? ` ${letter}` : letter;
      last.right = Math.max(last.right, right);
      last.box = around([last.box, box]);
      space = null;
      continue;
    }
    const isNamed =
      letter !== stored || !(api.FPDFText_HasUnicodeMapError(text, order) || /[\p{Co}\uFFFD]/u.test(letter));
    glyphs.push({
      text: letter,
      left,
      right,
      baseline,
      size,
      degrees,
      box,
      order,
      space,
      isNamed,
      isStruck: false,
      setting,
    });
    space = null;
  }
  api.FPDFText_ClosePage(text);
  turnVerticalWriting(glyphs);
  return glyphs;
}

function letterOf(code: number): string {
  const letter = code > 0x10ffff ? '\uFFFD' : String.fromCodePoint(code);
  if (letter === '\u00AD') return '-';
  return /(?![\t\r\n])\p{Cc}/u.test(letter) ? '\uFFFD' : letter;
}

/** PDFium has most of Symbol's signs right already. A Latin letter, of which Symbol has none, is still a code. */
const shownLetter = (letter: string, font: string) =>
  font === 'Symbol' && !/[a-z\uF000-\uF0FF]/i.test(letter)
    ? letter.replace(/[\u00B5\u2126]/, (unit) => unit.normalize('NFKC'))
    : fromSymbolFont(font, letter);

function settingOf(engine: Engine, text: number, index: number, object: number): Setting {
  const { api } = engine;
  const font = api.FPDFTextObj_GetFont(object);
  const name = engine.text('utf8', (buffer, bytes) => api.FPDFFont_GetBaseFontName(font, buffer, bytes));
  const [a = 1, b = 0, c = 0, d = 1] = engine.floats(6, (out) => api.FPDFText_GetMatrix(text, index, out));
  const fontSize = api.FPDFText_GetFontSize(text, index);
  const mode = api.FPDFTextObj_GetTextRenderMode(object);
  const color = colorOf(engine, object, mode === RENDER_MODE.stroke ? 'Stroke' : 'Fill');
  const angle = (Math.atan2(b * fontSize, a * fontSize) * 180) / Math.PI;
  return {
    object,
    // Such as "ABCDEF+SymbolMT" and "Wingdings2-Regular".
    font: name.replace(/^[A-Z]{6}\+|(?:MT)?(?:[-,].*)?$/g, '').replace(/(?<=s)(?=\d$)/, ' '),
    isEmbedded: api.FPDFFont_GetIsEmbedded(font) === 1,
    size: Math.abs((fontSize * (a * d - b * c)) / Math.hypot(a, b)) || 0,
    // Coarsely, since the lines of a scan's recognised text are each a little askew.
    degrees: (Math.round(angle / 15) * 15 + 360) % 360,
    color,
    isPainted: mode !== RENDER_MODE.invisible && mode !== RENDER_MODE.clip && color[3] > 0,
  };
}

/** Chinese and Japanese can run down the page in upright letters. */
function turnVerticalWriting(glyphs: Glyph[]): void {
  const upright = glyphs.filter(({ text, degrees }) => degrees === 0 && IDEOGRAPHIC.test(text));
  const stacked = upright.filter(({ left, baseline, size }, at) => {
    const above = upright[at - 1];
    return (
      above &&
      Math.abs(above.left - left) < 0.2 * size &&
      Math.abs(baseline - above.baseline - size) < 0.15 * size
    );
  });
  if (stacked.length <= upright.length / 2) return;
  for (const glyph of upright) {
    const corner: Point = [glyph.left, glyph.baseline - glyph.size];
    [glyph.left, glyph.baseline] = turned(corner, (glyph.degrees = 270));
    glyph.right = glyph.left + glyph.size;
  }
}

/** Bold and shadows are often made by drawing a letter again, slightly to one side. */
export function withoutOverprints(glyphs: Glyph[]): Glyph[] {
  const repeats = new Set<Glyph>();
  for (const same of Map.groupBy(glyphs, ({ text }) => text).values()) {
    same.sort((a, b) => a.baseline - b.baseline);
    for (const line of splitBefore(
      same,
      (glyph, above) => glyph.baseline - above.baseline > OVERPRINT * glyph.size,
    )) {
      line.sort((a, b) => a.left - b.left);
      const isApart = (glyph: Glyph, { left, right, size }: Glyph) =>
        glyph.left - left >= Math.min((right - left) / 2, OVERPRINT * size);
      for (const twins of splitBefore(line, isApart)) {
        if (twins.length > 1)
          for (const glyph of twins.sort((a, b) => a.order - b.order).slice(1)) repeats.add(glyph);
      }
    }
  }
  return glyphs.filter((glyph) => !repeats.has(glyph));
}

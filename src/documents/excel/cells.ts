import type { Element, ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import { fromSymbolFont } from '../../core/symbol-fonts.ts';
import type { Mark } from '../../page/model.ts';
import {
  BLACK,
  colorRemarks,
  effectOf,
  RED_MARK,
  WHITE,
  withColorMarks,
  type Color,
  type ColorEffect,
} from '../colors.ts';
import { escaped, inlineText, run, withLineBreaks } from '../markdown.ts';
import { NumberFormat } from '../office/number-format.ts';
import type { Part } from '../office/part.ts';
import { child, children, descendants, first, isTrue, nameOf } from '../office/xml.ts';
import type { Palette } from './palette.ts';
import type { StoredCell } from './sheet-data.ts';

/** What in a font changes the meaning of its text. */
interface Font {
  name: string;
  marks: Mark[];
  color?: Color | undefined;
}

/** A run without a font has its cell's. */
type RichText = string | { text: string; font: Font | undefined }[];

interface CellStyle {
  format: NumberFormat;
  font: Font;
  background: Color | undefined;
  /** Of the font's colour on that background. */
  effect?: ColorEffect | undefined;
}

const PLAIN_FONT: Font = { name: '', marks: [] };
const PLAIN_STYLE: CellStyle = { format: new NumberFormat('General'), font: PLAIN_FONT, background: WHITE };

/** Gives the cells of one workbook as Excel shows them. */
export class Cells {
  readonly #strings: RichText[] = [];
  readonly #styles: CellStyle[];
  readonly #palette: Palette;
  /** What the note must say of the colours that have been marked so far. */
  readonly colorRemarks: Set<string> = new Set();

  static async of(workbook: Part, styles: ParentNode | undefined, palette: Palette): Promise<Cells> {
    const cells = new Cells(styles, palette, isTrue(first(workbook.root, 'workbookPr')?.attribs.date1904));
    await workbook.partOfType('sharedStrings')?.stream((element) => {
      if (nameOf(element) !== 'si') return false;
      cells.#strings.push(richText(element, palette));
      return true;
    });
    return cells;
  }

  constructor(styles: ParentNode | undefined, palette: Palette, from1904: boolean) {
    this.#palette = palette;
    const patterns = new Map(
      descendants(first(styles, 'numFmts'), 'numFmt').map(({ attribs }) => [
        attribs.numFmtId,
        attribs.formatCode,
      ]),
    );
    const fonts = descendants(first(styles, 'fonts'), 'font').map((font) => fontOf(font, palette));
    const fills = children(first(styles, 'fills'), 'fill');
    this.#styles = descendants(first(styles, 'cellXfs'), 'xf').map(
      ({ attribs: { numFmtId = '0', fontId = 0, fillId = 0 } }) => {
        const format = new NumberFormat(patterns.get(numFmtId) ?? Number(numFmtId), from1904);
        const font = fonts[Number(fontId)] ?? PLAIN_FONT;
        const background = palette.backgroundOf(fills[Number(fillId)]);
        return { format, font, background, effect: effectOf(font.color, background) };
      },
    );
  }

  /** Whether any number so far has been shown with fewer digits than it has. */
  get rounded(): boolean {
    return this.#styles.some(({ format }) => format.hasRounded);
  }

  markdownOf(cell: StoredCell): string {
    const style = this.#styles[Number(cell.style ?? 0)] ?? PLAIN_STYLE;
    const value = this.#valueOf(cell);
    const markdown =
      typeof value === 'number' ? markdownOfNumber(value, style) : markdownOfText(value, style);
    if (markdown.includes('[')) for (const remark of colorRemarks(markdown)) this.colorRemarks.add(remark);
    return markdown && typeof value !== 'number' && style.format.hidesText
      ? `${markdown} (hidden)`
      : markdown;
  }

  #valueOf({ type = 'n', content }: StoredCell): RichText | number {
    if (typeof content === 'string') return content && this.#parse(content, type);
    if (child(content, 'is')) return richText(child(content, 'is'), this.#palette);
    const value = textContent(children(content, 'v'));
    if (value !== '') return this.#parse(value, type);
    // A script wrote this formula and Excel never calculated it. One whose result is empty has the type "str".
    const formula = type === 'str' ? '' : textContent(children(content, 'f'));
    return formula && `=${formula}`;
  }

  #parse(value: string, type: string): RichText | number {
    if (type === 's') return this.#strings[Number(value)] ?? '[missing from the file]';
    if (type === 'b') return isTrue(value) ? 'TRUE' : 'FALSE';
    const number = type === 'n' ? Number(value) : NaN;
    return Number.isFinite(number) ? number : unescaped(value);
  }
}

export function fontOf(font: Element | undefined, palette?: Palette): Font {
  const value = (name: string) => child(font, name)?.attribs.val;
  const marks: Mark[] = [];
  if (child(font, 'strike') && isTrue(value('strike') ?? '1')) marks.push('strike');
  if (value('vertAlign') === 'superscript') marks.push('sup');
  if (value('vertAlign') === 'subscript') marks.push('sub');
  return {
    name: value('name') ?? value('rFont') ?? '',
    marks,
    color: child(font, 'color') ? palette?.colorOf(child(font, 'color')) : BLACK,
  };
}

/** Without the phonetic guide. */
export function richText(parent: Element | undefined, palette?: Palette): RichText {
  const textOf = (holder: Element | undefined) => unescaped(textContent(children(holder, 't')));
  const runs = children(parent, 'r').map((element) => {
    const properties = child(element, 'rPr');
    return { text: textOf(element), font: properties && fontOf(properties, palette) };
  });
  return runs.length === 0 ? textOf(parent) : [{ text: textOf(parent), font: undefined }, ...runs];
}

function markdownOfNumber(number: number, style: CellStyle): string {
  const { format, effect } = style;
  const text = format.show(number);
  if (effect === 'invisible' || (effect !== 'red' && !format.isRedWhenPositive))
    return markdownOfText(text, style);
  const markdown = markdownOfText(text, {
    ...style,
    font: { ...style.font, color: undefined },
    effect: undefined,
  });
  return number > 0 && !format.isDate ? `${markdown} ${RED_MARK}` : markdown;
}

export function markdownOfText(text: RichText, { font: cellFont, background, effect } = PLAIN_STYLE): string {
  if (typeof text === 'string' && cellFont.marks.length === 0 && !effect)
    return escaped(fromSymbolFont(cellFont.name, text).trim());
  const runs = typeof text === 'string' ? [{ text, font: cellFont }] : text;
  return inlineText(
    withColorMarks(
      runs.flatMap(({ text: words, font = cellFont }) =>
        withLineBreaks({
          ...run(fromSymbolFont(font.name, words), font.marks),
          effect: effectOf(font.color, background),
        }),
      ),
    ),
  );
}

/** Excel spells a control character as `_x000D_`. */
const unescaped = (text: string) =>
  text.replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

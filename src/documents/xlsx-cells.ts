import type { Element, ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import { NumberFormat } from './number-format.ts';
import type { Part } from './part.ts';
import { children, descendants, first, nameOf } from './xml.ts';

/** Without the phonetic guide, and with the control characters that Excel spells as `_x000D_`. */
export const richText = (parent: Element | undefined): string =>
  unescaped(
    textContent(
      children(parent)
        .flatMap((child) => (nameOf(child) === 'r' ? children(child) : child))
        .filter((child) => nameOf(child) === 't'),
    ),
  );

const unescaped = (text: string) =>
  text.replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

/** Gives the cells of one workbook as Excel shows them. */
export class Cells {
  /** Whether any number so far has shown fewer digits than it has. */
  rounded = false;
  readonly #strings: string[] = [];
  readonly #formats: NumberFormat[];

  constructor(workbook: Part) {
    workbook.partOfType('sharedStrings')?.each('si', (item) => this.#strings.push(richText(item)));
    const from1904 = /^(?:1|true)$/.test(first(workbook.root, 'workbookPr')?.attribs.date1904 ?? '');
    this.#formats = formatsByStyle(workbook.partOfType('styles')?.root, from1904);
  }

  textOf(cell: Element): string {
    const { t: type = 'n', s: style = 0 } = cell.attribs;
    if (type === 'inlineStr') return richText(children(cell, 'is')[0]);
    const value = textContent(children(cell, 'v'));
    if (value === '') {
      // A script wrote this formula and Excel never calculated it. One whose result is empty has the type "str".
      const formula = type === 'str' ? '' : textContent(children(cell, 'f'));
      return formula && `=${formula}`;
    }
    if (type === 's') return this.#strings[Number(value)] ?? '[missing from the file]';
    if (type === 'b') return /^(?:1|true)$/.test(value) ? 'TRUE' : 'FALSE';
    if (type !== 'n' || !Number.isFinite(Number(value))) return unescaped(value);
    const { text, rounded } = (this.#formats[Number(style)] ?? GENERAL).show(Number(value));
    this.rounded ||= rounded;
    return text;
  }
}

const GENERAL = new NumberFormat('General');

function formatsByStyle(styles: ParentNode | undefined, from1904: boolean): NumberFormat[] {
  const custom = new Map(
    descendants(first(styles, 'numFmts'), 'numFmt').map(({ attribs }) => [
      attribs.numFmtId,
      attribs.formatCode,
    ]),
  );
  return children(first(styles, 'cellXfs')).map(
    ({ attribs: { numFmtId = '0' } }) => new NumberFormat(custom.get(numFmtId) ?? Number(numFmtId), from1904),
  );
}

import type { Element } from 'domhandler';
import { boxAt, type Box } from '../../core/box.ts';
import { isNamed, styleOf } from '../../page/html.ts';
import { border, type Shape } from '../shapes.ts';
import { extentOf } from './pieces.ts';
import { emptySheet, type Column, type Sheet } from './sheet.ts';
import { backgroundIn, lengthOf, type Style } from './style.ts';

type Place = Column & { top: number };

/** Adds a cell's content to `sheet`, and tells how far it reaches. */
export type FillCell = (
  cell: Element,
  sheet: Sheet,
  place: Place,
  style: Style,
) => Pick<Box, 'right' | 'bottom'>;

/** Between a cell's content and the middle of its border. */
const PADDING = { across: 6, down: 3.5 };
const NARROWEST_COLUMN = 61;
const BORDER_COLOR = '#a3a3a3';

const childrenNamed = (parent: Element, names: RegExp) =>
  parent.children.filter((child) => isNamed(child, names));

const rowsOf = (parent: Element): Element[][] =>
  childrenNamed(parent, /^t(?:r|head|body|foot)$/).flatMap((child) =>
    child.name === 'tr' ? [childrenNamed(child, /^t[dh]$/)] : rowsOf(child),
  );

/** Adds a table to `sheet`, and returns the room that it takes. */
export function layOutTable(
  table: Element,
  sheet: Sheet,
  { left, top, width }: Place,
  style: Style,
  fillCell: FillCell,
): Box {
  const rows = rowsOf(table);
  const widths = columnWidths(rows, width, (cell) => contentWidth(cell, style, fillCell));
  const { ascent, descent } = extentOf(style);
  const whole = boxAt(left, top, 0, 0);
  for (const cells of rows) {
    const rowTop = whole.bottom;
    // The row's shading goes under its text, but only the text can tell how tall the row is.
    const grid: Shape[] = [];
    sheet.groups.push(grid);
    let x = left;
    let bottom = rowTop + PADDING.down + ascent + descent;
    const columns = cells.map((cell, at) => {
      const inside = { left: x + PADDING.across, width: widths[at]! - 2 * PADDING.across };
      bottom = Math.max(
        bottom,
        fillCell(cell, sheet, { ...inside, top: rowTop + PADDING.down }, style).bottom,
      );
      return { cell, left: x, right: (x += widths[at]!) };
    });
    whole.bottom = bottom + PADDING.down;
    whole.right = Math.max(whole.right, x);
    for (const { cell, ...across } of columns) {
      const box = { ...across, top: rowTop, bottom: whole.bottom };
      const css = styleOf(cell);
      const color = backgroundIn(css);
      if (color) grid.push({ kind: 'fill', ...box, color });
      if (!/^(?:0|none)/.test(css.get('border') ?? '')) grid.push(border(box, BORDER_COLOR));
      if (cell.attribs.id) sheet.boxes.set(cell.attribs.id, box);
    }
  }
  return whole;
}

/** A column is as wide as the page says, or else as its content. Those that do not fit share what is left evenly. */
function columnWidths(rows: Element[][], room: number, measure: (cell: Element) => number): number[] {
  const given: number[] = [];
  const wanted: number[] = [];
  for (const cells of rows) {
    for (const [at, cell] of cells.entries()) {
      const width = lengthOf(styleOf(cell).get('width') ?? cell.attribs.width);
      if (width) given[at] ??= width + 2 * PADDING.across;
      wanted[at] = given[at] ?? Math.max(wanted[at] ?? NARROWEST_COLUMN, measure(cell));
    }
  }
  const free = wanted.filter((_, at) => !given[at]).sort((a, b) => a - b);
  let left = room - given.reduce((sum, width) => sum + width, 0);
  let widest = Infinity;
  for (const [at, width] of free.entries()) {
    widest = Math.max(left / (free.length - at), NARROWEST_COLUMN);
    if (width > widest) break;
    left -= width;
  }
  return wanted.map((width, at) => given[at] ?? Math.min(width, widest));
}

/** Remembered, or each level of tables within tables would double the work. */
const contentWidths = new WeakMap<Element, number>();

function contentWidth(cell: Element, style: Style, fillCell: FillCell): number {
  if (!contentWidths.has(cell)) {
    const { right } = fillCell(cell, emptySheet(), { left: 0, top: 0, width: Infinity }, style);
    // One pixel more, so that rounding cannot wrap the longest line.
    contentWidths.set(cell, Math.max(0, right) + 2 * PADDING.across + 1);
  }
  return contentWidths.get(cell)!;
}

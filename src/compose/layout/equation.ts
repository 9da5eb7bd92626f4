import { isTag, type Element } from 'domhandler';
import { textContent } from 'domutils';
import { boxAt } from '../../core/box.ts';
import type { Line } from '../shapes.ts';
import { add, combined, inRow, rule, textPiece, type Piece } from './pieces.ts';
import type { Style } from './style.ts';

/** In ems, like the other measures here. A fraction's bar lies this far above the baseline. */
const AXIS = 0.28;
const GAP = 0.1;
const SCRIPT_SIZE = 0.72;
const SPACED_OPERATOR = /^[=+−±×÷<>≤≥≠≈≡→⇒⇔∈⊂⊆∪∩]$/;
const LARGE_OPERATOR = /^[∑∏∫∬∮⋃⋂]$/;
/** Letters in the mathematical alphabets, which OneNote writes and the fonts lack. */
const STYLED_LETTER = /[\u{1D400}-\u{1D49B}\u{1D6A8}-\u{1D755}\u210E\u2145-\u2149]/gu;

const nameOf = (element: Element) => element.name.replace(/^\w+:/, '');

/** Sets MathML in two dimensions. It gives an equation its shape and about its room, not its typography. */
export function equationPiece(element: Element, style: Style): Piece {
  const children = element.children.filter(isTag);
  const { size, color } = style;
  const small = { ...style, size: size * SCRIPT_SIZE };
  const part = (at: number, partStyle = style) =>
    children[at] ? equationPiece(children[at], partStyle) : combined();
  const row = () => inRow(children.map((child) => equationPiece(child, style)));

  switch (nameOf(element)) {
    case 'mfrac': {
      const [above, below] = [part(0), part(1)];
      const width = Math.max(above.width, below.width) + 2 * GAP * size;
      const bar = { width, ascent: 0, descent: 0, shapes: [rule(0, 0, width, color)] };
      return combined([stacked(bar, above, below), 0, -AXIS * size]);
    }
    case 'msup':
      return withScripts(part(0), combined(), part(1, small), size);
    case 'msub':
    case 'msubsup':
      return withScripts(part(0), part(1, small), part(2, small), size);
    case 'mover':
      return stacked(part(0), part(1, small), combined(), 0.3 * size);
    case 'munder':
    case 'munderover':
      return stacked(part(0), part(2, small), part(1, small));
    case 'msqrt':
      return underRoot(row(), style);
    case 'mroot':
      return inRow([combined([part(1, small), 0, -0.4 * size]), underRoot(part(0), style)]);
    case 'mfenced': {
      const { open = '(', close = ')', separators = ',' } = element.attribs;
      const inside = children.flatMap((_, at) => [
        textPiece(at > 0 ? (separators[0] ?? '') : '', style),
        part(at),
      ]);
      return inRow([textPiece(open, style), ...inside, textPiece(close, style)]);
    }
    case 'mtable':
      return matrix(
        children.map((each) => each.children.filter(isTag).map((cell) => equationPiece(cell, style))),
        size,
      );
    case 'annotation':
    case 'annotation-xml':
      return combined();
    default:
      return children.length > 0 ? row() : token(element, style);
  }
}

function token(element: Element, style: Style): Piece {
  const text = textContent(element)
    .trim()
    .replace(STYLED_LETTER, (letter) => letter.normalize('NFKC'));
  if (LARGE_OPERATOR.test(text)) return textPiece(text, { ...style, size: 1.4 * style.size });
  const italic = nameOf(element) === 'mi' && text.length === 1;
  return textPiece(SPACED_OPERATOR.test(text) ? ` ${text} ` : text, { ...style, italic });
}

function withScripts(base: Piece, below: Piece, above: Piece, size: number): Piece {
  const raised = Math.max(0.36 * size, base.ascent - 0.6 * size);
  return combined(
    [base, 0, 0],
    [below, base.width, Math.max(base.descent, 0.2 * size)],
    [above, base.width, -raised],
  );
}

/** `overlap` brings what is above down into the blank top of the base's line. */
function stacked(base: Piece, above: Piece, below: Piece, overlap = 0): Piece {
  const width = Math.max(base.width, above.width, below.width);
  const centre = (piece: Piece) => (width - piece.width) / 2;
  return combined(
    [base, centre(base), 0],
    [above, centre(above), overlap - base.ascent - above.descent],
    [below, centre(below), base.descent + below.ascent],
  );
}

function underRoot(body: Piece, { size, color }: Style): Piece {
  const sign = 0.6 * size;
  const height = body.ascent + body.descent;
  const width = sign + body.width + GAP * size;
  const points = [0, 0.65 * height, 0.25 * sign, 0.55 * height, 0.55 * sign, height, sign, 0, width, 0];
  const line: Line = { kind: 'line', ...boxAt(0, -body.ascent, width, height), points, color };
  return combined(
    [{ width, ascent: body.ascent + GAP * size, descent: 0, shapes: [line] }, 0, 0],
    [body, sign, 0],
  );
}

function matrix(rows: Piece[][], size: number): Piece {
  const widths: number[] = [];
  for (const cells of rows) {
    for (const [column, { width }] of cells.entries())
      widths[column] = Math.max(widths[column] ?? 0, width + 0.6 * size);
  }
  const whole = combined();
  for (const cells of rows) {
    const row = inRow(cells.map((cell, column) => ({ ...cell, width: widths[column]! })));
    add(whole, row, 0.3 * size, whole.descent + row.ascent);
  }
  return combined([whole, 0, -whole.descent / 2 - AXIS * size]);
}

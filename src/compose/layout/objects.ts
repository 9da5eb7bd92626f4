import { boxAt } from '../../core/box.ts';
import type { InlineObject, Tag } from '../../page/model.ts';
import { border, type PictureShape } from '../shapes.ts';
import { equationPiece } from './equation.ts';
import { wrap } from './lines.ts';
import { add, combined, inRow, textPiece, type Piece } from './pieces.ts';
import { BODY, lengthOf, type Style } from './style.ts';

/** For a picture or embed whose size the page does not give. */
const USUAL_SIZE = { width: 480, height: 360 };
const FILE = { width: 72, iconWidth: 26, iconHeight: 32, nameLines: 2 };
const GREY = '#767676';
const SYMBOL_WIDTH = 20;

/** What a picture, file or the like looks like in a line. Handwriting has no size here: the ink shows it. */
export function objectPiece(object: InlineObject, style: Style): Piece {
  switch (object.kind) {
    case 'picture':
      return picturePiece(
        object.resource?.id ?? null,
        object.alt ? `Picture: ${object.alt}` : 'Picture',
        object,
      );
    case 'embed':
      return picturePiece(null, `Embedded: ${object.url}`, { width: 0, height: object.height });
    case 'file':
      return filePiece(object.name);
    case 'maths':
      return equationPiece(object.element, style);
    case 'unexported':
      return textPiece('[not exported by OneNote]', { ...style, color: GREY });
    case 'handwriting':
      return textPiece('', style);
  }
}

function picturePiece(
  resourceId: string | null,
  label: string,
  given: { width: number; height: number },
): Piece {
  const shape = USUAL_SIZE.height / USUAL_SIZE.width;
  const [givenWidth, givenHeight] = [given.width, given.height].map((side) => lengthOf(`${side}`));
  const width = givenWidth || (givenHeight ? givenHeight / shape : USUAL_SIZE.width);
  const height = givenHeight || width * shape;
  const sized = Boolean(givenWidth && givenHeight);
  const picture: PictureShape = {
    kind: 'picture',
    ...boxAt(0, -height, width, height),
    resourceId,
    label,
    sized,
  };
  return { width, ascent: height, descent: 0, shapes: [picture] };
}

/** An icon with the name under it. */
function filePiece(name: string): Piece {
  const { width, iconWidth, iconHeight, nameLines } = FILE;
  const icon = border(boxAt((width - iconWidth) / 2, 2, iconWidth, iconHeight), GREY);
  const whole: Piece = { width, ascent: 0, descent: iconHeight + 4, shapes: [icon] };
  for (const line of wrap([{ text: name, style: { ...BODY, size: 12 } }], width).slice(0, nameLines)) {
    add(whole, line, (width - line.width) / 2, whole.descent + line.ascent);
  }
  return combined([whole, 0, -whole.descent]);
}

const TAG_SYMBOLS = new Map([
  ['important', { text: '★', color: '#d99a00' }],
  ['question', { text: '?', color: '#7b3fa0' }],
  ['critical', { text: '!', color: '#d13438' }],
]);

/** The icons of a paragraph's tags, which hang to the left of it. */
export function tagsPiece(tags: Tag[]): Piece {
  return inRow(
    tags.map(({ name, done }) => {
      const checkBox = done === null ? undefined : { text: done ? '☑' : '☐', color: '#3b5f9e' };
      const { text, color } = checkBox ?? TAG_SYMBOLS.get(name) ?? { text: '◆', color: GREY };
      return { ...textPiece(text, { ...BODY, color, bold: true }), width: SYMBOL_WIDTH };
    }),
  );
}

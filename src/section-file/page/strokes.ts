import { emptyBox, include, type Box } from '../../core/box.ts';
import { PIXELS_PER_HIMETRIC } from '../../ink/units.ts';
import { Property } from '../schema.ts';
import type { Cursor } from '../store/cursor.ts';
import { GUID_BYTES, storedGuid } from '../store/ids.ts';
import type { Node } from '../store/space.ts';
import { cssColor } from '../store/values.ts';

export interface Pen {
  /** How many channels a path has, and which of them are X and Y. */
  channels: number;
  x: number;
  y: number;
  /** InkML's properties of the brush. */
  brush: Record<string, string | number>;
}

const CHANNEL_BYTES = 32;
const X = storedGuid('598a6a8f-52c0-4ba0-93af-af357411a561');
const Y = storedGuid('b53f9f75-04e0-4498-a7ee-c30dbb5a9011');
const MASK_PEN = 9;
/** Himetric, which is 1/100 mm. */
const DEFAULT_WIDTH = 35;

export function penFrom(node: Node | undefined): Pen {
  const properties = node?.properties;
  const channels = properties?.data(Property.channels)?.rest() ?? Buffer.alloc(0);
  const count = Math.floor(channels.length / CHANNEL_BYTES);
  const guids = Array.from({ length: count }, (_, at) =>
    channels.subarray(at * CHANNEL_BYTES, at * CHANNEL_BYTES + GUID_BYTES),
  );
  const position = (guid: Buffer, usual: number) => {
    const found = guids.findIndex((each) => each.equals(guid));
    return found < 0 ? usual : found;
  };
  return {
    channels: Math.max(count, 2),
    x: position(X, 0),
    y: position(Y, 1),
    brush: {
      width: Math.round(properties?.float(Property.penWidth) ?? DEFAULT_WIDTH),
      height: Math.round(properties?.float(Property.penHeight) ?? DEFAULT_WIDTH),
      color: (cssColor(properties?.integer(Property.penColor)) ?? '#000000').toUpperCase(),
      transparency: Number((((properties?.integer(Property.transparency) ?? 0) & 0xff) / 255).toFixed(3)),
      tip: properties?.integer(Property.penTip) ? 'rectangle' : 'ellipse',
      rasterOp: properties?.integer(Property.rasterOperation) === MASK_PEN ? 'maskPen' : 'copyPen',
    },
  };
}

/**
 * X and Y of each point in turn, in himetric. A path is a count, then the values of one channel after another, each
 * the difference from the one before. Undefined if it is damaged.
 */
export function pointsOf(path: Cursor, pen: Pen, scaleX: number, scaleY: number): number[] | undefined {
  const values = signedNumber(path);
  if (!(values >= 0 && values <= path.left)) return undefined;
  const count = Math.floor(values / pen.channels);
  const points = Array<number>(2 * count).fill(0);
  for (let channel = 0; channel <= Math.max(pen.x, pen.y) && count > 0; channel++) {
    const axis = channel === pen.x ? 0 : channel === pen.y ? 1 : -1;
    const scale = axis === 0 ? scaleX : scaleY;
    let value = 0;
    for (let point = 0; point < count; point++) {
      value += signedNumber(path);
      if (axis >= 0) points[2 * point + axis] = Math.round(value * scale) | 0;
    }
    if (!Number.isFinite(value)) return undefined;
  }
  return points;
}

/** Seven bits a byte, lowest first. The lowest of all is the sign, and the rest the size: this is not zigzag. */
function signedNumber(path: Cursor): number {
  const { bytes, end } = path;
  let value = 0;
  for (let weight = 1; path.at < end; weight *= 128) {
    const byte = bytes[path.at++]!;
    value += (byte & 0x7f) * weight;
    if (byte < 0x80) return value % 2 === 1 ? (1 - value) / 2 : value / 2;
  }
  return NaN;
}

/** In pixels. */
export function boxOf(points: number[]): Box {
  const box = emptyBox();
  for (let at = 0; at < points.length; at += 2)
    include(box, points[at]! * PIXELS_PER_HIMETRIC, points[at + 1]! * PIXELS_PER_HIMETRIC);
  return box;
}

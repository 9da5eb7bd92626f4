/** Places are in points. PDF measures upwards and we measure downwards, so every y is negated on the way in. */
import { emptyBox, include, type Box } from '../../core/box.ts';

export type Point = [x: number, y: number];

export function boxAround(points: Point[]): Box {
  const box = emptyBox();
  for (const [x, y] of points) include(box, x, y);
  return box;
}

export const cornersOf = ({ left, top, right, bottom }: Box): Point[] => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

/** From PDFium's rectangle: left, top, right, bottom. */
export const fromRectangle = (sides: number[]): Box => ({
  left: Math.min(sides[0]!, sides[2]!),
  top: -Math.max(sides[1]!, sides[3]!),
  right: Math.max(sides[0]!, sides[2]!),
  bottom: -Math.min(sides[1]!, sides[3]!),
});

/** Where a point lies once the page is turned so that text which runs at `degrees` runs to the right. */
export function turned([x, y]: Point, degrees: number): Point {
  const angle = (degrees * Math.PI) / 180;
  return [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];
}

export const turnedBox = (box: Box, degrees: number): Box =>
  degrees === 0 ? box : boxAround(cornersOf(box).map((corner) => turned(corner, degrees)));

export const areaOf = ({ left, top, right, bottom }: Box): number => (right - left) * (bottom - top);

export const sharedArea = (a: Box, b: Box): number =>
  Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) *
  Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));

/** The part of `items` that passes `test`, from 0 to 1. */
export const shareOf = <T>(items: T[], test: (item: T) => boolean): number =>
  items.filter(test).length / Math.max(1, items.length);

/** The units in which properties hold GUIDs, lengths, colours and times. */
import { GUID_BYTES, guidText } from './ids.ts';
import type { Node } from './space.ts';

export function guidOf(node: Node | undefined, property: number): string | null {
  const data = node?.properties.data(property);
  return data?.left === GUID_BYTES ? guidText(data.rest()) : null;
}

/** Lengths are in half inches. */
export const PIXELS_PER_UNIT = 48;
/** Further than any page reaches, and near enough for ink to be held in 32 bits. */
const MAX_PIXELS = 10_000_000;

export function pixelsOf({ properties }: Pick<Node, 'properties'>, property: number): number | undefined {
  const pixels = (properties.float(property) ?? NaN) * PIXELS_PER_UNIT;
  return Math.abs(pixels) < MAX_PIXELS ? pixels : undefined;
}

/** `#rrggbb`. Red is stored lowest, and anything in the top byte means "automatic" or "none". */
export function cssColor(value: number | undefined): string | undefined {
  if (value === undefined || value > 0xffffff) return undefined;
  return `#${Buffer.of(value, value >> 8, value >> 16).toString('hex')}`;
}

const YEAR_1601 = Date.UTC(1601, 0);
const YEAR_1980 = Date.UTC(1980, 0);
const YEAR_10000 = Date.UTC(10_000, 0);

/** Both give Unix milliseconds. */
export const fromFileTime = (ticks = 0): number => YEAR_1601 + Math.floor(ticks / 10_000);
export const fromTime32 = (seconds: number): number => YEAR_1980 + seconds * 1000;

/** The latest of `times` that is set, in ISO form. */
export function latestTime(...times: number[]): string | null {
  const plausible = times.filter((time) => time > YEAR_1980 && time < YEAR_10000);
  return plausible.length > 0 ? new Date(Math.max(...plausible)).toISOString() : null;
}

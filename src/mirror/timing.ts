import { DAY, MINUTE, SECOND } from '../core/clock.ts';
import type { Mark, Setback } from './records.ts';

/** Stamps are whole seconds, so a second change this soon after the first may not move them. */
export const SAME_STAMP = 2 * SECOND;

/** How long Graph's listings can trail the truth. */
export const LISTING_LAG = 15 * MINUTE;

/** How long a write can take to show in a page's content and its section's stamp. */
export const WRITE_LAG = 5 * SECOND;

/** A last-modified stamp in milliseconds; 0 if Graph gave none. */
export const stampOf = (item: { lastModifiedDateTime: string | null }): number =>
  Date.parse(item.lastModifiedDateTime ?? '') || 0;

/** One instant on our clock and on Graph's, which sets the stamps. */
export interface Moment {
  local: number;
  graph: number;
}

/** When to repeat a read made at `read`: as the first of `windows` after `stamp` that was still open closes. */
export function recheckTime(read: Moment, stamp: number, windows: number[]): number | null {
  const age = read.graph - stamp;
  const open = windows.find((window) => age < window);
  return open === undefined ? null : read.local + open - age;
}

export function nextSetback(former: Setback | null, stamp: number, encrypted: boolean, now: number): Setback {
  const attempts = (former?.attempts ?? 0) + 1;
  const wait = encrypted ? DAY : Math.min(MINUTE * 4 ** (attempts - 1), DAY);
  return { stamp, attempts, retryAt: now + wait, encrypted };
}

/** The marks that outlast a read begun at `startedAt`, because their write may still have been under way. */
export const marksAfterRead = (marks: Mark[], startedAt: number): Mark[] =>
  marks.filter((mark) => mark.settlesAt > startedAt).map((mark) => ({ ...mark, readSince: true }));

export const unexpired = (untilById: Record<string, number>, now: number): Record<string, number> =>
  Object.fromEntries(Object.entries(untilById).filter(([, until]) => until > now));

import { DAY, MINUTE, SECOND } from '../../core/clock.ts';
import type { Backoff, DirtyFlag, Manifest } from '../storage/records.ts';

/** The bounds of every time at which something falls due. */
export const AT_ONCE = 0;
export const NEVER = Infinity;

/** Stamps are whole seconds, so a second change this soon after the first may not move them. */
export const SAME_STAMP = 2 * SECOND;

/** How long Graph's listings can trail the truth. */
export const LISTING_LAG = 15 * MINUTE;

/** How long a write can take to show in a page's content and its section's stamp. */
export const WRITE_LAG = 5 * SECOND;

/** No tool call lasts this long, so by then a write has either landed or never will. */
export const WRITE_SETTLES_AFTER = MINUTE;

/** A tree that failed, or a refresh that did not finish, is not tried again by a read for this long. */
export const REFRESH_PAUSE = 5 * MINUTE;

/** Short enough that the next refresh mends a passing failure. */
const FIRST_RETRY = 15 * SECOND;

/** One instant on our clock and on Graph's, which sets the stamps. */
export interface Moment {
  local: number;
  graph: number;
}

/** How much longer another change could hide behind `stamp`. A stamp from the future is not waited for. */
export function timeToSettle(stamp: number, graphNow: number): number {
  const left = stamp + SAME_STAMP - graphNow;
  return left > 0 && left <= 2 * SAME_STAMP ? left : 0;
}

/** When to repeat `read`: at the next check if `stamp` had not settled, else once the stamp is `lag` old. */
export function recheckTime(read: Moment, stamp: number, lag: number): number | null {
  if (timeToSettle(stamp, read.graph) > 0) return read.local + 1;
  const age = read.graph - stamp;
  return age < lag ? read.local + lag - age : null;
}

export function nextBackoff(former: Backoff | null, stamp: number, encrypted: boolean, now: number): Backoff {
  const attempts = (former?.attempts ?? 0) + 1;
  const wait = encrypted ? DAY : Math.min(FIRST_RETRY * 4 ** (attempts - 1), DAY);
  // Only a listing that succeeds shows that the password is off.
  return { stamp, attempts, retryAt: now + wait, encrypted: encrypted || (former?.encrypted ?? false) };
}

/** The flags that outlast a read begun at `startedAt`, because their write may still have been under way. */
export const flagsAfterRead = (flags: DirtyFlag[], startedAt: number): DirtyFlag[] =>
  flags.filter((flag) => flag.settlesAt > startedAt).map((flag) => ({ ...flag, readSince: true }));

export const unexpired = (untilById: Record<string, number>, now: number): Record<string, number> =>
  Object.fromEntries(Object.entries(untilById).filter(([, until]) => until > now));

/** Evidence that page stamps stay put belongs to the section where it was seen, and lasts a week. */
export const hasSilentEdits = ({ silentEditAt = -Infinity }: Manifest, now: number): boolean =>
  now - silentEditAt < 7 * DAY;

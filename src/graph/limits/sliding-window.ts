import { SECOND } from '../../core/clock.ts';

/** `count` requests, none of which reached Graph later than `at`. */
export interface Spending {
  at: number;
  count: number;
}

const MERGE_INTERVAL = 5 * SECOND;

/** The requests that fall in the sliding window of `length` that ends at `now`. */
export function countIn(spendings: Spending[], length: number, now: number): number {
  return spendings.reduce((sum, { at, count }) => (at + length > now ? sum + count : sum), 0);
}

/** The first moment, from `now` on, at which the sliding window holds at most `most` requests. */
export function fallsTo(most: number, spendings: Spending[], length: number, now: number): number {
  let held = countIn(spendings, length, now);
  if (held <= most) return now;
  const inWindow = spendings.filter(({ at }) => at + length > now).sort((a, b) => a.at - b.at);
  const last = inWindow.find(({ count }) => (held -= count) <= most) ?? inWindow.at(-1);
  return last ? last.at + length : now;
}

/** Drops what is not after `since` and merges neighbours under the later time, so the list stays short at any rate. */
export function compact(spendings: Spending[], since: number): Spending[] {
  const merged = new Map<number, Spending>();
  for (const { at, count } of spendings) {
    if (at <= since) continue;
    const key = Math.floor(at / MERGE_INTERVAL);
    const other = merged.get(key) ?? { at, count: 0 };
    merged.set(key, { at: Math.max(at, other.at), count: count + other.count });
  }
  return [...merged.values()];
}

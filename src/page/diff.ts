import { diffArrays } from 'diff';

/** The search takes time by the square of this. Two sequences that differ by more count as having nothing in common. */
const MOST_DIFFERENCES = 2000;

/** The places, in each sequence, of the longest run of entries that both have in the same order. */
export function commonEntries(one: string[], other: string[]): [number, number][] {
  const pairs: [number, number][] = [];
  let [at, otherAt] = [0, 0];
  for (const { count, added, removed } of diffArrays(one, other, { maxEditLength: MOST_DIFFERENCES }) ?? []) {
    if (!added && !removed) for (let step = 0; step < count; step++) pairs.push([at + step, otherAt + step]);
    if (!added) at += count;
    if (!removed) otherAt += count;
  }
  return pairs;
}

export interface LineChanges {
  added: string[];
  removed: string[];
}

/** Lines are compared by `keyOf`. One that only moved is both removed and added. */
export function lineChanges(before: string[], after: string[], keyOf = (line: string) => line): LineChanges {
  const pairs = commonEntries(before.map(keyOf), after.map(keyOf));
  const [kept, found] = [new Set(pairs.map(([at]) => at)), new Set(pairs.map(([, at]) => at))];
  return { added: after.filter((_, at) => !found.has(at)), removed: before.filter((_, at) => !kept.has(at)) };
}

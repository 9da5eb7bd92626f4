import { diffArrays } from 'diff';

/** The search takes time by the square of this. Stretches that differ by more count as having nothing in common. */
const MOST_DIFFERENCES = 2000;

/** The places, in each sequence, of the longest run of entries that both have in the same order. */
export function commonEntries(one: string[], other: string[]): [number, number][] {
  // Equal ends are set aside first, so that one long insertion stays within the limit.
  const shorter = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && one[head] === other[head]) head++;
  while (head + tail < shorter && one.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const middleOf = (entries: string[]) => entries.slice(head, entries.length - tail);

  const pairs: [number, number][] = [];
  const addRun = (start: number, otherStart: number, count: number) => {
    for (let step = 0; step < count; step++) pairs.push([start + step, otherStart + step]);
  };
  addRun(0, 0, head);
  let [at, otherAt] = [head, head];
  const stretches = diffArrays(middleOf(one), middleOf(other), { maxEditLength: MOST_DIFFERENCES });
  for (const { count, added, removed } of stretches ?? []) {
    if (!added && !removed) addRun(at, otherAt, count);
    if (!added) at += count;
    if (!removed) otherAt += count;
  }
  addRun(one.length - tail, other.length - tail, tail);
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

/** Cuts `items` before each one that `startsGroup`. */
export function splitBefore<T>(
  items: T[],
  startsGroup: (item: T, previous: T, group: T[]) => boolean,
): T[][] {
  const groups: T[][] = [];
  for (const item of items) {
    const group = groups.at(-1);
    if (group && !startsGroup(item, group.at(-1)!, group)) group.push(item);
    else groups.push([item]);
  }
  return groups;
}

/** Cuts `items` wherever `keyOf` changes. */
export const splitByKey = <T>(items: T[], keyOf: (item: T) => unknown): T[][] =>
  splitBefore(items, (item, previous) => keyOf(item) !== keyOf(previous));

/** Sorts `items` by `start`, and cuts them at each gap that no earlier item reaches across. */
export function splitAtGaps<T>(items: T[], start: (item: T) => number, end: (item: T) => number): T[][] {
  let reach = -Infinity;
  return splitBefore(
    items.toSorted((a, b) => start(a) - start(b)),
    (item, previous) => {
      reach = Math.max(reach, end(previous));
      return start(item) > reach;
    },
  );
}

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

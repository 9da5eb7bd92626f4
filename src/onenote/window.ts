import { z } from 'zod';

/** Where an item sorts. A cursor holds the last one's, so items that come or go meanwhile shift nothing. */
export const SortKey = z.array(z.union([z.string(), z.number()]));
export type SortKey = z.infer<typeof SortKey>;

export interface Window {
  size: number;
  after: SortKey | undefined;
}

export interface Windowed<T> {
  items: T[];
  next: SortKey | null;
}

export function compareKeys(a: SortKey, b: SortKey): number {
  for (const [index, part] of a.entries()) {
    const other = b[index] ?? part;
    if (part !== other) return part < other ? -1 : 1;
  }
  return 0;
}

/** Sorts only what may still make the window: a few rows are wanted, often out of the whole account. */
export function windowOf<T>(
  items: T[],
  keyOf: (item: T, index: number) => SortKey,
  { size, after }: Window,
): Windowed<T> {
  const candidates: { item: T; key: SortKey }[] = [];
  let firstLeftOut: SortKey | undefined;
  const keepBest = (): void => {
    candidates.sort((a, b) => compareKeys(a.key, b.key));
    firstLeftOut = candidates.splice(size)[0]?.key ?? firstLeftOut;
  };

  for (const [index, item] of items.entries()) {
    const key = keyOf(item, index);
    if (after && compareKeys(key, after) <= 0) continue;
    if (firstLeftOut && compareKeys(key, firstLeftOut) >= 0) continue;
    if (candidates.push({ item, key }) > 2 * size) keepBest();
  }
  keepBest();
  return {
    items: candidates.map(({ item }) => item),
    next: (firstLeftOut && candidates.at(-1)?.key) ?? null,
  };
}

export const newestFirst = (id: string, modifiedAt: number): SortKey => [-modifiedAt, id];

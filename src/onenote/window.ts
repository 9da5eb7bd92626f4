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

export function windowOf<T>(
  items: T[],
  keyOf: (item: T, index: number) => SortKey,
  { size, after }: Window,
): Windowed<T> {
  const remaining = items
    .map((item, index) => ({ item, key: keyOf(item, index) }))
    .filter(({ key }) => !after || compareKeys(key, after) > 0)
    .sort((a, b) => compareKeys(a.key, b.key));
  const shown = remaining.slice(0, size);
  return {
    items: shown.map(({ item }) => item),
    next: (remaining.length > size && shown.at(-1)?.key) || null,
  };
}

export const newestFirst = (id: string, modifiedAt: number): SortKey => [-modifiedAt, id];

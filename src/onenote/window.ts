import { z } from 'zod';

/** Where an item sorts. A cursor holds the last one's, so items that come or go meanwhile shift nothing. */
export const SortKey = z.array(z.union([z.string(), z.number()]));
export type SortKey = z.infer<typeof SortKey>;

export interface Window<Position = SortKey> {
  size: number;
  after: Position | undefined;
}

export interface Windowed<T, Position = SortKey> {
  items: T[];
  next: Position | null;
}

export function compareKeys(a: SortKey, b: SortKey): number {
  for (let index = 0; index < a.length; index++) {
    const part = a[index]!;
    const other = b[index] ?? part;
    if (part !== other) return part < other ? -1 : 1;
  }
  return 0;
}

/** Keeps only what may still make the window: a few rows are wanted, often out of the whole account. */
export class TopItems<T> {
  readonly #window: Window;
  readonly #candidates: { item: T; key: SortKey }[] = [];
  #firstLeftOut: SortKey | undefined;

  constructor(window: Window) {
    this.#window = window;
  }

  /** Whether a key that begins so has a chance. It saves making the keys of most items. */
  mayTake(firstPart: number): boolean {
    return !this.#firstLeftOut || firstPart <= (this.#firstLeftOut[0] as number);
  }

  offer(item: T, key: SortKey): void {
    const { size, after } = this.#window;
    if (after && compareKeys(key, after) <= 0) return;
    if (this.#firstLeftOut && compareKeys(key, this.#firstLeftOut) >= 0) return;
    if (this.#candidates.push({ item, key }) > 2 * size) this.#keepBest();
  }

  result(): Windowed<T> {
    this.#keepBest();
    return {
      items: this.#candidates.map(({ item }) => item),
      next: (this.#firstLeftOut && this.#candidates.at(-1)?.key) ?? null,
    };
  }

  #keepBest(): void {
    this.#candidates.sort((a, b) => compareKeys(a.key, b.key));
    this.#firstLeftOut = this.#candidates.splice(this.#window.size)[0]?.key ?? this.#firstLeftOut;
  }
}

export function windowOf<T>(
  items: T[] | IteratorObject<T>,
  keyOf: (item: T, index: number) => SortKey,
  window: Window,
): Windowed<T> {
  const top = new TopItems<T>(window);
  items.forEach((item, index) => top.offer(item, keyOf(item, index)));
  return top.result();
}

export const newestFirst = (id: string, modifiedAt: number): SortKey => [-modifiedAt, id];

import type { DocumentPage, PagedReading, Span } from './types.ts';

export const isWithin = (spans: Span[] | undefined, number: number): boolean =>
  !spans || spans.some(({ first, last }) => first <= number && number <= last);

/** Such as "2, 5-9". */
export function numberList(numbers: number[]): string {
  const runs = Map.groupBy(numbers, (number, at) => number - at);
  return Array.from(runs.values(), (run) => (run.length > 1 ? `${run[0]}-${run.at(-1)}` : run[0])).join(', ');
}

/** Each different caution once, after the pages that it is about. */
export function cautionsOf(unit: PagedReading['unit'], pages: Omit<DocumentPage, 'markdown'>[]): string[] {
  const all = pages.flatMap(({ number, cautions }) => cautions.map((caution) => ({ number, caution })));
  return Array.from(
    Map.groupBy(all, ({ caution }) => caution),
    ([caution, about]) =>
      `${unit === 'page' ? 'Page' : 'Slide'}${about.length > 1 ? 's' : ''} ${numberList(about.map(({ number }) => number))}: ${caution}`,
  );
}

import { limits } from './limits.ts';

export interface TextPart {
  text: string;
  /** Where the next part starts, or null after the last. The parts join into the whole. */
  next: number | null;
}

/** Cuts after a line where one ends near the limit, and never inside a surrogate pair. */
export function textPart(whole: string, start: number, size: number = limits.textPartCharacters): TextPart {
  if (whole.length - start <= size) return { text: whole.slice(start), next: null };
  let text = whole.slice(start, start + size);
  const lineEnd = text.lastIndexOf('\n') + 1;
  if (lineEnd > size * 0.9) text = text.slice(0, lineEnd);
  else if (/[\uD800-\uDBFF]/.test(text.slice(-1))) text = text.slice(0, -1);
  return { text, next: start + text.length };
}

/** At most the first `length` characters, without half of a surrogate pair at the end. */
export const startOf = (text: string, length: number): string =>
  text
    .slice(0, length)
    .replace(/\p{Cs}$/u, '')
    .toWellFormed();

/** As `startOf`, with an ellipsis if something was left out. */
export const abbreviated = (text: string, length: number): string =>
  text.length > length ? `${startOf(text, length)}…` : text;

import { textPart } from '../../core/text-parts.ts';
import type { Position } from './request.ts';

/** What a reply would rather not cut through. Its text includes the line ends that part it from the next. */
export interface Piece {
  /** Grows from piece to piece, and is the same on every call. */
  index: number;
  text: string;
  /** Goes before the piece if it starts a reply, or if the piece before has another: a sheet's name and header row. */
  lead?: string;
  /** The piece is itself a heading or header row, so its lead already shows it. */
  isInLead?: boolean;
}

export interface Excerpt {
  content: string;
  next: Position | null;
  note: string | null;
}

/** Fills one reply from `pieces`, which start at `position`. `shown` are the indexes of those that it has. */
export function fill(
  pieces: Iterable<Piece>,
  position: Position | undefined,
  size: number,
): { content: string; next: Position | null; shown: number[] } {
  let content = '';
  let lastLead = '';
  const shown: number[] = [];
  for (const { index, text: own, lead = '', isInLead } of pieces) {
    const text = isInLead ? '' : own;
    const start = index === position?.piece ? position.start : 0;
    const before = lead === lastLead ? '' : `${content && !content.endsWith('\n\n') ? '\n' : ''}${lead}`;
    const room = size - content.length - before.length;
    if (text.length - start > room && content.length > size / 2)
      return { content, next: { piece: index, start }, shown };
    const part = textPart(text, start, Math.max(room, Math.ceil(size / 4)));
    content += before + part.text;
    lastLead = lead;
    shown.push(index);
    if (part.next !== null) return { content, next: { piece: index, start: part.next }, shown };
  }
  return { content, next: null, shown };
}

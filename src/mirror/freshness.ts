import { isoTime } from '../core/clock.ts';
import { joinNotes, type Remark } from '../core/notes.ts';

/** How current an answer is. Every read reports it. */
export interface Freshness {
  source: 'onenote' | 'mirror' | 'best-available';
  mirroredAt: string | null;
  note: string | null;
}

export type Fresh<T> = T & { freshness: Freshness };

export const current = (...remarks: Remark[]): Freshness => ({
  source: 'onenote',
  mirroredAt: null,
  note: joinNotes(...remarks),
});

export const behind = (mirroredAt: number, ...remarks: Remark[]): Freshness => ({
  source: 'mirror',
  mirroredAt: isoTime(mirroredAt),
  note: joinNotes(...remarks),
});

export const frozen = (mirroredAt: number): Freshness => ({
  source: 'best-available',
  mirroredAt: isoTime(mirroredAt),
  note: 'A frozen notebook is answered from its copy and not checked for changes.',
});

export const withNotes = (freshness: Freshness, ...remarks: Remark[]): Freshness => ({
  ...freshness,
  note: joinNotes(...remarks, freshness.note),
});

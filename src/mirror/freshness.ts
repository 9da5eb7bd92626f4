import { isoTime } from '../core/clock.ts';
import { joinNotes, type Remark } from '../core/notes.ts';

/** How current an answer is. Every read reports it. */
export interface Freshness {
  source: 'onenote' | 'mirror' | 'best-available';
  mirroredAt: string | null;
  note: string | null;
}

export type Fresh<T> = T & { freshness: Freshness };

/** The read times of those parts of an answer that were not just checked against OneNote. */
interface ReadTimes {
  /** Parts that may have changed since. */
  inDoubt?: number[];
  /** Parts of notebooks that the user has chosen not to keep up to date. */
  frozen?: number[];
}

/** The one place that decides `source`. */
export function freshnessOf({ inDoubt = [], frozen = [] }: ReadTimes, ...remarks: Remark[]): Freshness {
  const times = [...inDoubt, ...frozen];
  if (times.length === 0) return { source: 'onenote', mirroredAt: null, note: joinNotes(...remarks) };
  const mirroredAt = isoTime(times.reduce((oldest, time) => Math.min(oldest, time)));
  if (inDoubt.length > 0) return { source: 'mirror', mirroredAt, note: joinNotes(...remarks) };
  const note = joinNotes(
    ...remarks,
    'A frozen notebook is answered from its copy and not checked for changes.',
  );
  return { source: 'best-available', mirroredAt, note };
}

/** For what was read live. */
export const current = (...remarks: Remark[]): Freshness => freshnessOf({}, ...remarks);

export const withNotes = (freshness: Freshness, ...remarks: Remark[]): Freshness => ({
  ...freshness,
  note: joinNotes(...remarks, freshness.note),
});

import { createHash } from 'node:crypto';
import { isFailure } from '../core/failure.ts';
import { readTraces, type InkDocument } from './traces.ts';

export interface InkSummary {
  /** Names this handwriting, on whatever page and under whatever ids. Transcripts are stored under it. */
  version: string;
  strokes: number;
  words: string[];
}

/**
 * Null if there is no handwriting. Ink so damaged that no trace can be found has a summary with no strokes,
 * so that it is not mistaken for none: drawing it says what is wrong.
 */
export function summarizeInk(inkml: string | null): InkSummary | null {
  if (inkml === null) return null;
  const { traces, words, whole } = readLeniently(inkml);
  if (traces.length === 0 && whole) return null;
  const hash = createHash('sha256');
  for (const { values } of traces) hash.update(withSingleSpaces(values)).update('\n');
  return { version: hash.digest('hex').slice(0, 24), strokes: traces.length, words };
}

const withSingleSpaces = (text: string): string => text.trim().replace(/\s{2,}|[^\S ]/g, ' ');

function readLeniently(inkml: string): InkDocument {
  try {
    return readTraces(inkml);
  } catch (error) {
    if (!isFailure(error)) throw error;
    return { traces: [], words: [], whole: false };
  }
}

import { createHash } from 'node:crypto';
import { isFailure } from '../core/failure.ts';
import { sha256 } from '../core/signing.ts';
import type { InkVersions } from '../model/transcript.ts';
import { readTraces, type InkDocument, type Trace } from './traces.ts';
import { scanValues } from './values.ts';

export interface InkSummary extends InkVersions {
  /** A hash of how many points each stroke has. Unlike the version, it does not depend on where the ink is placed. */
  shape: string;
  strokes: number;
  words: string[];
}

const VERSION_LENGTH = 24;

/**
 * Null if there is no handwriting. Ink so damaged that no trace can be found has a summary with no strokes,
 * so that it is not mistaken for none: drawing it says what is wrong.
 */
export function summarizeInk(inkml: string | null): InkSummary | null {
  if (inkml === null) return null;
  const { traces, words, whole } = readLeniently(inkml);
  if (traces.length === 0 && whole) return null;
  return { ...hashPoints(traces), format1Version: hashText(traces), strokes: traces.length, words };
}

/** The same for every way of writing the same points: any spacing, and absolute values or differences. */
function hashPoints(traces: Trace[]): Pick<InkSummary, 'version' | 'shape'> {
  const hash = createHash('sha256');
  const lengths: number[] = [];
  let points = new Float64Array(0);
  for (const { values, format } of traces) {
    // Every value takes a character at least.
    if (points.length < values.length) points = new Float64Array(values.length);
    const { end } = scanValues(values, format, points, 0);
    lengths.push(end);
    // Adding zero turns -0 into 0.
    for (let at = 0; at < end; at++) points[at]! += 0;
    hash.update(`${end}:`).update(points.subarray(0, end));
  }
  const shape = sha256(lengths.sort((a, b) => a - b).join()).slice(0, VERSION_LENGTH);
  return { version: hash.digest('hex').slice(0, VERSION_LENGTH), shape };
}

function hashText(traces: Trace[]): string {
  const hash = createHash('sha256');
  for (const { values } of traces) hash.update(values.trim().replace(/\s{2,}|[^\S ]/g, ' ')).update('\n');
  return hash.digest('hex').slice(0, VERSION_LENGTH);
}

function readLeniently(inkml: string): InkDocument {
  try {
    return readTraces(inkml);
  } catch (error) {
    if (!isFailure(error)) throw error;
    return { traces: [], words: [], whole: false };
  }
}

import { z } from 'zod';
import { Failure } from '../../core/failure.ts';
import type { Span } from '../types.ts';

/** Which part of a document is wanted, as the caller wrote it. */
export interface DocumentRequest {
  pages?: string | undefined;
  asImages?: boolean | undefined;
  sheet?: string | undefined;
  range?: string | undefined;
  find?: string | undefined;
  encoding?: string | undefined;
}

/** Where a reply left off: `start` characters into a piece, which is a page, a row or a whole text. */
export interface Position {
  piece: number;
  start: number;
}

/** `digest` is of the whole file, so that parts of two different files are never joined. */
export const DocumentPosition = z.object({
  piece: z.int().min(0),
  start: z.int().min(0),
  digest: z.string(),
});
export type DocumentPosition = z.infer<typeof DocumentPosition>;

/** Takes "3", "3-5", "3-" and lists of those, also as in "pages 3 to 5 and 9" or "[3, 4]". */
export function parsePages(written: string | undefined): Span[] | undefined {
  const list = written
    ?.replace(/\b(?:pages?|slides?|pp?)\b\.?|[[\]]|[,;]\s*$/gi, '')
    .replace(/\bto\b|\.\.|[:–—]/gi, '-')
    .replace(/\b(?:end|last)\s*$/i, '');
  return list?.split(/[,;]\s*(?:and\b)?|\band\b|(?<=\d)\s+(?=\d)/i).map((entry) => {
    const [, from, dash, to] = /^\s*0*([1-9]\d*)\s*(?:(-)\s*([1-9]\d*)?\s*)?$/.exec(entry) ?? [];
    if (!from) {
      throw new Failure(
        'bad_input',
        'pages is not a list of page numbers.',
        'Count from 1, and write it like 3, 3-5 or 1,4-6.',
      );
    }
    const ends = [Number(from), Number(dash ? (to ?? Number.MAX_SAFE_INTEGER) : from)];
    return { first: Math.min(...ends), last: Math.max(...ends) };
  });
}

/** Fails if the request narrows the document in a way that its kind does not have. */
export function refuseOthers(
  request: DocumentRequest,
  kind: string,
  usable: (keyof DocumentRequest)[],
): void {
  const other = (['pages', 'asImages', 'sheet', 'range', 'find'] as const).find(
    (name) => request[name] && !usable.includes(name),
  );
  if (!other) return;
  const instead = usable.length > 0 ? `, or use ${usable.join(' or ')}` : '';
  throw new Failure('bad_input', `${other} does not apply to ${kind}.`, `Leave it out${instead}.`);
}

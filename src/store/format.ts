import type { z } from 'zod';
import { Failure } from '../core/failure.ts';
import type { Fields } from './store.ts';

/** Written into every stored document as `format`. Raising it takes a migration. */
export const FORMAT = 2;

export const versioned = (fields: Fields): Fields => ({ ...fields, format: FORMAT });

/** Parses a stored document. One without `format`, as typed into the Firestore console, counts as current. */
export function readStored<T>(schema: z.ZodType<T>, fields: Fields, subject: string): T {
  if (typeof fields.format === 'number' && fields.format > FORMAT) {
    throw new Failure(
      'unreadable',
      `The stored ${subject} was written by a newer onenote-mcp (format ${fields.format}).`,
      'Upgrade this installation; nothing was changed.',
    );
  }
  const parsed = schema.safeParse(fields);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join('.');
  throw new Failure(
    'unreadable',
    `The stored ${subject} is damaged at "${field}".`,
    'Correct it or restore it from a backup; docs/recovery.md has the steps.',
  );
}

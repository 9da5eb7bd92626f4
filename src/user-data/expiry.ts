import { DAY, type Clock } from '../core/clock.ts';
import type { Documents } from '../store/store.ts';

export const KEPT_DAYS = 30;

/** Stored as a document's `revision`, which is what `listSince` sorts by. */
export const nextExpiry = (clock: Clock): number => clock.now() + KEPT_DAYS * DAY;

/** The ids of up to `limit` expired documents. Whoever uses a collection tidies it: there is no timer to do so. */
export async function expiredIn(
  documents: Documents,
  collection: string,
  clock: Clock,
  limit: number,
): Promise<string[]> {
  const oldest = await documents.listSince(collection, 0, limit);
  return oldest.filter(({ fields }) => Number(fields.revision) <= clock.now()).map(({ id }) => id);
}

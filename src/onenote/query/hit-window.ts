import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Hit, SearchResult } from '../../search/search.ts';
import { newestFirst, SortKey, windowOf, type Window, type Windowed } from '../window.ts';

/**
 * How far a search has been read. Any change to the account shifts every score, so no score can mark a place: the
 * cursor names the hits that it has given out. It would grow without end, so after `RANKED_HITS` the rest come in an
 * order that other pages cannot shift.
 */
export const HitPosition = z.object({
  /** A fingerprint of each id, joined. */
  seen: z.string(),
  /** Once in the rest: the last hit's key, and the newest change that was known when the rest began. */
  rest: z.object({ after: SortKey, newest: z.number() }).optional(),
});
export type HitPosition = z.infer<typeof HitPosition>;

export const RANKED_HITS = 200;
const FINGERPRINT_LENGTH = 7;

const fingerprintOf = ({ id }: Hit): string => hash('sha1', id, 'base64url').slice(0, FINGERPRINT_LENGTH);

export interface HitOrder {
  sort: 'relevance' | 'modified';
  modifiedAt: (pageId: string) => number;
}

export function hitWindowOf(
  found: Pick<SearchResult, 'hits' | 'best'>,
  { sort, modifiedAt }: HitOrder,
  { size, after }: Window<HitPosition>,
): Windowed<Hit, HitPosition> & { isPastRanked: boolean } {
  const { seen = '', rest } = after ?? {};
  const given = new Set(seen.match(new RegExp(`.{${FINGERPRINT_LENGTH}}`, 'g')));
  const byDate = ({ id }: Hit): SortKey => newestFirst(id, modifiedAt(id));
  const enough = size + given.size + 1;
  const firstBy = (keyOf: (hit: Hit) => SortKey): Hit[] =>
    windowOf(found.hits(), keyOf, { size: enough, after: rest?.after }).items;
  const nextOf = (first: Hit[]): { items: Hit[]; hasMore: boolean } => {
    const unseen = first.filter((hit) => !given.has(fingerprintOf(hit)));
    return { items: unseen.slice(0, size), hasMore: unseen.length > size };
  };

  if (given.size < RANKED_HITS) {
    const { items, hasMore } = nextOf(sort === 'modified' ? firstBy(byDate) : found.best(enough));
    return {
      items,
      next: hasMore ? { seen: seen + items.map(fingerprintOf).join('') } : null,
      isPastRanked: false,
    };
  }

  // A page that is edited meanwhile would move ahead of the cursor, so it goes to the very end instead.
  const newest = rest?.newest ?? found.hits().reduce((latest, { id }) => Math.max(latest, modifiedAt(id)), 0);
  const keyOf = (hit: Hit): SortKey =>
    modifiedAt(hit.id) > newest ? [1, hit.id] : [0, sort === 'modified' ? 0 : hit.tier, ...byDate(hit)];
  const { items, hasMore } = nextOf(firstBy(keyOf));
  return {
    items,
    next: hasMore ? { seen, rest: { after: keyOf(items.at(-1)!), newest } } : null,
    isPastRanked: true,
  };
}

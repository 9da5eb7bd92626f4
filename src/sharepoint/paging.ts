import { z } from 'zod';
import { isFailure } from '../core/failure.ts';
import { batchOf } from '../graph/replies.ts';
import type { SharePointClient } from '../graph/sharepoint/client.ts';
import type { Listing, PagedListing, Window } from './model.ts';

/** One of Graph's pages (null for the first), and how many of its rows were already passed. */
export const PagePosition = z.object({ link: z.string().nullable(), skip: z.int().min(0) });
export type PagePosition = z.infer<typeof PagePosition>;

interface Collection<Row> {
  path: string;
  row: z.ZodType<Row>;
  keep?: (row: Row) => boolean;
  /** Sent with every page, as a next link does not carry them. */
  headers?: Record<string, string> | undefined;
}

const MOST_REQUESTS = 50;

/**
 * Reads up to `size` kept rows. Graph's pages may be shorter or longer than it was asked for, or empty, so a
 * window can span several and end inside one. `stopped` says why a window is short though rows remain.
 */
async function readRows<Row>(
  client: SharePointClient,
  { path, row, keep = () => true, headers }: Collection<Row>,
  { size, position }: Window<PagePosition>,
): Promise<{ items: Row[]; next: PagePosition | null; stopped?: string }> {
  const Page = batchOf(row);
  const items: Row[] = [];
  let at = position ?? { link: null, skip: 0 };

  for (let requests = 0; requests < MOST_REQUESTS; requests++) {
    let page;
    try {
      page = await client.get(at.link ?? path, Page, headers);
    } catch (error) {
      if (items.length === 0 || !isFailure(error, 'throttled', 'timeout', 'unavailable')) throw error;
      return { items, next: at, stopped: error.message };
    }
    for (const [index, candidate] of page.value.entries()) {
      if (index < at.skip || !keep(candidate)) continue;
      if (items.length === size) return { items, next: { link: at.link, skip: index } };
      items.push(candidate);
    }
    const nextLink = page['@odata.nextLink'];
    if (!nextLink) return { items, next: null };
    at = { link: client.relativeLink(nextLink), skip: 0 };
    if (items.length === size) return { items, next: at };
  }
  return { items, next: at, stopped: `One call reads at most ${MOST_REQUESTS} pages from SharePoint.` };
}

/** The word that ends the address: `children`, `search`, `sites`, `lists` or `items`. */
const kindOf = (path: string): string => /\/(\w+)(?:\(q=|\?|$)/.exec(path)?.[1] ?? '';

/** `$top` is documented only for a folder's children. Without it, a window is cut from Graph's own pages. */
export async function readWindow<Row>(
  client: SharePointClient,
  collection: Collection<Row>,
  window: Window<PagePosition>,
): Promise<PagedListing<Row, PagePosition>> {
  const read = (path: string) => readRows(client, { ...collection, path }, window);
  const sized = `${collection.path}${collection.path.includes('?') ? '&' : '?'}$top=${window.size}`;
  const { items, next, stopped } = await (window.position?.link
    ? read(collection.path)
    : client.fallbacks.read(kindOf(collection.path), [sized, collection.path], read));
  return {
    items,
    next,
    note: stopped ? `This page is short; nextCursor leads to the rest. ${stopped}` : null,
  };
}

/** For tools without a cursor: follows Graph's pages to the end. */
export async function readAll<Row>(
  client: SharePointClient,
  collection: Collection<Row>,
): Promise<Listing<Row>> {
  const { items, stopped } = await readRows(client, collection, { size: Infinity });
  return { items, note: stopped ? `This list is incomplete. ${stopped}` : null };
}

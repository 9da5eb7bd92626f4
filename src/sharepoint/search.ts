import { z } from 'zod';
import { joinNotes } from '../core/notes.ts';
import { sha256 } from '../core/signing.ts';
import { extensionOf } from '../documents/file-type.ts';
import type { SharePointClient } from '../graph/sharepoint/client.ts';
import { MY_DRIVE, pathAddress } from './addresses.ts';
import { driveSearchPath, SEARCH_LAG } from './drives.ts';
import { kqlPhrase, kqlWords } from './kql.ts';
import { requireWorkAccount, type Account } from './lookups.ts';
import type { FoundItem, Item, PagedListing, SharedItem, Window } from './model.ts';
import { PagePosition, readWindow } from './paging.ts';
import { ItemReply, SearchReply, type ItemFacts } from './replies.ts';

/** `seen` holds marks of the latest hits, since the index repeats files and its order shifts between requests. */
const HitPosition = z.object({ from: z.int().min(0), seen: z.array(z.string()) });

/** A personal account has no search service, so its answers are pages of its own drive. */
export const SearchPosition = z.union([HitPosition, PagePosition]);
type SearchPosition = z.infer<typeof SearchPosition>;

type Results<Row> = Promise<PagedListing<Row, SearchPosition>>;
type Hit = ItemFacts & { summary?: string | null };

/** Bounds the cursor, which a model has to copy. */
const REMEMBERED_HITS = 50;

const markOf = ({ driveId, id }: Item) =>
  Buffer.from(sha256(`${driveId}/${id}`), 'hex').toString('base64url', 0, 4);

async function snippetOf(summary: string | null | undefined): Promise<string | null> {
  if (!summary) return null;
  const { decodeHTML } = await import('entities/decode');
  const unmarked = summary.replaceAll(/<\/?c\d+>/g, '').replaceAll(/<ddd\s*\/>/g, '…');
  return decodeHTML(unmarked).replaceAll(/\s+/g, ' ').trim() || null;
}

/** Files across all sites. Microsoft retired its lists of recent and shared files, so search stands in for both. */
export class Search {
  readonly #client: SharePointClient;
  readonly #tokens: Account;

  constructor(client: SharePointClient, tokens: Account) {
    this.#client = client;
    this.#tokens = tokens;
  }

  /** `extension` is in lower case, without its dot. */
  async files(
    query: string,
    extension: string | undefined,
    window: Window<SearchPosition>,
  ): Results<FoundItem> {
    const { personal } = await this.#tokens.account();
    const hasType = ({ item }: Hit) => !extension || extensionOf(item.name) === extension;
    const { items, next, note } = personal
      ? await this.#inOwnDrive(driveSearchPath(MY_DRIVE, query), hasType, window)
      : await this.#hits(kqlWords(query) + (extension ? ` filetype:${extension}` : ''), window);
    return {
      items: await Promise.all(
        items.map(async (hit) => ({ ...hit.item, snippet: await snippetOf(hit.summary) })),
      ),
      next,
      note: joinNotes(
        personal &&
          'Search across sites is not available on a personal account: these hits are from your own OneDrive only, and have no snippet.',
        SEARCH_LAG,
        note,
      ),
    };
  }

  async recent(window: Window<SearchPosition>): Results<Item> {
    await requireWorkAccount(
      this.#tokens,
      'Microsoft retired its list of recent files, and the search that stands in for it is',
    );
    const { items, next, note } = await this.#hits('isDocument=true', window, 'newest first');
    return {
      items: items.map((hit) => hit.item),
      next,
      note: joinNotes(
        'Microsoft retired its list of recently opened files. This is a search for the documents most recently changed, by anyone, among those you can open.',
        SEARCH_LAG,
        note,
      ),
    };
  }

  async sharedWithMe(window: Window<SearchPosition>): Results<SharedItem> {
    const { personal, username } = await this.#tokens.account();
    const { items, next, note } = personal
      ? await this.#inOwnDrive(`${pathAddress(MY_DRIVE, [])}/children`, (hit) => hit.remote, window)
      : await this.#hits(`SharedWithUsersOWSUSER:${kqlPhrase(username)}`, window, 'newest first');
    return {
      items: items.map(({ item, sharedBy }) => ({ ...item, sharedBy })),
      next,
      note: joinNotes(
        'Microsoft retired its "shared with me" list.',
        personal
          ? 'A replacement is not available on a personal account: these are only the shortcuts that you added to the top of your OneDrive. Open anything else by passing its link as url.'
          : `This is a search for items shared with you by name. It leaves out what reaches you through a group, a site or an open link, and seldom tells who shared an item. ${SEARCH_LAG}`,
        note,
      ),
    };
  }

  async #hits(
    queryString: string,
    { size, position }: Window<SearchPosition>,
    order?: 'newest first',
  ): Results<Hit> {
    const { from, seen } = position && 'from' in position ? position : { from: 0, seen: [] };
    const sort = order && { sortProperties: [{ name: 'lastModifiedDateTime', isDescending: true }] };
    const { hits, more } = await this.#client.search(
      { entityTypes: ['driveItem'], query: { queryString }, from, size, ...sort },
      SearchReply,
    );

    const marks = new Set(seen);
    const items: Hit[] = [];
    for (const hit of hits) {
      if (!hit || marks.has(markOf(hit.item))) continue;
      marks.add(markOf(hit.item));
      items.push(hit);
    }
    const leftOut = hits.length - items.length;
    return {
      items,
      next: more ? { from: from + (hits.length || size), seen: [...marks].slice(-REMEMBERED_HITS) } : null,
      note:
        leftOut > 0
          ? `Hits left out of this page because they repeat a file or name none: ${leftOut}.`
          : null,
    };
  }

  #inOwnDrive(
    path: string,
    keep: (hit: Hit) => boolean,
    { size, position }: Window<SearchPosition>,
  ): Results<Hit> {
    const window = { size, position: position && 'link' in position ? position : undefined };
    return readWindow(this.#client, { path, row: ItemReply, keep }, window);
  }
}

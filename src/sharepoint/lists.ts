import { z } from 'zod';
import { Failure, ignoreFailure, isFailure } from '../core/failure.ts';
import { GraphFailure } from '../graph/failure.ts';
import { GUID } from '../model/model.ts';
import type { SharePointClient } from '../graph/sharepoint/client.ts';
import { tooManyRows } from '../graph/sharepoint/errors.ts';
import { encode, idSegment } from './addresses.ts';
import type { Column, List, ListItem, PagedListing, Window } from './model.ts';
import { readAll, readWindow, type PagePosition } from './paging.ts';
import { ColumnReply, ListItemReply, ListReply } from './replies.ts';
import { inSite, type Sites } from './sites.ts';

interface ListReference {
  siteId: string;
  listId: string;
}

interface RowQuery {
  filter?: string | undefined;
  fields?: string[] | undefined;
}

/** Without this, SharePoint refuses to filter on a column that has no index, however short the list. */
const ALLOW_UNINDEXED = { Prefer: 'HonorNonIndexedQueriesWarningMayFailRandomly' };

const LIST_ID = new RegExp(`^${GUID}$`, 'i');

const ListWithColumns = z.intersection(
  ListReply,
  z.object({ columns: z.array(ColumnReply).default([]), 'columns@odata.nextLink': z.string().optional() }),
);

const NO_LIST = [
  'No list with that listId was found in that site.',
  'Take the id from sharepoint__list_site_lists.',
] as const;

const isMiss = (error: unknown): error is GraphFailure =>
  error instanceof GraphFailure && isFailure(error, 'not_found', 'bad_input');

function expandFields(fields: string[] = []): string {
  const odd = fields.find((name) => !/^[\p{L}\p{M}\p{N}_]+$/u.test(name));
  if (odd !== undefined) {
    throw new Failure(
      'bad_input',
      `"${odd}" in fields is not the name of a column: a name has only letters, digits and underscores.`,
      'Use the name that sharepoint__get_list gives for the column, not its displayName.',
    );
  }
  return fields.length > 0 ? `$expand=fields($select=${fields.map(encode).join()})` : '$expand=fields';
}

function explainRefusedQuery(cause: unknown): unknown {
  if (!(cause instanceof GraphFailure)) return cause;
  // Anywhere but on a query of rows, this code means something else.
  if (cause.graphCode === 'notSupported') return new Failure(...tooManyRows, { cause });
  if (cause.code !== 'bad_input') return cause;
  return new Failure(
    'bad_input',
    cause.what,
    "Check filter and fields against the column names from sharepoint__get_list. A filter reads like fields/Status eq 'Open', with straight quotes, and an apostrophe inside a value is doubled.",
    { cause },
  );
}

export class Lists {
  readonly #client: SharePointClient;
  readonly #sites: Sites;

  constructor(client: SharePointClient, sites: Sites) {
    this.#client = client;
    this.#sites = sites;
  }

  async ofSite(siteId: string, window: Window<PagePosition>): Promise<PagedListing<List, PagePosition>> {
    const path = `${await this.#sites.address(siteId)}/lists`;
    return inSite(readWindow(this.#client, { path, row: ListReply, keep: (list) => !list.hidden }, window));
  }

  async get(reference: ListReference): Promise<List & { columns: Column[]; note: string | null }> {
    const {
      columns,
      'columns@odata.nextLink': nextLink,
      ...list
    } = await this.#at(reference, (address) =>
      this.#client.get(`${address}?$expand=columns`, ListWithColumns),
    );
    const rest = nextLink
      ? await readAll(this.#client, { path: this.#client.relativeLink(nextLink), row: ColumnReply })
      : { items: [], note: null };
    return {
      ...list,
      columns: [...columns, ...rest.items].filter((column) => !column.hidden),
      note: rest.note,
    };
  }

  async rows(
    { filter, fields, ...reference }: ListReference & RowQuery,
    window: Window<PagePosition>,
  ): Promise<PagedListing<ListItem, PagePosition>> {
    const query = expandFields(fields) + (filter ? `&$filter=${encode(filter)}` : '');
    const headers = filter ? ALLOW_UNINDEXED : undefined;
    const read = (address: string) =>
      readWindow(this.#client, { path: `${address}/items?${query}`, row: ListItemReply, headers }, window);
    try {
      return await this.#at(reference, read);
    } catch (error) {
      throw filter || fields?.length ? explainRefusedQuery(error) : error;
    }
  }

  async row({ itemId, ...reference }: ListReference & { itemId: string }): Promise<ListItem> {
    const row = `/items/${idSegment('itemId', itemId)}?${expandFields()}`;
    try {
      return await this.#readList(reference, (address) => this.#client.get(address + row, ListItemReply));
    } catch (cause) {
      if (!isMiss(cause)) throw cause;
      await this.#at(reference, (address) => this.#client.get(address, ListReply));
      if (cause.code === 'bad_input') throw cause;
      throw new Failure(
        'not_found',
        'No row with that itemId was found in that list.',
        'Take the id from sharepoint__list_list_items.',
        { cause },
      );
    }
  }

  /** Graph's answer does not say whether the site or the list is missing, so after a miss the site is asked for. */
  async #at<T>(reference: ListReference, read: (address: string) => Promise<T>): Promise<T> {
    try {
      return await this.#readList(reference, read);
    } catch (cause) {
      if (!isMiss(cause)) throw cause;
      await this.#sites.get(reference.siteId);
      throw cause.code === 'not_found' ? new Failure('not_found', ...NO_LIST, { cause }) : cause;
    }
  }

  /** A title or the name in a link is tried in place of the id first, then looked up among the site's lists. */
  async #readList<T>({ siteId, listId }: ListReference, read: (address: string) => Promise<T>): Promise<T> {
    const path = `${await this.#sites.address(siteId)}/lists`;
    const readList = (id: string) => read(`${path}/${idSegment('listId', id)}`);
    try {
      return await readList(listId);
    } catch (error) {
      if (!isMiss(error) || LIST_ID.test(listId)) throw error;
      const lists = (await ignoreFailure(readAll(this.#client, { path, row: ListReply })))?.items;
      const isWanted = (name: string | null) => name?.toLowerCase() === listId.toLowerCase();
      const named =
        lists?.find(({ displayName }) => isWanted(displayName)) ?? lists?.find(({ name }) => isWanted(name));
      if (!named) throw error;
      return readList(named.id);
    }
  }
}

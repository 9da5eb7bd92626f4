import { Failure } from '../core/failure.ts';
import { joinNotes } from '../core/notes.ts';
import type { SharePointClient } from '../graph/sharepoint/client.ts';
import { driveAddress, encode, MY_DRIVE } from './addresses.ts';
import { inDrive, locate, type ItemReference, type Located } from './locate.ts';
import type { Drive, Item, Listing, PagedListing, Version, Window } from './model.ts';
import { notebookAdvice } from './notebooks.ts';
import { readAll, readWindow, type PagePosition } from './paging.ts';
import { DriveReply, ItemRow, VersionReply } from './replies.ts';

export const SEARCH_LAG = 'The search index can be minutes behind recent changes.';

/** A search of a drive's names, metadata and content. OData ends a string at a single quote unless it is doubled. */
export const driveSearchPath = (driveId: string | undefined, query: string): string =>
  `${driveAddress(driveId)}/root/search(q='${encode(query.replaceAll("'", "''"))}')`;

export class Drives {
  readonly #client: SharePointClient;

  constructor(client: SharePointClient) {
    this.#client = client;
  }

  mine(): Promise<Drive> {
    return inDrive(MY_DRIVE, this.#client.get(driveAddress(MY_DRIVE), DriveReply));
  }

  item(reference: ItemReference): Promise<Located> {
    return locate(this.#client, reference);
  }

  async children(folder: Located, window: Window<PagePosition>): Promise<PagedListing<Item, PagePosition>> {
    // Graph lists a file as an empty folder.
    if (folder.item.kind === 'file') {
      throw new Failure(
        'bad_input',
        'That item is a file, not a folder.',
        'Read it with sharepoint__read_document, or list the folder around it by its parentId from sharepoint__get_drive_item.',
      );
    }
    const path = `${folder.address}/children?$orderby=name`;
    const children = await readWindow(this.#client, { path, row: ItemRow }, window);
    return { ...children, note: joinNotes(children.note, notebookAdvice(folder.item)) };
  }

  async search(
    driveId: string | undefined,
    query: string,
    window: Window<PagePosition>,
  ): Promise<PagedListing<Item, PagePosition>> {
    const path = driveSearchPath(driveId, query);
    const found = await inDrive(driveId, readWindow(this.#client, { path, row: ItemRow }, window));
    return { ...found, note: joinNotes(found.note, SEARCH_LAG) };
  }

  async versions({ item, address }: Located): Promise<Listing<Version>> {
    if (item.kind === 'folder' || item.kind === 'package') {
      throw new Failure(
        'bad_input',
        `That item is a ${item.kind}, and only files have versions.`,
        'Choose a file in it with sharepoint__list_drive_items.',
      );
    }
    return readAll(this.#client, { path: `${address}/versions`, row: VersionReply });
  }
}

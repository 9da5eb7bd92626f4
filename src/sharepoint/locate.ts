import { unescape } from 'node:querystring';
import { Failure, isFailure, ignoreFailure } from '../core/failure.ts';
import { joinNotes } from '../core/notes.ts';
import type { SharePointClient } from '../graph/sharepoint/client.ts';
import { itemAddress, MY_DRIVE, pathAddress, splitPath } from './addresses.ts';
import { looksLikeLink, parseLink, type Link } from './links.ts';
import { firstKnown, orNotFound } from './lookups.ts';
import { itemAtPath } from './places.ts';
import { ItemReply, type ItemFacts } from './replies.ts';

/** An id wins over a path, and a path over a link. With none, it is the top of the drive. */
export interface ItemReference {
  driveId?: string | undefined;
  itemId?: string | undefined;
  path?: string | undefined;
  url?: string | undefined;
}

export interface Located extends ItemFacts {
  /** The drive as the caller named it, or the one that a link or a shortcut led to. */
  driveId: string;
  /** Where Graph serves the item's children, content and versions. */
  address: string;
}

const found = (facts: ItemFacts, driveId: string): Located => ({
  ...facts,
  driveId,
  address: itemAddress(driveId, facts.item.id),
});

async function follow(client: SharePointClient, { itemAddresses, host, itemPath }: Link): Promise<ItemFacts> {
  try {
    return await firstKnown(itemAddresses, (address) => client.get(address, ItemReply), 'forbidden');
  } catch (error) {
    if (!itemPath || !isFailure(error, 'not_found', 'bad_input', 'forbidden')) throw error;
    const facts = await ignoreFailure(
      itemAtPath(client, host, itemPath),
      'not_found',
      'bad_input',
      'forbidden',
      'unsupported',
    );
    if (!facts) throw error;
    return facts;
  }
}

export async function locateLink(client: SharePointClient, link: Link): Promise<Located> {
  try {
    const facts = await follow(client, link);
    return found(facts, facts.item.driveId ?? MY_DRIVE);
  } catch (cause) {
    const other = isFailure(cause, 'not_found', 'bad_input', 'forbidden') && notAFile(link);
    if (other) throw new Failure('bad_input', ...other, { cause });
    if (!isFailure(cause, 'not_found')) throw cause;
    throw new Failure(
      'not_found',
      'The link leads to no file or folder that this account can open: it may have expired, or the item was moved or deleted.',
      'Look for the file with sharepoint__search_files. For a link to a site, use sharepoint__get_site.',
      { cause },
    );
  }
}

/** What else the link leads to, going by its form, and the tool for that. */
function notAFile({ list, itemPath }: Link): [what: string, next: string] | undefined {
  if (list) {
    const listId = list.name ? `"${list.name}" as listId` : 'a listId from sharepoint__list_site_lists';
    return [
      'This is a link to a list, not to a file or folder.',
      `Read its rows with sharepoint__list_list_items: pass this link as siteId, and ${listId}.`,
    ];
  }
  if (!itemPath || !/^(?:(?:sites|teams)\/[^/]+)?$/i.test(itemPath.join('/'))) return undefined;
  return [
    'This is a link to a site, not to a file or folder.',
    'Pass it as siteId to sharepoint__get_site, or to sharepoint__list_site_drives for its libraries.',
  ];
}

/** Says how a path that was not found looks to have been copied from a web address. */
function pathAdvice(names: string[], driveId: string): string | null {
  const decoded = names.map((name) => unescape(name));
  const library = decoded.findIndex((name) => /^(Shared )?Documents$/i.test(name));
  const fromAddress = library === 0 || (library > 0 && /^(sites|teams|personal)$/i.test(decoded[0] ?? ''));
  const suggestion = `/${decoded.slice(fromAddress ? library + 1 : 0).join('/')}`;
  return joinNotes(
    fromAddress &&
      `A path starts inside the library, so it leaves out "${decoded.slice(0, library + 1).join('/')}".`,
    decoded.join() !== names.join() && 'A path is plain text, without percent-encoding.',
    suggestion !== `/${names.join('/')}` && `Try "${suggestion}".`,
    driveId === MY_DRIVE &&
      "For a file in a site, add the library's driveId from sharepoint__list_site_drives.",
  );
}

function lookUp(
  client: SharePointClient,
  driveId: string,
  { itemId, path = '' }: ItemReference,
): Promise<ItemFacts> {
  const get = (address: string) => client.get(address, ItemReply);
  const drive = driveId === MY_DRIVE ? 'your OneDrive' : 'that drive';
  if (itemId) {
    return orNotFound(
      get(itemAddress(driveId, itemId)),
      `No item with that itemId was found in ${drive}.`,
      'An id holds only in its own drive: pass the driveId that came with it, or find the item again with sharepoint__search_files.',
    );
  }
  const names = splitPath(path);
  if (names.length === 0) return inDrive(driveId, get(pathAddress(driveId, [])));

  // A Mac writes an accent as a character of its own, and either form can be the one typed or the one stored.
  const spellings = [names, ...['NFC', 'NFD'].map((form) => names.map((name) => name.normalize(form)))];
  return orNotFound(
    firstKnown([...new Set(spellings.map((spelling) => pathAddress(driveId, spelling)))], get),
    `Nothing was found at "/${names.join('/')}" in ${drive}.`,
    `${pathAdvice(names, driveId) ?? 'Check the driveId and the spelling.'} sharepoint__list_drive_items shows what a folder holds.`,
  );
}

/** For a request that can only miss because the drive is not there. */
export function inDrive<T>(driveId: string | undefined, work: Promise<T>): Promise<T> {
  return (driveId ?? MY_DRIVE) === MY_DRIVE
    ? orNotFound(
        work,
        'No OneDrive was found for this account.',
        'Opening OneDrive once in a browser creates it, if the licence includes it. Site libraries work without it: see sharepoint__list_site_drives.',
      )
    : orNotFound(
        work,
        'No drive with that driveId was found.',
        'Take the id from sharepoint__list_site_drives.',
      );
}

export async function locate(client: SharePointClient, reference: ItemReference): Promise<Located> {
  const { driveId = MY_DRIVE, itemId, path, url } = reference;
  const named = itemId || path;
  if (named && looksLikeLink(named)) return locateLink(client, parseLink(named));
  if (!named && url) return locateLink(client, parseLink(url));

  const facts = await lookUp(client, driveId, reference);
  return found(facts, (facts.remote && facts.item.driveId) || driveId);
}

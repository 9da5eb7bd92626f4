import { unescape } from 'node:querystring';
import { z } from 'zod';
import { isFailure } from '../../core/failure.ts';
import { GUID, stampOf, type Notebook, type SectionGroup, type Tree } from '../../model/model.ts';
import { GraphFailure } from '../failure.ts';
import { segment, shareAddress } from '../ids.ts';
import { orNull, text } from '../onenote/rows.ts';

/** Where a section's file lies. Plain JSON, with no secret in it. */
export interface SectionFile {
  driveId: string;
  itemId: string;
  /** A change means that the file changed. An equal one proves little, and it is empty if the drive gave no signal. */
  version: string;
  /** In milliseconds; 0 if the drive gave none. */
  modifiedAt: number;
  /** As the drive reports it, which can be wildly wrong. */
  size: number | null;
  /** Names can be stale, so a file that only its name matched may be another section's. */
  matchedBy: 'id' | 'name';
}

const facet = orNull(z.object({}));

export const DriveItem = z.object({
  id: z.string(),
  name: text,
  eTag: text,
  cTag: text,
  webUrl: text,
  lastModifiedDateTime: text,
  size: orNull(z.number()),
  folder: facet,
  package: facet,
  parentReference: orNull(z.object({ driveId: text })),
});
export type DriveItem = z.infer<typeof DriveItem>;

export interface DriveReads {
  item(path: string): Promise<DriveItem>;
  children(folderPath: string): Promise<DriveItem[]>;
}

/** An item under a notebook's folder. `place` is the id of the group that it lies in: null for none, undefined if unknown. */
interface Entry {
  item: DriveItem;
  driveId: string;
  place: string | null | undefined;
}

interface Listing {
  driveId: string | undefined;
  items: DriveItem[];
}

const RECYCLE_BIN = 'OneNote_RecycleBin';
/** A notebook's folder can hold anything that was uploaded to it. */
const MOST_UNKNOWN_FOLDERS = 10;

export const itemPath = (driveId: string, itemId: string): string =>
  `/drives/${segment(driveId)}/items/${segment(itemId)}`;

/** The files of a notebook's sections, by section id. A section without one is left out. */
export async function locateSections(
  reads: DriveReads,
  notebook: Notebook,
  tree: Pick<Tree, 'groups' | 'sections'>,
): Promise<Map<string, SectionFile>> {
  const inNotebook = ({ notebookId }: SectionGroup) => notebookId === notebook.id;
  const sections = tree.sections.filter(inNotebook);
  const located = new Map<string, SectionFile>();
  if (sections.length === 0) return located;

  const byId = new Map(sections.map((section) => [keyOf(section), section]));
  const unmatched: Entry[] = [];
  for await (const entry of filesUnder(reads, notebook, tree.groups.filter(inNotebook))) {
    const section = withIdOf(entry.item, byId);
    if (section) located.set(section.id, sectionFile(entry, 'id'));
    else unmatched.push(entry);
    if (located.size === sections.length) return located;
  }
  for (const section of sections.filter(({ id }) => !located.has(id))) {
    const entry = unmatched.find((each) => isNamedAs(each, section, '.one'));
    if (entry) located.set(section.id, sectionFile(entry, 'name'));
  }
  return located;
}

/** The section files at every depth, at one listing for each folder. */
async function* filesUnder(
  reads: DriveReads,
  notebook: Notebook,
  groups: SectionGroup[],
): AsyncGenerator<Entry> {
  const byId = new Map(groups.map((group) => [keyOf(group), group]));
  const folders = [{ list: () => listNotebook(reads, notebook), place: null as Entry['place'] }];
  let unknownFolders = 0;
  for (const { list, place } of folders) {
    const listing = await list();
    for (const item of listing.items) {
      const driveId = listing.driveId ?? item.parentReference?.driveId;
      if (!driveId) continue;
      const entry = { item, driveId, place };
      if (!item.folder && !item.package) {
        if (/\.one$/i.test(item.name ?? '')) yield entry;
      } else if (item.name !== RECYCLE_BIN) {
        const group = withIdOf(item, byId) ?? groups.find((each) => isNamedAs(entry, each));
        if (group ? !byId.delete(keyOf(group)) : ++unknownFolders > MOST_UNKNOWN_FOLDERS) continue;
        folders.push({ list: () => listFolder(reads, driveId, item.id), place: group?.id });
      }
    }
  }
}

async function listFolder(reads: DriveReads, driveId: string, itemId: string): Promise<Listing> {
  return { driveId, items: await reads.children(itemPath(driveId, itemId)) };
}

async function listNotebook(reads: DriveReads, notebook: Notebook): Promise<Listing> {
  const [, itemId, driveId] = /^0-(([^!]+)!.+)$/.exec(notebook.id) ?? [];
  if (itemId && driveId) return listFolder(reads, driveId, itemId);

  let folder: DriveItem;
  try {
    if (!notebook.webUrl) throw noFolder();
    folder = await reads.item(shareAddress(notebook.webUrl));
  } catch (error) {
    // Microsoft does not promise that /shares takes Files.Read, which does reach the user's own drive by path.
    const path = isFailure(error, 'forbidden', 'not_found', 'bad_input') && pathInOwnDrive(notebook);
    if (!path) throw error;
    return { driveId: undefined, items: await reads.children(`/me/drive/root:/${path}:`) };
  }
  if (!folder.parentReference?.driveId) throw noFolder();
  return listFolder(reads, folder.parentReference.driveId, folder.id);
}

/** Encoded. Only for an owner, since the path of someone else's notebook can lead to one of the user's own. */
function pathInOwnDrive({ root, userRole, clientUrl, webUrl }: Notebook): string | undefined {
  if (root !== 'me' || userRole !== 'Owner') return undefined;
  const path = /\/personal\/[^/]+\/[^/]+\/(.+?)\/?$/.exec(clientUrl ?? webUrl ?? '')?.[1];
  return path
    ?.split('/')
    .map((name) => segment(decoded(name)))
    .join('/');
}

/** Graph's links come encoded or not, so a lone `%` is part of the name. */
const decoded = (name: string): string => name.replace(/(%[\da-f]{2})+/gi, (escapes) => unescape(escapes));

/** A Graph id without its `0-` or `1-`: the item id on a personal account, and probably the unique id at work. */
const keyOf = ({ id }: SectionGroup): string => id.slice(2).toLowerCase();

const IN_ETAG = new RegExp(GUID, 'i');
const IN_WEB_URL = new RegExp(`(?<=sourcedoc=(?:%7B|\\{)?)${GUID}`, 'i');

function withIdOf<T>({ id, eTag, webUrl }: DriveItem, byKey: Map<string, T>): T | undefined {
  const keys = [id, IN_ETAG.exec(eTag ?? '')?.[0], IN_WEB_URL.exec(webUrl ?? '')?.[0]];
  return keys.map((key) => byKey.get(key?.toLowerCase() ?? '')).find(Boolean);
}

const comparable = (name: string): string => name.normalize().toLowerCase();

const isNamedAs = ({ item, place }: Entry, container: SectionGroup, extension = ''): boolean =>
  place === container.parentGroupId &&
  comparable(item.name ?? '') === comparable(container.displayName + extension);

const sectionFile = ({ item, driveId }: Entry, matchedBy: SectionFile['matchedBy']): SectionFile => ({
  driveId,
  itemId: item.id,
  version: [item.eTag, item.cTag, item.lastModifiedDateTime].filter(Boolean).join(' '),
  modifiedAt: stampOf(item),
  size: item.size,
  matchedBy,
});

const noFolder = (): GraphFailure =>
  new GraphFailure([
    'not_found',
    "Microsoft does not say where this notebook's folder is.",
    'Its pages are read through the OneNote API instead.',
  ]);

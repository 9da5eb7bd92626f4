import { extname } from 'node:path';
import type { Call } from './call.ts';
import { encodeNames, type Drive, type DriveItem } from './drive.ts';
import type { Column, List, Site } from './tenant.ts';

const office = 'application/vnd.openxmlformats-officedocument';
const mimeTypes: Record<string, string> = {
  '.docx': `${office}.wordprocessingml.document`,
  '.xlsx': `${office}.spreadsheetml.sheet`,
  '.pptx': `${office}.presentationml.presentation`,
  '.pdf': 'application/pdf',
  '.png': 'image/png',
  '.txt': 'text/plain',
  '.csv': 'application/vnd.ms-excel',
  '.one': 'application/msonenote',
};

export const mimeTypeOf = (item: DriveItem): string =>
  mimeTypes[extname(item.name).toLowerCase()] ?? 'application/octet-stream';

export const user = (displayName: string): object => ({ user: { displayName } });

export const siteResource = (site: Site): Record<string, unknown> => ({
  id: site.id,
  name: site.path.split('/').at(-1),
  displayName: site.displayName,
  description: site.description,
  webUrl: site.webUrl,
  createdDateTime: site.created,
  lastModifiedDateTime: site.created,
  siteCollection: { hostname: site.host },
});

export const driveResource = ({ id, webUrl, facts, root }: Drive): object => ({
  id,
  name: facts.name,
  description: '',
  driveType: facts.type,
  webUrl,
  owner:
    facts.type === 'documentLibrary'
      ? { group: { displayName: `${facts.owner} Owners` } }
      : user(facts.owner),
  quota: { used: root.size, total: 2 ** 40, state: 'normal' },
  lastModifiedDateTime: root.created,
});

/** Office files open through Doc.aspx. */
function webUrlOf(item: DriveItem): string {
  const { site } = item.drive.facts;
  if (!site || !mimeTypeOf(item).startsWith(office)) return item.directUrl;
  return `${site.webUrl}/_layouts/15/Doc.aspx?sourcedoc=%7B${item.guid}%7D&file=${encodeURIComponent(item.name)}&action=default`;
}

const facets = {
  file: (item: DriveItem) => ({ mimeType: mimeTypeOf(item) }),
  folder: (item: DriveItem) => ({ childCount: item.children.length }),
  package: () => ({ type: 'oneNote' }),
};

/** Search results carry neither a parent's path nor a download link. */
export function itemResource(call: Call, item: DriveItem, view: 'full' | 'search' = 'full'): object {
  const { drive, parent, target } = item;
  const full = view === 'full';
  const identity = {
    id: item.id,
    name: item.name,
    parentReference: {
      driveId: drive.id,
      siteId: drive.facts.site?.guid,
      id: parent?.id,
      path: parent && full ? `/drives/${drive.id}/root:${encodeNames(parent.names)}` : undefined,
    },
  };
  if (target) {
    const shared = { sharedBy: user(target.drive.facts.owner) };
    return { ...identity, remoteItem: { ...itemResource(call, target, 'search'), shared } };
  }
  return {
    ...(item.kind === 'file' && full && { '@microsoft.graph.downloadUrl': call.downloadUrl(item) }),
    ...identity,
    eTag: `"{${item.guid}},${item.versions.length}"`,
    size: item.size,
    webUrl: webUrlOf(item),
    createdDateTime: item.created,
    lastModifiedDateTime: item.modified,
    lastModifiedBy: user(item.versions.at(-1)?.by ?? drive.facts.owner),
    [item.kind]: facets[item.kind](item),
  };
}

const listUrl = (site: Site, list: List) => site.webUrl + encodeNames(['Lists', list.displayName]);

export const listResource = (site: Site, list: List): object => ({
  '@odata.etag': `"${list.id},1"`,
  id: list.id,
  name: list.displayName.replaceAll(' ', ''),
  displayName: list.displayName,
  description: list.description,
  webUrl: listUrl(site, list),
  createdDateTime: site.created,
  lastModifiedDateTime: site.created,
  list: { template: list.template, hidden: list.hidden },
});

export const columnResource = ({
  name,
  displayName,
  facet,
  choices,
  required,
  hidden,
  indexed,
}: Column): object => ({
  name,
  displayName: displayName ?? name,
  required: required ?? false,
  hidden: hidden ?? false,
  indexed: indexed ?? false,
  readOnly: facet === 'calculated',
  ...(facet && { [facet]: { choices } }),
});

export const rowResource = (site: Site, list: List, id: number, fields: object | undefined): object => ({
  '@odata.etag': `"${id},1"`,
  id: String(id),
  webUrl: `${listUrl(site, list)}/${id}_.000`,
  createdDateTime: site.created,
  lastModifiedDateTime: site.created,
  lastModifiedBy: user('SharePoint App'),
  ...(fields && { fields: { '@odata.etag': `"${id},1"`, ...fields } }),
});

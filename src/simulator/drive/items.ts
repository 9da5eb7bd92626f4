import { hash } from 'node:crypto';
import { CID, guidFrom } from '../onenote/ids.ts';
import type { Root } from '../onenote/tree.ts';
import { guidBytes } from '../section-file/encoding.ts';

/** A notebook, or a folder or file inside one, as the drive shows it. */
export interface NotebookItem {
  id: string;
  /** SharePoint's unique id. */
  guid: string;
  name: string;
  root: Root;
  version: number;
  modified: number;
  size: number;
  /** Only a notebook has one. */
  notebookUrl?: string;
  /** Only notebooks and folders have them. */
  children?: () => NotebookItem[];
}

/** A personal account's drive has the same id as in OneNote's ids. */
export const driveIdOf = (root: Root, personal: boolean): string =>
  personal ? CID : `b!${hash('sha384', `notebooks ${root.id}`, 'base64url')}`;

/** At work: `01`, then base32 of four bytes of the drive's and the unique id. */
export function workItemId(root: Root, guid: string): string {
  const bytes = Buffer.concat([guidBytes(guidFrom(root.id)).subarray(0, 4), guidBytes(guid)]);
  const digits = BigInt(`0x${bytes.toString('hex')}`)
    .toString(32)
    .padStart(32, '0');
  return `01${digits.replace(/./g, (digit) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.charAt(Number.parseInt(digit, 32)))}`;
}

export function itemResource(item: NotebookItem, personal: boolean): object {
  const { id, name, root, version, size, notebookUrl, children } = item;
  const guid = `{${item.guid.toUpperCase()}}`;
  const opaque = (kind: string) => Buffer.from(`${kind}${id}.${version}`).toString('base64url');
  const type = /\.one(toc2)?$/.test(name) ? 'application/msonenote' : 'application/octet-stream';
  const facet = children ? { folder: { childCount: children().length } } : { file: { mimeType: type } };
  return {
    id,
    name,
    eTag: personal ? opaque('e') : `"${guid},${version}"`,
    cTag: personal ? opaque('c') : `"c:${guid},${version}"`,
    size,
    lastModifiedDateTime: new Date(item.modified).toISOString().replace('.000', ''),
    webUrl:
      notebookUrl ??
      `${new URL(root.libraryUrl).origin}/_layouts/15/Doc.aspx?sourcedoc=${encodeURIComponent(guid)}`,
    parentReference: { driveId: driveIdOf(root, personal) },
    ...(notebookUrl ? { package: { type: 'oneNote' } } : facet),
  };
}

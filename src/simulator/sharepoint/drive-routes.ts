import { Refusal, type SimulatedReply } from '../exchange.ts';
import {
  allowOptions,
  decode,
  denied,
  existing,
  invalid,
  one,
  page,
  requireScope,
  type Call,
} from './call.ts';
import type { Drive, DriveItem } from './drive.ts';
import { driveResource, itemResource, mimeTypeOf, user } from './resources.ts';

function enter(call: Call, drive: Drive): void {
  requireScope(call, 'Files.Read.All', 'Sites.Read.All');
  if (!call.tenant.isOpen(drive)) throw denied();
}

export const fileReply = (file: DriveItem): SimulatedReply => ({
  status: 200,
  headers: { 'content-type': mimeTypeOf(file) },
  body: file.bytes,
});

function search(call: Call, drive: Drive, literal: string): SimulatedReply {
  const text = /^'((?:[^']|'')*)'$/s.exec(decode(literal))?.[1];
  if (text === undefined) throw invalid('The search text is not one string literal.');
  const words = text.replaceAll("''", "'").toLowerCase().split(/\s+/);
  const found = drive.root.descendants.filter((item) =>
    words.every((word) => `${item.name} ${item.words}`.toLowerCase().includes(word)),
  );
  return page(call, found, (item) => itemResource(call, item, 'search'));
}

function children(call: Call, folder: DriveItem): SimulatedReply {
  const order = call.request.url.searchParams.get('$orderby');
  if (order !== null && order !== 'name') throw invalid('That order is not supported.');
  const rows = order
    ? folder.children.toSorted((a, b) => a.name.localeCompare(b.name, 'en'))
    : folder.children;
  return page(call, rows, (item) => itemResource(call, item), '$orderby');
}

function versions(call: Call, file: DriveItem): SimulatedReply {
  return page(call, [...file.versions.entries()].reverse(), ([index, { bytes, at, by }]) => ({
    '@microsoft.graph.downloadUrl': call.downloadUrl(file),
    id: `${index + 1}.0`,
    size: bytes.length,
    lastModifiedDateTime: at,
    lastModifiedBy: user(by),
  }));
}

function itemRoute(call: Call, item: DriveItem, rest: string): SimulatedReply {
  if (rest === '') return one(call, itemResource(call, item));
  if (item.target) throw invalid('A shortcut is opened in the drive of its remoteItem.');
  if (rest === '/children') return children(call, item);
  if (item.kind !== 'file') throw invalid('That is not supported on a folder.');
  if (rest === '/versions') return versions(call, item);
  if (rest !== '/content') throw invalid(`Unknown segment '${rest}'.`);
  allowOptions(call);
  if (call.behaviour.downloads === 'direct') return fileReply(item);
  return { status: 302, headers: { location: call.downloadUrl(item) } };
}

/** `rest` is what follows the drive in the address, still encoded. */
export function driveRoute(call: Call, drive: Drive, rest: string): SimulatedReply {
  enter(call, drive);
  if (rest === '') return one(call, driveResource(drive));

  const literal = /^\/root\/search\(q=([^/]*)\)$/.exec(rest)?.[1];
  if (literal !== undefined) return search(call, drive, literal);

  const address = /^\/(?:items\/(?<id>[^/]+)|root(?::(?<path>(?:\/[^/:]+)+):)?)(?<tail>\/\w+)?$/.exec(
    rest,
  )?.groups;
  if (!address) throw invalid(`Unknown segment '${rest}'.`);
  const { id, path = '', tail = '' } = address;
  const item = id ? drive.items.find((candidate) => candidate.id === decode(id)) : drive.find(decode(path));
  return itemRoute(call, existing(item), tail);
}

/** Knows sharing links, an item's own address and Doc.aspx, but not the address of a library's view. */
export function shareRoute(call: Call, token: string): SimulatedReply {
  const url = /^u![\w-]+$/.test(token) && URL.parse(Buffer.from(token.slice(2), 'base64url').toString());
  if (!url) throw invalid('The sharing token is not valid.');
  if (/\bredeemSharingLink\b/.test(String(call.request.headers.prefer))) {
    throw new Refusal(403, 'accessDenied', 'Redeeming a link changes who has access.');
  }
  const bare = url.origin + url.pathname;
  const guid = /\/_layouts\/15\/Doc\.aspx$/i.test(bare) && url.searchParams.get('sourcedoc')?.toUpperCase();
  const item = call.tenant.drives
    .flatMap((drive) => drive.items)
    .find(
      (candidate) =>
        candidate.links.some((link) => link.split('?')[0] === bare) ||
        guid === `{${candidate.guid}}` ||
        decode(candidate.directUrl) === decode(bare),
    );
  enter(call, existing(item).drive);
  return itemRoute(call, existing(item), '');
}

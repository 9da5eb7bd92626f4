import { unescape } from 'node:querystring';
import { ignoreFailure } from '../core/failure.ts';
import type { SharePointClient } from '../graph/sharepoint/client.ts';
import { encodePath, idSegment, pathAddress } from './addresses.ts';
import { sitePaths } from './links.ts';
import { firstKnown } from './lookups.ts';
import type { Site } from './model.ts';
import { readAll } from './paging.ts';
import { DriveReply, ItemReply, SiteReply, type ItemFacts } from './replies.ts';

/** The innermost site that the path `place` on `host` lies in. */
export function siteAround(client: SharePointClient, host: string, place: string[]): Promise<Site> {
  const top = `/sites/${idSegment('url', host)}`;
  const addresses = sitePaths(place).map((path) => (path.length > 0 ? `${top}:${encodePath(path)}` : top));
  return firstKnown(addresses, async (address) => {
    // `root` is the surer name for the top of a host, but stands only for the tenant's main one.
    const root = address === top && (await ignoreFailure(client.get('/sites/root', SiteReply), 'forbidden'));
    return root && root.hostname === host ? root : client.get(address, SiteReply);
  });
}

/** The item at a web address, by way of its site and library: for an address that `/shares` does not take. */
export async function itemAtPath(
  client: SharePointClient,
  host: string,
  path: string[],
): Promise<ItemFacts | undefined> {
  const site = await siteAround(client, host, path);
  const libraries = await readAll(client, {
    path: `/sites/${idSegment('siteId', site.id)}/drives`,
    row: DriveReply,
  });
  for (const { id, webUrl } of libraries.items) {
    const top = URL.parse(webUrl ?? '')
      ?.pathname.split('/')
      .filter(Boolean);
    if (top?.every((name, index) => unescape(name).toLowerCase() === path[index]?.toLowerCase())) {
      return client.get(pathAddress(id, path.slice(top.length)), ItemReply);
    }
  }
  return undefined;
}

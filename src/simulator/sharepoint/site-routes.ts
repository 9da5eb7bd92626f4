import type { SimulatedReply } from '../exchange.ts';
import {
  decode,
  denied,
  existing,
  invalid,
  one,
  page,
  requireScope,
  requireWorkAccount,
  type Call,
} from './call.ts';
import { listRoute } from './list-routes.ts';
import { driveResource, listResource, siteResource } from './resources.ts';
import { HOST, type Site } from './tenant.ts';

function openSites(call: Call): Site[] {
  requireWorkAccount(call);
  requireScope(call, 'Sites.Read.All');
  return call.tenant.sites.filter((site) => !site.closed);
}

function enter(call: Call, matches: (site: Site) => boolean): Site {
  const open = openSites(call);
  const site = existing(call.tenant.sites.find(matches));
  if (!open.includes(site)) throw denied();
  return site;
}

function siteAt(call: Call, host: string, path: string): Site {
  if (!call.tenant.sites.some((site) => site.host === host))
    throw invalid('Invalid hostname for this tenancy');
  return enter(call, (site) => site.host === host && site.path.toLowerCase() === path.toLowerCase());
}

function siteNamed(call: Call, id: string): Site {
  if (id === 'root') return siteAt(call, HOST, '');
  if (/^[\w.-]+\.[a-z]+$/.test(id)) return siteAt(call, id, '');
  return enter(call, (site) => site.id === id || site.guid === id);
}

function search(call: Call): SimulatedReply {
  const text = call.request.url.searchParams.get('search')?.toLowerCase();
  if (!text) throw invalid('Sites cannot be listed without a search.');
  const found = openSites(call).filter(
    (site) =>
      site.host === HOST &&
      (text === '*' || `${site.displayName} ${site.description}`.toLowerCase().includes(text)),
  );
  return page(call, found, siteResource, 'search');
}

/** These rows come without a name, dates or a site collection. */
export function followedSitesRoute(call: Call): SimulatedReply {
  const followed = openSites(call).filter((site) => site.followed);
  return page(call, followed, ({ id, displayName, webUrl }) => ({ id, displayName, webUrl }));
}

/** `address` is what follows `/sites`, still encoded. */
export function siteRoute(call: Call, address: string): SimulatedReply {
  if (address === '') return search(call);
  const [, host, path = ''] = /^\/([^/:]+):(\/[^:]+):?$/.exec(address) ?? [];
  if (host) return one(call, siteResource(siteAt(call, host, decode(path))));

  const [, id = '', rest = ''] = /^\/([^/]+)(.*)$/.exec(address) ?? [];
  const site = siteNamed(call, decode(id));
  if (rest === '') return one(call, siteResource(site));
  if (rest === '/drives') return page(call, site.drives, driveResource);
  if (rest === '/lists') return page(call, site.lists, (list) => listResource(site, list));
  if (rest === '/sites') {
    const below = openSites(call).filter(
      (other) =>
        other !== site && other.host === site.host && other.path.replace(/\/[^/]+$/, '') === site.path,
    );
    return page(call, below, siteResource);
  }

  const [, listId, tail = ''] = /^\/lists\/([^/]+)(.*)$/.exec(rest) ?? [];
  if (listId === undefined) throw invalid(`Unknown segment '${rest}'.`);
  const list = site.lists.find((candidate) => [candidate.id, candidate.displayName].includes(decode(listId)));
  return listRoute(call, site, existing(list), tail);
}

import { randomUUID } from 'node:crypto';
import { MINUTE, type Clock } from '../../core/clock.ts';
import { Refusal, type Grant, type SimulatedReply, type SimulatedRequest } from '../exchange.ts';
import { decode, existing, invalid, type Behaviour, type Call } from './call.ts';
import { driveRoute, fileReply, shareRoute } from './drive-routes.ts';
import type { DriveItem } from './drive.ts';
import { sampleTenant } from './sample.ts';
import { searchRoute } from './search-route.ts';
import { followedSitesRoute, siteRoute } from './site-routes.ts';
import type { Tenant } from './tenant.ts';

interface Options {
  graphOrigin: string;
  downloadOrigin: string;
  kind: 'work' | 'personal';
  clock: Clock;
}

const LINK_LIFETIME = 5 * MINUTE;

function route(call: Call): SimulatedReply {
  const { method, url } = call.request;
  const path = url.pathname.replace(/^\/v1\.0/, '');
  if (method === 'POST' && path === '/search/query') return searchRoute(call);
  if (method !== 'GET')
    throw new Refusal(403, 'accessDenied', 'The token allows no change to files or sites.');
  if (/^\/me\/(drive\/(recent|sharedWithMe)|insights\/(used|shared))$/.test(path)) {
    throw new Refusal(410, 'notSupported', 'This API has been retired.');
  }
  if (path === '/me/followedSites') return followedSitesRoute(call);

  const [, collection, rest = ''] = /^\/(sites|me\/drive|drives|shares)(\/.*)?$/.exec(path) ?? [];
  const [, id = '', tail = ''] = /^\/([^/]+)(.*)$/.exec(rest) ?? [];
  if (collection === 'sites') return siteRoute(call, rest);
  if (collection === 'me/drive') return driveRoute(call, call.tenant.myDrive, rest);
  if (collection === 'drives') {
    return driveRoute(call, existing(call.tenant.drives.find((drive) => drive.id === decode(id))), tail);
  }
  if (collection === 'shares' && tail === '/driveItem') return shareRoute(call, id);
  throw invalid(`Unknown segment '${path}'.`);
}

/** SharePoint and OneDrive as Graph serves them, holding a sample tenant. It refuses whatever it does not know. */
export class SimulatedSharePoint {
  readonly tenant: Tenant;
  readonly behaviour: Behaviour = {
    downloads: 'redirect',
    longestPage: 999,
    ignoresTop: false,
    repeatsHits: false,
  };
  readonly #links = new Map<string, { item: DriveItem; expiresAt: number }>();
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
    this.tenant = sampleTenant(options.clock, options.kind === 'personal');
  }

  handle(request: SimulatedRequest, grant: Grant): SimulatedReply {
    const { tenant, behaviour } = this;
    const { graphOrigin } = this.#options;
    try {
      return route({
        request,
        grant,
        tenant,
        behaviour,
        graphOrigin,
        downloadUrl: (item) => this.#linkTo(item),
      });
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }

  /** The link is the only credential that this host takes. */
  download(request: SimulatedRequest): SimulatedReply {
    const { method, url, headers } = request;
    const link = this.#links.get(url.searchParams.get('tempauth') ?? '');
    const valid = link && link.expiresAt > this.#options.clock.now();
    return valid && method === 'GET' && !headers.authorization && !headers.cookie
      ? fileReply(link.item)
      : { status: 401 };
  }

  #linkTo(item: DriveItem): string {
    const secret = randomUUID();
    this.#links.set(secret, { item, expiresAt: this.#options.clock.now() + LINK_LIFETIME });
    return `${this.#options.downloadOrigin}/_layouts/15/download.aspx?UniqueId=${item.guid}&tempauth=${secret}`;
  }
}

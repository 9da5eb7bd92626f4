import { randomUUID } from 'node:crypto';
import { unescape } from 'node:querystring';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { graphError, type Grant, type SimulatedReply, type SimulatedRequest } from '../exchange.ts';
import type { Account } from '../onenote/account.ts';
import { linksOf, notebookUrl, shareLink } from '../onenote/links.ts';
import { scopesOf } from '../onenote/scopes.ts';
import { pathOf, type Notebook, type Section } from '../onenote/tree.ts';
import { allowOptions, denied, existing, invalid, one, page, type Behaviour } from '../sharepoint/call.ts';
import { NotebookFiles } from './files.ts';
import { driveIdOf, itemResource, type NotebookItem } from './items.ts';

const LINK_LIFETIME = 5 * MINUTE;
const QUOTA_WINDOW = 5 * MINUTE;
const UNAVAILABLE = {
  status: 503,
  headers: { 'content-type': 'text/html' },
  body: '<html><body><h1>Something went wrong</h1></body></html>',
};

interface Options {
  graphOrigin: string;
  downloadOrigin: string;
  behaviour: Behaviour;
  limited: boolean;
}

/** What a request names. `item` is undefined if nothing has that id. */
interface Target {
  item: NotebookItem | undefined;
  section?: Section;
  action: string;
  byLink?: boolean;
}

/** The notebooks as OneDrive and SharePoint serve them through Graph. Other files are `SimulatedSharePoint`'s. */
export class SimulatedDrive extends NotebookFiles {
  /** SharePoint's own quota: requests in five minutes. */
  limit: number;
  /** How many requests got a 429. */
  refused = 0;
  /** Real milliseconds before each reply. */
  latency = 0;
  /** `/shares` refuses `Files.Read`, which Microsoft does not list for it. */
  sharesNeedAllScope = false;
  /** The paths of the sections, and names of other files, that were handed over. */
  readonly downloads: string[] = [];
  readonly #options: Options;
  readonly #links = new Map<string, { itemId: string; expiresAt: number }>();
  readonly #arrivals: number[] = [];
  #throttledUntil = 0;

  constructor(account: Account, options: Options) {
    super(account);
    this.#options = options;
    this.limit = options.limited ? 3000 : Infinity;
  }

  /** Answers 429 with `Retry-After` until the clock has moved on so far. */
  throttle(seconds: number): void {
    this.#throttledUntil = this.account.clock.now() + seconds * SECOND;
  }

  /** Whether a request to Graph is about a notebook's folders or files. */
  serves(url: URL): boolean {
    return this.#targetOf(url) !== undefined;
  }

  handle(request: SimulatedRequest, grant: Grant): SimulatedReply {
    const wait = Math.ceil(this.#admit() / SECOND);
    if (wait > 0) {
      this.refused++;
      return graphError(429, 'activityLimitReached', 'The request has been throttled.', {
        'retry-after': `${wait}`,
      });
    }
    const target = existing(this.#targetOf(request.url));
    const item = existing(target.item);
    if (request.method !== 'GET' || !this.#allows(grant, item, target)) throw denied();

    const call = { ...this.#options, request };
    const show = (each: NotebookItem) => itemResource(each, this.account.kind === 'personal');
    if (target.action === '') return one(call, show(item));
    if (target.action === '/children') return page(call, existing(item.children)(), show);
    if (target.action !== '/content') throw invalid(`Unknown segment '${target.action}'.`);
    allowOptions(call);
    // A notebook's or folder's own content is 404.
    existing(item.children ? undefined : item);
    if (target.section && this.quirksOf(target.section).fault === 'unavailable') return UNAVAILABLE;
    if (this.#options.behaviour.downloads === 'direct') return this.#content(item.id);
    const secret = randomUUID();
    this.#links.set(secret, { itemId: item.id, expiresAt: this.account.clock.now() + LINK_LIFETIME });
    const location = `${this.#options.downloadOrigin}/_layouts/15/download.aspx?UniqueId=${item.guid}&tempauth=${secret}`;
    return { status: 302, headers: { location } };
  }

  /** Undefined for a link that is not one of its own. The link is the only credential that the host takes. */
  download({ method, url, headers }: SimulatedRequest): SimulatedReply | undefined {
    const link = this.#links.get(url.searchParams.get('tempauth') ?? '');
    if (!link) return undefined;
    const valid = link.expiresAt > this.account.clock.now() && method === 'GET';
    return valid && !headers.authorization && !headers.cookie ? this.#content(link.itemId) : { status: 401 };
  }

  #content(itemId: string): SimulatedReply {
    const { item, section } = existing(this.find(itemId));
    this.downloads.push(section ? pathOf(section) : item.name);
    return {
      status: 200,
      headers: { 'content-type': 'application/msonenote' },
      body: section ? this.bytesOf(section) : Buffer.alloc(item.size),
      dropped: section && this.quirksOf(section).fault === 'dropped',
    };
  }

  /** Counts a request, and gives the milliseconds that its sender must wait. */
  #admit(): number {
    const now = this.account.clock.now();
    const windowEnds = (this.#arrivals.at(-this.limit) ?? -Infinity) + QUOTA_WINDOW;
    const wait = Math.max(windowEnds, this.#throttledUntil) - now;
    if (wait <= 0) this.#arrivals.push(now);
    return wait;
  }

  #allows(grant: Grant, { root }: NotebookItem, { byLink }: Target): boolean {
    const scopes = scopesOf(grant);
    if (scopes.includes('files.read.all') || scopes.includes('sites.read.all')) return true;
    return scopes.includes('files.read') && root.type === 'user' && !(byLink && this.sharesNeedAllScope);
  }

  #targetOf({ pathname }: URL): Target | undefined {
    const path = unescape(pathname);
    const [, encoded] = /^\/v1\.0\/shares\/u!([\w-]+)\/driveItem$/.exec(path) ?? [];
    if (encoded) {
      const link = Buffer.from(encoded, 'base64url').toString();
      const notebook = this.account
        .notebooks()
        .find((each) => [shareLink(each), linksOf(each).web].includes(link));
      return notebook && { item: this.itemOf(notebook), action: '', byLink: true };
    }
    const [, inOwnDrive, ownAction = ''] = /^\/v1\.0\/me\/drive\/root:(\/[^:]+):(.*)$/.exec(path) ?? [];
    if (inOwnDrive) {
      const isThere = (each: Notebook) => notebookUrl(each).replace(/^.*?\/Documents/, '') === inOwnDrive;
      const notebook = this.account.roots[0].notebooks.find(isThere);
      return notebook && { item: this.itemOf(notebook), action: ownAction };
    }
    const [, driveId, itemId = '', action = ''] =
      /^\/v1\.0\/drives\/([^/]+)\/items\/([^/]+)(.*)$/.exec(path) ?? [];
    const isDriveOf = (root: NotebookItem['root']) =>
      driveIdOf(root, this.account.kind === 'personal') === driveId;
    if (!driveId || !this.account.roots.some(isDriveOf)) return undefined;
    const found = this.find(itemId);
    return found && isDriveOf(found.item.root) ? { ...found, action } : { item: undefined, action };
  }
}

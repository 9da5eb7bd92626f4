import { Failure, isFailure } from '../core/failure.ts';
import { joinNotes } from '../core/notes.ts';
import { GraphFailure } from '../graph/failure.ts';
import type { SharePointClient } from '../graph/sharepoint/client.ts';
import { encode, idSegment } from './addresses.ts';
import { looksLikeLink, parseLink } from './links.ts';
import { locateLink } from './locate.ts';
import { orNotFound, requireWorkAccount, type Account } from './lookups.ts';
import type { Drive, Listing, PagedListing, Site, Window } from './model.ts';
import { readAll, readWindow, type PagePosition } from './paging.ts';
import { siteAround } from './places.ts';
import { DriveReply, SiteReply } from './replies.ts';

const FIND_SITE = 'Find the site by name with sharepoint__search_sites.';

/** For a request that can only miss because the site is not there. Graph answers 400 to an id of the wrong shape. */
export async function inSite<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (cause) {
    if (!(cause instanceof GraphFailure && isFailure(cause, 'not_found', 'bad_input'))) throw cause;
    throw new Failure('not_found', 'No site with that siteId was found.', FIND_SITE, { cause });
  }
}

/** A pasted link, or Graph's own `host:/path` form, where a site id was asked for. */
function linkIn(siteId: string): string | undefined {
  if (looksLikeLink(siteId)) return siteId;
  const byPath = /^([\w.-]+):(\/.*?):?$/.exec(siteId);
  return byPath ? `https://${byPath[1]}${byPath[2]}` : undefined;
}

export class Sites {
  readonly #client: SharePointClient;
  readonly #tokens: Account;

  constructor(client: SharePointClient, tokens: Account) {
    this.#client = client;
    this.#tokens = tokens;
  }

  /** Where Graph serves a site's subsites, drives and lists. */
  async address(siteId: string): Promise<string> {
    await this.#requireSites();
    const link = linkIn(siteId);
    return `/sites/${idSegment('siteId', link ? (await this.fromLink(link)).id : siteId)}`;
  }

  async get(siteId: string): Promise<Site> {
    const link = linkIn(siteId);
    return link ? this.fromLink(link) : inSite(this.#client.get(await this.address(siteId), SiteReply));
  }

  async fromLink(url: string): Promise<Site> {
    await this.#requireSites();
    const link = parseLink(url);
    if (link.place === null) {
      const { siteId } = await locateLink(this.#client, link);
      if (siteId) return this.get(siteId);
      throw new Failure(
        'not_found',
        'The link leads to an item, but SharePoint names no site for it.',
        FIND_SITE,
      );
    }
    return orNotFound(
      siteAround(this.#client, link.host, link.place),
      'No site was found at that link.',
      FIND_SITE,
    );
  }

  async search(
    words: string | undefined,
    window: Window<PagePosition>,
  ): Promise<PagedListing<Site, PagePosition>> {
    await this.#requireSites();
    const path = `/sites?search=${encode(words || '*')}`;
    const sites = await readWindow(this.#client, { path, row: SiteReply }, window);
    const caveat =
      "Sites come from SharePoint's search index, which can lack new or unindexed ones; sharepoint__get_site opens any site by its link.";
    return { ...sites, note: joinNotes(sites.note, caveat) };
  }

  async followed(): Promise<Listing<Site>> {
    await this.#requireSites();
    const sites = await readAll(this.#client, { path: '/me/followedSites', row: SiteReply });
    const caveat =
      "Microsoft's list of followed sites is at times incomplete or behind; sharepoint__search_sites finds the others.";
    return { ...sites, note: joinNotes(sites.note, caveat) };
  }

  async subsites(siteId: string, window: Window<PagePosition>): Promise<PagedListing<Site, PagePosition>> {
    const path = `${await this.address(siteId)}/sites`;
    return inSite(readWindow(this.#client, { path, row: SiteReply }, window));
  }

  async drives(siteId: string): Promise<Listing<Drive>> {
    return inSite(readAll(this.#client, { path: `${await this.address(siteId)}/drives`, row: DriveReply }));
  }

  #requireSites(): Promise<void> {
    return requireWorkAccount(this.#tokens, 'SharePoint sites and lists are');
  }
}

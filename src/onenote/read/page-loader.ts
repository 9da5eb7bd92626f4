import { LRUCache } from 'lru-cache';
import { Failure, isFailure } from '../../core/failure.ts';
import { limits, MB } from '../../core/limits.ts';
import type { PageContent, Root } from '../../model/model.ts';
import { contentHash } from '../../mirror/ingest/pages.ts';
import type { Workers } from '../../workers/workers.ts';
import type { Fresh } from '../../mirror/freshness.ts';
import { parseLink } from '../../model/link.ts';
import { isPageId, Lookup, lookUp } from '../lookup/lookup.ts';
import { hasTitle } from '../lookup/titles.ts';
import type { LocatedPage } from '../../model/places.ts';
import type { Visit } from '../sources/sources.ts';

export type OpenedPage = Fresh<{ located: LocatedPage; content: PageContent; hash: string }>;

/** Which page, and which state of it, a cursor goes on with. */
export interface PageCursor {
  root: Root;
  pageId: string;
  hash: string;
}

const KEPT_BYTES = limits.pageBytes + 16 * MB;
const KEPT_PAGES = 20;

/** Opens pages, and keeps the latest few so that their cursors, attachments and transcripts cost no request. */
export class PageLoader {
  readonly #workers: Workers;
  readonly #kept = new LRUCache<string, OpenedPage>({
    max: KEPT_PAGES,
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ content }) => 1 + content.html.length + (content.inkml?.length ?? 0),
  });

  constructor(workers: Workers) {
    this.#workers = workers;
  }

  async open(visit: Visit, reference: string, root: Root | undefined): Promise<OpenedPage> {
    const known = await lookUp(visit, root, (lookup) => lookup.page(reference));
    if (isPageId(reference)) return this.read(visit, known);

    // A path or link was followed through listings that may be old. The page itself shows whether they were.
    try {
      const opened = await this.read(visit, known);
      if (parseLink(reference) || hasTitle(opened.located.page, known.page.title)) return opened;
    } catch (error) {
      if (!isFailure(error, 'not_found')) throw error;
    }
    return this.read(visit, await new Lookup(visit, root, 'current').page(reference));
  }

  async read(visit: Visit, known: LocatedPage): Promise<OpenedPage> {
    const { content, freshness, isLive } = await visit.pages.content(known);
    const title = isLive
      ? (await this.#workers.renderPage(content.html, 'markdown')).title
      : known.page.title;
    const located = { ...known, page: { ...known.page, title } };
    const opened = { located, content, freshness, hash: contentHash(content).slice(0, 16) };
    this.#kept.set(known.page.id, opened);
    return opened;
  }

  async resume(visit: () => Promise<Visit>, { root, pageId, hash }: PageCursor): Promise<OpenedPage> {
    const kept = this.#kept.get(pageId);
    const opened = kept?.hash === hash ? kept : await this.open(await visit(), pageId, root);
    if (opened.hash === hash) return opened;
    throw new Failure(
      'conflict',
      'The page has changed since its first part was read, so the parts would not fit together.',
      'Read it again without the cursor.',
    );
  }

  /** What `find` finds in the page as it was last seen, or failing that, as it is now. */
  async findIn<T>(
    visit: Visit,
    located: LocatedPage,
    find: (content: PageContent) => Promise<T | undefined>,
  ): Promise<{ found: T | undefined; content: PageContent }> {
    const seen =
      this.#kept.get(located.page.id)?.content ?? (await visit.pages.storedContent(located.page.id));
    const found = seen && (await find(seen));
    if (seen && found !== undefined) return { found, content: seen };
    const { content } = await visit.pages.liveContent(located);
    return { found: await find(content), content };
  }

  /** The page that `reference` means, without a request if it was just read. */
  async locate(visit: Visit, reference: string, root: Root | undefined): Promise<LocatedPage> {
    return this.#kept.get(reference)?.located ?? lookUp(visit, root, (lookup) => lookup.page(reference));
  }
}

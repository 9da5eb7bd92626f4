import { LRUCache } from 'lru-cache';
import { MINUTE, type Clock } from '../../core/clock.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import { limits, MB } from '../../core/limits.ts';
import { freshnessOf } from '../../mirror/index.ts';
import { fingerprintOf } from '../../model/fingerprint.ts';
import { parseLink } from '../../model/link.ts';
import type { Root } from '../../model/model.ts';
import type { LocatedPage } from '../../model/places.ts';
import type { Workers } from '../../workers/workers.ts';
import type { History } from '../history/history.ts';
import { notServedYet } from '../history/new-pages.ts';
import { isPageId, Lookup, lookUp } from '../lookup/lookup.ts';
import { hasTitle } from '../lookup/titles.ts';
import type { Content } from '../sources/pages.ts';
import type { ReadContext } from '../sources/sources.ts';

export type LoadedPage = Content & { located: LocatedPage; hash: string };

/** Which page, and which state of it, a cursor goes on with. */
export interface PageCursor {
  root: Root;
  pageId: string;
  hash: string;
}

/** How long a page that was just read counts as current, and how long it is kept at all. */
const CURRENT_FOR = MINUTE;
const KEPT_FOR = 10 * MINUTE;

/** Loads pages, and keeps the latest few so that their cursors, attachments and transcripts cost no request. */
export class PageLoader {
  readonly #workers: Workers;
  readonly #clock: Clock;
  readonly #history: Pick<History, 'isAwaited'>;
  readonly #kept = new LRUCache<string, { page: LoadedPage; at: number; version: string | undefined }>({
    max: 20,
    maxSize: limits.pageBytes + 16 * MB,
    sizeCalculation: ({ page: { content } }) => 1 + content.html.length + (content.inkml?.length ?? 0),
  });

  constructor(workers: Workers, clock: Clock, history: Pick<History, 'isAwaited'>) {
    this.#history = history;
    this.#workers = workers;
    this.#clock = clock;
  }

  /** With `isLive` it is read from OneNote whatever the mirror holds. */
  async load(
    context: ReadContext,
    reference: string,
    root: Root | undefined,
    isLive = false,
  ): Promise<LoadedPage> {
    const finding = lookUp(context, root, (lookup) => lookup.page(reference));
    const known = await (isPageId(reference) ? this.#explainingNewPage(reference, finding) : finding);
    if (isPageId(reference)) return this.#read(context, known, isLive);

    // A path or link was followed through listings that may be old. The page itself shows whether they were.
    try {
      const loaded = await this.#read(context, known, isLive);
      if (parseLink(reference) || hasTitle(loaded.located.page, known.page.title)) return loaded;
    } catch (error) {
      if (!isFailure(error, 'not_found')) throw error;
    }
    return this.#read(context, await new Lookup(context, root, 'current').page(reference), isLive);
  }

  async resume(context: ReadContext, { root, pageId, hash }: PageCursor): Promise<LoadedPage> {
    const kept = this.#keptPage(context, pageId, KEPT_FOR);
    const loaded = kept?.hash === hash ? kept : await this.load(context, pageId, root);
    if (loaded.hash === hash) return loaded;
    throw new Failure(
      'conflict',
      'The page has changed since its first part was read, so the parts would not fit together.',
      'Read it again without the cursor.',
    );
  }

  /**
   * The page as it was last seen if that is `enough`, and else as it is now. With `mustBeCurrent`, what was seen
   * counts only if it was read within the last minute.
   */
  async loadUnless(
    context: ReadContext,
    reference: string,
    options: {
      root: Root | undefined;
      mustBeCurrent?: boolean;
      enough: (page: Pick<LoadedPage, 'content'>) => Promise<boolean>;
    },
  ): Promise<Pick<LoadedPage, 'located' | 'content'>> {
    const { root, mustBeCurrent, enough } = options;
    const longest = mustBeCurrent ? CURRENT_FOR : KEPT_FOR;
    const located =
      this.#keptPage(context, reference, KEPT_FOR)?.located ??
      (await lookUp(context, root, (lookup) => lookup.page(reference)));
    const kept = this.#keptPage(context, located.page.id, longest);
    if (kept && (await enough(kept))) return kept;
    const content = !mustBeCurrent && (await context.mirror?.copy(located.page.id)?.read());
    if (content && (await enough({ content }))) return { located, content };
    const loaded = await this.#read(context, located, !mustBeCurrent);
    return loaded.isLive || (await enough(loaded)) ? loaded : this.#read(context, located, true);
  }

  /** The pages that were read last. */
  recentPages(): LoadedPage[] {
    return [...this.#kept.values()].map(({ page }) => page);
  }

  /** For a page that we are about to change or delete. */
  forget(pageId: string): void {
    this.#kept.delete(pageId);
  }

  async #read({ pages, mirror }: ReadContext, known: LocatedPage, isLive: boolean): Promise<LoadedPage> {
    const read = await this.#explainingNewPage(
      known.page.id,
      isLive ? pages.liveContent(known) : pages.content(known),
    );
    const { title } = read.isLive
      ? await this.#workers.renderPage(read.content.html, 'markdown')
      : known.page;
    const located = { ...known, page: { ...known.page, title } };
    const page = { ...read, located, hash: fingerprintOf(read.content).slice(0, 16) };
    this.#kept.set(known.page.id, {
      page,
      at: this.#clock.now(),
      version: mirror?.pageVersion(known.page.id),
    });
    return page;
  }

  /** Graph can answer 404 for minutes about a page that it has just created. */
  #explainingNewPage<T>(pageId: string, reading: Promise<T>): Promise<T> {
    return reading.catch(async (error: unknown) => {
      throw isFailure(error, 'not_found') && (await this.#history.isAwaited(pageId)) ? notServedYet() : error;
    });
  }

  /** A kept page, unless it is older than `longest` or the mirror has had news of it since. */
  #keptPage({ mirror }: ReadContext, pageId: string, longest: number): LoadedPage | undefined {
    const kept = this.#kept.get(pageId);
    const age = Math.abs(this.#clock.now() - (kept?.at ?? 0));
    if (!kept || age > longest || kept.version !== mirror?.pageVersion(pageId)) return undefined;
    if (age <= CURRENT_FOR || kept.page.freshness.source !== 'onenote') return kept.page;
    const note = 'This continues the page as it was when its first part was read.';
    return { ...kept.page, freshness: freshnessOf({ inDoubt: [kept.page.checkedAt] }, note) };
  }
}

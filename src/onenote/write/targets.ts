import { LRUCache } from 'lru-cache';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { Failure, ignoreFailure, isFailure } from '../../core/failure.ts';
import { sha256 } from '../../core/signing.ts';
import type { Address, PageContent, Root } from '../../model/model.ts';
import { LISTING_LAG, untrackedWrite, type PendingWrite } from '../../mirror/index.ts';
import { parseFilePageKey } from '../../model/file-reading.ts';
import { parseLink } from '../../model/link.ts';
import { notServedYet } from '../history/new-pages.ts';
import { isPageId, lookUpNow, type Names } from '../lookup/lookup.ts';
import { hasTitle } from '../lookup/titles.ts';
import { addressOf, type LocatedPage, type Place } from '../../model/places.ts';
import type { ReadContext } from '../sources/sources.ts';
import { CHECK_PAUSES, poll } from './once.ts';
import type { WriteDependencies } from './dependencies.ts';

/** An id, link or path, or names. `root` is the site or group that the caller gave. */
export interface PageReference {
  page: string | (Names & { pageTitle: string });
  root: Root | undefined;
}

export interface Target extends Address {
  context: ReadContext;
  /** Absent for an id that the mirror does not know. */
  located: LocatedPage | undefined;
  /** It was found by its title, which another page may have taken since it was listed. */
  isByTitle: boolean;
}

export type LocatedTarget = Target & { located: LocatedPage };

export const spacingKeyOf = ({ located, id }: Target): string => located?.section.id || id;

/** A page as OneNote has it now. */
export interface LivePage extends PageContent {
  title: string;
}

/** Content that still lacks a write after this long is taken to be what OneNote made of it. */
const LONGEST_LAG = MINUTE;
const WAITS_FOR_NEW_PAGE = [5, 10, 10].map((seconds) => seconds * SECOND);

/** Finds the page that a write means, and reads it as the write must see it. */
export class WriteTargets {
  readonly #dependencies: WriteDependencies;
  /** By page, the hash of HTML that a write of ours has replaced, and that Graph was last seen to serve. */
  readonly #outdated = new LRUCache<string, { hash: string; until: number }>({ max: 1000 });
  /** Pages that we have lately created, which neither the mirror nor Graph may know yet. */
  readonly #newPages = new LRUCache<string, { located: LocatedPage; until: number }>({ max: 1000 });

  constructor(dependencies: WriteDependencies) {
    this.#dependencies = dependencies;
  }

  /** An id costs no request. */
  async find({ page, root }: PageReference, given?: ReadContext): Promise<Target> {
    const context = given ?? (await this.#dependencies.sources.open());
    if (
      typeof page === 'string' &&
      isPageId(page) &&
      !parseFilePageKey(page) &&
      !context.mirror?.page(page)
    ) {
      const located = this.#newPage(page);
      return { root: located?.section.root ?? root ?? 'me', id: page, context, located, isByTitle: false };
    }
    const found = await lookUpNow(context, root, (lookup) =>
      typeof page === 'string' ? lookup.page(page) : lookup.namedPage(page, page.pageTitle),
    );
    const located = await context.pages.listed(found);
    const isByTitle = typeof page !== 'string' || !(isPageId(page) || parseLink(page));
    return { ...addressOf(located), context, located, isByTitle };
  }

  /** For a write that needs the page's row. */
  async locate(target: Target): Promise<LocatedTarget> {
    const { sources } = this.#dependencies;
    // A context remembers its answers, so each try has its own.
    const locate = async () => (await sources.open()).pages.byId(target);
    return { ...target, located: target.located ?? (await this.#whenServed(target.id, locate)) };
  }

  async read(target: Target): Promise<LivePage> {
    const content = await poll(this.#dependencies.clock, CHECK_PAUSES, () => this.#readUnlessBehind(target));
    if (!content) {
      throw new Failure(
        'unavailable',
        'Nothing was sent: OneNote accepted the previous write to this page, but does not show it yet.',
        'Repeat this call in a minute. Do not repeat the previous one.',
      );
    }
    const { title } = await this.#dependencies.workers.renderPage(content.html, 'markdown');
    await this.#checkTitleHolds(target, title);
    return { ...content, title };
  }

  /** Keeps later writes from being planned from `html`, which a write of ours has replaced. */
  noteOutdated({ id }: Address, html: string): void {
    this.#outdated.set(id, { hash: sha256(html), until: this.#dependencies.clock.now() + LONGEST_LAG });
  }

  noteCreated(located: LocatedPage): void {
    this.#newPages.set(located.page.id, { located, until: this.#dependencies.clock.now() + LISTING_LAG });
  }

  /** The pages of the section that have `title` now. Only its id tells a copy or a restored page from those. */
  async namesakeIds(place: Place, title: string): Promise<string[]> {
    const titled = await (await this.#dependencies.sources.open()).pages.liveTitled(place, title);
    return titled.map(({ page }) => page.id);
  }

  async beginWrite({ id, located }: Target): Promise<PendingWrite> {
    const { mirror, loader } = this.#dependencies;
    loader.forget(id);
    return (
      mirror?.beginWrite({ section: located?.section, page: located?.page, pageId: id }) ?? untrackedWrite
    );
  }

  async #readUnlessBehind(target: Target): Promise<PageContent | undefined> {
    const { reader, clock } = this.#dependencies;
    const { context, located } = target;
    const content = await this.#whenServed(target.id, () =>
      located ? context.pages.liveContent(located).then((live) => live.content) : reader.content(target),
    );
    const outdated = this.#outdated.get(target.id);
    const isBehind = outdated && outdated.until > clock.now() && outdated.hash === sha256(content.html);
    return isBehind ? undefined : content;
  }

  /** Graph can answer 404 for minutes about a page that it has just created. */
  async #whenServed<T>(id: string, read: () => Promise<T>): Promise<T> {
    const { history, clock } = this.#dependencies;
    try {
      return await read();
    } catch (error) {
      if (!isFailure(error, 'not_found') || !(await history.isAwaited(id))) throw error;
      const found = await poll(clock, WAITS_FOR_NEW_PAGE, () => ignoreFailure(read(), 'not_found'));
      if (found) return found;
      throw notServedYet('Nothing was sent. ');
    }
  }

  #newPage(id: string): LocatedPage | undefined {
    const created = this.#newPages.get(id);
    return created && created.until > this.#dependencies.clock.now() ? created.located : undefined;
  }

  async #checkTitleHolds({ located, isByTitle, id }: Target, title: string): Promise<void> {
    if (!located || !isByTitle || hasTitle(located.page, title)) return;
    const titled = await (
      await this.#dependencies.sources.open()
    ).pages.liveTitled(located, located.page.title);
    if (titled.some(({ page }) => page.id === id)) return;
    throw new Failure(
      'conflict',
      `Nothing was changed: the page that had that title has just been renamed to "${title}".`,
      `To write to it all the same, pass its id, ${id}. If another page has taken the title, repeat the call.`,
    );
  }
}

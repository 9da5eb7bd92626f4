import { LRUCache } from 'lru-cache';
import { MINUTE } from '../../core/clock.ts';
import { Failure, ignoreFailure } from '../../core/failure.ts';
import { sha256 } from '../../core/signing.ts';
import type { Address, PageContent, Root } from '../../model/model.ts';
import { unmarkedWrite, type PendingWrite } from '../../mirror/index.ts';
import { parseFilePageKey } from '../../model/file-reading.ts';
import { parseLink } from '../../model/link.ts';
import { isPageId, lookUpNow, type Names } from '../lookup/lookup.ts';
import { hasTitle } from '../lookup/titles.ts';
import { addressOf, type LocatedPage } from '../../model/places.ts';
import type { ReadContext } from '../sources/sources.ts';
import { LOOKS, poll } from './once.ts';
import type { WriteParts } from './dependencies.ts';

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

/** A page as OneNote has it now. */
export interface LivePage extends PageContent {
  title: string;
}

/** Content that still lacks a write after this long is taken to be what OneNote made of it. */
const LONGEST_LAG = MINUTE;

/** Finds the page that a write means, and reads it as the write must see it. */
export class WriteTargets {
  readonly #parts: WriteParts;
  /** By page, the hash of HTML that a write of ours has replaced, and that Graph was last seen to serve. */
  readonly #overtaken = new LRUCache<string, { hash: string; until: number }>({ max: 1000 });
  /** Pages that we have just created, and that Graph may not serve yet. */
  readonly #young = new LRUCache<string, { located: LocatedPage; until: number }>({ max: 1000 });

  constructor(parts: WriteParts) {
    this.#parts = parts;
  }

  /** An id costs no request. */
  async find({ page, root }: PageReference): Promise<Target> {
    const context = await this.#parts.sources.open();
    if (
      typeof page === 'string' &&
      isPageId(page) &&
      !parseFilePageKey(page) &&
      !context.mirror?.page(page)
    ) {
      const located = this.#ifYoung(page);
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
  async locate(target: Target): Promise<Target & { located: LocatedPage }> {
    return { ...target, located: target.located ?? (await target.context.pages.byId(target)) };
  }

  async read(target: Target): Promise<LivePage> {
    const content = await poll(this.#parts.clock, LOOKS, () => this.#readUnlessBehind(target));
    if (!content) {
      throw new Failure(
        'unavailable',
        'Nothing was sent: OneNote accepted the previous write to this page, but does not show it yet.',
        'Repeat this call in a minute. Do not repeat the previous one.',
      );
    }
    const { title } = await this.#parts.workers.renderPage(content.html, 'markdown');
    await this.#checkTitleHolds(target, title);
    return { ...content, title };
  }

  /** Keeps later writes from being planned from `html`, which a write of ours has replaced. */
  noteOvertaken({ id }: Address, html: string): void {
    this.#overtaken.set(id, { hash: sha256(html), until: this.#parts.clock.now() + LONGEST_LAG });
  }

  noteCreated(located: LocatedPage): void {
    this.#young.set(located.page.id, { located, until: this.#parts.clock.now() + LONGEST_LAG });
  }

  async beginWrite({ id, located }: Target): Promise<PendingWrite> {
    const { mirror, loader } = this.#parts;
    loader.forget(id);
    return (
      mirror?.beginWrite({ section: located?.section, page: located?.page, pageId: id }) ?? unmarkedWrite
    );
  }

  async #readUnlessBehind(target: Target): Promise<PageContent | undefined> {
    const { reader, clock } = this.#parts;
    const { context, located } = target;
    const reading = located
      ? context.pages.liveContent(located).then(({ content }) => content)
      : reader.content(target);
    const content = await (this.#ifYoung(target.id) ? ignoreFailure(reading, 'not_found') : reading);
    if (!content) return undefined;
    this.#young.delete(target.id);
    const overtaken = this.#overtaken.get(target.id);
    const isBehind = overtaken && overtaken.until > clock.now() && overtaken.hash === sha256(content.html);
    return isBehind ? undefined : content;
  }

  #ifYoung(id: string): LocatedPage | undefined {
    const young = this.#young.get(id);
    return young && young.until > this.#parts.clock.now() ? young.located : undefined;
  }

  async #checkTitleHolds({ located, isByTitle, id }: Target, title: string): Promise<void> {
    if (!located || !isByTitle || hasTitle(located.page, title)) return;
    const titled = await (await this.#parts.sources.open()).pages.liveTitled(located, located.page.title);
    if (titled.some(({ page }) => page.id === id)) return;
    throw new Failure(
      'conflict',
      `Nothing was changed: the page that had that title has just been renamed to "${title}".`,
      `To write to it all the same, pass its id, ${id}. If another page has taken the title, repeat the call.`,
    );
  }
}

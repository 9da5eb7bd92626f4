import { LRUCache } from 'lru-cache';
import { SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { bestEffort } from '../../core/log.ts';
import { joinNotes } from '../../core/notes.ts';
import {
  stampOf,
  type Page,
  type PageContent,
  type PageWithParents,
  type Root,
  type Section,
} from '../../model/model.ts';
import { SAME_STAMP, unmarkedWrite } from '../../mirror/index.ts';
import type { Body } from '../../page/write/body.ts';
import type { NewPage } from '../../page/write/create.ts';
import type { NewFile } from '../../page/write/media.ts';
import { lookUpNow, type Names } from '../lookup/lookup.ts';
import { hasTitle } from '../lookup/titles.ts';
import {
  locate,
  placeOutsideTree,
  rowOf,
  type LocatedPage,
  type PageRow,
  type Place,
} from '../../model/places.ts';
import type { WriteTargets } from './targets.ts';
import { sendOnce } from './once.ts';
import type { WriteParts } from './dependencies.ts';

const TIME_TO_READ_BACK = 10 * SECOND;

interface Draft {
  title: string;
  body: Body;
  files: NewFile[];
}

/** What tells a new page from an older twin. */
interface Earlier {
  known: ReadonlySet<string>;
  /** `known` has all that the section held just before. Without that, only Graph's stamps can tell. */
  isListed: boolean;
}

interface Created {
  page: Page & Partial<PageWithParents>;
  content?: PageContent;
}

/** Creates pages: one POST, and one read back if the mirror keeps the section. */
export class PageCreator {
  readonly #parts: WriteParts;
  readonly #desk: WriteTargets;
  /** Pages that earlier calls created, and that a later call with the same content must not take for its own. */
  readonly #created = new LRUCache<string, true>({ max: 1000 });

  constructor(parts: WriteParts, desk: WriteTargets) {
    this.#parts = parts;
    this.#desk = desk;
  }

  page(
    section: string | Names,
    root: Root | undefined,
    draft: Draft,
  ): Promise<PageRow & { note: string | null }> {
    const { turns, workers, sources } = this.#parts;
    return turns.take(
      async () => {
        const document = await workers.prepareNewPage(draft.title, draft.body, draft.files);
        const context = await sources.open();
        const place: Place = await lookUpNow(context, root, (lookup) =>
          typeof section === 'string' ? lookup.section(section) : lookup.namedSection(section),
        );
        const earlier = {
          known: new Set(context.mirror?.listing(place.section.id)?.pages.map(({ page }) => page.id)),
          isListed: context.pages.currentListing(place) !== undefined,
        };
        return { id: place.section.id, place, document, earlier };
      },
      async ({ place, document, earlier }) => {
        const located = locateNew(place, await this.#create(place.section, draft.title, document, earlier));
        this.#desk.noteCreated(located);
        return { ...rowOf(located), note: joinNotes(...document.notes) };
      },
    );
  }

  async #create(
    section: Section,
    title: string,
    { html, parts }: NewPage,
    { known, isListed }: Earlier,
  ): Promise<Created['page']> {
    const { gate, reader, writer, mirror, clock, log } = this.#parts;
    const pending = (await mirror?.beginWrite({ section })) ?? unmarkedWrite;
    const sentAt = clock.now();
    let lookalikes: Page[] = [];

    const created = await sendOnce<Created>(this.#parts, {
      pending,
      send: async () => ({ page: await writer.createPage(section, html, parts) }),
      look: async () => {
        const listed = await reader.pages(section);
        const since = gate.graphNow() - (clock.now() - sentAt) - SAME_STAMP;
        const isNew = (page: Page): boolean =>
          !this.#created.has(page.id) && !known.has(page.id) && (isListed || bornAt(page) >= since);
        lookalikes = listed.filter((page) => hasTitle(page, title) && isNew(page));
        for (const page of lookalikes) {
          const content = await this.#contentIfAsSent(section, page, html);
          if (content) return { page: { ...page, sectionId: section.id }, content };
        }
        return undefined;
      },
      howToCheck: () =>
        lookalikes[0]
          ? `A new page of that title, ${lookalikes[0].id}, could not be matched with what was sent. Read it before you create another.`
          : `In a few minutes, look for the page with list_pages in section ${section.id}, and create it again only if it is missing.`,
    });

    // Graph can give a new page an empty title for a moment.
    const page = { ...created.page, title: created.page.title || title };
    this.#created.set(page.id, true);
    const readBack = (): Promise<PageContent | undefined> =>
      withDeadline(clock, TIME_TO_READ_BACK, () =>
        bestEffort(this.#contentIfAsSent(section, page, html), log),
      );
    await pending.created(page, created.content ?? (pending.keepsContent ? await readBack() : undefined));
    return page;
  }

  async #contentIfAsSent({ root }: Section, { id }: Page, sent: string): Promise<PageContent | undefined> {
    const content = await this.#parts.reader.content({ root, id });
    return (await this.#parts.workers.sameContent(content.html, sent)) ? content : undefined;
  }
}

/** A section that is in no tree has only the names that its new page gives it. */
export const locateNew = (place: Place, page: Created['page']): LocatedPage =>
  locate(place.section.displayName ? place : placeOutsideTree(place.section.root, page), page);

const bornAt = (page: Page): number => Date.parse(page.createdDateTime ?? '') || stampOf(page);

import { LRUCache } from 'lru-cache';
import { SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { ignoreFailure } from '../../core/failure.ts';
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
import { SAME_STAMP, untrackedWrite } from '../../mirror/index.ts';
import type { Body } from '../../page/write/body.ts';
import type { NewPage } from '../../page/write/create.ts';
import type { NewFile } from '../../page/write/media.ts';
import { whereaboutsOf, type Recorded, type Recording } from '../history/history.ts';
import { lookUpNow, type Names } from '../lookup/lookup.ts';
import { hasTitle } from '../lookup/titles.ts';
import {
  addressOf,
  locate,
  placeOutsideTree,
  rowOf,
  type LocatedPage,
  type PageRow,
  type Place,
} from '../../model/places.ts';
import { findShownFiles, partsFor } from './copied-files.ts';
import type { WriteTargets } from './targets.ts';
import { sendOnce } from './once.ts';
import type { WriteDependencies } from './dependencies.ts';

const TIME_TO_READ_BACK = 10 * SECOND;

interface PageDraft {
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
  readonly #dependencies: WriteDependencies;
  readonly #targets: WriteTargets;
  /** Pages that earlier calls created, and that a later call with the same content must not take for its own. */
  readonly #created = new LRUCache<string, true>({ max: 1000 });

  constructor(dependencies: WriteDependencies, targets: WriteTargets) {
    this.#dependencies = dependencies;
    this.#targets = targets;
  }

  page(
    section: string | Names,
    root: Root | undefined,
    { title, body, files }: PageDraft,
  ): Promise<PageRow & Recorded> {
    const { locks, workers, sources, history } = this.#dependencies;
    return locks.take(
      async () => {
        const context = await sources.open();
        const { shown, bytesIn } = await findShownFiles(this.#dependencies, context, body);
        const document = await workers.prepareNewPage(title, body, files, shown);
        const place: Place = await lookUpNow(context, root, (lookup) =>
          typeof section === 'string' ? lookup.section(section) : lookup.namedSection(section),
        );
        const earlier = {
          known: new Set(context.mirror?.listing(place.section.id)?.pages.map(({ page }) => page.id)),
          isListed: context.pages.currentListing(place) !== undefined,
        };
        const parts = [...document.parts, ...(await partsFor(document.copies, bytesIn(place.section.root)))];
        return { id: place.section.id, place, document: { ...document, parts }, earlier };
      },
      async ({ place, document, earlier }) => {
        const whereabouts = whereaboutsOf({ root: place.section.root, id: null }, place);
        const recording = await history.begin({
          ...whereabouts,
          kind: 'created',
          title,
          after: document.html,
        });
        const { located, content } = await this.create(place, title, document, earlier, recording);
        const { changeId, note } = await recording.done({
          ...whereaboutsOf(addressOf(located), located),
          ...(content && { after: content.html, isSeen: true }),
          isServed: content !== undefined,
        });
        return { ...rowOf(located), changeId, note: joinNotes(...document.notes, note) };
      },
    );
  }

  /** `content` is there if the page was read back, and reads as it was sent. */
  async create(
    place: Place,
    title: string,
    { html, parts }: Pick<NewPage, 'html' | 'parts'>,
    { known, isListed }: Earlier,
    recording: Recording,
  ): Promise<{ located: LocatedPage; content: PageContent | undefined }> {
    const { gate, writer, mirror, clock, log } = this.#dependencies;
    const { section } = place;
    const pending = (await mirror?.beginWrite({ section })) ?? untrackedWrite;
    const sentAt = clock.now();
    let lookalike: Page | undefined;

    const created = await sendOnce<Created>(this.#dependencies, {
      pending,
      recording,
      spacingKey: section.id,
      isSeenInListing: true,
      send: async () => ({ page: await writer.createPage(section, html, parts) }),
      check: async () => {
        const since = (): number => gate.graphNow() - (clock.now() - sentAt) - SAME_STAMP;
        const isNew = (page: Page): boolean =>
          !this.#created.has(page.id) && !known.has(page.id) && (isListed || createdAt(page) >= since());
        const { found, lookalikes } = await this.lookFor(section, title, html, isNew);
        [lookalike] = lookalikes;
        if (found) return { landed: found };
        return lookalike ? 'unknown' : 'absent';
      },
      howToCheck: () =>
        lookalike
          ? `A new page of that title, ${lookalike.id}, could not be matched with what was sent. Read it before you create another.`
          : `In a few minutes, look for the page with list_pages in section ${section.id}, and create it again only if it is missing.`,
    });

    // Graph can give a new page an empty title for a moment.
    const page = { ...created.page, title: created.page.title || title };
    this.#created.set(page.id, true);
    const readBack = (): Promise<PageContent | undefined> =>
      withDeadline(clock, TIME_TO_READ_BACK, () =>
        bestEffort(this.#contentIfAsSent(section, page, html), log),
      );
    const content = created.content ?? (pending.keepsContent ? await readBack() : undefined);
    await pending.created(page, content);
    const located = locateNew(place, page);
    this.#targets.noteCreated(located);
    return { located, content };
  }

  /** Looks among the section's new pages of that title for the one that `html` created. */
  async lookFor(
    section: Section,
    title: string,
    html: string,
    isNew: (page: Page) => boolean,
  ): Promise<{ found?: Created; lookalikes: Page[] }> {
    const listed = await this.#dependencies.reader.pages(section);
    const lookalikes = listed.filter((page) => hasTitle(page, title) && isNew(page));
    for (const page of lookalikes) {
      const content = await ignoreFailure(this.#contentIfAsSent(section, page, html), 'not_found');
      if (content) return { found: { page: { ...page, sectionId: section.id }, content }, lookalikes };
    }
    return { lookalikes };
  }

  async #contentIfAsSent({ root }: Section, { id }: Page, sent: string): Promise<PageContent | undefined> {
    const content = await this.#dependencies.reader.content({ root, id });
    return (await this.#dependencies.workers.comparePages(content.html, sent)) ? undefined : content;
  }
}

/** A section that is in no tree has only the names that its new page gives it. */
export const locateNew = (place: Place, page: Created['page']): LocatedPage =>
  locate(place.section.displayName ? place : placeOutsideTree(place.section.root, page), page);

const createdAt = (page: Page): number => Date.parse(page.createdDateTime ?? '') || stampOf(page);

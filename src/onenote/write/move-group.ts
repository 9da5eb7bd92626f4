import pLimit, { type LimitFunction } from 'p-limit';
import { SECOND } from '../../core/clock.ts';
import { raceAbort } from '../../core/deadline.ts';
import { Failure, ignoreFailure } from '../../core/failure.ts';
import { ReadOnce } from '../../core/read-once.ts';
import type { Operation, Page, PageContent } from '../../model/model.ts';
import type { LocatedPage, Place } from '../../model/places.ts';
import { hasTitle } from '../lookup/titles.ts';
import type { ReadContext } from '../sources/sources.ts';
import type { WriteDependencies } from './dependencies.ts';
import type { LivePage } from './targets.ts';

const LONGEST_WAIT_FOR_OTHERS = 10 * SECOND;

/** What the target sections are known to hold. It lasts for one call. */
export interface CallListings {
  /** By section id, before the first copy. */
  atStart: Map<string, Promise<LocatedPage[]>>;
  copies: LocatedPage[];
}

export interface FoundCopy {
  page: Page;
  content: PageContent;
}

/** What one move shares with the others of its group. */
export interface GroupMember {
  readonly context: ReadContext;
  /** Writes to one section go one at a time, so that if OneNote refuses writes for coming too fast, only the first meets that. */
  oneAtATime<T>(this: void, sectionId: string, write: () => Promise<T>): Promise<T>;
  /** The ids of the section's pages that have the original's title. */
  announce(place: Place, original: LivePage): Promise<string[]>;
  /** Resolves once every move has asked for its copy or left. */
  waitForOthers(): Promise<void>;
  /** Call it once for each poll. `ask` means that only this copy's own operation can tell. */
  findCopy(
    operation: Operation,
    namesakeIds: string[],
    isCopy: (content: PageContent) => Promise<boolean>,
  ): Promise<FoundCopy | 'later' | 'ask'>;
  noteCopy(copy: LocatedPage): void;
  leave(): void;
}

/** Moves that are made together. One listing of a section shows all their copies, which saves a poll and a read for each. */
export class MoveGroup {
  readonly #dependencies: WriteDependencies;
  readonly #context: ReadContext;
  readonly #listings: CallListings;
  readonly #queues = new Map<string, LimitFunction>();
  readonly #once = new ReadOnce();
  readonly #originals: { sectionId: string; original: LivePage }[] = [];
  readonly #allAsked = Promise.withResolvers<void>();
  #yetToAsk: number;
  /** A copy was finished and not listed. */
  #listingsLag = false;

  constructor(dependencies: WriteDependencies, context: ReadContext, listings: CallListings, size: number) {
    this.#dependencies = dependencies;
    this.#context = context;
    this.#listings = listings;
    this.#yetToAsk = size;
  }

  join(): GroupMember {
    let own: { place: Place; original: LivePage };
    let [hasAsked, polls] = [false, 0];
    const leave = () => {
      if (!hasAsked && --this.#yetToAsk === 0) this.#allAsked.resolve();
      hasAsked = true;
    };
    return {
      context: this.#context,
      leave,
      oneAtATime: (sectionId, write) => {
        if (!this.#queues.has(sectionId)) this.#queues.set(sectionId, pLimit(1));
        return this.#queues.get(sectionId)!(write);
      },
      announce: async (place, original) => {
        own = { place, original };
        this.#originals.push({ sectionId: place.section.id, original });
        return (await this.#pagesIn(place)).flatMap(({ page }) =>
          hasTitle(page, original.title) ? page.id : [],
        );
      },
      waitForOthers: async () => {
        leave();
        const timeout = this.#dependencies.clock.timeout(LONGEST_WAIT_FOR_OTHERS);
        await ignoreFailure(
          raceAbort(
            this.#allAsked.promise,
            timeout,
            () => new Failure('timeout', 'Another move is slow.', ''),
          ),
        );
      },
      findCopy: async (operation, namesakeIds, isCopy) => {
        const round = polls++;
        if (this.#listingsLag || (await this.#hasTwin(own.place, own.original))) return 'ask';
        const found = await this.#listedCopy(
          own.place,
          round,
          (page) => hasTitle(page, own.original.title) && !namesakeIds.includes(page.id),
          isCopy,
        );
        return found ?? ((await this.#isUnlisted(operation, round)) ? 'ask' : 'later');
      },
      noteCopy: (copy) => this.#listings.copies.push(copy),
    };
  }

  async #pagesIn(place: Place): Promise<LocatedPage[]> {
    const { pages } = this.#context;
    const { atStart, copies } = this.#listings;
    const { id } = place.section;
    const list = async () => pages.currentListing(place) ?? (await pages.liveListing(place)).pages;
    if (!atStart.has(id)) atStart.set(id, list());
    return [...(await atStart.get(id)!), ...copies.filter(({ section }) => section.id === id)];
  }

  /** The copies of two pages that read the same cannot be told apart, and one of them may never be made. */
  async #hasTwin({ section }: Place, own: LivePage): Promise<boolean> {
    for (const { sectionId, original } of this.#originals) {
      const isNamesake = original !== own && sectionId === section.id && original.title === own.title;
      if (isNamesake && !(await this.#dependencies.workers.comparePages(original.html, own.html)))
        return true;
    }
    return false;
  }

  async #listedCopy(
    { section }: Place,
    round: number,
    isCandidate: (page: Page) => boolean,
    isCopy: (content: PageContent) => Promise<boolean>,
  ): Promise<FoundCopy | undefined> {
    const { reader } = this.#dependencies;
    const listed = await this.#once.get(`${section.id} ${round}`, () => reader.pages(section));
    for (const page of listed.filter(isCandidate)) {
      const content = await this.#once.get(page.id, () =>
        ignoreFailure(reader.content({ root: section.root, id: page.id }), 'not_found'),
      );
      if (content && (await isCopy(content))) return { page, content };
    }
    return undefined;
  }

  /** In each round, one operation is polled for all: copies that are not listed are either still running, or listed late. */
  async #isUnlisted(operation: Operation, round: number): Promise<boolean> {
    const state = await this.#once.get(`operation ${round}`, () =>
      ignoreFailure(this.#dependencies.reader.operation(operation), 'not_found'),
    );
    this.#listingsLag ||= state?.status !== 'running';
    return this.#listingsLag;
  }
}

import { ignoreFailure, isFailure } from '../../core/failure.ts';
import type { Address, PageContent } from '../../model/model.ts';
import type { OneNoteReader } from '../../graph/onenote/reader.ts';
import { ListingIntake, PageIntake } from '../../mirror/ingest/ingest.ts';
import type { SectionStanding } from '../../mirror/status/sync-status.ts';
import { behind, current, frozen, type Fresh, type Freshness } from '../../mirror/freshness.ts';
import { counted } from '../../core/notes.ts';
import {
  addressOf,
  locate,
  placeIn,
  placeOutsideTree,
  type LocatedPage,
  type Place,
} from '../../model/places.ts';
import type { Glance } from './glance.ts';
import type { Want } from './trees.ts';

/** How many pages that a listing left out one call will ask about. A sync asks about the rest. */
const PROBES = 5;

type Listing = Fresh<{ pages: LocatedPage[] }>;
export type Content = Fresh<{ content: PageContent; isLive: boolean }>;

/** A refusal is OneNote's answer. Any other failure only means that it gave none, and a copy may stand in. */
const isNoAnswer = (error: unknown): boolean =>
  isFailure(error) && !isFailure(error, 'not_found', 'forbidden');

/** Where one tool call gets its pages from: the mirror if that is good enough, else Graph, which then feeds the mirror. */
export class Pages {
  readonly #reader: OneNoteReader;
  readonly #glance: Glance | undefined;
  readonly #listed = new Map<string, Promise<Listing>>();
  readonly #described = new Map<string, Promise<LocatedPage>>();

  constructor(reader: OneNoteReader, glance: Glance | undefined) {
    this.#reader = reader;
    this.#glance = glance;
  }

  /** For looking a page up by its title or link. */
  async of(place: Place, want: Want): Promise<LocatedPage[]> {
    return this.atHand(place, want) ?? (await this.live(place)).pages;
  }

  /** The same if it costs no request. */
  atHand(place: Place, want: Want): LocatedPage[] | undefined {
    const home = this.#listedHome(place);
    const isCurrent = home?.active && this.#glance?.isChecked(place.section.root) && !this.#isDue(home);
    return home && (want === 'known' || isCurrent) ? this.#fromMirror(home).pages : undefined;
  }

  /** For showing: the mirror's listing if it is current or frozen, else a live one; if Graph fails, the mirror's after all. */
  async listing(place: Place): Promise<Listing> {
    const home = this.#listedHome(place);
    const stored = home && !this.#isDue(home) && this.#fromMirror(home);
    if (stored && stored.freshness.source !== 'mirror') return stored;
    try {
      return await this.live(place);
    } catch (error) {
      if (!home || !isNoAnswer(error)) throw error;
      return { ...this.#fromMirror(home), freshness: standingIn(home.manifest.listing?.at ?? 0, error) };
    }
  }

  live(place: Place): Promise<Listing> {
    const listing = this.#listed.get(place.section.id) ?? this.#list(place);
    this.#listed.set(place.section.id, listing);
    return listing;
  }

  /** Costs a request unless the mirror knows the page, in which case it also knows its root. */
  byId(page: Address): Promise<LocatedPage> {
    const standing = this.#glance?.survey.pages.get(page.id);
    if (this.#glance && standing) return Promise.resolve(this.#glance.locate(standing));
    const described = this.#described.get(page.id) ?? this.#describe(page);
    this.#described.set(page.id, described);
    return described;
  }

  byLinkGuid(guid: string): LocatedPage[] {
    const glance = this.#glance;
    const standings = [...(glance?.survey.pages.values() ?? [])].filter(
      ({ entry }) => entry.linkGuid === guid,
    );
    return standings.flatMap((standing) => glance?.locate(standing) ?? []);
  }

  /** The copy if a refresh that still holds confirms it or its notebook is frozen, else one request. */
  async content(located: LocatedPage): Promise<Content> {
    const glance = this.#glance;
    const standing = glance?.survey.pages.get(located.page.id);
    if (!glance || !standing?.copy || !standing.searchable) return this.liveContent(located);
    const { copy, home } = standing;

    const isSound = standing.doubtFrom > glance.asOf;
    const isConfirmed = standing.confirmed && !home.setback && glance.isRefreshed(home.section);
    const stored = isSound && (isConfirmed || !home.active) && (await glance.readContent(located.page.id));
    if (stored)
      return { content: stored, isLive: false, freshness: home.active ? current() : frozen(copy.fetchedAt) };
    try {
      return await this.liveContent(located);
    } catch (error) {
      const fallback = isNoAnswer(error) && (await glance.readContent(located.page.id));
      if (!fallback) throw error;
      return { content: fallback, isLive: false, freshness: standingIn(copy.fetchedAt, error) };
    }
  }

  /** The copy, however old, without a request. */
  storedContent(pageId: string): Promise<PageContent | undefined> {
    return this.#glance?.survey.pages.has(pageId)
      ? this.#glance.readContent(pageId)
      : Promise.resolve(undefined);
  }

  async liveContent(located: LocatedPage): Promise<Content> {
    const glance = this.#glance;
    const home = glance?.survey.sections.get(located.section.id);
    const intake = glance && home && new PageIntake(glance.keeper, home.section, located.page);
    try {
      const content = await this.#reader.content(addressOf(located));
      if (intake) await glance.absorb(intake.take(content));
      return { content, isLive: true, freshness: current() };
    } catch (error) {
      if (intake && isFailure(error, 'not_found')) await glance.absorb(intake.gone());
      throw error;
    }
  }

  async #describe(address: Address): Promise<LocatedPage> {
    const page = await this.#reader.page(address);
    const directory = this.#glance?.survey.directory;
    const section = directory?.get(page.sectionId ?? '');
    const isKnown = directory && section?.type === 'section';
    return locate(isKnown ? placeIn(directory, section) : placeOutsideTree(address.root, page), page);
  }

  async #list(place: Place): Promise<Listing> {
    const glance = this.#glance;
    const homeNow = (): SectionStanding | undefined => glance?.survey.sections.get(place.section.id);
    const before = homeNow();
    const intake = glance && before && new ListingIntake(glance.keeper, before.section);
    const pages = await this.#reader.pages(place.section);
    if (intake) await glance.absorb(intake.take(pages));

    const listings = (home?: SectionStanding): number | undefined => home?.manifest.listing?.count;
    if (!glance || listings(homeNow()) === listings(before)) {
      return { pages: pages.map((page) => locate(place, page)), freshness: current() };
    }

    const unchecked = homeNow()?.pages.filter(({ entry }) => entry.absence === 'unchecked') ?? [];
    await Promise.all(
      unchecked.slice(0, PROBES).map((page) => ignoreFailure(this.liveContent(glance.locate(page)))),
    );
    const merged = homeNow()?.pages ?? [];
    const leftOut = merged.filter(({ entry }) => entry.absence).length;
    const doubt = `OneNote's listing left out ${counted(leftOut, 'page')} not known to be deleted, shown here from the mirror; it may hide newer ones too.`;
    return {
      pages: merged.map((page) => glance.locate(page)),
      freshness: leftOut > 0 ? behind(before?.manifest.listing?.at ?? glance.asOf, doubt) : current(),
    };
  }

  #listedHome(place: Place): SectionStanding | undefined {
    const home = this.#glance?.survey.sections.get(place.section.id);
    return home?.manifest.listing && !home.setback?.encrypted ? home : undefined;
  }

  #isDue(home: SectionStanding): boolean {
    const asOf = this.#glance?.asOf ?? Infinity;
    return home.doubtFrom <= asOf || home.pages.some(({ entry }) => entry.absence === 'unchecked');
  }

  #fromMirror(home: SectionStanding): Listing {
    const glance = this.#glance as Glance;
    const pages = home.pages.map((page) => glance.locate(page));
    const listedAt = home.manifest.listing?.at ?? 0;
    if (!home.active) return { pages, freshness: frozen(listedAt) };
    if (glance.isRefreshed(home.section)) return { pages, freshness: current() };
    return {
      pages,
      freshness: behind(Math.max(listedAt, glance.checkedAt(home.section.root)), glance.caveat),
    };
  }
}

function standingIn(mirroredAt: number, failure: unknown): Freshness {
  return behind(
    mirroredAt,
    'This is the stored copy, which may be behind.',
    isFailure(failure) && failure.message,
  );
}

import type { Clock } from '../../core/clock.ts';
import { Failure, ignoreFailure, isFailure } from '../../core/failure.ts';
import { counted } from '../../core/notes.ts';
import { ReadOnce } from '../../core/read-once.ts';
import type { OneNoteReader } from '../../graph/onenote/reader.ts';
import { BATCH } from '../../graph/reads.ts';
import { parseFilePageKey } from '../../model/file-reading.ts';
import {
  current,
  freshnessOf,
  withNotes,
  type Fresh,
  type MirrorView,
  type Stored,
} from '../../mirror/index.ts';
import { stampOf, type Address, type PageContent } from '../../model/model.ts';
import {
  addressOf,
  locate,
  placeIn,
  placeOutsideTree,
  type LocatedPage,
  type Place,
} from '../../model/places.ts';
import { hasTitle } from '../lookup/titles.ts';
import type { CachePolicy } from './trees.ts';

/** How many pages that a listing left out one call will ask about. A sync asks about the rest. */
const PROBES = 5;

type Listing = Fresh<{ pages: LocatedPage[] }>;
/** `checkedAt` is when it was last checked against OneNote. */
export type Content = Fresh<{ content: PageContent; isLive: boolean; checkedAt: number }>;

const noLongerThere = (): Failure =>
  new Failure(
    'not_found',
    'That page is no longer in its section.',
    'List or search again: a moved page gets a new id.',
  );

function notReadFromDisk(mirror: MirrorView, sectionId: string): Failure {
  const problem = mirror.problemWith(sectionId);
  if (problem)
    return new Failure(
      'unreadable',
      `The section's file cannot be read. ${problem}`,
      'Export it again from OneNote.',
    );
  if (!mirror.section(sectionId))
    return new Failure(
      'not_found',
      'No such section is among the files.',
      'List the sections again, or select its notebook with configure_mirror.',
    );
  return new Failure('unavailable', "The section's file has not been read yet.", 'Try again in a moment.');
}

/** The mirror's answer if it is current or frozen, else OneNote's; if OneNote gives none, the mirror's after all. */
async function storedOrLive<T>(
  stored: Stored | undefined,
  read: () => Promise<T | undefined>,
  live: () => Promise<Fresh<T>>,
): Promise<Fresh<T>> {
  const answer = stored && stored.freshness.source !== 'mirror' && (await read());
  if (answer) return { ...answer, freshness: stored.freshness };
  try {
    return await live();
  } catch (error) {
    // A refusal is an answer.
    if (!stored || !isFailure(error) || ['not_found', 'forbidden'].includes(error.code)) throw error;
    const fallback = await read();
    if (!fallback) throw error;
    const why = ['This is the stored copy, which may be behind.', error.message];
    return { ...fallback, freshness: freshnessOf({ inDoubt: [stored.readAt] }, ...why) };
  }
}

/** Where one tool call gets its pages from: the mirror if that is good enough, else Graph, which then feeds the mirror. */
export class PageSource {
  readonly #reader: OneNoteReader;
  readonly #mirror: MirrorView | undefined;
  readonly #clock: Clock;
  readonly #once = new ReadOnce();

  constructor(reader: OneNoteReader, mirror: MirrorView | undefined, clock: Clock) {
    this.#reader = reader;
    this.#mirror = mirror;
    this.#clock = clock;
  }

  /** The section's pages, if the mirror's listing is known to be current. */
  currentListing({ section }: Place): LocatedPage[] | undefined {
    const stored = this.#mirror?.isChecked(section.root) ? this.#mirror.listing(section.id) : undefined;
    return stored?.stamp === null ? undefined : stored?.pages;
  }

  /** The pages among which to look for `title`. Under `current`, `place` must come from a tree that was just read. */
  async candidates(place: Place, title: string, policy: CachePolicy): Promise<LocatedPage[]> {
    const stored = this.#mirror?.listing(place.section.id);
    if (stored && (policy === 'cached' || stored.stamp === stampOf(place.section))) return stored.pages;
    const titled = await this.liveTitled(place, title);
    if (titled.length > 0) return titled;
    // The other titles are only for the message that none matches.
    const others = this.#mirror?.listing(place.section.id) ?? (await this.liveListing(place));
    return stored ? others.pages.filter(({ page }) => !hasTitle(page, title)) : others.pages;
  }

  /** The pages that have `title` now, for one request however large their section is. */
  async liveTitled(place: Place, title: string): Promise<LocatedPage[]> {
    const stored = this.#mirror?.listing(place.section.id);
    const isTitled = ({ page }: LocatedPage): boolean => hasTitle(page, title);
    const known = stored?.pages.filter(isTitled) ?? [];
    // OneNote compares the title as it stores it, which may differ in spacing from what was typed.
    const filter = () => this.#reader.pagesTitled(place.section, known[0]?.page.title ?? title);
    // A listing also gives the ids of pages that only a file has shown.
    const isSmall =
      this.#mirror?.isOnDisk ||
      (stored &&
        (stored.pages.length < BATCH || known.some(({ page }) => this.#mirror?.ids.isUnlisted(page.id))));
    const rows = isSmall
      ? undefined
      : await this.#once.get(`${place.section.id}/${title}`, () => ignoreFailure(filter(), 'bad_input'));
    if (!rows) return (await this.liveListing(place)).pages.filter(isTitled);
    const listed = rows.filter(({ id }) => !stored?.isOverridden(id)).map((page) => locate(place, page));
    return [...listed.filter(isTitled), ...known.filter(({ page }) => stored?.isOverridden(page.id))];
  }

  listing(place: Place): Promise<Listing> {
    const stored = this.#mirror?.listing(place.section.id);
    return storedOrLive(
      stored,
      async () => stored && { pages: stored.pages },
      () => this.liveListing(place),
    );
  }

  liveListing(place: Place): Promise<Listing> {
    return this.#once.get(place.section.id, () => this.#list(place));
  }

  /** Costs a request unless the mirror knows the page, in which case it also knows its root. */
  async byId(address: Address): Promise<LocatedPage> {
    this.#mirror?.ids.assertUnambiguous(address.id);
    const known = this.#mirror?.page(address.id);
    if (known) return known;
    if (parseFilePageKey(address.id)) return this.#byFileKey(address);
    const page = await this.#once.get(address.id, () => this.#reader.page(address));
    const directory = this.#mirror?.directory;
    const section = directory?.get(page.sectionId ?? '');
    const isKnown = directory && section?.type === 'section';
    return locate(isKnown ? placeIn(directory, section) : placeOutsideTree(address.root, page), page);
  }

  content(located: LocatedPage): Promise<Content> {
    const copy = this.#mirror?.copy(located.page.id);
    const read = async () => {
      const content = await copy?.read();
      const treeCheckedAt =
        copy?.freshness.source === 'onenote' ? this.#mirror?.checkedAt(located.section.root) : 0;
      return content && { content, isLive: false, checkedAt: Math.max(copy!.readAt, treeCheckedAt ?? 0) };
    };
    return storedOrLive(copy, read, () => this.liveContent(located));
  }

  /** The page under the id that OneNote itself lists it by. For one that only a section file has shown, that takes a listing. */
  async listed(located: LocatedPage): Promise<LocatedPage> {
    const mirror = this.#mirror;
    if (!mirror) return located;
    const inGraph = (found: LocatedPage, id: string) => ({
      ...found,
      page: { ...found.page, id: mirror.ids.inGraph(id) },
    });
    if (!mirror.ids.isUnlisted(located.page.id)) return inGraph(located, located.page.id);

    const key = mirror.ids.keyOf(located.page.id);
    const { pages } = await this.liveListing(located);
    // A derived id may now turn out to be another page's.
    mirror.ids.assertUnambiguous(located.page.id);
    const found = mirror.page(key);
    if (!found) throw noLongerThere();
    if (!mirror.ids.isUnlisted(key)) return inGraph(found, key);
    // Rows that the mirror could not take in just now still have Graph's own ids.
    const row = pages.find(({ page }) => page.linkGuid === found.page.linkGuid && !('graphId' in page));
    if (row) return row;
    throw new Failure(
      'unavailable',
      "OneNote's listing of the section does not show this page.",
      'Try again in a few minutes.',
    );
  }

  async liveContent(located: LocatedPage): Promise<Content> {
    if (this.#mirror?.isOnDisk) return this.#contentOnDisk(this.#mirror, located);
    const { id } = located.page;
    // A derived id saves the listing. But a 404 for it proves nothing, and it may lead to another page.
    const isDerived = this.#mirror?.ids.isUnlisted(id) && !parseFilePageKey(id);
    const byDerivedId = isDerived
      ? await ignoreFailure(this.#fetch(located, false), 'not_found', 'bad_input')
      : undefined;
    return byDerivedId ?? this.#fetch(await this.listed(located));
  }

  async #fetch(located: LocatedPage, isIdCertain = true): Promise<Content> {
    const mirror = this.#mirror;
    const section = mirror?.section(located.section.id);
    const seen = section && { start: mirror!.startRead(), section, page: located.page };
    const checkedAt = this.#clock.now();
    try {
      const read = await this.#reader.content(addressOf(located));
      if (!isIdCertain && !(await mirror?.ids.isContentOf(located.page.id, read))) throw noLongerThere();
      const content = (await mirror?.withFileReading(located.page.id, read)) ?? read;
      if (seen) await mirror?.ingest({ kind: 'page', ...seen, content });
      return { content, isLive: true, checkedAt, freshness: current() };
    } catch (error) {
      if (seen && isIdCertain && isFailure(error, 'not_found'))
        await mirror?.ingest({ kind: 'page-failed', ...seen, failure: error });
      throw error;
    }
  }

  /** A picture or file on the page. With a mirror it costs one request, once. */
  resource(located: LocatedPage, id: string): Promise<Uint8Array> {
    const fetch = async () => (await this.#reader.resource({ root: located.section.root, id })).bytes;
    return this.#once.get(id, () => this.#mirror?.resource(located, id, fetch) ?? fetch());
  }

  /** A key of ours names the page's section and GUID, so it works even if the mirror has never seen it or has dropped it. */
  async #byFileKey({ root, id }: Address): Promise<LocatedPage> {
    const { guid, sectionId } = parseFilePageKey(id)!;
    const section = this.#mirror?.section(sectionId);
    const place = section ? placeIn(this.#mirror!.directory, section) : placeOutsideTree(root, { sectionId });
    const found = (await this.listing(place)).pages.find(({ page }) => page.linkGuid === guid);
    if (!found) throw noLongerThere();
    return found;
  }

  /** There is no OneNote to ask, so the files are looked at again. */
  async #contentOnDisk(mirror: MirrorView, { page, section }: LocatedPage): Promise<Content> {
    await mirror.refresh(true);
    const copy = mirror.copy(page.id);
    const content = await copy?.read();
    if (!copy || !content) throw mirror.page(page.id) ? notReadFromDisk(mirror, section.id) : noLongerThere();
    return {
      content,
      isLive: false,
      checkedAt: this.#clock.now(),
      freshness: withNotes(copy.freshness, mirror.problemWith(section.id)),
    };
  }

  async #list(place: Place): Promise<Listing> {
    const mirror = this.#mirror;
    if (mirror?.isOnDisk) throw notReadFromDisk(mirror, place.section.id);
    const section = mirror?.section(place.section.id);
    const [start, listedAt] = [mirror?.startRead(), mirror?.listing(place.section.id)?.readAt];
    const pages = await this.#reader.pages(place.section);
    const listing = start && section && { stamp: stampOf(section), started: start, pages };
    if (!listing || !(await mirror?.ingest({ kind: 'listing', start, section, listing })))
      return { pages: pages.map((page) => locate(place, page)), freshness: current() };

    const probes = mirror?.listing(section.id)?.unchecked.slice(0, PROBES) ?? [];
    await Promise.all(probes.map((page) => ignoreFailure(this.liveContent(page))));
    const { leftOut = 0, pages: merged = [] } = mirror?.listing(section.id) ?? {};
    const doubt = `OneNote's listing left out ${counted(leftOut, 'page')} not known to be deleted, shown here from the mirror; it may hide newer ones too.`;
    return {
      pages: merged,
      freshness: leftOut > 0 ? freshnessOf({ inDoubt: [listedAt ?? start.local] }, doubt) : current(),
    };
  }
}

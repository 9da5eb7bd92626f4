import { stampOf, type PageContent, type Section } from '../../model/model.ts';
import { locate, placeIn, type LocatedPage } from '../../model/places.ts';
import type { Dependencies } from '../dependencies.ts';
import type { Moment } from '../status/timing.ts';
import type { Change, Entry } from '../storage/records.ts';
import { entryFromFile } from './file-entries.ts';
import type { FilePageUpdate } from './file-pages.ts';
import { comparableTextOf } from './file-reading.ts';
import type { Observation } from './observation.ts';
import { graphIdOf, matchPages } from './page-ids.ts';
import { isSameContent } from './pages.ts';
import type { Fetched } from './prepare.ts';

/** Something that was done to a page outside this server. A move shows as a deletion and a creation. */
export interface PageEvent {
  kind: 'created' | 'edited' | 'renamed' | 'deleted';
  /** When it happened, as nearly as OneNote's stamps tell. */
  at: number;
  located: LocatedPage;
  formerTitle?: string;
  /** Absent if the mirror had no copy. A rename changes the content too, so an edit may differ only in its title. */
  before?: PageContent | undefined;
  after?: PageContent;
}

export interface MirrorListener {
  /** Told once of each event, by the instance that stored it. Filling or rebuilding the mirror is no event. */
  onPageEvent(event: PageEvent): Promise<void>;
  /** Told after each sync which notebooks the mirror still has a copy of. */
  onCopiesKept(notebookIds: string[]): Promise<void>;
}

/** Says what the changes that were stored amount to. Each `watch…` is called before that, while the former copy is there. */
export type EventsIn = (stored: Change[]) => PageEvent[];

function eventOf(
  { replica: { status } }: Dependencies,
  { section, start }: { section: Section; start: Moment },
  kind: PageEvent['kind'],
  entry: Entry,
  details: Partial<PageEvent>,
): PageEvent {
  const known = status.pages.get(entry.id);
  const id = known ? status.idOf(known) : graphIdOf(entry);
  const located = locate(placeIn(status.directory, section), { ...entry, id });
  return { kind, at: stampOf(section) || start.graph, located, ...details };
}

const isStored = (changes: Change[], key: string): boolean =>
  changes.some(({ kind, id }) => kind === 'content' && id === key);

/** Renames, and the pages that leave without a 404: those of a disk, and those that only a file has shown. */
export async function watchListing(
  mirror: Dependencies,
  seen: Observation<'listing' | 'file'>,
): Promise<EventsIn> {
  const { pages, dirtyFlags, file } = mirror.replica.state.manifestOf(seen.section);
  // Unless the section has changed since its file was read, a difference only shows that the file trailed.
  const isFileOlder = file !== undefined && file.sectionStamp !== stampOf(seen.section);
  const compared = pages.filter(({ graphId }) => graphId !== null || isFileOlder);
  const deleted = await Promise.all(
    missingFrom(seen, compared).map(async (entry) => ({
      key: entry.id,
      event: eventOf(mirror, seen, 'deleted', entry, { before: await mirror.replica.readContent(entry.id) }),
    })),
  );
  // A file and OneNote's listing may word the title of an untitled page differently.
  const titled = compared.filter(({ graphId, title }) => graphId !== null || title !== '');
  const titles = new Map(titled.map(({ id, title }) => [id, title]));

  return ([change]) => {
    if (change?.kind !== 'section' || !change.value || dirtyFlags.length > 0) return [];
    const kept = new Set(change.value.pages.map(({ id }) => id));
    const renamed = change.value.pages.filter(
      ({ id, title }) => (titles.get(id) ?? title).trim() !== title.trim(),
    );
    return [
      ...deleted.filter(({ key }) => !kept.has(key)).map(({ event }) => event),
      ...renamed.map((entry) =>
        eventOf(mirror, seen, 'renamed', entry, { formerTitle: titles.get(entry.id)! }),
      ),
    ];
  };
}

function missingFrom(seen: Observation<'listing' | 'file'>, entries: Entry[]): Entry[] {
  if (seen.kind === 'listing') {
    const fromFile = entries.filter(({ graphId }) => graphId === null);
    const matches = matchPages(fromFile, seen.listing.pages);
    return seen.cutShortBy ? [] : fromFile.filter((entry) => !matches.has(entry));
  }
  // A page that could not be read is missing too, and has not been deleted.
  if (!seen.file.isOnDisk || seen.problems.length > 0) return [];
  const guids = new Set<string | null>(seen.pages.map(({ linkGuid }) => linkGuid));
  return entries.filter(({ linkGuid }) => !guids.has(linkGuid));
}

export async function watchPage(
  mirror: Dependencies,
  seen: Observation<'page' | 'page-failed'>,
  fetched?: Fetched,
): Promise<EventsIn> {
  const { section, page } = seen;
  const { copy, dirtyFlags } = mirror.replica.state.pageRecordOf(page.id, section.id);
  const manifest = mirror.replica.state.manifestOf(section);
  const entry = manifest.pages.find(({ id }) => id === page.id);
  const isNoNews =
    seen.kind === 'page'
      ? copy && fetched && isSameContent(copy, fetched)
      : seen.failure.code !== 'not_found';
  if (dirtyFlags.length > 0 || isNoNews) return () => [];
  const before = copy ? await mirror.replica.readContent(page.id) : undefined;
  if (seen.kind === 'page-failed')
    return (stored) =>
      entry && stored.some(({ kind }) => kind === 'section')
        ? [eventOf(mirror, seen, 'deleted', entry, { before })]
        : [];

  const after = seen.content;
  // A change of feed is no edit, so a stamp has to tell of one. If only the section's does, the text must differ too.
  if (copy?.origin === 'file' && stampOf(page) <= copy.stamp) {
    const hasSectionMoved = stampOf(section) > Math.max(copy.sectionStamp, manifest.file?.sectionStamp ?? 0);
    const texts =
      before && hasSectionMoved && [before, after].map((each) => comparableTextOf(mirror.workers, each));
    if (!texts || new Set(await Promise.all(texts)).size === 1) return () => [];
  }
  // A live read can find an edit before any stamp has told of it.
  const at =
    [stampOf(page), stampOf(section)].find((stamp) => stamp > (copy?.sectionStamp ?? 0)) ?? seen.start.graph;
  const isAdded = !copy && (entry ? entry.isAdded : manifest.listing !== null);
  return (stored) => {
    if (!isStored(stored, page.id) || !(before ?? isAdded)) return [];
    return [
      before
        ? eventOf(mirror, seen, 'edited', page, { at, before, after })
        : eventOf(mirror, seen, 'created', page, { after }),
    ];
  };
}

export async function watchFilePages(
  mirror: Dependencies,
  seen: Observation<'file-pages'>,
  updates: FilePageUpdate[],
): Promise<EventsIn> {
  const { state } = mirror.replica;
  const manifest = state.manifestOf(seen.section);
  const events = updates.flatMap(({ key, page, fetched, replaced }) => {
    const entry = manifest.pages.find(({ id }) => id === key);
    const copy = state.get('page', key)?.copy;
    const isAdded = !copy && (entry ? entry.isAdded : manifest.listing !== null);
    if (fetched?.content.origin !== 'file' || !(replaced ?? isAdded) || copy?.hash === fetched.hash)
      return [];
    const details = {
      at: page.modifiedAt || stampOf(seen.section),
      before: replaced,
      after: fetched.content,
    };
    const row = entry ?? entryFromFile(page, seen.section, seen.file.isOnDisk);
    return [{ key, event: eventOf(mirror, seen, replaced ? 'edited' : 'created', row, details) }];
  });
  return (stored) => events.filter(({ key }) => isStored(stored, key)).map(({ event }) => event);
}

import { stampOf, type PageContent, type Section } from '../../model/model.ts';
import { locate, placeIn, type LocatedPage } from '../../model/places.ts';
import type { Dependencies } from '../dependencies.ts';
import type { Moment } from '../status/timing.ts';
import type { Change, Entry } from '../storage/records.ts';
import type { FilePageUpdate } from './file-pages.ts';
import type { Observation } from './observation.ts';
import { graphIdOf } from './page-ids.ts';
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

/** Renames, and on a disk the pages that a file no longer has. */
export async function watchListing(
  mirror: Dependencies,
  seen: Observation<'listing' | 'file'>,
): Promise<EventsIn> {
  const { pages, dirtyFlags } = mirror.replica.state.manifestOf(seen.section);
  const inFile =
    seen.kind === 'file' && seen.file.isOnDisk
      ? new Set(seen.pages.map(({ linkGuid }) => linkGuid))
      : undefined;
  const deleted: PageEvent[] = [];
  for (const entry of pages.filter(({ linkGuid }) => inFile?.has(linkGuid ?? '') === false))
    deleted.push(
      eventOf(mirror, seen, 'deleted', entry, { before: await mirror.replica.readContent(entry.id) }),
    );
  // A file and OneNote's listing may word the title of an untitled page differently.
  const titles = new Map(pages.filter(({ graphId }) => graphId !== null).map(({ id, title }) => [id, title]));

  return ([change]) => {
    if (change?.kind !== 'section' || dirtyFlags.length > 0) return [];
    const renamed = change.value?.pages.filter(({ id, title }) => (titles.get(id) ?? title) !== title) ?? [];
    return [
      ...deleted,
      ...renamed.map((entry) =>
        eventOf(mirror, seen, 'renamed', entry, { formerTitle: titles.get(entry.id)! }),
      ),
    ];
  };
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
  // A change of feed is no edit.
  if (copy?.origin === 'file' && stampOf(page) <= copy.stamp && stampOf(section) <= copy.sectionStamp)
    return () => [];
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
    const isAdded = !state.get('page', key)?.copy && (entry ? entry.isAdded : manifest.listing !== null);
    if (fetched?.content.origin !== 'file' || !(replaced ?? isAdded)) return [];
    const details = { at: page.modifiedAt, before: replaced, after: fetched.content };
    const row = entry ?? { ...page, id: key, webUrl: null, lastModifiedDateTime: null };
    return [{ key, event: eventOf(mirror, seen, replaced ? 'edited' : 'created', row, details) }];
  });
  return (stored) => events.filter(({ key }) => isStored(stored, key)).map(({ event }) => event);
}

import { stampOf, type PageContent } from '../../model/model.ts';
import { locate, placeIn, type LocatedPage } from '../../model/places.ts';
import type { Dependencies } from '../dependencies.ts';
import type { Change, Entry } from '../storage/records.ts';
import type { Observation } from './observation.ts';
import { isSameContent, type Fetched } from './pages.ts';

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

/** Call it before `seen` is stored, while the former copy is still there. The result says what the changes amount to. */
export async function watchForEvents(
  { replica }: Dependencies,
  seen: Observation<'listing' | 'page' | 'page-failed'>,
  fetched?: Fetched,
): Promise<(stored: Change[]) => PageEvent[]> {
  const { section } = seen;
  const formerEntries = new Map(replica.state.manifestOf(section).pages.map((entry) => [entry.id, entry]));
  const event = (kind: PageEvent['kind'], entry: Entry, details: Partial<PageEvent>): PageEvent => ({
    kind,
    at: stampOf(section) || seen.start.graph,
    located: locate(placeIn(replica.status.directory, section), entry),
    ...details,
  });

  if (seen.kind === 'listing') {
    const isOurs = replica.state.manifestOf(section).dirtyFlags.length > 0;
    return ([change]) =>
      (change?.kind === 'section' && !isOurs ? (change.value?.pages ?? []) : []).flatMap((entry) => {
        const formerTitle = formerEntries.get(entry.id)?.title ?? entry.title;
        return formerTitle === entry.title ? [] : [event('renamed', entry, { formerTitle })];
      });
  }

  const { copy, dirtyFlags } = replica.state.pageRecordOf(seen.page.id, section.id);
  const entry = formerEntries.get(seen.page.id);
  const isUnchanged =
    seen.kind === 'page'
      ? copy && fetched && isSameContent(copy, fetched)
      : seen.failure.code !== 'not_found';
  if (dirtyFlags.length > 0 || isUnchanged) return () => [];
  const before = copy ? await replica.readContent(seen.page.id) : undefined;
  return (stored) => {
    if (seen.kind === 'page-failed')
      return entry && stored.some(({ kind }) => kind === 'section')
        ? [event('deleted', entry, { before })]
        : [];
    if (!stored.some(({ kind }) => kind === 'content')) return [];
    const after = seen.content;
    // A live read can find an edit before any stamp has told of it.
    const at =
      [stampOf(seen.page), stampOf(section)].find((stamp) => stamp > (copy?.sectionStamp ?? 0)) ??
      seen.start.graph;
    if (before) return [event('edited', seen.page, { at, before, after })];
    const isAdded = entry ? entry.isAdded : replica.state.manifestOf(section).listing !== null;
    return !copy && isAdded ? [event('created', seen.page, { after })] : [];
  };
}

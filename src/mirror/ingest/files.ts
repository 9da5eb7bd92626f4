import { DAY, isoTime } from '../../core/clock.ts';
import { filePageKey } from '../../model/file-reading.ts';
import { stampOf, type Section } from '../../model/model.ts';
import { AT_ONCE, LISTING_LAG, nextBackoff, recheckTime } from '../status/timing.ts';
import type { Change, Entry, Manifest } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import { isListedByFile } from './file-pages.ts';
import type { Observation, PageInFile } from './observation.ts';
import { judgingIdRule, matchPages } from './page-ids.ts';
import { discarding } from './pages.ts';

/** A stamp that no section has, so that the file does not count as tried. */
const NOT_TRIED = -1;
const LONGEST_BACKOFF_DAYS = 32;

/** A file has been read to its end, and its pages are stored. */
export function afterFile(state: MirrorState, seen: Observation<'file'>): Change[] {
  const { section, start, file, pages, problems } = seen;
  const former = state.manifestOf(section);
  const read = {
    at: start.local,
    version: file.version,
    holdsUntil: file.holdsUntil,
    problems,
    attempts: 0,
    retryAt: 0,
  };
  const storing = (manifest: Manifest, sectionStamp: number): Change => ({
    kind: 'section',
    id: section.id,
    value: { ...manifest, file: { ...read, sectionStamp } },
  });

  if (!isListedByFile(state, seen)) {
    // Its pages were stored only as far as a listing named them when the download began.
    const wasListed = !file.isListing && former.listing !== null;
    const verdict = former.file?.version
      ? []
      : judgingIdRule(state, section.root, matchPages(pages, former.pages));
    return [storing(former, wasListed ? stampOf(section) : NOT_TRIED), ...verdict];
  }

  const isStored = (page: PageInFile): boolean =>
    state.get('content', filePageKey(page.linkGuid, section.id)) !== undefined;
  const { stored = [], unstored = [] } = Object.groupBy(pages, (page) =>
    isStored(page) ? 'stored' : 'unstored',
  );
  read.problems = [
    ...problems,
    ...unstored.map(({ title }) => `"${title}": It is too large or too deeply nested to read.`),
  ];
  // OneNote's listing fills in what the file lacks.
  const recheckAt = read.problems.length > 0 ? AT_ONCE : recheckTime(start, file.holdsUntil, LISTING_LAG);
  const count = (former.listing?.count ?? 0) + 1;
  const listing = {
    stamp: file.holdsUntil,
    at: start.local,
    count,
    recheckAt: file.isOnDisk ? null : recheckAt,
  };
  const entries = stored.map((page) => entryOf(page, section, file.isOnDisk));
  const keys = new Set(entries.map(({ id }) => id));
  const removed = former.pages.filter(({ id }) => !keys.has(id)).slice(0, MOST_DISCARDED);
  return [
    storing({ ...former, listing, pages: entries, backoff: null }, stampOf(section)),
    ...removed.flatMap(({ id }) => discarding(state, id)),
  ];
}

/** As many as one transaction takes. The next sync collects the rest. */
const MOST_DISCARDED = 100;

/** With an account, OneNote's API takes over. On a disk there is nothing else, so the section is failing. */
export function afterFailedFile(
  state: MirrorState,
  { section, start, failure, isOnDisk }: Observation<'file-failed'>,
): Change[] {
  const former = state.manifestOf(section);
  const attempts = (former.file?.attempts ?? 0) + 1;
  const retryAt = start.local + Math.min(2 ** (attempts - 1), LONGEST_BACKOFF_DAYS) * DAY;
  const version = section.fileVersion ?? '';
  const file = {
    at: start.local,
    version,
    sectionStamp: stampOf(section),
    holdsUntil: 0,
    problems: [failure.what],
    attempts,
    retryAt,
  };
  const isLocked = failure.code === 'forbidden' && /password/.test(failure.what);
  const backoff = isOnDisk
    ? { ...nextBackoff(former.backoff, stampOf(section), isLocked, start.local), encrypted: isLocked }
    : former.backoff;
  return [{ kind: 'section', id: section.id, value: { ...former, file, backoff } }];
}

function entryOf(page: PageInFile, section: Section, isOnDisk: boolean): Entry {
  const { title, level, order, linkGuid, createdDateTime, derivedId, modifiedAt } = page;
  const inSeconds = (time: number): string | null => (time ? isoTime(time).replace(/\.\d+/, '') : null);
  return {
    id: filePageKey(linkGuid, section.id),
    title,
    level,
    order,
    webUrl: webUrlOf(page, section),
    linkGuid,
    createdDateTime: inSeconds(Date.parse(createdDateTime ?? '')),
    lastModifiedDateTime: inSeconds(modifiedAt),
    ...(!isOnDisk && { graphId: null, derivedId }),
  };
}

/** A section's link ends in `target(Name.one|GUID/)`, and a page's has `Title|GUID/` before that bracket. */
function webUrlOf({ title, linkGuid }: PageInFile, { webUrl }: Section): string | null {
  const target = encodeURIComponent(`${title.toWellFormed().replace(/[()/\\|]/g, '\\$&')}|${linkGuid}/`);
  const url = webUrl?.replace(
    /(wd=target(?:\(|%28).*(?:\/|%2F))(\)|%29)$/i,
    (_, start: string, end: string) => start + target + end,
  );
  return url && url !== webUrl ? url : null;
}

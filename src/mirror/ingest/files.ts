import { DAY, MINUTE } from '../../core/clock.ts';
import { stampOf } from '../../model/model.ts';
import { nextBackoff } from '../status/timing.ts';
import type { Change, Manifest } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import { entryFromFile } from './file-entries.ts';
import { isListedByFile } from './file-pages.ts';
import type { Observation } from './observation.ts';
import { judgingIdRule, matchPages } from './page-ids.ts';
import { discarding } from './pages.ts';

/** A stamp that no section has, so that the file does not count as read. */
const NOT_READ = -1;
/** As many as one transaction takes. The next sync collects the rest. */
const MOST_DISCARDED = 100;
/** An outage of the drive may be over soon. Other failures belong to the file. */
const FIRST_RETRY = { afterOutage: 30 * MINUTE, otherwise: DAY };
const LONGEST_RETRY = 32 * DAY;

/** A file has been read to its end, and its pages are stored. */
export function afterFile(state: MirrorState, seen: Observation<'file'>): Change[] {
  const { section, start, pages, problems } = seen;
  const { version, holdsUntil, newestEdit, isListing, isOnDisk } = seen.file;
  const [former, stamp] = [state.manifestOf(section), stampOf(section)];
  const storing = (manifest: Manifest, sectionStamp: number): Change => {
    const file = {
      at: start.local,
      version,
      sectionStamp,
      holdsUntil,
      newestEdit,
      problems,
      attempts: 0,
      retryAt: 0,
    };
    return { kind: 'section', id: section.id, value: { ...manifest, file } };
  };

  if (!isListedByFile(state, seen)) {
    // Its pages were stored only as far as a listing named them when the download began.
    const wasListed = !isListing && former.listing !== null;
    // The file shows the edit that moved the section's stamp, where no page's stamp did.
    const isExplained = newestEdit >= former.unexplainedStamp;
    const unexplainedStamp = Math.min(former.unexplainedStamp, isExplained ? holdsUntil : Infinity);
    return [
      storing({ ...former, unexplainedStamp }, wasListed ? stamp : NOT_READ),
      ...judgingIdRule(state, section.root, matchPages(pages, former.pages), !former.file?.newestEdit),
    ];
  }

  const listing = {
    stamp: holdsUntil,
    at: start.local,
    count: (former.listing?.count ?? 0) + 1,
    recheckAt: null,
    ...(!isOnDisk && (problems.length > 0 || holdsUntil < stamp || stamp === 0) && { isProvisional: true }),
  };
  const entries = pages.map((page) => entryFromFile(page, section, isOnDisk));
  const keys = new Set(entries.map(({ id }) => id));
  const removed = former.pages.filter(({ id }) => !keys.has(id)).slice(0, MOST_DISCARDED);
  return [
    storing({ ...former, listing, pages: entries, backoff: null }, stamp),
    ...removed.flatMap(({ id }) => discarding(state, id)),
  ];
}

/** With an account, OneNote's API takes over. On a disk there is nothing else, so the section is failing. */
export function afterFailedFile(
  state: MirrorState,
  { section, start, failure, isOnDisk }: Observation<'file-failed'>,
): Change[] {
  const former = state.manifestOf(section);
  const attempts = (former.file?.attempts ?? 0) + 1;
  const firstRetry = failure.code === 'unavailable' ? FIRST_RETRY.afterOutage : FIRST_RETRY.otherwise;
  const file = {
    at: start.local,
    version: section.fileVersion ?? '',
    sectionStamp: stampOf(section),
    holdsUntil: 0,
    newestEdit: former.file?.newestEdit ?? 0,
    problems: [failure.what],
    attempts,
    retryAt: start.local + Math.min(firstRetry * 4 ** (attempts - 1), LONGEST_RETRY),
  };
  const isLocked = failure.code === 'forbidden' && /password/.test(failure.what);
  const backoff = isOnDisk
    ? { ...nextBackoff(former.backoff, stampOf(section), isLocked, start.local), encrypted: isLocked }
    : former.backoff;
  return [{ kind: 'section', id: section.id, value: { ...former, file, backoff } }];
}

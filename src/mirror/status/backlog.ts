import { HOUR, MINUTE, SECOND } from '../../core/clock.ts';
import { BACKGROUND_SHARE } from '../../graph/limits/lanes.ts';
import type { QuotaStatus } from '../../graph/limits/quota.ts';
import type { PageStatus, SectionStatus } from './page-status.ts';
import type { SyncStatus } from './sync-status.ts';

const USUAL_PAGES_IN_A_SECTION = 8;
/** For as long as this process has timed no file. */
const USUAL_TIME_FOR_A_FILE = SECOND / 2;

export interface Backlog {
  sectionsPending: number;
  pagesPending: number;
  /** Every selected section and page has been read, or tried, at least once. */
  backfillComplete: boolean;
  /** Requests that would clear it, guessing that unlisted sections are as full as the listed ones. */
  requestsNeeded: number;
  /** Section files that would, in place of requests. */
  filesNeeded: number;
}

/** `byFile` are the sections that will be read from their files. */
export function backlogOf(status: SyncStatus, now: number, byFile: ReadonlySet<string> = new Set()): Backlog {
  const sections = [...status.unsettledSections.values()];
  const staleSections = sections.filter(({ staleAt }) => staleAt <= now);
  const stalePages = sections
    .flatMap(({ unsettledPages }) => unsettledPages)
    .filter(({ staleAt }) => staleAt <= now);
  const unlisted = staleSections.filter(({ manifest, state }) => !manifest.listing && state !== 'failing');
  const listed = status.sections.size - unlisted.length;
  const pagesInASection = listed > 0 ? status.pages.size / listed : USUAL_PAGES_IN_A_SECTION;
  const needsRequest = (item: SectionStatus | PageStatus): boolean =>
    item.state !== 'failing' && !byFile.has(('parent' in item ? item.parent : item).section.id);
  const unseenPages = Math.round(unlisted.filter(needsRequest).length * pagesInASection);
  const treesAreRead = status.roots.every((root) => {
    const tree = status.state.get('tree', root);
    return tree
      ? tree.unreadIds.length === 0
      : root !== 'me' && status.state.get('check', root) !== undefined;
  });
  return {
    sectionsPending: staleSections.length,
    pagesPending: stalePages.length,
    backfillComplete:
      treesAreRead &&
      unlisted.length === 0 &&
      stalePages.every(({ copy, state }) => copy ?? state === 'failing'),
    requestsNeeded: [...staleSections, ...stalePages].filter(needsRequest).length + unseenPages,
    filesNeeded: byFile.size,
  };
}

/** The least time in which background work can clear the backlog. */
export function timeToClear(
  { requestsNeeded, filesNeeded }: Backlog,
  { perHour, perMinute, backgroundLeft }: QuotaStatus,
  timeForAFile = USUAL_TIME_FOR_A_FILE,
): number {
  const thisHour = Math.min(requestsNeeded, backgroundLeft);
  const forRequests = (thisHour / perMinute) * MINUTE + ((requestsNeeded - thisHour) / perHour) * HOUR;
  return filesNeeded * timeForAFile + forRequests / BACKGROUND_SHARE;
}

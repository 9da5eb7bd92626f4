import { HOUR, MINUTE } from '../../core/clock.ts';
import { BACKGROUND_SHARE } from '../../graph/limits/lanes.ts';
import type { QuotaStatus } from '../../graph/limits/quota.ts';
import type { SyncStatus } from './sync-status.ts';

const USUAL_PAGES_IN_A_SECTION = 8;

export interface Backlog {
  sectionsPending: number;
  pagesPending: number;
  /** Every selected section and page has been read, or tried, at least once. */
  backfillComplete: boolean;
  /** Requests that would clear it, guessing that unlisted sections are as full as the listed ones. */
  requestsNeeded: number;
}

export function backlogOf(status: SyncStatus, now: number): Backlog {
  const sections = [...status.sections.values()];
  const staleSections = sections.filter(({ staleAt }) => staleAt <= now);
  const stalePages = sections
    .flatMap(({ unsettledPages }) => unsettledPages)
    .filter(({ staleAt }) => staleAt <= now);
  const unlisted = staleSections.filter(
    ({ manifest, state }) => !manifest.listing && state !== 'failing',
  ).length;
  const listed = sections.length - unlisted;
  const unseenPages = Math.round(
    unlisted * (listed > 0 ? status.pages.size / listed : USUAL_PAGES_IN_A_SECTION),
  );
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
      treesAreRead && unlisted === 0 && stalePages.every(({ copy, state }) => copy ?? state === 'failing'),
    requestsNeeded:
      [...staleSections, ...stalePages].filter(({ state }) => state !== 'failing').length + unseenPages,
  };
}

/** The least time in which background work can clear the backlog. */
export function timeToClear(
  { requestsNeeded }: Backlog,
  { perHour, perMinute, backgroundLeft }: QuotaStatus,
): number {
  const thisHour = Math.min(requestsNeeded, backgroundLeft);
  return (
    ((thisHour / perMinute) * MINUTE + ((requestsNeeded - thisHour) / perHour) * HOUR) / BACKGROUND_SHARE
  );
}

import { HOUR, MINUTE } from '../../core/clock.ts';
import { BACKGROUND_SHARE, type QuotaStatus } from '../../graph/limits/quota.ts';
import type { Run } from './run.ts';
import { unknownIds, type UnknownIds } from '../selection.ts';
import type { SectionStanding, Survey } from '../status/sync-status.ts';
import type { SweepMode } from './sweeps.ts';

const USUAL_PAGES_IN_A_SECTION = 8;

export type SyncMode = 'due' | SweepMode;

export interface SyncReport extends UnknownIds {
  status: 'ok';
  mode: SyncMode;
  outcome: 'complete' | 'budget-exhausted' | 'throttled';
  /** Nothing is left that could be tried now. */
  done: boolean;
  /** Every selected section and page has been read, or tried, at least once. */
  backfillComplete: boolean;
  graphRequests: number;
  sectionsVisited: number;
  sectionsSkippedInactive: number;
  sectionsFailed: number;
  sectionsPending: number;
  pagesUpdated: number;
  /** Pages of the visited sections whose copy was already up to date. */
  pagesSkipped: number;
  pagesDeleted: number;
  pagesFailed: number;
  pagesPending: number;
  durationMs: number;
}

export const reachedNothing = (report: SyncReport): boolean =>
  report.sectionsVisited + report.sectionsFailed === 0 &&
  report.pagesUpdated + report.pagesFailed + report.pagesDeleted === 0;

export interface Backlog {
  sectionsPending: number;
  pagesPending: number;
  backfillComplete: boolean;
  /** Requests that would clear it, guessing that unlisted sections are as full as the listed ones. */
  requestsNeeded: number;
}

export function backlogOf(survey: Survey, now: number): Backlog {
  const sections = [...survey.sections.values()];
  const pages = [...survey.pages.values()];
  const dueSections = sections.filter(({ doubtFrom }) => doubtFrom <= now);
  const duePages = pages.filter(({ doubtFrom }) => doubtFrom <= now);
  const unlisted = sections.filter(({ manifest, setback }) => !manifest.listing && !setback).length;
  const listed = sections.length - unlisted;
  const unseenPages = Math.round(unlisted * (listed > 0 ? pages.length / listed : USUAL_PAGES_IN_A_SECTION));
  const treesAreRead = survey.roots.every((root) => {
    const tree = survey.state.get('tree', root);
    return tree
      ? tree.unreadIds.length === 0
      : root !== 'me' && survey.state.get('check', root) !== undefined;
  });
  return {
    sectionsPending: dueSections.length,
    pagesPending: duePages.length,
    backfillComplete: treesAreRead && unlisted === 0 && pages.every(({ copy, setback }) => copy ?? setback),
    requestsNeeded: [...dueSections, ...duePages].filter(({ setback }) => !setback).length + unseenPages,
  };
}

/** The least time in which background work can send that many requests. */
export function timeToSpend(requests: number, { perHour, perMinute, backgroundLeft }: QuotaStatus): number {
  const now = Math.min(requests, backgroundLeft);
  return ((now / perMinute) * MINUTE + ((requests - now) / perHour) * HOUR) / BACKGROUND_SHARE;
}

type RunFacts = Pick<SyncReport, 'mode' | 'outcome' | 'done' | 'graphRequests' | 'durationMs'>;

export function reportOf(
  { survey, tally }: Run,
  facts: RunFacts,
  orphanedPages: number,
  now: number,
): SyncReport {
  const { backfillComplete, sectionsPending, pagesPending } = backlogOf(survey, now);
  const sections = [...survey.sections.values()];
  const wasVisited = ({ section }: SectionStanding): boolean => tally.sectionsVisited.has(section.id);
  const skipped = sections
    .filter(wasVisited)
    .flatMap(({ pages }) => pages)
    .filter(({ entry, doubtFrom }) => doubtFrom > now && !tally.pagesUpdated.has(entry.id));
  return {
    status: 'ok',
    ...facts,
    backfillComplete,
    sectionsVisited: tally.sectionsVisited.size,
    sectionsSkippedInactive: sections.filter((home) => !home.active && !wasVisited(home)).length,
    sectionsFailed: tally.sectionsFailed.size,
    sectionsPending,
    pagesUpdated: tally.pagesUpdated.size,
    pagesSkipped: skipped.length,
    pagesDeleted: tally.pagesDeleted.size + orphanedPages,
    pagesFailed: tally.pagesFailed.size,
    pagesPending,
    ...unknownIds(survey.selection, survey.directory.notebooks),
  };
}

import { unknownIds, type UnknownIds } from '../selection.ts';
import { backlogOf } from '../status/backlog.ts';
import type { SyncStatus } from '../status/sync-status.ts';
import type { Run } from './run.ts';
import type { SweepMode } from './sweeps.ts';

export type SyncMode = 'due' | SweepMode;

interface RunFacts {
  mode: SyncMode;
  outcome: 'complete' | 'budget-exhausted' | 'throttled';
  /** Nothing is left that could be tried now. */
  done: boolean;
  durationMs: number;
}

/** docs/syncing.md says what each field counts. */
export interface SyncReport extends RunFacts, UnknownIds, Record<keyof Run['counts'], number> {
  status: 'ok';
  backfillComplete: boolean;
  graphRequests: number;
  driveRequests: number;
  sectionsSkippedInactive: number;
  sectionsPending: number;
  pagesSkipped: number;
  pagesPending: number;
}

export function reportOf(
  { counts, oneNote, files }: Run,
  facts: RunFacts,
  status: SyncStatus,
  now: number,
): SyncReport {
  const { backfillComplete, sectionsPending, pagesPending } = backlogOf(status, now);
  const { visited = [], other = [] } = Object.groupBy(status.sections.values(), ({ section }) =>
    counts.sectionsVisited.has(section.id) ? 'visited' : 'other',
  );
  const skipped = visited
    .flatMap(({ pages }) => pages)
    .filter(({ entry, staleAt }) => staleAt > now && !counts.pagesUpdated.has(entry.id));
  return {
    status: 'ok',
    ...facts,
    backfillComplete,
    graphRequests: oneNote.budget.spent,
    driveRequests: files.budget.spent,
    sectionsFromFiles: counts.sectionsFromFiles.size,
    sectionsVisited: counts.sectionsVisited.size,
    sectionsSkippedInactive: other.filter(({ active }) => !active).length,
    sectionsFailed: counts.sectionsFailed.size,
    sectionsPending,
    pagesUpdated: counts.pagesUpdated.size,
    pagesSkipped: skipped.length,
    pagesDeleted: counts.pagesDeleted.size,
    pagesFailed: counts.pagesFailed.size,
    pagesPending,
    ...unknownIds(status.selection, status.directory.notebooks),
  };
}

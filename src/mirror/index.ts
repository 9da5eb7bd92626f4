/** The mirror's front door: the only file in this folder that others import. */
export type { Coverage, Depth, SearchScope } from './coverage.ts';
export { current, freshnessOf, withNotes, type Fresh, type Freshness } from './freshness.ts';
export type { MirrorListener, PageEvent } from './ingest/page-events.ts';
export { Mirror } from './mirror.ts';
export { untrackedWrite, type PendingWrite } from './pending-write.ts';
export { isSelected, readSelection, salvageSelection, unknownIds, updateSelection } from './selection.ts';
export type { Selection, UnknownIds } from './selection.ts';
export { timeToClear, type Backlog } from './status/backlog.ts';
export { LISTING_LAG, SAME_STAMP, WRITE_LAG, WRITE_SETTLES_AFTER } from './status/timing.ts';
export { indexContent } from './storage/content-indexer.ts';
export { SyncLoop, type Iteration } from './sync/loop.ts';
export type { SyncReport } from './sync/report.ts';
export { isGeneral } from './sync/run-limits.ts';
export type { Sync } from './sync/sync.ts';
export type { MirrorView, Stored } from './view.ts';

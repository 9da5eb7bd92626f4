import { DAY } from '../../core/clock.ts';
import type { IndexedAttachment } from '../../search/page-lists.ts';
import { ONLY } from '../storage/records.ts';
import type { PageStatus, SectionStatus, Status } from './page-status.ts';
import type { SyncStatus } from './sync-status.ts';
import { hasSilentEdits } from './timing.ts';

const RECENT = 30 * DAY;
const LARGEST_BATCH = 200;

/** In the order of work. The last two are not due: they do not keep a refresh from finishing. */
const TIERS = ['recent', 'listings', 'pages', 'spare', 'sweep'] as const;
type Tier = (typeof TIERS)[number];

/** Within a tier, the latest `time` goes first. */
export type Task = { tier: Tier; id: string; time: number } & (
  | { kind: 'section'; status: SectionStatus }
  | { kind: 'page'; status: PageStatus }
  | { kind: 'file'; status: SectionStatus }
  | { kind: 'attachments'; status: SectionStatus; attachments: IndexedAttachment[] }
);

/** What is due and can be tried at `now`, in no order. A write under way in this process reads back by itself. */
export function* dueTasks(status: SyncStatus, now: number, writeIds: ReadonlySet<string>): Generator<Task> {
  const isDue = (item: Status): boolean =>
    item.dueAt <= now && !(item.state === 'dirty' && item.writeIds.some((id) => writeIds.has(id)));
  for (const section of status.unsettledSections.values()) {
    // A change to what is already mirrored goes before the backlog, however old its stamp.
    if (isDue(section)) {
      const isUrgent = section.manifest.listing || section.state === 'dirty' || now - section.stamp < RECENT;
      yield sectionTask(isUrgent ? 'recent' : 'listings', section);
      // Its pages wait: the listing may show that they have changed again.
      continue;
    }
    for (const page of section.unsettledPages) {
      if (!isDue(page)) continue;
      const time = page.state === 'dirty' ? now : page.modifiedAt;
      yield pageTask(page.copy || page.entry.absence || now - time < RECENT ? 'recent' : 'pages', page, time);
    }
  }
}

/** Unconfirmed pages, each at most once a day, so that the mirror converges. Sections with silent edits go first. */
export function spareTasks(status: SyncStatus, now: number): Task[] {
  return [...status.sections.values()]
    .filter(({ active, staleAt, pagesUnconfirmed }) => active && staleAt > now && pagesUnconfirmed > 0)
    .flatMap(({ pages }) => pages)
    .filter(
      ({ state, staleAt, copy }) => state === 'unconfirmed' && staleAt > now && now - copy!.rereadAt >= DAY,
    )
    .map((page) => pageTask('spare', page, hasSilentEdits(page.parent.manifest, now) ? now : page.modifiedAt))
    .toSorted((a, b) => b.time - a.time);
}

/** Sections that a sweep asked for and that have not been listed since, the one listed longest ago first. */
export function sweepTasks(status: SyncStatus, now: number): Task[] {
  const sweep = status.state.get('sweep', ONLY);
  return Object.entries(sweep?.counts ?? {}).flatMap(([id, count]) => {
    const section = status.sections.get(id);
    if (section?.manifest.listing?.count !== count) return [];
    const isWanted =
      section.dueAt > now && section.state !== 'failing' && (section.active || sweep?.mode === 'all');
    return isWanted ? [sectionTask('sweep', section, -section.manifest.listing.at)] : [];
  });
}

/** The tasks to do before planning again: the best tier, ending soon after a listing that may reorder it. */
export function nextBatch(tasks: Task[], concurrency: number): Task[] {
  const tier = TIERS.find((candidate) => tasks.some((task) => task.tier === candidate));
  const batch = tasks
    .filter((task) => task.tier === tier)
    .toSorted((a, b) => b.time - a.time)
    .slice(0, LARGEST_BATCH);
  const firstListing = tier === 'recent' ? batch.findIndex((task) => task.kind === 'section') : -1;
  return firstListing < 0 ? batch : batch.slice(0, firstListing + concurrency);
}

function sectionTask(tier: Tier, status: SectionStatus, time = status.stamp): Task {
  return { tier, kind: 'section', id: status.section.id, time, status };
}

function pageTask(tier: Tier, status: PageStatus, time: number): Task {
  return { tier, kind: 'page', id: status.entry.id, time, status };
}

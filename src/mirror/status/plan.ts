import { DAY } from '../../core/clock.ts';
import { ONLY } from '../storage/records.ts';
import type { Need, PageStanding, SectionStanding, Survey } from './sync-status.ts';

const RECENT = 30 * DAY;
const LARGEST_BATCH = 200;

/** In the order of work. The last two are not due: they do not keep a refresh from finishing. */
const TIERS = ['recent', 'listings', 'pages', 'unconfirmed', 'spare', 'sweep'] as const;
type Tier = (typeof TIERS)[number];

export type Task = { tier: Tier; id: string; time: number } & (
  | { kind: 'section'; standing: SectionStanding }
  | { kind: 'page'; standing: PageStanding }
);

export interface Horizon {
  now: number;
  /** Marks of writes that this process has under way. Their writer will read back, so nobody else need. */
  writing: ReadonlySet<string>;
}

const canTry = (need: Need, { now, writing }: Horizon): boolean =>
  need.tryAt <= now && !need.marks.some(({ id }) => writing.has(id));

/** What is due and can be tried now, in no order. */
export function dueTasks(survey: Survey, horizon: Horizon): Task[] {
  const tasks: Task[] = [];
  for (const home of survey.sections.values()) {
    if (canTry(home, horizon)) {
      // A change to what is already mirrored goes before the backlog, however old its stamp.
      const urgent =
        horizon.now - home.stamp < RECENT || home.manifest.listing !== null || home.marks.length > 0;
      tasks.push(sectionTask(urgent ? 'recent' : 'listings', home));
      // Its pages wait: the listing may show that they have changed again.
      continue;
    }
    for (const page of home.pages) if (canTry(page, horizon)) tasks.push(duePageTask(page, horizon.now));
  }
  return tasks;
}

function duePageTask(page: PageStanding, now: number): Task {
  if (page.marks.length > 0) return pageTask('recent', page, now);
  if (page.merelyUnconfirmed) return pageTask('unconfirmed', page);
  const urgent = page.copy || page.entry.absence || now - page.modifiedAt < RECENT;
  return pageTask(urgent ? 'recent' : 'pages', page);
}

/** Unconfirmed pages that are not due, each at most once a day, so that the mirror converges. */
export function spareTasks(survey: Survey, now: number): Task[] {
  return [...survey.pages.values()]
    .filter(
      (page) => page.home.active && !page.confirmed && page.doubtFrom > now && page.home.doubtFrom > now,
    )
    .filter((page) => now - (page.copy?.rereadAt ?? 0) >= DAY)
    .map((page) => pageTask('spare', page));
}

/** Sections that a sweep asked for and that have not been listed since, the one listed longest ago first. */
export function sweepTasks(survey: Survey, now: number): Task[] {
  const sweep = survey.state.get('sweep', ONLY);
  return Object.entries(sweep?.counts ?? {})
    .flatMap(([id, count]) => {
      const home = survey.sections.get(id);
      return home?.manifest.listing?.count === count ? [home] : [];
    })
    .filter((home) => home.tryAt > now && !home.setback && (home.active || sweep?.mode === 'all'))
    .map((home) => ({ ...sectionTask('sweep', home), time: -(home.manifest.listing?.at ?? 0) }));
}

/** The tasks to do before planning again: the best tier, newest first, ending soon after a listing that may reorder it. */
export function nextBatch(tasks: Task[], concurrency: number): Task[] {
  const tier = TIERS.find((candidate) => tasks.some((task) => task.tier === candidate));
  const batch = tasks
    .filter((task) => task.tier === tier)
    .toSorted((a, b) => b.time - a.time)
    .slice(0, LARGEST_BATCH);
  const firstListing = tier === 'recent' ? batch.findIndex((task) => task.kind === 'section') : -1;
  return firstListing < 0 ? batch : batch.slice(0, firstListing + concurrency);
}

function sectionTask(tier: Tier, standing: SectionStanding): Task {
  return { tier, kind: 'section', id: standing.section.id, time: standing.stamp, standing };
}

function pageTask(tier: Tier, standing: PageStanding, time = standing.modifiedAt): Task {
  return { tier, kind: 'page', id: standing.entry.id, time, standing };
}

import { DAY } from '../../core/clock.ts';
import { MB } from '../../core/limits.ts';
import { sectionOfGraphPage } from '../../graph/drive/page-ids.ts';
import type { Root } from '../../model/model.ts';
import type { Manifest } from '../storage/records.ts';
import type { Replica } from '../storage/replica.ts';
import { wasReadEarly } from './file-currency.ts';
import type { SectionStatus } from './page-status.ts';
import type { Task } from './plan.ts';
import type { SyncStatus } from './sync-status.ts';

/** A download costs no OneNote request, but it may trail the API, and it moves the whole section. */
const LEAST_PAGES_WORTH_A_DOWNLOAD = 3;
const BYTES_WORTH_A_PAGE = 20 * MB;
/** The rule for page ids is used once it has held for every page of this many sections. */
export const SECTIONS_THAT_PROVE_IDS = 3;

/** Only the file has told of the section's pages, so it may say which there are. Otherwise only OneNote's listing may. */
export const isUntouched = ({ listing, pages, tombstones, dirtyFlags, backoff }: Manifest): boolean =>
  !listing &&
  !backoff &&
  dirtyFlags.length + Object.keys(tombstones).length === 0 &&
  pages.every(({ graphId }) => graphId === null);

/**
 * The downloads that are wanted. In the tier `listings` they stand in for requests that are due. In `spare` they only
 * confirm pages and renew what OneNote's API does not give.
 */
export function downloadTasks({ status, index }: Replica, roots: ReadonlySet<Root>, now: number): Task[] {
  if (roots.size === 0) return [];
  const transcribed = new Set([...index.lists.transcribed()].map(sectionOfGraphPage));
  return [...status.sections.values()].flatMap((each): Task[] => {
    const { id, root, notebookId } = each.section;
    // Transcripts that were saved under Graph's ids find their pages only if a listing comes first.
    if (!roots.has(root) || (!each.manifest.listing && transcribed.has(id))) return [];
    const tier = downloadTier(each, status.state.get('files', notebookId)?.bySection[id]?.size ?? 0, now);
    return tier ? [fileTask(each, tier)] : [];
  });
}

function downloadTier(section: SectionStatus, size: number, now: number): 'listings' | 'spare' | undefined {
  const { manifest, stamp, active, state, dueAt, unsettledPages } = section;
  const { listing, file } = manifest;
  if ((file?.retryAt ?? 0) > now) return undefined;
  if (!listing) return isUntouched(manifest) && (!file || file.attempts > 0) ? 'listings' : undefined;
  if (state === 'failing' || dueAt <= now) return undefined;

  const isRead = file?.sectionStamp === stamp && file.attempts === 0;
  const duePages = unsettledPages.filter(
    (page) => page.dueAt <= now && page.state !== 'dirty' && !page.entry.absence,
  );
  if (!isRead && duePages.length >= LEAST_PAGES_WORTH_A_DOWNLOAD + Math.floor(size / BYTES_WORTH_A_PAGE))
    return 'listings';
  const mayBeBehind = !isRead || file.holdsUntil < stamp || wasReadEarly(manifest, stamp);
  return !file || (active && mayBeBehind && now - file.at >= DAY) ? 'spare' : undefined;
}

/** On a disk, whatever is due in a section is mended by reading its file. */
export function diskTasks(due: Iterable<Task>): Task[] {
  const sections = new Set([...due].map((task) => (task.kind === 'page' ? task.status.parent : task.status)));
  return [...sections].map((section) => fileTask(section, 'listings'));
}

/** Listings of the newest sections that only their files have shown, until the rule for page ids is proven or refuted. */
export function proofTasks(status: SyncStatus): Task[] {
  return status.roots.flatMap((root) => {
    const { agreed = 0, isRefuted = false } = status.state.get('idRule', root) ?? {};
    if (isRefuted || agreed >= SECTIONS_THAT_PROVE_IDS) return [];
    return [...status.sections.values()]
      .filter(({ section, state }) => section.root === root && state !== 'failing')
      .filter(({ manifest }) =>
        manifest.pages.some(({ graphId, derivedId, absence }) => graphId === null && derivedId && !absence),
      )
      .toSorted((a, b) => b.stamp - a.stamp)
      .slice(0, SECTIONS_THAT_PROVE_IDS - agreed)
      .map((section): Task => ({
        kind: 'section',
        tier: 'recent',
        id: section.section.id,
        time: section.stamp,
        status: section,
      }));
  });
}

const fileTask = (status: SectionStatus, tier: Task['tier']): Task => ({
  kind: 'file',
  tier,
  id: status.section.id,
  time: status.stamp,
  status,
});

import { DAY, SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { bestEffort } from '../../core/log.ts';
import type { PageContent } from '../../model/model.ts';
import type { Dependencies } from '../dependencies.ts';
import { MOST_ATTACHMENT_CHARACTERS } from '../status/attachments.ts';
import type { Change } from '../storage/records.ts';
import type { Decision } from '../storage/replica.ts';
import { afterFilePages, prepareFilePages } from './file-pages.ts';
import { withStoredFileReading } from './file-reading.ts';
import { afterFailedFile, afterFile } from './files.ts';
import { afterFailedListing, afterListing } from './listings.ts';
import type { Observation, ReadStart } from './observation.ts';
import { watchFilePages, watchListing, watchPage, type EventsIn } from './page-events.ts';
import { afterFailedPage, afterPage } from './pages.ts';
import { prepare, type Fetched } from './prepare.ts';
import { afterCreatedContainer, afterTree } from './trees.ts';
import { afterWrite } from './writes.ts';

/** A store that is slow or down must leave a write its time. */
export const TIME_TO_FLAG = 5 * SECOND;

export function startRead({ clock, gate, replica }: Dependencies): ReadStart {
  return { local: clock.now(), graph: gate.graphNow(), ...replica.state.position };
}

/** The one way into the mirror. Resolves to what it stored; what follows from our own writes is stored when it can be. */
export async function ingest(mirror: Dependencies, seen: Observation): Promise<Change[]> {
  const { replica, outbox, clock, log } = mirror;
  switch (seen.kind) {
    case 'tree':
    case 'tree-level':
    case 'tree-failed':
      return replica.commit((state) => afterTree(state, seen));
    case 'listing':
      return commitAndNotify(
        mirror,
        (state) => afterListing(state, seen),
        () => watchListing(mirror, seen),
      );
    case 'listing-failed':
      return replica.commit((state) => afterFailedListing(state, seen));
    case 'page': {
      const read = underItsKey(mirror, seen);
      const fetched = await prepareFromApi(mirror, read.page.id, seen.content);
      return commitAndNotify(
        mirror,
        (state) => afterPage(state, read, fetched),
        () => watchPage(mirror, read, fetched),
      );
    }
    case 'page-failed': {
      const read = underItsKey(mirror, seen);
      return commitAndNotify(
        mirror,
        (state) => afterFailedPage(state, read),
        () => watchPage(mirror, read),
      );
    }
    case 'files-located':
      return replica.commit(() => [
        { kind: 'files', id: seen.notebookId, value: { at: seen.start.graph, bySection: seen.bySection } },
      ]);
    case 'file-pages': {
      const updates = await prepareFilePages(mirror, seen);
      return commitAndNotify(
        mirror,
        (state) => afterFilePages(state, seen, updates),
        () => watchFilePages(mirror, seen, updates),
      );
    }
    case 'file':
      return commitAndNotify(
        mirror,
        (state) => afterFile(state, seen),
        () => watchListing(mirror, seen),
      );
    case 'file-failed':
      return replica.commit((state) => afterFailedFile(state, seen));
    case 'attachment': {
      const isCut = (seen.text?.length ?? 0) >= MOST_ATTACHMENT_CHARACTERS - 1;
      const value = { text: seen.text, isCut, retryAt: seen.isWorthRetrying ? seen.start.local + DAY : null };
      return replica.commit(() => [{ kind: 'attachment', id: seen.resourceId, value }]);
    }
    case 'container-created':
      outbox.add((state) => afterCreatedContainer(state, seen));
      break;
    case 'write': {
      const hasContent = 'content' in seen && seen.content && seen.isMirrored;
      const fetched = hasContent
        ? await bestEffort(prepareFromApi(mirror, seen.page.id, seen.content!), log)
        : undefined;
      outbox.add((state) => afterWrite(state, seen, fetched));
    }
  }
  await withDeadline(clock, TIME_TO_FLAG, () => bestEffort(outbox.flush(), log));
  return [];
}

/** Callers know a page by the id that they were shown. */
function underItsKey<Seen extends Observation<'page' | 'page-failed'>>(
  { replica }: Dependencies,
  seen: Seen,
): Seen {
  return { ...seen, page: { ...seen.page, id: replica.status.find(seen.page.id)?.entry.id ?? seen.page.id } };
}

async function prepareFromApi(mirror: Dependencies, key: string, content: PageContent): Promise<Fetched> {
  return prepare(mirror, key, await withStoredFileReading(mirror, key, content));
}

async function commitAndNotify(
  { replica, listener, log }: Dependencies,
  decide: Decision,
  watch: () => Promise<EventsIn>,
): Promise<Change[]> {
  const eventsIn = listener && (await watch());
  const changes = await replica.commit(decide);
  for (const event of eventsIn?.(changes) ?? []) await bestEffort(listener!.onPageEvent(event), log);
  return changes;
}

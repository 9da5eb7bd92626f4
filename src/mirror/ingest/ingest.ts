import { SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { bestEffort } from '../../core/log.ts';
import type { PageContent } from '../../model/model.ts';
import type { Dependencies } from '../dependencies.ts';
import { indexContent } from '../storage/content-indexer.ts';
import type { Change } from '../storage/records.ts';
import type { Decision } from '../storage/replica.ts';
import { afterFailedListing, afterListing } from './listings.ts';
import type { Observation, ReadStart } from './observation.ts';
import { watchForEvents } from './page-events.ts';
import { afterFailedPage, afterPage, type Fetched } from './pages.ts';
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
      return commitAndTell(mirror, seen, (state) => afterListing(state, seen));
    case 'listing-failed':
      return replica.commit((state) => afterFailedListing(state, seen));
    case 'page': {
      const fetched = await prepare(mirror, seen.page.id, seen.content);
      return commitAndTell(mirror, seen, (state) => afterPage(state, seen, fetched), fetched);
    }
    case 'page-failed':
      return commitAndTell(mirror, seen, (state) => afterFailedPage(state, seen));
    case 'container-created':
      outbox.add((state) => afterCreatedContainer(state, seen));
      break;
    case 'write': {
      const hasContent = 'content' in seen && seen.content && seen.isMirrored;
      const fetched = hasContent
        ? await bestEffort(prepare(mirror, seen.page.id, seen.content!), log)
        : undefined;
      outbox.add((state) => afterWrite(state, seen, fetched));
    }
  }
  await withDeadline(clock, TIME_TO_FLAG, () => bestEffort(outbox.flush(), log));
  return [];
}

async function commitAndTell(
  mirror: Dependencies,
  seen: Observation<'listing' | 'page' | 'page-failed'>,
  decide: Decision,
  fetched?: Fetched,
): Promise<Change[]> {
  const { replica, listener, log } = mirror;
  const eventsIn = listener && (await watchForEvents(mirror, seen, fetched));
  const changes = await replica.commit(decide);
  for (const event of eventsIn?.(changes) ?? []) await bestEffort(listener!.onPageEvent(event), log);
  return changes;
}

/** Fails if the content cannot be indexed, so that such a page counts as failing instead of as searched. */
async function prepare(mirror: Dependencies, key: string, content: PageContent): Promise<Fetched> {
  const { ink, hash } = await indexContent(mirror.workers, content);
  const inkVersion = ink?.version ?? null;
  const formerInk = mirror.replica.state.get('page', key)?.copy?.inkVersion;
  // After a move in OneNote, only the former ink ties the page to its transcript.
  if (formerInk && formerInk !== inkVersion) {
    await mirror.transcripts.carryOver(key, { version: formerInk, format1Version: formerInk }, key);
    await mirror.replica.catchUp();
  }
  return { content, hash, inkVersion };
}

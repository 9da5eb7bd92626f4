import type { Section } from '../../model/model.ts';
import { flagsAfterRead, LISTING_LAG, WRITE_SETTLES_AFTER } from '../status/timing.ts';
import type { Change, DirtyFlag, Entry, Manifest } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import { mayHoldUnderAnotherId, withoutPage, withPage } from './manifests.ts';
import type { Observation } from './observation.ts';
import { copyOf, discarding, isSameContent, storing } from './pages.ts';
import type { Fetched } from './prepare.ts';

type Write = Observation<'write'>;
type Landed = Extract<Write, { page: unknown }>;

/** A page and its section are flagged as dirty before a write, so that a crash leaves them due. */
export function afterWrite(state: MirrorState, write: Write, fetched: Fetched | undefined): Change[] {
  const { section, pageId } = write.subject;
  const flag = { id: write.flagId, settlesAt: write.start.local + WRITE_SETTLES_AFTER, readSince: false };
  if (write.outcome === 'refused') return flagging(state, write, undefined);
  if (write.outcome === 'unknown' || !section) return flagging(state, write, flag);

  const manifest = state.manifestOf(section);
  if (write.outcome !== 'created' && mayHoldUnderAnotherId(manifest, pageId))
    return flagging(state, write, flag);
  if (!('page' in write)) {
    const remaining = withoutPage(manifest, pageId as string, write.start.local);
    return [written(write, section, remaining), ...discarding(state, pageId as string)];
  }
  const { page, start } = write;
  if (!(write.isMirrored || manifest.listing) || manifest.tombstones[page.id])
    return flagging(state, write, flag);
  const listed = manifest.pages.find(({ id }) => id === page.id);
  const entry = entryAfter(write, listed);
  const ofSection = written(write, section, entry === listed ? manifest : withPage(manifest, entry));

  const former = state.pageRecordOf(page.id, section.id);
  if (!fetched) return [{ kind: 'page', id: page.id, value: withFlag(former, write, flag) }, ofSection];
  // What somebody else stored meanwhile may be older than our read or newer, so the page is read once more.
  const isDisturbed =
    former.copy &&
    !isSameContent(former.copy, fetched) &&
    (!write.flaggedAt || state.hasChanged('page', page.id, write.flaggedAt));
  const read = { section, start, page: { ...page, title: write.newTitle ?? page.title } };
  const copy = copyOf(read, fetched, former.copy, start.graph);
  const dirtyFlags = flagsAfterRead(former.dirtyFlags, start.local);
  const again = isDisturbed ? { ...flag, settlesAt: start.local, readSince: true } : undefined;
  const record = withFlag(
    { ...former, sectionId: section.id, copy, dirtyFlags, backoff: null },
    write,
    again,
  );
  return [...storing(state, page.id, fetched, record), ofSection];
}

/** What the manifest is to say of the page, ahead of Graph's listings. */
function entryAfter({ outcome, page, newTitle, start }: Landed, listed: Entry | undefined): Entry {
  const until = start.local + LISTING_LAG;
  if (outcome === 'created') return listed ?? { ...page, ownWrite: { until, formerTitle: null } };
  const entry = listed ?? page;
  if (newTitle === undefined || newTitle === entry.title) return entry;
  return { ...entry, title: newTitle, ownWrite: { until, formerTitle: entry.title } };
}

function written(write: Write, { id }: Section, manifest: Manifest): Change {
  return {
    kind: 'section',
    id,
    value: { ...withFlag(manifest, write, undefined), writtenAt: write.start.graph },
  };
}

/** A page that the mirror does not know is flagged too: a sync may be fetching it at this moment. */
function flagging(state: MirrorState, write: Write, flag: DirtyFlag | undefined): Change[] {
  const { section, pageId } = write.subject;
  const changes: Change[] = [];
  if (pageId) {
    const value = withFlag(state.pageRecordOf(pageId, section?.id ?? ''), write, flag);
    changes.push({ kind: 'page', id: pageId, value });
  }
  if (section)
    changes.push({
      kind: 'section',
      id: section.id,
      value: withFlag(state.manifestOf(section), write, flag),
    });
  return changes;
}

function withFlag<T extends { dirtyFlags: DirtyFlag[] }>(
  record: T,
  { flagId }: Write,
  flag: DirtyFlag | undefined,
): T {
  return {
    ...record,
    dirtyFlags: [...record.dirtyFlags.filter(({ id }) => id !== flagId), ...(flag ? [flag] : [])],
  };
}

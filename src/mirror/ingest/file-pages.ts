import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { ignoreFailure } from '../../core/failure.ts';
import { filePageKey } from '../../model/file-reading.ts';
import { stampOf, type PageContent } from '../../model/model.ts';
import type { Dependencies } from '../dependencies.ts';
import { isUntouched } from '../status/file-plan.ts';
import { indexContent } from '../storage/content-indexer.ts';
import type { Change, Copy, PageRecord } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import { combine } from './file-reading.ts';
import type { Observation, PageInFile } from './observation.ts';
import { matchPages } from './page-ids.ts';
import { prepare, type Fetched } from './prepare.ts';

/** What one page of a file means for the mirror. */
export interface FilePageUpdate {
  key: string;
  page: PageInFile;
  /** What is to be stored: the file's content, or Graph's with what the file adds. Absent if the revision is known. */
  fetched?: Fetched;
  /** Whether the copy then shows what the file does. */
  isSame: boolean;
  /** The copy that the file's content replaces. */
  replaced?: PageContent | undefined;
}

/** A file adds pages only to a section of which nothing else is known, so it cannot bring back a deleted one. */
export const isListedByFile = (
  state: MirrorState,
  { section, file }: Observation<'file-pages' | 'file'>,
): boolean => file.isOnDisk || (file.isListing && isUntouched(state.manifestOf(section)));

export async function prepareFilePages(
  mirror: Dependencies,
  seen: Observation<'file-pages'>,
): Promise<FilePageUpdate[]> {
  const { state } = mirror.replica;
  const entries = isListedByFile(state, seen)
    ? undefined
    : matchPages(seen.pages, state.manifestOf(seen.section).pages);
  const updates: FilePageUpdate[] = [];
  for (const page of seen.pages) {
    const key = entries ? entries.get(page)?.id : filePageKey(page.linkGuid, seen.section.id);
    // Nothing in this loop waits for long, so it has to let tool calls in by itself.
    if (page.content) await setImmediate();
    const update =
      key && (await ignoreFailure(prepareOne(mirror, seen, key, page), 'too_large', 'unreadable'));
    if (update) updates.push(update);
  }
  return updates;
}

async function prepareOne(
  mirror: Dependencies,
  seen: Observation<'file-pages'>,
  key: string,
  page: PageInFile,
): Promise<FilePageUpdate | undefined> {
  const { replica, workers } = mirror;
  const { copy, file: last } = replica.state.pageRecordOf(key, seen.section.id);
  if (!page.content)
    return last?.revision === page.revision ? { key, page, isSame: last.copyHash === copy?.hash } : undefined;
  const ink = await workers.summarizeInk(page.content.inkml);
  const content = { ...page.content, fromFile: { ...page.content.fromFile!, inkShape: ink?.shape ?? null } };
  const replacing = async (replaced?: PageContent) => ({
    key,
    page,
    fetched: await prepare(mirror, key, content),
    isSame: true,
    replaced,
  });

  const former = copy && (await replica.readContent(key));
  if (!former) return replacing();
  // An earlier download may have been newer than this one.
  if (!seen.file.isOnDisk && page.modifiedAt < (last?.modifiedAt ?? 0)) return undefined;
  if (former.origin === 'file') return replacing(former);

  const fetchedAt = copy.fetchedAt + (seen.start.graph - seen.start.local);
  const isNewer = page.revision !== last?.revision && page.modifiedAt > fetchedAt;
  const hasSameInk = (await indexContent(workers, former)).ink?.shape === ink?.shape;
  const combined = await combine(workers, former, content, hasSameInk || !isNewer);
  if (isNewer && !combined.isSame) return replacing(former);
  return { key, page, fetched: await prepare(mirror, key, combined.content), isSame: combined.isSame };
}

export function afterFilePages(
  state: MirrorState,
  seen: Observation<'file-pages'>,
  updates: FilePageUpdate[],
): Change[] {
  const { section, start } = seen;
  const listed = isListedByFile(state, seen)
    ? undefined
    : new Set(state.manifestOf(section).pages.map(({ id }) => id));
  return updates.flatMap((update): Change[] => {
    const { key, page, fetched, isSame } = update;
    const former = state.pageRecordOf(key, section.id);
    if (listed?.has(key) === false || former.dirtyFlags.length > 0 || state.hasChanged('page', key, start))
      return [];

    const copy = copyAfter(former.copy, update, seen);
    const file = {
      revision: page.revision,
      modifiedAt: page.modifiedAt,
      copyHash: isSame ? copy.hash : null,
    };
    const record: PageRecord = {
      ...former,
      copy,
      file,
      backoff: fetched?.content.origin === 'file' ? null : former.backoff,
    };
    const ofPage: Change = { kind: 'page', id: key, value: record };
    if (fetched) return [{ kind: 'content', id: key, value: fetched.content }, ofPage];
    return isDeepStrictEqual(record, former) ? [] : [ofPage];
  });
}

/** A file holds every edit until `holdsUntil`, so it confirms as much for a copy that shows the same as it does. */
function copyAfter(
  former: Copy | null,
  { page, fetched, isSame }: FilePageUpdate,
  { file, start, section }: Observation<'file-pages'>,
): Copy {
  const ofContent = fetched && {
    hash: fetched.hash,
    inkVersion: fetched.inkVersion,
    inkShape: fetched.inkShape,
  };
  const stamp = Math.max(file.holdsUntil, page.modifiedAt);
  if (fetched?.content.origin === 'file') {
    const times = {
      fetchedAt: start.local,
      recheckAt: null,
      rereadAt: former?.rereadAt ?? 0,
      changedAt: page.modifiedAt,
    };
    return {
      ...ofContent!,
      ...times,
      origin: 'file',
      title: page.title,
      stamp,
      sectionStamp: file.holdsUntil,
    };
  }
  const copy = { ...former!, ...ofContent };
  if (!isSame || (file.holdsUntil <= copy.sectionStamp && !file.isOnDisk)) return copy;
  const changedAt = Math.max(copy.changedAt, Math.min(page.modifiedAt, stampOf(section)));
  return { ...copy, sectionStamp: file.holdsUntil, ...(copy.origin === 'file' ? { stamp } : { changedAt }) };
}

import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { ignoreFailure } from '../../core/failure.ts';
import { filePageKey } from '../../model/file-reading.ts';
import { stampOf, type PageContent } from '../../model/model.ts';
import { isVersionOf } from '../../model/transcript.ts';
import type { Dependencies } from '../dependencies.ts';
import { isUntouched } from '../status/file-plan.ts';
import { AT_ONCE, LISTING_LAG, nextBackoff } from '../status/timing.ts';
import type { Change, Copy, PageRecord } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import { entryFromFile } from './file-entries.ts';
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
  /** The page has a transcript of the ink as Graph gives it, which would pass for out of date beside the file's. */
  needsGraphInk?: boolean;
  /** It is past what can be indexed. */
  isRefused?: boolean;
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
    if (!key) continue;
    const prepared = await ignoreFailure(prepareOne(mirror, seen, key, page), 'too_large', 'unreadable');
    updates.push(...(prepared ?? [{ key, page, isSame: false, isRefused: true }]));
  }
  return updates;
}

async function prepareOne(
  mirror: Dependencies,
  seen: Observation<'file-pages'>,
  key: string,
  page: PageInFile,
): Promise<[FilePageUpdate] | []> {
  const { replica, workers, transcripts } = mirror;
  const { copy, file: last } = replica.state.pageRecordOf(key, seen.section.id);
  if (!page.content)
    return copy && last?.revision === page.revision
      ? [{ key, page, isSame: last.copyHash === copy.hash }]
      : [];
  const ink = await workers.summarizeInk(page.content.inkml);
  const content = { ...page.content, fromFile: { ...page.content.fromFile!, inkShape: ink?.shape ?? null } };
  const stored = async () => ({ key, page, fetched: await prepare(mirror, key, content), isSame: true });

  const former = copy && (await replica.readContent(key));
  if (!former) {
    const mayHaveTranscript = ink && !seen.file.isOnDisk && replica.index.lists.transcribed().has(key);
    const transcript = mayHaveTranscript && (await ignoreFailure(transcripts.find(key, ink), 'unreadable'));
    return [{ ...(await stored()), needsGraphInk: !!transcript && !isVersionOf(ink, transcript.inkVersion) }];
  }
  // An earlier download may have been newer than this one.
  if (!seen.file.isOnDisk && page.modifiedAt > 0 && page.modifiedAt < (last?.modifiedAt ?? 0)) return [];
  const fetchedAt = copy.fetchedAt + (seen.start.graph - seen.start.local);
  const isNewer = page.revision !== last?.revision && page.modifiedAt > fetchedAt;
  if (former.origin === 'file' || isNewer) return [{ ...(await stored()), replaced: former }];

  const combined = await combine(workers, former, content, true);
  return [{ key, page, fetched: await prepare(mirror, key, combined.content), isSame: combined.isSame }];
}

export function afterFilePages(
  state: MirrorState,
  seen: Observation<'file-pages'>,
  updates: FilePageUpdate[],
): Change[] {
  const { section, start, file, isLast } = seen;
  const manifest = state.manifestOf(section);
  const listed = new Set(manifest.pages.map(({ id }) => id));
  const isListing = isListedByFile(state, seen);
  const changes = updates
    .filter(({ key }) => (isListing || listed.has(key)) && !state.hasChanged('page', key, start))
    .flatMap((update) => afterFilePage(state.pageRecordOf(update.key, section.id), update, seen));

  // Pages that the manifest names are kept, so the next run goes on from them if this one ends before the file does.
  const added = isListing && !isLast ? updates.filter(({ key }) => !listed.has(key)) : [];
  if (added.length === 0) return changes;
  const pages = [...manifest.pages, ...added.map(({ page }) => entryFromFile(page, section, file.isOnDisk))];
  return [...changes, { kind: 'section', id: section.id, value: { ...manifest, pages } }];
}

function afterFilePage(
  former: PageRecord,
  update: FilePageUpdate,
  seen: Observation<'file-pages'>,
): Change[] {
  const { key, page, fetched, isSame, isRefused } = update;
  if (isRefused && seen.file.isOnDisk) {
    const stamp = stampOf(entryFromFile(page, seen.section, true));
    const backoff = nextBackoff(former.backoff, stamp, false, seen.start.local);
    return [{ kind: 'page', id: key, value: { ...former, backoff } }];
  }
  if (isRefused || former.dirtyFlags.length > 0 || !(fetched ?? former.copy)) return [];

  const copy = copyAfter(former.copy, update, seen);
  const { linkGuid: guid, revision, modifiedAt } = page;
  const record: PageRecord = {
    ...former,
    copy,
    file: { guid, revision, modifiedAt, copyHash: isSame ? copy.hash : null },
    backoff: fetched?.content.origin === 'file' || seen.file.isOnDisk ? null : former.backoff,
  };
  const ofPage: Change = { kind: 'page', id: key, value: record };
  if (fetched) return [{ kind: 'content', id: key, value: fetched.content }, ofPage];
  return isDeepStrictEqual(record, former) ? [] : [ofPage];
}

/** A file holds every edit until `holdsUntil`, so it confirms as much for a copy that shows the same as it does. */
function copyAfter(former: Copy | null, update: FilePageUpdate, seen: Observation<'file-pages'>): Copy {
  const { page, fetched, isSame } = update;
  const { file, start, section } = seen;
  const ofContent = fetched && {
    hash: fetched.hash,
    inkVersion: fetched.inkVersion,
    inkShape: fetched.inkShape,
  };
  const stamp = Math.max(file.holdsUntil, page.modifiedAt);
  if (fetched?.content.origin === 'file') {
    const times = {
      fetchedAt: start.local,
      recheckAt: recheckTimeOf(update, seen),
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

/** A page that was edited in the file's last second may have been edited again within it. */
function recheckTimeOf(
  { page, needsGraphInk }: FilePageUpdate,
  { file, start, section }: Observation<'file-pages'>,
): number | null {
  if (needsGraphInk) return AT_ONCE;
  const isInDoubt =
    !file.isOnDisk && page.modifiedAt > file.holdsUntil && page.modifiedAt >= stampOf(section);
  return isInDoubt ? start.local + LISTING_LAG : null;
}

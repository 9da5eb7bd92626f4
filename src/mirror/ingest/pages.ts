import { isDeepStrictEqual } from 'node:util';
import { stampOf, type Page, type Section } from '../../model/model.ts';
import {
  AT_ONCE,
  flagsAfterRead,
  LISTING_LAG,
  nextBackoff,
  recheckTime,
  WRITE_LAG,
  type Moment,
} from '../status/timing.ts';
import { format1Hash } from '../storage/content-indexer.ts';
import type { Change, Copy, Manifest, PageRecord } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import {
  isJustCreated,
  isListedSinceWrite,
  listedAgainAt,
  mayHoldUnderAnotherId,
  withAbsentPageFound,
  withPageGone,
  withUnlistedPage,
} from './manifests.ts';
import type { Observation } from './observation.ts';
import type { Fetched } from './prepare.ts';

/** A page with its section, as they were known when its fetch began. */
interface Read {
  section: Section;
  page: Page;
  start: Moment;
}

export const isSameContent = ({ hash }: Copy, fetched: Fetched): boolean =>
  hash === fetched.hash || hash === format1Hash(fetched.content);

export function afterPage(state: MirrorState, seen: Observation<'page'>, fetched: Fetched): Change[] {
  const { section, page, start } = seen;
  if (state.hasChanged('page', page.id, start)) return [];
  const manifest = state.manifestOf(section);
  if (mayHoldUnderAnotherId(manifest, page.id))
    return [{ kind: 'section', id: section.id, value: listedAgainAt(manifest, AT_ONCE) }];
  const former = state.pageRecordOf(page.id, section.id);
  const changeTime = former.copy?.sectionStamp === stampOf(section) ? start.graph : stampOf(section);
  const copy = copyOf(seen, fetched, former.copy, changeTime);
  if (seen.isSpare) copy.rereadAt = start.local;
  const record = {
    ...former,
    copy,
    dirtyFlags: flagsAfterRead(former.dirtyFlags, start.local),
    backoff: null,
  };

  // Most live reads find what is stored. Their time alone is not worth a write.
  const backdated = { ...record, copy: { ...copy, fetchedAt: former.copy?.fetchedAt } };
  const isNews = state.get('content', page.id) !== copy.hash || !isDeepStrictEqual(backdated, former);
  const changes = isNews ? storing(state, page.id, fetched, record) : [];

  let corrected = showingThePage(manifest, seen);
  if (seen.stampsAreFresh && !page.absence && isSilentEdit(former, copy, fetched, manifest))
    corrected = { ...corrected, silentEditAt: start.local };
  return corrected === manifest
    ? changes
    : [...changes, { kind: 'section', id: section.id, value: corrected }];
}

export function afterFailedPage(state: MirrorState, seen: Observation<'page-failed'>): Change[] {
  const { section, page, start, failure } = seen;
  if (state.hasChanged('page', page.id, start)) return [];
  const [record, manifest] = [state.pageRecordOf(page.id, section.id), state.manifestOf(section)];
  // A page that we have just created may only be late, unless Graph has served it and a listing since has left it out.
  const mayBeLate = isJustCreated(page, start.local) && !(record.copy && isListedSinceWrite(manifest, page));
  if (failure.code === 'not_found' && !mayBeLate) {
    const value = withPageGone(manifest, page.id, start);
    return [{ kind: 'section', id: section.id, value }, ...discarding(state, page.id)];
  }
  const backoff = nextBackoff(record.backoff, stampOf(page), false, start.local);
  return [{ kind: 'page', id: page.id, value: { ...record, backoff } }];
}

/** `changeTime` is when the page changed, should its content turn out to differ under the same stamp. */
export function copyOf(
  { section, page, start }: Read,
  fetched: Fetched,
  former: Copy | null,
  changeTime: number,
): Copy {
  const [stamp, sectionStamp] = [stampOf(page), stampOf(section)];
  const isUnchanged = former !== null && isSameContent(former, fetched);
  let changedAt = 0;
  if (former?.origin === 'file') changedAt = former.changedAt;
  else if (former?.stamp === stamp) changedAt = isUnchanged ? former.changedAt : changeTime;

  // Graph can serve old content for a few seconds after an edit, so a page fetched in that window is fetched again
  // later. If the content does not show the edit that its stamp announces, that is soon.
  const latestStamp = Math.max(stamp, sectionStamp);
  const missesEdit = isUnchanged && start.local - former.fetchedAt > start.graph - stamp;
  const isEarly = start.graph - latestStamp < WRITE_LAG;
  const recheckAt = isEarly ? recheckTime(start, latestStamp, missesEdit ? WRITE_LAG : LISTING_LAG) : null;

  const { hash, inkVersion, inkShape } = fetched;
  const times = { fetchedAt: start.local, recheckAt, rereadAt: former?.rereadAt ?? 0, changedAt };
  return {
    hash,
    inkVersion,
    ...(inkShape && { inkShape }),
    title: page.title,
    stamp,
    sectionStamp,
    ...times,
  };
}

/** Content goes first, so that no reader ever has a page's record without the content that it describes. */
export function storing(
  state: MirrorState,
  key: string,
  { content, hash }: Fetched,
  record: PageRecord,
): Change[] {
  const change: Change = { kind: 'page', id: key, value: record };
  return state.get('content', key) === hash
    ? [change]
    : [{ kind: 'content', id: key, value: content }, change];
}

export function discarding(state: MirrorState, key: string): Change[] {
  return (['page', 'content'] as const)
    .filter((kind) => state.get(kind, key))
    .map((kind) => ({ kind, id: key, value: null }));
}

/** The manifest, corrected if it did not show the page that has just answered. */
function showingThePage(manifest: Manifest, { page, start }: Observation<'page'>): Manifest {
  const entry = manifest.pages.find(({ id }) => id === page.id);
  if (!entry) return manifest.tombstones[page.id] ? manifest : withUnlistedPage(manifest, page);
  // Only an absence known before the fetch: the page may have been deleted since it answered.
  return entry.absence === 'unchecked' && page.absence
    ? withAbsentPageFound(manifest, page.id, start)
    : manifest;
}

/** New content under an old stamp, which neither a write of ours, a rename nor a copy made too early explains. */
function isSilentEdit(
  { copy: former, dirtyFlags }: PageRecord,
  copy: Copy,
  fetched: Fetched,
  manifest: Manifest,
): boolean {
  if (former?.stamp !== copy.stamp || former.title !== copy.title || dirtyFlags.length > 0) return false;
  const wasSettled = former.recheckAt === null || former.sectionStamp < manifest.unexplainedStamp;
  return wasSettled && former.origin !== 'file' && !isSameContent(former, fetched);
}

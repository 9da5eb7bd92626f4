import { isDeepStrictEqual } from 'node:util';
import { sha256 } from '../../core/signing.ts';
import { stampOf, type Page, type PageContent } from '../../model/model.ts';
import type { Change, Copy, PageRecord } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import { LISTING_LAG, recheckTime, WRITE_LAG, type Moment } from '../status/timing.ts';

/** A page's content, with what was known when its fetch began. */
export interface Fetched {
  page: Page;
  sectionStamp: number;
  started: Moment;
  content: PageContent;
  hash: string;
  inkVersion: string | null;
}

export const contentHash = ({ html, inkml }: PageContent): string =>
  sha256(`${sha256(html)}${sha256(inkml ?? '')}`);

/** `changeTime` is when the page changed, should its content turn out to differ under the same stamp. */
export function copyOf(fetched: Fetched, former: Copy | null, changeTime: number): Copy {
  const { page, sectionStamp, started, hash, inkVersion } = fetched;
  const stamp = stampOf(page);
  let changedAt = 0;
  if (former?.stamp === stamp) changedAt = former.hash === hash ? former.changedAt : changeTime;
  return {
    hash,
    inkVersion,
    title: page.title,
    stamp,
    sectionStamp,
    fetchedAt: started.local,
    recheckAt: contentRecheckTime(fetched, former),
    rereadAt: former?.rereadAt ?? 0,
    changedAt,
  };
}

/** Content trails its stamp by seconds, so a copy made that early is read once more: soon, if it shows no change. */
function contentRecheckTime(
  { page, sectionStamp, started, hash }: Fetched,
  former: Copy | null,
): number | null {
  const latestStamp = Math.max(stampOf(page), sectionStamp);
  if (started.graph - latestStamp >= WRITE_LAG) return null;
  const missesChange =
    former?.hash === hash && started.local - former.fetchedAt > started.graph - stampOf(page);
  return recheckTime(started, latestStamp, missesChange ? WRITE_LAG : LISTING_LAG);
}

/** Most live reads find what is stored. Their time alone is not worth a write. */
export function isNoNews(state: MirrorState, pageId: string, record: PageRecord): boolean {
  const former = state.get('page', pageId);
  const backdated = { ...record, copy: { ...record.copy, fetchedAt: former?.copy?.fetchedAt } };
  return state.get('content', pageId) === record.copy?.hash && isDeepStrictEqual(backdated, former);
}

/** Content goes first, so that no reader ever has a page's record without the content that it describes. */
export function storing(state: MirrorState, { page, content, hash }: Fetched, record: PageRecord): Change[] {
  const isStored = state.get('content', page.id) === hash;
  const pageChange: Change = { kind: 'page', id: page.id, value: record };
  return isStored ? [pageChange] : [{ kind: 'content', id: page.id, value: content }, pageChange];
}

export function discarding(state: MirrorState, pageId: string): Change[] {
  return (['page', 'content'] as const)
    .filter((kind) => state.get(kind, pageId))
    .map((kind) => ({ kind, id: pageId, value: null }));
}

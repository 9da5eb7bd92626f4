import { DAY } from '../../core/clock.ts';
import { stampOf, type Page } from '../../model/model.ts';
import type { Entry, Manifest } from '../storage/records.ts';
import {
  AT_ONCE,
  LISTING_LAG,
  marksAfterRead,
  recheckTime,
  SAME_STAMP,
  unexpired,
  WRITE_LAG,
  type Moment,
} from '../status/timing.ts';

/** The manifest after a listing that began at `started`, while the section's stamp was known to be `stamp`. */
export function afterListing(former: Manifest, listed: Page[], stamp: number, started: Moment): Manifest {
  const now = started.local;
  const moved = former.listing !== null && former.listing.stamp !== stamp;
  const goneUntil = unexpired(former.goneUntil, now);
  const known = new Map(former.pages.map((entry) => [entry.id, entry]));
  const listedIds = new Set(listed.map(({ id }) => id));

  const present = listed
    .filter(({ id }) => !goneUntil[id])
    .map((page) => listedEntry(page, known.get(page.id), now));
  const absent = former.pages
    .filter(({ id }) => !listedIds.has(id))
    .map((entry): Entry => {
      const believed = isJustCreated(entry, now) || (entry.absence === 'exists' && !moved);
      return believed ? entry : { ...entry, absence: 'unchecked' };
    });
  const pages = [...present, ...absent];

  const overriddenUntil = [...listed.map(({ id }) => goneUntil[id]), ...pages.map(({ ours }) => ours?.until)];
  const rechecks = [
    recheckTime(started, stamp, LISTING_LAG),
    ...overriddenUntil.filter((until) => until !== undefined).filter((until) => until > now),
    absent.some(({ absence }) => absence === 'exists') ? retryWrongListing(stamp, started) : null,
    // Without a stamp, nothing would ever show a change.
    stamp === 0 ? now + LISTING_LAG : null,
  ];

  return {
    ...former,
    listing: { stamp, at: now, count: (former.listing?.count ?? 0) + 1, recheckAt: earliest(rechecks) },
    pages,
    unfinished: undefined,
    goneUntil,
    unexplainedStamp: moved && !explainsMove(former, pages, stamp) ? stamp : former.unexplainedStamp,
    // A write of ours explains only one move. Kept for longer, it could explain away someone else's edit too.
    writtenAt: moved && started.graph > former.writtenAt + WRITE_LAG ? 0 : former.writtenAt,
    marks: marksAfterRead(former.marks, now),
    setback: null,
  };
}

/** A page that the listing left out has answered, so the listing was wrong and may hide other pages too. */
export function withAbsentPageFound(manifest: Manifest, pageId: string, read: Moment): Manifest {
  return {
    ...listedAgainAt(manifest, retryWrongListing(manifest.listing?.stamp ?? 0, read)),
    pages: manifest.pages.map((entry) => (entry.id === pageId ? { ...entry, absence: 'exists' } : entry)),
  };
}

/** A live read has met a page that no listing showed, so the listing is behind. */
export const withUnlistedPage = (manifest: Manifest, page: Entry): Manifest =>
  withPage(listedAgainAt(manifest, AT_ONCE), page);

export function withPage(manifest: Manifest, page: Entry): Manifest {
  const { [page.id]: _, ...goneUntil } = manifest.goneUntil;
  return {
    ...manifest,
    goneUntil,
    pages: [...manifest.pages.filter(({ id }) => id !== page.id), entryOf(page)],
  };
}

/** If the listing still shows the page, it is asked again at `until`, in case the 404 was only lag. */
export function withoutPage(
  manifest: Manifest,
  pageId: string,
  now: number,
  until = now + LISTING_LAG,
): Manifest {
  const isListed = manifest.pages.some(({ id, absence }) => id === pageId && !absence);
  return {
    ...(isListed ? listedAgainAt(manifest, until) : manifest),
    pages: manifest.pages.filter(({ id }) => id !== pageId),
    goneUntil: { ...manifest.goneUntil, [pageId]: until },
  };
}

/** The page has answered 404. Listings can keep a deleted page for months, so they are believed less and less often. */
export const withPageGone = (manifest: Manifest, pageId: string, read: Moment): Manifest =>
  withoutPage(manifest, pageId, read.local, retryWrongListing(manifest.listing?.stamp ?? 0, read));

/** We created it a moment ago, and no listing has shown it yet. */
export const isJustCreated = ({ ours }: Entry, now: number): boolean =>
  ours?.formerTitle === null && ours.until > now;

/** Whether the section has been listed since the write of ours that the entry stands for. */
export const isListedSinceWrite = ({ listing }: Manifest, { ours }: Entry): boolean =>
  listing !== null && ours !== undefined && listing.at > ours.until - LISTING_LAG;

function listedAgainAt(manifest: Manifest, time: number): Manifest {
  const { listing } = manifest;
  return { ...manifest, listing: listing && { ...listing, recheckAt: earliest([listing.recheckAt, time]) } };
}

/** Only a page's own fields: callers hold rows that also name its parents. */
function entryOf(page: Entry): Entry {
  const { id, title, level, order, webUrl, linkGuid, createdDateTime, lastModifiedDateTime, ours } = page;
  return {
    id,
    title,
    level,
    order,
    webUrl,
    linkGuid,
    createdDateTime,
    lastModifiedDateTime,
    ...(ours && { ours }),
  };
}

/** Our new title stands for as long as the listing still shows the one before. */
function listedEntry(page: Page, former: Entry | undefined, now: number): Entry {
  const lagging = former?.ours && former.ours.until > now && former.ours.formerTitle === page.title;
  return lagging ? { ...page, title: former.title, ours: former.ours } : page;
}

/** Whether the listing or a write of ours shows why the section's stamp moved. If not, some page changed in silence. */
function explainsMove(former: Manifest, pages: Entry[], stamp: number): boolean {
  if (former.marks.length > 0 || stamp <= former.writtenAt + WRITE_LAG) return true;
  const known = new Map(former.pages.map((entry) => [entry.id, entry]));
  return pages.some((page) => {
    const before = known.get(page.id);
    if (!before || page.absence !== before.absence) return true;
    // An earlier listing may already have shown the page whose change moved the stamp.
    if (stampOf(page) > (former.listing?.stamp ?? 0) && stamp - stampOf(page) <= SAME_STAMP) return true;
    return (['title', 'lastModifiedDateTime', 'level', 'order'] as const).some(
      (key) => page[key] !== before[key],
    );
  });
}

/** Waits as long again as the section has been quiet, so a listing that stays wrong costs little. */
function retryWrongListing(stamp: number, read: Moment): number {
  return read.local + Math.min(Math.max(read.graph - stamp, LISTING_LAG), DAY);
}

function earliest(times: (number | null)[]): number | null {
  const known = times.filter((time) => time !== null);
  return known.length > 0 ? Math.min(...known) : null;
}

import { DAY } from '../../core/clock.ts';
import { AT_ONCE, LISTING_LAG, type Moment } from '../status/timing.ts';
import type { Entry, Manifest } from '../storage/records.ts';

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
  const { [page.id]: _, ...tombstones } = manifest.tombstones;
  return {
    ...manifest,
    tombstones,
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
  const entry = manifest.pages.find(({ id }) => id === pageId);
  const isListed = entry && !entry.absence;
  return {
    ...(isListed ? listedAgainAt(manifest, until) : manifest),
    pages: manifest.pages.filter(({ id }) => id !== pageId),
    tombstones: { ...manifest.tombstones, [entry?.graphId ?? pageId]: until },
  };
}

/** The page has answered 404. Listings can keep a deleted page for months, so they are believed less and less often. */
export const withPageGone = (manifest: Manifest, pageId: string, read: Moment): Manifest =>
  withoutPage(manifest, pageId, read.local, retryWrongListing(manifest.listing?.stamp ?? 0, read));

/** It lacks a page of this id, but has pages that only the file has shown. A listing will tell if one is that page. */
export const mayHoldUnderAnotherId = ({ pages }: Manifest, pageId: string | undefined): boolean =>
  pages.some(({ graphId }) => graphId === null) && !pages.some(({ id }) => id === pageId);

/** We created it a moment ago, and no listing has shown it yet. */
export const isJustCreated = ({ ownWrite }: Entry, now: number): boolean =>
  ownWrite?.formerTitle === null && ownWrite.until > now;

/** Whether the section has been listed since the write of ours that the entry stands for. */
export const isListedSinceWrite = ({ listing }: Manifest, { ownWrite }: Entry): boolean =>
  listing !== null && ownWrite !== undefined && listing.at > ownWrite.until - LISTING_LAG;

export function listedAgainAt(manifest: Manifest, time: number): Manifest {
  const { listing } = manifest;
  return { ...manifest, listing: listing && { ...listing, recheckAt: earliest([listing.recheckAt, time]) } };
}

/** Only a page's own fields: callers hold rows that also name its parents. */
function entryOf({ ownWrite, graphId, derivedId, ...page }: Entry): Entry {
  const { id, title, level, order, webUrl, linkGuid, createdDateTime, lastModifiedDateTime } = page;
  return {
    id,
    title,
    level,
    order,
    webUrl,
    linkGuid,
    createdDateTime,
    lastModifiedDateTime,
    ...(ownWrite && { ownWrite }),
    ...(graphId !== undefined && { graphId, derivedId }),
  };
}

/** Waits as long again as the section has been quiet, so a listing that stays wrong costs little. */
export function retryWrongListing(stamp: number, read: Moment): number {
  return read.local + Math.min(Math.max(read.graph - stamp, LISTING_LAG), DAY);
}

export function earliest(times: (number | null)[]): number | null {
  const known = times.filter((time) => time !== null);
  return known.length > 0 ? Math.min(...known) : null;
}

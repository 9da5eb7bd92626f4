import { GraphFailure } from '../../graph/failure.ts';
import { distinct } from '../../graph/reads.ts';
import { stampOf, type Section } from '../../model/model.ts';
import {
  flagsAfterRead,
  LISTING_LAG,
  nextBackoff,
  recheckTime,
  SAME_STAMP,
  unexpired,
  WRITE_LAG,
  type Moment,
} from '../status/timing.ts';
import type { Change, Entry, Manifest } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import { earliest, isJustCreated, retryWrongListing } from './manifests.ts';
import type { Observation } from './observation.ts';
import { graphIdOf, judgingIdRule, matchPages, refutingIdRule } from './page-ids.ts';

const ENCRYPTED_SECTION = '20185';

export function afterListing(
  state: MirrorState,
  { section, start, listing, cutShortBy }: Observation<'listing'>,
): Change[] {
  if (state.hasChanged('section', section.id, start)) return [];
  const former = state.manifestOf(section);
  if (cutShortBy) return [{ kind: 'section', id: section.id, value: { ...former, partialListing: listing } }];

  const rows = distinct(listing.pages);
  const entries = new Map(
    former.pages.filter(({ graphId }) => graphId !== null).map((entry) => [graphIdOf(entry), entry]),
  );
  const fromFile = former.pages.filter(({ graphId }) => graphId === null);
  const newRows = rows.filter(({ id }) => !entries.has(id));
  const matches = matchPages(fromFile, newRows);
  for (const [entry, row] of matches) entries.set(row.id, entry);
  const keyed = rows.map((row): Entry => {
    const { id = row.id, derivedId, linkGuid = null } = entries.get(row.id) ?? {};
    return id === row.id
      ? row
      : { ...row, id, graphId: row.id, derivedId, linkGuid: row.linkGuid ?? linkGuid };
  });

  // No request can ask about a page that has no Graph id, so either the file or the listing has to be believed. The file
  // is, if it explains every row and the section's last change, which would otherwise be that page's deletion.
  const unmatched = new Set(fromFile.filter((entry) => !matches.has(entry)).map(({ id }) => id));
  const isFileCurrent = former.listing?.stamp === listing.stamp && !former.listing.isProvisional;
  const explainsStamp = rows.length === 0 || (former.file?.newestEdit ?? 0) >= listing.stamp;
  const isFileRight = isFileCurrent && explainsStamp && matches.size === newRows.length;
  const value = relisted(former, flaggingAdded(state, section, keyed), listing.stamp, listing.started);
  value.pages = value.pages.flatMap((entry): Entry[] => {
    if (!unmatched.has(entry.id)) return [entry];
    return isFileRight ? [{ ...entry, absence: 'exists' }] : [];
  });
  if (isFileRight && unmatched.size > 0)
    value.listing!.recheckAt = retryWrongListing(listing.stamp, listing.started);
  const hasNothingInCommon = isFileCurrent && matches.size === 0 && unmatched.size > 0 && newRows.length > 0;
  const verdict = hasNothingInCommon
    ? refutingIdRule(state, section.root)
    : judgingIdRule(state, section.root, matches);
  return [{ kind: 'section', id: section.id, value }, ...verdict];
}

export function afterFailedListing(
  state: MirrorState,
  { section, start, failure }: Observation<'listing-failed'>,
): Change[] {
  if (state.hasChanged('section', section.id, start)) return [];
  const former = state.manifestOf(section);
  const encrypted = failure instanceof GraphFailure && failure.graphCode === ENCRYPTED_SECTION;
  const backoff = nextBackoff(former.backoff, stampOf(section), encrypted, start.local);
  return [{ kind: 'section', id: section.id, value: { ...former, backoff } }];
}

function flaggingAdded(state: MirrorState, section: Section, pages: Entry[]): Entry[] {
  const { listing, pages: former } = state.manifestOf(section);
  const wasAdded = new Map(former.map(({ id, isAdded }) => [id, isAdded ?? false]));
  const begunAt = state.get('check', section.root)?.firstAt ?? Infinity;
  const isAdded = ({ id, createdDateTime }: Entry): boolean =>
    wasAdded.get(id) ?? (listing !== null || Date.parse(createdDateTime ?? '') > begunAt);
  return pages.map((page) => (isAdded(page) ? { ...page, isAdded: true } : page));
}

/** The manifest after a listing that began at `started`, while the section's stamp was known to be `stamp`. */
function relisted(former: Manifest, listed: Entry[], stamp: number, started: Moment): Manifest {
  const now = started.local;
  const moved = former.listing !== null && former.listing.stamp !== stamp;
  const tombstones = unexpired(former.tombstones, now);
  const known = new Map(former.pages.map((entry) => [entry.id, entry]));
  const listedIds = new Set(listed.map(({ id }) => id));

  const present = listed
    .filter((page) => !tombstones[graphIdOf(page)])
    .map((page) => listedEntry(page, known.get(page.id), now));
  const absent = former.pages
    .filter(({ id }) => !listedIds.has(id))
    .map((entry): Entry => {
      const believed = isJustCreated(entry, now) || (entry.absence === 'exists' && !moved);
      return believed ? entry : { ...entry, absence: 'unchecked' };
    });
  const pages = [...present, ...absent];

  const overriddenUntil = [
    ...listed.map((page) => tombstones[graphIdOf(page)]),
    ...pages.map(({ ownWrite }) => ownWrite?.until),
  ];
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
    partialListing: undefined,
    tombstones,
    unexplainedStamp: moved && !explainsMove(former, pages, stamp) ? stamp : former.unexplainedStamp,
    // A write of ours explains only one move. Kept for longer, it could explain away someone else's edit too.
    writtenAt: moved && started.graph > former.writtenAt + WRITE_LAG ? 0 : former.writtenAt,
    dirtyFlags: flagsAfterRead(former.dirtyFlags, now),
    backoff: null,
  };
}

/** Our new title stands for as long as the listing still shows the one before. */
function listedEntry(page: Entry, former: Entry | undefined, now: number): Entry {
  const lagging =
    former?.ownWrite && former.ownWrite.until > now && former.ownWrite.formerTitle === page.title;
  return lagging ? { ...page, title: former.title, ownWrite: former.ownWrite } : page;
}

/** Whether the listing or a write of ours shows why the section's stamp moved. If not, some page changed in silence. */
function explainsMove(former: Manifest, pages: Entry[], stamp: number): boolean {
  if (former.dirtyFlags.length > 0 || stamp <= former.writtenAt + WRITE_LAG) return true;
  const known = new Map(former.pages.map((entry) => [entry.id, entry]));
  return pages.some((page) => {
    const before = known.get(page.id);
    if (!before || page.absence !== before.absence) return true;
    // A file has other times and another numbering than a listing.
    if (before.graphId === null)
      return page.title !== before.title || stampOf(page) > (former.listing?.stamp ?? 0);
    // An earlier listing may already have shown the page whose change moved the stamp.
    if (stampOf(page) > (former.listing?.stamp ?? 0) && stamp - stampOf(page) <= SAME_STAMP) return true;
    return (['title', 'lastModifiedDateTime', 'level', 'order'] as const).some(
      (key) => page[key] !== before[key],
    );
  });
}

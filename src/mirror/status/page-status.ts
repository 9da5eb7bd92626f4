import type { ContainerOf } from '../../model/directory.ts';
import { stampOf } from '../../model/model.ts';
import type { Backoff, Copy, DirtyFlag, Entry, Manifest } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import { lastStampInFile } from './file-currency.ts';
import { AT_ONCE, NEVER } from './timing.ts';

/** project-spec.md has a diagram. Sections have the same states, but for `unconfirmed`. */
type State =
  | { state: 'unread' | 'current' | 'unconfirmed' | 'stale' }
  | { state: 'dirty'; writeIds: string[] }
  | { state: 'failing'; encrypted: boolean };

/** It holds times rather than verdicts, and so stays right until a record changes. */
export type Status = State & {
  /** From this time on, what is stored may differ from OneNote. */
  staleAt: number;
  /** From this time on, reading it again can be tried. */
  dueAt: number;
};

export type SectionStatus = Status & {
  section: ContainerOf<'section'>;
  stamp: number;
  active: boolean;
  manifest: Manifest;
  pages: PageStatus[];
  /** The pages that are stale, or will be with no further change. Most sections have none. */
  unsettledPages: PageStatus[];
  pagesIndexed: number;
  pagesUnconfirmed: number;
};

export type PageStatus = Status & {
  entry: Entry;
  parent: SectionStatus;
  copy: Copy | null;
  /** There is a copy, and it was not made before a write of ours. */
  searchable: boolean;
  /** Its stamp, or the later time at which it was seen to change. */
  modifiedAt: number;
};

export const isEncrypted = (status: Status): boolean => status.state === 'failing' && status.encrypted;

export function sectionStatusOf(
  state: MirrorState,
  section: ContainerOf<'section'>,
  active: boolean,
): SectionStatus {
  const stamp = stampOf(section);
  const manifest = state.manifestOf(section);
  const { listing } = manifest;
  const isOtherFile = section.fileVersion !== undefined && section.fileVersion !== manifest.file?.version;
  const isStale = listing?.isProvisional ?? (active && (listing?.stamp !== stamp || isOtherFile));
  const listed = listing && (isStale ? 'stale' : 'current');
  const own = statusOf(listed ?? 'unread', active ? listing?.recheckAt : null, manifest, stamp);
  // A file that is put in place of a bad one can have the same time.
  if (isOtherFile && own.state === 'failing') own.dueAt = AT_ONCE;
  // A listing that leaves out a page which exists may hide others too.
  if (active && manifest.pages.some(({ absence }) => absence === 'exists')) own.staleAt = AT_ONCE;

  const counts = { pagesIndexed: 0, pagesUnconfirmed: 0 };
  const status: SectionStatus = {
    ...own,
    section,
    stamp,
    active,
    manifest,
    pages: [],
    unsettledPages: [],
    ...counts,
  };
  const lastInFile = lastStampInFile(manifest);
  // What its owner has put behind a password is not shown from a copy made before.
  for (const entry of isEncrypted(own) ? [] : manifest.pages) {
    const page = pageStatusOf(state, entry, status, lastInFile);
    status.pages.push(page);
    if (page.staleAt !== NEVER) status.unsettledPages.push(page);
    if (page.searchable) status.pagesIndexed++;
    if (page.copy && page.state !== 'current') status.pagesUnconfirmed++;
  }
  return status;
}

function pageStatusOf(
  state: MirrorState,
  entry: Entry,
  parent: SectionStatus,
  lastInFile: number,
): PageStatus {
  const record = state.pageRecordOf(entry.id, parent.section.id);
  // A copy counts only if it is what this instance has indexed.
  const copy = record.copy?.hash === state.get('content', entry.id) ? record.copy : null;
  const stamp = stampOf(entry);
  const recheckAt = parent.active || copy?.origin === 'file' ? copy?.recheckAt : null;
  return {
    ...statusOf(copy ? stateOfCopy(copy, entry, parent, lastInFile) : 'unread', recheckAt, record, stamp),
    entry,
    parent,
    copy,
    searchable: copy !== null && record.dirtyFlags.every(({ readSince }) => readSince),
    modifiedAt: copy?.stamp === stamp || copy?.origin === 'file' ? Math.max(stamp, copy.changedAt) : stamp,
  };
}

function stateOfCopy(
  copy: Copy,
  entry: Entry,
  { stamp, manifest }: SectionStatus,
  lastInFile: number,
): 'current' | 'unconfirmed' | 'stale' {
  const heldUntil = entry.graphId === null ? copy.stamp : Math.min(copy.stamp, lastInFile);
  const hasMoved = copy.origin === 'file' ? stampOf(entry) > heldUntil : stampOf(entry) !== copy.stamp;
  if (hasMoved || entry.absence === 'unchecked') return 'stale';
  if (copy.sectionStamp === stamp) return stamp === 0 ? 'unconfirmed' : 'current';
  return copy.sectionStamp < manifest.unexplainedStamp ? 'stale' : 'unconfirmed';
}

/** A failed read or a write of ours overrides what the stamps say. */
function statusOf(
  byStamps: 'unread' | 'current' | 'unconfirmed' | 'stale',
  recheckAt: number | null | undefined,
  { dirtyFlags, backoff }: { dirtyFlags: DirtyFlag[]; backoff: Backoff | null },
  stamp: number,
): Status {
  if (backoff) {
    const dueAt = backoff.stamp === stamp ? backoff.retryAt : AT_ONCE;
    return { state: 'failing', encrypted: backoff.encrypted, staleAt: AT_ONCE, dueAt };
  }
  const staleAt = byStamps === 'unread' || byStamps === 'stale' ? AT_ONCE : (recheckAt ?? NEVER);
  if (dirtyFlags.length === 0) return { state: byStamps, staleAt, dueAt: staleAt };
  // It is read at once, in case the write shows already, and again when the write has surely ended.
  const dueAt = Math.min(staleAt, ...dirtyFlags.map((flag) => (flag.readSince ? flag.settlesAt : AT_ONCE)));
  return { state: 'dirty', writeIds: dirtyFlags.map(({ id }) => id), staleAt: AT_ONCE, dueAt };
}

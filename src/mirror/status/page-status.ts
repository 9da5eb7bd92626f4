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

/** When one of its pages changes, `pages` and what follows from them are replaced in this same object. */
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

/** Whether it is stale or will be with no further change, or has such a page. */
export const isUnsettled = ({ staleAt, unsettledPages }: SectionStatus): boolean =>
  staleAt !== NEVER || unsettledPages.length > 0;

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

  const status: SectionStatus = { section, stamp, active, manifest, ...summaryOf([]), ...own };
  const lastInFile = lastStampInFile(manifest);
  // What its owner has put behind a password is not shown from a copy made before.
  const entries = isEncrypted(own) ? [] : manifest.pages;
  return Object.assign(
    status,
    summaryOf(entries.map((entry) => pageStatusOf(state, entry, status, lastInFile))),
  );
}

/** Puts a new status in the place of `former`, in its parent. It is for a change that left the section's record alone. */
export function renewPageStatus(state: MirrorState, former: PageStatus): PageStatus {
  const { entry, parent } = former;
  const page = pageStatusOf(state, entry, parent, lastStampInFile(parent.manifest));
  Object.assign(parent, summaryOf(parent.pages.map((other) => (other === former ? page : other))));
  return page;
}

const summaryOf = (pages: PageStatus[]) => ({
  pages,
  unsettledPages: pages.filter(({ staleAt }) => staleAt !== NEVER),
  pagesIndexed: pages.filter(({ searchable }) => searchable).length,
  pagesUnconfirmed: pages.filter(({ copy, state }) => copy && state !== 'current').length,
});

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
    entry,
    parent,
    copy,
    searchable: copy !== null && record.dirtyFlags.every(({ readSince }) => readSince),
    modifiedAt: copy?.stamp === stamp || copy?.origin === 'file' ? Math.max(stamp, copy.changedAt) : stamp,
    ...statusOf(copy ? stateOfCopy(copy, entry, parent, lastInFile) : 'unread', recheckAt, record, stamp),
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

import type { Failure } from '../../core/failure.ts';
import type { SectionFile } from '../../graph/drive/locate.ts';
import type { Container } from '../../model/directory.ts';
import type { Page, PageContent, Root, Section, Tree } from '../../model/model.ts';
import type { Moment } from '../status/timing.ts';
import type { Position } from '../storage/record-store.ts';
import type { Entry, Listing } from '../storage/records.ts';

/** The time, and the mirror's position, just before a request. A read stores nothing if its record has changed since. */
export type ReadStart = Moment & Position;

/** What is written to: a page in its section, a page known only by its id, or a section that is to get a new page. */
export interface WriteSubject {
  section?: Section | undefined;
  page?: Page | undefined;
  pageId?: string | undefined;
}

/** Pass `content` only if it was read after the write and shows it; without it the page stays dirty. */
export type WriteOutcome =
  | { outcome: 'unknown' | 'refused' | 'deleted' }
  | {
      outcome: 'created' | 'changed';
      page: Page;
      newTitle?: string | undefined;
      content?: PageContent | undefined;
    };

/** One page of a section file. */
export interface PageInFile extends Pick<Page, 'title' | 'level' | 'order' | 'createdDateTime'> {
  linkGuid: string;
  derivedId: string | undefined;
  revision: string;
  /** 0 if the file gives no time that can be true. */
  modifiedAt: number;
  /** Absent if the mirror has this revision already. */
  content?: PageContent | undefined;
}

export interface FileFacts {
  /** On a disk the file is the truth. Beside an account it is a copy, which may trail the API. */
  isOnDisk: boolean;
  version: string;
  /** Whether it may say which pages the section has. */
  isListing: boolean;
  /** It is known to hold every change up to this stamp of the section. */
  holdsUntil: number;
  /** The latest time of the pages read so far. */
  newestEdit: number;
}

interface Kinds {
  /** With `isResumable`, its unread containers are to be read level by level. */
  tree: { root: Root; tree: Tree; isResumable?: boolean };
  /** What lies directly in one unread container; undefined if that could not be read either. */
  'tree-level': { root: Root; parentId: string; level: Tree | undefined };
  'tree-failed': { root: Root; failure: Failure };
  /** With `cutShortBy`, these are only its first rows. */
  listing: { section: Section; listing: Listing; cutShortBy?: Failure };
  'listing-failed': { section: Section; failure: Failure };
  /** `stampsAreFresh`: the tree was just read, so stamps that did not move are evidence. `isSpare`: it was not due. */
  page: { section: Section; page: Entry; content: PageContent; stampsAreFresh?: boolean; isSpare?: boolean };
  'page-failed': { section: Section; page: Entry; failure: Failure };
  'files-located': { notebookId: string; bySection: Record<string, SectionFile> };
  /** Some pages of a section file. Unless they are its last, the run may end before the file does. */
  'file-pages': { section: Section; file: FileFacts; pages: PageInFile[]; isLast: boolean };
  /** The file has been read to its end. These are all of its pages, without content. */
  file: { section: Section; file: FileFacts; pages: PageInFile[]; problems: string[] };
  'file-failed': { section: Section; isOnDisk: boolean; failure: Failure };
  /** Without text, it could not be read. */
  attachment: { resourceId: string; text: string | null; isWorthRetrying: boolean };
  'container-created': { container: Container };
  /** `flaggedAt` is the position right after this write's flag was stored. */
  write: WriteOutcome & {
    flagId: string;
    subject: WriteSubject;
    isMirrored: boolean;
    flaggedAt?: Position | undefined;
  };
}

/** Everything that can enter the mirror, whether a sync, a tool call's read or one of our writes saw it. */
export type Observation<Kind extends keyof Kinds = keyof Kinds> = {
  [K in Kind]: { kind: K; start: ReadStart } & Kinds[K];
}[Kind];

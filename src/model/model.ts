import type { FileReading } from './file-reading.ts';

export const GUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';

/** Whose OneNote something is in. A Graph id means nothing without it. */
export type Root = 'me' | `site:${string}` | `group:${string}`;

/** A last-modified stamp in milliseconds; 0 if Graph gave none. */
export const stampOf = (item: { lastModifiedDateTime: string | null }): number =>
  Date.parse(item.lastModifiedDateTime ?? '') || 0;

export interface Address {
  root: Root;
  id: string;
}

interface Container extends Address {
  displayName: string;
  createdDateTime: string | null;
  lastModifiedDateTime: string | null;
}

export interface Notebook extends Container {
  isDefault: boolean | null;
  isShared: boolean | null;
  userRole: string | null;
  webUrl: string | null;
  clientUrl: string | null;
}

export interface SectionGroup extends Container {
  notebookId: string;
  /** Null directly under the notebook. */
  parentGroupId: string | null;
}

export interface Section extends SectionGroup {
  isDefault: boolean | null;
  webUrl: string | null;
  /** The `section-id` GUID of pasted links (lower case, no braces), which is not the Graph id. */
  linkGuid: string | null;
  /** For a section on a disk: differs when its file has changed. */
  fileVersion?: string | undefined;
}

/** A root's containers at every depth, flat. */
export interface Tree {
  notebooks: Notebook[];
  groups: SectionGroup[];
  sections: Section[];
  /** Notebooks and groups whose children could not all be read: what is missing under them may still exist. */
  unreadIds: string[];
  /** For notebooks on a disk: a sentence for each path that could not be read. */
  problems?: string[] | undefined;
}

export interface Page {
  id: string;
  title: string;
  level: number | null;
  order: number | null;
  webUrl: string | null;
  /** The `page-id` GUID of pasted links (lower case, no braces), which is not the Graph id. */
  linkGuid: string | null;
  createdDateTime: string | null;
  lastModifiedDateTime: string | null;
}

export interface PageWithParents extends Page {
  sectionId: string | null;
  sectionName: string | null;
  notebookId: string | null;
  notebookName: string | null;
}

export interface PageContent {
  /** With element ids. */
  html: string;
  /** Null when Graph sent no ink part; a typed page may still have one without strokes. */
  inkml: string | null;
  /** It was made from a section file, in Graph's dialect but without element ids. Hashes compare only within one origin. */
  origin?: 'file' | undefined;
  fromFile?: FileReading | undefined;
  /** If Graph gave one. A write may use only that of its own read. */
  eTag?: string | undefined;
}

export interface RecentNotebook {
  displayName: string | null;
  lastAccessedTime: string | null;
  sourceService: string | null;
  webUrl: string | null;
}

/** A copy that Graph is working on. Plain JSON, so it can be stored and resumed. */
export interface Operation extends Address {
  beta: boolean;
}

export interface OperationState {
  status: 'running' | 'completed' | 'failed';
  /** The new page, once completed. */
  pageId: string | null;
  /** The cause as a sentence, once failed. */
  error: string | null;
}

import type { PageContent } from '../model/model.ts';

/** Servers keep a section as a package; the desktop app keeps it as a revision store. */
export type Packaging = 'package' | 'revision-store';

export interface OpenSection {
  /** The `section-id` of links: lower case, no braces. */
  guid: string | null;
  packaging: Packaging;
  /** In order, each decoded when it is reached. The content of a page that `isKnown` is not decoded. */
  pages(isKnown?: (page: PageHead) => boolean): Generator<PageResult>;
}

export type PageResult =
  | ({ state: 'read' } & FilePage)
  | ({ state: 'skipped' } & PageHead)
  | ({ state: 'failed' } & FailedPage);

export interface PageHead {
  /** The `page-id` of links, unique in the section. */
  guid: string;
  /** The id of the page's object space, from which Graph makes its page ids. */
  space: { guid: string; n: number };
  /** While this stays the same, so does everything but `order`. */
  revisionId: string;
  /** From 0. */
  order: number;
  /** From 0. */
  level: number;
  createdDateTime: string | null;
}

export interface FilePage extends PageHead {
  title: string;
  lastModifiedDateTime: string | null;
  /** As Graph would send it, but without element ids. */
  content: PageContent;
  /** OneNote's own reading of the handwriting, in reading order. */
  recognisedWords: string[];
  /** The same words, a line of writing at a time. */
  recognisedLines: string[];
  resources: FileResource[];
  /** Sentences on what the page holds and `content` lacks. */
  warnings: string[];
}

export interface FileResource {
  /** `file-` and a hash of the bytes. */
  id: string;
  name: string | null;
  mimeType: string;
  /** A view of the section's bytes. Copy it before posting it to another thread, or they all go along. */
  bytes: Uint8Array;
  /** OneNote's reading of a picture. */
  text: string | null;
}

export interface FailedPage extends Pick<PageHead, 'space' | 'order'> {
  guid: string | null;
  title: string | null;
  /** A sentence. */
  cause: string;
}

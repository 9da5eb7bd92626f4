import type { PageIndex } from '../../search/page-index.ts';
import type { Freshness } from '../../mirror/freshness.ts';
import type { LocatedPage } from '../../model/places.ts';

export interface Coverage {
  complete: boolean;
  notebooksSearched: number;
  notebooksInAccount: number;
  inactiveNotebooks: number;
  sectionsSearched: number;
  sectionsFound: number;
  pagesIndexed: number;
  pagesKnown: number;
  pagesUnconfirmed: number;
  untranscribedInkPages: number;
}

/** What a question needs of the pages: a listing gives titles and dates, but the rest costs a request a page. */
export type Depth = 'listings' | 'contents';

/** The pages that a question across the account is answered from, and how far that can be trusted. */
export interface SearchScope {
  index: PageIndex;
  pages: ReadonlyMap<string, { modifiedAt: number; searchable: boolean }>;
  locate(pageId: string): LocatedPage;
  coverage: Coverage;
  freshness: Freshness;
}

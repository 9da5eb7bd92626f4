import type { PageIndex } from './page-index.ts';
import { PageSet } from './page-set.ts';
import type { PageTable } from './page-table.ts';
import type { Places } from './places.ts';
import type { Postings } from './postings.ts';
import type { Phrase } from './words.ts';

/** How much of a page a search may look at. With `listing` that is its title and its place, which are known before it is read. */
export type Reach = 'all' | 'listing' | 'title' | 'none';

export interface Scope {
  reach(pageId: string): Reach;
  /** Searches that share this have the same `reach`, so each page is asked about once for them all. */
  reachKey?: symbol | undefined;
  places: Places;
}

type Reaches = (Reach | undefined)[];
const latestReaches = new WeakMap<PageTable, { key: symbol; reaches: Reaches }>();

function reachesFor(pages: PageTable, key: symbol | undefined): Reaches {
  const latest = latestReaches.get(pages);
  if (latest && latest.key === key) return latest.reaches;
  const reaches: Reaches = Array(pages.size);
  if (key) latestReaches.set(pages, { key, reaches });
  return reaches;
}

/** The index as one search sees it. Pages go by their numbers here. */
export class Corpus {
  readonly index: PageIndex;
  readonly pages: PageTable;
  readonly places: Places;
  readonly #scope: Scope;
  readonly #reaches: Reaches;

  constructor(index: PageIndex, scope: Scope) {
    this.index = index;
    this.pages = index.words.currentPages();
    this.places = scope.places;
    this.#scope = scope;
    this.#reaches = reachesFor(this.pages, scope.reachKey);
  }

  reach(page: number): Reach {
    return (this.#reaches[page] ??= this.#scope.reach(this.pages.ids[page]!));
  }

  /** Whether the word at `position` may be looked at. */
  reaches(page: number, position: number): boolean {
    const reach = this.reach(page);
    return reach === 'all' || (reach !== 'none' && this.pages.fieldAt(page, position) === 'title');
  }

  reachesAny(postings: Postings): boolean {
    return postings.pages.some((page, index) => this.reaches(page, postings.firstAt(index)));
  }

  /** The pages that have one phrase of every group: in their title, and anywhere within reach. */
  pagesWithAll(groups: Phrase[][]): { inTitle: PageSet; anywhere: PageSet } {
    const [inTitle, anywhere] = [this.noPages(), this.noPages()];
    for (const page of this.index.words.pagesWithAll(groups, 'title')) {
      if (this.reach(page) === 'none') continue;
      inTitle.add(page);
      anywhere.add(page);
    }
    for (const page of this.index.words.pagesWithAll(groups, 'page'))
      if (this.reach(page) === 'all') anywhere.add(page);
    return { inTitle, anywhere };
  }

  /** The pages whose place has one of `phrases` in its names. */
  pagesPlacedIn(phrases: Phrase[]): Set<number> {
    const pages = this.places.sectionsWith(phrases).flatMap((id) => this.pages.bySection.get(id) ?? []);
    return new Set(pages.filter((page) => this.reach(page) === 'all' || this.reach(page) === 'listing'));
  }

  /** An empty set that can hold any of the pages. */
  noPages(): PageSet {
    return new PageSet(this.pages.size);
  }

  /** Those of `candidates` that are in the vocabulary or in the name of a place. */
  knownWords(candidates: string[]): string[] {
    return [
      ...this.index.words.knownWords(candidates),
      ...candidates.filter((word) => this.places.has(word)),
    ];
  }
}

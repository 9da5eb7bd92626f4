import { LRUCache } from 'lru-cache';
import type { PageIndex } from './page-index.ts';
import type { PageTable } from './page-table.ts';
import type { Postings } from './postings.ts';
import { holdsPhrase, spacedWordsOf, type Phrase } from './words.ts';

/** How much of a page a search may look at. With `listing` that is its title and its place, which are known before it is read. */
export type Reach = 'all' | 'listing' | 'title' | 'none';

export interface Scope {
  reach(pageId: string): Reach;
  /** The names of the notebook, groups and section of a page that is within reach. */
  placeOf(pageId: string): string;
}

interface Places {
  sections: { pages: number[]; words: string }[];
  /** Those of all sections, in one string: most words are in no name, and this tells so at once. */
  words: string;
}

const wordsOfPaths = new LRUCache<string, string>({ max: 10_000, memoMethod: (path) => spacedWordsOf(path) });

/** The index as one search sees it. Pages go by their numbers here. */
export class Corpus {
  readonly index: PageIndex;
  readonly pages: PageTable;
  readonly #scope: Scope;
  readonly #reaches: (Reach | undefined)[];
  #knownPlaces: Places | undefined;

  constructor(index: PageIndex, scope: Scope) {
    this.index = index;
    this.pages = index.words.currentPages();
    this.#scope = scope;
    this.#reaches = Array<Reach | undefined>(this.pages.size);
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
  pagesWithAll(groups: Phrase[][]): { inTitle: Set<number>; anywhere: Set<number> } {
    const inTitle = this.index.words
      .pagesWithAll(groups, 'title')
      .filter((page) => this.reach(page) !== 'none');
    const onPage = this.index.words.pagesWithAll(groups, 'page').filter((page) => this.reach(page) === 'all');
    return { inTitle: new Set(inTitle), anywhere: new Set([...inTitle, ...onPage]) };
  }

  /** The pages whose place has one of `phrases` in its names. */
  pagesPlacedIn(phrases: Phrase[]): Set<number> {
    const known = phrases.filter((phrase) => holdsPhrase(this.#places.words, phrase));
    const sections = this.#places.sections.filter(({ words }) =>
      known.some((phrase) => holdsPhrase(words, phrase)),
    );
    return new Set(sections.flatMap(({ pages }) => pages.filter((page) => this.#reachesPlace(page))));
  }

  /** The words in the names of places that hold `part`. */
  placeWordsWith(part: string): string[] {
    const { words } = this.#places;
    return words.includes(part) ? words.split(' ').filter((word) => word.includes(part)) : [];
  }

  /** Those of `candidates` that are in the vocabulary or in the name of a place. */
  knownWords(candidates: string[]): string[] {
    const placeWords = new Set(this.#places.words.split(' '));
    return [...this.index.words.knownWords(candidates), ...candidates.filter((word) => placeWords.has(word))];
  }

  get #places(): Places {
    if (this.#knownPlaces) return this.#knownPlaces;
    const sections = [...this.pages.bySection.values()].flatMap((pages) => {
      const page = pages.find((each) => this.#reachesPlace(each));
      return page === undefined
        ? []
        : { pages, words: wordsOfPaths.memo(this.#scope.placeOf(this.pages.ids[page]!)) };
    });
    return (this.#knownPlaces = { sections, words: sections.map(({ words }) => words).join('') });
  }

  #reachesPlace(page: number): boolean {
    const reach = this.reach(page);
    return reach === 'all' || reach === 'listing';
  }
}

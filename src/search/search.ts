import { exactConceptsOf, looseConceptsOf, type Concept } from './concepts.ts';
import { Corpus, type Scope } from './corpus.ts';
import { evidenceFor, type Evidence } from './evidence.ts';
import { exactReadingOf } from './exact.ts';
import type { PageIndex } from './page-index.ts';
import type { PageSet } from './page-set.ts';
import { parseQuery, phrasesOf, type Term } from './query.ts';
import { rank, rankOrder, type Ranking } from './ranking.ts';

export interface SearchRequest extends Scope {
  /** The query, then its alternatives. */
  phrasings: string[];
  /** Every word must occur as typed, and a minus means nothing. */
  exact: boolean;
  /** Whether a query with no word to look for finds every page within reach, or none. */
  listsAll: boolean;
}

export interface Hit {
  id: string;
  /** Orders hits before their scores do. */
  tier: Tier;
  score: number;
}

export interface SearchResult {
  /** In no order, and each made only when it is reached. */
  hits(): IteratorObject<Hit>;
  /** The best `count`, by tier, then score, then id. Most pages of an account can be hits, so this makes no others. */
  best(count: number): Hit[];
  total: number;
  /** How many have every word of one phrasing, in some form. */
  totalWhole: number;
  hasWords: boolean;
  /** The words that no page within reach has in any form. */
  absent: string[];
  /** The words that no page has either, with what was searched in their place. */
  mended: { typed: string; mendedTo: string[] }[];
  /** With `exact`, the words that had to be read loosely to find anything. */
  loosened: string[];
  evidenceFor(hit: Hit): Evidence;
}

const TIERS = { allInTitle: 0, allAsTyped: 1, other: 2 } as const;
type Tier = (typeof TIERS)[keyof typeof TIERS];

/** What a page's other phrasings add to the score of its best. */
const AGREEMENT = 0.4;

interface Phrasing extends Ranking {
  concepts: Concept[];
  loosened: string[];
  tierOf(page: number): Tier;
  wordCount: number;
}

/** The share of a phrasing's words that a page has. */
const shareOn = ({ wordCounts, wordCount }: Phrasing, page: number): number => wordCounts[page]! / wordCount;

/** Call it, and ask for evidence, inside one `index.snapshot`. */
export function search(index: PageIndex, request: SearchRequest): SearchResult {
  const corpus = new Corpus(index, request);
  const parsed = [...new Set(request.phrasings)].map(parseQuery);
  const isNegated = (term: Term): boolean => term.negated && !request.exact;
  const negated = parsed.flat().filter(isNegated).flatMap(phrasesOf);
  const excluded = negated.length > 0 ? corpus.pagesWithAll([negated]).anywhere : corpus.noPages();
  const phrasings = parsed
    .map((terms) => terms.filter((term) => !isNegated(term)))
    .filter((terms) => terms.length > 0)
    .map((terms) => searchPhrasing(corpus, terms, request.exact, (page) => !excluded.has(page)));

  const isListing = phrasings.length === 0 && request.listsAll;
  const found = isListing ? pagesWithinReach(corpus, excluded) : corpus.noPages();
  const whole = isListing ? found : corpus.noPages();
  for (const phrasing of phrasings) {
    phrasing.hits.forEach((page) => {
      found.add(page);
      if (shareOn(phrasing, page) === 1) whole.add(page);
    });
  }
  const { ids } = corpus.pages;
  const hitOn = (page: number): NumberedHit => ({
    page,
    id: ids[page]!,
    tier: tierOn(phrasings, page),
    score: scoreOn(phrasings, page),
  });
  const isBetter = rankOrder(
    corpus,
    (page) => tierOn(phrasings, page),
    (page) => scoreOn(phrasings, page),
  );

  const concepts = [
    ...new Map(
      phrasings.flatMap((phrasing) => phrasing.concepts).map((concept) => [concept.typed, concept]),
    ).values(),
  ];
  return {
    hits: () => found.toArray().values().map(hitOn),
    best: (count) => found.best(count, isBetter).map(hitOn),
    total: found.size,
    totalWhole: whole.size,
    hasWords: phrasings.length > 0,
    absent: concepts.flatMap(({ typed, isAbsent }) => (isAbsent && typed) || []),
    mended: concepts.flatMap(({ typed, mendedTo }) =>
      typed && mendedTo.length > 0 ? { typed, mendedTo } : [],
    ),
    loosened: phrasings.flatMap(({ loosened }) => loosened),
    evidenceFor(hit) {
      const { page } = hit as NumberedHit;
      const [best] = phrasings
        .filter(({ scores }) => scores[page]! > 0)
        .sort((a, b) => shareOn(b, page) - shareOn(a, page));
      return evidenceFor(corpus, page, best ?? { concepts: [], importances: [] });
    },
  };
}

function searchPhrasing(
  corpus: Corpus,
  typed: Term[],
  exact: boolean,
  isAllowed: (page: number) => boolean,
): Phrasing {
  const { terms, loosened } = exact ? exactReadingOf(corpus, typed) : { terms: typed, loosened: [] };
  const asTyped = corpus.pagesWithAll(terms.map(phrasesOf));
  const tierOf = (page: number): Tier => {
    if (asTyped.inTitle.has(page)) return TIERS.allInTitle;
    return asTyped.anywhere.has(page) ? TIERS.allAsTyped : TIERS.other;
  };

  const concepts = exact ? exactConceptsOf(corpus, terms) : looseConceptsOf(corpus, terms);
  const required = terms
    .filter(({ quoted }) => quoted)
    .map((term) => {
      const phrases = phrasesOf(term);
      const pages = corpus.pagesWithAll([phrases]).anywhere;
      for (const page of corpus.pagesPlacedIn(phrases)) pages.add(page);
      return pages;
    });
  const admits = (page: number): boolean =>
    isAllowed(page) && (exact ? asTyped.anywhere.has(page) : required.every((pages) => pages.has(page)));
  const ranking = rank(corpus, concepts, admits, tierOf);
  const wordCount = concepts.filter((concept) => concept.typed !== null).length;
  return { ...ranking, concepts, loosened, tierOf, wordCount };
}

type NumberedHit = Hit & { page: number };

function tierOn(phrasings: Phrasing[], page: number): Tier {
  let tier: Tier = TIERS.other;
  for (const phrasing of phrasings)
    if (phrasing.hits.has(page)) tier = Math.min(tier, phrasing.tierOf(page)) as Tier;
  return tier;
}

function scoreOn(phrasings: Phrasing[], page: number): number {
  let score = 0;
  for (const { scores } of phrasings)
    score = Math.max(score, scores[page]!) + AGREEMENT * Math.min(score, scores[page]!);
  return score;
}

function pagesWithinReach(corpus: Corpus, excluded: PageSet): PageSet {
  const pages = corpus.noPages();
  corpus.pages.ids.forEach((_, page) => {
    if (!excluded.has(page) && corpus.reach(page) !== 'none') pages.add(page);
  });
  return pages;
}

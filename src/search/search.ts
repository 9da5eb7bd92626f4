import { exactConceptsOf, looseConceptsOf, type Concept } from './concepts.ts';
import { Corpus, type Scope } from './corpus.ts';
import { evidenceFor, type Evidence } from './evidence.ts';
import { exactReadingOf } from './exact.ts';
import type { PageIndex } from './page-index.ts';
import { parseQuery, phrasesOf, type Term } from './query.ts';
import { rank, type Ranking } from './ranking.ts';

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
  /** It has every word of one phrasing, in some form. */
  isWhole: boolean;
}

export interface SearchResult {
  /** In no order. Most pages of an account can be hits, so they are made one at a time. */
  hits: () => Generator<Hit>;
  total: number;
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
  /** The share of the phrasing's words that a page has. */
  shareOn(page: number): number;
}

/** Call it, and ask for evidence, inside one `index.snapshot`. */
export function search(index: PageIndex, request: SearchRequest): SearchResult {
  const corpus = new Corpus(index, request);
  const parsed = [...new Set(request.phrasings)].map(parseQuery);
  const isNegated = (term: Term): boolean => term.negated && !request.exact;
  const negated = parsed.flat().filter(isNegated).flatMap(phrasesOf);
  const excluded = negated.length > 0 ? corpus.pagesWithAll([negated]).anywhere : new Set();
  const phrasings = parsed
    .map((terms) => terms.filter((term) => !isNegated(term)))
    .filter((terms) => terms.length > 0)
    .map((terms) => searchPhrasing(corpus, terms, request.exact, (page) => !excluded.has(page)));

  const isListing = phrasings.length === 0 && request.listsAll;
  function* hits(): Generator<NumberedHit> {
    for (let page = 0; page < corpus.pages.size; page++) {
      const hit = isListing ? !excluded.has(page) && listed(corpus, page) : fused(corpus, phrasings, page);
      if (hit) yield hit;
    }
  }
  let [total, totalWhole] = [0, 0];
  for (const { isWhole } of hits()) {
    total++;
    if (isWhole) totalWhole++;
  }

  const concepts = [
    ...new Map(
      phrasings.flatMap((phrasing) => phrasing.concepts).map((concept) => [concept.typed, concept]),
    ).values(),
  ];
  return {
    hits,
    total,
    totalWhole,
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
        .sort((a, b) => b.shareOn(page) - a.shareOn(page));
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
      return corpus.pagesWithAll([phrases]).anywhere.union(corpus.pagesPlacedIn(phrases));
    });
  const admits = (page: number): boolean =>
    isAllowed(page) && (exact ? asTyped.anywhere.has(page) : required.every((pages) => pages.has(page)));
  const ranking = rank(corpus, concepts, admits, tierOf);
  const wordCount = concepts.filter((concept) => concept.typed !== null).length;
  return { ...ranking, concepts, loosened, tierOf, shareOn: (page) => ranking.wordCounts[page]! / wordCount };
}

type NumberedHit = Hit & { page: number };

function fused(corpus: Corpus, phrasings: Phrasing[], page: number): NumberedHit | undefined {
  let hit: NumberedHit | undefined;
  for (const phrasing of phrasings) {
    const score = phrasing.scores[page]!;
    if (!score) continue;
    const tier = phrasing.tierOf(page);
    hit ??= { page, id: corpus.pages.ids[page]!, tier, score: 0, isWhole: false };
    hit.tier = Math.min(hit.tier, tier) as Tier;
    hit.score = Math.max(hit.score, score) + AGREEMENT * Math.min(hit.score, score);
    hit.isWhole ||= phrasing.shareOn(page) === 1;
  }
  return hit;
}

function listed(corpus: Corpus, page: number): NumberedHit | undefined {
  const id = corpus.pages.ids[page];
  if (id === undefined || corpus.reach(page) === 'none') return undefined;
  return { page, id, tier: TIERS.other, score: 0, isWhole: true };
}

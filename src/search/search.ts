import { FIELDS, type Field, type PageIndex } from './page-index.ts';
import { matchExpression, parseQuery, type Term } from './query.ts';
import { bestPassage, snippetAt } from './snippet.ts';
import { oneGapAway, oneTypoAway } from './typos.ts';
import { dictionaryWordsOf } from './words.ts';

/** How much of a page a search may look at. */
export type Reach = (pageId: string) => 'all' | 'title' | 'none';

export interface Hits {
  pageIds: string[];
  terms: Term[];
  /** The words that had to be read loosely to find anything. */
  loosened: string[];
  /** If nothing was found, the terms that are on no page even by themselves. */
  absent: string[];
}

/**
 * Finds the words as typed; failing that as prefixes, then with one typo each, then with a run that has no spaces
 * cut into its words. Quoted phrases stay exact.
 */
export function search(index: PageIndex, query: string, reach: Reach): Hits {
  const typed = parseQuery(query);
  const find = (terms: Term[]): string[] => rank(index, terms, reach);
  const exact = typed.length > 0 ? find(typed) : [];
  if (exact.length > 0 || typed.length === 0)
    return { pageIds: exact, terms: typed, loosened: [], absent: [] };

  const asPrefix = (term: Term): Term => ({ ...term, prefix: true });
  const asTypo = (term: Term): Term => ({
    ...asPrefix(term),
    respellings: [...term.respellings, ...typosMended(index, term)],
  });
  const inParts = (term: Term): Term[] => dictionaryWordsOf(term.typed).flatMap(parseQuery);

  // A word that is on no page is the likelier mistake, so the others stay exact for as long as possible.
  const bare = typed.filter((term) => !term.quoted);
  const absent = typed.filter((term) => !occurs(index, term, reach));
  const unknown = absent.filter((term) => !term.quoted);
  for (const suspects of unknown.length > 0 && unknown.length < bare.length ? [unknown, bare] : [bare]) {
    for (const loosen of [asPrefix, asTypo, inParts]) {
      const terms = typed.flatMap((term) => (suspects.includes(term) ? loosen(term) : term));
      const pageIds = find(terms);
      if (pageIds.length > 0)
        return { pageIds, terms, loosened: suspects.map((term) => term.typed), absent: [] };
    }
  }
  return { pageIds: [], terms: typed, loosened: [], absent: absent.map((term) => term.typed) };
}

/** A hyphen too many or too few is one typo too ("wi-fi", "wifi"), and so is a possessive. */
function typosMended(index: PageIndex, { words }: Term): string[][] {
  const known = (candidates: string[]): string[][] => index.knownWords(candidates).map((word) => [word]);
  const [first = '', second] = words;
  if (second === undefined) return [...known(oneTypoAway(first)), ...oneGapAway(first)];
  if (words.length > 2 || /\d/.test(first + second)) return [];
  return known(second === 's' ? [first + second, first] : [first + second]);
}

const inTitle = (expression: string): string => `title : (${expression})`;

function occurs(index: PageIndex, term: Term, reach: Reach): boolean {
  const expression = matchExpression([term]);
  return (
    index.some(expression, (id) => reach(id) === 'all') ||
    index.some(inTitle(expression), (id) => reach(id) !== 'none')
  );
}

/** A page with every term in its title comes before any other, however often that one repeats them. */
function rank(index: PageIndex, terms: Term[], reach: Reach): string[] {
  const expression = matchExpression(terms);
  const byTitle = index.rank(inTitle(expression)).filter((id) => reach(id) !== 'none');
  const anywhere = index.rank(expression).filter((id) => reach(id) === 'all');
  return [...new Set([...byTitle, ...anywhere])];
}

export interface Evidence {
  snippet: string;
  matchedIn: Field[];
}

/** Where a hit matched, and the passage that shows it best. A match in the title alone shows how the page begins. */
export function evidenceFor(index: PageIndex, pageId: string, terms: Term[], reach: Reach): Evidence {
  const texts = index.textsOf(pageId);
  if (!texts) return { snippet: '', matchedIn: [] };
  const wholePage = reach(pageId) === 'all';

  const matches = (wholePage ? FIELDS : (['title'] as const)).flatMap((field) => {
    const passage = bestPassage(texts[field], terms);
    return passage ? [{ field, ...passage }] : [];
  });
  const [best] = matches
    .filter(({ field }) => field !== 'title' && field !== 'tags')
    .toSorted((a, b) => b.terms - a.terms);
  const opening = (wholePage && texts.text) || texts.title;
  return {
    snippet: best ? snippetAt(texts[best.field], best.start) : snippetAt(opening, 0),
    matchedIn: matches.map(({ field }) => field),
  };
}

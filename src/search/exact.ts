import type { Corpus } from './corpus.ts';
import { inDictionaryWords, phrasesOf, type Term } from './query.ts';
import { typosMended } from './typos.ts';

export interface ExactReading {
  terms: Term[];
  /** The words that had to be read loosely to find anything. */
  loosened: string[];
}

/**
 * The first reading of `typed` for which a page has every term: as typed; failing that as prefixes, then with one typo
 * each, then with a run that has no spaces cut into its words. Quoted phrases stay as they are.
 */
export function exactReadingOf(corpus: Corpus, typed: Term[]): ExactReading {
  const isFound = (terms: Term[]): boolean =>
    terms.length > 0 && corpus.pagesWithAll(terms.map(phrasesOf)).anywhere.size > 0;
  if (isFound(typed)) return { terms: typed, loosened: [] };

  const asPrefix = (term: Term): Term => ({ ...term, prefix: true });
  const asTypo = (term: Term): Term => ({
    ...asPrefix(term),
    respellings: [
      ...term.respellings,
      ...typosMended(term.words, (words) => corpus.index.words.knownWords(words)),
    ],
  });

  // A word that is on no page is the likelier mistake, so the others stay exact for as long as possible.
  const bare = typed.filter((term) => !term.quoted);
  const unknown = bare.filter((term) => !isFound([term]));
  for (const suspects of unknown.length > 0 && unknown.length < bare.length ? [unknown, bare] : [bare]) {
    for (const loosen of [asPrefix, asTypo, inDictionaryWords]) {
      const terms = typed.flatMap((term) => (suspects.includes(term) ? loosen(term) : term));
      if (isFound(terms)) return { terms, loosened: suspects.map((term) => term.typed) };
    }
  }
  return { terms: typed, loosened: [] };
}

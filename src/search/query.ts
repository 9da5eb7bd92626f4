import { dictionaryWordsOf, wordsOf, type Phrase } from './words.ts';

/** A word of a query, or a phrase: quoted, or bound by punctuation as an address is. */
export interface Term extends Phrase {
  /** As the caller wrote it, for naming it in a result. */
  typed: string;
  quoted: boolean;
  /** It was written after a minus. */
  negated: boolean;
  /** Other runs of words that count as the term itself. */
  respellings: string[][];
}

/** A quoted phrase, or a run that ends at a space or at what parts a list. The comma of 1,000 parts nothing. */
const TERM =
  /((?<!\S)-(?=[\p{L}"“„«「]|\d+\p{L}|\d{4}(?!\S)))?(?:["“„«「]([^"“”»」]*)["“”»」]?|((?:[^\s"“„«「,;，；、。]|(?<=\d),(?=\d))+))/gu;
const OUTER_PUNCTUATION = /^[\p{Ps}\p{Cf}¿¡<'‘]+|[\p{Pe}\p{Cf}.:!?？！؟।>'’]+$/gu;

const THOUSANDS_SEPARATOR = /(?<=\d)[,.'’](?=\d{3}\b)/g;
const BEFORE_THOUSANDS = /(?<=^\p{Sc}?[1-9]\d{0,11})(?=(?:\d{3}){1,4}(?:[.,]\d\d?)?\p{Sc}?$)/gu;

/** Nothing in a query is syntax but quotes, a leading minus and a closing `*`, so every text is a valid query. */
export function parseQuery(query: string): Term[] {
  return [...query.matchAll(TERM)]
    .map(([, minus, phrase, run = '']) => {
      const bare = run.replace(OUTER_PUNCTUATION, '');
      return {
        typed: phrase ?? bare,
        words: wordsOf(phrase ?? bare),
        quoted: phrase !== undefined,
        negated: minus !== undefined,
        prefix: bare.endsWith('*'),
        respellings: regroupingsOf(bare),
      };
    })
    .filter((term) => term.words.length > 0);
}

/** "1250" is also "1,250", and the other way round. Any separator will do, because it only parts two words. */
function regroupingsOf(typed: string): string[][] {
  const spellings = [typed.replace(THOUSANDS_SEPARATOR, ''), typed.replace(BEFORE_THOUSANDS, ' ')];
  return spellings.filter((spelling) => spelling !== typed).map(wordsOf);
}

/** The phrases of which any one is the term as typed. */
export const phrasesOf = (term: Term): Phrase[] => [term, ...term.respellings.map((words) => ({ words }))];

/** A run in a script without spaces as its words. A quoted phrase, a prefix and any other term stay whole. */
export function inDictionaryWords(term: Term): Term[] {
  const parts = term.quoted || term.prefix ? [] : dictionaryWordsOf(term.typed);
  // The dictionary may also cut inside a word of another script, which the index holds whole.
  const isCutBetweenWords = parts.flatMap(wordsOf).join(' ') === term.words.join(' ');
  return parts.length > 1 && isCutBetweenWords ? parts.flatMap(parseQuery) : [term];
}

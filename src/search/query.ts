import { wordsOf } from './words.ts';

/** Words that must follow one another on a page. Every term of a query must be found. */
export interface Term {
  typed: string;
  words: string[];
  quoted: boolean;
  /** The last word may be the start of a longer one. */
  prefix: boolean;
  /** Other runs of words that may have been meant. Any will do instead. */
  respellings: string[][];
}

/** A quoted phrase, or a run that ends at a space or at what parts a list. The comma of 1,000 parts nothing. */
const TERM = /["“„«「]([^"“”»」]*)["“”»」]?|((?:[^\s"“„«「,;，；、。]|(?<=\d),(?=\d))+)/g;

const THOUSANDS_SEPARATOR = /(?<=\d)[,.'’](?=\d{3}\b)/g;
const BEFORE_THOUSANDS = /(?<=^\p{Sc}?[1-9]\d{0,11})(?=(?:\d{3}){1,4}(?:[.,]\d\d?)?\p{Sc}?$)/gu;

/** Nothing in a query is syntax but quotes and a closing `*`, so every text is a valid query. */
export function parseQuery(query: string): Term[] {
  return [...query.matchAll(TERM)]
    .map(([, phrase, bare = '']) => ({
      typed: phrase ?? bare,
      words: wordsOf(phrase ?? bare),
      quoted: phrase !== undefined,
      prefix: bare.endsWith('*'),
      respellings: regroupingsOf(bare),
    }))
    .filter((term) => term.words.length > 0);
}

/** "1250" is also "1,250", and the other way round. Any separator will do, because it only parts two words. */
function regroupingsOf(typed: string): string[][] {
  const spellings = [typed.replace(THOUSANDS_SEPARATOR, ''), typed.replace(BEFORE_THOUSANDS, ' ')];
  return spellings.filter((spelling) => spelling !== typed).map(wordsOf);
}

/** Words hold no quote, so quoting them is enough to keep them text. */
const phraseOf = (words: string[]): string => `"${words.join(' ')}"`;

/** The FTS5 expression. */
export function matchExpression(terms: Term[]): string {
  return terms
    .map(({ words, prefix, respellings }) => {
      const typed = phraseOf(words) + (prefix ? '*' : '');
      return `(${[typed, ...respellings.map(phraseOf)].join(' OR ')})`;
    })
    .join(' AND ');
}

/** Whether `term` occurs at the end of `words`. */
export function endsWithTerm(words: string[], term: Term): boolean {
  return (
    endsWith(words, term.words, term.prefix) || term.respellings.some((run) => endsWith(words, run, false))
  );
}

function endsWith(words: string[], run: string[], prefix: boolean): boolean {
  const start = words.length - run.length;
  return run.every((word, index) => {
    const found = words[start + index];
    return prefix && index === run.length - 1 ? found?.startsWith(word) : found === word;
  });
}

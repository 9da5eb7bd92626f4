import { wordsOf } from './words.ts';

/** Words that must follow one another on a page. Every term of a query must be found. */
export interface Term {
  typed: string;
  words: string[];
  quoted: boolean;
  /** The last word may be the start of a longer one. */
  prefix: boolean;
  /** What may have been meant: words, or pairs of them with a space between. Any will do instead. */
  respellings: string[];
}

/** A quoted phrase, or a run that ends at a space or at what parts a list. The comma of 1,000 parts nothing. */
const TERM = /["“„«「]([^"“”»」]*)["“”»」]?|((?:[^\s"“„«「,;，；、。]|(?<=\d),(?=\d))+)/g;

/** Nothing in a query is syntax but quotes and a closing `*`, so every text is a valid query. */
export function parseQuery(query: string): Term[] {
  return [...query.matchAll(TERM)]
    .map(([, phrase, bare = '']) => ({
      typed: phrase ?? bare,
      words: wordsOf(phrase ?? bare),
      quoted: phrase !== undefined,
      prefix: bare.endsWith('*'),
      respellings: [],
    }))
    .filter((term) => term.words.length > 0);
}

/** The FTS5 expression. Words hold no quote, so quoting them is enough to keep them text. */
export function matchExpression(terms: Term[]): string {
  return terms
    .map(({ words, prefix, respellings }) => {
      const typed = `"${words.join(' ')}"${prefix ? '*' : ''}`;
      return `(${[typed, ...respellings.map((word) => `"${word}"`)].join(' OR ')})`;
    })
    .join(' AND ');
}

/** Whether `term` occurs at the end of `words`. */
export function endsWithTerm(words: string[], term: Term): boolean {
  const start = words.length - term.words.length;
  const isRespelt = (length: number): boolean => term.respellings.includes(words.slice(-length).join(' '));
  if (term.respellings.length > 0 && (isRespelt(1) || isRespelt(2))) return true;
  return term.words.every((word, index) => {
    const found = words[start + index];
    return term.prefix && index === term.words.length - 1 ? found?.startsWith(word) : found === word;
  });
}

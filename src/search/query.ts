import { wordsOf } from './words.ts';

/** Words that must follow one another on a page. Every term of a query must be found. */
export interface Term {
  typed: string;
  words: string[];
  quoted: boolean;
  /** The last word may be the start of a longer one. */
  prefix: boolean;
  /** Indexed words one typo away, any of which will do instead. */
  respellings: string[];
}

const TERM = /["“„«「]([^"“”»」]*)["“”»」]?|([^\s"“„«「]+)/g;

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
  if (term.respellings.includes(words.at(-1) ?? '')) return true;
  return term.words.every((word, index) => {
    const found = words[start + index];
    return term.prefix && index === term.words.length - 1 ? found?.startsWith(word) : found === word;
  });
}

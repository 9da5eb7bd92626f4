import { Failure } from '../core/failure.ts';

const operator = /^(AND|OR|NOT|NEAR|ONEAR|XRANK|ALL|ANY|NONE|WORDS)$/;
const plainWord = /^[\p{L}\p{M}\p{N}]+\*?$/u;

/** Search ignores punctuation inside a phrase, so a quote can become a space at no loss. */
export const kqlPhrase = (text: string): string => `"${text.replaceAll('"', ' ').trim()}"`;

/**
 * A query that every word and quoted phrase of `text` must match. Whatever KQL would read as an operator or a
 * property is quoted; plain words stay bare, so that they match their other inflections too.
 */
export function kqlWords(text: string): string {
  const terms = (text.replaceAll(/[“”„]/g, '"').match(/"[^"]*"|[^\s"]+/g) ?? [])
    .filter((term) => /[\p{L}\p{N}]/u.test(term))
    .map((term) => (plainWord.test(term) && !operator.test(term) ? term : kqlPhrase(term)));
  if (terms.length === 0) {
    throw new Failure(
      'bad_input',
      'The query has no letter or digit, and search ignores punctuation.',
      'Give at least one word. To see files without searching, use sharepoint__list_recent_files.',
    );
  }
  return terms.join(' ');
}

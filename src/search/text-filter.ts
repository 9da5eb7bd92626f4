import { WordForms } from './forms.ts';
import { inDictionaryWords, parseQuery, phrasesOf, type Term } from './query.ts';
import { withoutStopWords } from './stop-words.ts';
import { spacedPhrase, spacedWordsOf } from './words.ts';

/** A test for a short text, such as a to-do: it has every word of `query` in some form, and none that follows a minus. */
export function textFilter(query: string): (text: string) => boolean {
  const { wanted = [], unwanted = [] } = Object.groupBy(parseQuery(query), ({ negated }) =>
    negated ? 'unwanted' : 'wanted',
  );
  const tests = withoutStopWords(wanted.flatMap(inDictionaryWords)).map(inSomeForm);
  return (text) => {
    const words = spacedWordsOf(text);
    return tests.every((isIn) => isIn(words)) && !unwanted.some((term) => isTypedIn(words, term));
  };
}

const isTypedIn = (words: string, term: Term): boolean =>
  phrasesOf(term).some((phrase) => words.includes(spacedPhrase(phrase)));

function inSomeForm(term: Term): (words: string) => boolean {
  const [word = '', ...others] =
    /['’]s$/.test(term.typed) && !term.quoted ? term.words.slice(0, -1) : term.words;
  if (term.quoted || others.length > 0 || /\d/.test(word)) return (words) => isTypedIn(words, term);
  const forms = new WordForms(word);
  const isForm = (other: string): boolean =>
    other === word || (forms.relationTo(other) ?? 'similar') !== 'similar';
  return (words) =>
    isTypedIn(words, term) ||
    (forms.keys.some(({ part }) => words.includes(part)) && words.split(' ').some(isForm));
}

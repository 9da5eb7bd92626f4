import type { Corpus } from './corpus.ts';
import { WordForms, type Relation } from './forms.ts';
import type { Postings } from './postings.ts';
import { inDictionaryWords, phrasesOf, type Term } from './query.ts';
import { isQuestionWord, withoutStopWords } from './stop-words.ts';
import { typosMended } from './typos.ts';
import { isUnspaced, textOf, type Phrase } from './words.ts';

/** One way in which a concept can stand on a page. */
interface Spelling {
  phrase: Phrase;
  postings: Postings;
  /** What an occurrence counts for, where one as typed counts for 1. */
  weight: number;
  /** Whether a page with this spelling has the word, and not merely one like it. */
  isWord: boolean;
}

/** All the spellings of one word of a query. They are scored as one word, or a rare form would outweigh the usual one. */
export interface Concept {
  /** The word as typed. Null for a fragment of a word, which only adds to the score. */
  typed: string | null;
  weight: number;
  spellings: Spelling[];
  /** The pages that have it in the name of their section, a group or their notebook. */
  placed: Set<number>;
  /** No page within reach has it in any form. */
  isAbsent: boolean;
  /** A page that has any of its spellings is a hit, because no page has the word itself. */
  standsIn: boolean;
  /** What was searched in place of a word that seems mistyped. */
  mendedTo: string[];
}

type Candidate = Omit<Spelling, 'postings'>;

/** What an occurrence of a related word counts for. */
const RELATIONS: Record<Relation, number> = { form: 0.6, compound: 0.35, similar: 0.35 };
// What a concept counts for, where an ordinary word counts for 1.
const QUESTION_WORD = 0.15;
const FRAGMENT = 0.6;
const SINGLE_IDEOGRAPH = 0.4;

const SHORTEST_PREFIX = 3;
const IDEOGRAPH = /^\p{sc=Han}$/u;
const HYPHENATED = /^[\p{L}\p{M}]+(?:[-‐–/][\p{L}\p{M}]+)+$/u;
const HANGUL = /^\p{sc=Hangul}/u;

/** Only the terms themselves. */
export const exactConceptsOf = (corpus: Corpus, terms: Term[]): Concept[] =>
  terms.map((term) => ({ ...conceptOf(corpus, term.typed, asTyped(term)), placed: new Set() }));

/** The words that matter in `terms` with their forms, then the fragments of those that are made of several. */
export function looseConceptsOf(corpus: Corpus, terms: Term[]): Concept[] {
  const isFixed = (term: Term): boolean => term.quoted || !!term.prefix;
  const words = unique(withoutStopWords(terms.flatMap(inDictionaryWords)));
  const concepts = words.map((term) => ({
    ...(isFixed(term) ? conceptOf(corpus, term.typed, asTyped(term)) : wordConcept(corpus, term)),
    weight: isQuestionWord(term) ? QUESTION_WORD : 1,
  }));
  const fragments = terms
    .filter((term) => !isFixed(term))
    .flatMap((term) => {
      const standsIn = concepts.some(({ typed, isAbsent }) => isAbsent && term.typed.includes(typed ?? ''));
      return fragmentsOf(term).map((fragment) => ({ ...fragment, standsIn }));
    });
  return [...concepts, ...unique(fragments).map((fragment) => fragmentConcept(corpus, fragment))];
}

const unique = <T extends Phrase>(phrases: T[]): T[] => [
  ...new Map(phrases.map((phrase) => [textOf(phrase), phrase])).values(),
];

const asTyped = (term: Term): Candidate[] =>
  phrasesOf(term).map((phrase) => ({ phrase, weight: 1, isWord: true }));
const asForm = (words: string[]): Candidate => ({ phrase: { words }, weight: RELATIONS.form, isWord: true });

function conceptOf(corpus: Corpus, typed: string | null, candidates: Candidate[]): Concept {
  const spellings = candidates
    .map((candidate) => ({ ...candidate, postings: corpus.index.words.postingsOf(candidate.phrase) }))
    .filter(({ postings }) => postings.count > 0);
  const placed = corpus.pagesPlacedIn(candidates.filter(({ isWord }) => isWord).map(({ phrase }) => phrase));
  const isAbsent =
    placed.size === 0 && !spellings.some(({ isWord, postings }) => isWord && corpus.reachesAny(postings));
  return { typed, weight: 1, spellings, placed, isAbsent, standsIn: isAbsent, mendedTo: [] };
}

function fragmentConcept(corpus: Corpus, fragment: Term & { standsIn: boolean }): Concept {
  const candidates = [...asTyped(fragment), ...formsOf(corpus, fragment)].map((each) => ({
    ...each,
    isWord: false,
  }));
  const weight = IDEOGRAPH.test(fragment.typed) ? SINGLE_IDEOGRAPH : FRAGMENT;
  return { ...conceptOf(corpus, null, candidates), weight, standsIn: fragment.standsIn };
}

/** A word is taken for a typo, or for the start of another, only if no page has it in any form. */
function wordConcept(corpus: Corpus, term: Term): Concept {
  const candidates = [...asTyped(term), ...formsOf(corpus, term)];
  const concept = conceptOf(corpus, term.typed, candidates);
  if (!concept.isAbsent) return concept;

  const mended = unique([
    ...typosMended(term.words, (words) => corpus.knownWords(words)).map((words) => ({ words })),
    ...(canBeUnfinished(term) ? [{ words: term.words, prefix: true }] : []),
  ])
    .map((phrase) => ({ phrase, weight: RELATIONS.form, isWord: true }))
    .filter((candidate) => !conceptOf(corpus, null, [candidate]).isAbsent);
  return {
    ...conceptOf(corpus, term.typed, [...candidates, ...mended]),
    mendedTo: mended.map(({ phrase }) => textOf(phrase)),
  };
}

/** The start of a longer number is another number. */
const canBeUnfinished = ({ words }: Term): boolean =>
  words.join('').length >= SHORTEST_PREFIX && /\p{L}/u.test(words.at(-1)!);

function formsOf(corpus: Corpus, { typed, words }: Term): Candidate[] {
  // Korean joins particles of one or two syllables to a word.
  if (words.every((word) => HANGUL.test(word)))
    return [1, 2].filter((cut) => words.length - cut >= 2).map((cut) => asForm(words.slice(0, -cut)));
  if (words.some((word) => isUnspaced(word) || /\d/.test(word))) return [];
  if (words.length === 1) return relatedTo(corpus, words[0]!);
  if (words.length > 2) return [];

  // "Anna's" and "l'école" are forms of their longer part, and "wi-fi" of "wifi".
  const [first = '', second = ''] = words;
  const word = /['’]/.test(typed)
    ? second.length > first.length && first.length < 5 && second !== 's'
      ? second
      : first
    : first + second;
  return [asForm([word]), ...relatedTo(corpus, word)];
}

function relatedTo(corpus: Corpus, word: string): Candidate[] {
  if (word.length < 3) return [];
  const forms = new WordForms(word);
  const candidates = forms.keys.flatMap(({ part, where }) => [
    ...(where === 'start'
      ? corpus.index.words.wordsStartingWith(part)
      : corpus.index.words.wordsContaining(part)),
    ...corpus.places.wordsContaining(part),
  ]);
  return [...new Set(candidates)].flatMap((other) => {
    const relation = forms.relationTo(other);
    return relation
      ? { phrase: { words: [other] }, weight: RELATIONS[relation], isWord: relation !== 'similar' }
      : [];
  });
}

/** In a script without spaces, each two neighbouring characters and each ideograph. Elsewhere, the words that hyphens join. */
function fragmentsOf(term: Term): Term[] {
  const { typed, words } = term;
  const fragment = (...part: string[]): Term => ({
    ...term,
    typed: part.join(''),
    words: part,
    respellings: [],
  });
  if (words.length === 1) return [];
  if (HYPHENATED.test(typed) && !words.some(isUnspaced))
    return withoutStopWords(words.map((word) => fragment(word)));
  const pairs = words.slice(1).map((word, index) => fragment(words[index]!, word));
  return [
    ...pairs.filter((pair) => pair.words.every(isUnspaced)),
    ...words.filter((word) => IDEOGRAPH.test(word)).map((word) => fragment(word)),
  ];
}

import type { Concept } from './concepts.ts';
import type { Corpus } from './corpus.ts';
import { WEIGHTS } from './fields.ts';
import type { PageSet } from './page-set.ts';
import type { PageTable } from './page-table.ts';
import { densestPassage, occurrencesOn, type Occurrence } from './passages.ts';

/** BM25's k1: the frequency at which a word has earned half of what it can. */
const SATURATION = 1.5;
/** What the spelling that was typed adds, by its own rarity, to the score of all forms together. */
const AS_TYPED = 0.5;
/** What a word in the name of a page's place counts for, in occurrences. */
const PLACE = 2;

/** So many of the best pages have their words' positions looked at. That only adds to a score, so no page is cut. */
const RESCORED = 60;
const PASSAGES = [
  { words: 120, weight: 0.7 },
  { words: 25, weight: 0.2 },
];
const NEARNESS = { words: 4, weight: 1.5, reversed: 0.3 };

export interface Ranking {
  hits: PageSet;
  /** By page; 0 if it is no hit. They are relative to all that the query asks for, so two phrasings can be compared. */
  scores: Float32Array;
  /** By page, how many of the query's words it has in some form. */
  wordCounts: Uint16Array;
  /** By concept, how much it says about a page. */
  importances: number[];
}

const saturated = (frequency: number, half: number): number => frequency / (frequency + half);

/** BM25F over each word's forms, then a bonus for the best passage and for words that stand together. */
export function rank(
  corpus: Corpus,
  concepts: Concept[],
  admits: (page: number) => boolean,
  tierOf: (page: number) => number,
): Ranking {
  const sums = new Bm25(corpus);
  const importances = concepts.map((concept) => sums.add(concept));
  const { scores, wordCounts } = sums;
  const standIns = standInsFor(corpus, concepts);
  const hits = corpus.noPages();
  for (let page = 0; page < scores.length; page++) {
    if (scores[page] === 0) continue;
    if ((wordCounts[page]! > 0 || standIns.has(page)) && admits(page)) hits.add(page);
    else scores[page] = 0;
  }

  const total = importances.reduce((sum, importance) => sum + importance, 0);
  const isBetter = rankOrder(corpus, tierOf, (page) => scores[page]!);
  for (const page of hits.best(RESCORED, isBetter)) {
    const occurrences = occurrencesOn(corpus, page, concepts);
    for (const { words, weight } of PASSAGES) {
      scores[page]! +=
        weight *
        densestPassage(
          occurrences,
          words,
          (concept, frequency) => importances[concept]! * saturated(frequency, 1.2),
        ).score;
    }
    scores[page]! += NEARNESS.weight * nearness(occurrences, importances);
  }
  hits.forEach((page) => (scores[page]! /= total));
  return { hits, scores, wordCounts, importances };
}

/** Whether one page goes before another: by tier, then score, then id. */
export function rankOrder(
  { pages: { ids } }: Corpus,
  tierOf: (page: number) => number,
  scoreOf: (page: number) => number,
): (page: number, other: number) => boolean {
  return (page, other) => {
    const lead = tierOf(other) - tierOf(page) || scoreOf(page) - scoreOf(other);
    return lead === 0 ? ids[page]! < ids[other]! : lead > 0;
  };
}

/** The pages that have a part or a likeness of a word that no page has. Otherwise that alone makes no hit. */
function standInsFor(corpus: Corpus, concepts: Concept[]): PageSet {
  const pages = corpus.noPages();
  for (const { spellings } of concepts.filter(({ standsIn }) => standsIn)) {
    for (const { postings } of spellings) for (const page of postings.pages) pages.add(page);
  }
  return pages;
}

/** By page, for the concept that is being added. */
const countsFor = (size: number) => ({
  frequencies: new Float32Array(size),
  typedFrequencies: new Float32Array(size),
  hasWord: new Uint8Array(size),
  pages: new Int32Array(size),
});
type Counts = ReturnType<typeof countsFor>;
/** Searches share them, because allocating so much each time sets off full garbage collections. */
const countsByTable = new WeakMap<PageTable, Counts>();

/** The scores of all pages, summed one concept at a time. */
class Bm25 {
  readonly scores: Float32Array;
  readonly wordCounts: Uint16Array;
  readonly #corpus: Corpus;
  readonly #counts: Counts;

  constructor(corpus: Corpus) {
    const { size } = corpus.pages;
    this.#corpus = corpus;
    this.scores = new Float32Array(size);
    this.wordCounts = new Uint16Array(size);
    this.#counts = countsByTable.get(corpus.pages) ?? countsFor(size);
    countsByTable.set(corpus.pages, this.#counts);
  }

  /** Returns the concept's importance. */
  add(concept: Concept): number {
    const { frequencies, typedFrequencies, hasWord } = this.#counts;
    const pages = this.#gather(concept);
    let [withAnyForm, asTyped] = [0, 0];
    for (let at = 0; at < pages.length; at++) {
      const page = pages[at]!;
      withAnyForm += hasWord[page] || 0.5;
      if (typedFrequencies[page]) asTyped++;
    }

    const weight = concept.weight * burstinessOf(concept);
    const importance = weight * this.#rarity(withAnyForm);
    const typedImportance = weight * AS_TYPED * this.#rarity(asTyped);
    for (let at = 0; at < pages.length; at++) {
      const page = pages[at]!;
      this.scores[page]! +=
        importance * saturated(frequencies[page]!, SATURATION) +
        typedImportance * saturated(typedFrequencies[page]!, SATURATION);
      this.wordCounts[page]! += hasWord[page]!;
    }
    return importance;
  }

  /** Counts the concept on every page within reach, and returns the pages that have it. */
  #gather({ spellings, placed }: Concept): Int32Array {
    const corpus = this.#corpus;
    const { frequencies, typedFrequencies, hasWord, pages } = this.#counts;
    for (const counts of [frequencies, typedFrequencies, hasWord]) counts.fill(0);
    let found = 0;
    const count = (page: number, frequency: number, isWord: boolean): void => {
      if (frequencies[page] === 0) pages[found++] = page;
      frequencies[page]! += frequency;
      if (isWord) hasWord[page] = 1;
    };
    for (const { postings, weight, isWord } of spellings) {
      for (let index = 0; index < postings.pages.length; index++) {
        const page = postings.pages[index]!;
        const isWholePage = corpus.reach(page) === 'all';
        if (!isWholePage && !corpus.reaches(page, postings.firstAt(index))) continue;
        const frequency = isWholePage ? postings.frequencyAt(index, corpus.pages) : WEIGHTS.title;
        count(page, weight * frequency, isWord);
        if (weight === 1) typedFrequencies[page]! += frequency;
      }
    }
    for (const page of placed) count(page, PLACE, true);
    return pages.subarray(0, found);
  }

  #rarity(pagesWith: number): number {
    return Math.log(1 + (this.#corpus.pages.count - pagesWith + 0.5) / (pagesWith + 0.5));
  }
}

/** A word that names a subject is repeated on the pages that have it, while an equally rare turn of phrase is not. */
function burstinessOf({ spellings }: Concept): number {
  // It starts from five ordinary pages, so that one page says little.
  let [occurrences, pages] = [7.5, 5];
  for (const { postings } of spellings) {
    occurrences += postings.count;
    pages += postings.pages.length;
  }
  return Math.min(occurrences / pages, 20) ** 0.3;
}

/** Rewards words that are neighbours in the query for standing close on the page, the more the closer. */
function nearness(occurrences: Occurrence[], importances: number[]): number {
  const closeness = new Float32Array(importances.length);
  const lastSeen = new Float64Array(importances.length).fill(-Infinity);
  const worthAt = (distance: number): number =>
    distance > 0 && distance <= NEARNESS.words ? distance ** -1.5 : 0;
  for (const { concept, position, weight } of occurrences) {
    if (concept > 0) closeness[concept - 1]! += weight * worthAt(position - lastSeen[concept - 1]!);
    if (concept + 1 < lastSeen.length)
      closeness[concept]! += NEARNESS.reversed * weight * worthAt(position - lastSeen[concept + 1]!);
    lastSeen[concept] = position;
  }
  return closeness.reduce(
    (sum, close, first) =>
      sum + Math.min(importances[first]!, importances[first + 1] ?? 0) * saturated(close, 1),
    0,
  );
}

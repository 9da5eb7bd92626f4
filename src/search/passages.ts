import type { Concept } from './concepts.ts';
import type { Corpus } from './corpus.ts';

export interface Occurrence {
  /** The index of the concept. */
  concept: number;
  position: number;
  weight: number;
  isWord: boolean;
}

/** Where the concepts stand in what may be looked at of a page, in order. */
export function occurrencesOn(corpus: Corpus, page: number, concepts: Concept[]): Occurrence[] {
  const occurrences: Occurrence[] = [];
  for (const [concept, { spellings }] of concepts.entries()) {
    for (const { postings, weight, isWord } of spellings) {
      for (const position of postings.positionsOn(page)) {
        if (corpus.reaches(page, position)) occurrences.push({ concept, position, weight, isWord });
      }
    }
  }
  return occurrences.sort((a, b) => a.position - b.position);
}

/** The first run of at most `length` words with the highest score, which is the sum of `worth` over its concepts. */
export function densestPassage(
  occurrences: Occurrence[],
  length: number,
  worth: (concept: number, frequency: number) => number,
): { start: number; score: number } {
  const frequencies: number[] = [];
  let best = { start: 0, score: 0 };
  let score = 0;
  const count = ({ concept }: Occurrence, change: number): void => {
    const former = frequencies[concept] ?? 0;
    frequencies[concept] = Math.max(0, former + change);
    score += worth(concept, frequencies[concept]) - worth(concept, former);
  };

  let first = 0;
  for (const occurrence of occurrences) {
    count(occurrence, occurrence.weight);
    for (; occurrences[first]!.position <= occurrence.position - length; first++)
      count(occurrences[first]!, -occurrences[first]!.weight);
    // The margin keeps rounding from preferring a later passage that is only as good.
    if (score > best.score + 1e-9) best = { start: occurrences[first]!.position, score };
  }
  return best;
}

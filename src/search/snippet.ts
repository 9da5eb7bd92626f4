import { endsWithTerm, type Term } from './query.ts';
import { placedWordsOf } from './words.ts';

const LEAD = 70;
const LENGTH = 220;

export interface Passage {
  start: number;
  /** How many different terms occur close together from `start` on. */
  terms: number;
}

/** The first passage of `text` that holds the most of `terms`, or undefined if it holds none. */
export function bestPassage(text: string, terms: Term[]): Passage | undefined {
  const words: string[] = [];
  const starts: number[] = [];
  const lastSeen = new Map<Term, number>();
  let best: Passage | undefined;

  for (const { word, start } of placedWordsOf(text)) {
    words.push(word);
    starts.push(start);
    for (const term of terms) {
      if (!endsWithTerm(words, term)) continue;
      const termStart = starts.at(-term.words.length) ?? start;
      lastSeen.set(term, termStart);
      const near = [...lastSeen.values()].filter((seen) => termStart - seen < LENGTH - LEAD);
      if (near.length > (best?.terms ?? 0)) best = { start: Math.min(...near), terms: near.length };
    }
    if (best?.terms === terms.length) break;
  }
  return best;
}

/** One line of `text` around `start`, cut between words where the script has spaces. */
export function snippetAt(text: string, start: number): string {
  const from = Math.max(0, start - LEAD);
  const to = from + LENGTH;
  const lead = text.slice(from, start);
  const rest = text.slice(start, to);
  const opening = from > 0 ? `…${lead.replace(/^\S{0,20}\s+/, '')}` : lead;
  const closing = to < text.length ? `${rest.replace(/\s+\S{0,20}$/, '')}…` : rest;
  return (opening + closing)
    .replace(/\p{Cs}/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}

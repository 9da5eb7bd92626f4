import { spacedPhrase, spacedWordsOf, type Phrase } from './words.ts';

/** The words in the names of each section, its groups and its notebook. They are not indexed, so a rename costs nothing. */
export class Places {
  readonly #sections: { id: string; words: string }[];
  readonly #words: Set<string>;
  /** Each word once. Most words of a query are in no name, and one look at this tells so. */
  readonly #joinedWords: string;

  constructor(sections: { id: string; path: string }[]) {
    this.#sections = sections.map(({ id, path }) => ({ id, words: spacedWordsOf(path) }));
    this.#words = new Set(this.#sections.flatMap(({ words }) => words.split(' ')));
    this.#joinedWords = [...this.#words].join(' ');
  }

  has(word: string): boolean {
    return this.#words.has(word);
  }

  wordsContaining(part: string): string[] {
    return this.#joinedWords.includes(part) ? [...this.#words].filter((word) => word.includes(part)) : [];
  }

  /** The ids of the sections whose path holds one of `phrases`. */
  sectionsWith(phrases: Phrase[]): string[] {
    const possible = phrases.filter(({ words, prefix }) =>
      words.every((word) => (prefix ? this.#joinedWords.includes(word) : this.has(word))),
    );
    if (possible.length === 0) return [];
    const wanted = possible.map(spacedPhrase);
    return this.#sections
      .filter(({ words }) => wanted.some((phrase) => words.includes(phrase)))
      .map(({ id }) => id);
  }
}

/** Below this length, one typo away lies a different word more often than the one that was meant. */
const SHORTEST = 4;
const LONGEST = 30;
const BLOCK = 128;

/** A number one digit off is another number. */
const canBeTypo = (letters: string[]): boolean =>
  letters.length >= SHORTEST && letters.length <= LONGEST && letters.some((letter) => /\p{L}/u.test(letter));

/**
 * What `words` may have been meant as. `known` picks the candidates that are real words. A hyphen too many or too few
 * is one typo too ("wi-fi", "wifi"), and so is a possessive.
 */
export function typosMended(words: string[], known: (candidates: string[]) => string[]): string[][] {
  const real = (candidates: string[]): string[][] => known(candidates).map((word) => [word]);
  const [first = '', second] = words;
  if (second === undefined) return [...real(oneTypoAway(first)), ...oneGapAway(first)];
  if (words.length > 2 || /\d/.test(first + second)) return [];
  return real(second === 's' ? [first + second, first] : [first + second]);
}

/** Every way to part `word` in two. */
function oneGapAway(word: string): string[][] {
  const letters = Array.from(word);
  if (!canBeTypo(letters)) return [];
  return letters
    .slice(1)
    .map((_, last) => [letters.slice(0, last + 1).join(''), letters.slice(last + 1).join('')]);
}

/** Every spelling with one letter dropped, added, changed or swapped with its neighbour. */
function oneTypoAway(word: string): string[] {
  const letters = Array.from(word);
  if (!canBeTypo(letters)) return [];

  const alphabet = alphabetOf(word);
  const spellings = new Set<string>();
  for (let index = 0; index <= letters.length; index++) {
    const before = letters.slice(0, index).join('');
    const [here = '', next = '', ...rest] = letters.slice(index);
    const after = rest.join('');
    spellings.add(before + next + after).add(before + next + here + after);
    for (const letter of alphabet) {
      spellings.add(before + letter + next + after).add(before + letter + here + next + after);
    }
  }
  spellings.delete(word);
  return [...spellings];
}

/** The small letters that Unicode keeps beside the word's first letter, which for `a` is `a` to `z`. */
function alphabetOf(word: string): string[] {
  const sample = /\p{L}/u.exec(word)?.[0].codePointAt(0) ?? 0;
  const first = sample - (sample % BLOCK);
  const block = Array.from({ length: BLOCK }, (_, offset) => String.fromCodePoint(first + offset));
  return block.filter((character) => /[\p{Ll}\p{Lo}\p{Mc}]/u.test(character));
}

const SCRIPTS_WITHOUT_SPACES = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar'];
const UNSPACED = `[\\p{L}&&[${SCRIPTS_WITHOUT_SPACES.map((script) => `\\p{scx=${script}}`).join('')}]]`;
const MARK = '[\\p{M}\\u00AD\\u200C\\u200D\\uFF9E\\uFF9F]';
const SPACED = `[[\\p{L}\\p{N}]--${UNSPACED}]`;

/** The signs of C++ and F#. Each is a word of its own, so that "Notepad" still finds "Notepad++". */
const SIGN = '(?<=[A-Za-z])\\+\\+|(?<=\\b[A-Za-z])#(?![A-Za-z])';

/** Where a script marks no word ends, each character is a word, and a query finds them as a phrase. */
const WORD = new RegExp(
  `${SPACED}[${SPACED}${MARK}]*|${UNSPACED}${MARK}*|\\p{Extended_Pictographic}|${SIGN}`,
  'gv',
);

/** Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. Marks of other scripts make different letters. */
const ACCENT = /[\u0300-\u036F]|[\u0591-\u05C7]|[\u064B-\u065F]|\u0640|\u0670/gu;
const NO_PART_OF_A_WORD = /[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]/gu;

/** Letters that Unicode does not decompose but that people type without their accent. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ł: 'l',
  ħ: 'h',
  ı: 'i',
  ς: 'σ',
};

function fold(word: string): string {
  if (/^[\w+#]+$/.test(word)) return word.toLowerCase();
  return word
    .normalize('NFKD')
    .toLowerCase()
    .replace(ACCENT, '')
    .replace(NO_PART_OF_A_WORD, '')
    .replace(/./gu, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize('NFC');
}

/** The words of `text` without case or accents. The index, queries and snippets all split text this way. */
export function wordsOf(text: string): string[] {
  return (text.normalize('NFC').match(WORD) ?? []).map(fold).filter(Boolean);
}

/** Words that follow one another. With `prefix`, the last may be the start of a longer one. */
export interface Phrase {
  words: string[];
  prefix?: boolean;
}

export const textOf = ({ words, prefix }: Phrase): string => words.join(' ') + (prefix ? '*' : '');

/** The words of a short text, with a space on either side of each. */
export const spacedWordsOf = (text: string): string => ` ${wordsOf(text).join(' ')} `;

/** What to look for in `spacedWordsOf` a text. */
export const spacedPhrase = ({ words, prefix }: Phrase): string => ` ${words.join(' ')}${prefix ? '' : ' '}`;

/** Where word number `position` starts, in text that is already in NFC. */
export function startOfWord(text: string, position: number): number {
  const word = new RegExp(WORD);
  for (let count = 0; count < position; count++) if (!word.test(text)) return 0;
  return word.exec(text)?.index ?? 0;
}

/** It keeps a pair apart from one character that folds to two. */
export const PAIR_JOINER = '_';

const HAS_UNSPACED = new RegExp(UNSPACED, 'v');
/** Thai is the first of these scripts in Unicode, and comparing is quicker than matching. */
const FIRST_UNSPACED = '\u0E00';

export const isUnspaced = (word: string): boolean => word >= FIRST_UNSPACED && HAS_UNSPACED.test(word);

/**
 * What the index holds for each word. A character of a script without spaces is joined to the next one, because a
 * pair is far rarer than either character and so far quicker to look up.
 */
export function tokensOf(words: string[]): string[] {
  const unspaced = words.map(isUnspaced);
  return words.map((word, index) =>
    unspaced[index] && unspaced[index + 1] ? word + PAIR_JOINER + words[index + 1] : word,
  );
}

let segmenter: Intl.Segmenter | undefined;

/** A run in a script without spaces, cut where the dictionary has its words end. Any other text stays whole. */
export function dictionaryWordsOf(text: string): string[] {
  if (!HAS_UNSPACED.test(text)) return [text];
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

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

/** The same words with where each starts, for text that is already in NFC. */
export function* placedWordsOf(text: string): Generator<{ word: string; start: number }> {
  for (const match of text.matchAll(WORD)) {
    const word = fold(match[0]);
    if (word) yield { word, start: match.index };
  }
}

const HAS_UNSPACED = new RegExp(UNSPACED, 'v');

/** A run in a script without spaces, cut where the dictionary has its words end. Any other text stays whole. */
export function dictionaryWordsOf(text: string): string[] {
  if (!HAS_UNSPACED.test(text)) return [text];
  const segments = new Intl.Segmenter('und', { granularity: 'word' }).segment(text);
  return Array.from(segments, ({ segment }) => segment);
}

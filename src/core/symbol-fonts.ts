import { codePoint } from 'dingbat-to-unicode';

/** These fonts draw other signs in the places of ordinary letters: Symbol shows "m" as μ. */
const SYMBOL_FONT = /^(?:symbol|webdings|wingdings(?: [23])?)$/i;
/** Word and PDF writers often store such a font's codes this much higher, in the private use area. */
const PRIVATE_OFFSET = 0xf000;
/** Windows stores the codes from 0x80 to 0x9F as these letters. */
const WINDOWS_LETTERS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ';

export const isSymbolFont = (font: string): boolean => SYMBOL_FONT.test(font.trim());

/** What `text` shows when it is set in `font`. A code for which the font has no sign becomes U+FFFD. */
export function fromSymbolFont(font: string, text: string): string {
  if (!isSymbolFont(font)) return text;
  const typeface = font.trim().toUpperCase();
  return text.replace(/\S/gu, (letter) => {
    const code = codeOf(letter, typeface);
    return code > 0xff ? letter : (codePoint(typeface, code)?.string ?? '\uFFFD');
  });
}

function codeOf(letter: string, typeface: string): number {
  const code = letter.codePointAt(0)!;
  if (code >= PRIVATE_OFFSET && code <= PRIVATE_OFFSET + 0xff) return code - PRIVATE_OFFSET;
  // Symbol has nothing at those codes, so there a bullet or a dash means itself.
  const windows = typeface === 'SYMBOL' ? -1 : WINDOWS_LETTERS.indexOf(letter);
  return windows < 0 ? code : 0x80 + windows;
}

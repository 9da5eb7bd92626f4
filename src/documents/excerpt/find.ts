import { Failure } from '../../core/failure.ts';

const LONGEST = 200;
/** What can stand between two characters that a reader sees side by side: emphasis, a link, a hyphen at a line's end. */
const MARKUP = String.raw`(?:[\\*~[\u00AD]|</?[a-z]{1,6}>|\]\([^\s)]{1,2000}\)|-\n){0,6}`;
const ALIKE = [`'‘’`, `"“”`, '-‐‑–−'];

const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** Matches `text` in Markdown, whatever its case, emphasis, line breaks and kind of quotation marks. */
export function finderOf(text: string): RegExp {
  if (text.length > LONGEST) {
    throw new Failure(
      'bad_input',
      `find is longer than the limit of ${LONGEST} characters.`,
      'Pass a few words.',
    );
  }
  const words = text
    .normalize()
    .trim()
    .replace(/^["“]([^"“”]+)["”]$/, '$1')
    .replace(/\s+/g, ' ');
  const characters = Array.from(words);
  const pattern = characters.map((character, at) => {
    const own = patternOf(character);
    if (at === 0) return own;
    if (/[\\*~<[]/.test(character)) return String.raw`\\?${own}`;
    // 2310.75 and 2,310.75 find each other.
    if (/^\d,\d{3}(?!\d)/.test(characters.slice(at - 1).join(''))) return ',?';
    const startsThousands = /^\d(?:\d{3})+(?!\d)/.test(characters.slice(at - 1).join(''));
    return (startsThousands ? ',?' : '') + MARKUP + own;
  });
  return new RegExp(pattern.join(''), 'iu');
}

function patternOf(character: string): string {
  if (character === ' ') return String.raw`(?:\s|<br>)+`;
  const alike = ALIKE.find((group) => group.includes(character));
  if (alike) return `[${alike}]`;
  const decomposed = character.normalize('NFD');
  return decomposed === character ? literal(character) : `(?:${character}|${literal(decomposed)})`;
}

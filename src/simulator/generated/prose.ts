import type { Random } from '../random.ts';

const COMMON =
  `the to and of a in for is on with we that it be this are will as at by from not have need was next
  team can should meeting after before review plan new time week project notes work update data first about more
  budget design customer report call draft question issue change test release process list check follow idea
  schedule cost risk goal result feedback option decision supplier contract launch training support quarter target
  summary research estimate invoice travel garden recipe chapter lecture exam workshop interview proposal forecast
  roadmap migration inventory insurance renovation warranty itinerary analysis prototype deadline approval vendor
  agenda backlog outline sample survey measure pattern method source reading practice account delivery`.split(
    /\s+/,
  );

const TOPICS = COMMON.slice(COMMON.indexOf('budget'));
const VOCABULARY_SIZE = 30_000;
const SYLLABLES = 'b c d f g h l m n p r s t v br st'
  .split(' ')
  .flatMap((start) => ['a', 'e', 'i', 'o', 'u'].map((vowel) => start + vowel));

/** A pronounceable word that no other number gives. */
function coin(serial: number): string {
  const syllable = SYLLABLES[serial % SYLLABLES.length] ?? '';
  return serial < SYLLABLES.length ? syllable : syllable + coin(Math.floor(serial / SYLLABLES.length));
}

/** Occurs in no prose, and is the prefix of no other such word: only these hold a z or an x. */
export const uniqueWord = (serial: number): string => `z${coin(serial * 7919 + 10_000)}x`;

/** A word's frequency falls with its rank, as in real text. English fills the top ranks, coined words the long tail. */
function word(random: Random): string {
  const rank = Math.floor(VOCABULARY_SIZE ** random.fraction()) - 1;
  return COMMON[rank] ?? coin(rank) + 'nrsl'.charAt(rank % 4);
}

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const phrase = (random: Random, words: number): string =>
  capitalised(Array.from({ length: words }, () => word(random)).join(' '));

export const topic = (random: Random): string => capitalised(`${random.pick(TOPICS)} ${random.pick(TOPICS)}`);

const sentence = (random: Random): string => `${phrase(random, random.between(6, 18))}.`;

/** A few hundred words of HTML, with now and then a heading, list or table. */
export function prose(random: Random): string[] {
  const several = (least: number, most: number, make: () => string) =>
    Array.from({ length: random.between(least, most) }, make).join(' ');
  const cell = () => `<td>${phrase(random, 2)}</td>`;
  return Array.from({ length: random.between(4, 12) }, () => {
    const roll = random.fraction();
    if (roll < 0.12) return `<h2>${topic(random)}</h2>`;
    if (roll < 0.27) return `<ul>${several(2, 6, () => `<li>${phrase(random, 7)}</li>`)}</ul>`;
    if (roll < 0.3)
      return `<table border="1">${several(2, 5, () => `<tr>${several(3, 3, cell)}</tr>`)}</table>`;
    return `<p>${several(2, 5, () => sentence(random))}</p>`;
  });
}

/**
 * How a word on a page relates to a word of a query. A `form` is the same word with another ending, and a `compound`
 * holds it as a part. A `similar` word only begins alike: that helps the ranking, but does not count as having the word.
 */
export type Relation = 'form' | 'compound' | 'similar';

const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/**
 * Endings of languages in Latin script, without accents, by the shortest stem that may take them. No language is
 * detected: two words are forms of one if any endings leave them the same stem.
 */
const ENDINGS: [shortestStem: number, endings: Set<string>][] = [
  [3, setOf('s es ed ing ies ied')],
  [4, setOf('a e i o u y n as os en er em ern ers ens ar or ly ings ung ungen ler lar te ten')],
  [
    5,
    setOf(`
      t st et est tet ion ions ation ations ment ments al als ally ity ities ive ness able ance ence ful ant ent
      ene ane erne arna erna orna ets ing ingen heden heid
      x ux ee ees ez ons ait aient ir re ado ada ados adas ido ida idos idas ando iendo an aron ieron io cion ciones cao
      coes are ere ire ato ata ati ate ito ita iti ite ul ului ii ile ilor elor lor ea ei
      ow om ie iem ami ach ego emu ej ych ymi ym ou ech ich eho ovi ima
      in un nin nun da de ta dan den tan ya ye yi yu si su na ne ni nu la le dir dur leri lari lerin larin lerde larda
      sinin sinda sinde inda inde ini ina ine
      ssa sta lla lle lta ksi ien jen ja ok ek ak at ot ban ben nak nek val vel ra bol rol kan nya`),
  ],
];
const LONGEST_ENDING = 6;

/** The articles and prepositions that Arabic and Hebrew join to the front of a word. */
const PROCLITIC = /^(?:[وف]?(?:[بك]?ال|لل)|[وبل]|ו?[הבלמש]|ו)(?=.{3})/u;
const LATIN = /^[a-z]/;

const SHORTEST_STEM = 3;
const SHORTEST_PART = 4;
const SIMILAR_START = 5;

function isEnding(word: string, stemLength: number): boolean {
  const ending = word.slice(stemLength);
  // In other scripts any few letters will do, and fewer after a short stem.
  if (!LATIN.test(word)) return ending.length <= Math.min(3, stemLength - 2);
  return ENDINGS.some(([shortestStem, endings]) => stemLength >= shortestStem && endings.has(ending));
}

/** The word itself, and what is left of it without each ending that it may have. */
function stemsOf(word: string): string[] {
  const stems = [word];
  for (let length = Math.max(SHORTEST_STEM, word.length - LONGEST_ENDING); length < word.length; length++) {
    if (isEnding(word, length)) stems.push(word.slice(0, length));
  }
  // English changes the stem too: "planned", "used", "tries".
  const [, base, ending] = /^(.{2,}?)(ies|ied|ed|ing)$/.exec(word) ?? [];
  if (base && ending?.startsWith('ie')) stems.push(`${base}y`);
  else if (base) stems.push(/([^aeiou])\1$/.test(base) && base.length > 3 ? base.slice(0, -1) : `${base}e`);
  return PROCLITIC.test(word) ? [...stems, ...stemsOf(word.replace(PROCLITIC, ''))] : stems;
}

/** Tells which words are related to one word of a query. */
export class WordForms {
  /** What every related word holds, and where. It narrows a vocabulary down to the few words worth comparing. */
  readonly keys: { part: string; where: 'start' | 'anywhere' }[];
  readonly #word: string;
  readonly #stems: string[];

  constructor(word: string) {
    this.#word = word;
    this.#stems = stemsOf(word);
    const starts = this.#stems.map((stem) => stem.replace(/(?<=..)[ey]$/, '').slice(0, SIMILAR_START));
    const shortest = [...new Set(starts)].filter(
      (start) => !starts.some((other) => other !== start && start.startsWith(other)),
    );
    this.keys = LATIN.test(word)
      ? [
          ...shortest.map((part) => ({ part, where: 'start' as const })),
          ...(word.length >= SHORTEST_PART
            ? [{ part: word.slice(0, SIMILAR_START), where: 'anywhere' as const }]
            : []),
        ]
      : shortest.map((part) => ({ part, where: 'anywhere' }));
  }

  relationTo(other: string): Relation | undefined {
    if (other === this.#word) return undefined;
    if (stemsOf(other).some((stem) => this.#stems.includes(stem))) return 'form';
    if (
      this.#stems.some(
        (stem) => (stem === this.#word || stem.length > SHORTEST_PART) && isPartOf(other, stem),
      )
    )
      return 'compound';
    const start = this.#word.slice(0, SIMILAR_START);
    return start.length === SIMILAR_START && other.startsWith(start) ? 'similar' : undefined;
  }
}

/** What stands beside the part must be long enough to be a word, or "port" would be found in "report". */
function isPartOf(compound: string, part: string): boolean {
  const before = compound.indexOf(part);
  if (before < 0 || part.length < SHORTEST_PART) return false;
  const end = before + part.length;
  const after = compound.length - end;
  const shortestNeighbour = part.length > SHORTEST_PART ? 3 : 4;
  if (before > 0 && before < shortestNeighbour) return false;
  return after >= SHORTEST_PART || (before > 0 && (after === 0 || isEnding(compound, end)));
}

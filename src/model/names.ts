import { distance } from 'fastest-levenshtein';
import { Failure } from '../core/failure.ts';
import { abbreviated } from '../core/text-parts.ts';

export type MatchedBy = 'exact' | 'without-prefix' | 'substring';

interface Options<T> {
  /** What is looked for, such as "section group". */
  kind: string;
  /** Where, as it reads after "in". */
  within?: string;
  nameOf: (candidate: T) => string;
  /** Tells candidates of one name apart, by path or id. */
  labelOf?: (candidate: T) => string;
  /** The rule for titles: the whole name, ignoring case but not accents. */
  exactOnly?: boolean;
}

const MOST_LISTED = 60;
const LONGEST_QUOTE = 200;
/** Such as "062 - ", "1.2) " or "[03] ". */
const ORDERING_PREFIX = /^\p{P}?\d[\d\s\p{P}]*(?<!\d)$/u;

/** From the strictest to the loosest. */
const MATCH_RULES: [MatchedBy, (name: string, wanted: string) => boolean][] = [
  ['exact', (name, wanted) => name === wanted],
  [
    'without-prefix',
    (name, wanted) => name.endsWith(wanted) && ORDERING_PREFIX.test(name.slice(0, -wanted.length)),
  ],
  ['substring', (name, wanted) => name.includes(wanted)],
];

/** Through upper case, so that "ß" meets "SS". */
export const foldCase = (name: string): string =>
  name.toUpperCase().toLowerCase().normalize('NFC').replaceAll('ς', 'σ').replace(/\s+/g, ' ').trim();

/** Drops accents only: the marks of Japanese or Indic scripts make another letter. */
const foldAccents = (name: string): string =>
  foldCase(name.normalize('NFKD'))
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');

/** The containers that a name can mean: the matches of the strictest rule that has any. */
export function bestMatches<T extends { displayName: string | null }>(wanted: string, containers: T[]): T[] {
  const key = foldAccents(wanted);
  const byRule = MATCH_RULES.map(([, fits]) =>
    containers.filter(({ displayName }) => fits(foldAccents(displayName ?? ''), key)),
  );
  return byRule.find((matches) => matches.length > 0) ?? [];
}

/** Whether `name` matches by any of the rules. */
export const isNamed = (name: string, wanted: string): boolean =>
  wanted.trim() !== '' && foldAccents(name).includes(foldAccents(wanted));

/** The match of the strictest rule that has any. Several matches by that rule are an error, never a guess. */
export function matchName<T>(
  wanted: string,
  candidates: T[],
  options: Options<T>,
): { match: T; matchedBy: MatchedBy } {
  const { kind, nameOf, exactOnly } = options;
  const fold = exactOnly ? foldCase : foldAccents;
  const key = fold(wanted);
  const named = candidates.map((candidate) => ({ candidate, name: fold(nameOf(candidate)) }));
  const place = options.within ? ` in ${options.within}` : '';

  for (const [matchedBy, fits] of exactOnly || !key ? MATCH_RULES.slice(0, 1) : MATCH_RULES) {
    const matches = named.filter(({ name }) => fits(name, key));
    if (matches.length > 1) {
      const labels = matches.map(({ candidate }) => options.labelOf?.(candidate) ?? quote(nameOf(candidate)));
      throw new Failure(
        'ambiguous',
        `${quote(wanted)} matches ${matches.length} ${kind}s${place}: ${list(labels)}.`,
        'Name one of them in full, or pass its id.',
      );
    }
    if (matches[0]) return { match: matches[0].candidate, matchedBy };
  }

  const what = `No ${kind}${place} matches ${quote(wanted)}.`;
  if (named.length === 0)
    throw new Failure('not_found', what, `There are no ${kind}s there; look elsewhere.`);
  const shown = named.length > MOST_LISTED ? nearestFirst(named, key.slice(0, LONGEST_QUOTE)) : named;
  const names = new Set(shown.map(({ candidate }) => quote(nameOf(candidate))));
  throw new Failure('not_found', what, `Use one of these: ${list([...names])}.`);
}

/** A list that is cut short still has to hold the name that was mistyped. */
function nearestFirst<Named extends { name: string }>(named: Named[], key: string): Named[] {
  return named
    .map((entry) => ({ entry, edits: entry.name.includes(key) ? 0 : distance(entry.name, key) }))
    .sort((a, b) => a.edits - b.edits)
    .map(({ entry }) => entry);
}

const quote = (name: string): string => `"${abbreviated(name, LONGEST_QUOTE)}"`;

function list(labels: string[]): string {
  const more = labels.length - MOST_LISTED;
  return labels.slice(0, MOST_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

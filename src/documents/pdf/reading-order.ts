/**
 * A page is read row by row, which keeps a form's answers beside their questions and a table's cells beside each
 * other. The exception is text that runs in columns, which this file finds.
 */
import { shareOf } from './geometry.ts';
import { lettersOf, rowsOf, type Stretch } from './lines.ts';
import { isMostlyRightToLeft } from './right-to-left.ts';
import type { Rules } from './rules.ts';
import { splitBefore } from '../../core/split.ts';

const MOST_GUTTERS = 12;
const MOST_DIVISIONS = 12;
/** In font sizes. A table's cell or a form's label is seldom as wide as a line of running text. */
const NARROWEST_PROSE = 9;
const PARAGRAPH_LINES = 6;
/** As a share of the line's own width. */
const SLIGHT_OVERHANG = 0.15;

interface Columns {
  left: Stretch[];
  right: Stretch[];
}

/** The parts of the page in reading order, each to be read row by row. */
export function regionsOf(phrases: Stretch[], rules: Rules, depth = 0): Stretch[][] {
  const sorted = phrases.toSorted((a, b) => a.baseline - b.baseline);
  const count = ({ left, right }: Columns) => left.length + right.length;
  const [columns] = (depth < MOST_DIVISIONS ? guttersOf(sorted) : [])
    .flatMap((gutter) => columnsAt(gutter, sorted))
    .filter((found) => !isTableRow(found, rules))
    .sort((a, b) => count(b) - count(a));
  if (!columns) return sorted.length > 0 ? [sorted] : [];

  const sides = [columns.left, columns.right];
  const taken = new Set(sides.flat());
  if (isMostlyRightToLeft([...taken].flatMap(({ glyphs }) => glyphs))) sides.reverse();
  const start = sorted.findIndex((phrase) => taken.has(phrase));
  const below = sorted.slice(start).filter((phrase) => !taken.has(phrase));
  return [sorted.slice(0, start), ...sides, below].flatMap((part) => regionsOf(part, rules, depth + 1));
}

/** Places just outside an edge that several lines share. */
function guttersOf(phrases: Stretch[]): number[] {
  const edges = phrases.flatMap((phrase) =>
    isMostlyRightToLeft(phrase.glyphs) ? Math.round(phrase.right) + 2 : Math.round(phrase.left) - 2,
  );
  return [...Map.groupBy(edges, (edge) => edge)]
    .filter(([, same]) => same.length >= 2)
    .sort((a, b) => b[1].length - a[1].length)
    .slice(0, MOST_GUTTERS)
    .map(([edge]) => edge);
}

function columnsAt(gutter: number, sorted: Stretch[]): Columns[] {
  const overhang = ({ left, right }: Stretch) => Math.min(gutter - left, right - gutter) / (right - left);
  // A line or two that stick out of their column do not end it.
  const slight = sorted.filter((phrase) => overhang(phrase) > 0 && overhang(phrase) <= SLIGHT_OVERHANG);
  const crosses = (phrase: Stretch) => overhang(phrase) > (slight.length <= 2 ? SLIGHT_OVERHANG : 0);
  const divided = (phrases: Stretch[]): Columns => ({
    left: phrases.filter(({ left, right }) => (left + right) / 2 < gutter),
    right: phrases.filter(({ left, right }) => (left + right) / 2 >= gutter),
  });
  return splitBefore(sorted, (phrase, previous) => crosses(phrase) !== crosses(previous))
    .filter(([first]) => !crosses(first!))
    .flatMap((stretch) => {
      const drawnInTurn = bandsOf(stretch).map(divided).filter(isDrawnAsColumns);
      if (drawnInTurn.length > 0) return drawnInTurn;
      // Some programs draw each line right across the page. Then only the words can tell.
      return splitBefore(stretch, (phrase, previous) => phrase.baseline - previous.baseline > 3 * phrase.size)
        .map(divided)
        .filter(({ left, right }) => runsOn(left, 4) && runsOn(right, 4) && isUnbroken([...left, ...right]));
    });
}

/** Two cells of running text have a border between them, and one close above. */
function isTableRow({ left, right }: Columns, rules: Rules): boolean {
  const [first, beside] = [left[0]!, right[0]!];
  const top = Math.min(first.baseline, beside.baseline) - first.size / 2;
  return (
    rules.hasUpright(first.right, beside.left, first) &&
    [first, beside].every(({ left: x }) => rules.hasLevel(x, top - 1.5 * first.size, top)) &&
    rules.hasLevel(first.left, top, Infinity)
  );
}

const orderOf = ({ glyphs }: Stretch) => glyphs[0]!.order;

/** Cuts wherever all that is above was drawn before all that is below, as between the rows of a table. */
function bandsOf(sorted: Stretch[]): Stretch[][] {
  const earliestFrom = new Map<Stretch, number>();
  let earliest = Infinity;
  for (const phrase of sorted.toReversed())
    earliestFrom.set(phrase, (earliest = Math.min(earliest, orderOf(phrase))));
  let latest = -Infinity;
  return splitBefore(sorted, (phrase, previous) => {
    latest = Math.max(latest, orderOf(previous));
    return latest < earliestFrom.get(phrase)! && phrase.baseline - previous.baseline > 0.5 * phrase.size;
  });
}

function isDrawnAsColumns({ left, right }: Columns): boolean {
  if (left.length === 0 || right.length === 0) return false;
  const isLeft = new Set(left);
  const drawn = [...left, ...right].sort((a, b) => orderOf(a) - orderOf(b));
  const turns = splitBefore(drawn, (phrase, previous) => isLeft.has(phrase) !== isLeft.has(previous)).length;
  // A header and a footer add a few turns.
  if (turns > 2 + Math.min(6, drawn.length / 10)) return false;
  if (isText(left) && isText(right)) return true;
  // The other column may hold anything: a table, a figure or a listing.
  if (continuedLines(rowsOf(left)) >= PARAGRAPH_LINES || continuedLines(rowsOf(right)) >= PARAGRAPH_LINES)
    return true;

  // What is left is told from a form or a table by lines that do not stand level.
  const [fewer, more] = left.length < right.length ? [left, right] : [right, left];
  const levelShare = (slack: number) =>
    shareOf(fewer, ({ baseline, size }) =>
      more.some((other) => Math.abs(other.baseline - baseline) < slack * size),
    );
  const isTall = (side: Stretch[]) =>
    side.filter((line) => isWide(line) && !isLabel(line)).length >= 2 * PARAGRAPH_LINES;
  if (isTall(left) && isTall(right)) return levelShare(0.1) < 0.9;
  return fewer.length >= 4 && levelShare(0.4) < 0.5 && shareOf(fewer, isFigure) < 0.5;
}

/** Whether a part that is read row by row keeps going back to long lines that were drawn much earlier. */
export function mayMixColumns(rows: Stretch[][]): boolean {
  const lines = rows.flatMap((row) => row.filter(isWide).sort((a, b) => a.left - b.left));
  const goesBack = (line: Stretch, at: number) =>
    at > 0 &&
    line.right < lines[at - 1]!.left &&
    orderOf(lines[at - 1]!) - orderOf(line) > 3 * lines[at - 1]!.glyphs.length;
  return lines.filter(goesBack).length >= PARAGRAPH_LINES;
}

const isLabel = (phrase: Stretch) => /[:?]$/.test(lettersOf(phrase));
const isWide = ({ left, right, size }: Stretch) => right - left >= NARROWEST_PROSE * size;
const isFigure = (phrase: Stretch) => !/\p{L}{4}/u.test(lettersOf(phrase));

/** Running text or a list, as opposed to labels or values. */
function isText(phrases: Stretch[]): boolean {
  const rows = rowsOf(phrases);
  const isItem = (row: Stretch[]) => row.some((phrase) => /^[•▪◦●■–➢]/.test(lettersOf(phrase)));
  return (
    (rows.length >= 2 && shareOf(rows, isItem) >= 0.4) ||
    (runsOn(phrases, 2) && shareOf(rows, (row) => isLabel(row.at(-1)!)) < 0.5)
  );
}

/** How many lines follow closely on a long one, and carry on its sentence. */
function continuedLines(rows: Stretch[][]): number {
  const carriesOn = (row: Stretch[], at: number) => {
    const above = rows[at - 1]?.findLast(isWide);
    if (!above || row[0]!.baseline - above.baseline > 2.2 * above.size) return false;
    // A line can start with a name, but a full line that ends in mid-sentence is long.
    const isLong = above.right - above.left > 1.8 * NARROWEST_PROSE * above.size;
    return /^[\p{Ll}\p{Lo}]/u.test(lettersOf(row[0]!)) || (isLong && /[\p{Ll},-]$/u.test(lettersOf(above)));
  };
  return rows.filter(carriesOn).length;
}

function runsOn(phrases: Stretch[], leastLines: number): boolean {
  const rows = rowsOf(phrases);
  return (
    rows.length >= leastLines &&
    continuedLines(rows) >= 0.4 * rows.length &&
    shareOf(rows, (row) => row.every(isWide)) >= 0.4
  );
}

/** The rows of a table start afresh on both sides at once, which columns of text do only by chance. */
function isUnbroken(phrases: Stretch[]): boolean {
  const rows = rowsOf(phrases);
  const startsAfresh = (row: Stretch[]) =>
    row.length > 1 && row.every((phrase) => /^[\p{Lu}\d]/u.test(lettersOf(phrase)));
  return shareOf(rows.slice(1), startsAfresh) < 0.15 && shareOf(rows, (row) => row.every(isWide)) >= 0.7;
}

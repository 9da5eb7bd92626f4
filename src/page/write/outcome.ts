import { lineChanges } from '../diff.ts';
import { toMarkdown } from '../markdown.ts';
import { mathsWords } from '../maths.ts';
import { paragraphsOf, type Block, type Inline, type Outline, type PageModel } from '../model.ts';
import { oneLine } from '../paragraph.ts';
import { parsePage } from '../parse.ts';
import { checkBox, tagLabel } from '../tags.ts';
import { marker } from '../text.ts';

const TELLING_LENGTH = 12;

/** How a page departs from what it should be, in lines of text. */
export interface Differences {
  missing: string[];
  moved: string[];
  unexpected: string[];
}

export interface Verdict {
  /**
   * `absent`: nothing of the write shows. Graph can take a few seconds to show one, so that is final only after such
   * a wait. `unknown`: the page changed, and it cannot be told whether by this write.
   */
  outcome: 'landed' | 'absent' | 'unknown';
  /** Between the whole page and the plan. Null if there are none, or if the page reads just as it did before. */
  differences: Differences | null;
}

function inlineText(inline: Inline): string {
  if (inline.kind === 'text') return inline.text;
  if (inline.kind === 'maths') return mathsWords(inline.element);
  // OneNote adds the text that it recognises in a picture in its own time.
  return `\n${marker(inline.kind === 'picture' ? { ...inline, alt: '' } : inline)}\n`;
}

/** Graph gives one tag back under the name of another. */
export const storedTagName = (name: string): string => (name === 'definition' ? 'remember-for-later' : name);

/** By position alone: the reading order can change when an outline grows. */
export const outlinesByPlace = ({ outlines }: PageModel): Outline[] =>
  outlines.toSorted(
    ({ place: a }, { place: b }) =>
      Number(!a) - Number(!b) || (a && b ? a.top - b.top || a.left - b.left : 0),
  );

const blocksByPlace = (page: PageModel): Block[] => outlinesByPlace(page).flatMap(({ blocks }) => blocks);

/** What a page says, line by line, free of ids and of the styling that Graph rewrites. */
function linesOf(page: PageModel): string[] {
  return paragraphsOf(blocksByPlace(page)).flatMap(({ lines, tags }) => {
    const text = lines.map((line) => line.map(inlineText).join('')).join('\n');
    const [first, ...others] = text.normalize().split('\n').map(oneLine).filter(Boolean);
    const sorted = tags
      .map((tag) => ({ ...tag, name: storedTagName(tag.name) }))
      .toSorted((a, b) => a.name.localeCompare(b.name));
    return [checkBox(tags) + (first ?? '') + tagLabel(sorted), ...others];
  });
}

/** By how many each line's count differs. Counting is what tells a new line from its twin that was there before. */
function countChanges(before: string[], after: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of after) counts.set(line, (counts.get(line) ?? 0) + 1);
  for (const line of before) counts.set(line, (counts.get(line) ?? 0) - 1);
  return new Map([...counts].filter(([, count]) => count !== 0));
}

function differencesBetween(wanted: string[], found: string[]): Differences | null {
  const { added, removed } = lineChanges(wanted, found);
  if (added.length + removed.length === 0) return null;
  const counts = [...countChanges(removed, added)];
  const counted = (sign: number) =>
    counts.flatMap(([line, count]) => Array<string>(Math.max(0, sign * count)).fill(line));
  const reappeared = new Set(added);
  return {
    missing: counted(-1),
    moved: removed.filter((line) => reappeared.has(line)),
    unexpected: counted(1),
  };
}

/** Whether the page, read again as `found`, shows the write that was to turn `before` into `planned`. */
export function judgeWrite(beforeHtml: string, plannedHtml: string, foundHtml: string): Verdict {
  const [before, planned, found] = [parsePage(beforeHtml), parsePage(plannedHtml), parsePage(foundHtml)];
  const [linesBefore, linesPlanned, linesFound] = [linesOf(before), linesOf(planned), linesOf(found)];
  const differences = differencesBetween(linesPlanned, linesFound);
  const seen = countChanges(linesBefore, linesFound);
  const wanted = [...countChanges(linesBefore, linesPlanned)];
  if (wanted.length > 0 && wanted.every(([line, count]) => seen.get(line) === count))
    return { outcome: 'landed', differences };

  // A change of title, style, link or order shows only here.
  const readingOf = (page: PageModel) =>
    `${planned.title === before.title ? '' : page.title}\n${toMarkdown(blocksByPlace(page))}`;
  const isRenamed = planned.title !== before.title && found.title === planned.title;
  if (isRenamed || readingOf(found) === readingOf(planned)) return { outcome: 'landed', differences };
  if (readingOf(found) === readingOf(before)) return { outcome: 'absent', differences: null };
  // A line of ours may have landed and been typed into since.
  const resembles = (line: string) =>
    [...seen.keys()].some((other) => other.includes(line.slice(0, TELLING_LENGTH)));
  const isUntouched = wanted.length > 0 && wanted.every(([line]) => !resembles(line));
  return { outcome: isUntouched ? 'absent' : 'unknown', differences };
}

/**
 * How `html` departs from `wantedHtml` in its title, text, tags, pictures and files, whatever their ids; null if it
 * does not. Ink is left to its own comparison. It checks a copy against its original, and a page against the document that may have created it.
 */
export function comparePages(html: string, wantedHtml: string): Differences | null {
  const lines = (page: PageModel) => [
    page.title,
    ...linesOf(page).filter((line) => line !== marker({ kind: 'handwriting' })),
  ];
  return differencesBetween(lines(parsePage(wantedHtml)), lines(parsePage(html)));
}

import { toMarkdown } from '../markdown.ts';
import { blocksOf, paragraphsOf, type Block, type Inline } from '../model.ts';
import { mathsWords } from '../maths.ts';
import { oneLine } from '../paragraph.ts';
import { parsePage } from '../parse.ts';
import type { PatchCommand } from '../patch.ts';
import { checkBox, tagLabel } from '../tags.ts';
import { marker } from '../text.ts';

/**
 * `absent` means that the page reads exactly as it did before. Graph can take a few seconds to show a write,
 * so it is final only after such a wait. `unknown` means that the page changed, but not as planned.
 */
export type Outcome = 'landed' | 'absent' | 'unknown';

export interface WritePlan {
  /** For one PATCH. Empty if the page is already as wanted: send nothing then. */
  commands: PatchCommand[];
  /** After a write that Graph did not confirm: judges it from the page's HTML, read again. */
  outcome(this: void, html: string): Outcome;
}

function statement(inline: Inline): string {
  if (inline.kind === 'text') return inline.text;
  if (inline.kind === 'maths') return mathsWords(inline.element);
  // OneNote adds the text that it recognises in a picture in its own time.
  return `\n${marker(inline.kind === 'picture' ? { ...inline, alt: '' } : inline)}\n`;
}

/** What blocks say, line by line, free of ids and of the styling that Graph rewrites. */
function linesOf(blocks: Block[]): string[] {
  return paragraphsOf(blocks).flatMap(({ lines, tags }) => {
    const text = lines.map((line) => line.map(statement).join('')).join('\n');
    const [first, ...others] = text.normalize().split('\n').map(oneLine).filter(Boolean);
    const sorted = tags.toSorted((a, b) => a.name.localeCompare(b.name));
    return [checkBox(tags) + (first ?? '') + tagLabel(sorted), ...others];
  });
}

/** By how many each line's count differs. Counting is what tells a new line from its twin that was there before. */
function difference(before: string[], after: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of after) counts.set(line, (counts.get(line) ?? 0) + 1);
  for (const line of before) counts.set(line, (counts.get(line) ?? 0) - 1);
  return new Map([...counts].filter(([, count]) => count !== 0));
}

export function outcomeJudge(before: Block[], planned: Block[]): WritePlan['outcome'] {
  return (html) => {
    const found = blocksOf(parsePage(html));
    const lines = linesOf(before);
    const wanted = difference(lines, linesOf(planned));
    const seen = difference(lines, linesOf(found));
    if (wanted.size > 0 && [...wanted].every(([line, count]) => seen.get(line) === count)) return 'landed';
    // A change of style, link or order shows only here.
    const markdown = toMarkdown(found);
    if (markdown === toMarkdown(planned)) return 'landed';
    return markdown === toMarkdown(before) ? 'absent' : 'unknown';
  };
}

/**
 * Whether two pages have the same title, text, tags, pictures and files in the same order, whatever their ids.
 * It checks a copy against its original, and a page against the document that may have created it.
 */
export function sameContent(html: string, otherHtml: string): boolean {
  const [one, other] = [html, otherHtml]
    .map(parsePage)
    .map((page) => [page.title, ...linesOf(blocksOf(page))].join('\n'));
  return one === other;
}

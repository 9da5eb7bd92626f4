/** What a write's result says of things that did not go as asked. */
import { abbreviated } from '../../core/text-parts.ts';
import type { Differences } from '../../page/write/outcome.ts';

const MOST_QUOTED = 2000;

export function quoted(lines: string[], most = MOST_QUOTED): string {
  const text = lines.map((line) => `"${line}"`).join(', ');
  return text.length <= most ? text : `${abbreviated(text, most)} (${lines.length} lines in all)`;
}

export function aboutDifferences({ missing, moved, unexpected }: Differences): string {
  return [
    'The page is not as planned: OneNote misapplied the change, or someone edited at the same moment.',
    missing.length > 0 && `Missing: ${quoted(missing)}.`,
    moved.length > 0 && `In another place: ${quoted(moved)}.`,
    unexpected.length > 0 && `Not expected: ${quoted(unexpected)}.`,
    'Read the page and tell the user. Do not repeat the call.',
  ]
    .filter(Boolean)
    .join(' ');
}

export const aboutReplacedWhole = (kinds: string[]): string =>
  `OneNote replaced the whole ${kinds.join(' and ')}, so anything typed in it during this call is lost.`;

export const aboutInk = (lines: string[]): string =>
  `Handwriting stays put while typed text moves, so a stroke may now mark the wrong line, at or near ${quoted(lines, 400)}. Look with view_page; undo_change takes the edit back.`;

import { lineChanges, type LineChanges } from './diff.ts';
import { renderPage } from './render.ts';
import { marker } from './text.ts';

const linesOf = (html: string | null): string[] =>
  html === null
    ? []
    : renderPage(html, 'markdown')
        .content.split('\n')
        .filter((line) => /[^\s>]/.test(line) && line !== marker({ kind: 'handwriting' }));

/** What tells two readings of a line apart without anyone having edited it: an item's number, a resource's id, and a picture's recognised text. */
const comparable = (line: string): string =>
  line
    .replace(/^([ >]*)(?:\d+|[a-zA-Z]|[ivxlIVXL]+)\. /, '$11. ')
    .replace(/\]\(resource:[^)]*\)/g, ']()')
    .replace(/!\[(?:[^[\]\\]|\\.)*\]\(\)/g, '![]()');

/** The lines of Markdown by which two states of a page differ. Null stands for a page that does not exist. */
export function markdownChanges(before: string | null, after: string | null): LineChanges {
  return lineChanges(linesOf(before), linesOf(after), comparable);
}

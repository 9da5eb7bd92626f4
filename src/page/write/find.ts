import { isText, type ChildNode } from 'domhandler';
import { Failure } from '../../core/failure.ts';
import { toMarkdown } from '../markdown.ts';
import type { Paragraph } from '../model.ts';
import { objectIn } from '../paragraph.ts';
import { checkBox } from '../tags.ts';
import { marker } from '../text.ts';

/** Drops the differences that a reader does not see or a keyboard does not type. */
export const fold = (text: string): string =>
  text
    .replace(/[\u00AD\u200B\u2060]/g, '')
    .replace(/[\s\uFFFC]+/g, ' ')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .normalize();

/** A paragraph's source text is that of its leaves, one after another. */
export function leafText(leaf: ChildNode): string {
  if (isText(leaf)) return leaf.data;
  const object = objectIn(leaf);
  return object ? marker(object) : '\n';
}

const sourceText = (paragraph: Paragraph) => paragraph.leaves.map(leafText).join('');

const foldedTexts = new WeakMap<Paragraph, string>();

/** What `find` is matched against. Each edit of a call searches the whole page, so it is worked out once. */
function foldedText(paragraph: Paragraph): string {
  if (!foldedTexts.has(paragraph)) foldedTexts.set(paragraph, fold(sourceText(paragraph)));
  return foldedTexts.get(paragraph)!;
}

/** Where in a paragraph's source text the character at `offset` of its folded text starts. */
export function sourceOffset(paragraph: Paragraph, offset: number): number {
  const source = sourceText(paragraph);
  let folded = 0;
  for (const { 0: unit, index } of source.matchAll(
    /[\s\uFFFC\u00AD\u200B\u2060]+|.[\p{M}\u1160-\u11FF]*/gsu,
  )) {
    if (folded >= offset) return index;
    folded += fold(unit).length;
  }
  return source.length;
}

export interface Match {
  paragraph: Paragraph;
  /** The paragraph's folded text, and the stretch of it that matched. */
  text: string;
  start: number;
  end: number;
  /** The spelling that matched, before folding. */
  found: string;
}

export const startsBlock = ({ text, start }: Match): boolean => !text.slice(0, start).trim();
export const endsBlock = ({ text, end }: Match): boolean => !text.slice(end).trim();

/** Every occurrence of the first of `spellings` that occurs at all. */
export function findAll(paragraphs: Paragraph[], spellings: string[]): Match[] {
  const texts = paragraphs.map(foldedText);
  for (const found of spellings) {
    const wanted = fold(found);
    if (!wanted.trim()) continue;
    const matches: Match[] = [];
    for (const [index, text] of texts.entries()) {
      for (let start = text.indexOf(wanted); start >= 0; start = text.indexOf(wanted, start + 1)) {
        matches.push({ paragraph: paragraphs[index]!, text, start, end: start + wanted.length, found });
      }
    }
    if (matches.length > 0) return matches;
  }
  return [];
}

/** The blocks that are just the picture which `find` gives as Markdown. */
export function findPictures(paragraphs: Paragraph[], find: string): Match[] {
  if (!find.trim().startsWith('![')) return [];
  return paragraphs
    .filter((paragraph) => toMarkdown([paragraph]) === find.trim())
    .flatMap((paragraph) => findAll([paragraph], [foldedText(paragraph)]));
}

export const oncePerBlock = (matches: Match[]): Match[] =>
  matches.filter((match, index) => match.paragraph !== matches[index - 1]?.paragraph);

const EXCERPT_LENGTH = 100;
const MOST_CANDIDATES = 8;

/** A short stretch of `text` that includes the position `at`. */
export function excerpt(text: string, at: number): string {
  const start = Math.max(0, Math.min(at - EXCERPT_LENGTH / 3, text.length - EXCERPT_LENGTH)) | 0;
  const end = start + EXCERPT_LENGTH;
  return `${start > 0 ? '…' : ''}${text.slice(start, end).trim().toWellFormed()}${end < text.length ? '…' : ''}`;
}

export interface Search {
  /** What the caller asked for, and how to name that in a failure. */
  wanted: string;
  subject: string;
  /** Chooses among several matches, from 1 in reading order. */
  occurrence: number | undefined;
  /** Where near misses come from. */
  among: Paragraph[];
}

/** The one match that was meant. Nothing guesses: none or several is a failure that shows the candidates. */
export function chooseMatch<Found extends Match>(
  matches: Found[],
  { wanted, subject, occurrence, among }: Search,
): Found {
  const chosen = occurrence === undefined ? matches.length === 1 && matches[0] : matches[occurrence - 1];
  if (chosen) return chosen;
  if (matches.length === 0) {
    const near = nearest(among, wanted).map((text) => `"${text}"`);
    throw new Failure(
      'not_found',
      `${subject} was not found, so nothing was changed.${near.length > 0 ? ` Nearest: ${near.join('; ')}.` : ''}`,
      'Copy the words as they stand in one paragraph, list item or cell, or a whole table row; get_page_content shows them.',
    );
  }
  const shown = matches.slice(0, MOST_CANDIDATES);
  const listed = shown.map(({ paragraph, text, start }, index) => {
    const hasTwin = shown.some((other) => other.paragraph !== paragraph && other.text === text);
    const previous = hasTwin && among[among.indexOf(paragraph) - 1];
    const place = previous ? ` after "${excerpt(foldedText(previous), 0)}"` : '';
    return `(${index + 1}) "${checkBox(paragraph.tags)}${excerpt(text, start)}"${place}`;
  });
  if (matches.length > listed.length) listed.push('and more');
  throw new Failure(
    'ambiguous',
    `${subject} occurs ${matches.length === 1 ? 'only once' : `${matches.length} times`}, so nothing was changed: ${listed.join('; ')}.`,
    'Add neighbouring words, or pass the number of the right one as occurrence.',
  );
}

function trigramsOf(text: string): string[] {
  const padded = ` ${text.toLowerCase()} `;
  return Array.from({ length: padded.length - 2 }, (_, index) => padded.slice(index, index + 3));
}

/** The blocks that hold most of the wanted text's letter triples, which survives typos and changed word order. */
function nearest(paragraphs: Paragraph[], wanted: string): string[] {
  const triples = new Set(trigramsOf(fold(wanted).trim()));
  return paragraphs
    .map((paragraph) => {
      const text = foldedText(paragraph).trim();
      const own = trigramsOf(text);
      const shared = new Set(own.filter((triple) => triples.has(triple))).size;
      const at = own.findIndex((_, index) =>
        own.slice(index, index + 3).every((triple) => triples.has(triple)),
      );
      return { text, shared, at };
    })
    .filter(({ shared }) => shared >= triples.size / 4)
    .sort((a, b) => b.shared - a.shared || a.text.length - b.text.length)
    .slice(0, 3)
    .map(({ text, at }) => excerpt(text, at));
}

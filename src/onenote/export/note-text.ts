import { posix } from 'node:path';
import { isoSeconds } from '../../core/clock.ts';
import { rowOf, titleOf } from '../../model/places.ts';
import { escapeFor, escapeLabel, escapeLineStart } from '../../page/markdown-escape.ts';
import { relativeLink } from './file-names.ts';
import type { PlannedNote } from './layout.ts';

export interface Handwriting {
  images: string[];
  /** What to know about the images. */
  note: string | null;
  /** The transcript or OneNote's recognised words, and whose reading that is. */
  reading: { label: string; markdown: string } | null;
}

export interface NoteContent {
  markdown: string;
  tags: string[];
  handwriting: Handwriting | null;
  /** What the page has and the note lacks. */
  gaps: string[];
}

/** JSON is YAML, but for a few characters that YAML takes for line breaks or forbids. */
const yaml = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\x7F-\x9F\u2028\u2029\uFFFE\uFFFF]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** Obsidian shows a property as a date only if it has no quotes. */
const yamlTime = (time: string | null): string | null =>
  time && Date.parse(time) > 0 ? isoSeconds(Date.parse(time)) : null;

export const isNoteOf = (text: string, pageId: string): boolean =>
  text.includes(`\nonenote_id: ${yaml(pageId)}`);

/** Escapes text so that Markdown shows it as it is. */
export const plain = (text: string): string =>
  text
    .split('\n')
    .map((line) => escapeLineStart(escapeFor(text, false)(line.trim())))
    .join('\n');

const callout = (kind: string, title: string, markdown: string): string =>
  [`[!${kind}] ${title}`, ...markdown.split(/\r\n?|\n/)].map((line) => `> ${line}`.trimEnd()).join('\n');

const linkTo = (target: PlannedNote, from: PlannedNote): string =>
  `[${escapeLabel(titleOf(target.located.page) || 'Untitled')}](${relativeLink(from.path, target.path)})`;

function frontMatter(note: PlannedNote, tags: string[]): string {
  const { title, notebookName, sectionName, createdDateTime, lastModifiedDateTime, id, webUrl } = rowOf(
    note.located,
  );
  const properties = {
    title: yaml(title),
    aliases: title && title !== posix.basename(note.path, '.md') && yaml([title]),
    notebook: notebookName && yaml(notebookName),
    section: sectionName && yaml(sectionName),
    parent: note.parent && yaml(linkTo(note.parent, note)),
    created: yamlTime(createdDateTime),
    modified: yamlTime(lastModifiedDateTime),
    tags: tags.length > 0 && yaml(tags),
    onenote_id: yaml(id),
    onenote_url: webUrl && yaml(webUrl),
  };
  const lines = Object.entries(properties).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return ['---', ...lines, '---'].join('\n');
}

function handwritingParts(
  { images, note: remark, reading }: Handwriting,
  note: PlannedNote,
): (string | null)[] {
  return [
    '## Handwriting',
    ...images.map((path, index) => `![Handwriting, part ${index + 1}](${relativeLink(note.path, path)})`),
    remark && callout('info', 'About these images', plain(remark)),
    reading && callout('quote', reading.label, reading.markdown),
  ];
}

/** The whole of a page's Markdown file. Obsidian shows the file's name as its heading, so the title is not repeated. */
export function noteText(note: PlannedNote, { markdown, tags, handwriting, gaps }: NoteContent): string {
  const subpages = note.subpages.map((subpage) => `- ${linkTo(subpage, note)}`);
  const parts = [
    frontMatter(note, tags),
    gaps.length > 0 && callout('warning', 'Not exported', plain(gaps.join('\n'))),
    markdown,
    ...(handwriting ? handwritingParts(handwriting, note) : []),
    subpages.length > 0 && `## Subpages\n\n${subpages.join('\n')}`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

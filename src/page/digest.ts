import { isFailure } from '../core/failure.ts';
import { parseLink, type Link } from '../model/link.ts';
import { blocksOf, paragraphsOf, type Block, type Inline, type Paragraph } from './model.ts';
import { oneLine } from './paragraph.ts';
import { parsePage } from './parse.ts';
import { doneState } from './tags.ts';
import { toText, typedLines } from './text.ts';

export interface Todo {
  text: string;
  done: boolean;
  /** Every tag on the block, without `:completed`. */
  tags: string[];
}

export interface TodoInContext extends Todo {
  /** The last heading above it in its outline. */
  heading: string | null;
  /** The list item that it is nested in, or the first cell of its table row. */
  parent: string | null;
}

interface Attachment {
  /** The resource's id. Null for a file that OneNote names but does not offer. */
  id: string | null;
  name: string;
  mimeType: string | null;
}

export type PageLink = Pick<Link, 'notebookName' | 'sectionName' | 'sectionGuid' | 'pageTitle' | 'pageGuid'>;

/** What search and the to-do list need from a page. */
export interface PageDigest {
  title: string;
  /** Only the author's words: no bullets, check boxes or markers. */
  text: string;
  tags: string[];
  attachments: Attachment[];
  /** The web and mail addresses behind links and embeds, unless the text shows them. */
  links: string[];
  /** The links to OneNote pages, whether behind text or pasted as text. */
  pageLinks: PageLink[];
  /** What OneNote recognised in the pictures, or their descriptions. */
  pictureText: string;
  todos: TodoInContext[];
}

const PASTED_LINK = /(?:onenote:|https?:\/\/)\S+/gi;

const wordsOn = (paragraph: Paragraph): string => oneLine(typedLines(paragraph).join(' '));

export function todoOf(paragraph: Paragraph): Todo | undefined {
  const done = doneState(paragraph.tags);
  if (done === null) return undefined;
  // A ticked picture or file has no words of its own, so its marker names it.
  const text = wordsOn(paragraph) || toText([{ ...paragraph, tags: [] }]);
  return { text, done, tags: paragraph.tags.map((tag) => tag.name) };
}

function todosIn(outline: Block[]): TodoInContext[] {
  const todos: TodoInContext[] = [];
  let heading: string | null = null;

  /** The first paragraph of `blocks` is the parent of the others. */
  const readNested = (blocks: Block[], parent: string | null): void => {
    const [first, ...others] = blocks.filter((block) => block.kind !== 'gap');
    if (first) read([first], parent);
    read(others, (first?.kind === 'paragraph' && wordsOn(first)) || parent);
  };
  const read = (blocks: Block[], parent: string | null): void => {
    for (const block of blocks) {
      if (block.kind === 'list') for (const item of block.items) readNested(item.blocks, parent);
      if (block.kind === 'table') {
        for (const [first, ...others] of block.rows) {
          const label = first?.blocks ?? [];
          read(label, parent);
          read(
            others.flatMap((cell) => cell.blocks),
            paragraphsOf(label).map(wordsOn).find(Boolean) ?? parent,
          );
        }
      }
      if (block.kind !== 'paragraph') continue;
      const todo = todoOf(block);
      if (todo) todos.push({ ...todo, heading, parent });
      if (block.role === 'heading') heading = wordsOn(block) || heading;
    }
  };
  read(outline, null);
  return todos;
}

export function pageLinkOf(address: string): PageLink[] {
  try {
    const link = parseLink(address);
    if (!link?.pageGuid && !link?.pageTitle) return [];
    const { notebookName, sectionName, sectionGuid, pageTitle, pageGuid } = link;
    return [{ notebookName, sectionName, sectionGuid, pageTitle, pageGuid }];
  } catch (error) {
    // An address that names two different pages leads to neither.
    if (isFailure(error)) return [];
    throw error;
  }
}

function attachmentOf(inline: Inline): Attachment[] {
  if (inline.kind !== 'file') return [];
  return [
    { id: inline.resource?.id ?? null, name: inline.name, mimeType: inline.resource?.mimeType ?? null },
  ];
}

function hiddenAddressOf(inline: Inline): string[] {
  if (inline.kind === 'embed') return [inline.url];
  const href = 'href' in inline ? (inline.href ?? '') : '';
  const address = /^(?:https?:\/\/|mailto:)(.+?)\/?$/i.exec(href)?.[1];
  return address && !(inline.kind === 'text' && inline.text.includes(address)) ? [href] : [];
}

export function digestPage(html: string): PageDigest {
  const page = parsePage(html);
  const paragraphs = paragraphsOf(blocksOf(page));
  const inlines = paragraphs.flatMap((paragraph) => paragraph.lines.flat());
  const text = paragraphs.flatMap(typedLines).join('\n');
  const hrefs = inlines.flatMap((inline) => ('href' in inline && inline.href) || []);
  return {
    title: page.title,
    text,
    tags: [...new Set(paragraphs.flatMap((paragraph) => paragraph.tags.map((tag) => tag.name)))],
    attachments: inlines.flatMap(attachmentOf),
    links: [...new Set(inlines.flatMap(hiddenAddressOf))],
    pageLinks: [...new Set([...hrefs, ...(text.match(PASTED_LINK) ?? [])])].flatMap(pageLinkOf),
    pictureText: inlines.flatMap((inline) => (inline.kind === 'picture' && inline.alt) || []).join('\n'),
    todos: page.outlines.flatMap((outline) => todosIn(outline.blocks)),
  };
}

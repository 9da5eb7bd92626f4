import { blocksOf, paragraphsOf, type Inline, type Paragraph } from './model.ts';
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

/** What search and the to-do list need from a page. */
export interface PageDigest {
  title: string;
  /** Only the author's words: no bullets, check boxes or markers. */
  text: string;
  tags: string[];
  attachmentNames: string[];
  /** The web and mail addresses behind links and embeds, unless the text shows them. */
  links: string[];
  /** What OneNote recognised in the pictures, or their descriptions. */
  pictureText: string;
  todos: Todo[];
}

export function todoOf(paragraph: Paragraph): Todo | undefined {
  const done = doneState(paragraph.tags);
  if (done === null) return undefined;
  // A ticked picture or file has no words of its own, so its marker names it.
  const text = oneLine(typedLines(paragraph).join(' ')) || toText([{ ...paragraph, tags: [] }]);
  return { text, done, tags: paragraph.tags.map((tag) => tag.name) };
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
  return {
    title: page.title,
    text: paragraphs.flatMap(typedLines).join('\n'),
    tags: [...new Set(paragraphs.flatMap((paragraph) => paragraph.tags.map((tag) => tag.name)))],
    attachmentNames: inlines.flatMap((inline) => (inline.kind === 'file' && inline.name) || []),
    links: [...new Set(inlines.flatMap(hiddenAddressOf))],
    pictureText: inlines.flatMap((inline) => (inline.kind === 'picture' && inline.alt) || []).join('\n'),
    todos: paragraphs.flatMap((paragraph) => todoOf(paragraph) ?? []),
  };
}

import { withoutLayoutTables } from '../../page/layout-tables.ts';
import { toMarkdown } from '../../page/markdown.ts';
import { blocksOf, paragraphsOf, type Inline } from '../../page/model.ts';
import { parsePage } from '../../page/parse.ts';
import { INLINE_MATHS } from '../../page/typed-maths.ts';

/** Where a page's pictures, files and links lead from its note. */
export interface Addresses {
  /** Undefined for one that could not be exported. */
  ofResource(id: string): string | undefined;
  ofLink(address: string): string;
}

/** Obsidian takes a doubled sign for a comment, which it hides, a link or a highlight. Typed maths is matched to be passed over. */
const OBSIDIAN_MARKUP = new RegExp(`(${INLINE_MATHS})|%(?=%)|\\[(?=\\[)|=(?==[^\\s=].{0,500}==)`, 'g');
/** Stands for a backslash while the Markdown is written, which would escape a real one. Unicode reserves it for such use. */
const BACKSLASH = '\uFDD0';

/** A page's typed content as Markdown for Obsidian, and the names of its tags. */
export function bodyOf(html: string, addresses: Addresses): { markdown: string; tags: string[] } {
  const page = parsePage(html);
  const paragraphs = paragraphsOf(blocksOf(page));
  for (const paragraph of paragraphs) {
    if (paragraph.role !== 'code')
      paragraph.lines = paragraph.lines.map((line) =>
        line.map((inline) => withExportAddresses(inline, addresses)),
      );
  }
  const outlines = page.outlines.map(({ blocks }) => toMarkdown(withoutLayoutTables(blocks)));
  const tags = new Set(paragraphs.flatMap((paragraph) => paragraph.tags.map(({ name }) => name)));
  return {
    markdown: outlines
      .filter(Boolean)
      .join('\n\n')
      .replace(new RegExp(`${BACKSLASH}\\\\?`, 'g'), '\\'),
    tags: [...tags].filter((name) => name !== 'to-do').sort(),
  };
}

function withExportAddresses(inline: Inline, addresses: Addresses): Inline {
  const linked = (href: string | null) => href && addresses.ofLink(href);
  switch (inline.kind) {
    case 'text': {
      const isLiteral = inline.marks.includes('code') || inline.text.trim() === inline.href;
      const text = isLiteral
        ? inline.text
        : inline.text.replace(OBSIDIAN_MARKUP, (found, maths?: string) => maths ?? found + BACKSLASH);
      return { ...inline, text, href: linked(inline.href) };
    }
    case 'picture': {
      const url = inline.resource ? (addresses.ofResource(inline.resource.id) ?? null) : inline.url;
      // To Obsidian, what follows a bar is the picture's size.
      return {
        ...inline,
        alt: inline.alt.replaceAll('|', ' '),
        url,
        href: linked(inline.href),
        resource: null,
      };
    }
    case 'file': {
      const href = inline.resource && addresses.ofResource(inline.resource.id);
      if (!href) return { ...inline, resource: null };
      return { kind: 'text', text: ` ${inline.name || 'attachment'} `, marks: [], href };
    }
    default:
      return inline;
  }
}

import { withoutLayoutTables } from './layout-tables.ts';
import { toMarkdown } from './markdown.ts';
import { blocksOf, isVisible, paragraphsOf, type Outline, type Resource } from './model.ts';
import { parsePage } from './parse.ts';
import { toText } from './text.ts';
import { toTrimmedHtml } from './trimmed-html.ts';

export type { Resource };

export type PageFormat = 'markdown' | 'text' | 'html';

export interface RenderedPage {
  title: string;
  /** Without the title. A picture or file appears as `resource:ID`, never as its Graph URL. */
  content: string;
  resources: Resource[];
  /** Whether it shows anything but handwriting. */
  hasContent: boolean;
}

const writers: Record<PageFormat, (outline: Outline) => string> = {
  markdown: (outline) => toMarkdown(withoutLayoutTables(outline.blocks)),
  text: (outline) => toText(withoutLayoutTables(outline.blocks)),
  html: toTrimmedHtml,
};

export function renderPage(html: string, format: PageFormat): RenderedPage {
  const page = parsePage(html);
  const resources = paragraphsOf(blocksOf(page))
    .flatMap((paragraph) => paragraph.lines.flat())
    .flatMap((inline) => ('resource' in inline && inline.resource) || []);
  return {
    title: page.title,
    content: page.outlines.map(writers[format]).filter(Boolean).join('\n\n'),
    resources: [...new Map(resources.map((resource) => [resource.id, resource])).values()],
    hasContent: page.outlines.some(isTyped),
  };
}

const isTyped = ({ blocks }: Outline) =>
  paragraphsOf(blocks).some(({ lines }) =>
    lines.flat().some((inline) => inline.kind !== 'handwriting' && isVisible(inline)),
  );

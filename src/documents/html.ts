import { textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import { joinNotes } from '../core/notes.ts';
import { renderPage } from '../page/render.ts';
import { colorRemarks } from './colors.ts';
import { withColorsMarked } from './html-colors.ts';
import { heading, joinBlocks, run } from './markdown.ts';
import { decodeText, encodingRemark } from './text.ts';
import type { DocumentReading, ReadOptions } from './types.ts';

/** The properties in which modern, wiki and publishing pages keep their HTML, escaped. */
const PAGE_CONTENT = /<mso:(CanvasContent1|WikiField|PublishingPageContent)\b[^<>]*>([^<]*)</g;

const titled = (title: string, content: string) => joinBlocks([title && heading(1, [[run(title)]]), content]);

export function readHtml(bytes: Buffer, { encoding }: ReadOptions): DocumentReading {
  const { title, content } = renderPage(withColorsMarked(decodeText(bytes, encoding)), 'markdown');
  const markdown = titled(title, content);
  const note = joinNotes(
    'This is the text of a web page, without its markup, styles and scripts.',
    ...colorRemarks(markdown),
    encodingRemark(markdown),
  );
  return { kind: 'text', markdown, note };
}

export function readSitePage(bytes: Buffer, { encoding }: ReadOptions): DocumentReading {
  const source = decodeText(bytes, encoding);
  const html = Array.from(source.matchAll(PAGE_CONTENT), (match) =>
    textContent(parseDocument(match[2]!)),
  ).join('');
  const { content } = renderPage(withColorsMarked(html), 'markdown');
  if (content === '') {
    return {
      kind: 'unreadable',
      note: 'This is a site page whose text is not in its file: SharePoint builds it when it is shown. Open it in a browser.',
    };
  }
  const title = textContent(parseDocument(/<title>([^<]*)/i.exec(source)?.[1] ?? '')).trim();
  const note = joinNotes(
    'This is the text of a site page. What its web parts load, such as lists and news, is left out: open it in a browser to see that.',
    ...colorRemarks(content),
    encodingRemark(content),
  );
  return { kind: 'text', markdown: titled(title, content), note };
}

import { Text } from 'domhandler';
import { textContent } from 'domutils';
import { isNamed } from '../html.ts';
import type { Resource } from '../model.ts';
import { oneLine } from '../paragraph.ts';
import { checkWriteSize, readBody, type Body } from './body.ts';
import { element, toXhtml } from './elements.ts';
import { Media, PART_HEADERS, type NewFile } from './media.ts';

export interface NewPage {
  /** A whole XHTML document. After an unconfirmed create, `comparePages` recognises the page by it. */
  html: string;
  parts: NewFile[];
  /** As in a `WritePlan`. */
  copies: Resource[];
  notes: string[];
}

const comparable = (text: string) => oneLine(text).normalize().toLowerCase();

/**
 * Everything that creating a page sends. The body shows a file as `![](name:FILE_NAME)` or `[](name:FILE_NAME)`;
 * files that it does not mention go at the end. Refuses what Graph would, so call it before any request.
 */
export async function prepareNewPage(
  title: string,
  body: Body,
  files: NewFile[] = [],
  shown: Resource[] = [],
): Promise<NewPage> {
  const media = new Media(shown, files);
  const blocks = await readBody(body, media);
  const [first] = blocks;
  if (isNamed(first, /^h[1-6]$/) && comparable(textContent(first)) === comparable(title)) {
    const holdsMore = first.attribs['data-tag'] || /<(?:a|img|object) /.test(toXhtml([first]));
    if (!holdsMore) blocks.shift();
  }
  const document = element('html', {}, [
    element('head', {}, [
      element('title', {}, [new Text(oneLine(title))]),
      element('meta', { charset: 'utf-8' }),
    ]),
    element('body', {}, [...blocks, ...media.unplaced()]),
  ]);
  const html = `<!DOCTYPE html>${toXhtml([document])}`;
  checkWriteSize(
    files.reduce((bytes, file) => bytes + file.bytes.length + PART_HEADERS, Buffer.byteLength(html)),
  );
  return { html, parts: media.parts, copies: media.copies, notes: [...media.notes] };
}

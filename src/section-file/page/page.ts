import { limits } from '../../core/limits.ts';
import { oneLine } from '../../page/paragraph.ts';
import { DEFAULT_PLACE } from '../../page/parse.ts';
import { tooMuch } from '../failures.ts';
import type { FilePage, PageHead } from '../model.ts';
import { Property, Role, Type } from '../schema.ts';
import type { Node, Space } from '../store/space.ts';
import { fromFileTime, fromTime32, latestTime, pixelsOf } from '../store/values.ts';
import { Flow } from './flow.ts';
import { Ink } from './ink.ts';
import { css, element, escaped, printable } from './markup.ts';
import { Media } from './media.ts';
import { BlockWriter } from './outline.ts';
import { readParagraph, type Handwriting } from './paragraph.ts';
import { Recognition } from './recognition.ts';
import { runsOf } from './runs.ts';
import { DEFAULT_STYLE } from './text-style.ts';

/** Where OneNote draws a title, in pixels. */
const TITLE_PLACE = { left: 48, top: 24 };

/** Turns a page into what Graph would send for it, and adds what Graph never sends. */
export function readPage(space: Space, page: Node, created: string | null): Omit<FilePage, keyof PageHead> {
  const media = new Media(space);
  const handwriting = { ink: new Ink(space), recognition: new Recognition(space) };
  const { ink, recognition } = handwriting;
  const writer = new BlockWriter(space, media, handwriting);

  const title = readTitle(space, page, handwriting);
  const body = space.children(page).map((node) => {
    if (node.type !== Type.inkContainer) return placed(node, writer);
    ink.addContainer(node);
    return '';
  });
  const head = element('title', {}, escaped(title)) + element('meta', { name: 'created', content: created });
  const html = element(
    'html',
    {},
    element('head', {}, head) +
      element(
        'body',
        { 'data-absolute-enabled': 'true', style: 'font-family:Calibri;font-size:11pt' },
        body.join(''),
      ),
  );
  const inkml = ink.inkml();
  if (html.length + (inkml?.length ?? 0) > limits.pageBytes) throw tooMuch('The page');

  // The revision's time can be earlier than the content's, and the other way round. Recognition comes later than both.
  const revised = space.root(Role.revisionMetadata)?.properties.integer(Property.modified);
  const lastModifiedDateTime = latestTime(fromFileTime(revised), fromTime32(space.lastChange)) ?? created;
  const lines = recognition.lines(page, ink);
  return {
    title,
    lastModifiedDateTime,
    content: { html, inkml },
    recognisedWords: lines.flat(),
    recognisedLines: lines.map((words) => words.join(' ')),
    resources: media.resources,
    warnings: [...media.warnings, ...ink.warnings, ...unknownObjects(writer.unknownTypes)],
  };
}

/** The typed title. Without one, OneNote shows its reading of a handwritten title, or the page's first words. */
function readTitle(space: Space, page: Node, handwriting: Handwriting): string {
  const [outline] = space
    .children(space.child(page, Property.title))
    .filter((each) => titleTexts(space, each)[0]);
  const flow = new Flow(TITLE_PLACE.left, TITLE_PLACE.top, Infinity);
  const typed = titleTexts(space, outline).map((node) => {
    // For its handwriting.
    readParagraph(space, node, flow, handwriting);
    return runsOf(space, node, DEFAULT_STYLE)
      .map((run) => run.text)
      .join('');
  });
  const cached = space.root(Role.metadata)?.properties.text(Property.cachedTitle) ?? '';
  return oneLine(printable(typed.join(' '))) || oneLine(printable(cached));
}

/** The date and the time stand under the title node too. */
const titleTexts = (space: Space, outline: Node | undefined): Node[] =>
  space
    .children(outline)
    .flatMap((line) => space.children(line, Property.content))
    .filter((node) => node.type === Type.text && node.properties.flag(Property.isTitleText));

function placed(node: Node, writer: BlockWriter): string {
  const left = pixelsOf(node, Property.left) ?? DEFAULT_PLACE.left;
  const top = pixelsOf(node, Property.top) ?? DEFAULT_PLACE.top;
  const position = { position: 'absolute', left, top };
  if (node.type !== Type.outline) return writer.object(node, css(position));
  const width = pixelsOf(node, Property.width) || DEFAULT_PLACE.width;
  return element(
    'div',
    { style: css({ ...position, width }) },
    writer.content(node, new Flow(left, top, width)),
  );
}

function unknownObjects(types: Set<number>): string[] {
  if (types.size === 0) return [];
  const list = Array.from(types, (type) => `0x${type.toString(16)}`).join(', ');
  return [`The page holds objects that cannot be read (type ${list}).`];
}

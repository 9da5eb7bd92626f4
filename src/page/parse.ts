import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { findOne, textContent } from 'domutils';
import { readBlocks, UNSEEN_ELEMENT } from './blocks.ts';
import { isNamed, parseHtml, pixels, styleOf } from './html.ts';
import type { Outline, PageModel } from './model.ts';
import { oneLine } from './paragraph.ts';
import { inReadingOrder } from './reading-order.ts';
import { convertSymbolLetters } from './symbol-letters.ts';

/** Where OneNote starts the text of a new page. */
export const DEFAULT_PLACE = { left: 48, top: 120, width: 624 };

/** Reads a page as Graph sends it. Throws `too_large` past a limit. */
export function parsePage(html: string): PageModel {
  const { children } = parseHtml(html);
  convertSymbolLetters(children);
  const title = findOne((element) => element.name === 'title', children);
  const outlines: Outline[] = [];
  const loose: ChildNode[] = [];
  for (const node of contentOf(children)) {
    const place = isTag(node) ? placeOf(node) : null;
    if (isTag(node) && place) {
      outlines.push({ id: node.attribs.id ?? null, place, blocks: readBlocks([node]), source: [node] });
    } else {
      loose.push(node);
    }
  }
  if (loose.some((node) => !isText(node) || node.data.trim())) {
    const id = loose.findLast((node) => isNamed(node, /^div$/))?.attribs.id ?? null;
    outlines.push({ id, place: null, blocks: readBlocks(loose), source: loose });
  }
  return { title: title ? oneLine(textContent(title)) : '', outlines: inReadingOrder(outlines) };
}

function contentOf(nodes: ChildNode[]): ChildNode[] {
  return nodes.flatMap((node) => {
    if (isNamed(node, /^(?:html|body)$/)) return contentOf(node.children);
    return isNamed(node, UNSEEN_ELEMENT) ? [] : node;
  });
}

function placeOf(element: Element): Outline['place'] {
  const style = styleOf(element);
  const left = pixels(style.get('left'));
  const top = pixels(style.get('top'));
  if (left === null && top === null) return null;
  const width = pixels(style.get('width') ?? element.attribs.width);
  return { left: left ?? 0, top: top ?? 0, width: width ?? DEFAULT_PLACE.width };
}

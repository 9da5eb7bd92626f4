import { Element, isComment, isTag, isText, Text, type ChildNode } from 'domhandler';
import { UNSEEN_ELEMENT } from './blocks.ts';
import { serializeHtml, styleOf } from './html.ts';
import type { Outline } from './model.ts';
import { objectIn, SOFT_BREAK } from './paragraph.ts';
import { resourceAddress, resourceOf, shownUrl } from './resources.ts';

const NOISE_ATTRIBUTE = /^(?:on|lang$|xmlns|srcdoc$|data-fullres-src|data-src-type$|data-render-)/;
const URL_ATTRIBUTE = /^(?:href|src|data|data-original-src)$/;
const NOISE_STYLE = /^(?:margin|border)/;

/** The page's own HTML with its ids, positions and styles, less what tells a reader nothing. */
export const toTrimmedHtml = ({ source }: Outline): string => serializeHtml(trimAll(source)).trim();

function trimAll(nodes: ChildNode[]): ChildNode[] {
  // Graph sends one comment for each handwritten word.
  let afterHandwriting = false;
  return nodes.flatMap((node): ChildNode[] => {
    if (isText(node) && !node.data.trim()) {
      return afterHandwriting ? [] : [new Text(node.data.includes('\n') ? '\n' : node.data)];
    }
    const kind = isComment(node) && objectIn(node)?.kind;
    const isRepeat = afterHandwriting && kind === 'handwriting';
    afterHandwriting = kind === 'handwriting';
    if (isText(node)) return withBreaks(node.data);
    if (isTag(node)) return UNSEEN_ELEMENT.test(node.name) ? [] : [trimElement(node)];
    return kind && !isRepeat ? [node] : [];
  });
}

/** Text, with a `br` for each soft break. */
export const withBreaks = (text: string): ChildNode[] =>
  text
    .split(SOFT_BREAK)
    .flatMap((part, index) => (index > 0 ? [new Element('br', {}), new Text(part)] : new Text(part)));

function trimElement(element: Element): Element {
  const attributes: Record<string, string> = {};
  for (const [name, value] of Object.entries(element.attribs)) {
    if (name === 'style') {
      const kept = [...styleOf(element)].filter(([property]) => !NOISE_STYLE.test(property));
      if (kept.length > 0) attributes.style = kept.map((declaration) => declaration.join(':')).join(';');
    } else if (!NOISE_ATTRIBUTE.test(name)) {
      attributes[name] = URL_ATTRIBUTE.test(name) ? shownUrl(value) : value;
    }
  }
  const resource = element.name === 'img' && resourceOf(element);
  if (resource) attributes.src = resourceAddress(resource.id);
  return new Element(element.name, attributes, trimAll(element.children));
}

/** Graph does not take a page's elements back in the form in which it sent them. */
import { isTag, isText, type ChildNode, type Element, type Text } from 'domhandler';
import { findAll } from 'domutils';
import { LIST_ELEMENT } from '../blocks.ts';
import { isNamed, styleOf } from '../html.ts';
import { itemsIn, listStyleOf } from '../list-markers.ts';
import type { Paragraph } from '../model.ts';
import { PARAGRAPH_ELEMENT } from '../paragraph.ts';
import { resourceOf } from '../resources.ts';
import { tagAttribute } from '../tags.ts';
import { withBreaks } from '../trimmed-html.ts';
import { element, isBlank, keepSpaces, lineage, NO_MARGINS, settleTags, toXhtml } from './elements.ts';
import type { Media } from './media.ts';

const MEDIA_ATTRIBUTE = /^(?:alt|width|height|style|data-tag|data-id|data-original-src)$/;
const INHERITED_STYLE = /^(?:color|font-|text-decoration)/;

export function withSpacesKept(node: Text): string {
  // White space around a newline lays out the source; it is no part of the text.
  const text = node.data.replace(/\s+/g, (run) =>
    run.includes('\n') && !isNamed(node.prev, /^br$/) ? '\n' : run.replace(/^\r?\n\t*/, ''),
  );
  const first = lineage(node).find((outer) => outer.prev || !/^(?:span|a)$/.test(outer.name));
  const startsLine = node.prev ? isNamed(node.prev, /^br$/) : first?.name === 'p';
  return keepSpaces(
    startsLine
      ? text.replace(/^[ \t]+/, (indent) => indent.replaceAll('\t', '    ').replaceAll(' ', '\u00A0'))
      : text,
  );
}

/** If only sublists are left of `item`, their items, which move up to take its place and its kind of marker. */
export function orphans(item: Element, children: ChildNode[]): ChildNode[] | undefined {
  const shown = children.filter((child) => !isBlank(child) && !isNamed(child, /^br$/));
  if (!shown.every((child) => isNamed(child, LIST_ELEMENT))) return undefined;
  const items = shown.flatMap(itemsIn);
  const marker = listStyleOf(item);
  for (const { attribs } of items) {
    const others = attribs.style?.replace(/list-style-type:[^;]*;?/, '');
    const style = [marker && `list-style-type:${marker}`, others].filter(Boolean).join(';');
    if (style) attribs.style = style;
    else delete attribs.style;
    delete attribs.value;
  }
  return items;
}

/** A copy of `source` around its changed `children`, or nothing if they leave it empty. */
export function asInput(source: Element, children: ChildNode[]): ChildNode[] {
  const attributes = { ...source.attribs };
  const { name } = source;
  const shown = children.filter((child) => !isBlank(child));
  if (name === 'span' && Object.keys(attributes).length === 0) return children;
  if (/^(?:span|a|su[bp])$/.test(name) && !attributes['data-tag'] && !toXhtml(children)) return [];
  if (LIST_ELEMENT.test(name) && !shown.some((child) => !isNamed(child, /^br$/))) return [];
  if (name === 'ol') keepFirstNumber(source, children);
  if (name === 'table' && shown.length === 0) return [];
  if (name === 'td' && shown.length === 0) return [element(name, attributes, [element('br')])];
  // Graph sends a border as a style, and takes it as an attribute.
  if (name === 'table' && /^[1-9]/.test(styleOf(source).get('border') ?? '')) attributes.border = '1';
  return [settleTags(element(name, attributes, children))];
}

/** The number at which a list resumes is on its first item, which may be the one that goes. */
function keepFirstNumber(list: Element, children: ChildNode[]): void {
  const value = itemsIn(list)[0]?.attribs.value;
  const first = children.find((child) => isNamed(child, /^li$/));
  if (value && first) first.attribs.value ??= value;
}

/** A copy of `node` from an earlier state of a page, with its pictures and files as parts of the request. */
export function withMediaAsInput(node: ChildNode, media: Media): ChildNode[] {
  if (isText(node)) return withBreaks(withSpacesKept(node));
  if (!isTag(node)) return [];
  const children = node.children.flatMap((child) => withMediaAsInput(child, media));
  if (!/^(?:img|object|iframe)$/.test(node.name)) return withoutIds(asInput(node, children));
  const resource = resourceOf(node);
  const attributes = Object.fromEntries(
    Object.entries(node.attribs).filter(([name]) => MEDIA_ATTRIBUTE.test(name)),
  );
  if (resource) return [media.copy(resource, attributes), ...children];
  // A plan names a picture only by its part, whose bytes are gone.
  const { src = '' } = node.attribs;
  return src.startsWith('name:') ? children : [element(node.name, { ...attributes, src }), ...children];
}

/** The same for a paragraph, which takes along the tags and styles that it had from its item or cell. */
export function paragraphAsInput(paragraph: Paragraph, media: Media): ChildNode[] {
  const { container, leaves, tags } = paragraph;
  const isBare = !PARAGRAPH_ELEMENT.test(container.name);
  const nodes = (isBare ? outermostOf(paragraph) : container.children).flatMap((node) =>
    withMediaAsInput(node, media),
  );
  if (isBare && leaves.every((leaf) => isBlank(leaf) || isNamed(leaf, /^(?:img|object|iframe)$/)))
    return nodes;

  const inherited = lineage(container)
    .filter(({ name }) => /^(?:li|[uo]l|t[dh]|tr|table)$/.test(name))
    .toReversed()
    .flatMap((outer) => [...styleOf(outer)].filter(([property]) => INHERITED_STYLE.test(property)));
  const { id: _id, style: own = isBare ? NO_MARGINS : '', ...attributes } = isBare ? {} : container.attribs;
  const style = [...inherited.map((declaration) => declaration.join(':')), own].filter(Boolean).join(';');
  const tagged = {
    ...attributes,
    ...(style && { style }),
    ...(tags.length > 0 && { 'data-tag': tagAttribute(tags) }),
  };
  return [settleTags(element(isBare ? 'p' : container.name, tagged, nodes))];
}

/** The children of a paragraph's item or cell that hold its text. */
export const outermostOf = ({ container, leaves }: Paragraph): ChildNode[] => [
  ...new Set(leaves.map((leaf) => lineage(leaf).find(({ parent }) => parent === container) ?? leaf)),
];

/** Graph would store an id that is sent as the element's `data-id`. */
export function withoutIds(nodes: ChildNode[]): ChildNode[] {
  for (const { attribs } of findAll(({ attribs: { id } }) => id !== undefined, nodes)) delete attribs.id;
  return nodes;
}

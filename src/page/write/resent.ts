/** Graph does not take a page's elements back in the form in which it sent them. */
import type { ChildNode, Element, Text } from 'domhandler';
import { LIST_ELEMENT } from '../blocks.ts';
import { isNamed, styleOf } from '../html.ts';
import { itemsIn, listStyleOf } from '../list-markers.ts';
import { element, isBlank, keepSpaces, lineage, settleTags, toXhtml } from './elements.ts';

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
  const { id: _id, ...attributes } = source.attribs;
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

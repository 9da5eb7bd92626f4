import { Element, isTag, isText, type ChildNode } from 'domhandler';
import { appendChild, findOne, removeElement, textContent } from 'domutils';
import { isNamed, serializeHtml } from '../html.ts';

export const BLOCK_ELEMENT = /^(?:p|h[1-6]|pre|[uo]l|li|table|tr|td|div|blockquote)$/;

/** Graph's default puts 5.5pt above and below a paragraph, which suits prose but not the lines of a list. */
export const NO_MARGINS = 'margin-top:0pt;margin-bottom:0pt';

export const element = (
  name: string,
  attributes: Record<string, string> = {},
  children: ChildNode[] = [],
): Element => new Element(name, attributes, children);

/** Removing a node searches its siblings from the end, so the last goes first. */
export function moveInto(parent: Element, nodes: ChildNode[]): void {
  for (const node of nodes.toReversed()) removeElement(node);
  for (const node of nodes) appendChild(parent, node);
}

export const isBlank = (node: ChildNode): boolean => isText(node) && !/[^ \t\r\n]/.test(node.data);

/** `node` and the elements around it, innermost first. */
export function lineage(node: ChildNode): Element[] {
  const elements: Element[] = [];
  for (let at: ChildNode | null = node; at; at = at.parent) if (isTag(at)) elements.push(at);
  return elements;
}

/** The list item whose first line `holder` is. */
export function itemLedBy(holder: Element): Element | undefined {
  const { parent } = holder;
  return isNamed(parent, /^li$/) && parent.children.find((child) => !isBlank(child)) === holder
    ? parent
    : undefined;
}

/** Graph collapses white space on the way in, but not no-break spaces. */
export const keepSpaces = (text: string): string =>
  text.replace(/ {2,}/g, (run) => '\u00A0'.repeat(run.length));

/** Well-formed XHTML, which knows neither `&nbsp;` nor control characters. */
export const toXhtml = (nodes: ChildNode[]): string =>
  serializeHtml(nodes)
    .replaceAll('&nbsp;', '&#160;')
    .replace(/[^\P{Cc}\t\n\r]|[\uFFFE\uFFFF]/gu, '')
    .toWellFormed();

/** Puts each stretch of inline content among `nodes` into a paragraph. */
export function inParagraphs(nodes: ChildNode[], attributes: Record<string, string> = {}): ChildNode[] {
  const blocks: ChildNode[] = [];
  let open: Element | undefined;
  for (const node of nodes) {
    if (isNamed(node, BLOCK_ELEMENT) || (!open && isNamed(node, /^(?:br|img|object|iframe)$/))) {
      blocks.push(node);
      open = undefined;
    } else if (open) {
      open.children.push(node);
    } else if (!isBlank(node)) {
      blocks.push((open = element('p', { ...attributes }, [node])));
    }
  }
  return blocks;
}

/** Removes and returns the tags of `node` and of the inline elements in it. */
function takeTags(node: ChildNode): string[] {
  if (!isTag(node) || node.name === 'img') return [];
  const own = node.attribs['data-tag']?.split(',') ?? [];
  delete node.attribs['data-tag'];
  const inner = node.children.filter((child) => !isNamed(child, BLOCK_ELEMENT)).flatMap(takeTags);
  node.children = node.children.filter((child) => !isNamed(child, /^span$/) || child.children.length > 0);
  return [...own, ...inner];
}

function addTags(node: Element, tags: string[]): void {
  const all = new Set([...tags, ...takeTags(node)]);
  if (all.size === 0) return;
  // Graph drops a paragraph that has no text, and its tags with it.
  const picture = !textContent(node).trim() && findOne(({ name }) => name === 'img', node.children);
  (picture || node).attribs['data-tag'] = [...all].join(',');
}

/**
 * Moves tags to where Graph accepts them. It sends them on spans, but takes none there, and a list
 * overrides the tags of its items. A paragraph holds a tag anywhere.
 */
export function settleTags(block: Element): Element {
  if (/^(?:p|h[1-6])$/.test(block.name)) addTags(block, []);
  if (block.name !== 'li' && block.name !== 'td') return block;
  const tags = takeTags(block);
  if (tags.length > 0 || block.children.some((child) => isNamed(child, BLOCK_ELEMENT))) {
    block.children = inParagraphs(block.children, { style: NO_MARGINS });
  }
  const first = block.children.find((child) => isNamed(child, /^(?:p|h[1-6]|img)$/));
  if (first && tags.length > 0) addTags(first, tags);
  return block;
}

/** An item that is sent without its list carries its own tags. */
export function asLoneItem(item: Element): Element {
  const [only, ...others] = item.children;
  if (!isNamed(only, /^p$/) || others.length > 0 || only.attribs.style !== NO_MARGINS) return item;
  const { style: _margins, ...attributes } = only.attribs;
  return element('li', { ...item.attribs, ...attributes }, only.children);
}

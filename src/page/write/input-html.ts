import { isTag, isText, Text, type ChildNode, type Element } from 'domhandler';
import { findOne } from 'domutils';
import { limits, tooDeep } from '../../core/limits.ts';
import { LIST_ELEMENT } from '../blocks.ts';
import { isNamed, parseHtml } from '../html.ts';
import { itemsIn } from '../list-markers.ts';
import { CODE_FONT, QUOTE_COLOR, RULE } from '../text-style.ts';
import { doneState, tagsOn } from '../tags.ts';
import { BLOCK_ELEMENT, element, inParagraphs, isBlank, keepSpaces, settleTags } from './elements.ts';
import type { Media } from './media.ts';

const QUOTE_STYLE = `color:${QUOTE_COLOR};font-style:italic`;
const CODE_STYLE = `font-family:${CODE_FONT}`;
/** Shaded, not bold, so that a header reads back as it was written. */
const HEADER_STYLE = 'background-color:#f2f2f2';

const SPAN_STYLES: [RegExp, string][] = [
  [/^(?:b|strong)$/, 'font-weight:bold'],
  [/^(?:i|em|cite)$/, 'font-style:italic'],
  [/^(?:s|del|strike)$/, 'text-decoration:line-through'],
  [/^(?:u|ins)$/, 'text-decoration:underline'],
  [/^mark$/, 'background-color:yellow'],
  [/^(?:code|kbd|samp)$/, CODE_STYLE],
];
const KEPT_ELEMENT = /^(?:span|sup|sub|br|tr)$/;
const WRAPPER_ELEMENT =
  /^(?:div|section|article|main|header|footer|aside|nav|address|figure|figcaption|dl|dt|dd)$/;
/** Two of these in a row would look like one. */
const MERGING_ELEMENT = /^(?:blockquote|table|pre|[uo]l)$/;

interface Context {
  media: Media;
  /** Shared by the whole body, to number its code blocks. */
  counter: { listings: number };
  /** The outline that will hold the body counts as one. */
  depth: number;
  quoted?: boolean;
  inItem?: boolean;
  inCode?: boolean;
}

/** Turns ordinary clean HTML, for within a paragraph, into what OneNote understands. */
export const toInputInlines = (html: string, media: Media): ChildNode[] =>
  convertAll(parseHtml(html).children, { media, counter: { listings: 0 }, depth: 0 });

/** The same for whole blocks. */
export const toInputBlocks = (html: string, media: Media): ChildNode[] =>
  asBlocks(toInputInlines(html, media), false);

function asBlocks(nodes: ChildNode[], quoted: boolean | undefined): ChildNode[] {
  const blocks = inParagraphs(nodes, quoted ? { style: QUOTE_STYLE } : {});
  return blocks.map((block) => (isNamed(block, /^p$/) ? settleTags(block) : block));
}

function convertAll(nodes: ChildNode[], outer: Context): ChildNode[] {
  const context = { ...outer, depth: outer.depth + 1 };
  if (context.depth > limits.nesting)
    throw tooDeep('What is to be written', 'Flatten its lists or quotations.');
  let previous: ChildNode | undefined;
  return nodes.flatMap((node) => {
    const repeats =
      isNamed(node, MERGING_ELEMENT) && isNamed(previous, MERGING_ELEMENT) && previous.name === node.name;
    if (!isBlank(node)) previous = node;
    return repeats ? [element('br'), ...convert(node, context)] : convert(node, context);
  });
}

function styled({ attribs }: Element, style: string | undefined): Record<string, string> {
  const { class: _class, title: _title, ...attributes } = attribs;
  return style ? { ...attributes, style: attribs.style ? `${style};${attribs.style}` : style } : attributes;
}

function convert(node: ChildNode, context: Context): ChildNode[] {
  if (isText(node)) return [new Text(context.inCode ? keepSpaces(node.data) : node.data)];
  if (!isTag(node)) return [];
  const { name } = node;
  const { quoted } = context;
  const inside = (change?: Partial<Context>) => convertAll(node.children, { ...context, ...change });

  const spanStyle = SPAN_STYLES.find(([names]) => names.test(name))?.[1];
  if (spanStyle) {
    const style = quoted ? spanStyle.replace('italic', 'normal') : spanStyle;
    return [element('span', styled(node, style), inside(style === CODE_STYLE ? { inCode: true } : {}))];
  }
  if (/^h[1-6]$/.test(name)) {
    return [
      settleTags(
        element(name, node.attribs, quoted ? [element('span', { style: QUOTE_STYLE }, inside())] : inside()),
      ),
    ];
  }
  if (LIST_ELEMENT.test(name)) return list(node, context);
  switch (name) {
    case 'p': {
      const children = inside();
      const isOnlyMedia = children.every(
        (child) => isBlank(child) || isNamed(child, /^(?:img|object|iframe|br)$/),
      );
      if (isOnlyMedia && !node.attribs['data-tag']) return children.filter((child) => !isBlank(child));
      return [settleTags(element('p', styled(node, quoted ? QUOTE_STYLE : undefined), children))];
    }
    case 'blockquote':
      return asBlocks(inside({ quoted: true }), true);
    case 'pre':
      return [listing(node, context)];
    case 'hr':
      return [element('p', {}, [new Text(RULE)])];
    case 'li': {
      const children = inside({ inItem: true });
      return [settleTags(element('li', node.attribs, quoted ? asBlocks(children, true) : children))];
    }
    case 'table': {
      const children = inside({ quoted: false, inItem: false });
      const rows = children.filter((child) => isNamed(child, /^tr$/));
      const caption = asBlocks(
        children.filter((child) => !isNamed(child, /^tr$/)),
        quoted,
      );
      return [...caption, element('table', { border: '1', ...node.attribs }, rows)];
    }
    case 'th':
    case 'td':
      return [settleTags(element('td', styled(node, name === 'th' ? HEADER_STYLE : undefined), inside()))];
    case 'input':
      if (node.attribs.type !== 'checkbox') return [];
      return [element('span', { 'data-tag': 'checked' in node.attribs ? 'to-do:completed' : 'to-do' })];
    case 'a':
    case 'img':
    case 'object':
      return (
        context.media.resolve(node) ??
        (node.attribs.href ? [element('a', styled(node, undefined), inside())] : inside())
      );
    default:
      if (KEPT_ELEMENT.test(name)) return [element(name, node.attribs, inside())];
      return WRAPPER_ELEMENT.test(name) ? wrapper(node, inside(), quoted) : inside();
  }
}

function wrapper(node: Element, children: ChildNode[], quoted: boolean | undefined): ChildNode[] {
  if (children.some((child) => isNamed(child, BLOCK_ELEMENT))) {
    const blocks = asBlocks(children, quoted);
    return Object.keys(node.attribs).length > 0 ? [element('div', node.attribs, blocks)] : blocks;
  }
  return [settleTags(element('p', styled(node, quoted ? QUOTE_STYLE : undefined), children))];
}

function codeText(node: ChildNode): string {
  if (isText(node)) return node.data;
  if (!isTag(node)) return '';
  return node.name === 'br' ? '\n' : node.children.map(codeText).join('');
}

function listing(pre: Element, { counter, quoted }: Context): Element {
  const language = /^language-([\w+#.-]+)$/.exec(findOne(() => true, pre.children)?.attribs.class ?? '')?.[1];
  const id = ['code', ++counter.listings, language].filter(Boolean).join('-');
  const code = codeText(pre).replace(/^\n+/, '').trimEnd();
  return element('pre', { 'data-id': id, style: quoted ? `${CODE_STYLE};${QUOTE_STYLE}` : CODE_STYLE }, [
    new Text(code),
  ]);
}

function list(node: Element, context: Context): ChildNode[] {
  const { 'data-tag': sharedTags, ...attributes } = node.attribs;
  const items = itemsIn(node);
  if (sharedTags) for (const item of items) item.attribs['data-tag'] ??= sharedTags;
  // Graph's own output numbers a list through its first item.
  if (attributes.start && items[0]) items[0].attribs.value ??= attributes.start;
  const children = convertAll(node.children, context).filter((child) => !isBlank(child));

  // A plain checklist has no bullets in OneNote.
  const todos = children.map((item) =>
    isTag(item) && item.children.length === 1 ? item.children[0] : undefined,
  );
  const isTodo = (todo: ChildNode | undefined): todo is Element =>
    isNamed(todo, /^p$/) && findOne((part) => doneState(tagsOn(part)) !== null, [todo]) !== null;
  if (node.name === 'ul' && !context.inItem && todos.every(isTodo)) return todos;
  return [element(node.name, attributes, children)];
}

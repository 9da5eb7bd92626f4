import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import type { BlockContent, DefinitionContent, Heading, PhrasingContent } from 'mdast';
import { markdownTable, pictureMarker, text, verbatim, writeMarkdown } from './markdown.ts';
import { children } from './xml.ts';

type Block = BlockContent | DefinitionContent;

/** Word's own limit is 63. */
const MAX_COLUMN_SPAN = 64;
const NOTE_ID = /^#?(footnote|endnote|comment)-(-?\d+)$/;

/** Reads the few elements that mammoth writes. */
export const htmlToBlocks = (html: string): Block[] => blocks(parseDocument(html).children);

function blocks(nodes: ChildNode[]): Block[] {
  const result: Block[][] = [];
  let loose: ChildNode[] = [];
  const endParagraph = () => {
    const content = phrasing(loose);
    if (content.length > 0) result.push([{ type: 'paragraph', children: content }]);
    loose = [];
  };
  for (const node of nodes) {
    const converted = isTag(node) ? block(node) : undefined;
    if (converted) {
      endParagraph();
      result.push(converted);
    } else loose.push(node);
  }
  endParagraph();
  return result.flat();
}

/** Undefined for what belongs inside a paragraph. */
function block(element: Element): Block[] | undefined {
  const { name } = element;
  if (/^h[1-6]$/.test(name)) {
    return [
      { type: 'heading', depth: Number(name[1]) as Heading['depth'], children: phrasing(element.children) },
    ];
  }
  if (name === 'p') return blocks(element.children);
  if (name === 'blockquote') return [{ type: 'blockquote', children: blocks(element.children) }];
  if (name === 'table') return [verbatim(markdownTable(grid(element)))];
  if (name === 'dl') return children(element, 'dt').flatMap((term) => noteDefinition(term, term.next));
  if (name !== 'ul' && name !== 'ol') return undefined;

  const items = children(element, 'li');
  if (NOTE_ID.test(items[0]?.attribs.id ?? '')) return items.flatMap((item) => noteDefinition(item, item));
  return [
    {
      type: 'list',
      ordered: name === 'ol',
      spread: false,
      children: items.map((item) => ({ type: 'listItem', spread: false, children: blocks(item.children) })),
    },
  ];
}

/** Footnotes, endnotes and comments all become Markdown footnotes. */
function noteLabel(reference = ''): string | undefined {
  const [, kind, number] = NOTE_ID.exec(reference) ?? [];
  return kind === 'footnote' ? number : kind && `${kind}-${number}`;
}

function noteDefinition(anchor: Element, body: ChildNode | null): Block[] {
  const identifier = noteLabel(anchor.attribs.id);
  if (!identifier || !body || !isTag(body)) return [];
  return [{ type: 'footnoteDefinition', identifier, children: blocks(body.children) }];
}

/** A merged cell leaves the places that it covers empty, so that the other cells stay under their headings. */
function grid(table: Element): string[][] {
  const rows = children(table).flatMap((child) => (child.name === 'tr' ? child : children(child, 'tr')));
  const cells = rows.map((): string[] => []);
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of children(row)) {
      while (cells[top]?.[left] !== undefined) left++;
      const columns = Math.min(Number(cell.attribs.colspan) || 1, MAX_COLUMN_SPAN);
      for (const covered of cells.slice(top, top + (Number(cell.attribs.rowspan) || 1))) {
        for (let column = left; column < left + columns; column++) covered[column] = '';
      }
      cells[top]![left] = writeMarkdown(blocks(cell.children));
    }
  }
  return cells;
}

const phrasing = (nodes: ChildNode[]): PhrasingContent[] => trimmed(nodes.flatMap(inline));

/** Spaces at either end would be written as character references. */
function trimmed(nodes: PhrasingContent[]): PhrasingContent[] {
  const content = [...nodes];
  const isBlank = (node?: PhrasingContent) =>
    node?.type === 'break' || (node?.type === 'text' && !node.value.trim());
  while (isBlank(content.at(-1))) content.pop();
  while (isBlank(content[0])) content.shift();
  const [head, tail] = [content[0], content.at(-1)];
  if (head?.type === 'text') head.value = head.value.trimStart();
  if (tail?.type === 'text') tail.value = tail.value.trimEnd();
  return content;
}

const emphases = { strong: 'strong', em: 'emphasis', s: 'delete' } as const;

function inline(node: ChildNode): PhrasingContent[] {
  if (isText(node)) return [text(node.data)];
  if (!isTag(node)) return [];
  const { name, attribs } = node;
  const content = node.children.flatMap(inline);
  switch (name) {
    case 'br':
      return [{ type: 'break' }];
    case 'img':
      return [pictureMarker(attribs.alt)];
    case 'math':
      return [verbatim(textContent(node))];
    case 'input':
      return [text(attribs.checked === undefined ? '☐' : '☑')];
    case 'a':
      return link(attribs.href, content);
    case 'sup':
    case 'sub':
      if (content.every(({ type }) => type === 'footnoteReference')) return content;
      return [verbatim(`<${name}>`), ...content, verbatim(`</${name}>`)];
    case 'strong':
    case 'em':
    case 's':
      return emphasised(emphases[name], content);
    default:
      return content;
  }
}

function link(target: string | undefined, content: PhrasingContent[]): PhrasingContent[] {
  const identifier = noteLabel(target);
  if (identifier) return [{ type: 'footnoteReference', identifier }];
  if (/^#(footnote|endnote|comment)-ref-/.test(target ?? '')) return [];
  return !target || target.startsWith('#') ? content : [{ type: 'link', url: target, children: content }];
}

/** Word often makes the space after a word bold as well; in Markdown it must stay outside. */
function emphasised(type: 'strong' | 'emphasis' | 'delete', content: PhrasingContent[]): PhrasingContent[] {
  const [head, tail] = [content[0], content.at(-1)];
  const before = head?.type === 'text' && /^\s/.test(head.value) ? [text(' ')] : [];
  const after = tail?.type === 'text' && /\s$/.test(tail.value) ? [text(' ')] : [];
  const words = trimmed(content);
  return words.length === 0 ? before : [...before, { type, children: words }, ...after];
}

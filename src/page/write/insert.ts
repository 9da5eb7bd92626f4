import type { ChildNode, Element } from 'domhandler';
import { LIST_ELEMENT } from '../blocks.ts';
import { isNamed } from '../html.ts';
import { itemLedBy, lineage, type Changes, type Editor } from './changes.ts';
import { element, settleTags } from './elements.ts';
import { toInputBlocks } from './input-html.ts';
import { rowAround, rowLike, rowLines } from './rows.ts';

export type Position = 'before' | 'after';

export const blocksFrom = (source: string, { markdown, media }: Omit<Editor, 'changes'>): ChildNode[] =>
  toInputBlocks(markdown.render(source), media);

/**
 * Beside a list item, lists and to-dos become items of the same list, or its children if they are indented further.
 * Beside a cell, `| a | b |` becomes a row; anything else beside a whole row goes beside its table.
 */
export function insertMarkdown(holder: Element, position: Position, source: string, editor: Editor): void {
  const { changes } = editor;
  const row = rowAround(holder);
  const rows = row && rowLines(source)?.map((line) => rowLike(row, line, editor));
  if (rows) return changes.insert(row, position, rows);
  const table = holder === row && lineage(row).find(({ name }) => name === 'table');
  if (table) return changes.insert(table, position, blocksFrom(source, editor));

  const item = itemLedBy(holder);
  const indent = /^ +(?=(?:[-*+]|\d+[.)]) )/.exec(source)?.[0];
  if (!item || !indent) return insertBlocks(holder, position, blocksFrom(source, editor), changes);

  const end = new RegExp(`\\n(?!${indent}|\\r?\\n)`).exec(source)?.index ?? source.length;
  const indented = blocksFrom(`\n${source.slice(0, end)}`.replaceAll(`\n${indent}`, '\n'), editor);
  if (position === 'after' && indent.length > indentOf(item)) insertChildren(holder, item, indented, changes);
  else insertBlocks(holder, position, indented, changes);
  if (source.slice(end).trim()) insertMarkdown(holder, position, source.slice(end + 1), editor);
}

/** How far the page's Markdown indents `item`. */
const indentOf = (item: Element): number =>
  lineage(item)
    .filter((outer) => isNamed(outer, LIST_ELEMENT))
    .slice(1)
    .reduce((spaces, { name }) => spaces + (name === 'ol' ? '1. ' : '- ').length, 0);

const itemsIn = (list: Element): Element[] => list.children.filter((child) => isNamed(child, /^li$/));

/** `blocks` as list items with the bullet of `model`. */
function asItems(blocks: ChildNode[], model: Element | undefined): Element[] {
  const bulletStyle = /list-style-type:[^;]*/.exec(model?.attribs.style ?? '')?.[0];
  const contents = blocks.flatMap((block) => {
    if (isNamed(block, /^br$/)) return [];
    if (isNamed(block, LIST_ELEMENT)) return itemsIn(block).map((child) => child.children);
    return [isNamed(block, /^p$/) && !block.attribs.style ? block.children : [block]];
  });
  return contents.map((children) =>
    settleTags(element('li', bulletStyle ? { style: bulletStyle } : {}, children)),
  );
}

/** They come after the children that the item has. */
function insertChildren(holder: Element, item: Element, blocks: ChildNode[], changes: Changes): void {
  const sublist = item.children.findLast((child) => isNamed(child, LIST_ELEMENT));
  const last = sublist && itemsIn(sublist).at(-1);
  if (last) return changes.insert(last, 'after', asItems(blocks, last));
  changes.rewrite(item);
  const name = isNamed(blocks[0], /^ol$/) ? 'ol' : 'ul';
  changes.insert(holder, 'after', [element(name, {}, asItems(blocks, undefined))]);
}

function insertBlocks(holder: Element, position: Position, blocks: ChildNode[], changes: Changes): void {
  const item = itemLedBy(holder);
  const list = item?.parent;
  if (!item || !isNamed(list, LIST_ELEMENT)) return changes.insert(holder, position, blocks);

  const isAtEdge = item === itemsIn(list).at(position === 'before' ? 0 : -1) && !isNamed(list.parent, /^li$/);
  const isItems = (block: ChildNode) =>
    isNamed(block, LIST_ELEMENT) || (isNamed(block, /^p$/) && block.attribs['data-tag']);
  if (isAtEdge && list.attribs.id && !isItems(blocks.at(position === 'before' ? -1 : 0)!))
    return changes.insert(list, position, blocks);

  const added = asItems(blocks, item);
  // The number at which a list resumes belongs to whichever item comes first.
  if (position === 'before' && item.attribs.value) {
    changes.rewrite(item);
    added[0]!.attribs.value = item.attribs.value;
    delete item.attribs.value;
  }
  changes.insert(item, position, added);
}

import type { ChildNode, Element } from 'domhandler';
import { LIST_ELEMENT } from '../blocks.ts';
import { isNamed } from '../html.ts';
import { BULLET, itemsIn, LETTERS, listStyleOf, markersIn } from '../list-markers.ts';
import { blocksFrom } from './body.ts';
import type { Changes, Editor } from './changes.ts';
import { element, itemLedBy, lineage, settleTags } from './elements.ts';
import { isLetteredLike, lettersBefore, styleStartedBy, withNumbers } from './lettered-lists.ts';
import { rowAround, rowLike, rowLines } from './rows.ts';

export type Position = 'before' | 'after';

const ITEM_INDENT = new RegExp(`^ +(?=(?:[-*+]|\\d+[.)]|${LETTERS}\\.) )`);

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
  const indent = ITEM_INDENT.exec(source)?.[0];
  if (!item || !indent) {
    const numbered = item && isLetteredLike(source, item) ? withNumbers(source) : source;
    return insertBlocks(holder, position, blocksFrom(numbered, editor), changes);
  }

  const end = new RegExp(`\\n(?!${indent}|\\r?\\n)`).exec(source)?.index ?? source.length;
  const indented = blocksFrom(
    withNumbers(`\n${source.slice(0, end)}`.replaceAll(`\n${indent}`, '\n')),
    editor,
  );
  if (position === 'after' && indent.length > indentOf(item)) {
    insertChildren(holder, item, indented, styleStartedBy(lettersBefore(source)), changes);
  } else {
    insertBlocks(holder, position, indented, changes);
  }
  if (source.slice(end).trim()) insertMarkdown(holder, position, source.slice(end + 1), editor);
}

/** How far the page's Markdown indents `item`: by the markers of the items that its lists lie in, or follow. */
function indentOf(item: Element): number {
  const around = lineage(item).slice(1);
  const markers = around.flatMap((list, at) => {
    if (at === 0 || !isNamed(list, LIST_ELEMENT)) return [];
    const upToChild = list.children.slice(0, list.children.indexOf(around[at - 1]!) + 1);
    const parentItem = upToChild.findLast((child) => isNamed(child, /^li$/));
    return (parentItem && markersIn(list).get(parentItem)) ?? BULLET;
  });
  return markers.join('').length;
}

/** `blocks` as list items with this `list-style-type`. */
function asItems(blocks: ChildNode[], style: string | undefined): Element[] {
  const contents = blocks.flatMap((block) => {
    if (isNamed(block, /^br$/)) return [];
    if (isNamed(block, LIST_ELEMENT)) return itemsIn(block).map((child) => child.children);
    return [isNamed(block, /^p$/) && !block.attribs.style ? block.children : [block]];
  });
  return contents.map((children) =>
    settleTags(element('li', style ? { style: `list-style-type:${style}` } : {}, children)),
  );
}

/** They come after the children that the item has, and in their style. `style` is for an item that has none. */
function insertChildren(
  holder: Element,
  item: Element,
  blocks: ChildNode[],
  style: string | undefined,
  changes: Changes,
): void {
  const sublist = item.children.findLast((child) => isNamed(child, LIST_ELEMENT));
  const last = sublist && itemsIn(sublist).at(-1);
  if (last) return changes.insert(last, 'after', asItems(blocks, listStyleOf(last)));
  changes.rewrite(item);
  const name = isNamed(blocks[0], /^ol$/) ? 'ol' : 'ul';
  changes.insert(holder, 'after', [element(name, {}, asItems(blocks, style))]);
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

  const added = asItems(blocks, listStyleOf(item));
  // The number at which a list resumes belongs to whichever item comes first.
  if (position === 'before' && item.attribs.value) {
    changes.rewrite(item);
    added[0]!.attribs.value = item.attribs.value;
    delete item.attribs.value;
  }
  changes.insert(item, position, added);
}

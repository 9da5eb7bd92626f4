import type { ChildNode, Element } from 'domhandler';
import type { MarkdownIt } from 'markdown-it';
import { LIST_ELEMENT } from '../blocks.ts';
import { isNamed } from '../html.ts';
import { itemLedBy, lineage, type Changes } from './changes.ts';
import { element, settleTags } from './elements.ts';
import { toInputBlocks, toInputInlines } from './input-html.ts';
import { cellsOf } from './markdown-input.ts';
import type { Media } from './media.ts';

/** What an edit needs to turn its Markdown into changes. */
export interface Editor {
  changes: Changes;
  markdown: MarkdownIt;
  media: Media;
}

export const blocksFrom = (source: string, { markdown, media }: Omit<Editor, 'changes'>): ChildNode[] =>
  toInputBlocks(markdown.render(source), media);

export const inlinesFrom = (source: string, { markdown, media }: Editor): ChildNode[] =>
  toInputInlines(markdown.renderInline(source), media);

type Position = 'before' | 'after';

/** Beside a list item, lists and to-dos become items of the same list. Beside a cell, `| a | b |` becomes a row. */
export function insertMarkdown(holder: Element, position: Position, source: string, editor: Editor): void {
  const row = lineage(holder).find(({ name }) => name === 'tr');
  const lines = source.trim().split(/\r?\n/);
  if (row && lines.every((line) => /^\s*\|.*\|\s*$/.test(line) && !/^[-|:\s]*-[-|:\s]*$/.test(line))) {
    editor.changes.insert(
      row,
      position,
      lines.map((line) => rowLike(row, line, editor)),
    );
  } else {
    insertBlocks(holder, position, blocksFrom(source, editor), editor.changes);
  }
}

function rowLike(row: Element, line: string, editor: Editor): Element {
  const cells = cellsOf(line).map((cell) => inlinesFrom(cell.trim().replaceAll('\\|', '|'), editor));
  const models = row.children.filter((child) => isNamed(child, /^td$/));
  const length = Math.max(cells.length, models.length);
  return element(
    'tr',
    {},
    Array.from({ length }, (_, index) => {
      // The neighbour may be the shaded header.
      const style = models[index]?.attribs.style?.replace(/background-color:[^;]*;?/, '');
      return element('td', style ? { style } : {}, cells[index]?.length ? cells[index] : [element('br')]);
    }),
  );
}

function insertBlocks(holder: Element, position: Position, blocks: ChildNode[], changes: Changes): void {
  const item = itemLedBy(holder);
  const list = item?.parent;
  if (!item || !isNamed(list, LIST_ELEMENT)) return changes.insert(holder, position, blocks);

  const items = list.children.filter((child) => isNamed(child, /^li$/));
  const isAtEdge = item === items.at(position === 'before' ? 0 : -1) && !isNamed(list.parent, /^li$/);
  const isItems = (block: ChildNode) =>
    isNamed(block, LIST_ELEMENT) || (isNamed(block, /^p$/) && block.attribs['data-tag']);
  if (isAtEdge && list.attribs.id && !isItems(blocks.at(position === 'before' ? -1 : 0)!))
    return changes.insert(list, position, blocks);

  const bulletStyle = /list-style-type:[^;]*/.exec(item.attribs.style ?? '')?.[0];
  const contents = blocks.flatMap((block) => {
    if (isNamed(block, /^br$/)) return [];
    if (!isNamed(block, LIST_ELEMENT))
      return [isNamed(block, /^p$/) && !block.attribs.style ? block.children : [block]];
    return block.children.filter((child) => isNamed(child, /^li$/)).map((child) => child.children);
  });
  const added = contents.map((children) =>
    settleTags(element('li', bulletStyle ? { style: bulletStyle } : {}, children)),
  );
  // The number at which a list resumes belongs to whichever item comes first.
  if (position === 'before' && item.attribs.value) {
    changes.rewrite(item);
    added[0]!.attribs.value = item.attribs.value;
    delete item.attribs.value;
  }
  changes.insert(item, position, added);
}

import type { Element, ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import type { List, PhrasingContent, RootContent } from 'mdast';
import { equationMarkdown } from './equations.ts';
import { markdownTable, paragraph, text, verbatim } from './markdown.ts';
import type { Part } from './part.ts';
import { children, descendants, first, nameOf } from './xml.ts';

/** A table, chart or SmartArt. */
export function frameBlocks(frame: Element, part: Part): RootContent[] {
  const table = first(frame, 'tbl');
  if (table) {
    return [verbatim(markdownTable(children(table, 'tr').map((row) => children(row, 'tc').map(plainText))))];
  }
  const chart = part.partNamedBy(first(frame, 'chart'));
  if (chart) return chartBlocks(chart.root);
  const smartArt = part.partNamedBy(first(frame, 'relIds'), 'dm');
  return smartArt ? textBlocks(smartArt.root, smartArt, true) : [verbatim('[Embedded object]')];
}

/** A chart keeps a copy of the values that it shows: a table of them has a row a category and a column a series. */
function chartBlocks(chart: ParentNode): RootContent[] {
  const valuesOf = (series: Element, ...names: string[]) => {
    const holder = children(series).find((child) => names.includes(nameOf(child)));
    const points = descendants(first(holder, 'lvl') ?? holder, 'pt');
    return new Map(points.map((point) => [Number(point.attribs.idx), textContent(point).trim()]));
  };
  const series = descendants(chart, 'ser');
  const rows = new Map<string, string[]>();
  for (const [column, one] of series.entries()) {
    const categories = valuesOf(one, 'cat', 'xVal');
    for (const [index, value] of valuesOf(one, 'val', 'yVal')) {
      const category = categories.get(index) ?? String(index + 1);
      const row = rows.get(`${index} ${category}`) ?? [category];
      row[column + 1] = value;
      rows.set(`${index} ${category}`, row);
    }
  }
  const names = series.map(
    (one, at) => textContent(descendants(children(one, 'tx')[0], 'v')) || `Series ${at + 1}`,
  );
  const title = plainText(children(first(chart, 'chart'), 'title')[0]);
  return [
    paragraph(title ? `Chart: ${title}` : 'Chart'),
    verbatim(
      rows.size > 0 ? markdownTable([['', ...names], ...rows.values()]) : '(its data is not in the file)',
    ),
  ];
}

/** Paragraphs, with those that have a bullet or a number nested into lists by their level. */
export function textBlocks(shape: ParentNode, part: Part, bulletedByDefault: boolean): RootContent[] {
  const blocks: RootContent[] = [];
  const openLists: List[] = [];
  for (const source of descendants(shape, 'p')) {
    if (paragraphText(source) === '') continue;
    const line = { type: 'paragraph', children: runs(source, part) } as const;
    const [properties] = children(source, 'pPr');
    const has = (name: string) => children(properties, name).length > 0;
    const ordered = has('buAutoNum');
    if (!ordered && !has('buChar') && (has('buNone') || !bulletedByDefault)) {
      blocks.push(line);
      openLists.length = 0;
      continue;
    }
    const level = Math.min(Math.max(0, Number(properties?.attribs.lvl) || 0), openLists.length, 8);
    let list = openLists[level];
    if (list?.ordered !== ordered) {
      list = { type: 'list', ordered, spread: false, children: [] };
      (openLists[level - 1]?.children.at(-1)?.children ?? blocks).push(list);
    }
    openLists.splice(level, Infinity, list);
    list.children.push({ type: 'listItem', spread: false, children: [line] });
  }
  return blocks;
}

function runs(line: Element, part: Part): PhrasingContent[] {
  const pieces = children(line).filter((run) => nameOf(run) === 'br' || runText(run) !== '');
  return pieces.map((run, at): PhrasingContent => {
    if (nameOf(run) === 'br') return { type: 'break' };
    let words = runText(run);
    if (first(run, 'oMath')) return verbatim(words);
    if (at === 0) words = words.trimStart();
    if (at === pieces.length - 1) words = words.trimEnd();
    const url = part.addressNamedBy(first(run, 'hlinkClick'));
    return url ? { type: 'link', url, children: [text(words)] } : text(words);
  });
}

function runText(run: Element): string {
  if (nameOf(run) === 'br') return '\n';
  return descendants(run, 'oMath').map(equationMarkdown).join(' ') || textContent(descendants(run, 't'));
}

const paragraphText = (line: Element): string => children(line).map(runText).join('').trim();
export const plainText = (parent: Element | undefined): string =>
  descendants(parent, 'p').map(paragraphText).filter(Boolean).join('\n');

import type { Element, ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import type { Inline } from '../page/model.ts';
import { hanging } from '../page/text.ts';
import { mathmlOf } from './equations.ts';
import { escaped, linesFrom, markdownTable, paragraph, plainParagraph, run } from './markdown.ts';
import { NumberFormat } from './number-format.ts';
import type { Part } from './part.ts';
import { children, descendants, first, nameOf } from './xml.ts';

/** A table, chart or SmartArt. */
export function frameBlocks(frame: Element, part: Part): string[] {
  const table = first(frame, 'tbl');
  if (table) {
    const cellText = (cell: Element) => textBlocks(cell, part, false).join('\n');
    return [markdownTable(children(table, 'tr').map((row) => children(row, 'tc').map(cellText)))];
  }
  const chart = part.partNamedBy(first(frame, 'chart'));
  if (chart) return chartBlocks(chart.root);
  const smartArt = part.partNamedBy(first(frame, 'relIds'), 'dm');
  return smartArt ? textBlocks(smartArt.root, smartArt, true) : ['[Embedded object]'];
}

/** A chart keeps a copy of the values that it shows: a table of them has a row a category and a column a series. */
function chartBlocks(chart: ParentNode): string[] {
  const valuesOf = (series: Element, ...names: string[]) => {
    const holder = children(series).find((child) => names.includes(nameOf(child)));
    const points = descendants(first(holder, 'lvl') ?? holder, 'pt');
    const pattern = first(holder, 'formatCode');
    const format = pattern && new NumberFormat(textContent(pattern));
    const shown = (value: string) =>
      format && value && Number.isFinite(Number(value)) ? format.show(Number(value)).text : escaped(value);
    return new Map(points.map((point) => [Number(point.attribs.idx), shown(textContent(point).trim())]));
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
    (one, at) => escaped(textContent(descendants(children(one, 'tx')[0], 'v'))) || `Series ${at + 1}`,
  );
  const title = plainText(children(first(chart, 'chart'), 'title')[0]);
  return [
    plainParagraph(title ? `Chart: ${title}` : 'Chart'),
    rows.size > 0 ? markdownTable([['', ...names], ...rows.values()]) : '(its data is not in the file)',
  ];
}

const DEEPEST_LEVEL = 8;

/** Paragraphs, with those that have a bullet or a number nested into lists by their level. */
export function textBlocks(shape: ParentNode, part: Part, bulletedByDefault: boolean): string[] {
  const blocks: string[][] = [];
  /** The latest item of the list that is being written, after those that it is nested in. Levels can be skipped. */
  let open: { level: number; number: number | null; indent: string }[] = [];
  for (const source of descendants(shape, 'p')) {
    const text = paragraph(linesFrom(children(source).flatMap((piece) => inlines(piece, part))));
    if (text === '') continue;
    const [properties] = children(source, 'pPr');
    const has = (name: string) => children(properties, name).length > 0;
    const [numbering] = children(properties, 'buAutoNum');
    if (!numbering && !has('buChar') && (has('buNone') || !bulletedByDefault)) {
      blocks.push([text]);
      open = [];
      continue;
    }
    if (open.length === 0) blocks.push([]);
    const level = Math.min(Math.max(0, Math.trunc(Number(properties?.attribs.lvl)) || 0), DEEPEST_LEVEL);
    const parents = open.filter((item) => item.level < level);
    const previous = open.find((item) => item.level === level)?.number;
    const next = previous ? previous + 1 : Number(numbering?.attribs.startAt) || 1;
    const number = numbering ? next : null;
    const prefix = (parents.at(-1)?.indent ?? '') + (number ? `${number}. ` : '- ');
    open = [...parents, { level, number, indent: ' '.repeat(prefix.length) }];
    blocks.at(-1)!.push(hanging(prefix, text));
  }
  return blocks.map((lines) => lines.join('\n'));
}

function inlines(piece: Element, part: Part): (Inline | null)[] {
  if (nameOf(piece) === 'br') return [null];
  const equations = descendants(piece, 'oMath');
  if (equations.length > 0)
    return equations.map((equation) => ({ kind: 'maths', element: mathmlOf(equation) }));
  const { strike = '', baseline = 0 } = children(piece, 'rPr')[0]?.attribs ?? {};
  const marks = [
    ...(/^(?:sng|dbl)Strike$/.test(strike) ? (['strike'] as const) : []),
    ...(Number(baseline) ? ([Number(baseline) > 0 ? 'sup' : 'sub'] as const) : []),
  ];
  return [run(wordsOf(piece), marks, part.addressNamedBy(first(piece, 'hlinkClick')))];
}

const wordsOf = (piece: Element): string =>
  nameOf(piece) === 'br' ? '\n' : textContent(descendants(piece, 't'));

export const plainText = (parent: Element | undefined): string =>
  descendants(parent, 'p')
    .map((line) => children(line).map(wordsOf).join('').trim())
    .filter(Boolean)
    .join('\n');

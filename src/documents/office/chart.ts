import type { Element, ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import { escaped, markdownTable, plainParagraph } from '../markdown.ts';
import { NumberFormat } from './number-format.ts';
import { child, children, descendants, first, nameOf } from './xml.ts';

/** A chart keeps a copy of the values that it shows: a table of them has a row a category and a column a series. */
export function chartBlocks(chart: ParentNode): string[] {
  const valuesOf = (series: Element, ...names: string[]) => {
    const holder = children(series).find((element) => names.includes(nameOf(element)));
    const points = descendants(first(holder, 'lvl') ?? holder, 'pt');
    const pattern = first(holder, 'formatCode');
    const format = pattern && new NumberFormat(textContent(pattern));
    const shown = (value: string) =>
      format && value && Number.isFinite(Number(value)) ? format.show(Number(value)) : escaped(value);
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
  const title = descendants(child(first(chart, 'chart'), 'title'), 'p')
    .map((line) => textContent(descendants(line, 't')))
    .join(' ')
    .trim();
  return [
    plainParagraph(title ? `Chart: ${title}` : 'Chart'),
    rows.size > 0 ? markdownTable([['', ...names], ...rows.values()]) : '(its data is not in the file)',
  ];
}

import type { Element } from 'domhandler';
import { markdownTable } from '../markdown.ts';
import { MERGED_LEFT, mergedAbove } from '../office/merged-cells.ts';
import { child, nameOf, shownChildren } from '../office/xml.ts';
import { setting } from './styles.ts';

/** Word's own limit is 63. */
const MOST_COLUMNS_SPANNED = 64;

/** Rows and cells can be wrapped in content controls and custom markup. */
export const unwrapped = (parent: Element | undefined, ...names: string[]): Element[] =>
  shownChildren(parent).flatMap((element) => {
    if (names.includes(nameOf(element))) return element;
    return /^(?:sdt|sdtContent|customXml|ins|moveTo)$/.test(nameOf(element))
      ? unwrapped(element, ...names)
      : [];
  });

const isTable = (block: string) => /^\| [^\n]*\n\| --- \|/.test(block);

/** Takes a table's rows one by one, and keeps every cell under its heading. */
export class TableBuilder {
  readonly #rows: string[][] = [];
  /** For each column, the text of the cell that a vertical merge would continue. */
  readonly #above: string[] = [];
  /** Markdown has no table within a table, so these follow the outer one. */
  readonly #inner: string[] = [];
  /** The blocks of every cell, as long as no row has had two cells. */
  #single: string[] | undefined = [];

  addRow(row: Element, blocksOf: (cell: Element) => string[]): string[] {
    const count = (holder: Element | undefined, name: string) =>
      Math.min(Number(setting(holder, name)) || 0, MOST_COLUMNS_SPANNED);
    const cells = Array.from({ length: count(child(row, 'trPr'), 'gridBefore') }, () => '');
    const sources = unwrapped(row, 'tc');
    if (sources.length > 1) this.#single = undefined;
    let text = '';
    for (const cell of sources) {
      const properties = child(cell, 'tcPr');
      const continues = (name: string) => child(properties, name) && setting(properties, name) !== 'restart';
      const own = this.#cellText(blocksOf(cell));
      if (continues('hMerge')) cells.push(text && MERGED_LEFT);
      else if (continues('vMerge') && this.#above[cells.length])
        cells.push(mergedAbove((text = this.#above[cells.length]!)));
      else cells.push((text = this.#above[cells.length] = own));
      for (let spanned = 1; spanned < count(properties, 'gridSpan'); spanned++)
        cells.push(text && MERGED_LEFT);
    }
    this.#rows.push(cells);
    return cells;
  }

  /** A table of one column around another only frames it. */
  blocks(): string[] {
    if (this.#single && this.#inner.length > 0) return this.#single;
    const inner = this.#inner.flatMap((table, at) => [`Inner table ${at + 1}:`, table]);
    return [markdownTable(this.#rows), ...inner].filter(Boolean);
  }

  #cellText(blocks: string[]): string {
    this.#single?.push(...blocks);
    return blocks
      .map((block) => (isTable(block) ? `[Inner table ${this.#inner.push(block)}, below]` : block))
      .join('\n');
  }
}

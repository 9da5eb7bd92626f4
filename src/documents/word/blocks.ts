import type { Element } from 'domhandler';
import { isVisible, type Inline } from '../../page/model.ts';
import { escaped, heading, linesFrom, paragraph, run } from '../markdown.ts';
import { frameBlocks } from '../office/drawingml.ts';
import { joinLists, type ListItem } from '../office/lists.ts';
import type { Part } from '../office/part.ts';
import { child, closest, nameOf } from '../office/xml.ts';
import type { TextAllowance } from '../text-allowance.ts';
import { showsPrompt } from './fields.ts';
import type { Numbering } from './numbering.ts';
import { RunReader, unanswered, type Finding } from './runs.ts';
import { isOn, setting, type Styles } from './styles.ts';
import { TableBuilder, unwrapped } from './tables.ts';

type Block = string | ListItem;

/** What the parts of one document share. */
export interface WordContext {
  styles: Styles;
  numbering: Numbering;
  findings: Set<Finding>;
  allowance: TextAllowance;
}

const DEEPEST_HEADING = 6;
/** The outline level of ordinary text. */
const BODY_TEXT = 9;

/** Reads the paragraphs and tables of one part of a document. */
export class BlockReader {
  readonly #part: Part;
  readonly #context: WordContext;
  readonly #runs: RunReader;
  /** The text of paragraphs whose ends were deleted, which joins the next. */
  #carried: (Inline | null)[] = [];

  constructor(part: Part, context: WordContext) {
    this.#part = part;
    this.#context = context;
    this.#runs = new RunReader(part, context.styles, context.findings);
  }

  /** Holds only one paragraph or table row at a time. */
  async stream(): Promise<string[]> {
    const blocks: Block[] = [];
    let table = new TableBuilder();
    const visit = (element: Element) => {
      const name = nameOf(element);
      if (name === 'altChunk') this.#context.findings.add('embedded');
      if ((name !== 'p' && name !== 'tr' && name !== 'tbl') || closest(element, 'p', 'tr', 'Fallback'))
        return false;
      if (name === 'p') blocks.push(...this.#paragraph(element));
      else if (name === 'tr') this.#addRow(table, element);
      else {
        for (const block of table.blocks()) blocks.push(block);
        table = new TableBuilder();
      }
      return true;
    };
    await this.#part.stream(visit, () => this.#context.allowance.isSpent);
    return joinLists([...blocks, ...this.#leftOver()]);
  }

  /** Of a cell, a text box, a note or a header. */
  inside(container: Element | undefined): string[] {
    const blocks = unwrapped(container, 'p', 'tbl').flatMap((element): Block[] => {
      if (nameOf(element) === 'p') return this.#paragraph(element);
      const table = new TableBuilder();
      for (const row of unwrapped(element, 'tr')) this.#addRow(table, row);
      return table.blocks();
    });
    return joinLists([...blocks, ...this.#leftOver()]);
  }

  #leftOver(): string[] {
    return [paragraph(linesFrom(this.#carried.splice(0)))].filter(Boolean);
  }

  #addRow(table: TableBuilder, row: Element): void {
    const properties = child(row, 'trPr');
    const { findings, allowance } = this.#context;
    if (child(properties, 'del')) findings.add('trackedChanges');
    else if (isOn('hidden', properties)) findings.add('hiddenText');
    else allowance.spend(' '.repeat(table.addRow(row, (cell) => this.inside(cell)).length));
  }

  #paragraph(source: Element): Block[] {
    const { styles, allowance } = this.#context;
    const properties = child(source, 'pPr');
    const style = setting(properties, 'pStyle');
    const { pieces, drawings } = this.#runs.read(source, style);
    const content = [
      ...this.#carried.splice(0),
      ...(showsPrompt(closest(source, 'sdt')) ? unanswered(pieces) : pieces),
    ];

    const end = child(properties, 'rPr');
    const isEmpty = !content.some((piece) => piece && isVisible(piece));
    const isJoined =
      child(end, 'del') ?? child(end, 'moveFrom') ?? (isEmpty && styles.formatOf(end, style).hidden);
    const block = isJoined ? '' : this.#block(content, properties, isEmpty);
    allowance.spend(typeof block === 'string' ? block : block.markdown);
    const drawn = drawings.flatMap((drawing) =>
      nameOf(drawing) === 'txbxContent'
        ? this.inside(drawing)
        : frameBlocks(drawing, this.#part).map(allowance.spend),
    );
    if (isJoined) this.#carried = content;
    return [block, ...drawn].filter(Boolean);
  }

  #block(content: (Inline | null)[], properties: Element | undefined, isEmpty: boolean): Block {
    const { styles, numbering } = this.#context;
    const item = numbering.next(properties);
    if (isEmpty) return '';
    const style = setting(properties, 'pStyle');
    const name = styles.nameOf(style);
    const outline = [properties, ...styles.chain(style, 'pPr')]
      .map((holder) => setting(holder, 'outlineLvl'))
      .find(Boolean);
    const level =
      name === 'title' ? 1 : Number(/^heading(\d)$/.exec(name)?.[1] ?? Number(outline ?? BODY_TEXT) + 1);
    if (level >= 1 && level <= BODY_TEXT) {
      return heading(Math.min(level, DEEPEST_HEADING), linesFrom([run(`${item?.label ?? ''} `), ...content]));
    }
    const markdown = paragraph(linesFrom(content));
    // Each "List Bullet" style is a list of its own, whose name says how far in it is.
    const [listStyle, depth = 1] = /^list(?:bullet|number)(\d)?$/.exec(name) ?? [];
    if (item || listStyle?.includes('bullet')) {
      return {
        level: Math.max(item?.level ?? 0, Number(depth) - 1),
        label: escaped(item?.label ?? ''),
        markdown,
      };
    }
    return /^(?:intense)?quote$/.test(name) ? markdown.replace(/^/gm, '> ') : markdown;
  }
}

import type { Element, ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import { effectOf, WHITE } from '../colors.ts';
import { escaped, signed, section } from '../markdown.ts';
import { frameBlocks, textBlocks } from '../office/drawingml.ts';
import type { Part } from '../office/part.ts';
import { child, children, descendants, first } from '../office/xml.ts';
import { columnName } from './addresses.ts';
import { fontOf, markdownOfText, richText } from './cells.ts';
import type { Palette } from './palette.ts';

/** Everything that a sheet shows besides its cells. */
export class Annotations {
  hasPictures = false;
  hasConditionalFormats = false;
  readonly #people: Map<string | undefined, string | undefined>;
  readonly #conditionalFormats: Element[];
  readonly #palette: Palette;

  constructor(workbook: Part, styles: ParentNode | undefined, palette: Palette) {
    this.#palette = palette;
    const people = descendants(workbook.partOfType('person')?.root, 'person');
    this.#people = new Map(people.map(({ attribs }) => [attribs.id, attribs.displayName]));
    this.#conditionalFormats = children(first(styles, 'dxfs'));
  }

  blocksOf(sheet: Part, xml: ParentNode): string[] {
    const drawing = sheet.partOfType('drawing');
    const boxes = descendants(drawing?.root, 'txBody').flatMap((box) => textBlocks(box, drawing!));
    const frames = descendants(drawing?.root, 'graphicFrame').flatMap((frame) =>
      frameBlocks(frame, drawing!),
    );
    const rules = this.#rules(xml);
    this.hasPictures ||= first(drawing?.root, 'pic') !== undefined;
    this.hasConditionalFormats ||= rules.length > 0;
    return [
      ...section('### Conditional formats', rules),
      ...section('### Comments', this.#comments(sheet)),
      ...section(
        '### Form controls',
        descendants(sheet.partOfType('vmlDrawing')?.root, 'shape').flatMap(control),
      ),
      ...section('### Text boxes', boxes),
      ...section('### Charts and SmartArt', frames),
    ];
  }

  /** A thread is also stored as one note, for old versions of Excel, which names none of its authors. */
  #comments(sheet: Part): string[] {
    const threads = descendants(sheet.partOfType('threadedComment')?.root, 'threadedComment');
    const threadCells = new Set(threads.map(({ attribs }) => attribs.ref));
    const notes = sheet.partOfType('comments')?.root;
    const authors = descendants(notes, 'author').map(textContent);
    return [
      ...threads.map((comment) => {
        const { ref, personId } = comment.attribs;
        return `${ref}: ${signed(this.#people.get(personId), escaped(textContent(children(comment, 'text'))))}`;
      }),
      ...descendants(notes, 'comment')
        .filter(({ attribs }) => !threadCells.has(attribs.ref))
        .map((note) => {
          const { ref, authorId } = note.attribs;
          return `${ref}: ${signed(authors[Number(authorId)], markdownOfText(richText(first(note, 'text'))))}`;
        }),
    ];
  }

  /** Only Excel can work out where a rule applies, so those that change what a cell says are described. */
  #rules(xml: ParentNode): string[] {
    return descendants(xml, 'conditionalFormatting').flatMap((group) =>
      children(group, 'cfRule').flatMap((rule) => {
        const format = child(rule, 'dxf') ?? this.#conditionalFormats[Number(rule.attribs.dxfId)];
        const pattern = child(format, 'numFmt')?.attribs.formatCode;
        // Unlike a cell's own fill, a rule's has its colour in `bgColor`.
        const fill = first(format, 'bgColor');
        const background = fill ? this.#palette.colorOf(fill) : WHITE;
        const effects = [
          effectOf(this.#palette.colorOf(child(child(format, 'font'), 'color')), background),
          effectOf(background, undefined) === 'red' && 'on red',
          fontOf(child(format, 'font')).marks.includes('strike') && 'struck out',
          pattern && `shown in the format ${pattern}`,
        ].filter(Boolean);
        if (effects.length === 0) return [];
        const cells = group.attribs.sqref ?? textContent(children(group, 'sqref'));
        const formulas = [...children(rule, 'formula'), ...children(rule, 'f')]
          .map(textContent)
          .join(' and ');
        const { type, operator } = rule.attribs;
        const condition = type === 'cellIs' ? `the value is ${operator} ${formulas}` : formulas || type;
        return escaped(`${cells}: ${effects.join(' and ')} where ${condition}`);
      }),
    );
  }
}

/** A check box, option button or list keeps its answer to itself unless it is linked to a cell. */
function control(shape: Element): string[] {
  const data = child(shape, 'ClientData');
  const setting = (name: string) => textContent(children(data, name)).trim();
  const [column = 0, , row = 0] = setting('Anchor').split(',').map(Number);
  const place = `${columnName(column + 1)}${row + 1}`;
  const type = data?.attribs.ObjectType;
  if (type === 'Checkbox' || type === 'Radio') {
    const caption = textContent(children(shape, 'textbox')).replace(/\s+/g, ' ').trim();
    return [escaped(`${place}: ${setting('Checked') === '1' ? '☑' : '☐'} ${caption}`.trim())];
  }
  if (type !== 'Drop' && type !== 'List') return [];
  const chosen = Number(setting('Sel'));
  if (!chosen) return [`${place}: a list with nothing chosen`];
  const entry = children(data, 'ListItem')[chosen - 1];
  return [
    escaped(
      `${place}: ${entry ? textContent(entry) : `entry ${chosen} of ${setting('FmlaRange')}`} is chosen`,
    ),
  ];
}

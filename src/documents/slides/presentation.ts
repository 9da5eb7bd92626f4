import type { Element } from 'domhandler';
import { textContent } from 'domutils';
import { colorRemarks } from '../colors.ts';
import {
  escaped,
  heading,
  joinBlocks,
  paragraph,
  pictureMarker,
  plainParagraph,
  run,
  section,
  signed,
} from '../markdown.ts';
import { frameBlocks, textBlocks, textLines } from '../office/drawingml.ts';
import { hasMergedCells, MERGED_NOTE } from '../office/merged-cells.ts';
import { openPackage } from '../office/package.ts';
import { Part } from '../office/part.ts';
import { child, children, descendants, first, isTrue, nameOf } from '../office/xml.ts';
import { isWithin } from '../pages.ts';
import { TextAllowance } from '../text-allowance.ts';
import type { DocumentPage, PagedReading, ReadOptions } from '../types.ts';
import { Backgrounds } from './backgrounds.ts';
import { readingOrder } from './reading-order.ts';
import { shapesOf, type Shape } from './shapes.ts';

export async function readPresentation(bytes: Buffer, options: ReadOptions): Promise<PagedReading> {
  const presentation = Part.main(await openPackage(bytes), 'ppt/presentation.xml');
  const entries = children(first(presentation.root, 'sldIdLst'), 'sldId');
  const slides = new SlideReader(presentation);
  const allowance = new TextAllowance(options.maxCharacters);
  const pages: DocumentPage[] = [];
  for (const [at, entry] of entries.entries()) {
    if (allowance.isSpent || !isWithin(options.pages, at + 1)) continue;
    const page = slides.read(presentation.partNamedBy(entry), at + 1);
    allowance.spend(page.markdown);
    pages.push(page);
  }
  const note = entries.length === 0 ? 'The presentation has no slides.' : null;
  return { kind: 'paged', unit: 'slide', pageCount: entries.length, pages, note };
}

class SlideReader {
  readonly #size: Element['attribs'];
  readonly #authors: Map<string | undefined, string | undefined>;
  /** Layouts, masters and themes by path, so that each is parsed once. */
  readonly #templates = new Map<string, Part>();

  constructor(presentation: Part) {
    this.#size = first(presentation.root, 'sldSz')?.attribs ?? {};
    const authors = [
      ...descendants(presentation.partOfType('commentAuthors')?.root, 'cmAuthor'),
      ...descendants(presentation.partOfType('authors')?.root, 'author'),
    ];
    this.#authors = new Map(authors.map(({ attribs }) => [attribs.id, attribs.name]));
  }

  read(slide: Part | undefined, number: number): DocumentPage {
    if (!slide) return { number, markdown: `## Slide ${number} (missing from the file)`, cautions: [] };
    const layout = this.#template(slide.partOfType('slideLayout'));
    const master = this.#template(layout?.partOfType('slideMaster'));
    const templates = [layout, master].filter((part) => part !== undefined);
    const shapes = shapesOf(slide, templates);
    const backgrounds = new Backgrounds(
      slide,
      shapes,
      templates,
      this.#template(master?.partOfType('theme')),
    );
    for (const shape of shapes) {
      shape.inherited = {
        ...shape.inherited,
        theme: backgrounds.theme,
        background: backgrounds.behind(shape),
      };
    }
    const titleShape = shapes.find(({ role, hidden }) => role === 'title' && !hidden);
    const title = textLines(titleShape?.element, slide, titleShape?.inherited);
    const name = `Slide ${number}${isTrue(children(slide.root)[0]?.attribs.show ?? '1') ? '' : ' (hidden)'}`;

    const filled = shapes
      .filter((shape) => shape !== titleShape)
      .map((shape) => ({ ...shape, blocks: blocksOf(shape, slide) }))
      .filter(({ blocks }) => blocks.length > 0);
    const shown = filled.filter((shape) => this.#isShown(shape));
    const order = readingOrder(shown.flatMap(({ box, blocks }) => (box ? { box, blocks } : [])));
    const body = [...order.shapes, ...shown.filter(({ box }) => !box)].flatMap(({ blocks }) => blocks);
    const unseen = filled.filter((shape) => !this.#isShown(shape)).flatMap(({ blocks }) => blocks);

    const markdown = joinBlocks([
      heading(2, paragraph(title) ? [[run(`${name}:`)], ...title] : [[run(name)]]),
      ...body,
      ...section('### Hidden or off the slide', unseen),
      ...section('### Notes', notesOf(slide)),
      ...section('### Comments', this.#comments(slide)),
    ]);
    const cautions = [
      order.isDoubtful && 'boxes stand in a grid, which may be meant to be read in another order.',
      /^\[Picture/m.test(markdown) && 'pictures are marked, not shown.',
      ...colorRemarks(markdown),
      hasMergedCells(markdown) && MERGED_NOTE,
    ];
    return { number, markdown, cautions: cautions.filter((caution) => caution !== false) };
  }

  #template(part: Part | undefined): Part | undefined {
    if (part && !this.#templates.has(part.path)) this.#templates.set(part.path, part);
    return part && this.#templates.get(part.path);
  }

  #isShown({ box, hidden }: Shape): boolean {
    const { cx, cy } = this.#size;
    return (
      !hidden &&
      !(box && (box.right < 0 || box.bottom < 0 || box.left >= Number(cx) || box.top >= Number(cy)))
    );
  }

  /** Older comments are plain text, and newer ones paragraphs, with their replies inside. */
  #comments(slide: Part): string[] {
    return descendants(slide.partOfType('comments')?.root, 'cm')
      .flatMap((comment) => [comment, ...descendants(comment, 'reply')])
      .map((comment) => {
        const words = paragraph(textLines(child(comment, 'txBody'), slide));
        return signed(
          this.#authors.get(comment.attribs.authorId),
          words || escaped(textContent(children(comment, 'text'))),
        );
      });
  }
}

function notesOf(slide: Part): string[] {
  const notes = slide.partOfType('notesSlide');
  if (!notes) return [];
  return shapesOf(notes, [])
    .filter(({ role }) => role === 'body')
    .flatMap(({ element }) => textBlocks(element, notes));
}

function blocksOf({ element, role, inherited }: Shape, slide: Part): string[] {
  switch (nameOf(element)) {
    case 'sp':
      return role === 'sldNum' ? [] : textBlocks(element, slide, inherited);
    case 'pic':
      return [plainParagraph(pictureMarker(first(element, 'cNvPr')?.attribs.descr))];
    case 'contentPart':
      return ['[Handwriting]'];
    case 'graphicFrame':
      return frameBlocks(element, slide, inherited.theme);
    default:
      return [];
  }
}

import { posix } from 'node:path';
import type { Element, ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import type { List, PhrasingContent, RootContent } from 'mdast';
import { markdownTable, pictureMarker, text, verbatim, writeMarkdown } from './markdown.ts';
import { unpack, type Parts } from './office-package.ts';
import type { DocumentReading } from './types.ts';
import { children, descendants, first, nameOf, parsePart } from './xml.ts';

export async function readPptx(bytes: Buffer): Promise<DocumentReading> {
  const presentation = new Part(await unpack(bytes), 'ppt/presentation.xml');
  const slides = children(first(presentation.root, 'sldIdLst'), 'sldId').map((entry, at) => {
    const slide = presentation.partNamedBy(entry);
    return writeMarkdown(
      slide ? slideBlocks(slide, at + 1) : [verbatim(`## Slide ${at + 1} (missing from the file)`)],
    );
  });
  const markdown = slides.join('\n\n');
  let note: string | null = null;
  if (slides.length === 0) note = 'The presentation has no slides.';
  else if (/^\[Picture/m.test(markdown)) note = 'Pictures on the slides are marked, not shown.';
  return { kind: 'text', markdown, note };
}

/** An XML part, and the parts and addresses that it refers to. */
class Part {
  readonly root: ParentNode;
  readonly #parts: Parts;
  readonly #folder: string;
  readonly #relationships: Element['attribs'][];

  constructor(parts: Parts, path: string) {
    const bytes = parts.get(path);
    if (!bytes) throw new Error('A part is missing.');
    this.root = parsePart(bytes);
    this.#parts = parts;
    this.#folder = posix.dirname(path);
    const relationships = parts.get(`${this.#folder}/_rels/${posix.basename(path)}.rels`);
    this.#relationships = descendants(relationships && parsePart(relationships), 'Relationship').map(
      ({ attribs }) => attribs,
    );
  }

  addressNamedBy(element: Element | undefined): string | undefined {
    const relationship = this.#relationshipOf(element, 'id');
    return relationship?.TargetMode === 'External' ? relationship.Target : undefined;
  }

  partNamedBy(element: Element | undefined, attribute = 'id'): Part | undefined {
    return this.#open(this.#relationshipOf(element, attribute)?.Target);
  }

  partOfType(type: string): Part | undefined {
    return this.#open(this.#relationships.find(({ Type }) => Type?.endsWith(`/${type}`))?.Target);
  }

  #relationshipOf(element: Element | undefined, attribute: string) {
    const id = element?.attributes.find(({ name }) => name.endsWith(`:${attribute}`))?.value;
    return this.#relationships.find(({ Id }) => Id === id);
  }

  #open(target: string | undefined): Part | undefined {
    const path = target && posix.resolve('/', this.#folder, target).slice(1);
    return path && this.#parts.has(path) ? new Part(this.#parts, path) : undefined;
  }
}

/** The role that the slide's layout gives a shape. A placeholder that names none holds the slide's content. */
function roleOf(shape: Element): string | undefined {
  const placeholder = first(children(shape, 'nvSpPr')[0], 'ph');
  return placeholder && (placeholder.attribs.type ?? 'body');
}

const isTitle = (shape: Element) => ['title', 'ctrTitle'].includes(roleOf(shape) ?? '');

function slideBlocks(slide: Part, number: number): RootContent[] {
  const shapes = children(first(slide.root, 'spTree'));
  const titleShape = shapes.find(isTitle);
  const title = plainText(titleShape).replaceAll('\n', ' ');
  const hidden = ['0', 'false'].includes(children(slide.root)[0]?.attribs.show ?? '') ? ' (hidden)' : '';
  const notesPart = slide.partOfType('notesSlide');
  const notes = descendants(notesPart?.root, 'sp')
    .filter((shape) => roleOf(shape) === 'body')
    .flatMap((shape) => textBlocks(shape, notesPart ?? slide, false));
  return [
    { type: 'heading', depth: 2, children: [text(`Slide ${number}${hidden}${title && `: ${title}`}`)] },
    ...shapes.filter((shape) => shape !== titleShape).flatMap((shape) => shapeBlocks(shape, slide)),
    ...(notes.length > 0 ? [verbatim('### Notes'), ...notes] : []),
  ];
}

function shapeBlocks(shape: Element, slide: Part): RootContent[] {
  switch (nameOf(shape)) {
    case 'sp':
      return roleOf(shape) === 'sldNum' ? [] : textBlocks(shape, slide, roleOf(shape) === 'body');
    case 'grpSp':
      return children(shape).flatMap((child) => shapeBlocks(child, slide));
    case 'AlternateContent':
      return children(children(shape)[0]).flatMap((child) => shapeBlocks(child, slide));
    case 'pic':
      return [pictureMarker(first(shape, 'cNvPr')?.attribs.descr)];
    case 'contentPart':
      return [verbatim('[Handwriting]')];
    case 'graphicFrame':
      return frameBlocks(shape, slide);
    default:
      return [];
  }
}

function frameBlocks(frame: Element, slide: Part): RootContent[] {
  const table = first(frame, 'tbl');
  if (table) {
    return [verbatim(markdownTable(children(table, 'tr').map((row) => children(row, 'tc').map(plainText))))];
  }
  const chart = slide.partNamedBy(first(frame, 'chart'));
  if (chart) return chartBlocks(chart.root);
  const smartArt = slide.partNamedBy(first(frame, 'relIds'), 'dm');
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
    { type: 'paragraph', children: [text(title ? `Chart: ${title}` : 'Chart')] },
    verbatim(
      rows.size > 0 ? markdownTable([['', ...names], ...rows.values()]) : '(its data is not in the file)',
    ),
  ];
}

/** Paragraphs, with those that have a bullet or a number nested into lists by their level. */
function textBlocks(shape: ParentNode, part: Part, bulletedByDefault: boolean): RootContent[] {
  const blocks: RootContent[] = [];
  const openLists: List[] = [];
  for (const source of descendants(shape, 'p')) {
    if (paragraphText(source) === '') continue;
    const paragraph = { type: 'paragraph', children: runs(source, part) } as const;
    const [properties] = children(source, 'pPr');
    const has = (name: string) => children(properties, name).length > 0;
    const ordered = has('buAutoNum');
    if (!ordered && !has('buChar') && (has('buNone') || !bulletedByDefault)) {
      blocks.push(paragraph);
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
    list.children.push({ type: 'listItem', spread: false, children: [paragraph] });
  }
  return blocks;
}

function runs(paragraph: Element, part: Part): PhrasingContent[] {
  const pieces = children(paragraph).filter((run) => nameOf(run) === 'br' || runText(run) !== '');
  return pieces.map((run, at): PhrasingContent => {
    if (nameOf(run) === 'br') return { type: 'break' };
    let words = runText(run);
    if (at === 0) words = words.trimStart();
    if (at === pieces.length - 1) words = words.trimEnd();
    const url = part.addressNamedBy(first(run, 'hlinkClick'));
    return url ? { type: 'link', url, children: [text(words)] } : text(words);
  });
}

const runText = (run: Element): string => (nameOf(run) === 'br' ? '\n' : textContent(descendants(run, 't')));
const paragraphText = (paragraph: Element): string => children(paragraph).map(runText).join('').trim();
const plainText = (parent: Element | undefined): string =>
  descendants(parent, 'p').map(paragraphText).filter(Boolean).join('\n');

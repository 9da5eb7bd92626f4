import type { Element } from 'domhandler';
import { textContent } from 'domutils';
import { frameBlocks, plainText, textBlocks } from './drawingml.ts';
import { heading, joinBlocks, pictureMarker, plainParagraph, run, section } from './markdown.ts';
import { unpack } from './office-package.ts';
import { Part } from './part.ts';
import type { DocumentReading } from './types.ts';
import { children, descendants, first, nameOf } from './xml.ts';

export async function readPptx(bytes: Buffer): Promise<DocumentReading> {
  const presentation = new Part(await unpack(bytes), 'ppt/presentation.xml');
  const slides = children(first(presentation.root, 'sldIdLst'), 'sldId').map((entry, at) => {
    const slide = presentation.partNamedBy(entry);
    return slide ? joinBlocks(slideBlocks(slide, at + 1)) : `## Slide ${at + 1} (missing from the file)`;
  });
  const markdown = joinBlocks(slides);
  let note: string | null = null;
  if (slides.length === 0) note = 'The presentation has no slides.';
  else if (/^\[Picture/m.test(markdown)) note = 'Pictures on the slides are marked, not shown.';
  return { kind: 'text', markdown, note };
}

/** The role that the slide's layout gives a shape. A placeholder that names none holds the slide's content. */
function roleOf(shape: Element): string | undefined {
  const placeholder = first(children(shape, 'nvSpPr')[0], 'ph');
  return placeholder && (placeholder.attribs.type ?? 'body');
}

const isTitle = (shape: Element) => ['title', 'ctrTitle'].includes(roleOf(shape) ?? '');

function slideBlocks(slide: Part, number: number): string[] {
  const shapes = children(first(slide.root, 'spTree'));
  const titleShape = shapes.find(isTitle);
  const title = plainText(titleShape).replaceAll('\n', ' ');
  const hidden = ['0', 'false'].includes(children(slide.root)[0]?.attribs.show ?? '') ? ' (hidden)' : '';
  const notesPart = slide.partOfType('notesSlide');
  const notes = descendants(notesPart?.root, 'sp')
    .filter((shape) => roleOf(shape) === 'body')
    .flatMap((shape) => textBlocks(shape, notesPart ?? slide, false));
  return [
    heading(2, [[run(`Slide ${number}${hidden}${title && `: ${title}`}`)]]),
    ...shapes.filter((shape) => shape !== titleShape).flatMap((shape) => shapeBlocks(shape, slide)),
    ...section('### Notes', notes),
    ...section('### Comments', comments(slide).map(plainParagraph)),
  ];
}

/** Older comments are plain text, and newer ones paragraphs, with their replies inside. */
const comments = (slide: Part): string[] =>
  descendants(slide.partOfType('comments')?.root, 'cm').map(
    (comment) => plainText(comment) || textContent(children(comment, 'text')),
  );

function shapeBlocks(shape: Element, slide: Part): string[] {
  switch (nameOf(shape)) {
    case 'sp':
      return roleOf(shape) === 'sldNum' ? [] : textBlocks(shape, slide, roleOf(shape) === 'body');
    case 'grpSp':
      return children(shape).flatMap((child) => shapeBlocks(child, slide));
    case 'AlternateContent':
      return children(children(shape)[0]).flatMap((child) => shapeBlocks(child, slide));
    case 'pic':
      return [plainParagraph(pictureMarker(first(shape, 'cNvPr')?.attribs.descr))];
    case 'contentPart':
      return ['[Handwriting]'];
    case 'graphicFrame':
      return frameBlocks(shape, slide);
    default:
      return [];
  }
}

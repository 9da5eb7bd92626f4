import { isTag, type ChildNode } from 'domhandler';
import type { Box } from '../../core/box.ts';
import { isNamed, PIXELS_PER_POINT } from '../../page/html.ts';
import { DEFAULT_PLACE, parsePage } from '../../page/parse.ts';
import { moved, type Shape } from '../shapes.ts';
import { Flow } from './flow.ts';
import { textPiece } from './pieces.ts';
import { BODY, LONGEST, styleInside, type Style } from './style.ts';

/** A paragraph, a picture or a table's row: what is shown together if ink marks any of it. */
interface PageBlock {
  shapes: Shape[];
  /** False only for a picture or file that floats by itself, whose place the page gives. */
  estimated: boolean;
}

export interface PageLayout {
  /** Set only when it is wanted, so that a page of slides need not load a font. */
  title(): Shape[];
  /** From back to front. */
  blocks: PageBlock[];
  boxes: Map<string, Box>;
}

const TITLE = { left: 48, baseline: 50, size: 20 * PIXELS_PER_POINT };
/** As for ink: further out is damage, and too far for the renderer's arithmetic. */
const FURTHEST = 1e8;

/** Sets a page as OneNote would. Graph gives only the corner and width of each outline, so the rest is an estimate. */
export function layOutPage(html: string): PageLayout {
  const { title, outlines } = parsePage(html);
  const boxes = new Map<string, Box>();
  const blocks: PageBlock[] = [];
  const inSource = new Map(outlines[0]?.source[0]?.parent?.children.map((node, at) => [node, at]));
  const depthOf = ({ source }: { source: ChildNode[] }) => inSource.get(source[0]!) ?? 0;

  for (const { place, source } of outlines.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    const { left, top, width } = place ?? DEFAULT_PLACE;
    if (Math.max(Math.abs(left), Math.abs(top)) > FURTHEST) continue;
    const groups: Shape[][] = [];
    new Flow({ groups, boxes }, top).addAll(
      source,
      { left, width: Math.min(width, LONGEST) },
      inheritedBy(source[0]),
    );
    const floats = place !== null && isNamed(source[0], /^(?:img|object|iframe)$/);
    for (const shapes of groups) {
      const unsized = shapes.some((shape) => shape.kind === 'picture' && !shape.sized);
      if (shapes.length > 0) blocks.push({ shapes, estimated: !floats || unsized });
    }
  }
  const titleShapes = () =>
    textPiece(title, { ...BODY, size: TITLE.size }).shapes.map((shape) =>
      moved(shape, TITLE.left, TITLE.baseline),
    );
  return { title: titleShapes, blocks, boxes };
}

/** Where each paragraph, list, item, table, picture and outline that has an id is estimated to lie, in page pixels. */
export const blockBoxes = (html: string): Map<string, Box> => layOutPage(html).boxes;

function inheritedBy(node: ChildNode | undefined): Style {
  const parent = node?.parent;
  return parent && isTag(parent) ? styleInside(parent, inheritedBy(parent)) : BODY;
}

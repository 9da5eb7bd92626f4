import { grow, overlap, type Box } from '../core/box.ts';
import { isFailure } from '../core/failure.ts';
import { MB } from '../core/limits.ts';
import { planDrawing, type Drawing, type PlannedTile } from '../ink/drawing.ts';
import { framesFor, MARGIN, type Frame } from '../ink/layout.ts';
import type { InkRegion } from '../ink/regions.ts';
import { ByHeight } from '../core/by-height.ts';
import { composedFrames, frameFilledBy } from './frames.ts';
import type { PageLayout } from './layout/page.ts';
import { markedShapes } from './marked.ts';
import { isPicture, type Shape } from './shapes.ts';

export interface PageSource {
  /** Null leaves out all but the ink. */
  html: string | null;
  inkml: string | null;
}

/** What tiles cover: the ink and what it marks, all of the page, or one region of it. */
export type View = 'ink' | 'page' | Box;

export interface PageTile extends PlannedTile {
  /** What lies under the ink, from back to front. */
  shapes: Shape[];
  /** Whether the place of any of it is estimated. */
  estimated: boolean;
}

/** A page, laid out and cut into tiles: all that is needed to paint any of them, but for its pictures' bytes. */
export interface PagePlan extends Drawing {
  tiles: PageTile[];
}

/** A ring, an underline or a cross has no more. */
const MOST_STROKES_OF_A_MARK = 2;
const BELOW_TITLE = 60;
/** Some 25,000 paragraphs. Setting many more would fill a thread's memory. */
const MAX_HTML = 5 * MB;
const NO_INK = '<ink/>';
const BLANK: PageLayout = { title: () => [], blocks: [], boxes: new Map() };

export async function planPage({ html, inkml }: PageSource, view: View): Promise<PagePlan> {
  const isTooLong = html !== null && html.length > MAX_HTML;
  const layout = html === null || isTooLong ? BLANK : (await import('./layout/page.ts')).layOutPage(html);
  const blocks = layout.blocks.map(({ shapes }) => shapes);
  let title: Shape[] = [];

  const framing = (ink: InkRegion[]): Iterable<Frame> => {
    title = titleToDraw(layout, ink, view);
    if (typeof view === 'object') return [frameFilledBy(view)];
    const shapes = [...title, ...(view === 'page' ? blocks.flat() : markedShapes(blocks, ink))];
    return shapes.length > 0 ? composedFrames(ink, shapes) : framesFor(ink);
  };
  const drawing =
    view === 'ink' ? planDrawing(inkml ?? NO_INK, framing) : planDespiteDamage(inkml ?? NO_INK, framing);

  if (isTooLong)
    drawing.warnings.push(
      `Only the ink is drawn: the rest of the page is larger than the limit of ${MAX_HTML / MB} MB.`,
    );

  const entries = [{ shapes: title, estimated: false }, ...layout.blocks]
    .flatMap(({ shapes, estimated }) => shapes.map((shape) => ({ shape, estimated })))
    .map((entry, depth) => ({ ...grow(entry.shape, 0), ...entry, depth }));
  const index = new ByHeight(entries);
  const tiles = drawing.tiles.map((tile) => {
    // A neighbour that only reaches into the blank border is not worth a request.
    const inside = grow(tile.frame, typeof view === 'object' ? -0.01 : -MARGIN - 2);
    const under = index
      .overlapping(tile.frame)
      .filter(({ shape }) => !isPicture(shape) || overlap(shape, inside))
      .sort((a, b) => a.depth - b.depth);
    return {
      ...tile,
      shapes: under.map(({ shape }) => shape),
      estimated: under.some(({ estimated }) => estimated),
    };
  });
  const isBlank = tiles.every(({ strokes, shapes }) => strokes.length + shapes.length === 0);
  if (isBlank && view !== 'ink' && drawing.warnings.length === 0) {
    drawing.warnings.push(view === 'page' ? 'The page is empty.' : 'Nothing lies in that region.');
  }
  return { ...drawing, tiles };
}

/** A handwritten title comes as typed text too, and a hidden one leaves its place to the content. Neither is drawn. */
function titleToDraw(layout: PageLayout, ink: InkRegion[], view: View): Shape[] {
  if (view === 'ink' && ink.every(({ top }) => top > BELOW_TITLE)) return [];
  const title = layout.title();
  const isOnTitle = (box: Box) => title.some((words) => overlap(box, words));
  const strokes = ink.filter(isOnTitle);
  const isHandwritten = strokes.filter(({ divisible }) => !divisible).length > MOST_STROKES_OF_A_MARK;
  if (isHandwritten || layout.blocks.some(({ shapes }) => shapes.some(isOnTitle))) return [];
  return view !== 'ink' || strokes.length > 0 ? title : [];
}

/** Ink that cannot be drawn does not cost the rest of the page. */
function planDespiteDamage(...[inkml, framing]: Parameters<typeof planDrawing>): Drawing {
  try {
    return planDrawing(inkml, framing);
  } catch (error) {
    if (!isFailure(error)) throw error;
    const drawing = planDrawing(NO_INK, framing);
    return { ...drawing, warnings: [error.message, ...drawing.warnings] };
  }
}

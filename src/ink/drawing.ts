import { ByHeight } from '../core/by-height.ts';
import { Failure } from '../core/failure.ts';
import { framesFor, type Frame } from './layout.ts';
import { inkRegionsOf, type InkRegion } from './regions.ts';
import { readInk, type Ink, type Stroke } from './strokes.ts';

export interface PlannedTile {
  frame: Frame;
  /** In the order of painting. */
  strokes: Stroke[];
}

/** A page's ink, parsed and laid out: all that is needed to paint any of its tiles. */
export interface Drawing {
  points: Float64Array;
  strokeCount: number;
  tiles: PlannedTile[];
  /** What the tiles leave out. */
  warnings: string[];
}

const MAX_TILES = 500;

/** `framing` chooses the frames, given the patches of ink. */
export function planDrawing(
  inkml: string,
  framing: (regions: InkRegion[]) => Iterable<Frame> = framesFor,
): Drawing {
  const ink = readInk(inkml);
  const warnings = damageTo(ink);
  if (ink.strokes.length === 0 && warnings.length > 0) {
    throw new Failure(
      'unreadable',
      'The handwriting is damaged and cannot be drawn.',
      'Open the page in OneNote to see it.',
    );
  }

  const { regions, complete } = inkRegionsOf(ink);
  const frames = Iterator.from(framing(regions))
    .take(MAX_TILES + 1)
    .toArray();
  if (!complete) warnings.push('Some strokes are implausibly long and are shown only in part.');
  if (frames.length > MAX_TILES)
    warnings.push(`What lies beyond the limit of ${MAX_TILES} tiles is left out.`);

  const tiles = frames.slice(0, MAX_TILES).map((frame): PlannedTile => ({ frame, strokes: [] }));
  const places = new ByHeight(tiles.map(({ frame, strokes }) => ({ ...frame, strokes })));
  const underPens = ink.strokes.toSorted((a, b) => Number(b.brush.highlighter) - Number(a.brush.highlighter));
  for (const { box, brush, start, end } of underPens) {
    for (const { strokes } of places.overlapping(box)) strokes.push({ brush, start, end });
  }
  return { points: ink.points, strokeCount: ink.strokes.length, tiles, warnings };
}

function damageTo({ whole, damagedTraces }: Ink): string[] {
  if (!whole) return ['The handwriting is damaged or cut short, so strokes may be missing.'];
  if (damagedTraces === 0) return [];
  const strokes = damagedTraces === 1 ? '1 stroke is' : `${damagedTraces} strokes are`;
  return [`${strokes} damaged, and shown in part or not at all.`];
}

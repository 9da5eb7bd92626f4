import { around, heightOf, include, widthOf, type Box } from '../core/box.ts';
import { pictureLimits, tallestPicture } from '../core/picture.ts';
import type { InkRegion } from './regions.ts';

/** The part of the page that one picture shows, in page pixels. */
export interface Frame extends Box {
  /** Picture pixels to a page pixel. */
  scale: number;
  /** Whether its lines began in the frame before it. */
  continuesRow: boolean;
}

export const pixelSize = (frame: Box & { scale: number }): { width: number; height: number } => ({
  width: Math.ceil(widthOf(frame) * frame.scale),
  height: Math.ceil(heightOf(frame) * frame.scale),
});

export const SCALE = 1.25;
/** Writing that was done zoomed in has strokes under this size, in page pixels, and is drawn zoomed in. */
const SMALL_WRITING = { size: 9, fewestStrokes: 20, share: 0.75, scales: [2.5, 2, 1.5] };
/** A few words are enlarged, up to this scale and size: models misread very small pictures. */
const LARGEST_SCALE = 3;
const ENLARGED_PIXELS = 640;
/** The blank border of a frame. */
export const MARGIN = 8;
/** Both margins, and rounding outwards to whole pixels. */
const PADDING = 2 * MARGIN + 2;
/** Blank space this wide parts two columns, or two notes. */
const GUTTER = 200;
/** A gap this wide is surely between lines or words, and no wider one is better. */
const CLEAR_GAP = PADDING;
/** A cut is looked for only past this share of a frame, so that frames are not wasted. */
const LEAST_FILL = 0.7;

interface Direction {
  from: 'top' | 'left';
  to: 'bottom' | 'right';
  /** How far a run of regions that spans `box` may reach in this direction. */
  room(box: Box, scale: number): number;
  /** How much is shown twice at a cut that finds no gap. */
  overlap: number;
}

/** The widest that the regions of one frame may be. */
export const maxWidth = (scale: number): number => Math.floor(pictureLimits.edgePixels / scale) - PADDING;

const down: Direction = {
  from: 'top',
  to: 'bottom',
  room: (box, scale) => {
    const width = Math.min(widthOf(box), maxWidth(scale)) + PADDING;
    return Math.floor(tallestPicture(Math.ceil(width * scale)) / scale) - PADDING;
  },
  overlap: 0,
};
/** A stroke is about as tall as its line but far narrower than its word, so only here must a cut repeat more. */
const across: Direction = { from: 'left', to: 'right', room: (_, scale) => maxWidth(scale), overlap: 120 };

/** Covers the regions with frames, in reading order. */
export function* framesFor(regions: InkRegion[]): Generator<Frame> {
  for (const part of separateParts(regions)) yield* cutIntoFrames(part, scaleFor(part));
}

/** Regions that are too wide for one frame at `scale` are parted into their separate notes and columns. */
export const separateParts = (regions: InkRegion[], scale = SCALE): InkRegion[][] =>
  [maxWidth(scale), GUTTER].reduce(
    (parts, gap) =>
      parts
        .flatMap((part) => partAtGaps(part, down, gap, scale))
        .flatMap((part) => partAtGaps(part, across, gap, scale)),
    [regions],
  );

/** Cuts into rows between lines, and a row that is still too wide between words. */
export function* cutIntoFrames(regions: InkRegion[], scale: number): Generator<Frame> {
  for (const row of cut(regions, down, scale)) {
    const { left, top, right, bottom } = around(row);
    const pieces = right - left > maxWidth(scale) ? [...cut(row, across, scale)] : [row];
    // Pieces of a row share their height and scale, so that a line leaves one where it enters the next.
    for (const [at, piece] of pieces.entries()) {
      const box = withMargin({ ...around(piece), top, bottom });
      yield {
        ...box,
        scale: pieces.length > 1 ? scale : Math.max(scale, enlargedScale(box)),
        continuesRow: at > 0,
      };
    }
  }
}

/** The scale at which these regions can be read. */
export function scaleFor(regions: InkRegion[]): number {
  const { size, fewestStrokes, share, scales } = SMALL_WRITING;
  const small = regions.filter(
    (region) => !region.divisible && Math.max(widthOf(region), heightOf(region)) < size,
  );
  if (small.length < Math.max(fewestStrokes, share * regions.length)) return SCALE;
  // No line is cut in two for the sake of a larger scale.
  return scales.find((scale) => widthOf(around(regions)) <= maxWidth(scale)) ?? SCALE;
}

function partAtGaps(
  regions: InkRegion[],
  { from, to }: Direction,
  gap: number,
  scale: number,
): InkRegion[][] {
  if (widthOf(around(regions)) <= maxWidth(scale)) return [regions];
  const parts: InkRegion[][] = [];
  let reached = -Infinity;
  for (const region of regions.toSorted((a, b) => a[from] - b[from])) {
    if (region[from] - reached >= gap) parts.push([]);
    parts.at(-1)?.push(region);
    reached = Math.max(reached, region[to]);
  }
  return parts;
}

/** Cuts regions into runs that fit. Writing that a cut goes through is in the runs on both sides, whole. */
function* cut(regions: InkRegion[], direction: Direction, scale: number): Generator<InkRegion[]> {
  const { from, to } = direction;
  const sorted = regions.toSorted((a, b) => a[from] - b[from]);
  let carried: InkRegion[] = [];
  for (let start = 0; start < sorted.length;) {
    const { end, line, clearance } = bestCut(sorted, start, carried, direction, scale);
    const run = carried.concat(sorted.slice(start, end));
    const resume = clearance < CLEAR_GAP ? line - direction.overlap : line;
    yield run.map((region) =>
      region.divisible
        ? { ...region, [from]: Math.min(region[from], line), [to]: Math.min(region[to], line) }
        : region,
    );
    carried = run
      .filter((region) => region[to] > (region.divisible ? line : resume))
      .map((region) => (region.divisible ? { ...region, [from]: line } : region));
    start = end;
  }
}

/** Takes as many regions as fit, then backs up to the clearest gap in the later part of the run. */
function bestCut(
  sorted: InkRegion[],
  start: number,
  carried: InkRegion[],
  direction: Direction,
  scale: number,
) {
  const { from, to } = direction;
  const box = around(carried);
  const cuts: { end: number; line: number; clearance: number }[] = [];
  let writingEnd = carried.reduce(
    (end, region) => (region.divisible ? end : Math.max(end, region[to])),
    -Infinity,
  );

  for (let end = start; end < sorted.length; end++) {
    const region = sorted[end]!;
    const clearance = Math.min(region[from] - writingEnd, CLEAR_GAP);
    const line = region[from] - Math.max(0, clearance / 2);
    if (end > start) cuts.push({ end, line, clearance });
    include(box, region.left, region.top);
    include(box, region.right, region.bottom);
    const room = direction.room(box, scale);
    if (end > start && box[to] - box[from] > room) {
      const earliest = Math.min(line, box[from] + LEAST_FILL * room);
      return cuts
        .filter((candidate) => candidate.line >= earliest)
        .reduce((best, candidate) => (candidate.clearance >= best.clearance ? candidate : best));
    }
    if (!region.divisible) writingEnd = Math.max(writingEnd, region[to]);
  }
  return { end: sorted.length, line: Infinity, clearance: CLEAR_GAP };
}

export const withMargin = (ink: Box): Box => ({
  left: Math.floor(ink.left - MARGIN),
  top: Math.floor(ink.top - MARGIN),
  right: Math.ceil(ink.right + MARGIN),
  bottom: Math.ceil(ink.bottom + MARGIN),
});

export const enlargedScale = (box: Box): number =>
  Math.min(LARGEST_SCALE, ENLARGED_PIXELS / Math.max(widthOf(box), heightOf(box)));

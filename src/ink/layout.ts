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
  /** How far a run of marks that spans `box` may reach in this direction. */
  room(box: Box, scale: number): number;
  /** How much is shown twice at a cut that finds no gap. */
  overlap: number;
}

/** The widest that the marks of one frame may be. */
export const maxWidth = (scale: number) => Math.floor(pictureLimits.edgePixels / scale) - PADDING;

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

/** Covers the marks with frames, in reading order. */
export function* framesFor(marks: InkRegion[]): Generator<Frame> {
  for (const part of separateParts(marks)) yield* cutIntoFrames(part, scaleFor(part));
}

/** Marks that are too wide for one frame at `scale` are parted into their separate notes and columns. */
export const separateParts = (marks: InkRegion[], scale = SCALE): InkRegion[][] =>
  [maxWidth(scale), GUTTER].reduce(
    (parts, gap) =>
      parts
        .flatMap((part) => partAtGaps(part, down, gap, scale))
        .flatMap((part) => partAtGaps(part, across, gap, scale)),
    [marks],
  );

/** Cuts into rows between lines, and a row that is still too wide between words. */
export function* cutIntoFrames(marks: InkRegion[], scale: number): Generator<Frame> {
  for (const row of cut(marks, down, scale)) {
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

/** The scale at which these marks can be read. */
export function scaleFor(marks: InkRegion[]): number {
  const { size, fewestStrokes, share, scales } = SMALL_WRITING;
  const small = marks.filter((mark) => !mark.divisible && Math.max(widthOf(mark), heightOf(mark)) < size);
  if (small.length < Math.max(fewestStrokes, share * marks.length)) return SCALE;
  // No line is cut in two for the sake of a larger scale.
  return scales.find((scale) => widthOf(around(marks)) <= maxWidth(scale)) ?? SCALE;
}

function partAtGaps(marks: InkRegion[], { from, to }: Direction, gap: number, scale: number): InkRegion[][] {
  if (widthOf(around(marks)) <= maxWidth(scale)) return [marks];
  const parts: InkRegion[][] = [];
  let reached = -Infinity;
  for (const mark of marks.toSorted((a, b) => a[from] - b[from])) {
    if (mark[from] - reached >= gap) parts.push([]);
    parts.at(-1)?.push(mark);
    reached = Math.max(reached, mark[to]);
  }
  return parts;
}

/** Cuts marks into runs that fit. Writing that a cut goes through is in the runs on both sides, whole. */
function* cut(marks: InkRegion[], direction: Direction, scale: number): Generator<InkRegion[]> {
  const { from, to } = direction;
  const sorted = marks.toSorted((a, b) => a[from] - b[from]);
  let carried: InkRegion[] = [];
  for (let start = 0; start < sorted.length;) {
    const { end, line, clearance } = bestCut(sorted, start, carried, direction, scale);
    const run = carried.concat(sorted.slice(start, end));
    const resume = clearance < CLEAR_GAP ? line - direction.overlap : line;
    yield run.map((mark) =>
      mark.divisible ? { ...mark, [from]: Math.min(mark[from], line), [to]: Math.min(mark[to], line) } : mark,
    );
    carried = run
      .filter((mark) => mark[to] > (mark.divisible ? line : resume))
      .map((mark) => (mark.divisible ? { ...mark, [from]: line } : mark));
    start = end;
  }
}

/** Takes as many marks as fit, then backs up to the clearest gap in the later part of the run. */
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
  let writingEnd = carried.reduce((end, mark) => (mark.divisible ? end : Math.max(end, mark[to])), -Infinity);

  for (let end = start; end < sorted.length; end++) {
    const mark = sorted[end]!;
    const clearance = Math.min(mark[from] - writingEnd, CLEAR_GAP);
    const line = mark[from] - Math.max(0, clearance / 2);
    if (end > start) cuts.push({ end, line, clearance });
    include(box, mark.left, mark.top);
    include(box, mark.right, mark.bottom);
    const room = direction.room(box, scale);
    if (end > start && box[to] - box[from] > room) {
      const earliest = Math.min(line, box[from] + LEAST_FILL * room);
      return cuts
        .filter((candidate) => candidate.line >= earliest)
        .reduce((best, candidate) => (candidate.clearance >= best.clearance ? candidate : best));
    }
    if (!mark.divisible) writingEnd = Math.max(writingEnd, mark[to]);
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

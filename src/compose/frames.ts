import { boxAt, around, heightOf, widthOf, type Box } from '../core/box.ts';
import { pictureLimits, tallestPicture } from '../core/picture.ts';
import {
  cutIntoFrames,
  enlargedScale,
  MARGIN,
  maxWidth,
  pixelSize,
  SCALE,
  scaleFor,
  separateParts,
  withMargin,
  type Frame,
} from '../ink/layout.ts';
import { staysWhole, type InkRegion } from '../ink/regions.ts';
import { ByHeight } from './by-height.ts';
import { isPicture, type Shape } from './shapes.ts';

/** A slide or a line is drawn this much smaller than is best for its ink, rather than be cut from the notes beside it. */
const MOST_REDUCTION = 0.8;
/** Frames that are closer than this are joined if one picture can hold both. */
const NEAR = 100;
/** Ink this close above or below a picture belongs with it. */
const CAPTION_GAP = 24;
/** A line of text may be cut about this often, and anything else that is large at most this many times a side. */
const CUT_EVERY = 128;
const MOST_CUTS = 50;
const LARGEST_ZOOM = 100;

type Region = InkRegion & { picture?: Box };

/** The largest scale at which one picture can show `box`. */
function fittingScale(box: Box): number {
  const fits = (scale: number) => {
    const { width, height } = pixelSize({ ...box, scale });
    return width <= pictureLimits.edgePixels && height <= tallestPicture(width);
  };
  let scale = Math.min(LARGEST_ZOOM, pictureLimits.edgePixels / Math.max(widthOf(box), heightOf(box)));
  while (!fits(scale)) scale *= 0.998;
  return scale;
}

export const frameFilledBy = (region: Box): Frame => ({
  ...region,
  scale: fittingScale(region),
  continuesRow: false,
});

/** Covers ink and shapes with frames, in reading order. A picture stays whole, with the notes beside it, where it can. */
export function* composedFrames(ink: InkRegion[], shapes: Shape[]): Generator<Frame> {
  for (const part of separateParts([...ink, ...shapes.flatMap(regionsOf)], MOST_REDUCTION * SCALE)) {
    let held: Frame | undefined;
    let heldIsWhole = false;
    for (const band of bandsOf(part)) {
      const frames = framesOfBand(band);
      const both: Frame | undefined =
        held && heldIsWhole && frames.length === 1 ? joined(held, frames[0]!) : undefined;
      if (held && !both) yield held;
      yield* frames.slice(0, -1);
      held = both ?? frames.at(-1);
      heldIsWhole = !held?.continuesRow;
    }
    if (held) yield held;
  }
}

/** A shape as patches between which a frame may end. */
function regionsOf(shape: Shape): Region[] {
  const whole = staysWhole(shape);
  const cuts = (length: number) =>
    whole ? 1 : Math.max(1, Math.min(MOST_CUTS, Math.ceil(length / CUT_EVERY)));
  const columns = cuts(widthOf(shape));
  const rows = shape.kind === 'text' ? 1 : cuts(heightOf(shape));
  const [width, height] = [widthOf(shape) / columns, heightOf(shape) / rows];
  return Array.from({ length: columns * rows }, (_, at) => ({
    ...boxAt(
      shape.left + (at % columns) * width,
      shape.top + Math.floor(at / columns) * height,
      width,
      height,
    ),
    divisible: !whole && shape.kind !== 'text',
    ...(isPicture(shape) && { picture: shape }),
  }));
}

/** Parts the regions, from the top, into each row of pictures with all that is level with it, and what lies between. */
function bandsOf(regions: Region[]): Region[][] {
  const pictures = [...new Set(regions.flatMap(({ picture }) => picture ?? []))].sort(
    (a, b) => a.top - b.top,
  );
  const rows: (Box & { regions: Region[]; after: Region[] })[] = [];
  const rowOf = new Map<Box | undefined, (typeof rows)[number]>();
  for (const picture of pictures) {
    const last = rows.at(-1);
    if (last && picture.top < last.bottom - MARGIN) last.bottom = Math.max(last.bottom, picture.bottom);
    else rows.push({ ...acrossThePage(picture), regions: [], after: [] });
    rowOf.set(picture, rows.at(-1)!);
  }

  const before: Region[] = [];
  let next = 0;
  for (const region of regions.toSorted((a, b) => middleOf(a) - middleOf(b))) {
    while (next < rows.length && rows[next]!.top <= middleOf(region)) next++;
    const [above, below] = [rows[next - 1], rows[next]];
    const gapAbove = above ? region.top - above.bottom : Infinity;
    const gapBelow = below ? below.top - region.bottom : Infinity;
    const nearest = gapAbove <= gapBelow ? above : below;
    const row =
      rowOf.get(region.picture) ?? (Math.min(gapAbove, gapBelow) < CAPTION_GAP ? nearest : undefined);
    (row?.regions ?? above?.after ?? before).push(region);
  }

  // A line of writing whose letters fell to both sides of a band's edge is whole in the band without the picture.
  const writing = new ByHeight(regions.filter(({ divisible, picture }) => !divisible && !picture));
  const withWholeLines = (band: Region[]) => [
    ...new Set([...band, ...writing.overlapping(acrossThePage(around(band)))]),
  ];
  return [withWholeLines(before), ...rows.flatMap((row) => [row.regions, withWholeLines(row.after)])].filter(
    (band) => band.length > 0,
  );
}

const middleOf = ({ top, bottom }: Box) => (top + bottom) / 2;

const acrossThePage = ({ top, bottom }: Box): Box => ({ left: -Infinity, top, right: Infinity, bottom });

function framesOfBand(band: Region[]): Frame[] {
  const content = around(band);
  const box = withMargin(content);
  const best = scaleFor(band.filter(({ picture }) => !picture));
  const least = MOST_REDUCTION * best;
  const fitting = fittingScale(box);
  if (fitting >= (band.some(({ picture }) => picture) ? least : best)) {
    return [{ ...box, scale: Math.min(fitting, Math.max(best, enlargedScale(box))), continuesRow: false }];
  }
  const scale = [best, (best + least) / 2, least].find((each) => widthOf(content) <= maxWidth(each)) ?? best;
  return Array.from(cutIntoFrames(band, scale), (frame) => ({
    ...frame,
    scale: Math.min(frame.scale, fittingScale(frame)),
  }));
}

function joined(upper: Frame, lower: Frame): Frame | undefined {
  const box = around([upper, lower]);
  const scale = Math.min(upper.scale, lower.scale, Math.max(SCALE, enlargedScale(box)));
  const fits = lower.top - upper.bottom < NEAR && fittingScale(box) >= scale;
  return fits ? { ...box, scale, continuesRow: false } : undefined;
}

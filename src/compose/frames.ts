import { around, heightOf, widthOf, type Box } from '../core/box.ts';
import { pictureLimits, tallestPicture } from '../core/picture.ts';
import {
  cutIntoFrames,
  enlargedScale,
  maxWidth,
  pixelSize,
  SCALE,
  scaleFor,
  separateParts,
  withMargin,
  type Frame,
} from '../ink/layout.ts';
import type { InkRegion } from '../ink/regions.ts';
import { bandsOf, regionsOf, type Region } from './bands.ts';
import type { Shape } from './shapes.ts';

/** A slide or a line is drawn this much smaller than is best for its ink, rather than be cut from the notes beside it. */
const MOST_REDUCTION = 0.8;
/** Frames that are closer than this are joined if one picture can hold both. */
const NEAR = 100;
const LARGEST_ZOOM = 100;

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
    // A band's last frame is held back, in case the next band fits into it too.
    let held: Frame | undefined;
    for (const band of bandsOf(part)) {
      const frames = framesOfBand(band);
      const both: Frame | undefined =
        held && !held.continuesRow && frames.length === 1 ? joined(held, frames[0]!) : undefined;
      if (held && !both) yield held;
      yield* frames.slice(0, -1);
      held = both ?? frames.at(-1);
    }
    if (held) yield held;
  }
}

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

import { around, boxAt, heightOf, widthOf, type Box } from '../core/box.ts';
import { MARGIN } from '../ink/layout.ts';
import { staysWhole, type InkRegion } from '../ink/regions.ts';
import { ByHeight } from '../core/by-height.ts';
import { isPicture, type Shape } from './shapes.ts';

/** A patch of ink or of a shape, with the picture that it is part of. */
export type Region = InkRegion & { picture?: Box };

/** Pictures that lie side by side. */
interface PictureRow extends Box {
  /** Those of the pictures, and all that are level with them. */
  regions: Region[];
  /** Those between this row and the next. */
  after: Region[];
}

/** Ink this close above or below a picture belongs with it. */
const CAPTION_GAP = 24;
/** A line of text may be cut about this often, and anything else that is large at most this many times a side. */
const CUT_EVERY = 128;
const MOST_CUTS = 50;

/** A shape as patches between which a frame may end. */
export function regionsOf(shape: Shape): Region[] {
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
export function bandsOf(regions: Region[]): Region[][] {
  const pictures = [...new Set(regions.flatMap(({ picture }) => picture ?? []))].sort(
    (a, b) => a.top - b.top,
  );
  const rows: PictureRow[] = [];
  const rowOf = new Map<Box | undefined, PictureRow>();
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

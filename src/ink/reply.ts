import { heightOf, widthOf } from '../core/box.ts';
import { Failure } from '../core/failure.ts';
import { joinNotes } from '../core/notes.ts';
import type { Picture } from '../core/picture.ts';
import type { Drawing, PlannedTile } from './drawing.ts';
import type { PaintedTile } from './paint.ts';

/** Where a picture lies on the page, in page pixels. */
export interface Tile {
  /** From 1. */
  index: number;
  left: number;
  top: number;
  width: number;
  height: number;
}

/** One reply's worth of a page's ink. `tiles` and `pictures` go in pairs. */
export interface DrawnInk {
  strokes: number;
  tileCount: number;
  tiles: Tile[];
  pictures: Picture[];
  nextTile: number | null;
  /** What is missing from the pictures, and which of them must be read side by side. */
  note: string | null;
}

const TILES_PER_REPLY = 6;

/** The tiles that a reply starting at `firstTile` may hold, if they fit. */
export function tilesFrom({ tiles }: Drawing, firstTile: number): PlannedTile[] {
  if (!Number.isInteger(firstTile) || firstTile < 1 || firstTile > Math.max(tiles.length, 1)) {
    throw new Failure(
      'bad_input',
      `The handwriting has no tile ${firstTile}.`,
      'Read the page again from the start.',
    );
  }
  const start = firstTile - 1;
  const limit = start + TILES_PER_REPLY;
  // Tiles that lie side by side stay in one reply where they can.
  const rowStart = tiles.findLastIndex(({ frame }, at) => at <= limit && !frame.continuesRow);
  return tiles.slice(start, limit < tiles.length && rowStart > start ? rowStart : limit);
}

export function drawnInk(drawing: Drawing, firstTile: number, painted: PaintedTile[]): DrawnInk {
  const nextTile = firstTile + painted.length;
  const tiles = drawing.tiles.slice(firstTile - 1, nextTile - 1).map(({ frame }, at) => ({
    index: firstTile + at,
    left: frame.left,
    top: frame.top,
    width: widthOf(frame),
    height: heightOf(frame),
  }));
  const note = joinNotes(
    ...drawing.warnings,
    ...painted.flatMap(({ complete }, at) =>
      complete ? [] : `Tile ${firstTile + at} is too crowded to show every stroke.`,
    ),
    ...rowNotes(drawing.tiles, firstTile, nextTile - 1),
  );
  return {
    strokes: drawing.strokeCount,
    tileCount: drawing.tiles.length,
    tiles,
    pictures: painted.map(({ picture }) => picture),
    nextTile: nextTile <= drawing.tiles.length ? nextTile : null,
    note,
  };
}

function rowNotes(tiles: PlannedTile[], firstShown: number, lastShown: number): string[] {
  const rows: { first: number; last: number }[] = [];
  for (const [at, { frame }] of tiles.entries()) {
    const row = rows.at(-1);
    if (row && frame.continuesRow) row.last = at + 1;
    else rows.push({ first: at + 1, last: at + 1 });
  }
  const ranges = rows
    .filter(({ first, last }) => last > first && first <= lastShown && last >= firstShown)
    .map(({ first, last }) => `${first}-${last}`);
  if (ranges.length === 0) return [];
  return [
    `Tiles ${new Intl.ListFormat('en').format(ranges)} lie side by side, left to right: ` +
      'follow each line across them before reading the next. Words at a cut may be in both.',
  ];
}

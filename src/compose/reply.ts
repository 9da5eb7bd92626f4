import { heightOf, widthOf } from '../core/box.ts';
import { Failure } from '../core/failure.ts';
import { joinNotes, type Remark } from '../core/notes.ts';
import type { Picture } from '../core/picture.ts';
import type { PaintedTile } from './paint.ts';
import type { PagePlan, PageTile } from './plan.ts';

/** Where a picture lies on the page, in page pixels. */
export interface Tile {
  /** From 1. */
  index: number;
  left: number;
  top: number;
  width: number;
  height: number;
}

/** One reply's worth of a page's tiles. `tiles` and `pictures` go in pairs. */
export interface DrawnTiles {
  strokes: number;
  tileCount: number;
  tiles: Tile[];
  pictures: Picture[];
  nextTile: number | null;
  /** Whether any of the page's tiles has typed text, whose place is estimated. */
  approximate: boolean;
  /** What is missing from the pictures, and which of them must be read side by side. */
  note: string | null;
}

const TILES_PER_REPLY = 6;
const ESTIMATED =
  'The places of typed text, and of pictures within it, are estimated: a mark may be off by a word or a line.';

/** The tiles that a reply starting at `firstTile` may hold, if they fit. */
export function tilesFrom({ tiles }: PagePlan, firstTile: number): PageTile[] {
  if (!Number.isInteger(firstTile) || firstTile < 1 || firstTile > Math.max(tiles.length, 1)) {
    throw new Failure(
      'bad_input',
      `The page has no tile ${firstTile}.`,
      'Read the page again from the start.',
    );
  }
  const start = firstTile - 1;
  const limit = start + TILES_PER_REPLY;
  // Tiles that lie side by side stay in one reply where they can.
  const rowStart = tiles.findLastIndex(({ frame }, at) => at <= limit && !frame.continuesRow);
  return tiles.slice(start, limit < tiles.length && rowStart > start ? rowStart : limit);
}

export function drawnTiles(plan: PagePlan, firstTile: number, painted: PaintedTile[]): DrawnTiles {
  const nextTile = firstTile + painted.length;
  const shown = plan.tiles.slice(firstTile - 1, nextTile - 1);
  const tiles = shown.map(({ frame }, at) => ({
    index: firstTile + at,
    left: frame.left,
    top: frame.top,
    width: rounded(widthOf(frame)),
    height: rounded(heightOf(frame)),
  }));
  const note = joinNotes(
    ...plan.warnings,
    shown.some(({ estimated }) => estimated) && ESTIMATED,
    lackingNote(painted.flatMap(({ lacking }) => lacking)),
    ...frameNotes(painted, firstTile),
    ...painted.map(
      ({ hasDamagedPicture }, at) =>
        hasDamagedPicture &&
        `A picture in tile ${firstTile + at} is cut off or damaged, so parts of it may be blank or wrong.`,
    ),
    ...painted.flatMap(({ complete }, at) =>
      complete ? [] : `Tile ${firstTile + at} is too crowded to show everything.`,
    ),
    ...rowNotes(plan.tiles, firstTile, nextTile - 1),
  );
  return {
    strokes: plan.strokeCount,
    tileCount: plan.tiles.length,
    tiles,
    pictures: painted.map(({ picture }) => picture),
    nextTile: nextTile <= plan.tiles.length ? nextTile : null,
    approximate: plan.tiles.some(({ estimated }) => estimated),
    note,
  };
}

function lackingNote(characters: string[]): Remark {
  const examples = [...new Set(characters)].slice(0, 8).join(' ');
  return (
    examples &&
    `Typed characters that the fonts lack (such as ${examples}) are drawn as empty boxes; the page's text has them.`
  );
}

/** A sentence for each cause of pictures being left out. */
function frameNotes(painted: PaintedTile[], firstTile: number): string[] {
  const frames = painted.flatMap(({ unshown }, at) =>
    unshown.map((cause) => ({ cause, tile: firstTile + at })),
  );
  return Array.from(
    Map.groupBy(frames, ({ cause }) => cause),
    ([cause, alike]) => {
      const tiles = [...new Set(alike.map(({ tile }) => `${tile}`))];
      const where = `${tiles.length > 1 ? 'tiles' : 'tile'} ${listed(tiles)}`;
      return `In ${where}, a labelled frame stands for ${alike.length > 1 ? 'each' : 'a'} picture that cannot be shown. ${cause}`;
    },
  );
}

/** A region is given back as it was asked for, without the error that adding and subtracting its corner leaves. */
const rounded = (length: number) => Number(length.toFixed(6));

const listed = (items: string[]) => new Intl.ListFormat('en').format(items);

function rowNotes(tiles: PageTile[], firstShown: number, lastShown: number): string[] {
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
    `Tiles ${listed(ranges)} lie side by side, left to right: ` +
      'follow each line across them before reading the next. Words at a cut may be in both.',
  ];
}

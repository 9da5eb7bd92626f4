import sharp from 'sharp';
import { drawReply, type FetchPicture, type Painter } from '../../src/compose/draw.ts';
import { paintOver, paintTiles } from '../../src/compose/paint.ts';
import { planPage, type PageSource, type View } from '../../src/compose/plan.ts';
import type { DrawnTiles } from '../../src/compose/reply.ts';

export const painter: Painter = { paintTiles, paintOver, whenMemoryAllows: (work) => work() };

/** Every reply that a reader who follows `nextTile` gets. A string is a page of ink alone. */
export async function drawReplies(
  page: string | PageSource,
  view: View = 'ink',
  fetchPicture?: FetchPicture,
) {
  const plan = await planPage(typeof page === 'string' ? { html: null, inkml: page } : page, view);
  const replies: DrawnTiles[] = [];
  for (let next: number | null = 1; next !== null; next = replies.at(-1)!.nextTile) {
    replies.push(await drawReply(plan, next, painter, fetchPicture));
  }
  return replies;
}

function nameOfColor([red = 0, green = 0, blue = 0]: Uint8Array) {
  if (Math.min(red, green, blue) > 240) return 'white';
  if (red > 180 && green > 180 && blue < 170) return 'yellow';
  if (red > 150 && green < 110 && blue < 110) return 'red';
  if (blue > 150 && red < 110) return 'blue';
  return Math.max(red, green, blue) < 120 ? 'dark' : 'other';
}

/** Draws the page, decodes the pictures with another library, and tells what they show at a place on the page. */
export async function look(...what: Parameters<typeof drawReplies>) {
  const replies = await drawReplies(...what);
  const tiles = await Promise.all(
    replies.flatMap(({ tiles: places, pictures }) =>
      places.map(async (tile, at) => ({
        ...tile,
        ...(await sharp(pictures[at]!.bytes).raw().toBuffer({ resolveWithObject: true })),
      })),
    ),
  );
  /** The colours within `reach` page pixels of a point, in every tile that shows it. */
  const colorsAt = (x: number, y: number, reach = 1) => {
    const colors = new Set<string>();
    for (const { left, top, width, data, info } of tiles) {
      const scale = info.width / width;
      const span = (centre: number, size: number) =>
        Array.from(
          { length: Math.ceil(2 * reach * scale) + 1 },
          (_, step) => Math.floor((centre - reach) * scale) + step,
        ).filter((at) => at >= 0 && at < size);
      for (const row of span(y - top, info.height)) {
        for (const column of span(x - left, info.width)) {
          colors.add(nameOfColor(data.subarray((row * info.width + column) * info.channels)));
        }
      }
    }
    return colors;
  };
  return { replies, tiles, colorsAt };
}

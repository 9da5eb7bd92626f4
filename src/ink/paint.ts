import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { renderAsync, Resvg, type RenderedImage } from '@resvg/resvg-js';
import { pictureLimits, type Picture } from '../core/picture.ts';
import type { PlannedTile } from './drawing.ts';
import { palettePng } from './png.ts';
import { tileSvg } from './svg.ts';

export interface PaintedTile {
  picture: Picture;
  /** False if it is so crowded that strokes were left out. */
  complete: boolean;
}

const options = { font: { loadSystemFonts: false }, logLevel: 'off' } as const;
/** Rendering on Node's threads leaves some 40 MB with the allocator, which only a long page repays. */
const LONG_PAGE_TILES = 4;

/** Paints the first of these tiles, and as many after it as fit into one reply. */
export async function paintTiles(tiles: PlannedTile[], points: Float64Array): Promise<PaintedTile[]> {
  const render = async (tile: PlannedTile) => {
    const { svg, complete } = tileSvg(tile, points);
    const image =
      tiles.length < LONG_PAGE_TILES ? new Resvg(svg, options).render() : await renderAsync(svg, options);
    return { image, complete };
  };
  const painted: PaintedTile[] = [];
  let room: number = pictureLimits.replyBytes;
  // On a long page, later tiles are rendered while earlier ones are encoded.
  for await (const { image, complete } of Readable.from(tiles).map(render, { concurrency: 2 })) {
    const bytes = toPng(image);
    room -= bytes.length;
    if (room < 0 && painted.length > 0) break;
    painted.push({ picture: { mimeType: 'image/png', bytes }, complete });
    // The renderer's pixels are freed only between turns of the event loop.
    await setImmediate();
  }
  return painted;
}

function toPng({ pixels, width, height }: RenderedImage): Uint8Array {
  const png = palettePng(pixels, width, height, 3);
  // In eight colours even noise fits.
  return png.length <= pictureLimits.replyBytes ? png : palettePng(pixels, width, height, 1);
}

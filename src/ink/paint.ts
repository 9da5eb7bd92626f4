import { setImmediate } from 'node:timers/promises';
import { Resvg } from '@resvg/resvg-js';
import type { Picture } from '../core/picture.ts';
import type { PlannedTile } from './drawing.ts';
import { pictureLimits } from './picture-limits.ts';
import { palettePng } from './png.ts';
import { tileSvg } from './svg.ts';

export interface PaintedTile {
  picture: Picture;
  /** False if it is so crowded that strokes were left out. */
  complete: boolean;
}

/** Paints the first of these tiles, and as many after it as fit into one reply. */
export async function paintTiles(tiles: PlannedTile[], points: Float64Array): Promise<PaintedTile[]> {
  const painted: PaintedTile[] = [];
  let room: number = pictureLimits.replyBytes;
  for (const tile of tiles) {
    const { svg, complete } = tileSvg(tile, points);
    const bytes = toPng(svg);
    room -= bytes.length;
    if (room < 0 && painted.length > 0) break;
    painted.push({ picture: { mimeType: 'image/png', bytes }, complete });
    // The renderer's pixels are freed only between turns of the event loop.
    await setImmediate();
  }
  return painted;
}

function toPng(svg: string): Uint8Array {
  const options = { background: 'white', font: { loadSystemFonts: false }, logLevel: 'off' } as const;
  const { pixels, width, height } = new Resvg(svg, options).render();
  const png = palettePng(pixels, width, height, 3);
  // In eight colours even noise fits.
  return png.length <= pictureLimits.replyBytes ? png : palettePng(pixels, width, height, 1);
}

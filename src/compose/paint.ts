import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { renderAsync, Resvg, type RenderedImage } from '@resvg/resvg-js';
import { pictureLimits, type Picture } from '../core/picture.ts';
import { svgDocument } from '../ink/svg.ts';
import type { PageTile } from './plan.ts';
import { palettePng } from './png.ts';
import { layersOf, type Layers } from './svg.ts';

export interface PaintedTile extends Pick<Layers, 'complete' | 'lacking'> {
  picture: Picture;
  /** For each picture that is only a frame, why. */
  unshown: string[];
  /** Whether a picture is shown only as far as it could be decoded. */
  hasDamagedPicture?: boolean;
}

const options = { font: { loadSystemFonts: false }, logLevel: 'off' } as const;
/** Rendering on Node's threads leaves some 40 MB with the allocator, which only a long page repays. */
const LONG_PAGE_TILES = 4;

/** Paints the first of these tiles, and as many after it as fit into one reply. None of them has a picture to show. */
export async function paintTiles(tiles: PageTile[], points: Float64Array): Promise<PaintedTile[]> {
  const render = async (tile: PageTile) => {
    const { tints, writing, ...remarks } = layersOf(tile, points, () => false);
    const svg = svgDocument(tile.frame, tints + writing);
    const image =
      tiles.length < LONG_PAGE_TILES ? new Resvg(svg, options).render() : await renderAsync(svg, options);
    return { image, remarks, hasShading: tile.shapes.some(({ kind }) => kind === 'fill') };
  };
  const painted: PaintedTile[] = [];
  let room: number = pictureLimits.replyBytes;
  // On a long page, later tiles are rendered while earlier ones are encoded.
  for await (const { image, remarks, hasShading } of Readable.from(tiles).map(render, { concurrency: 2 })) {
    const bytes = toPng(image, hasShading);
    room -= bytes.length;
    if (room < 0 && painted.length > 0) break;
    painted.push({ picture: { mimeType: 'image/png', bytes }, unshown: [], ...remarks });
    // The renderer's pixels are freed only between turns of the event loop.
    await setImmediate();
  }
  return painted;
}

function toPng({ pixels, width, height }: RenderedImage, hasShading: boolean): Uint8Array {
  // In three bits a channel, a cell's pale shading would be white.
  let png = palettePng(pixels, width, height, hasShading ? 4 : 3);
  // In eight colours even noise fits.
  if (png.length > pictureLimits.replyBytes) png = palettePng(pixels, width, height, 1);
  // Frees these megabytes for the next tile, which a garbage collection would do only after the last.
  (pixels.buffer as ArrayBuffer).transfer(0);
  return png;
}

/** A tile's pictures on white. */
export interface Backdrop {
  /** RGB, in shared memory. */
  pixels: Uint8Array;
  /** Which of the tile's shapes it holds, by their position. */
  shown: Set<number>;
}

/** Paints the rest of the tile into its backdrop's pixels. */
export async function paintOver(
  tile: PageTile,
  backdrop: Backdrop,
  points: Float64Array,
): Promise<Pick<Layers, 'complete' | 'lacking'>> {
  const shown = new Set(tile.shapes.filter((_, at) => backdrop.shown.has(at)));
  const { tints, writing, ...remarks } = layersOf(tile, points, (picture) => shown.has(picture));
  const render = (layer: string) => new Resvg(svgDocument(tile.frame, layer), options).render().pixels;
  if (tints) blend(backdrop.pixels, render(tints), 'multiply');
  blend(backdrop.pixels, render(writing), 'over');
  return remarks;
}

/** `layer` is premultiplied RGBA. */
function blend(rgb: Uint8Array, layer: Uint8Array, mode: 'multiply' | 'over'): void {
  const pixels = new Int32Array(layer.buffer, layer.byteOffset, layer.length / 4);
  for (let at = 0, end = pixels.length; at < end; at++) {
    if (pixels[at] === 0) continue;
    const from = 4 * at;
    const to = 3 * at;
    const clear = 255 - layer[from + 3]!;
    for (let channel = 0; channel < 3; channel++) {
      const under = rgb[to + channel]!;
      rgb[to + channel] = (under * clear + layer[from + channel]! * (mode === 'over' ? 255 : under)) / 255;
    }
  }
}

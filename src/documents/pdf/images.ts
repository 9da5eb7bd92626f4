import sharp from 'sharp';
import { joinNotes } from '../../core/notes.ts';
import { pictureLimits, type Picture } from '../../core/picture.ts';
import { cautionsOf } from '../pages.ts';
import { encodePicture } from '../picture.ts';
import type { DrawnPages } from '../types.ts';
import type { RenderedPdf } from './draw.ts';

/** Keeps as many of the pages as one reply holds, and at least one. */
export async function encodePages({ pageCount, pages }: RenderedPdf): Promise<DrawnPages> {
  const kept: { number: number; picture: Picture; cautions: string[] }[] = [];
  let room: number = pictureLimits.replyBytes;
  for (const { number, width, height, pixels, cautions } of pages) {
    const image = sharp(pixels, { raw: { width, height, channels: 4 } }).removeAlpha();
    // Print is smallest with a palette, and scans and photographs as JPEG.
    const [png, jpeg] = await Promise.all([
      image.clone().png({ palette: true, colours: 64, effort: 1, dither: 0 }).toBuffer(),
      encodePicture(image, true),
    ]);
    const picture: Picture = png.length < jpeg.bytes.length ? { mimeType: 'image/png', bytes: png } : jpeg;
    room -= picture.bytes.length;
    if (room < 0 && kept.length > 0) break;
    kept.push({ number, picture, cautions });
  }
  return {
    pageCount,
    pages: kept.map(({ number, picture }) => ({ number, picture })),
    note: joinNotes(...cautionsOf('page', kept)),
  };
}

import sharp, { type Sharp } from 'sharp';
import { grow, overlap } from '../core/box.ts';
import { isFailure } from '../core/failure.ts';
import type { Picture } from '../core/picture.ts';
import { openPicture } from '../documents/picture.ts';
import { pixelSize, type Frame } from '../ink/layout.ts';
import type { Backdrop, PaintedTile } from './paint.ts';
import type { PageTile } from './plan.ts';
import { isPicture, type PictureShape } from './shapes.ts';

/** By resource id: a picture's bytes, or a sentence on why there are none. */
export type FetchedPictures = Map<string, Uint8Array | string>;

const UNDECODABLE = 'It is damaged, or of a type that cannot be drawn.';
const WHITE = 255;

/** Lays a tile's pictures on white, in the image library's own threads. `unshown` says why any are left out. */
export async function backdropOf(
  { frame, shapes }: PageTile,
  pictures: FetchedPictures,
): Promise<Backdrop & Pick<PaintedTile, 'unshown' | 'hasDamagedPicture'>> {
  const { width, height } = pixelSize(frame);
  const pixels = new Uint8Array(new SharedArrayBuffer(3 * width * height)).fill(WHITE);
  const shown = new Set<number>();
  const unshown: string[] = [];
  let hasDamagedPicture = false;
  for (const [at, shape] of shapes.entries()) {
    if (!isPicture(shape) || shape.resourceId === null) continue;
    const bytes = pictures.get(shape.resourceId)!;
    if (typeof bytes === 'string') {
      unshown.push(bytes);
      continue;
    }
    const isOnPaper = ![...shown].some((under) => overlap(grow(shapes[under]!, -1), shape));
    const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const layAs = async (strictness: 'truncated' | 'none') =>
      lay(await openPicture(file, strictness), { ...shape, isOnPaper }, frame, pixels);
    try {
      await layAs('truncated').catch(async () => {
        await layAs('none');
        hasDamagedPicture = true;
      });
      shown.add(at);
    } catch (error) {
      unshown.push(isFailure(error) ? error.what : UNDECODABLE);
    }
  }
  return { pixels, shown, unshown, hasDamagedPicture };
}

/** Decodes only the part of the picture that is in view, at the size that it has there. */
async function lay(
  image: Sharp,
  shape: PictureShape & { isOnPaper: boolean },
  frame: Frame,
  pixels: Uint8Array,
): Promise<void> {
  const tile = pixelSize(frame);
  const across = (x: number) => Math.round((x - frame.left) * frame.scale);
  const down = (y: number) => Math.round((y - frame.top) * frame.scale);
  const whole = {
    left: across(shape.left),
    top: down(shape.top),
    right: across(shape.right),
    bottom: down(shape.bottom),
  };
  const [left, top] = [Math.max(0, whole.left), Math.max(0, whole.top)];
  const [width, height] = [
    Math.min(tile.width, whole.right) - left,
    Math.min(tile.height, whole.bottom) - top,
  ];
  if (width < 1 || height < 1) return;

  // Resizing with transparency takes three times as long.
  if (shape.isOnPaper) image.flatten({ background: 'white' });
  const { data, info } = await image
    .autoOrient()
    .resize(whole.right - whole.left, whole.bottom - whole.top, {
      fit: shape.sized ? 'fill' : 'contain',
      kernel: 'cubic',
      position: 'left top',
      background: 'white',
    })
    .extract({ left: left - whole.left, top: top - whole.top, width, height })
    .toColourspace('srgb')
    .raw()
    .toBuffer({ resolveWithObject: true });

  for (let row = 0; row < height; row++) {
    const line = data.subarray(row * width * info.channels, (row + 1) * width * info.channels);
    const start = 3 * ((top + row) * tile.width + left);
    if (info.channels === 3) pixels.set(line, start);
    else layTransparent(line, pixels.subarray(start));
  }
}

function layTransparent(rgba: Uint8Array, rgb: Uint8Array): void {
  for (let from = 0, to = 0; from < rgba.length; from += 4, to += 3) {
    const alpha = rgba[from + 3]! / 255;
    for (let channel = 0; channel < 3; channel++) {
      rgb[to + channel]! += alpha * (rgba[from + channel]! - rgb[to + channel]!);
    }
  }
}

/** Keeps the colour of thin pen lines. Optimised coding would save a twentieth of the bytes and double the time. */
const BEST_JPEG = { quality: 85, chromaSubsampling: '4:4:4', optimiseCoding: false };
/** Each loses more, until even noise fits. `share` is about the least that it leaves of the best one's bytes. */
const SMALLER_JPEGS = [
  { share: 0.62, quality: 65, chromaSubsampling: '4:4:4' },
  { share: 0.46, quality: 70 },
  { share: 0.33, quality: 50 },
  { share: 0.18, quality: 25 },
  { share: 0, quality: 10 },
  { share: 0, quality: 1 },
];

/** The best picture of these pixels that has at most `mostBytes`: lossless if that fits. */
export async function encodeWithin(pixels: Uint8Array, frame: Frame, mostBytes: number): Promise<Picture> {
  const image = () => sharp(pixels, { raw: { ...pixelSize(frame), channels: 3 } });
  let jpeg = await image().jpeg(BEST_JPEG).toBuffer();
  const room = mostBytes / jpeg.length;
  // A PNG takes far longer to make, and is usually more than twice as large.
  const png = room >= 2 ? await image().png().toBuffer() : undefined;
  if (png && png.length <= mostBytes) return { mimeType: 'image/png', bytes: png };
  for (const { share, ...settings } of SMALLER_JPEGS) {
    if (jpeg.length > mostBytes && share <= room) jpeg = await image().jpeg(settings).toBuffer();
  }
  return { mimeType: 'image/jpeg', bytes: jpeg };
}

import { decode as decodeBmp } from 'bmp-ts';
import sharp, { type Sharp } from 'sharp';
import { Failure, isFailure } from '../core/failure.ts';
import { joinNotes } from '../core/notes.ts';
import { fittedSize, type Picture } from '../core/picture.ts';
import type { DocumentReading } from './types.ts';

const MAX_BYTES = 400_000;
const MAX_MEGAPIXELS = 250;
/** Other formats are reduced as they are decoded. This one is held whole, and by the main thread. */
const MAX_BMP_MEGAPIXELS = 25;
const TIMEOUT_SECONDS = 30;
/** Our decoder does not miss a PNG's last chunk, but others do. */
const PNG_END = Buffer.from('0000000049454e44ae426082', 'hex');

sharp.cache(false);

/** What a damaged picture does to the decoder: `warning` stops at any flaw, and `none` fills in what is missing. */
type Strictness = 'warning' | 'truncated' | 'none';

/** Every picture is decoded to its end before it is sent, since one that is damaged fails the client's whole request. */
export async function readPicture(bytes: Buffer): Promise<DocumentReading> {
  try {
    return await showPicture(bytes, 'warning');
  } catch (error) {
    if (isFailure(error)) throw error;
    return showPicture(bytes, 'none');
  }
}

async function showPicture(bytes: Buffer, strictness: Strictness): Promise<DocumentReading> {
  const image = await openPicture(bytes, strictness);
  const isDamaged = strictness === 'none';
  const { format, autoOrient: original, orientation = 1, pages = 1, space } = await image.metadata();
  const { width, height } = fittedSize(original);
  const resized = width < original.width || height < original.height;
  const note = joinNotes(
    isDamaged &&
      'The picture is cut off or damaged. This is what could be decoded, so parts may be blank or wrong.',
    resized &&
      `The picture is reduced from ${original.width} × ${original.height} to ${width} × ${height} pixels.`,
    pages > 1 && `Only the first of its ${pages} ${format === 'tiff' ? 'pages' : 'frames'} is shown.`,
  );

  const fitAsItIs =
    !isDamaged &&
    !resized &&
    orientation === 1 &&
    pages === 1 &&
    space !== 'cmyk' &&
    bytes.length <= MAX_BYTES;
  // What shows through a transparent picture is up to the client, and black would hide black writing.
  if (
    fitAsItIs &&
    (format === 'jpeg' || (format === 'png' && bytes.subarray(-PNG_END.length).equals(PNG_END))) &&
    (await isOpaque(image))
  ) {
    return { kind: 'picture', picture: { mimeType: `image/${format}`, bytes }, note };
  }
  image.autoOrient().resize(width, height, { fit: 'fill' }).flatten({ background: 'white' });
  return { kind: 'picture', picture: await encodePicture(image, format === 'jpeg'), note };
}

/** Decodes the whole picture, even one without transparency, and so fails if it is damaged. */
async function isOpaque(image: Sharp): Promise<boolean> {
  const alpha = await image.clone().ensureAlpha().extractChannel('alpha').raw().toBuffer();
  return alpha.every((value) => value === 255);
}

/** A picture of any type that can be read, ready to be decoded. Fails if it is past a limit. */
export async function openPicture(bytes: Buffer, strictness: Strictness = 'truncated'): Promise<Sharp> {
  const image = open(bytes, strictness);
  const { width, height } = await image.metadata();
  refuseBeyond(MAX_MEGAPIXELS, width * height);
  return image;
}

function refuseBeyond(megapixels: number, pixels: number): void {
  if (pixels <= megapixels * 1e6) return;
  throw new Failure(
    'too_large',
    `The picture is larger than the limit of ${megapixels} megapixels.`,
    'Open it in its own application.',
  );
}

function open(bytes: Buffer, failOn: Strictness): Sharp {
  if (bytes.toString('latin1', 0, 2) !== 'BM') {
    return sharp(bytes, { failOn, limitInputPixels: false }).timeout({
      seconds: TIMEOUT_SECONDS,
    });
  }
  // The header's width and height. The height is negative if the rows run from the top.
  refuseBeyond(MAX_BMP_MEGAPIXELS, Math.abs(bytes.readUInt32LE(18) * bytes.readInt32LE(22)));
  const { data, width, height } = decodeBmp(bytes, { toRGBA: true });
  for (let alpha = 3; alpha < data.length; alpha += 4) data[alpha] = 255;
  return sharp(data, { raw: { width, height, channels: 4 } });
}

/** Screenshots and diagrams stay lossless where that fits; photographs lose as little as they must. */
export async function encodePicture(image: Sharp, isPhotograph: boolean): Promise<Picture> {
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  const pixels = () =>
    sharp(data, { raw: { width: info.width, height: info.height, channels: info.channels } });
  if (!isPhotograph) {
    const bytes = await pixels().png().toBuffer();
    if (bytes.length <= MAX_BYTES) return { mimeType: 'image/png', bytes };
  }
  for (let quality = 85; ; quality -= 20) {
    const bytes = await pixels().jpeg({ quality }).toBuffer();
    if (bytes.length <= MAX_BYTES || quality < 20) return { mimeType: 'image/jpeg', bytes };
  }
}

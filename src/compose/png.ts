import { constants, crc32, deflateSync } from 'node:zlib';

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
const PALETTE_SIZE = 256;

/**
 * Lays premultiplied RGBA pixels on white, as a PNG with a palette. Ink is a few colours and their soft edges on white, so
 * colours that share their top `bits` bits a channel can share an entry, and nothing needs dithering or searching.
 */
export function palettePng(rgba: Uint8Array, width: number, height: number, bits: number): Uint8Array {
  const pixels = new Int32Array(rgba.buffer, rgba.byteOffset, width * height);
  const dropped = 8 - bits;
  const palette = [255, 255, 255];
  const entryOf = new Uint8Array(1 << (3 * bits));
  // Each row starts with its filter type. Zero means both "no filter" and "white".
  const rows = new Uint8Array((width + 1) * height);

  for (let y = 0; y < height; y++) {
    for (let at = y * width, end = at + width; at < end; at++) {
      const pixel = pixels[at]!;
      if (pixel === 0) continue;
      const paper = 255 - (pixel >>> 24);
      const red = paper + (pixel & 0xff);
      const green = paper + ((pixel >> 8) & 0xff);
      const blue = paper + ((pixel >> 16) & 0xff);
      const shade = ((((red >> dropped) << bits) | (green >> dropped)) << bits) | (blue >> dropped);
      if (shade === entryOf.length - 1) continue;
      if (entryOf[shade] === 0) {
        if (palette.length === 3 * PALETTE_SIZE) return palettePng(rgba, width, height, bits - 1);
        entryOf[shade] = palette.push(red, green, blue) / 3 - 1;
      }
      rows[at + y + 1] = entryOf[shade]!;
    }
  }

  // Width, height, then 8 bits a pixel and colour type 3, which is a palette.
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 3, 0, 0, 0]);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', header),
    chunk('PLTE', Buffer.from(palette)),
    chunk('IDAT', deflateSync(rows, { strategy: constants.Z_RLE })),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer {
  const bytes = Buffer.alloc(data.length + 12);
  bytes.writeUInt32BE(data.length);
  bytes.write(type, 4, 'latin1');
  data.copy(bytes, 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

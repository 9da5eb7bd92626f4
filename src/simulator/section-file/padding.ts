import { hash } from 'node:crypto';
import { crc32, deflateSync } from 'node:zlib';
import type { Resource } from '../onenote/literal.ts';

const WIDTH = 1023;
/** A filter byte, then a grey byte for each pixel. */
const ROW = 1 + WIDTH;
const MOST_ROWS = 1024;
const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');

const bigEndian = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer).swap32();

function chunk(type: string, body: Uint8Array): Buffer {
  const named = Buffer.concat([Buffer.from(type), body]);
  return Buffer.concat([bigEndian(body.length), named, bigEndian(crc32(named))]);
}

let noise: Buffer | undefined;
let fullSize: Buffer | undefined;

function pixels(rows: number): Buffer {
  noise ??= hash('shake128', 'noise', { outputEncoding: 'buffer', outputLength: ROW * MOST_ROWS }).map(
    (byte, index) => (index % ROW === 0 ? 0 : byte),
  ) as Buffer;
  return chunk('IDAT', deflateSync(noise.subarray(0, rows * ROW), { level: 0 }));
}

/** Valid PNGs of noise, up to a megabyte each and about `bytes` in all. No two are equal if their seeds differ. */
export function paddingPictures(bytes: number, seed: string): Resource[] {
  const pictures: Resource[] = [];
  for (let left = Math.ceil(bytes / ROW); left > 0; left -= MOST_ROWS) {
    const rows = Math.min(left, MOST_ROWS);
    const png = Buffer.concat([
      SIGNATURE,
      chunk('IHDR', Buffer.concat([bigEndian(WIDTH), bigEndian(rows), Buffer.of(8, 0, 0, 0, 0)])),
      chunk('tEXt', Buffer.from(`Comment\0${seed} ${pictures.length}`)),
      rows === MOST_ROWS ? (fullSize ??= pixels(rows)) : pixels(rows),
      chunk('IEND', Buffer.of()),
    ]);
    pictures.push({ mimeType: 'image/png', bytes: png });
  }
  return pictures;
}

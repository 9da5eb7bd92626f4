import { zipSync } from 'fflate';
import { fromBufferPromise } from 'yauzl';
import { limits, tooLarge } from '../core/limits.ts';

/** The XML parts of an Office file, by path. */
export type Parts = Map<string, Buffer>;

/** Counts what really comes out of the zip, whatever its headers claim. Media are counted and dropped. */
export async function unpack(bytes: Buffer): Promise<Parts> {
  const zip = await fromBufferPromise(bytes, { autoClose: false, validateEntrySizes: false });
  const entries = await Array.fromAsync(zip.eachEntry());
  refuseBeyondLimit(entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0));

  const parts: Parts = new Map();
  let unpacked = 0;
  for (const entry of entries) {
    const isXml = /\.(xml|rels)$/i.test(entry.fileName);
    const part = Buffer.alloc(isXml ? entry.uncompressedSize : 0);
    let size = 0;
    for await (const chunk of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      if (size < part.length) chunk.copy(part, size);
      size += chunk.length;
      refuseBeyondLimit(unpacked + size);
    }
    if (size !== entry.uncompressedSize) throw new Error('A zip entry is not the size that it declares.');
    unpacked += size;
    if (isXml) parts.set(entry.fileName, part);
  }
  return parts;
}

/** A library that unzips for itself is given only what `unpack` has measured. */
export function repack(parts: Parts): Buffer {
  const zip = zipSync(Object.fromEntries(parts), { level: 0 });
  return Buffer.from(zip.buffer, zip.byteOffset, zip.length);
}

function refuseBeyondLimit(size: number): void {
  if (size > limits.unpackedBytes) {
    throw tooLarge('The file, once unpacked,', limits.unpackedBytes, 'Open it in its own application.');
  }
}

import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { PassThrough } from 'node:stream';
import { crc32, createInflateRaw } from 'node:zlib';
import { Failure } from '../core/failure.ts';
import { damagedArchive } from './failures.ts';
import { fileLimits, USE_FOLDER } from './limits.ts';
import type { FoundFile, ZipLocator } from './model.ts';

const STORED = 0;
const DEFLATED = 8;
const HEADER_BYTES = 30;
const CHUNK_BYTES = 256 * 1024;

/** Each file's name is its whole path within the zip. */
export async function listZip(path: string): Promise<FoundFile[]> {
  const { openPromise, getFileNameLowLevel } = await import('yauzl');
  // With `decodeStrings`, one odd name would fail the whole zip. Names are only ever shown here.
  const zip = await openPromise(path, { decodeStrings: false, validateEntrySizes: false });
  if (zip.entryCount > fileLimits.archiveEntries) {
    zip.close();
    const limit = fileLimits.archiveEntries.toLocaleString('en');
    throw new Failure('too_large', `The archive holds more than the limit of ${limit} files.`, USE_FOLDER);
  }
  return Array.fromAsync(zip.eachEntry(), (entry) => ({
    // macOS writes UTF-8 without saying so.
    name: isUtf8(entry.fileNameRaw)
      ? entry.fileNameRaw.toString()
      : getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false),
    modifiedAt: entry.getLastModDate().getTime(),
    version: `${entry.uncompressedSize}-${entry.crc32}`,
    size: entry.uncompressedSize,
    locator: {
      kind: 'zip' as const,
      path,
      offset: entry.relativeOffsetOfLocalHeader,
      method: entry.compressionMethod,
      isEncrypted: entry.isEncrypted(),
      packedSize: entry.compressedSize,
      size: entry.uncompressedSize,
      crc: entry.crc32,
    },
  }));
}

/** Goes straight to the entry: reading the zip's directory for each would take time by the square of its length. */
export async function readZipEntry(entry: ZipLocator): Promise<Uint8Array> {
  if (entry.isEncrypted)
    throw new Failure('forbidden', 'The archive is protected by a password.', USE_FOLDER);
  if (entry.method !== STORED && entry.method !== DEFLATED)
    throw new Failure('unsupported', 'The archive is compressed in a way that cannot be read.', USE_FOLDER);
  const bytes = new Uint8Array(entry.size);
  if (entry.size === 0) return bytes;

  await using file = await open(entry.path);
  const { buffer: header } = await file.read(Buffer.alloc(HEADER_BYTES), { position: entry.offset });
  const start = entry.offset + HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28);
  let filled = 0;
  await pipeline(
    createReadStream(entry.path, { start, end: start + entry.packedSize - 1, highWaterMark: CHUNK_BYTES }),
    entry.method === DEFLATED ? createInflateRaw({ chunkSize: CHUNK_BYTES }) : new PassThrough(),
    async (chunks: AsyncIterable<Buffer>) => {
      for await (const chunk of chunks) {
        if (filled + chunk.length > entry.size) throw damagedArchive();
        bytes.set(chunk, filled);
        filled += chunk.length;
      }
    },
  );
  if (filled < entry.size || crc32(bytes) !== entry.crc) throw damagedArchive();
  return bytes;
}

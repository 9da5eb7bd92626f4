import { createInflateRaw, inflateRawSync } from 'node:zlib';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { fromBufferPromise } from 'yauzl';
import { limits, tooLarge } from '../../core/limits.ts';

const DEFLATED = 8;
const CHUNK_BYTES = 65_536;

/** One file of a zip. It stays compressed until it is read. */
export class ZipEntry {
  /** Once unpacked. */
  readonly size: number;
  readonly #stored: Buffer;
  readonly #isDeflated: boolean;

  constructor(stored: Buffer, isDeflated: boolean, size: number) {
    this.size = size;
    this.#stored = stored;
    this.#isDeflated = isDeflated;
  }

  /** In pieces of at most 64 KB. */
  async *stream(): AsyncIterable<Buffer> {
    if (this.#isDeflated) yield* createInflateRaw({ chunkSize: CHUNK_BYTES }).end(this.#stored);
    else
      for (let at = 0; at < this.#stored.length; at += CHUNK_BYTES)
        yield this.#stored.subarray(at, at + CHUNK_BYTES);
  }

  async *texts(): AsyncIterable<string> {
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    for await (const chunk of this.stream()) {
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8');
      yield decoder.decode(chunk, { stream: true });
    }
  }

  /** For an entry that is small enough to hold whole. */
  text(): string {
    return legacyHookDecode(this.#isDeflated ? inflateRawSync(this.#stored) : this.#stored);
  }
}

/** The files inside an Office file, by their paths in lower case. */
export type Package = Map<string, ZipEntry>;

/** Counts what really comes out of the zip, whatever its headers claim, and keeps none of it. */
export async function openPackage(bytes: Buffer): Promise<Package> {
  const zip = await fromBufferPromise(bytes, { autoClose: false, validateEntrySizes: false });
  const headers = await Array.fromAsync(zip.eachEntry());
  refuseBeyondLimit(headers.reduce((sum, header) => sum + header.uncompressedSize, 0));

  const entries: Package = new Map();
  let unpacked = 0;
  for (const header of headers) {
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(header, { minimal: true });
    const stored = bytes.subarray(fileDataStart, fileDataStart + header.compressedSize);
    const entry = new ZipEntry(stored, header.compressionMethod === DEFLATED, header.uncompressedSize);
    const declaredEnd = unpacked + header.uncompressedSize;
    for await (const chunk of entry.stream()) refuseBeyondLimit((unpacked += chunk.length));
    if (unpacked !== declaredEnd) throw new Error('A zip entry is not the size that it declares.');
    entries.set(header.fileName.toLowerCase(), entry);
  }
  return entries;
}

/** What a zip declares that each of its files unpacks to. `openPackage` holds it to that. */
export async function declaredSizes(bytes: Buffer): Promise<{ path: string; size: number }[]> {
  const headers = await Array.fromAsync((await fromBufferPromise(bytes)).eachEntry());
  return headers.map((header) => ({ path: header.fileName, size: header.uncompressedSize }));
}

function refuseBeyondLimit(size: number): void {
  if (size > limits.unpackedBytes) {
    throw tooLarge('The file, once unpacked,', limits.unpackedBytes, 'Open it in its own application.');
  }
}

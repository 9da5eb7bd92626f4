/** A `.onepkg` is a Microsoft cabinet: one compressed stream, so no file in it can be reached without those before. */
import { isUtf8 } from 'node:buffer';
import { open, stat } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import type { ArchiveReader } from 'libarchive-wasm';
import { LRUCache } from 'lru-cache';
import { Failure } from '../core/failure.ts';
import { MB } from '../core/limits.ts';
import { damagedArchive } from './failures.ts';
import { fileLimits, mostUnpacked, refuseBeyond } from './limits.ts';
import type { CabinetLocator, FoundFile } from './model.ts';
import { versionOf } from './version.ts';

const HEADER_BYTES = 36;
const ENTRY_BYTES = 16;
const LONGEST_NAME = 1024;

/** Each file's name is its whole path within the cabinet. They are read here, since libarchive loses any that is not ASCII. */
export async function listCabinet(path: string): Promise<FoundFile[]> {
  await using file = await open(path);
  const stats = await file.stat();
  const read = async (position: number, length: number) => {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(length, stats.size)), { position });
    return buffer.subarray(0, bytesRead);
  };
  const header = await read(0, HEADER_BYTES);
  if (header.toString('latin1', 0, 4) !== 'MSCF')
    throw new Failure('unsupported', 'The file is not a OneNote package.', 'Export the notebook again.');
  const count = header.readUInt16LE(28);
  const entries = await read(header.readUInt32LE(16), count * (ENTRY_BYTES + LONGEST_NAME));

  const version = versionOf(path, stats);
  const files: FoundFile[] = [];
  for (let at = 0; files.length < count;) {
    const end = entries.indexOf(0, at + ENTRY_BYTES);
    if (end < 0) throw damagedArchive();
    const name = entries.subarray(at + ENTRY_BYTES, end);
    files.push({
      // OneNote writes UTF-8 without setting the flag for it.
      name: name.toString(isUtf8(name) ? 'utf8' : 'latin1'),
      modifiedAt: Math.round(stats.mtimeMs),
      version: `${version}-${files.length}`,
      size: entries.readUInt32LE(at),
      locator: { kind: 'cabinet', path, version, index: files.length },
    });
    at = end + 1;
  }
  const unpackedBytes = files.reduce((sum, { size }) => sum + size, 0);
  refuseBeyond(
    Math.min(fileLimits.cabinetBytes, mostUnpacked(stats.size)),
    Math.max(unpackedBytes, stats.size),
  );
  return files;
}

/** The cabinets that are being read, by version. */
const unpacked = new LRUCache<string, Uint8Array[], CabinetLocator>({
  maxSize: fileLimits.cabinetBytes + 1,
  sizeCalculation: (files) => files.reduce((sum, file) => sum + file.length, 1),
  ttl: 30_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
  ignoreFetchAbort: true,
  fetchMethod: (_, __, { context }) => unpack(context),
});

export async function readCabinetEntry(locator: CabinetLocator): Promise<Uint8Array> {
  const files = await unpacked.fetch(locator.version, { context: locator });
  const bytes = files?.[locator.index];
  if (!bytes) throw damagedArchive();
  return bytes;
}

/** The files that come before any damage. */
async function unpack({ path, version }: CabinetLocator): Promise<Uint8Array[]> {
  if (versionOf(path, await stat(path)) !== version)
    throw new Failure(
      'conflict',
      'The archive changed while it was read.',
      'It is read again at the next refresh.',
    );
  const listed = await listCabinet(path);
  const reader = await readerOf(path);
  const files: Uint8Array[] = [];
  try {
    for (const { size } of listed) {
      if (!reader.nextEntry()) break;
      const bytes = new Uint8Array(size);
      for (let filled = 0; filled < size; await setImmediate()) {
        const chunk = reader.readData(Math.min(MB, size - filled));
        if (chunk.length === 0) return files;
        bytes.set(new Uint8Array(chunk.buffer), filled);
        filled += chunk.length;
      }
      files.push(bytes);
    }
  } catch {
    // Each file from here on fails when it is asked for.
  }
  return files;
}

async function readerOf(path: string): Promise<ArchiveReader> {
  const library = await import('libarchive-wasm');
  await using file = await open(path);
  const packed = new Int8Array((await file.stat()).size);
  await file.read(packed, { position: 0 });
  // An instance of its own, since WebAssembly never gives memory back.
  const reader = new library.ArchiveReader(await library.libarchiveWasm(), packed);
  // It has made a copy. This frees ours now, before the files are unpacked beside it.
  packed.buffer.transfer(0);
  return reader;
}

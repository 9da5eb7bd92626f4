import { u16, u32 } from '../section-file/revision-store.ts';

const BLOCK_BYTES = 32_768;

/** An uncompressed cabinet, with names in UTF-8 and no flag to say so, as OneNote writes them. */
export function cabinet(files: Record<string, Buffer>, sizeOf = (bytes) => bytes.length) {
  let offset = 0;
  const entries = Buffer.concat(
    Object.entries(files).flatMap(([name, bytes]) => {
      offset += bytes.length;
      return [u32(sizeOf(bytes)), u32(offset - bytes.length), Buffer.alloc(8), Buffer.from(`${name}\0`)];
    }),
  );
  const data = Buffer.concat(Object.values(files));
  const blocks = Array.from({ length: Math.ceil(data.length / BLOCK_BYTES) }, (_, index) => {
    const block = data.subarray(index * BLOCK_BYTES, (index + 1) * BLOCK_BYTES);
    return Buffer.concat([u32(0), u16(block.length), u16(block.length), block]);
  });
  const entriesAt = 44;
  const blocksAt = entriesAt + entries.length;
  return Buffer.concat([
    Buffer.from('MSCF'),
    ...[0, blocksAt + data.length + 8 * blocks.length, 0, entriesAt, 0].map(u32),
    ...[0x103, 1, Object.keys(files).length, 0, 0, 0].map(u16),
    u32(blocksAt),
    u16(blocks.length),
    u16(0),
    entries,
    ...blocks,
  ]);
}

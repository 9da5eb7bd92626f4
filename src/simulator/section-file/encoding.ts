/** A GUID and a number: how a section file names everything. */
export interface Id {
  guid: string;
  n: number;
}

/** Bytes in pieces, so that a large picture is copied only when the whole file is joined. */
export type Pieces = Uint8Array | Pieces[];

export function join(pieces: Pieces): Buffer {
  const flat: Uint8Array[] = [];
  const add = (piece: Pieces): unknown => (Array.isArray(piece) ? piece.forEach(add) : flat.push(piece));
  add(pieces);
  return Buffer.concat(flat);
}

const lengthOf = (pieces: Pieces): number =>
  Array.isArray(pieces) ? pieces.reduce((sum, piece) => sum + lengthOf(piece), 0) : pieces.length;

/** Little-endian, in up to six bytes. */
export function unsigned(width: number, value: number): Buffer {
  const bytes = Buffer.allocUnsafe(width);
  bytes.writeUIntLE(value, 0, width);
  return bytes;
}

export const u32 = (value: number): Buffer => unsigned(4, value);

export const float = (value: number): Buffer => Buffer.from(Float32Array.of(value).buffer);

export const utf16 = (text: string): Buffer => Buffer.from(text, 'utf16le');

/** The first three groups are stored little-endian. */
export function guidBytes(guid: string): Buffer {
  const bytes = Buffer.from(guid.replaceAll('-', ''), 'hex');
  bytes.subarray(0, 4).swap32();
  bytes.subarray(4, 8).swap16();
  return bytes;
}

/** In 100 ns since 1601. */
export const fileTime = (time: number): Buffer =>
  Buffer.from(BigUint64Array.of(BigInt(time + 11_644_473_600_000) * 10_000n).buffer);

/** In seconds since 1980. */
export const time32 = (time: number): Buffer => u32(Math.max(0, Math.floor(time / 1000) - 315_532_800));

/** The count of zero bits that it begins with, plus one, is its width. */
export function compact(value: number): Buffer {
  if (value === 0) return unsigned(1, 0);
  let width = 1;
  while (value >= 2 ** (7 * width)) width++;
  return unsigned(width, value * 2 ** width + 2 ** (width - 1));
}

export function packedId(id: Id | null): Pieces {
  if (!id) return unsigned(1, 0);
  const { n } = id;
  const guid = guidBytes(id.guid);
  if (n < 2 ** 5) return [unsigned(1, (n << 3) | 0x04), guid];
  if (n < 2 ** 10) return [unsigned(2, (n << 6) | 0x20), guid];
  if (n < 2 ** 17) return [unsigned(3, (n << 7) | 0x40), guid];
  return [unsigned(1, 0x80), u32(n), guid];
}

export const array = (items: Pieces[]): Pieces => [compact(items.length), items];

export const blob = (bytes: Pieces): Pieces => [compact(lengthOf(bytes)), bytes];

const LONG = 32_767;

/** A stream object: a header, its own fields and, if it is compound, its children and an end mark. */
export function streamObject(type: number, fields: Pieces, children?: Pieces[]): Pieces {
  const length = lengthOf(fields);
  const compound = children ? 4 : 0;
  const start =
    type < 64 && length < 128
      ? unsigned(2, compound + type * 8 + length * 2 ** 9)
      : [
          u32(2 + compound + type * 8 + Math.min(length, LONG) * 2 ** 17),
          length >= LONG ? compact(length) : [],
        ];
  if (!children) return [start, fields];
  return [start, fields, children, type < 64 ? unsigned(1, type * 4 + 1) : unsigned(2, type * 4 + 3)];
}

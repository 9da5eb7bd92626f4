/** The encodings of [MS-FSSHTTPB], of which a package is made. */
import { cutShort, damaged } from '../failures.ts';
import { Cursor } from './cursor.ts';
import { withNumber, type Id, type Ids } from './ids.ts';

/** The count of zeros at the low end of the first byte gives the width. */
export function compactNumber(cursor: Cursor): number {
  const first = cursor.u8();
  if (first === 0) return 0;
  if (first === 0x80) return cursor.u64();
  const width = 32 - Math.clz32(first & -first);
  let value = first >> width;
  for (let index = 1; index < width; index++) value += cursor.u8() * 2 ** (8 * index - width);
  return value;
}

export function packedId(cursor: Cursor, ids: Ids): Id {
  const first = cursor.u8();
  if (first === 0) return 0;
  let n: number;
  if ((first & 0x07) === 0x04) n = first >> 3;
  else if ((first & 0x3f) === 0x20) n = (first >> 6) | (cursor.u8() << 2);
  else if ((first & 0x7f) === 0x40) n = (first >> 7) | (cursor.u16() << 1);
  else if (first === 0x80) n = cursor.u32();
  else throw damaged('an id is malformed');
  return withNumber(ids.readGuid(cursor), n);
}

export function array<T>(cursor: Cursor, readItem: () => T): T[] {
  const items: T[] = [];
  for (let count = compactNumber(cursor); count > 0; count--) items.push(readItem());
  return items;
}

export const blob = (cursor: Cursor): Cursor => cursor.take(compactNumber(cursor));

const LENGTH_FOLLOWS = 0x7fff;

/** Steps through the stream object at `start`, and through all that it holds. */
export class StreamObjects {
  readonly #cursor: Cursor;
  readonly #start: number;
  #depth = 0;
  #fieldsAt = 0;
  /** Of the current object. */
  type = 0;
  /** Where the current object's header begins. */
  offset = 0;

  constructor(bytes: Buffer, start: number) {
    this.#cursor = new Cursor(bytes, start);
    this.#start = start;
  }

  get bytesRead(): number {
    return this.#cursor.at - this.#start;
  }

  /** The current object's own fields. */
  fields(): Cursor {
    return new Cursor(this.#cursor.bytes, this.#fieldsAt, this.#cursor.at);
  }

  /** Goes to the next object. False once the first has ended. */
  next(): boolean {
    const cursor = this.#cursor;
    while (this.#depth > 0 || cursor.at === this.#start) {
      this.offset = cursor.at;
      const form = cursor.peek() & 3;
      const headerBytes = form === 2 ? 4 : form === 1 ? 1 : 2;
      if (cursor.left < headerBytes) throw cutShort();
      if (form % 2 === 1) {
        cursor.skip(headerBytes);
        this.#depth--;
        continue;
      }
      const header = form === 0 ? cursor.u16() : cursor.u32();
      const given = header >>> (form === 0 ? 9 : 17);
      const length = given === LENGTH_FOLLOWS ? compactNumber(cursor) : given;
      if (length > cursor.left) throw cutShort();
      this.type = (header >> 3) & (form === 0 ? 0x3f : 0x3fff);
      this.#fieldsAt = cursor.skip(length);
      if (header & 4) this.#depth++;
      return true;
    }
    return false;
  }
}

import { damaged } from '../failures.ts';

/** Reads little-endian values from a stretch of the file, and never beyond it. */
export class Cursor {
  readonly bytes: Buffer;
  readonly end: number;
  at: number;

  constructor(bytes: Buffer, start: number, end = bytes.length) {
    if (start > end || end > bytes.length) throw damaged('a reference points outside it');
    this.bytes = bytes;
    this.at = start;
    this.end = end;
  }

  get left(): number {
    return this.end - this.at;
  }

  /** Steps over `length` bytes, and returns where they begin. */
  skip(length: number): number {
    const start = this.at;
    if (length > this.end - start) throw damaged('a record runs past its end');
    this.at = start + length;
    return start;
  }

  /** Steps over `length` bytes, and returns a cursor for them. */
  take(length: number): Cursor {
    return new Cursor(this.bytes, this.skip(length), this.at);
  }

  copy(): Cursor {
    return new Cursor(this.bytes, this.at, this.end);
  }

  rest(): Buffer {
    return this.bytes.subarray(this.at, this.end);
  }

  peek(): number {
    return this.bytes[this.at] ?? 0;
  }

  u8(): number {
    return this.bytes[this.skip(1)]!;
  }

  u16(): number {
    const at = this.skip(2);
    return this.bytes[at]! | (this.bytes[at + 1]! << 8);
  }

  u32(): number {
    const { bytes } = this;
    const at = this.skip(4);
    return (bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24)) >>> 0;
  }

  /** Rounded above 2^53, where no offset or length lies. */
  u64(): number {
    return this.u32() + this.u32() * 2 ** 32;
  }
}

/** The lists of file nodes of which a revision store is made: [MS-ONESTORE] 2.3.3 and 2.4. */
import { damaged } from '../failures.ts';
import { Cursor } from './cursor.ts';
import type { Source } from './store.ts';

/** A stretch of the file. Length 0 means none. */
export interface Reference {
  offset: number;
  length: number;
}

export interface FileNode extends Reference {
  type: number;
  /** What follows the reference. */
  fields: Cursor;
}

export const longReference = (cursor: Cursor): Reference => ({ offset: cursor.u64(), length: cursor.u32() });

export const cursorAt = (bytes: Buffer, { offset, length }: Reference): Cursor =>
  new Cursor(bytes, offset, offset + length);

const LONG_REFERENCE_BYTES = 12;
const FOOTER_BYTES = LONG_REFERENCE_BYTES + 8;
const FRAGMENT_MAGIC = [0xf5f7f4c4, 0xa4567ab1];
const END_OF_TRANSACTION = 1;
const END_OF_FRAGMENT = 0xff;

export class NodeLists {
  readonly #source: Source;
  /** How many nodes of each list are committed. */
  readonly #counts = new Map<number, number>();

  constructor(source: Source, log: Reference, transactions: number) {
    this.#source = source;
    this.#eachFragment(log, (fragment) => {
      while (transactions > 0 && fragment.left >= 8 + LONG_REFERENCE_BYTES) {
        const list = fragment.u32();
        const count = fragment.u32();
        if (list === END_OF_TRANSACTION) transactions--;
        else this.#counts.set(list, count);
      }
      // The reference comes right after the last entry that fits, which need not be at the fragment's end.
      return transactions > 0 ? longReference(fragment) : undefined;
    });
  }

  read(list: Reference): FileNode[] {
    const nodes: FileNode[] = [];
    this.#eachFragment(list, (fragment) => {
      if (FRAGMENT_MAGIC.some((half) => fragment.u32() !== half)) throw damaged('a list has no beginning');
      const count = this.#counts.get(fragment.u32()) ?? Infinity;
      fragment.skip(4);
      const body = fragment.take(Math.max(0, fragment.left - FOOTER_BYTES));
      while (nodes.length < count && body.left >= 4) {
        const node = readNode(body);
        // The log does not count this node. Counting it would drop a list's last nodes, and with them the newest text.
        if (!node) break;
        nodes.push(node);
      }
      return nodes.length < count ? longReference(fragment) : undefined;
    });
    return nodes;
  }

  /** `read` returns the reference to the next fragment, if it needs one. */
  #eachFragment(first: Reference, read: (fragment: Cursor) => Reference | undefined): void {
    const seen = new Set<number>();
    for (let next: Reference | undefined = first; next?.length;) {
      if (seen.has(next.offset)) throw damaged('a list runs in a circle');
      seen.add(next.offset);
      const fragment = cursorAt(this.#source.bytes, next);
      this.#source.budget.spendOutsidePage(next.length);
      next = read(fragment);
    }
  }
}

/** Undefined at the end of a fragment. */
function readNode(body: Cursor): FileNode | undefined {
  const header = body.u32();
  const type = header & 0x3ff;
  if (type === END_OF_FRAGMENT || header === 0) return undefined;
  const size = (header >> 10) & 0x1fff;
  if (size < 4) throw damaged('a record has no length');
  const fields = body.take(size - 4);
  const baseType = (header >> 27) & 0xf;
  if (baseType !== 1 && baseType !== 2) return { type, fields, offset: 0, length: 0 };
  const offset = readOffset(fields, (header >> 23) & 3);
  return { type, fields, offset, length: readLength(fields, (header >> 25) & 3) };
}

function readOffset(fields: Cursor, format: number): number {
  if (format < 2) return format === 0 ? fields.u64() : fields.u32();
  return 8 * (format === 2 ? fields.u16() : fields.u32());
}

function readLength(fields: Cursor, format: number): number {
  if (format < 2) return format === 0 ? fields.u32() : fields.u64();
  return 8 * (format === 2 ? fields.u8() : fields.u16());
}

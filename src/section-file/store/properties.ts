import { damaged } from '../failures.ts';
import type { Budget } from './budget.ts';
import { Cursor } from './cursor.ts';
import type { Id } from './ids.ts';
import type { Resolve, Stream } from './store.ts';

/** Bits 26 to 30 of a key. */
const Kind = { none: 1, flag: 2, u8: 3, u16: 4, u32: 5, u64: 6, bytes: 7, sets: 0x10, set: 0x11 } as const;
/** For the kinds from 8: one id, then a list of ids, from each stream. */
const STREAMS: Stream[] = ['objects', 'objects', 'spaces', 'spaces', 'contexts', 'contexts'];
const FIRST_REFERENCE_KIND = 8;
const MAX_NESTING = 16;
/** What a list's entry is counted as, in bytes. */
const ENTRY_COST = 32;

const kindOf = (key: number) => (key >>> 26) & 0x1f;

/** Where the bytes begin, or what was referred to. */
type Value = number | Id[] | PropertySet[];

/** Every property is optional, and one of an unexpected kind counts as absent: writers differ in both. */
export class PropertySet {
  readonly #bytes: Buffer;
  readonly #budget: Budget;
  readonly #keys: number[];
  readonly #values: Value[];

  constructor(bytes: Buffer, budget: Budget, keys: number[] = [], values: Value[] = []) {
    this.#bytes = bytes;
    this.#budget = budget;
    this.#keys = keys;
    this.#values = values;
  }

  flag(property: number): boolean | undefined {
    const key = this.#keys[this.#find(property, Kind.flag, Kind.flag)];
    return key === undefined ? undefined : key >>> 31 === 1;
  }

  integer(property: number): number | undefined {
    const index = this.#find(property, Kind.u8, Kind.u64);
    if (index < 0) return undefined;
    const at = this.#values[index] as number;
    const kind = kindOf(this.#keys[index]!);
    return kind === Kind.u64
      ? Number(this.#bytes.readBigUInt64LE(at))
      : this.#bytes.readUIntLE(at, 1 << (kind - Kind.u8));
  }

  float(property: number): number | undefined {
    const index = this.#find(property, Kind.u32, Kind.u32);
    const value = index < 0 ? NaN : this.#bytes.readFloatLE(this.#values[index] as number);
    return Number.isFinite(value) ? value : undefined;
  }

  data(property: number): Cursor | undefined {
    const index = this.#find(property, Kind.bytes, Kind.bytes);
    if (index < 0) return undefined;
    const cursor = new Cursor(this.#bytes, this.#values[index] as number);
    const data = cursor.take(cursor.u32());
    this.#budget.spend(data.left);
    return data;
  }

  /** Without the NULs at its end. */
  text(property: number): string | undefined {
    const data = this.data(property);
    if (!data) return undefined;
    let end = data.end - (data.left % 2);
    while (end > data.at && data.bytes[end - 1] === 0 && data.bytes[end - 2] === 0) end -= 2;
    return data.bytes.toString('utf16le', data.at, end);
  }

  /** Null ones keep their places. */
  ids(property: number): Id[] {
    return this.#list(this.#find(property, FIRST_REFERENCE_KIND, Kind.sets - 1)) as Id[];
  }

  sets(property: number): PropertySet[] {
    return this.#list(this.#find(property, Kind.sets, Kind.set)) as PropertySet[];
  }

  #list(index: number): Id[] | PropertySet[] {
    const list = index < 0 ? [] : (this.#values[index] as Id[] | PropertySet[]);
    this.#budget.spend(list.length * ENTRY_COST);
    return list;
  }

  #find(property: number, lowestKind: number, highestKind: number): number {
    const keys = this.#keys;
    this.#budget.spend(1 + (keys.length >> 2));
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index]!;
      if ((key & 0x3ffffff) === property && kindOf(key) >= lowestKind && kindOf(key) <= highestKind)
        return index;
    }
    return -1;
  }
}

const NO_SPACE_STREAM = 1 << 31;
const CONTEXT_STREAM_FOLLOWS = 1 << 30;

/** An object's data: up to three streams of compact ids, then the set that draws on them. */
export function readProperties(data: Cursor, resolve: Resolve, budget: Budget): PropertySet {
  budget.spend(data.left);
  const streams: Partial<Record<Stream, Cursor>> = {};
  const readStream = (stream: Stream) => {
    const header = data.u32();
    streams[stream] = data.take((header & 0xffffff) * 4);
    return header;
  };
  if (!(readStream('objects') & NO_SPACE_STREAM) && readStream('spaces') & CONTEXT_STREAM_FOLLOWS)
    readStream('contexts');

  const readIds = (stream: Stream, count: number): Id[] => {
    const ids: Id[] = [];
    for (const compactIds = streams[stream]; ids.length < count && compactIds?.left;) {
      const compactId = compactIds.u32();
      ids.push(compactId && resolve(compactId, stream));
    }
    return ids;
  };

  const readValue = (kind: number, depth: number): Value => {
    if (kind === Kind.none || kind === Kind.flag) return 0;
    if (kind >= Kind.u8 && kind <= Kind.u64) return data.skip(1 << (kind - Kind.u8));
    if (kind === Kind.bytes) return data.skip(data.u32()) - 4;
    if (kind === Kind.set) return [readSet(depth + 1)];
    if (kind === Kind.sets) {
      const count = data.u32();
      const sets: PropertySet[] = [];
      if (count > 0) data.skip(4);
      while (sets.length < count) sets.push(readSet(depth + 1));
      return sets;
    }
    const stream = STREAMS[kind - FIRST_REFERENCE_KIND];
    if (!stream) throw damaged('a property is of no known kind');
    return readIds(stream, kind % 2 === 0 ? 1 : data.u32());
  };

  const readSet = (depth: number): PropertySet => {
    if (depth > MAX_NESTING) throw damaged('properties are nested too deeply');
    budget.spend(ENTRY_COST);
    const keys: number[] = [];
    const values: Value[] = [];
    for (let count = data.u16(); count > 0; count--) keys.push(data.u32() | 0);
    for (const key of keys) values.push(readValue(kindOf(key), depth));
    return new PropertySet(data.bytes, budget, keys, values);
  };
  return readSet(0);
}

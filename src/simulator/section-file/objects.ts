import { float, join, u32, unsigned, utf16, type Id, type Pieces } from './encoding.ts';

/** A property's value: its type code, its bytes, and the objects and spaces that it refers to. */
export interface Value {
  type: number;
  bytes: Pieces;
  objects?: Id[];
  spaces?: Id[];
  flag?: boolean;
}

/** By property id. One that is undefined is left out. */
export type Properties = Record<number, Value | undefined>;

export interface StoredObject {
  id: Id;
  /** The JCID. The file's header object has none. */
  type: number | undefined;
  properties: Properties;
  file?: Uint8Array;
}

/** An object space in its one revision: the section's own, or a page. */
export class Space {
  readonly id: Id;
  readonly objects: StoredObject[] = [];
  /** By role. */
  readonly roots = new Map<number, Id>();
  /** Names the revision and its objects, so it must change when they do. */
  readonly revision: string;

  constructor(id: Id, revision: string) {
    this.id = id;
    this.revision = revision;
  }

  add(type: number | undefined, properties: Properties, file?: Uint8Array): Id {
    const id = { guid: this.revision, n: this.objects.length + 10 };
    this.objects.push({ id, type, properties, file });
    return id;
  }
}

/** The JCIDs of the objects that are written. */
export const TYPE = {
  section: 0x6_0007,
  pageSeries: 0x6_0008,
  page: 0x6_000b,
  outline: 0x6_000c,
  element: 0x6_000d,
  text: 0x6_000e,
  picture: 0x6_0011,
  list: 0x6_0012,
  inkContainer: 0x6_0014,
  table: 0x6_0022,
  row: 0x6_0023,
  cell: 0x6_0024,
  title: 0x6_002c,
  pageMetadata: 0x2_0030,
  sectionMetadata: 0x2_0031,
  attachment: 0x6_0035,
  attachmentData: 0x8_0036,
  pageManifest: 0x6_0037,
  pictureData: 0x8_0039,
  inkData: 0x2_003b,
  tag: 0x12_0043,
  revisionMetadata: 0x2_0044,
  stroke: 0x2_0047,
  pen: 0x12_0048,
  style: 0x12_004d,
  recognition: 0x2_0054,
  recognisedLine: 0x2_0055,
  recognisedBlock: 0x2_0056,
  recognisedWord: 0x2_0057,
};

export const flag = (on: boolean): Value => ({ type: 0x02, bytes: [], flag: on });
/** Of 1, 2, 4 or 8 bytes. */
export const fixed = (bytes: Uint8Array): Value => ({ type: 0x03 + Math.log2(bytes.length), bytes });
export const integer = (width: 1 | 2 | 4, value: number): Value => fixed(unsigned(width, value));
export const data = (bytes: Uint8Array): Value => ({ type: 0x07, bytes: [u32(bytes.length), bytes] });
export const string = (text: string | undefined): Value | undefined =>
  text === undefined ? undefined : data(utf16(`${text}\0`));
export const reference = (id: Id): Value => ({ type: 0x08, bytes: [], objects: [id] });
export const references = (ids: Id[]): Value | undefined =>
  ids.length === 0 ? undefined : { type: 0x09, bytes: u32(ids.length), objects: ids };
export const spaceReferences = (ids: Id[]): Value => ({ type: 0x0b, bytes: u32(ids.length), spaces: ids });

/** A length such as `48px`, stored in half inches. */
export function length(pixels: string | undefined): Value | undefined {
  const value = Number.parseFloat(pixels ?? '');
  return Number.isNaN(value) ? undefined : fixed(float(value / 48));
}

/** From `#RRGGBB`. Red is the low byte. */
export const colour = (css: string | undefined): Value | undefined =>
  css && /^#[\da-f]{6}$/i.test(css) ? fixed(Buffer.from(`${css.slice(1)}00`, 'hex')) : undefined;

const NESTED_SET = 0x11 << 26;

export function sets(members: Properties[]): Value | undefined {
  if (members.length === 0) return undefined;
  const encoded = members.map(propertySet);
  const bytes = [u32(members.length), u32(NESTED_SET), encoded.map((set) => set.bytes)];
  return { type: 0x10, bytes, objects: encoded.flatMap((set) => set.objects) };
}

function propertySet(properties: Properties): { bytes: Pieces; objects: Id[]; spaces: Id[] } {
  const present = Object.entries(properties).flatMap(([id, value]) =>
    value ? { id: Number(id), value } : [],
  );
  const keys = present.map(({ id, value }) => u32(id + value.type * 2 ** 26 + (value.flag ? 2 ** 31 : 0)));
  return {
    bytes: [unsigned(2, present.length), keys, present.map(({ value }) => value.bytes)],
    objects: present.flatMap(({ value }) => value.objects ?? []),
    spaces: present.flatMap(({ value }) => value.spaces ?? []),
  };
}

/** An object's data: the streams of its references, then its properties. A package lists the true ids beside it. */
export function objectData(properties: Properties): { bytes: Buffer; objects: Id[]; spaces: Id[] } {
  const { bytes, objects, spaces } = propertySet(properties);
  // In a package a compact id only has to differ from 0, which is null.
  const stream = (ids: Id[], flags = 0) => [
    u32(ids.length + flags),
    ids.map((_, index) => u32((index << 8) + 1)),
  ];
  const streams = spaces.length > 0 ? [stream(objects), stream(spaces)] : stream(objects, 2 ** 31);
  return { bytes: join([streams, bytes]), objects, spaces };
}

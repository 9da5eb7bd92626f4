/** Writes revision stores from literals, faults included. The simulator writes only packages, and only sound ones. */
import { Property, Type } from '../../src/section-file/schema.ts';
import { storedGuid } from '../../src/section-file/store/ids.ts';

const sized = (size, write) => (value) => {
  const bytes = Buffer.alloc(size);
  bytes[write](value);
  return bytes;
};
export const u16 = sized(2, 'writeUInt16LE');
export const u32 = sized(4, 'writeUInt32LE');
const f32 = sized(4, 'writeFloatLE');
const u64 = (value) => sized(8, 'writeBigUInt64LE')(BigInt(value));
const join = (...parts) => Buffer.concat(parts.flat());
const guid = (index) => join(u32(index), Buffer.alloc(12, 7));
const id = (index, n = 1) => (index ? join(guid(index), u32(n)) : Buffer.alloc(20));
const utf16 = (value) => Buffer.from(value, 'utf16le');

/**
 * Properties go by their names in `schema.ts`. A value is a Boolean, an integer, a string, bytes, an object or a list
 * of them, or one of the wrappers below.
 */
export const object = (type, properties = {}) => ({ type, properties });
export const float = (value) => ({ float: value });
export const pixels = (value) => float(value / 48);
export const sets = (...list) => ({ sets: list });
/** Null stands for bytes that are missing. */
export const file = (bytes) => ({ type: 0x39, file: bytes });

/** A run is its text, or `[text, style, data]`. */
export function text(runs, properties = {}) {
  const all = [runs].flat().map((run) => (typeof run === 'string' ? [run] : run));
  let end = 0;
  return object(Type.text, {
    text: all.map(([part]) => part).join(''),
    runEnds: join(all.slice(0, -1).map(([part]) => u32((end += part.length)))),
    runStyles: all.map(([, style]) => (style ? object(0x4d, style) : null)),
    runData: sets(...all.map(([, , data]) => data ?? {})),
    ...properties,
  });
}

export const line = (content, properties = {}) =>
  object(Type.element, { content: [typeof content === 'string' ? text(content) : content], ...properties });

export const outline = (lines, properties = {}) =>
  object(Type.outline, {
    children: lines.map((each) => ([Type.element, Type.group].includes(each.type) ? each : line(each))),
    ...properties,
  });

/** `points` are `[x, y]` in himetric. */
export function stroke(points, pen = {}) {
  const differences = [0, 1].flatMap((axis) =>
    points.map((point, at) => point[axis] - (points[at - 1]?.[axis] ?? 0)),
  );
  const path = [differences.length, ...differences].flatMap((value) => {
    const bytes = [];
    for (let rest = Math.abs(value) * 2 + Number(value < 0); bytes.length === 0 || rest > 0; rest >>>= 7)
      bytes.push((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0));
    return bytes;
  });
  return object(Type.stroke, { path: Buffer.from(path), pen: [object(0x48, pen)] });
}

/** The roots of a page's revision, by role. */
export const page = (title, children = [], { metadata = {}, ...properties } = {}) => ({
  1: object(0x37, { content: [object(0x0b, { children, ...properties })] }),
  2: object(0x30, { cachedTitle: title, ...metadata }),
});

function encode(properties, numberOf) {
  const streams = { objects: [], spaces: [] };
  const encodeValue = (value) => {
    if (typeof value === 'boolean') return [value ? 0x22 : 2, []];
    if (typeof value === 'number') return [5, u32(value)];
    if (typeof value === 'string') return encodeValue(utf16(value));
    if (value instanceof Uint8Array) return [7, [u32(value.length), value]];
    if ('float' in value) return [5, f32(value.float)];
    if (value.sets)
      return [
        0x10,
        [u32(value.sets.length), ...(value.sets.length ? [u32(0)] : []), ...value.sets.map(encodeSet)],
      ];
    if (value.spaces) streams.spaces.push(...value.spaces.map((space) => u32((space << 8) | 1)));
    else streams.objects.push(...value.map((each) => u32(each ? numberOf(each) : 0)));
    return [value.spaces ? 0xb : 9, u32((value.spaces ?? value).length)];
  };
  const encodeSet = (set) => {
    const encoded = Object.entries(set).map(([name, value]) => [Property[name], ...encodeValue(value)]);
    const keys = encoded.map(([key, kind]) => u32((key | (kind << 26)) >>> 0));
    return join(u16(keys.length), keys, ...encoded.map(([, , bytes]) => bytes));
  };
  const set = encodeSet(properties);
  return join(u32(streams.objects.length), streams.objects, u32(streams.spaces.length), streams.spaces, set);
}

const NODES_A_FRAGMENT = 5;
/** Spaces have the GUIDs below this one, and objects those from it. */
const FIRST_OBJECT_GUID = 10_000;

class Writer {
  parts = [Buffer.alloc(1024)];
  length = 1024;
  log = [];
  files = [];
  revisions = 0;

  /** Returns a long reference. */
  add(bytes) {
    this.parts.push(bytes);
    this.length += bytes.length;
    return join(u64(this.length - bytes.length), u32(bytes.length));
  }

  list(nodes) {
    const listId = 16 + this.log.length;
    this.log.push(join(u32(listId), u32(nodes.length)));
    let next = Buffer.alloc(12);
    for (let index = Math.floor(nodes.length / NODES_A_FRAGMENT); index >= 0; index--) {
      const some = nodes.slice(index * NODES_A_FRAGMENT, (index + 1) * NODES_A_FRAGMENT);
      next = this.add(
        join(u64(0xa4567ab1f5f7f4c4n), u32(listId), u32(index), some, node(0xff), next, u64(0)),
      );
    }
    return next;
  }

  revision({ role = 1, base = 0, isLocked = false, ...roots }, spaces) {
    const numbers = new Map();
    const numberOf = (each) => {
      if (!numbers.has(each))
        numbers.set(each, ((FIRST_OBJECT_GUID + (numbers.size >> 8)) << 8) | (numbers.size & 0xff));
      return numbers.get(each);
    };
    const rootNodes = Object.entries(roots).map(([rootRole, root]) =>
      node(0x5a, [id(numberOf(root) >> 8, numberOf(root) & 0xff), u32(Number(rootRole))]),
    );
    const objects = [];
    for (const [each, number] of numbers) {
      const start = [u32(number), u32(each.type)];
      if ('file' in each)
        objects.push(node(0x72, [...start, Buffer.of(1), this.location(each.file), u32(0)]));
      else objects.push(node(0xa4, start, this.add(encode(each.properties, numberOf))));
    }
    const indexes = new Set([...spaces, ...[...numbers.values()].map((number) => number >> 8)]);
    const table = [node(0x22), ...Array.from(indexes, (index) => node(0x24, [u32(index), guid(index)]))];
    return [
      node(0x1e, [id(++this.revisions), id(base === 'itself' ? this.revisions : base), u32(role), u16(0)]),
      ...(isLocked ? [node(0x7c)] : []),
      node(0xb0, [], this.list([...table, ...objects])),
      ...rootNodes,
      node(0x1c),
    ];
  }

  location(bytes) {
    const name = `${(this.files.length + 1).toString(16).padStart(8, '0')}-0707-0707-0707-070707070707`;
    const location = bytes ? `<ifndf>{${name}}` : '<invfdo>';
    if (bytes)
      this.files.push(
        node(0x94, [storedGuid(name)], this.add(join(guid(0), u64(bytes.length), Buffer.alloc(12), bytes))),
      );
    return join(u32(location.length), utf16(location));
  }

  /** The first space is the root. Each is a list of revisions. */
  finish(spaces) {
    const numbers = spaces.map((_, index) => index + 1);
    const spaceNodes = spaces.map((revisions, index) => {
      const list = this.list(
        revisions.flatMap((revision) => this.revision(revision, index === 0 ? numbers : [])),
      );
      return node(0x08, [id(index + 1)], this.list([node(0x10, [], list)]));
    });
    const root = this.list([node(0x04, [id(1)]), ...spaceNodes, node(0x90, [], this.list(this.files))]);
    const log = this.add(join(this.log, u32(1), u32(0), Buffer.alloc(12)));
    const [header] = this.parts;
    header.set(join(storedGuid('7b5c52e4-d88c-4da7-aeb1-5378d02996d3'), guid(0xf11e)));
    header.set(storedGuid('109add3f-911b-49f5-a5d0-1791edc8aed8'), 48);
    header.set(u32(0x2a), 76);
    header.set(u32(1), 96);
    header.set(join(log, root), 160);
    header.set(u64(this.length), 196);
    return Buffer.concat(this.parts);
  }
}

function node(type, fields = [], reference?) {
  const body = join(reference ?? [], fields);
  return join(u32(type | ((body.length + 4) << 10) | (reference ? 1 << 27 : 0)), body);
}

/** A page can be a list of its revisions. Those in `unlisted` are in the file, but no series names them. */
export function section(pages, unlisted = []) {
  const series = object(0x08, { pageSpaces: { spaces: pages.map((_, index) => index + 2) } });
  const root = { 1: object(0x07, { children: [series] }) };
  return new Writer().finish([root, ...pages, ...unlisted].map((revisions) => [revisions].flat()));
}

/** Entries are `[name, position]`. */
export function tableOfContents(entries) {
  const list = entries.map(([entryName, entryPosition]) => object(1, { entryName, entryPosition }));
  return new Writer().finish([[{ 1: object(1, { entries: list }) }]]);
}

/** The id of the object that is written `index`th, as a recognised word names its strokes. */
export const objectId = (index, guidIndex = FIRST_OBJECT_GUID) => id(guidIndex, index);

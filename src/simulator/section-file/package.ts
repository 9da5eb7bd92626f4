import { guidFrom } from '../onenote/ids.ts';
import {
  array,
  blob,
  compact,
  guidBytes,
  join,
  packedId,
  streamObject,
  u32,
  unsigned,
  type Id,
  type Pieces,
} from './encoding.ts';
import { data, objectData, Space, type StoredObject } from './objects.ts';

const FILE_TYPE = '7b5c52e4-d88c-4da7-aeb1-5378d02996d3';
const PACKAGE_FORMAT = '638de92f-a6d4-4bc1-9a36-b3fc2511a5b7';
const SECTION_SCHEMA = '1f937cb4-b26f-445f-b9f8-17e20160e461';
const DEFAULT_CONTEXT = { guid: '84defab9-aaa3-4a0d-a3a8-520c77ac7073', n: 1 };
const DATA_ROOT = { ...DEFAULT_CONTEXT, n: 2 };
const HEADER_ROOT = { guid: '1a5a319c-c26b-41aa-b9c5-9bd8c44e07d4', n: 1 };
const HEADER_SPACE = { guid: '111e4cf3-7fef-4087-af6a-b9544acd334d', n: 1 };
const ROOT_ROLES = '4a3717f8-1c14-49e7-9526-81d942de1741';

const KIND = {
  storageIndex: 1,
  storageManifest: 2,
  cellManifest: 3,
  revisionManifest: 4,
  objectGroup: 5,
  blob: 10,
};
const PARTITION = { properties: 1, file: 2, type: 4 };
const NO_SERIAL = unsigned(1, 0);
/** Real packages end in zeros. */
const TRAILER = Buffer.alloc(64);

const cellId = (space: Id): Pieces => [packedId(DEFAULT_CONTEXT), packedId(space)];

/** A section in the package format of [MS-ONESTORE] 2.8, as OneDrive and SharePoint serve it. */
export function packageOf(fileGuid: string, section: Space, pages: Space[]): Buffer {
  const header = new Space(HEADER_SPACE, guidFrom(`header ${fileGuid}`));
  header.roots.set(1, header.add(undefined, { 0x1d94: data(guidBytes(fileGuid)) }));

  const elements = new DataElements(guidFrom(`elements ${fileGuid}`));
  const mappings = [header, section, ...pages].flatMap((space) => elements.addSpace(space));
  const manifest = elements.add(KIND.storageManifest, [
    streamObject(0x0c, guidBytes(SECTION_SCHEMA)),
    streamObject(0x07, [packedId(HEADER_ROOT), cellId(HEADER_SPACE)]),
    streamObject(0x07, [packedId(DATA_ROOT), cellId(section.id)]),
  ]);
  const index = elements.add(KIND.storageIndex, [streamObject(0x11, [manifest, NO_SERIAL]), ...mappings]);

  // The GUID at offset 16 is not the section's.
  const packageGuid = guidFrom(`package ${fileGuid}`);
  return join([
    [FILE_TYPE, packageGuid, packageGuid, PACKAGE_FORMAT].map(guidBytes),
    u32(0),
    streamObject(
      0x7a,
      [index, guidBytes(SECTION_SCHEMA)],
      [streamObject(0x15, unsigned(1, 0), elements.all)],
    ),
    TRAILER,
  ]);
}

class DataElements {
  readonly all: Pieces[] = [];
  readonly #guid: string;

  constructor(guid: string) {
    this.#guid = guid;
  }

  /** Returns the element's packed id. */
  add(kind: number, children: Pieces[]): Pieces {
    const id = packedId({ guid: this.#guid, n: this.all.length + 1 });
    this.all.push(streamObject(0x01, [id, NO_SERIAL, compact(kind)], children));
    return id;
  }

  /** Returns the space's entries for the storage index. */
  addSpace(space: Space): Pieces[] {
    const revision = packedId({ guid: space.revision, n: 1 });
    const parts = space.objects.flatMap((object) => this.#partitionsOf(object));
    const group = this.add(KIND.objectGroup, [
      streamObject(
        0x1d,
        [],
        parts.map(([declaration]) => declaration),
      ),
      streamObject(
        0x1e,
        [],
        parts.map(([, datum]) => datum),
      ),
    ]);
    const manifest = this.add(KIND.revisionManifest, [
      streamObject(0x1a, [revision, packedId(null)]),
      ...[...space.roots].map(([n, id]) =>
        streamObject(0x0a, [packedId({ guid: ROOT_ROLES, n }), packedId(id)]),
      ),
      streamObject(0x19, group),
    ]);
    const cell = this.add(KIND.cellManifest, [streamObject(0x0b, revision)]);
    return [
      streamObject(0x0e, [cellId(space.id), cell, NO_SERIAL]),
      streamObject(0x0d, [revision, manifest, NO_SERIAL]),
    ];
  }

  #partitionsOf({ id, type, properties, file }: StoredObject): [declaration: Pieces, datum: Pieces][] {
    const name = packedId(id);
    const inline = (
      partition: number,
      bytes: Buffer,
      objects: Id[] = [],
      spaces: Id[] = [],
    ): [Pieces, Pieces] => [
      streamObject(0x18, [name, [partition, bytes.length, objects.length, spaces.length].map(compact)]),
      streamObject(0x16, [array(objects.map(packedId)), array(spaces.map(cellId)), blob(bytes)]),
    ];
    const { bytes, objects, spaces } = objectData(properties);
    const partitions = [inline(PARTITION.properties, bytes, objects, spaces)];
    if (type !== undefined) partitions.unshift(inline(PARTITION.type, u32(type)));
    if (file) {
      const element = this.add(KIND.blob, [streamObject(0x02, blob(file))]);
      partitions.push([
        streamObject(0x05, [name, element, [PARTITION.file, 0, 0].map(compact)]),
        streamObject(0x1c, [array([]), array([]), element]),
      ]);
    }
    return partitions;
  }
}

/** The packaging of the desktop app's own files, backups and exports: [MS-ONESTORE] 2.3 to 2.6. */
import { cutShort, locked } from '../failures.ts';
import { Cursor } from './cursor.ts';
import { GUID_BYTES, guidText, withNumber, type Id } from './ids.ts';
import { cursorAt, longReference, NodeLists, type FileNode, type Reference } from './node-lists.ts';
import { withBases, type Revision, type Source, type Store, type StoredObject } from './store.ts';

/** Offsets in the header. */
export const Header = { guid: 16, transactions: 96, log: 160, rootList: 172, fileLength: 196 } as const;

/** The types of file nodes. Those of tables of contents begin with `contents`. */
const NodeType = {
  rootSpace: 0x004,
  space: 0x008,
  revisionList: 0x010,
  contentsRevision: 0x01b,
  revisionEnd: 0x01c,
  revision: 0x01e,
  revisionInContext: 0x01f,
  contentsTable: 0x021,
  table: 0x022,
  tableEntry: 0x024,
  copiedEntry: 0x025,
  copiedEntries: 0x026,
  contentsRoot: 0x059,
  root: 0x05a,
  label: 0x05c,
  labelInContext: 0x05d,
  fileObject: 0x072,
  largeFileObject: 0x073,
  encryptionKey: 0x07c,
  fileList: 0x090,
  file: 0x094,
  group: 0x0b0,
} as const;
const OBJECT_TYPES = new Set([0x0a4, 0x0a5, 0x0c4, 0x0c5]);
const CONTENTS_OBJECT_TYPES = new Set([0x02d, 0x02e, 0x041, 0x042]);

/** The role of the revision that is in force. Others can be later, but not yet active. */
const CURRENT = 1;
const STORED_FILE = /^<ifndf>\{([\da-f-]{36})\}/i;

/** The GUIDs that compact ids name by index. */
type Table = Map<number, Id>;

function resolve(table: Table, compactId: number): Id {
  const guid = table.get(compactId >>> 8);
  return guid === undefined ? 0 : withNumber(guid, compactId & 0xff);
}

export class RevisionStore implements Store {
  readonly source: Source;
  readonly packaging = 'revision-store';
  readonly rootSpace: Id = 0;
  readonly #lists: NodeLists;
  readonly #spaces = new Map<Id, Reference>();
  readonly #fileList: Reference | undefined;
  #files: Map<Id, Reference> | undefined;

  constructor(source: Source) {
    this.source = source;
    const header = (offset: number) => new Cursor(source.bytes, offset);
    if (header(Header.fileLength).u64() > source.bytes.length) throw cutShort();
    this.#lists = new NodeLists(source, longReference(header(Header.log)), header(Header.transactions).u32());
    for (const node of this.#lists.read(longReference(header(Header.rootList)))) {
      if (node.type === NodeType.rootSpace) this.rootSpace = source.ids.read(node.fields);
      if (node.type === NodeType.space) this.#spaces.set(source.ids.read(node.fields), node);
      if (node.type === NodeType.fileList) this.#fileList = node;
    }
  }

  guid(): string {
    return guidText(this.source.bytes.subarray(Header.guid, Header.guid + GUID_BYTES));
  }

  revision(space: Id, context: Id = 0): Revision | undefined {
    const spaceList = this.#spaces.get(space);
    const list =
      spaceList && this.#lists.read(spaceList).findLast(({ type }) => type === NodeType.revisionList);
    if (!list) return undefined;
    const { revisions, current } = this.#readRevisions(list, context);
    if (current === 0) return undefined;

    const revision: Revision = { id: current, roots: new Map(), objects: new Map() };
    let table: Table = new Map();
    for (const { nodes } of withBases(current, (id) => revisions.get(id))) {
      const ungrouped = nodes.flatMap((node) =>
        node.type === NodeType.group ? this.#lists.read(node) : node,
      );
      table = this.#apply(ungrouped, table, revision);
    }
    return revision;
  }

  /** The current revision is the last one to be labelled so, which is often not the last in the list. */
  #readRevisions(list: Reference, context: Id) {
    const { ids } = this.source;
    const revisions = new Map<Id, { base: Id; nodes: FileNode[] }>();
    let current = 0;
    let nodes: FileNode[] = [];
    for (const node of this.#lists.read(list)) {
      const { type, fields } = node;
      const starts =
        type === NodeType.revision ||
        type === NodeType.revisionInContext ||
        type === NodeType.contentsRevision;
      if (type === NodeType.encryptionKey) throw locked();
      if (type === NodeType.revisionEnd) nodes = [];
      if (!starts && type !== NodeType.label && type !== NodeType.labelInContext) {
        nodes.push(node);
        continue;
      }
      const id = ids.read(fields);
      if (starts) revisions.set(id, { base: ids.read(fields), nodes: (nodes = []) });
      if (type === NodeType.contentsRevision) fields.skip(8);
      const role = fields.u32();
      if (starts) fields.skip(2);
      const hasContext = type === NodeType.revisionInContext || type === NodeType.labelInContext;
      if (role === CURRENT && (hasContext ? ids.read(fields) : 0) === context) current = id;
    }
    return { revisions, current };
  }

  /** Returns the last table, from which the next revision can copy. */
  #apply(nodes: FileNode[], baseTable: Table, { roots, objects }: Revision): Table {
    const { ids, budget } = this.source;
    let table = baseTable;
    const copy = (from: number, count: number, to: number) => {
      budget.spend(count * GUID_BYTES);
      for (let index = 0; index < count; index++) table.set(to + index, baseTable.get(from + index) ?? 0);
    };
    for (const node of nodes) {
      const { type, fields } = node;
      if (type === NodeType.table || type === NodeType.contentsTable) {
        table = new Map();
      } else if (type === NodeType.tableEntry) {
        table.set(fields.u32(), ids.readGuid(fields));
      } else if (type === NodeType.copiedEntry) {
        copy(fields.u32(), 1, fields.u32());
      } else if (type === NodeType.copiedEntries) {
        copy(fields.u32(), fields.u32(), fields.u32());
      } else if (type === NodeType.root || type === NodeType.contentsRoot) {
        const id = type === NodeType.root ? ids.read(fields) : resolve(table, fields.u32());
        roots.set(fields.u32(), id);
      } else if (OBJECT_TYPES.has(type) || CONTENTS_OBJECT_TYPES.has(type)) {
        const id = resolve(table, fields.u32());
        objects.set(id, this.#object(OBJECT_TYPES.has(type) ? fields.u16() : 0, node, table));
      } else if (type === NodeType.fileObject || type === NodeType.largeFileObject) {
        objects.set(resolve(table, fields.u32()), this.#fileObject(node));
      }
    }
    return table;
  }

  #object(type: number, data: Reference, table: Table): StoredObject {
    return {
      type,
      properties: () => ({
        data: cursorAt(this.source.bytes, data),
        resolve: (compactId) => resolve(table, compactId),
      }),
      file: () => undefined,
    };
  }

  #fileObject({ type, fields }: FileNode): StoredObject {
    const objectType = fields.u32() & 0xffff;
    fields.skip(type === NodeType.fileObject ? 1 : 4);
    // The other forms say that the bytes are missing, or in a folder beside the section.
    const location = fields.take(fields.u32() * 2).rest();
    const guid = STORED_FILE.exec(location.toString('utf16le'))?.[1];
    return {
      type: objectType,
      properties: () => undefined,
      file: () => (guid ? this.#file(guid) : undefined),
    };
  }

  #file(guid: string): Buffer | undefined {
    const { bytes, ids } = this.source;
    this.#files ??= new Map(
      (this.#fileList ? this.#lists.read(this.#fileList) : [])
        .filter(({ type }) => type === NodeType.file)
        .map((node) => [ids.readGuid(node.fields), node]),
    );
    const reference = this.#files.get(ids.of(guid, 0));
    if (!reference?.length) return undefined;
    const stored = cursorAt(bytes, reference);
    stored.skip(GUID_BYTES);
    const length = stored.u64();
    stored.skip(12);
    return stored.take(length).rest();
  }
}

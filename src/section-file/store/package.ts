/** The packaging in which OneDrive and SharePoint keep a section: [MS-ONESTORE] 2.8. */
import { damaged, locked, unsupported } from '../failures.ts';
import { Property, Role } from '../schema.ts';
import type { Cursor } from './cursor.ts';
import { guidOf } from './values.ts';
import { numberOf, type Id } from './ids.ts';
import { Space } from './space.ts';
import { withBases, type Revision, type Source, type Store, type StoredObject } from './store.ts';
import { array, blob, compactNumber, packedId, StreamObjects } from './stream-objects.ts';

/** The types of stream objects. */
const Stream = {
  dataElement: 0x01,
  blob: 0x02,
  omittedData: 0x03,
  blobDeclaration: 0x05,
  storageRoot: 0x07,
  revisionRoot: 0x0a,
  currentRevision: 0x0b,
  revisionMapping: 0x0d,
  cellMapping: 0x0e,
  objectData: 0x16,
  objectDeclaration: 0x18,
  groupReference: 0x19,
  revisionManifest: 0x1a,
  blobReference: 0x1c,
  fragment: 0x6a,
  package: 0x7a,
} as const;

/** An object is declared once for each part of it. */
const Partition = { properties: 1, file: 2, type: 4 } as const;

const HEADER_BYTES = 68;
const STORE_GUID = '84defab9-aaa3-4a0d-a3a8-520c77ac7073';
const HEADER_SPACE_GUID = '111e4cf3-7fef-4087-af6a-b9544acd334d';

interface Manifest {
  base: Id;
  roots: [role: number, object: Id][];
  groups: Id[];
}

export class Package implements Store {
  readonly source: Source;
  readonly packaging = 'package';
  readonly rootSpace: Id = 0;
  /** Where each data element begins. */
  readonly #elements = new Map<Id, number>();
  /** The elements that hold the manifests of cells (by context and space) and of revisions. */
  readonly #cells = new Map<string, Id>();
  readonly #revisions = new Map<Id, Id>();
  readonly #defaultContext: Id;

  constructor(source: Source, start: number) {
    this.source = source;
    this.#defaultContext = source.ids.of(STORE_GUID, 1);
    const rootName = source.ids.of(STORE_GUID, 2);

    const objects = new StreamObjects(source.bytes, start + HEADER_BYTES);
    const firstType = objects.next() && objects.type;
    if (firstType !== Stream.package) throw damaged('its package has no beginning');
    const indexId = this.#id(objects.fields());
    while (objects.next()) {
      if (objects.type === Stream.dataElement) {
        this.#elements.set(this.#id(objects.fields()), objects.offset);
      } else if (objects.type === Stream.storageRoot) {
        const fields = objects.fields();
        if (this.#id(fields) === rootName) this.rootSpace = this.#cellId(fields).space;
      } else if (objects.type === Stream.fragment) {
        throw unsupported(
          'The file is stored in fragments, which cannot be read.',
          'Export the section from the OneNote desktop app instead.',
        );
      }
    }

    this.#read(indexId, (type, fields) => {
      if (type === Stream.revisionMapping) this.#revisions.set(this.#id(fields), this.#id(fields));
      if (type !== Stream.cellMapping) return;
      const { context, space } = this.#cellId(fields);
      this.#cells.set(`${context} ${space}`, this.#id(fields));
    });
  }

  /** The GUID in a package's first bytes is not the section's. */
  guid(): string | null {
    const revision = this.revision(this.source.ids.of(HEADER_SPACE_GUID, 1));
    const [rootId] = revision?.roots.values() ?? [];
    return guidOf(revision && new Space(this.source, revision).node(rootId), Property.fileGuid);
  }

  revision(space: Id, context = this.#defaultContext): Revision | undefined {
    const cell = this.#cells.get(`${context} ${space}`);
    let id = 0;
    if (cell) {
      this.#read(cell, (type, fields) => {
        if (type === Stream.currentRevision) id = this.#id(fields);
      });
    }
    if (id === 0) return undefined;

    const manifests = withBases(id, (each) => this.#manifest(each));
    const roots = new Map(manifests.flatMap((manifest) => manifest.roots));
    if (roots.has(Role.encryptionKey)) throw locked();
    const objects = new Map<Id, PackagedObject>();
    for (const { groups } of manifests) for (const group of groups) this.#addGroup(group, space, objects);
    return { id, roots, objects };
  }

  /** What a datum begins with: the objects and the cells that it refers to. */
  references(datum: Cursor): { objects: Id[]; cells: { context: Id; space: Id }[] } {
    return { objects: array(datum, () => this.#id(datum)), cells: array(datum, () => this.#cellId(datum)) };
  }

  file(datum: Cursor): Buffer | undefined {
    this.references(datum);
    const start = this.#elements.get(this.#id(datum));
    if (start === undefined) return undefined;
    for (const objects = new StreamObjects(this.source.bytes, start); objects.next();) {
      this.source.budget.spend(1);
      if (objects.type === Stream.blob) return blob(objects.fields()).rest();
    }
    return undefined;
  }

  #manifest(revision: Id): Manifest | undefined {
    const element = this.#revisions.get(revision);
    if (!element) return undefined;
    const manifest: Manifest = { base: 0, roots: [], groups: [] };
    this.#read(element, (type, fields) => {
      if (type === Stream.groupReference) manifest.groups.push(this.#id(fields));
      if (type === Stream.revisionRoot) manifest.roots.push([numberOf(this.#id(fields)), this.#id(fields)]);
      if (type !== Stream.revisionManifest) return;
      this.#id(fields);
      manifest.base = this.#id(fields);
    });
    return manifest;
  }

  /** A group lists declarations and then their data, in the same order. */
  #addGroup(group: Id, space: Id, objects: Map<Id, PackagedObject>): void {
    const declarations: { object: PackagedObject; partition: number }[] = [];
    let next = 0;
    this.#read(group, (type, fields) => {
      if (type === Stream.objectDeclaration || type === Stream.blobDeclaration) {
        const id = this.#id(fields);
        if (type === Stream.blobDeclaration) this.#id(fields);
        let object = objects.get(id);
        if (!object) objects.set(id, (object = new PackagedObject(this, space)));
        declarations.push({ object, partition: compactNumber(fields) });
      } else if (type === Stream.objectData || type === Stream.blobReference || type === Stream.omittedData) {
        const declared = declarations[next++];
        if (!declared) throw damaged('an object is not declared');
        const { object, partition } = declared;
        if (type === Stream.blobReference && partition === Partition.file) object.fileDatum = fields;
        if (type !== Stream.objectData) return;
        if (partition === Partition.properties) object.propertiesDatum = fields;
        if (partition !== Partition.type) return;
        this.references(fields);
        object.type = blob(fields).u16();
      }
    });
  }

  #read(element: Id, visit: (type: number, fields: Cursor) => void): void {
    const start = this.#elements.get(element);
    if (start === undefined) throw damaged('a part of its package is missing');
    const objects = new StreamObjects(this.source.bytes, start);
    while (objects.next()) visit(objects.type, objects.fields());
    this.source.budget.spendOutsidePage(objects.bytesRead);
  }

  #id(fields: Cursor): Id {
    return packedId(fields, this.source.ids);
  }

  #cellId(fields: Cursor): { context: Id; space: Id } {
    return { context: this.#id(fields), space: this.#id(fields) };
  }
}

class PackagedObject implements StoredObject {
  readonly #package: Package;
  readonly #space: Id;
  type = 0;
  propertiesDatum: Cursor | undefined;
  fileDatum: Cursor | undefined;

  constructor(from: Package, space: Id) {
    this.#package = from;
    this.#space = space;
  }

  /** A package has no tables of GUIDs: the compact ids pair off, in order, with the datum's references. */
  properties(): ReturnType<StoredObject['properties']> {
    const datum = this.propertiesDatum?.copy();
    if (!datum) return undefined;
    const { objects, cells } = this.#package.references(datum);
    // The specification has these two the other way round, which does not fit real files.
    const spaces = cells.filter(({ space }) => space !== this.#space).map(({ space }) => space);
    const contexts = cells.filter(({ space }) => space === this.#space).map(({ context }) => context);
    const streams = { objects: objects.values(), spaces: spaces.values(), contexts: contexts.values() };
    return { data: blob(datum), resolve: (_, stream) => streams[stream].next().value ?? 0 };
  }

  file(): Buffer | undefined {
    if (!this.fileDatum) return undefined;
    this.#package.source.budget.spend(this.fileDatum.left);
    return this.#package.file(this.fileDatum.copy());
  }
}

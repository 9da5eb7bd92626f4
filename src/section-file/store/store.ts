/** What both packagings of [MS-ONESTORE] come to: object spaces, each a revision of objects. */
import { damaged } from '../failures.ts';
import type { Packaging } from '../model.ts';
import type { Budget } from './budget.ts';
import type { Cursor } from './cursor.ts';
import type { Id, Ids } from './ids.ts';

export interface Source {
  bytes: Buffer;
  ids: Ids;
  budget: Budget;
}

export interface Store {
  readonly source: Source;
  readonly packaging: Packaging;
  readonly rootSpace: Id;
  guid(): string | null;
  /** A space as it is now or, with a context, as it was. Throws if it is encrypted. */
  revision(space: Id, context?: Id): Revision | undefined;
}

export interface Revision {
  id: Id;
  /** By role. */
  roots: Map<number, Id>;
  objects: Map<Id, StoredObject>;
}

export type Stream = 'objects' | 'spaces' | 'contexts';

/** Turns the compact ids of a property set into ids. It is called once for each that is not null, in order. */
export type Resolve = (compactId: number, stream: Stream) => Id;

export interface StoredObject {
  type: number;
  properties(): { data: Cursor; resolve: Resolve } | undefined;
  /** The bytes of a picture or attachment, if the section has them. */
  file(): Buffer | undefined;
}

/** The revisions that `id` builds on, oldest first, and then itself. */
export function withBases<T extends { base: Id }>(id: Id, find: (id: Id) => T | undefined): T[] {
  const chain = new Map<Id, T>();
  while (id !== 0) {
    const revision = find(id);
    if (!revision) throw damaged('a revision is missing');
    if (chain.has(id)) throw damaged('a revision builds on itself');
    chain.set(id, revision);
    id = revision.base;
  }
  return [...chain.values()].reverse();
}

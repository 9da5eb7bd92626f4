import { Property } from '../schema.ts';
import type { Id } from './ids.ts';
import { PropertySet, readProperties } from './properties.ts';
import type { Revision, Source } from './store.ts';

export interface Node {
  id: Id;
  type: number;
  properties: PropertySet;
}

/** The objects of a section's root or of one page, each decoded when it is first asked for. */
export class Space {
  readonly source: Source;
  readonly #revision: Revision;
  readonly #decoded = new Map<Id, Node>();
  /** The latest change to any object decoded so far, in seconds since 1980. 0 if none says. */
  lastChange = 0;

  constructor(source: Source, revision: Revision) {
    this.source = source;
    this.#revision = revision;
  }

  root(role: number): Node | undefined {
    return this.node(this.#revision.roots.get(role));
  }

  /** Real files have null and dangling references, so neither is an error. */
  node(id: Id = 0): Node | undefined {
    let node = this.#decoded.get(id);
    if (node) return node;
    const stored = id === 0 ? undefined : this.#revision.objects.get(id);
    if (!stored) return undefined;
    const { bytes, budget } = this.source;
    const encoded = stored.properties();
    const properties = encoded
      ? readProperties(encoded.data, encoded.resolve, budget)
      : new PropertySet(bytes, budget);
    this.lastChange = Math.max(this.lastChange, properties.integer(Property.changed) ?? 0);
    node = { id, type: stored.type, properties };
    this.#decoded.set(id, node);
    return node;
  }

  child(parent: Pick<Node, 'properties'> | undefined, property: number): Node | undefined {
    return this.node(parent?.properties.ids(property)[0]);
  }

  children(parent: Node | undefined, property: number = Property.children): Node[] {
    return (parent?.properties.ids(property) ?? []).map((id) => this.node(id)).filter((node) => !!node);
  }

  file(parent: Node, property: number): Buffer | undefined {
    return this.#revision.objects.get(parent.properties.ids(property)[0] ?? 0)?.file();
  }
}

import { posix } from 'node:path';
import type { Element, ParentNode } from 'domhandler';
import type { Parts } from './office-package.ts';
import { descendants, nameOf, parsePart } from './xml.ts';

/** An XML part, and the parts and addresses that it refers to. */
export class Part {
  readonly #bytes: Buffer;
  #root: ParentNode | undefined;
  readonly #parts: Parts;
  readonly #folder: string;
  readonly #relationships: Map<string | undefined, Element['attribs']>;

  constructor(parts: Parts, path: string) {
    const bytes = parts.get(path);
    if (!bytes) throw new Error('A part is missing.');
    this.#bytes = bytes;
    this.#parts = parts;
    this.#folder = posix.dirname(path);
    const relationships = parts.get(`${this.#folder}/_rels/${posix.basename(path)}.rels`);
    this.#relationships = new Map(
      descendants(relationships && parsePart(relationships), 'Relationship').map(({ attribs }) => [
        attribs.Id,
        attribs,
      ]),
    );
  }

  get root(): ParentNode {
    return (this.#root ??= parsePart(this.#bytes));
  }

  /** Visits the elements of this name without keeping them, for a part too long to hold whole. Returns the rest. */
  each(name: string, visit: (element: Element) => void): ParentNode {
    return parsePart(this.#bytes, (element) => {
      if (nameOf(element) !== name) return;
      visit(element);
      element.parent!.children.length = 0;
      element.prev = null;
    });
  }

  addressNamedBy(element: Element | undefined): string | undefined {
    const relationship = this.#relationshipOf(element, 'id');
    return relationship?.TargetMode === 'External' ? relationship.Target : undefined;
  }

  typeNamedBy(element: Element): string | undefined {
    return this.#relationshipOf(element, 'id')?.Type;
  }

  partNamedBy(element: Element | undefined, attribute = 'id'): Part | undefined {
    return this.#open(this.#relationshipOf(element, attribute)?.Target);
  }

  partOfType(type: string): Part | undefined {
    return this.#open(this.#relationships.values().find(({ Type }) => Type?.endsWith(`/${type}`))?.Target);
  }

  #relationshipOf(element: Element | undefined, attribute: string) {
    const id = element?.attributes.find(({ name }) => name.endsWith(`:${attribute}`))?.value;
    return this.#relationships.get(id);
  }

  #open(target: string | undefined): Part | undefined {
    const path = target && posix.resolve('/', this.#folder, target).slice(1);
    return path && this.#parts.has(path) ? new Part(this.#parts, path) : undefined;
  }
}

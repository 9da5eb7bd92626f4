import { posix } from 'node:path';
import type { Element, ParentNode } from 'domhandler';
import type { Parts } from './office-package.ts';
import { descendants, parsePart } from './xml.ts';

/** An XML part, and the parts and addresses that it refers to. */
export class Part {
  readonly #bytes: Buffer;
  #root: ParentNode | undefined;
  readonly #parts: Parts;
  readonly #folder: string;
  readonly #relationships: Element['attribs'][];

  constructor(parts: Parts, path: string) {
    const bytes = parts.get(path);
    if (!bytes) throw new Error('A part is missing.');
    this.#bytes = bytes;
    this.#parts = parts;
    this.#folder = posix.dirname(path);
    const relationships = parts.get(`${this.#folder}/_rels/${posix.basename(path)}.rels`);
    this.#relationships = descendants(relationships && parsePart(relationships), 'Relationship').map(
      ({ attribs }) => attribs,
    );
  }

  get root(): ParentNode {
    return (this.#root ??= parsePart(this.#bytes));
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
    return this.#open(this.#relationships.find(({ Type }) => Type?.endsWith(`/${type}`))?.Target);
  }

  #relationshipOf(element: Element | undefined, attribute: string) {
    const id = element?.attributes.find(({ name }) => name.endsWith(`:${attribute}`))?.value;
    return this.#relationships.find(({ Id }) => Id === id);
  }

  #open(target: string | undefined): Part | undefined {
    const path = target && posix.resolve('/', this.#folder, target).slice(1);
    return path && this.#parts.has(path) ? new Part(this.#parts, path) : undefined;
  }
}

import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import type { Element, ParentNode } from 'domhandler';
import type { Package, ZipEntry } from './package.ts';
import { attribute, descendants, refuseToHold, TreeBuilder, type Visitor } from './xml.ts';

/** An XML part, and the parts and addresses that it refers to. */
export class Part {
  readonly path: string;
  readonly #entry: ZipEntry;
  readonly #entries: Package;
  readonly #relationships: Relationships;
  #root: ParentNode | undefined;

  /** The document, workbook or presentation itself. */
  static main(entries: Package, usualPath: string): Part {
    const declared = targetOfType(relationshipsOf(entries, ''), 'officeDocument');
    const main = Part.#open(entries, '', declared ?? usualPath);
    if (!main) throw new Error('The main part is missing.');
    return main;
  }

  static #open(entries: Package, from: string, target: string | undefined): Part | undefined {
    if (!target) return undefined;
    const written = posix.resolve('/', posix.dirname(from), target).slice(1).toLowerCase();
    const path = [written, unescape(written)].find((candidate) => entries.has(candidate));
    return path === undefined ? undefined : new Part(entries, path);
  }

  constructor(entries: Package, path: string) {
    this.path = path;
    this.#entry = entries.get(path)!;
    this.#entries = entries;
    this.#relationships = relationshipsOf(entries, path);
  }

  get root(): ParentNode {
    return (this.#root ??= parse(this.#entry));
  }

  /** For a part too long to hold whole. Returns what `visit` left in the tree, and stops early once `isEnough`. */
  async stream(visit: Visitor, isEnough = () => false): Promise<ParentNode> {
    const builder = new TreeBuilder(visit);
    for await (const text of this.texts()) {
      builder.write(text);
      if (isEnough()) break;
    }
    return builder.finish();
  }

  texts(): AsyncIterable<string> {
    return this.#entry.texts();
  }

  addressNamedBy(element: Element | undefined): string | undefined {
    const relationship = this.#relationships.get(attribute(element, 'id'));
    return relationship?.TargetMode === 'External' ? relationship.Target : undefined;
  }

  partNamedBy(element: Element | undefined, name = 'id'): Part | undefined {
    return Part.#open(this.#entries, this.path, this.#relationships.get(attribute(element, name))?.Target);
  }

  partOfType(type: string, usualPath?: string): Part | undefined {
    return Part.#open(this.#entries, this.path, targetOfType(this.#relationships, type) ?? usualPath);
  }
}

type Relationships = Map<string | undefined, Element['attribs']>;

function parse(entry: ZipEntry): ParentNode {
  refuseToHold(entry.size);
  const builder = new TreeBuilder();
  builder.write(entry.text());
  return builder.finish();
}

function relationshipsOf(entries: Package, path: string): Relationships {
  const entry = entries.get(posix.join(posix.dirname(path), '_rels', `${posix.basename(path)}.rels`));
  return new Map(
    descendants(entry && parse(entry), 'Relationship').map(({ attribs }) => [attribs.Id, attribs]),
  );
}

const targetOfType = (relationships: Relationships, type: string) =>
  relationships.values().find(({ Type }) => Type?.endsWith(`/${type}`))?.Target;

import { DomHandler, isTag, type Element, type ParentNode } from 'domhandler';
import { Parser } from 'htmlparser2';
import { limits, tooDeep, tooManyElements, tooLarge } from '../../core/limits.ts';

/** Sees each element as soon as it is whole. True means that it is dealt with, and need not stay in the tree. */
export type Visitor = (element: Element) => boolean;

const NEXT_STEP = 'Open it in its own application.';

export function refuseToHold(xmlLength: number): void {
  if (xmlLength > limits.heldXmlBytes)
    throw tooLarge('A part of the document', limits.heldXmlBytes, NEXT_STEP);
}

/** Builds the tree of an XML file that arrives in pieces. The limit on elements is on those that are held at once. */
export class TreeBuilder extends DomHandler {
  readonly #parser: Parser;
  readonly #visit: Visitor | undefined;
  #held = 0;
  #writtenSinceVisit = 0;
  /** For each open element, how many were held before it. */
  readonly #heldBefore: number[] = [];

  constructor(visit?: Visitor) {
    super(null, { xmlMode: true });
    this.#visit = visit;
    this.#parser = new Parser(this, { xmlMode: true });
  }

  write(xml: string): void {
    refuseToHold((this.#writtenSinceVisit += xml.length));
    this.#parser.write(xml);
  }

  finish(): ParentNode {
    this.#parser.end();
    return this.root;
  }

  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.#heldBefore.push(this.#held++) > limits.nesting) throw tooDeep('The document', NEXT_STEP);
    if (this.#held > limits.elements) throw tooManyElements('A part of the document', NEXT_STEP);
    super.onopentag(name, attributes);
  }

  override onclosetag(): void {
    const element = this.tagStack.at(-1) as Element;
    const heldBefore = this.#heldBefore.pop()!;
    super.onclosetag();
    if (!this.#visit?.(element)) return;
    element.parent!.children.pop();
    if (element.prev) element.prev.next = null;
    this.#held = heldBefore;
    this.#writtenSinceVisit = 0;
  }
}

/** Without its namespace prefix, which each program chooses for itself. */
export const nameOf = (element: Element): string => element.name.slice(element.name.indexOf(':') + 1);

/** An attribute that has a namespace prefix, whichever that is. */
export function attribute(element: Element | undefined, name: string): string | undefined {
  for (const key in element?.attribs) if (key.endsWith(`:${name}`)) return element.attribs[key];
  return undefined;
}

export const isTrue = (value: string | undefined): boolean => value === '1' || value === 'true';

export const children = (parent: ParentNode | undefined, name?: string): Element[] =>
  parent?.children.filter((node): node is Element => isTag(node) && (!name || nameOf(node) === name)) ?? [];

export const child = (parent: ParentNode | undefined, name: string): Element | undefined =>
  parent?.children.find((node): node is Element => isTag(node) && nameOf(node) === name);

/** The outermost elements of this name below `parent`, in document order. */
export const descendants = (parent: ParentNode | undefined, name: string): Element[] =>
  children(parent).flatMap((element) => (nameOf(element) === name ? element : descendants(element, name)));

export const first = (parent: ParentNode | undefined, name: string): Element | undefined =>
  descendants(parent, name)[0];

/** The nearest element around this one that has one of these names. */
export function closest({ parent }: Element, ...names: string[]): Element | undefined {
  if (!parent || !isTag(parent)) return undefined;
  return names.includes(nameOf(parent)) ? parent : closest(parent, ...names);
}

/** The children, with only the newest form of whatever comes twice, for new versions of Office and for old. */
export const shownChildren = (parent: ParentNode | undefined): Element[] =>
  children(parent).flatMap((element) =>
    nameOf(element) === 'AlternateContent' ? shownChildren(children(element)[0]) : element,
  );

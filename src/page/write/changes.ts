import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { findOne, prepend } from 'domutils';
import type { MarkdownIt } from 'markdown-it';
import { Failure } from '../../core/failure.ts';
import { LIST_ELEMENT } from '../blocks.ts';
import { isHidden, isNamed } from '../html.ts';
import { itemsIn } from '../list-markers.ts';
import type { InlineObject, PageModel, Paragraph, Tag } from '../model.ts';
import { objectIn, PARAGRAPH_ELEMENT } from '../paragraph.ts';
import { DEFAULT_PLACE } from '../parse.ts';
import type { PatchCommand } from '../patch.ts';
import { tagAttribute } from '../tags.ts';
import { withBreaks } from '../trimmed-html.ts';
import { checkWriteSize } from './body.ts';
import { asLoneItem, element, isBlank, itemLedBy, lineage, moveInto, toXhtml } from './elements.ts';
import type { Media } from './media.ts';
import { pageDocument, type WritePlan } from './plan.ts';
import { asInput, orphans, outermostOf, withoutIds, withSpacesKept } from './resent.ts';

/** What Graph replaces by id. A row, cell or span changes only with the nearest of these around it. */
const REPLACEABLE = /^(?:p|h[1-6]|li|[uo]l|table)$/;
/** Graph has no delete, but drops a paragraph like this one. */
const VANISHING_PARAGRAPH = '<p>&nbsp;</p>';

const CANNOT_BE_RESENT: Record<InlineObject['kind'], string> = {
  picture: 'a picture',
  file: 'an attached file',
  embed: 'embedded content',
  maths: 'an equation',
  handwriting: 'handwriting',
  unexported: 'content that OneNote could not export',
};

const UNIT_NAMES = new Map([
  ['table', 'table'],
  ['li', 'list item'],
  ['ul', 'list'],
  ['ol', 'list'],
]);

/** The first thing in `node` that would be lost if it were sent back. What a write can add is meant to go with the `discarded`. */
function fragilePart(node: ChildNode, discarded: ReadonlySet<ChildNode>): string | undefined {
  if (isHidden(node)) return 'hidden text';
  const object = objectIn(node);
  if (!object)
    return isTag(node)
      ? node.children
          .values()
          .map((child) => fragilePart(child, discarded))
          .find(Boolean)
      : undefined;
  const isMeantToGo =
    /^(?:picture|file|embed)$/.test(object.kind) && lineage(node).some((outer) => discarded.has(outer));
  return isMeantToGo ? undefined : CANNOT_BE_RESENT[object.kind];
}

const isTarget = (node: Element) => REPLACEABLE.test(node.name) && Boolean(node.attribs.id);

const isMediaInOutline = (node: Element) =>
  /^(?:img|object)$/.test(node.name) && Boolean(node.attribs.id) && isNamed(node.parent, /^div$/);

/** What an edit needs to turn its Markdown into changes. */
export interface Editor {
  changes: Changes;
  markdown: MarkdownIt;
  media: Media;
}

/** Gathers changes to one page, and turns them into the fewest commands on the smallest elements. */
export class Changes {
  readonly #page: PageModel;
  readonly #media: Media;
  readonly #hasETag: boolean;
  readonly #holders = new Map<Paragraph, Element>();
  readonly #rewritten = new Set<Element>();
  readonly #removed = new Set<Element>();
  /** Those of the removed whose pictures and files are meant to go too. */
  readonly #discarded = new Set<ChildNode>();
  readonly #inserted = new Map<Element, { before: ChildNode[]; after: ChildNode[] }>();
  /** Under `undefined`, for a page that has no outline to name. */
  readonly #appended = new Map<Element | undefined, ChildNode[]>();

  /** With `hasETag`, resending more than must be cannot erase what is typed meanwhile. */
  constructor(page: PageModel, media: Media, hasETag = false) {
    this.#page = page;
    this.#media = media;
    this.#hasETag = hasETag;
  }

  /** An element that holds exactly this paragraph. Text that stands bare in an item or cell gets a span. */
  holderOf(paragraph: Paragraph): Element {
    const { container, leaves } = paragraph;
    const known = PARAGRAPH_ELEMENT.test(container.name) ? container : this.#holders.get(paragraph);
    if (known) return known;
    const shown = leaves.filter((leaf) => !isBlank(leaf));
    if (shown.length === 1 && isNamed(shown[0], /^(?:img|object)$/)) return shown[0];

    const holder = element('span');
    const outermost = outermostOf(paragraph);
    prepend(outermost[0]!, holder);
    moveInto(holder, outermost);
    this.#holders.set(paragraph, holder);
    return holder;
  }

  /** Says that `node` is about to change. Refuses if sending it back would lose something. */
  rewrite(node: Element): void {
    const target = lineage(node).find(isTarget);
    const fragile = fragilePart(target ?? node, this.#discarded);
    if (fragile) {
      throw new Failure(
        'unsupported',
        `Nothing was changed: OneNote rewrites a ${UNIT_NAMES.get(target?.name ?? '') ?? 'block'} only as a whole, and this one holds ${fragile}, which would be lost.`,
        'Make this change in OneNote itself, or add the new text elsewhere on the page.',
      );
    }
    if (!target) {
      throw new Failure(
        'unsupported',
        'Nothing was changed: OneNote offers no way to address this kind of block, such as a citation or an equation.',
        'Work from a neighbouring paragraph, or make this change in OneNote itself.',
      );
    }
    this.#rewritten.add(target);
  }

  /** Gives the paragraph these tags in place of its own. */
  retag(paragraph: Paragraph, tags: Tag[]): void {
    // A tag is on the paragraph, on a span or picture in it, or on the item or cell around it.
    const holder = this.holderOf(paragraph);
    const inside = paragraph.leaves.flatMap((leaf) =>
      lineage(leaf).filter((node) => lineage(node).includes(holder)),
    );
    for (const carrier of new Set([...inside, itemLedBy(holder) ?? paragraph.container])) {
      if (carrier.attribs['data-tag']) this.rewrite(carrier);
      delete carrier.attribs['data-tag'];
    }
    this.rewrite(holder);
    if (tags.length > 0) holder.attribs['data-tag'] = tagAttribute(tags);
  }

  /** Removes a paragraph or a row. An item goes with its first paragraph, and its sublists move up. */
  remove(holder: Element): void {
    const item = itemLedBy(holder);
    if (item) this.#rewriteForRemoval(item);
    else this.rewrite(holder);
    this.#removed.add(holder);
    delete item?.attribs['data-tag'];
  }

  /** Removes exactly this element, with the pictures and files in it. */
  discard(node: Element): void {
    this.#discarded.add(node);
    this.#removed.add(node);
    if (isMediaInOutline(node)) this.#rewritten.add(node);
    else if (node.name === 'li') this.#rewriteForRemoval(node);
    else this.rewrite(node);
    delete itemLedBy(node)?.attribs['data-tag'];
  }

  /** A blank line has no id, so it can go only with a cell or item that is resent anyway. */
  removeIfResent(line: Element): void {
    this.#removed.add(line);
  }

  /** Whether Graph can insert beside `anchor` without its being resent. */
  takesNeighbours(anchor: Element): boolean {
    return isTarget(anchor) || isMediaInOutline(anchor);
  }

  insert(anchor: Element, position: 'before' | 'after', nodes: ChildNode[]): void {
    if (!this.takesNeighbours(anchor)) this.rewrite(anchor);
    const around = this.#inserted.get(anchor) ?? { before: [], after: [] };
    this.#inserted.set(anchor, { ...around, [position]: [...around[position], ...nodes] });
  }

  /** Adds at the end of an outline, item or cell; without one, at the end of the page's first outline. */
  append(parent: Element | undefined, nodes: ChildNode[]): void {
    if (parent && parent.name !== 'div') this.rewrite(parent);
    this.#appended.set(parent, [...(this.#appended.get(parent) ?? []), ...nodes]);
  }

  plan(): WritePlan {
    // Replacing an element ends the ids in it, so whatever changes inside is sent with it.
    const isResent = (node: Element) => lineage(node).some((outer) => this.#rewritten.has(outer));
    const targets = [...this.#rewritten].filter(
      ({ parent }) => !parent || !isTag(parent) || !isResent(parent),
    );
    const contentOf = (nodes: ChildNode[]) =>
      toXhtml(withoutIds(nodes).map((node) => (isNamed(node, /^li$/) ? asLoneItem(node) : node)));
    const commands: PatchCommand[] = [];
    for (const [anchor, around] of this.#inserted) {
      for (const position of isResent(anchor) ? [] : (['before', 'after'] as const)) {
        const content = contentOf(around[position]);
        if (content) commands.push({ target: anchor.attribs.id!, action: 'insert', position, content });
      }
    }
    for (const [parent, nodes] of this.#appended) {
      if (parent && isResent(parent)) continue;
      commands.push({ target: parent?.attribs.id ?? 'body', action: 'append', content: contentOf(nodes) });
    }
    for (const target of targets) {
      const content = contentOf(this.#changed(target)) || VANISHING_PARAGRAPH;
      commands.push({ target: target.attribs.id!, action: 'replace', content });
    }
    checkWriteSize(Buffer.byteLength(JSON.stringify(commands)));

    const holdsOthers = (node: Element) =>
      !this.#removed.has(node) && findOne(({ name }) => /^(?:li|td)$/.test(name), node.children);
    return {
      commands,
      planned: this.#plannedPage(),
      copies: this.#media.copies,
      replacedWhole: [
        ...new Set(targets.filter(holdsOthers).map(({ name }) => (name === 'table' ? 'table' : 'list'))),
      ],
      notes: [...this.#media.notes],
    };
  }

  /** The item alone is the least to resend. Its whole list is sure to leave no empty bullet behind. */
  #rewriteForRemoval(item: Element): void {
    const list = item.parent;
    if (!isNamed(list, LIST_ELEMENT)) return this.rewrite(item);
    // The number at which a list resumes has to pass to the next item.
    const needsList = this.#hasETag || item.attribs.value || itemsIn(list).length === 1;
    this.rewrite(needsList && isTarget(list) && !fragilePart(list, this.#discarded) ? list : item);
  }

  #plannedPage(): string {
    const planned = (node: ChildNode): ChildNode[] => {
      if (!isTag(node)) return [node];
      if (this.#rewritten.has(node)) return this.#changed(node);
      const children = [...node.children.flatMap(planned), ...(this.#appended.get(node) ?? [])];
      return this.#withInserted(node, [element(node.name, node.attribs, children)]);
    };
    const body = this.#page.outlines.flatMap(({ source }) => source.flatMap(planned));
    const { left, top, width } = DEFAULT_PLACE;
    const style = `position:absolute;left:${left}px;top:${top}px;width:${width}px`;
    const loose = this.#appended.get(undefined);
    return pageDocument(this.#page.title, loose ? [...body, element('div', { style }, loose)] : body);
  }

  /** A copy of `node` with every change made, in the form that Graph takes as input, but for its ids. */
  #changed(node: ChildNode): ChildNode[] {
    if (isText(node)) return withBreaks(withSpacesKept(node));
    if (isTag(node) && this.#removed.has(node)) return this.#withInserted(node, []);
    if (!isTag(node) || objectIn(node)) return this.#withInserted(node, [node]);
    const appended = this.#appended.get(node) ?? [];
    // An empty cell holds a line break, which would stay as a blank line.
    const own = node.children.filter((child) => appended.length === 0 || !isNamed(child, /^br$/));
    const children = [...own.flatMap((child) => this.#changed(child)), ...appended];
    const lostItsText =
      node.name === 'li' && node.children.some((child) => isTag(child) && this.#removed.has(child));
    return this.#withInserted(node, (lostItsText && orphans(node, children)) || asInput(node, children));
  }

  #withInserted(node: ChildNode, own: ChildNode[]): ChildNode[] {
    const around = isTag(node) ? this.#inserted.get(node) : undefined;
    return around ? [...around.before, ...own, ...around.after] : own;
  }
}

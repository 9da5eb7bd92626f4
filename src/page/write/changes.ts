import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { prepend } from 'domutils';
import type { MarkdownIt } from 'markdown-it';
import { Failure } from '../../core/failure.ts';
import { LIST_ELEMENT, readBlocks } from '../blocks.ts';
import { isHidden, isNamed, parseHtml } from '../html.ts';
import { blocksOf, type InlineObject, type PageModel, type Paragraph } from '../model.ts';
import { objectIn, PARAGRAPH_ELEMENT } from '../paragraph.ts';
import type { PatchCommand } from '../patch.ts';
import { withBreaks } from '../trimmed-html.ts';
import { checkWriteSize } from './body.ts';
import { asLoneItem, element, isBlank, itemLedBy, lineage, moveInto, toXhtml } from './elements.ts';
import type { Media } from './media.ts';
import { outcomeJudge, type WritePlan } from './outcome.ts';
import { asInput, orphans, withSpacesKept } from './resent.ts';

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

/** The first thing in `node` that would be lost if it were sent back. */
function fragilePart(node: ChildNode): string | undefined {
  if (isHidden(node)) return 'hidden text';
  const object = objectIn(node);
  if (object) return CANNOT_BE_RESENT[object.kind];
  return isTag(node) ? node.children.values().map(fragilePart).find(Boolean) : undefined;
}

const isTarget = (node: Element) => REPLACEABLE.test(node.name) && Boolean(node.attribs.id);

/** What an edit needs to turn its Markdown into changes. */
export interface Editor {
  changes: Changes;
  markdown: MarkdownIt;
  media: Media;
}

/** Gathers changes to one page, and turns them into the fewest commands on the smallest elements. */
export class Changes {
  readonly #page: PageModel;
  readonly #holders = new Map<Paragraph, Element>();
  readonly #rewritten = new Set<Element>();
  readonly #removed = new Set<Element>();
  readonly #inserted = new Map<Element, { before: ChildNode[]; after: ChildNode[] }>();

  constructor(page: PageModel) {
    this.#page = page;
  }

  /** An element that holds exactly this paragraph. Text that stands bare in an item or cell gets a span. */
  holderOf(paragraph: Paragraph): Element {
    const { container, leaves } = paragraph;
    const known = PARAGRAPH_ELEMENT.test(container.name) ? container : this.#holders.get(paragraph);
    if (known) return known;
    const shown = leaves.filter((leaf) => !isBlank(leaf));
    if (shown.length === 1 && isNamed(shown[0], /^(?:img|object)$/)) return shown[0];

    const holder = element('span');
    const outermost = new Set(
      leaves.map((leaf) => lineage(leaf).find(({ parent }) => parent === container) ?? leaf),
    );
    prepend([...outermost][0]!, holder);
    moveInto(holder, [...outermost]);
    this.#holders.set(paragraph, holder);
    return holder;
  }

  /** Says that `node` is about to change. Refuses if sending it back would lose something. */
  rewrite(node: Element): void {
    const target = lineage(node).find(isTarget);
    const fragile = fragilePart(target ?? node);
    if (fragile) {
      const unit = UNIT_NAMES.get(target?.name ?? '') ?? 'block';
      throw new Failure(
        'unsupported',
        `Nothing was changed: OneNote rewrites a ${unit} only as a whole, and this one holds ${fragile}, which would be lost.`,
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

  remove(holder: Element): void {
    const item = itemLedBy(holder);
    const list = item?.parent;
    // Sending the list without the item is sure to leave no empty bullet behind.
    this.rewrite(
      isNamed(list, LIST_ELEMENT) && isTarget(list) && !fragilePart(list) ? list : (item ?? holder),
    );
    this.#removed.add(holder);
    delete item?.attribs['data-tag'];
  }

  insert(anchor: Element, position: 'before' | 'after', nodes: ChildNode[]): void {
    const isInOutline =
      isNamed(anchor, /^(?:img|object)$/) && anchor.attribs.id && isNamed(anchor.parent, /^div$/);
    if (!isTarget(anchor) && !isInOutline) this.rewrite(anchor);
    const around = this.#inserted.get(anchor) ?? { before: [], after: [] };
    this.#inserted.set(anchor, { ...around, [position]: [...around[position], ...nodes] });
  }

  plan(): WritePlan {
    // Replacing an element ends the ids in it, so whatever changes inside travels with it.
    const travels = (node: Element) =>
      lineage(node).some((outer) => outer !== node && this.#rewritten.has(outer));
    const contentOf = (nodes: ChildNode[]) =>
      toXhtml(nodes.map((node) => (isNamed(node, /^li$/) ? asLoneItem(node) : node)));
    const commands: PatchCommand[] = [];
    for (const [anchor, around] of this.#inserted) {
      if (travels(anchor) || this.#rewritten.has(anchor)) continue;
      for (const position of ['before', 'after'] as const) {
        const content = contentOf(around[position]);
        if (content) commands.push({ target: anchor.attribs.id!, action: 'insert', position, content });
      }
    }
    for (const target of this.#rewritten) {
      if (travels(target)) continue;
      const content = contentOf(this.#changed(target)) || VANISHING_PARAGRAPH;
      commands.push({ target: target.attribs.id!, action: 'replace', content });
    }
    checkWriteSize(Buffer.byteLength(JSON.stringify(commands)));

    const planned = () =>
      this.#page.outlines.flatMap(({ source }) =>
        readBlocks(parseHtml(toXhtml(source.flatMap((node) => this.#changed(node)))).children),
      );
    return { commands, outcome: (html) => outcomeJudge(blocksOf(this.#page), planned())(html) };
  }

  /** A copy of `node` with every change made, in the form that Graph takes as input. */
  #changed(node: ChildNode): ChildNode[] {
    if (isText(node)) return withBreaks(withSpacesKept(node));
    if (!isTag(node) || objectIn(node)) return this.#withInserted(node, [node]);
    if (this.#removed.has(node)) return this.#withInserted(node, []);
    const children = node.children.flatMap((child) => this.#changed(child));
    const lostItsText =
      node.name === 'li' && node.children.some((child) => isTag(child) && this.#removed.has(child));
    return this.#withInserted(node, (lostItsText && orphans(node, children)) || asInput(node, children));
  }

  #withInserted(node: ChildNode, own: ChildNode[]): ChildNode[] {
    const around = isTag(node) ? this.#inserted.get(node) : undefined;
    return around ? [...around.before, ...own, ...around.after] : own;
  }
}

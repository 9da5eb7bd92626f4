import { isTag, isText, Text, type ChildNode, type Element } from 'domhandler';
import { append, findOne, removeElement } from 'domutils';
import { textStyleInside, PLAIN, type TextStyle } from '../text-style.ts';
import type { Paragraph } from '../model.ts';
import { element, lineage, moveInto } from './elements.ts';
import { fold, leafText, sourceOffset, type Match } from './find.ts';
import { textOf, wordsIn, type Word } from './words.ts';

/** Puts `nodes` in place of a stretch of a paragraph's source text. */
export interface Splice {
  start: number;
  end: number;
  nodes: ChildNode[];
  /** Styles and links that `find` spelled out. The new text has them only if it spells them out too. */
  named: TextStyle[];
}

const hasSameStyle = ({ style: one }: Word, { style: other }: Word) =>
  one.href === other.href && one.marks.join() === other.marks.join();

const isRepeat = (old: Word | undefined, fresh: Word | undefined) =>
  old && fresh && isText(fresh.leaf) && old.text === fresh.text && hasSameStyle(old, fresh);

/**
 * `old` is the match as the caller wrote it. Words that `nodes` repeat at either end are left alone, so they keep
 * even the colours and fonts that Markdown does not show.
 */
export function spliceFor({ paragraph, start, end }: Match, old: Word[], nodes: ChildNode[]): Splice {
  const fresh = wordsIn(nodes);
  const shorter = Math.min(old.length, fresh.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && isRepeat(old[head], fresh[head])) head++;
  while (head + tail < shorter && isRepeat(old.at(-1 - tail), fresh.at(-1 - tail))) tail++;
  // An addition in front takes over the first word, so as to take its style and not that of the text before.
  if (tail === old.length) tail--;

  const from = start + fold(textOf(old.slice(0, head))).length;
  const to = Math.max(from, end - fold(textOf(old.slice(old.length - tail))).length);
  const range = { start: sourceOffset(paragraph, from), end: sourceOffset(paragraph, to) };
  const added = fresh.slice(head, fresh.length - tail);
  const replaced = head + tail < old.length ? old.slice(head, old.length - tail) : [old[head - 1]!];
  const isUniform = [...replaced, ...added].every((word) => hasSameStyle(word, replaced[0]!));
  if (isUniform && added.every(({ leaf }) => isText(leaf)))
    return { ...range, nodes: added.length > 0 ? [new Text(textOf(added))] : [], named: [] };
  const kept = Map.groupBy(added, ({ leaf }) => leaf);
  return { ...range, nodes: narrowed(nodes, kept), named: replaced.map(({ style }) => style) };
}

/** A copy of `nodes` with only the words that are `kept` of each leaf. */
function narrowed(nodes: ChildNode[], kept: Map<ChildNode, Word[]>): ChildNode[] {
  return nodes.flatMap((node) => {
    const words = kept.get(node);
    if (words) return isText(node) ? new Text(textOf(words)) : node;
    const children = isTag(node) ? narrowed(node.children, kept) : [];
    return isTag(node) && children.length > 0 ? element(node.name, node.attribs, children) : [];
  });
}

/** Changes the paragraph's nodes in place. The splices must not overlap. */
export function applySplices(paragraph: Paragraph, splices: Splice[]): void {
  let offset = 0;
  const spans = paragraph.leaves.map((leaf) => ({
    leaf,
    start: offset,
    end: (offset += leafText(leaf).length),
  }));
  // From the right, so that the offsets of those still to come hold.
  for (const { start, end, nodes, named } of splices.toSorted((a, b) => b.start - a.start)) {
    const touched = spans.filter((span) =>
      start === end ? span.start < start && start <= span.end : span.end > start && span.start < end,
    );
    const [first, last] = [touched[0], touched.at(-1)];
    if (!first || !last) continue;

    const mark = new Text('');
    const tail = isText(last.leaf) ? last.leaf.data.slice(end - last.start) : '';
    const lastStyle = styleAt(last.leaf, paragraph.container);
    append(last.leaf, new Text(tail));
    append(first.leaf, mark);
    for (const span of touched) {
      if (isText(span.leaf)) span.leaf.data = span.leaf.data.slice(0, Math.max(0, start - span.start));
      else if (start < end) removeElement(span.leaf);
    }

    // New text takes the styles that the old had from end to end. A new link cannot stand inside the old one.
    const bringsLink = findOne(({ name }) => name === 'a', nodes) !== null;
    const toLeave = inlineLineage(mark, paragraph.container).findLast((outer) => {
      const { marks, href } = textStyleInside(outer, PLAIN);
      return (
        marks.some(
          (own) => !lastStyle.marks.includes(own) || named.some((style) => style.marks.includes(own)),
        ) ||
        (href !== null && (bringsLink || href !== lastStyle.href || named.some((style) => style.href)))
      );
    });
    let previous: ChildNode = toLeave ? splitAfter(mark, toLeave) : mark;
    for (const node of nodes) append(previous, (previous = node));
  }
}

function inlineLineage(node: ChildNode, container: Element): Element[] {
  const elements = lineage(node);
  return elements.slice(0, elements.indexOf(container));
}

const styleAt = (node: ChildNode, container: Element) =>
  inlineLineage(node, container).reduceRight((style, outer) => textStyleInside(outer, style), PLAIN);

/** Ends `outer` after `node`, moving the rest of it into a copy. */
function splitAfter(node: ChildNode, outer: Element): Element {
  let inner = node;
  for (const parent of lineage(node)) {
    const rest = element(parent.name, { ...parent.attribs });
    moveInto(rest, parent.children.slice(parent.children.indexOf(inner) + 1));
    append(parent, rest);
    if (parent === outer) break;
    inner = parent;
  }
  return outer;
}

import { isText, Text, type ChildNode, type Element } from 'domhandler';
import { append, appendChild, findOne, removeElement } from 'domutils';
import { lookInside, PLAIN } from '../look.ts';
import type { Paragraph } from '../model.ts';
import { lineage } from './changes.ts';
import { element } from './elements.ts';
import { fold, leafText, sourceOffset, type Match } from './find.ts';

/** Puts `nodes` in place of a stretch of a paragraph's source text. */
export interface Splice {
  start: number;
  end: number;
  nodes: ChildNode[];
}

const tokensOf = (text: string) => text.match(/[\p{L}\p{N}\p{M}]+|\s+|./gsu) ?? [];

/** Words that a plain replacement repeats at either end are left alone, so they keep their styles and links. */
export function spliceFor({ paragraph, start, end, found }: Match, nodes: ChildNode[]): Splice {
  const within = (from: number, to: number) => ({
    start: sourceOffset(paragraph, from),
    end: sourceOffset(paragraph, to),
  });
  if (!nodes.every(isText)) return { ...within(start, end), nodes };

  const old = tokensOf(found);
  const fresh = tokensOf(nodes.map((node) => node.data).join(''));
  const shorter = Math.min(old.length, fresh.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === fresh[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const lengthOf = (tokens: string[]) => fold(tokens.join('')).length;
  const from = start + lengthOf(old.slice(0, head));
  const to = end - lengthOf(old.slice(old.length - tail));
  const middle = new Text(fresh.slice(head, fresh.length - tail).join(''));
  // An addition in front takes over the first word, so as to take its style and not that of the text before.
  if (from === to && head === 0 && middle.data)
    return { ...within(start, start + lengthOf(old.slice(0, 1))), nodes: [new Text(middle.data + old[0])] };
  return { ...within(from, Math.max(from, to)), nodes: middle.data ? [middle] : [] };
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
  for (const { start, end, nodes } of splices.toSorted((a, b) => b.start - a.start)) {
    const touched = spans.filter((span) =>
      start === end ? span.start < start && start <= span.end : span.end > start && span.start < end,
    );
    const [first, last] = [touched[0], touched.at(-1)];
    if (!first || !last) continue;

    const mark = new Text('');
    const tail = isText(last.leaf) ? last.leaf.data.slice(end - last.start) : '';
    const lastLook = lookAt(last.leaf, paragraph.container);
    append(last.leaf, new Text(tail));
    append(first.leaf, mark);
    for (const span of touched) {
      if (isText(span.leaf)) span.leaf.data = span.leaf.data.slice(0, Math.max(0, start - span.start));
      else if (start < end) removeElement(span.leaf);
    }

    // New text takes the styles that the old had from end to end. A new link cannot stand inside the old one.
    const bringsLink = findOne(({ name }) => name === 'a', nodes) !== null;
    const toLeave = inlineLineage(mark, paragraph.container).findLast((outer) => {
      const { marks, href } = lookInside(outer, PLAIN);
      return (
        marks.some((own) => !lastLook.marks.includes(own)) ||
        (href !== null && (bringsLink || href !== lastLook.href))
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

const lookAt = (node: ChildNode, container: Element) =>
  inlineLineage(node, container).reduceRight((look, outer) => lookInside(outer, look), PLAIN);

/** Ends `outer` after `node`, moving the rest of it into a copy. */
function splitAfter(node: ChildNode, outer: Element): Element {
  let inner = node;
  for (const parent of lineage(node)) {
    const rest = element(parent.name, { ...parent.attribs });
    while (inner.next) appendChild(rest, inner.next);
    append(parent, rest);
    if (parent === outer) break;
    inner = parent;
  }
  return outer;
}

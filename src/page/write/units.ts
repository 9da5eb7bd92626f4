/** A page as a tree of the parts that an undo can take out or put back, and how two such trees correspond. */
import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { commonEntries } from '../diff.ts';
import { inlineMarkdown } from '../markdown-inline.ts';
import { paragraphsOf, type Inline, type PageModel, type Paragraph } from '../model.ts';
import { tagAttribute } from '../tags.ts';
import { textStyleInside, PLAIN } from '../text-style.ts';
import { marker } from '../text.ts';
import { lineage } from './elements.ts';
import { outlinesByPlace, storedTagName } from './outcome.ts';

/** Units with the same `key` read the same, in text, styles and tags. */
export type Unit =
  | { kind: 'paragraph'; key: string; paragraph: Paragraph }
  | {
      kind: 'outline' | 'list' | 'item' | 'table' | 'row' | 'cell';
      key: string;
      element: Element;
      children: Unit[];
    };

export type Container = Exclude<Unit, { kind: 'paragraph' }>;

const KINDS = new Map<string, Container['kind']>([
  ['ul', 'list'],
  ['ol', 'list'],
  ['li', 'item'],
  ['table', 'table'],
  ['tr', 'row'],
  ['td', 'cell'],
  ['th', 'cell'],
]);

/** Past this many comparisons, containers are paired by their order alone. */
const MOST_COMPARISONS = 10_000;

/** The page's outlines. A picture or file is told from others by its id only if that is among `knownIds`. */
export function unitsOf(page: PageModel, knownIds: ReadonlySet<string>): Unit[] {
  return outlinesByPlace(page).flatMap(({ source, blocks }) => {
    const byFirstLeaf = new Map(paragraphsOf(blocks).map((paragraph) => [paragraph.leaves[0], paragraph]));
    const unitsIn = (nodes: ChildNode[]): Unit[] =>
      nodes.flatMap((node): Unit | Unit[] => {
        const paragraph = byFirstLeaf.get(node);
        if (paragraph) return { kind: 'paragraph', key: keyOf(paragraph, knownIds), paragraph };
        if (!isTag(node)) return [];
        const kind = KINDS.get(node.name);
        return kind ? container(kind, node, unitsIn(node.children)) : unitsIn(node.children);
      });
    const element = source.findLast(isTag);
    return element ? container('outline', element, unitsIn(source)) : [];
  });
}

const container = (kind: Container['kind'], element: Element, children: Unit[]): Container => ({
  kind,
  key: `${kind}(${children.map(({ key }) => key).join('\n')})`,
  element,
  children,
});

function keyOf({ lines, level, quoted, tags }: Paragraph, knownIds: ReadonlySet<string>): string {
  const withoutAddress = (inline: Inline): Inline => {
    if (inline.kind !== 'picture' && inline.kind !== 'file') return inline;
    const id = inline.resource && knownIds.has(inline.resource.id) ? inline.resource.id : 'new';
    const text = marker(inline.kind === 'picture' ? { ...inline, alt: '' } : inline) + id;
    return { kind: 'text', text, marks: [], href: null };
  };
  const stored = tags.map((tag) => tagAttribute([{ ...tag, name: storedTagName(tag.name) }])).toSorted();
  const text = inlineMarkdown(lines.map((line) => line.map(withoutAddress)));
  return JSON.stringify([level, quoted, stored, text]).normalize();
}

export const paragraphUnits = (unit: Unit): Extract<Unit, { kind: 'paragraph' }>[] =>
  unit.kind === 'paragraph' ? [unit] : unit.children.flatMap(paragraphUnits);

/** The colours and sizes in `unit`, which its key leaves out because a plan cannot foresee them. */
export function coloursOf(unit: Unit): string {
  const texts = paragraphUnits(unit)
    .flatMap(({ paragraph }) => paragraph.leaves)
    .filter((leaf) => isText(leaf) && leaf.data.trim());
  const styles = texts.map((leaf) => {
    const { color, fontSize } = lineage(leaf).reduceRight(
      (style, outer) => textStyleInside(outer, style),
      PLAIN,
    );
    return `${color?.replace(/^(?:black|#000000)$/, '') ?? ''} ${fontSize}`;
  });
  return [...new Set(styles)].toSorted().join();
}

/** A stretch in which two rows of units differ, between the pairs that correspond. */
export interface Gap {
  ours: Unit[];
  theirs: Unit[];
}

/** Pairs equal units, and then the containers between them that have changed inside. Both keep their order. */
export function pairUnits(ours: Unit[], theirs: Unit[]): { pairs: Map<Unit, Unit>; gaps: Gap[] } {
  const keys = (units: Unit[]) => units.map(({ key }) => key);
  const equal = commonEntries(keys(ours), keys(theirs)).map(([at, theirAt]): Pair => [
    ours[at]!,
    theirs[theirAt]!,
  ]);
  const pairs = new Map(equal);
  for (const findPairs of [similarPairs, pairsInOrder])
    for (const gap of gapsBetween(ours, theirs, pairs)) for (const pair of findPairs(gap)) pairs.set(...pair);
  return { pairs, gaps: gapsBetween(ours, theirs, pairs) };
}

type Pair = [Unit, Unit];

/** One gap before each pair, and one at the end. Most are empty. */
function gapsBetween(ours: Unit[], theirs: Unit[], pairs: Map<Unit, Unit>): Gap[] {
  const gaps: Gap[] = [{ ours: [], theirs: [] }];
  for (const unit of ours) {
    if (pairs.has(unit)) gaps.push({ ours: [], theirs: [] });
    else gaps.at(-1)!.ours.push(unit);
  }
  const paired = new Set(pairs.values());
  let at = 0;
  for (const unit of theirs) {
    if (paired.has(unit)) at++;
    else gaps[at]!.theirs.push(unit);
  }
  return gaps;
}

/** How many paragraphs two containers of one kind have in common. */
export function overlap(one: Unit, other: Unit): number {
  if (one.kind === 'paragraph' || one.kind !== other.kind) return 0;
  const keys = new Set(paragraphUnits(one).map(({ key }) => key));
  return paragraphUnits(other).filter(({ key }) => keys.has(key)).length;
}

/** The most similar pair first, then the same on either side of it. */
function similarPairs({ ours, theirs }: Gap): Pair[] {
  if (ours.length * theirs.length > MOST_COMPARISONS) return [];
  let best = { shared: 0, at: 0, theirAt: 0 };
  for (const [at, unit] of ours.entries()) {
    for (const [theirAt, other] of theirs.entries()) {
      const shared = overlap(unit, other);
      if (shared > best.shared) best = { shared, at, theirAt };
    }
  }
  const { shared, at, theirAt } = best;
  if (shared === 0) return [];
  return [
    ...similarPairs({ ours: ours.slice(0, at), theirs: theirs.slice(0, theirAt) }),
    [ours[at]!, theirs[theirAt]!],
    ...similarPairs({ ours: ours.slice(at + 1), theirs: theirs.slice(theirAt + 1) }),
  ];
}

/** Containers that share nothing still correspond if each side has the same kinds in the same order. */
function pairsInOrder(gap: Gap): Pair[] {
  const [ours = [], theirs = []] = [gap.ours, gap.theirs].map((units) =>
    units.filter(({ kind }) => kind !== 'paragraph'),
  );
  const isAlike = ours.length === theirs.length && ours.every(({ kind }, at) => kind === theirs[at]!.kind);
  return isAlike ? ours.map((unit, at) => [unit, theirs[at]!]) : [];
}

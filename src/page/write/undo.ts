import type { ChildNode, Element } from 'domhandler';
import { Failure } from '../../core/failure.ts';
import { abbreviated } from '../../core/text-parts.ts';
import { isNamed } from '../html.ts';
import { toMarkdown } from '../markdown.ts';
import { blocksOf, paragraphsOf, type PageModel, type Paragraph, type Resource } from '../model.ts';
import { parsePage } from '../parse.ts';
import { Changes } from './changes.ts';
import { element, isBlank } from './elements.ts';
import { Media } from './media.ts';
import type { WritePlan } from './plan.ts';
import { paragraphAsInput, withMediaAsInput } from './resent.ts';
import {
  coloursOf,
  overlap,
  pairUnits,
  paragraphUnits,
  unitsOf,
  type Container,
  type Unit,
} from './units.ts';

/** An edit of ours, as the page before it and after it. */
export interface PastEdit {
  before: string;
  after: string;
  /** `after` was read from OneNote. Otherwise it is the plan, which lacks the ids and colours that OneNote adds. */
  isSeen: boolean;
}

export interface UndoPlan extends WritePlan {
  /** The pictures and files that it takes off the page. */
  dropped: Resource[];
}

const MOST_SHOWN = 1500;

const resourcesIn = (paragraphs: Paragraph[]): (Resource | null)[] =>
  paragraphs
    .flatMap(({ lines }) => lines.flat())
    .flatMap((inline) => ('resource' in inline ? [inline.resource] : []));
const resourceIds = (page: PageModel): (string | undefined)[] =>
  resourcesIn(paragraphsOf(blocksOf(page))).map((resource) => resource?.id);
const paragraphsIn = (units: Unit[]): Paragraph[] =>
  units.flatMap(paragraphUnits).map(({ paragraph }) => paragraph);

/** Plans taking `edit` back on the page as it is now, and touches nothing else. Refuses if its blocks have changed since. */
export function planUndo(edit: PastEdit, html: string, hasETag: boolean): UndoPlan {
  const [before, after, now] = [parsePage(edit.before), parsePage(edit.after), parsePage(html)];
  const knownIds = new Set([before, after].flatMap(resourceIds).filter((id) => id !== undefined));
  const unknownIn = (page: PageModel) => resourceIds(page).filter((id) => !knownIds.has(id ?? '')).length;
  const media = new Media();
  const changes = new Changes(now, media, hasETag);
  const undo = new Undo(changes, media, {
    comparesColours: edit.isSeen,
    knowsOwnPictures: unknownIn(now) <= unknownIn(after),
  });
  const pages = [before, after, now].map((page) => unitsOf(page, knownIds));
  undo.revertPage(pages[0]!, pages[1]!, pages[2]!);
  return { ...changes.plan(), dropped: undo.dropped };
}

interface Evidence {
  comparesColours: boolean;
  /** False if pictures of unknown ids have joined those that the edit added, so that ours cannot be told from them. */
  knowsOwnPictures: boolean;
}

/** A three-way merge, one level of the page at a time. */
class Undo {
  readonly dropped: Resource[] = [];
  readonly #changes: Changes;
  readonly #media: Media;
  readonly #evidence: Evidence;
  /** For each paragraph's key, how many more of it the page has now than before the edit. */
  readonly #surplus = new Map<string, number>();

  constructor(changes: Changes, media: Media, evidence: Evidence) {
    this.#changes = changes;
    this.#media = media;
    this.#evidence = evidence;
  }

  revertPage(before: Unit[], after: Unit[], now: Unit[]): void {
    for (const [units, step] of [
      [now, 1],
      [before, -1],
    ] as const)
      for (const { key } of units.flatMap(paragraphUnits))
        this.#surplus.set(key, (this.#surplus.get(key) ?? 0) + step);
    this.#revert(before, after, now, undefined);
  }

  /** The three are the children of one container, which is `parent` now. */
  #revert(before: Unit[], after: Unit[], now: Unit[], parent: Container | undefined): void {
    const past = pairUnits(after, before);
    const present = pairUnits(after, now);
    const unpaired = present.gaps.flatMap(({ theirs }) => theirs);
    const counterpartOf = (unit: Unit) => present.pairs.get(unit) ?? takeMoved(unit, unpaired);

    // The place in `now` at which the walk through `after` has arrived, and how many pairs lie behind it.
    let [position, pairsPassed] = [0, 0];
    const pass = (unit: Unit) => {
      const counterpart = present.pairs.get(unit);
      if (counterpart) [position, pairsPassed] = [now.indexOf(counterpart, position) + 1, pairsPassed + 1];
      // What stands in its place is taken to be the same block, edited.
      else if (present.gaps[pairsPassed]!.theirs.includes(now[position]!)) position++;
    };
    const unchanged = after.filter((unit) => past.pairs.has(unit));
    for (const [index, { ours: added, theirs: removed }] of past.gaps.entries()) {
      const typedHere = () => present.gaps[pairsPassed]!.theirs.filter((unit) => unpaired.includes(unit));
      const isBack = (unit: Unit) => typedHere().some(({ key }) => key === unit.key);
      const missing = removed.filter((unit) => !isBack(unit));
      let replaced: Unit | undefined;
      for (const unit of added) {
        const counterpart = counterpartOf(unit);
        if (counterpart) this.#takeOut(unit, counterpart);
        else if (!this.#isTakenBack(unit, removed, missing, typedHere()))
          throw changedSince([unit], typedHere());
        replaced ??= present.pairs.get(unit);
        pass(unit);
      }
      if (missing.length > 0)
        this.#putBack(missing, now, replaced ? now.indexOf(replaced) : position, parent, replaced);

      const next = unchanged[index];
      if (!next) break;
      const former = past.pairs.get(next)!;
      if (former.key !== next.key)
        this.#revertInside(former as Container, next as Container, counterpartOf(next), typedHere());
      pass(next);
    }
  }

  #revertInside(before: Container, after: Container, now: Unit | undefined, typedHere: Unit[]): void {
    if (now && now.kind !== 'paragraph') {
      if (blankLinesIn(before).length === 0 && blankLinesIn(after).length > 0)
        for (const line of blankLinesIn(now)) this.#changes.removeIfResent(line);
      return this.#revert(before.children, after.children, now.children, now);
    }
    if (!typedHere.some(({ key }) => key === before.key)) throw changedSince([after], typedHere);
  }

  /** Whether somebody has taken `added` back already, as opposed to changing, moving or deleting it. */
  #isTakenBack(added: Unit, removed: Unit[], missing: Unit[], typedHere: Unit[]): boolean {
    const isElsewhere = paragraphUnits(added).some(({ key }) => (this.#surplus.get(key) ?? 0) > 0);
    return !isElsewhere && (removed.length > 0 ? missing.length === 0 : typedHere.length === 0);
  }

  #takeOut(added: Unit, now: Unit): void {
    if (added.key !== now.key || added.kind === 'outline') {
      // Items and rows that were added to ours since can stay without it.
      if (
        added.kind === 'paragraph' ||
        now.kind === 'paragraph' ||
        !/^(?:outline|list|table)$/.test(now.kind)
      )
        throw changedSince([added], [now]);
      return this.#revert([], added.children, now.children, now);
    }
    const resources = resourcesIn(paragraphsIn([now]));
    const { comparesColours, knowsOwnPictures } = this.#evidence;
    if (comparesColours && coloursOf(added) !== coloursOf(now))
      throw changedSince([added], [now], 'Its colour or size differs.');
    if (resourcesIn(paragraphsIn([added])).includes(null) && !knowsOwnPictures)
      throw changedSince([added], [now], 'Other pictures or files were added, and cannot be told from it.');
    this.dropped.push(...resources.filter((resource) => resource !== null));
    this.#changes.discard(this.#elementOf(now));
  }

  /** Inserts `units` before `now[position]`, which is `replaced` if they take something's place. */
  #putBack(
    units: Unit[],
    now: Unit[],
    position: number,
    parent: Container | undefined,
    replaced: Unit | undefined,
  ): void {
    // No app can add an outline, so the content of one that is gone joins the first.
    const parts = parent ? units : units.flatMap((outline) => (outline as Container).children);
    const nodes = parts.flatMap((unit, index): ChildNode[] => [
      ...(index > 0 ? blankLinesBefore(unit) : []),
      ...(unit.kind === 'paragraph'
        ? paragraphAsInput(unit.paragraph, this.#media)
        : withMediaAsInput(unit.element, this.#media)),
    ]);
    const [previous, next] = (parent ? [now[position - 1], now[position]] : []).map(
      (unit) => unit && this.#elementOf(unit),
    );
    const [first] = nodes;
    // The number at which a list resumes had passed to the item that came first.
    if (isNamed(first, /^li$/) && first.attribs.value && first.attribs.value === next?.attribs.value) {
      this.#changes.rewrite(next);
      delete next.attribs.value;
    }
    const fitsBefore =
      replaced ||
      !previous ||
      (!this.#changes.takesNeighbours(previous) && next && this.#changes.takesNeighbours(next));
    if (next && fitsBefore) this.#changes.insert(next, 'before', nodes);
    else if (previous && (parent?.kind !== 'outline' || next || this.#changes.takesNeighbours(previous)))
      this.#changes.insert(previous, 'after', nodes);
    else this.#changes.append(parent?.element, nodes);
  }

  #elementOf(unit: Unit): Element {
    return unit.kind === 'paragraph' ? this.#changes.holderOf(unit.paragraph) : unit.element;
  }
}

function blankLinesIn({ element: { children: nodes }, children }: Container): Element[] {
  const softBreaks = new Set(
    children.flatMap((unit) => (unit.kind === 'paragraph' ? unit.paragraph.leaves : [])),
  );
  return nodes.filter((node) => isNamed(node, /^br$/)).filter((node) => !softBreaks.has(node));
}

function blankLinesBefore(unit: Unit): Element[] {
  const lines: Element[] = [];
  const own = unit.kind === 'paragraph' ? unit.paragraph.container : unit.element;
  for (let node = own.prev; node && (isBlank(node) || isNamed(node, /^br$/)); node = node.prev)
    if (!isBlank(node)) lines.push(element('br'));
  return lines;
}

/** Removes from `candidates` the one that is `unit` in another place. */
function takeMoved(unit: Unit, candidates: Unit[]): Unit | undefined {
  const equal = candidates.filter(({ key }) => key === unit.key);
  const [only, another] = equal.length > 0 ? equal : candidates.filter((other) => overlap(unit, other) > 0);
  return only && !another ? candidates.splice(candidates.indexOf(only), 1)[0] : undefined;
}

function changedSince(written: Unit[], found: Unit[], how?: string): Failure {
  const show = (units: Unit[]) => {
    const text = toMarkdown(paragraphsIn(units));
    return `"${abbreviated(text, MOST_SHOWN)}"`;
  };
  const present =
    paragraphsIn(found).length > 0 ? `Now it is ${show(found)}.` : 'Now it is no longer in that place.';
  return new Failure(
    'conflict',
    `Nothing was undone: a block has changed since. The change left ${show(written)}. ${present}${how ? ` ${how}` : ''}`,
    'Undo the later change first, or make the correction with edit_page. list_changes shows the former text.',
  );
}

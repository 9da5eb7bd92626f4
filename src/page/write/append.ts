import type { Box } from '../../core/box.ts';
import { Failure } from '../../core/failure.ts';
import { readBlocks } from '../blocks.ts';
import { isNamed, parseHtml } from '../html.ts';
import { BLANK_LINE_HEIGHT, estimateHeight, LOOSE, placed, TIGHT, type PlacedOutline } from '../layout.ts';
import { paragraphsOf, type Block, type Outline, type Resource } from '../model.ts';
import { DEFAULT_PLACE, parsePage } from '../parse.ts';
import { typedLines } from '../text.ts';
import { checkWriteSize, readBody, type Body } from './body.ts';
import { Changes } from './changes.ts';
import { element, toXhtml } from './elements.ts';
import { excerpt } from './find.ts';
import { Media } from './media.ts';
import type { WritePlan } from './plan.ts';

export interface AppendPlan extends WritePlan {
  /** A sentence on where the text goes. */
  placement: string;
}

/** Pixels kept clear below handwriting. */
const CLEARANCE = 16;
/** Handwriting this close below the new text is in its way too: the text belongs after it, not squeezed in above. */
const NEARBY = 160;
/** Outlines whose left edges are this close belong to one column. */
const COLUMN_SLACK = 48;

/**
 * Checks and converts `body`, which needs no request. The result plans the append from the page's HTML (with ids)
 * and the boxes of its ink strokes, in page pixels.
 */
export async function prepareAppend(
  body: Body,
  shown: Resource[] = [],
): Promise<(html: string, ink: Box[]) => AppendPlan> {
  const media = new Media(shown);
  const nodes = await readBody(body, media);
  const content = toXhtml(nodes);
  checkWriteSize(Buffer.byteLength(JSON.stringify(content)));
  const added = readBlocks(parseHtml(content).children);
  if (paragraphsOf(added).length === 0) {
    throw new Failure(
      'bad_input',
      'There is nothing to append: the body shows no text or picture.',
      'Pass some content.',
    );
  }

  return (html, ink) => {
    const page = parsePage(html);
    const boxes = placed(page.outlines);
    const isText = ({ outline }: PlacedOutline) => isNamed(outline.source[0], /^div$/);
    // `body` reaches only the first outline of the source, so any other needs its id.
    const texts = boxes.filter(
      (box) => isText(box) && (box.outline.id || !isNamed(previousOutline(box.outline), /^div$/)),
    );
    const outline = endOfMainText(texts)?.outline ?? page.outlines.find(({ place }) => !place);

    const floating = boxes.filter((box) => !isText(box));
    const { lines, below } = padding(outline, added, ink, floating);
    const changes = new Changes(page, media);
    const blankLines = Array.from({ length: lines }, () => element('br'));
    changes.append(
      outline?.source.findLast((node) => isNamed(node, /^div$/)),
      [...blankLines, ...nodes],
    );
    return { ...changes.plan(), placement: describe(outline, texts.length, below) };
  };
}

function previousOutline({ source: [first] }: Outline) {
  let node = first?.prev;
  while (node && !isNamed(node, /^div$/)) node = node.prev;
  return node;
}

const typedText = (blocks: Block[]) => paragraphsOf(blocks).flatMap(typedLines).filter(Boolean);

/** The main text is the outline with the most words. It goes on in any that lie below it in the same column. */
function endOfMainText(outlines: PlacedOutline[]): PlacedOutline | undefined {
  const measured = outlines.map((box) => ({ box, length: typedText(box.outline.blocks).join('').length }));
  let end = measured.toSorted((a, b) => b.length - a.length)[0]?.box;
  for (const { box } of measured.toSorted((a, b) => a.box.top - b.box.top)) {
    if (!end || box.top <= end.top || paragraphsOf(box.outline.blocks).length === 0) continue;
    const overlap = Math.min(box.right, end.right) - Math.max(box.left, end.left);
    const isUnderneath = box.top >= end.bottom && overlap > (end.right - end.left) / 2;
    if (isUnderneath || Math.abs(box.left - end.left) <= COLUMN_SLACK) end = box;
  }
  return end;
}

/**
 * Ink and floating pictures stay put while an outline grows, and only blank lines make room. The outline's end is
 * known only within a range, so padding counts from its earliest end, and what is in the way from its latest.
 * Blank lines count towards both, which is why a second append finds the way clear.
 */
function padding(outline: Outline | undefined, added: Block[], ink: Box[], floating: Box[]) {
  const { left, top, width } = outline?.place ?? DEFAULT_PLACE;
  const earliest = top + estimateHeight(outline?.blocks ?? [], width, TIGHT);
  const latest = top + estimateHeight(outline?.blocks ?? [], width, LOOSE);
  const reach = latest - earliest + estimateHeight(added, width, LOOSE) + NEARBY;

  // Text that already lies on a picture is meant to.
  const hasText = paragraphsOf(outline?.blocks ?? []).length > 0;
  const obstacles = [
    ...ink.map((box) => ({ box, what: 'handwriting' })),
    ...floating.filter((box) => !hasText || box.top > top).map((box) => ({ box, what: 'picture or file' })),
  ].filter(({ box }) => box.right >= left && box.left <= left + width);

  let start = earliest;
  let below: string | undefined;
  for (const { box, what } of obstacles.toSorted((a, b) => a.box.top - b.box.top)) {
    if (box.top > start + reach) break;
    if (box.bottom <= earliest) continue;
    start = Math.max(start, box.bottom + CLEARANCE);
    below = what;
  }
  return { lines: Math.ceil((start - earliest) / BLANK_LINE_HEIGHT), below };
}

function describe(outline: Outline | undefined, outlines: number, below: string | undefined): string {
  const last = typedText(outline?.blocks ?? []).at(-1);
  const where = last
    ? `at the end of the page's ${outlines > 1 ? 'main ' : ''}text, after "${excerpt(last.trim(), last.length)}"`
    : "as the page's first typed text";
  return `Added ${where}${below ? `, with blank lines to put it below the ${below} there` : ''}.`;
}

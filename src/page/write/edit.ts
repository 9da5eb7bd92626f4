import { Text, type ChildNode, type Element } from 'domhandler';
import type { MarkdownIt } from 'markdown-it';
import { Failure } from '../../core/failure.ts';
import { readBlocks } from '../blocks.ts';
import { parseHtml } from '../html.ts';
import { toMarkdown } from '../markdown.ts';
import { blocksOf, paragraphsOf, type Paragraph } from '../model.ts';
import { SOFT_BREAK } from '../paragraph.ts';
import { parsePage } from '../parse.ts';
import { typedLines } from '../text.ts';
import { checkWriteSize } from './body.ts';
import { Changes, itemLedBy } from './changes.ts';
import { chooseMatch, endsBlock, findAll, fold, oncePerBlock, startsBlock, type Match } from './find.ts';
import { blocksFrom, inlinesFrom, insertMarkdown, type Editor } from './insert.ts';
import { loadMarkdown } from './markdown-input.ts';
import { Media } from './media.ts';
import type { WritePlan } from './outcome.ts';
import { applySplices, spliceFor, type Splice } from './splice.ts';

export interface Edit {
  action: 'replace' | 'insert_before' | 'insert_after' | 'remove';
  /** Text in one block of the page as it is now, whatever the other edits do. */
  find: string;
  markdown?: string;
  /** Chooses among several matches, from 1 in reading order. */
  occurrence?: number;
}

export interface EditPlan extends WritePlan {
  /** For each edit, its block as Markdown. `after` includes what was inserted, and is empty for a removed block. */
  blocks: { action: Edit['action']; before: string; after: string }[];
  notes: string[];
}

/** Checks `edits`, which needs no request. The result plans them from the page's HTML, freshly read with ids. */
export async function prepareEdits(edits: Edit[]): Promise<(html: string) => EditPlan> {
  checkWriteSize(Buffer.byteLength(JSON.stringify(edits)));
  const markdown = await loadMarkdown();
  const media = new Media();
  for (const [index, edit] of edits.entries()) {
    const refuse = (what: string, next: string) =>
      new Failure('bad_input', `Edit ${index + 1} ${what}`, next);
    if (!fold(edit.find).trim()) throw refuse('has no text in find.', 'Give words that occur in one block.');
    if (edit.action === 'remove') {
      if (edit.markdown)
        throw refuse('removes a whole block, but has markdown.', 'Leave it out, or use replace.');
    } else if (edit.markdown === undefined) {
      throw refuse(
        'has no markdown.',
        'Pass the new text; for replace, an empty string deletes the words found.',
      );
    } else if (edit.action !== 'replace' && blocksFrom(edit.markdown, { markdown, media }).length === 0) {
      throw refuse('has nothing to insert.', 'Pass the new text as markdown.');
    }
  }
  return (html) => planEdits(html, edits, markdown);
}

/** What becomes of one block. */
interface Fate {
  holder: Element;
  splices: Splice[];
  removed: boolean;
  inserted: { before: string[]; after: string[] };
}

function planEdits(html: string, edits: Edit[], markdown: MarkdownIt): EditPlan {
  const page = parsePage(html);
  const among = paragraphsOf(blocksOf(page));
  const editor = { changes: new Changes(page), markdown, media: new Media() };
  const fates = new Map<Paragraph, Fate>();

  const targets = edits.map((edit, index) => {
    const subject = edits.length > 1 ? `The text to find in edit ${index + 1}` : 'The text to find';
    const all = findAll(among, spellingsOf(edit.find, markdown));
    const matches = edit.action === 'replace' ? all : oncePerBlock(all);
    const match = chooseMatch(matches, { wanted: edit.find, subject, occurrence: edit.occurrence, among });
    const { paragraph } = match;
    const fate = fates.get(paragraph) ?? {
      holder: editor.changes.holderOf(paragraph),
      splices: [],
      removed: false,
      inserted: { before: [], after: [] },
    };
    fates.set(paragraph, fate);
    if (!decide(edit, match, fate, editor)) {
      throw new Failure(
        'bad_input',
        `Edit ${index + 1} changes text that an earlier edit changes too, so nothing was changed.`,
        'Merge the two.',
      );
    }
    return paragraph;
  });

  for (const { holder, splices, removed, inserted } of fates.values()) {
    if (splices.length > 0) editor.changes.rewrite(holder);
    for (const position of ['before', 'after'] as const) {
      for (const source of inserted[position]) insertMarkdown(holder, position, source, editor);
    }
    if (removed) editor.changes.remove(holder);
  }
  // Only now, so that a new picture is not taken for one that cannot be resent.
  for (const [paragraph, { splices }] of fates) applySplices(paragraph, splices);

  return {
    ...editor.changes.plan(),
    blocks: targets.map((paragraph, index) => ({
      action: edits[index]!.action,
      before: toMarkdown([paragraph]),
      after: describe(paragraph, fates.get(paragraph)!),
    })),
    notes: [...editor.media.notes],
  };
}

/** `find` is often copied from the page's Markdown, with its markup and escapes. */
export function spellingsOf(find: string, markdown: MarkdownIt): string[] {
  const unmarked = paragraphsOf(readBlocks(parseHtml(markdown.render(find)).children))
    .flatMap(typedLines)
    .join(' ');
  return [find, find.trim(), unmarked.replace(/ \[tag: [^\]]*\]$/, '')];
}

/** Records the edit in the block's fate. False if it collides with one that is there. */
function decide(edit: Edit, match: Match, fate: Fate, editor: Editor): boolean {
  const source = edit.markdown ?? '';
  if (edit.action === 'insert_before' || edit.action === 'insert_after') {
    fate.inserted[edit.action === 'insert_before' ? 'before' : 'after'].push(source);
    return true;
  }
  const { nodes, following } =
    edit.action === 'remove' ? {} : replacement(source, match, fate.holder, editor);
  if (following) fate.inserted.after.unshift(following);
  if (fate.removed) return !nodes;
  if (!nodes) {
    fate.removed = true;
    return fate.splices.length === 0;
  }
  const splice = spliceFor(match, nodes);
  if (splice.start === splice.end && splice.nodes.length === 0) return true;
  const overlaps = fate.splices.some(
    ({ start, end }) => (start < splice.end && splice.start < end) || start === splice.start,
  );
  fate.splices.push(splice);
  return !overlaps;
}

const BLOCK_MARKER = /^(?:#{1,6} |> |(?:[-*+]|\d+[.)]) (?:\[[ xX]\] )?|\[[ xX]\] |```|\|(?=.*\n))/;
const markerKind = (text: string) =>
  BLOCK_MARKER.exec(text)?.[0]
    .replace(/^(?:[-*+]|\d+[.)]) /, '- ')
    .replace(/^\[/, '- [')
    .toLowerCase();

/** `nodes` take the place of the match, and without them the block goes. `following` is Markdown for after the block. */
function replacement(
  given: string,
  match: Match,
  holder: Element,
  editor: Editor,
): { nodes?: ChildNode[]; following?: string } {
  const { paragraph } = match;
  const isWhole = startsBlock(match) && endsBlock(match);
  if (isWhole && !given.trim()) return {};
  const literally = (code: string) => ({ nodes: [new Text(code.replace(/\r?\n/g, SOFT_BREAK))] });
  if (paragraph.role === 'code') return literally(given.replace(/^```.*\n([^]*)\n```\s*$/, '$1'));
  if (isInCodeSpan(match) && !given.includes('`')) return literally(given);

  let source = given;
  const item = itemLedBy(holder);
  const marker = startsBlock(match) && !BLOCK_MARKER.test(match.text.trim()) ? markerKind(source) : undefined;
  if (marker && marker === (markerKind(toMarkdown([paragraph])) ?? (item && '- '))) {
    source = source.replace(BLOCK_MARKER, '');
  } else if (marker && isWhole && !/^\d.*$/.test(source)) {
    if (!item && paragraph.tags.length === 0) return { following: source };
    throw new Failure(
      'bad_input',
      'Nothing was changed: the replacement would turn a list item or a tagged paragraph into another kind of block.',
      'Give only its new words. To tick it use set_todo; to change its kind, insert the new block and remove this one.',
    );
  }

  const nextBlock = endsBlock(match)
    ? /\n\s*\n|\n(?= *(?:#{1,6} |> |[-*+] |\d+[.)] |```))/.exec(source)
    : null;
  const words = source.slice(0, nextBlock?.index).replace(/\r?\n$|\r$/, '');
  const following = nextBlock ? source.slice(nextBlock.index).trim() : undefined;
  return { nodes: inlinesFrom(words, editor), following };
}

function isInCodeSpan({ paragraph, found }: Match): boolean {
  return paragraph.lines
    .flat()
    .some((run) => run.kind === 'text' && run.marks.includes('code') && fold(run.text).includes(fold(found)));
}

function describe(paragraph: Paragraph, { holder, splices, removed, inserted }: Fate): string {
  const [changed] = splices.length > 0 ? paragraphsOf(readBlocks([holder])) : [paragraph];
  const own =
    changed && !removed ? [toMarkdown([{ ...changed, role: paragraph.role, tags: paragraph.tags }])] : [];
  return [...inserted.before, ...own, ...inserted.after].map((text) => text.trim()).join('\n\n');
}

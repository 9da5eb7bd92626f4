import type { MarkdownIt } from 'markdown-it';
import { Failure } from '../../core/failure.ts';
import {
  blocksOf,
  paragraphsOf,
  type Block,
  type PageModel,
  type Paragraph,
  type Resource,
} from '../model.ts';
import { parsePage } from '../parse.ts';
import { blocksFrom, checkWriteSize } from './body.ts';
import { Changes, type Editor } from './changes.ts';
import { BlockEdits } from './block-edits.ts';
import { chooseMatch, findAll, findPictures, fold, oncePerBlock, type Match } from './find.ts';
import { lettersBefore, withNumbers } from './lettered-lists.ts';
import { loadMarkdown } from './markdown-input.ts';
import { Media } from './media.ts';
import type { WritePlan } from './plan.ts';
import { findRows, type RowMatch } from './rows.ts';
import { spellingsOf } from './words.ts';

export interface Edit {
  action: 'replace' | 'insert_before' | 'insert_after' | 'remove';
  /** Text in one block of the page as it is now, or a whole table row, whatever the other edits do. */
  find: string;
  markdown?: string;
  /** Chooses among several matches, from 1 in reading order. */
  occurrence?: number;
}

export interface EditPlan extends WritePlan {
  /** For each edit, its block as Markdown. `after` includes what was inserted, and is empty for a removed block. */
  blocks: { action: Edit['action']; before: string; after: string }[];
  /** For each edit that gives an `occurrence`, how many matches it chose from. */
  matchCounts: number[];
}

/** Checks `edits`, which needs no request. The result plans them from the page's HTML, freshly read with ids. */
export async function prepareEdits(
  edits: Edit[],
  shown: Resource[] = [],
): Promise<(html: string, hasETag?: boolean) => EditPlan> {
  checkWriteSize(Buffer.byteLength(JSON.stringify(edits)));
  const markdown = await loadMarkdown();
  const media = new Media(shown);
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
  return (html, hasETag = false) => {
    const page = parsePage(html);
    const ownMedia = new Media(shown);
    return planEdits(page, edits, {
      changes: new Changes(page, ownMedia, hasETag),
      markdown,
      media: ownMedia,
    });
  };
}

function planEdits(page: PageModel, edits: Edit[], editor: Editor): EditPlan {
  const among = paragraphsOf(blocksOf(page));
  const blockEdits = new BlockEdits(editor);

  const targets = edits.map((edit, index) => {
    const { action, occurrence } = edit;
    const subject = edits.length > 1 ? `The text to find in edit ${index + 1}` : 'The text to find';
    const { find, matches } = matchesOf(edit, blocksOf(page), editor.markdown);
    const match = chooseMatch(matches, { wanted: edit.find, subject, occurrence, among });
    if (!blockEdits.add({ ...edit, find }, match)) {
      throw new Failure(
        'bad_input',
        `Edit ${index + 1} changes text that an earlier edit changes too, so nothing was changed.`,
        'Merge the two.',
      );
    }
    return { action, match, matchCount: occurrence === undefined ? [] : matches.length };
  });

  blockEdits.apply();
  return {
    ...editor.changes.plan(),
    blocks: targets.map(({ action, match }) => ({ action, ...blockEdits.describe(match) })),
    matchCounts: targets.flatMap(({ matchCount }) => matchCount),
  };
}

/** Where an edit could apply, and the form of its `find` that led there. */
function matchesOf(
  edit: Edit,
  blocks: Block[],
  markdown: MarkdownIt,
): { find: string; matches: (Match | RowMatch)[] } {
  const { action, find } = edit;
  const among = paragraphsOf(blocks);
  const inText = findAll(among, spellingsOf(find, markdown));
  const matches = [
    ...(action === 'replace' ? inText : oncePerBlock(inText)),
    ...(inText.length === 0 ? findPictures(among, find) : []),
    ...findRows(among, find, markdown),
  ];
  const letters = lettersBefore(find);
  if (matches.length > 0 || !letters) return { find, matches };

  // It may have been copied with its item's letter.
  const lettered = paragraphsLedBy(`${letters}. `, blocks);
  return matchesOf({ ...edit, find: withNumbers(find.replace(/^[ >]*/, '')) }, lettered, markdown);
}

function paragraphsLedBy(marker: string, blocks: Block[]): Paragraph[] {
  return blocks.flatMap((block) => {
    if (block.kind === 'table')
      return block.rows.flat().flatMap((cell) => paragraphsLedBy(marker, cell.blocks));
    if (block.kind !== 'list') return [];
    return block.items.flatMap((item) => [
      ...(item.marker === marker ? paragraphsOf(item.blocks.slice(0, 1)) : []),
      ...paragraphsLedBy(marker, item.blocks),
    ]);
  });
}

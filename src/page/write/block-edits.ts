import type { Element } from 'domhandler';
import { Failure } from '../../core/failure.ts';
import { readBlocks } from '../blocks.ts';
import { toMarkdown } from '../markdown.ts';
import { paragraphsOf, type Paragraph, type Tag } from '../model.ts';
import type { Editor } from './changes.ts';
import type { Edit } from './edit.ts';
import { lineage } from './elements.ts';
import { findAll, type Match } from './find.ts';
import { insertMarkdown, type Position } from './insert.ts';
import { replacementOf } from './replacement.ts';
import { cellFrom, rowLines, sourcesIn, type RowMatch } from './rows.ts';
import { applySplices, type Splice } from './splice.ts';
import { partsCell, TASK_BOX } from './tags-input.ts';
import { spellingsOf } from './words.ts';

/** What becomes of one paragraph, cell or row. */
interface BlockEdit {
  splices: Splice[];
  removed: boolean;
  /** As Markdown. */
  inserted: Record<Position, string[]>;
  paragraph?: Paragraph;
  /** The paragraph's new tags. */
  tags?: Tag[];
  /** Of a row that is replaced: its new line of Markdown. */
  line?: string;
}

/** Collects the edits of one call, which all see the page as it was, and hands them to the editor's `changes`. */
export class BlockEdits {
  readonly #editor: Editor;
  readonly #edits = new Map<Element, BlockEdit>();

  constructor(editor: Editor) {
    this.#editor = editor;
  }

  /** False if the edit collides with an earlier one. */
  add({ action, find, markdown: given = '' }: Edit, match: Match | RowMatch): boolean {
    const holder = this.#holderOf(match);
    const edit = this.#editOf(holder);
    if (action === 'insert_before' || action === 'insert_after') {
      edit.inserted[action === 'insert_before' ? 'before' : 'after'].push(given);
    } else if (action === 'remove' || ('row' in match && !given.trim())) {
      edit.removed = true;
    } else {
      const fits = 'row' in match ? this.#replaceRow(match, given) : this.#replace(match, find, given);
      if (!fits) return false;
    }
    return ![...this.#edits].some(([changed, other]) => this.#isLost(changed, other));
  }

  apply(): void {
    const { changes } = this.#editor;
    for (const [holder, { splices, removed, inserted, paragraph, tags }] of this.#edits) {
      if (splices.length > 0) changes.rewrite(holder);
      if (tags) changes.retag(paragraph!, tags);
      for (const position of ['before', 'after'] as const) {
        for (const source of inserted[position]) insertMarkdown(holder, position, source, this.#editor);
      }
      if (removed) changes.remove(holder);
    }
    // Only now, so that a new picture is not taken for one that cannot be resent.
    for (const { paragraph, splices } of this.#edits.values())
      if (paragraph) applySplices(paragraph, splices);
  }

  /** The block of `match` as Markdown. Call it after `apply`. */
  describe(match: Match | RowMatch): Record<Position, string> {
    const { paragraph } = match;
    const holder = this.#holderOf(match);
    const { splices, removed, inserted, line, tags: newTags } = this.#editOf(holder);
    const before = 'row' in match ? match.text : toMarkdown([paragraph]);
    const [role, tags] = [paragraph.role, newTags ?? paragraph.tags];
    const spliced = () => paragraphsOf(readBlocks([holder])).map((read) => ({ ...read, role, tags }));
    const changed = () => (splices.length > 0 || newTags ? toMarkdown(spliced()) : (line ?? before));
    const after = [...inserted.before, removed ? '' : changed(), ...inserted.after]
      .map((text) => text.trim())
      .filter(Boolean);
    return { before, after: after.join('row' in match ? '\n' : '\n\n') };
  }

  #holderOf(match: Match | RowMatch): Element {
    return 'row' in match ? match.row : this.#editor.changes.holderOf(match.paragraph);
  }

  #editOf(holder: Element): BlockEdit {
    const edit = this.#edits.get(holder) ?? {
      splices: [],
      removed: false,
      inserted: { before: [], after: [] },
    };
    this.#edits.set(holder, edit);
    return edit;
  }

  /** Whether a change to `holder` would go with something that is removed. */
  #isLost(holder: Element, { splices, inserted, line, tags }: BlockEdit): boolean {
    const [itself, ...around] = lineage(holder).map((outer) => this.#edits.get(outer)?.removed);
    const isChanged = splices.length > 0 || line !== undefined || tags !== undefined;
    if (itself && isChanged) return true;
    return around.includes(true) && (isChanged || inserted.before.length + inserted.after.length > 0);
  }

  #replace(match: Match, find: string, given: string): boolean {
    const holder = this.#holderOf(match);
    const edit = this.#editOf(holder);
    const { splice, following, tags } = replacementOf({ find, given }, match, holder, this.#editor);
    if (following) edit.inserted.after.unshift(following);
    edit.removed ||= !splice;
    edit.paragraph = match.paragraph;
    edit.tags = tags ?? edit.tags;
    if (!splice || (splice.start === splice.end && splice.nodes.length === 0)) return true;
    const overlaps = edit.splices.some(
      ({ start, end }) => (start < splice.end && splice.start < end) || start === splice.start,
    );
    edit.splices.push(splice);
    return !overlaps;
  }

  /** Cells that read the same are left alone, and a cell of one paragraph keeps that paragraph's styles. */
  #replaceRow({ row, cells, found }: RowMatch, given: string): boolean {
    const [line = '', ...more] = rowLines(given) ?? [];
    const sources = sourcesIn(line);
    if (!line || sources.length !== cells.length) {
      throw new Failure(
        'bad_input',
        'Nothing was changed: a table row can be replaced only by a row with as many cells.',
        `Write it as | a | b |, with ${cells.length} in all.`,
      );
    }
    const edit = this.#editOf(row);
    if (edit.line !== undefined) return false;
    edit.line = line;
    edit.inserted.after.unshift(...more);

    return sourcesIn(found).every((find, index) => {
      const { cell, paragraphs } = cells[index]!;
      const source = sources[index]!;
      if (source === find) return true;
      const keepsBox = TASK_BOX.exec(source)?.[0] === TASK_BOX.exec(find)?.[0];
      const [match] = findAll(paragraphs, spellingsOf(find, this.#editor.markdown));
      // In a cell, a dash or a hash at the start is only text.
      const text = source.replace(/^(?=[-*+>] |#+ )/, '\\');
      if (match && paragraphs.length === 1 && keepsBox && !partsCell(source))
        return this.#replace(match, find, text);
      const { id: _id, 'data-tag': _tags, ...attributes } = cell.attribs;
      this.#editor.changes.insert(cell, 'after', [cellFrom(source, attributes, this.#editor)]);
      this.#editOf(cell).removed = true;
      return true;
    });
  }
}

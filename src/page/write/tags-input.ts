/** Markdown rules for what a read shows in square brackets: check boxes, tags, and what is not text. */
import type { StateCore, StateInline } from 'markdown-it';
import { Failure } from '../../core/failure.ts';
import { escapeLineStart } from '../markdown-escape.ts';
import type { Tag } from '../model.ts';
import { CELL_ITEM } from '../list-markers.ts';
import { isCheckBox, tagAttribute } from '../tags.ts';
import type { MarkdownEnv } from './markdown-input.ts';

/** Graph takes no others. */
const KNOWN_TAGS = `to-do to-do-priority-1 to-do-priority-2 discuss-with-person-a discuss-with-person-b
  discuss-with-manager schedule-meeting call-back client-request important question definition highlight contact
  address phone-number web-site-to-visit idea password critical project-a project-b remember-for-later movie-to-see
  book-to-read music-to-listen-to source-for-article remember-for-blog send-in-email`.split(/\s+/);

export const TASK_BOX = /^\[([ xX])\]\s+/;
export const TRAILING_LABEL = / ?(?<!\\)\[tag:([^[\]\n]*)\]$/i;
const LABEL = /\[tag:([^[\]\n]*)\]/iy;
const PLACEHOLDER =
  /\[(?:handwriting|content that OneNote could not export|(?:image|attachment|embedded content)(?:: [^[\]\n]*)?)\]/y;

/** The tags that a label lists, such as `important, call-back done`. */
export function tagsNamed(list: string): Tag[] {
  return list.split(',').map((written) => {
    const words = written.trim().toLowerCase();
    const name = words.replace(/ done$/, '').replace(/[\s_]+/g, '-');
    return { name, done: isCheckBox(name) ? words.endsWith(' done') : null };
  });
}

/** An inline rule for after links. It leaves the tags on the token for `tagBlocks`. */
export function tagLabels(state: StateInline, silent: boolean): boolean {
  if (silent) return false;
  const isWritten = (state.env as MarkdownEnv).notes !== undefined;
  LABEL.lastIndex = PLACEHOLDER.lastIndex = state.pos;
  const placeholder = isWritten && PLACEHOLDER.exec(state.src)?.[0];
  if (placeholder) {
    throw new Failure(
      'bad_input',
      `Nothing was written: ${placeholder} is how a read shows something that is not text, and it cannot be written.`,
      'Leave it out, or put a backslash before it to write those words. move_page copies a page with all that is on it.',
    );
  }
  const [label, list = ''] = LABEL.exec(state.src) ?? [];
  if (!label) return false;
  const tags = tagsNamed(list);
  const unknown = tags.find(({ name }) => !KNOWN_TAGS.includes(name));
  if (unknown && isWritten) {
    throw new Failure(
      'bad_input',
      `Nothing was written: OneNote takes no tag called "${unknown.name}" from an app.`,
      `Use one of ${KNOWN_TAGS.join(', ')}; or write \\[tag: to keep it as text.`,
    );
  }
  state.pending = state.pending.trimEnd();
  state.push('html_inline', '', 0).meta = { tags };
  state.pos += label.length;
  return true;
}

/** Before the inline rules. A check box can start a list item, whose text is in a paragraph, or a heading or cell. */
export function checkBoxes({ tokens }: StateCore): void {
  for (const [index, { type }] of tokens.entries()) {
    if (!/^(?:list_item|heading|th|td)_open$/.test(type)) continue;
    const text = tokens[index + (type === 'list_item_open' ? 2 : 1)];
    const box = text?.type === 'inline' && TASK_BOX.exec(text.content);
    if (!box) continue;
    text.meta = { isTicked: box[1] !== ' ' };
    text.content = text.content.slice(box[0].length);
  }
}

/** After the inline rules: starts each block with a `span` that carries its box and its labels as tags. */
export function tagBlocks(state: StateCore): void {
  for (const { children, meta, content } of state.tokens) {
    const isTicked = meta?.isTicked as boolean | undefined;
    const tags = (children ?? []).flatMap((child) => (child.meta?.tags as Tag[] | undefined) ?? []);
    if (tags.length > 0 && !content.replace(TRAILING_LABEL, '') && (state.env as MarkdownEnv).notes) {
      throw new Failure(
        'bad_input',
        'Nothing was written: OneNote drops a tag that has no text.',
        'Put it on the line that it is for: "Away [tag: important]".',
      );
    }
    // The box stands for a plain to-do unless a label names a box that it can stand for.
    if (isTicked !== undefined && !tags.some(({ done }) => (isTicked ? done !== null : done === false)))
      tags.unshift({ name: 'to-do', done: false });
    if (tags.length === 0) continue;
    const span = new state.Token('html_inline', '', 0);
    const ticked = tags.map((tag) => (isTicked && tag.done !== null ? { ...tag, done: true } : tag));
    span.content = `<span data-tag="${state.md.utils.escapeHtml(tagAttribute(ticked))}"></span>`;
    children!.unshift(span);
  }
}

const linesOfCell = (source: string): string[] => source.split(/(?<!\\)<br ?\/?>/);
const isList = (lines: string[]): boolean => lines.filter((line) => CELL_ITEM.test(line)).length > 1;

/** A read joins a cell's blocks with `<br>`. They are parted again where boxes, tags or list markers need that. */
export function partsCell(source: string): boolean {
  const lines = linesOfCell(source);
  const isTagged = (line: string) => TASK_BOX.test(line) || TRAILING_LABEL.test(line);
  return lines.length > 1 && (isList(lines) || lines.some(isTagged));
}

export function cellBlocks(state: StateCore): void {
  state.tokens = state.tokens.flatMap((token, index, tokens) => {
    if (!/^t[hd]_open$/.test(tokens[index - 1]?.type ?? '') || !partsCell(token.content)) return token;
    const lines = linesOfCell(token.content);
    const hasList = isList(lines);
    const source = lines.map((line) => {
      // A level of a cell's list is two spaces, which would not reach under a number.
      if (hasList && CELL_ITEM.test(line)) return line.replace(/^ */, '$&$&');
      return `\n${TASK_BOX.test(line) ? `* ${line}` : escapeLineStart(line.trim())}\n`;
    });
    const blocks: typeof tokens = [];
    state.md.block.parse(source.join('\n'), state.md, state.env, blocks);
    return blocks;
  });
}

import type { Element } from 'domhandler';
import type { Tag } from './model.ts';

const CHECK_BOX = /^(?:to-do|discuss-with-|schedule-meeting$|call-back$|client-request$)/;

export const isCheckBox = (name: string): boolean => CHECK_BOX.test(name);

export function tagsOn(element: Element): Tag[] {
  const written = element.attribs['data-tag']?.toLowerCase().match(/[^,\s]+/g) ?? [];
  return written.map((tag) => {
    const name = tag.replace(/:completed$/, '');
    const done = name !== tag;
    return { name, done: done || isCheckBox(name) ? done : null };
  });
}

/** The value of `data-tag`. */
export const tagAttribute = (tags: Tag[]): string =>
  tags.map(({ name, done }) => (done ? `${name}:completed` : name)).join(',');

/** Whether every check box among `tags` is ticked; null if there is none. */
export function doneState(tags: Tag[]): boolean | null {
  return tags.some((tag) => tag.done !== null) ? tags.every((tag) => tag.done !== false) : null;
}

export function checkBox(tags: Tag[]): string {
  const done = doneState(tags);
  if (done === null) return '';
  return done ? '[x] ' : '[ ] ';
}

/** Names the tags that a check box alone does not show. */
export function tagLabel(tags: Tag[]): string {
  const mixed = doneState(tags) === false;
  // The box stands for a plain to-do unless another tag is a box in the same state.
  const boxes = tags.filter(({ done }) => done === !mixed).length;
  const names = tags
    .map(({ name, done }) => (done && mixed ? `${name} done` : name))
    .filter((name) => name !== 'to-do' || boxes > 1);
  return names.length > 0 ? ` [tag: ${names.join(', ')}]` : '';
}

import type { Element } from 'domhandler';
import type { Tag } from './model.ts';

const CHECK_BOX = /^(?:to-do|discuss-with-|schedule-meeting$|call-back$|client-request$)/;

export function tagsOn(element: Element): Tag[] {
  const written = element.attribs['data-tag']?.toLowerCase().match(/[^,\s]+/g) ?? [];
  return written.map((tag) => {
    const name = tag.replace(/:completed$/, '');
    const done = name !== tag;
    return { name, done: done || CHECK_BOX.test(name) ? done : null };
  });
}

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
  const names = tags
    .map(({ name, done }) => (done && mixed ? `${name} done` : name))
    .filter((name) => name !== 'to-do');
  return names.length > 0 ? ` [tag: ${names.join(', ')}]` : '';
}

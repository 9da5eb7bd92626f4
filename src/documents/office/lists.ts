import { hanging } from '../../page/text.ts';

export interface ListItem {
  /** From 0. Levels can be skipped. */
  level: number;
  /** Such as "3." or "(b)". A plain bullet has none. */
  label?: string;
  markdown: string;
}

/** Joins each run of items into one list. A label that Markdown has no list for, such as "(b)", follows a bullet. */
export function joinLists(blocks: (string | ListItem)[]): string[] {
  const joined: string[] = [];
  /** The latest item, after those that it is nested in. */
  let open: { level: number; indent: string }[] = [];
  for (const block of blocks) {
    if (typeof block === 'string') {
      joined.push(block);
      open = [];
      continue;
    }
    const { level, label = '', markdown } = block;
    const parents = open.filter((item) => item.level < level);
    const isNumber = /^\d{1,9}[.)]$/.test(label);
    const prefix = (parents.at(-1)?.indent ?? '') + (isNumber ? `${label} ` : '- ');
    const item = hanging(prefix, label && !isNumber ? `${label} ${markdown}` : markdown);
    joined.push(open.length > 0 ? `${joined.pop()}\n${item}` : item);
    open = [...parents, { level, indent: ' '.repeat(prefix.length) }];
  }
  return joined;
}

/** A bullet that is a tick, a cross or a box is an answer. Any other is decoration. */
export const meaningfulBullet = (bullet: string): string | undefined =>
  /^[☐☑☒✓✔✗✘🗴🗶🗷🗸🗹🗵]$/u.test(bullet) ? bullet : undefined;

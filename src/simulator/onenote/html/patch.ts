import { isTag, type Element } from 'domhandler';
import { findOne, nextElementSibling } from 'domutils';
import { z } from 'zod';
import { Refusal } from '../../exchange.ts';
import type { Quirks } from '../quirks.ts';
import { parse } from './markup.ts';
import { detachedInput, normaliseFragment, type Input } from './normalise.ts';
import { addChildren, appendToBody, spanOf, withNewIds, withTitle } from './page-html.ts';

const Command = z.strictObject({
  target: z.string(),
  action: z.string(),
  position: z.enum(['before', 'after']).optional(),
  content: z.string(),
});
export type Command = z.infer<typeof Command>;

export const Commands = z.array(Command);

type Action = 'append' | 'insert' | 'replace';
type TargetKind = 'title' | 'body' | 'outline' | 'nestedDiv' | 'list' | 'paragraph' | 'picture' | 'other';

/** The error code of each action that a kind of target does not take. */
const REFUSALS: Record<TargetKind, Partial<Record<Action, string>>> = {
  title: { append: '20141', insert: '20141' },
  body: { insert: '20135', replace: '20141' },
  outline: { insert: '20135', replace: '20134' },
  // Replacing one is documented, and fails in practice.
  nestedDiv: { replace: '20134' },
  list: {},
  paragraph: { append: '20141' },
  picture: { append: '20141' },
  other: { append: '20134', insert: '20134', replace: '20134' },
};

/**
 * The page in Graph's form after a PATCH, with new element ids. Pure: commands apply in order, and the first that
 * Graph would refuse throws a `Refusal`.
 */
export function patchPage(
  html: string,
  commands: Command[],
  input: Input = detachedInput(),
  replacing: Quirks['replacing'] = 'inPlace',
): string {
  if (commands.length === 0) throw new Refusal(400, '20125', 'The request holds no commands.');
  return withNewIds(commands.reduce((page, command) => apply(page, command, input, replacing), html));
}

function apply(html: string, command: Command, input: Input, replacing: Quirks['replacing']): string {
  const { target, content } = command;
  const action = command.action === 'prepend' ? 'append' : command.action;
  const before = command.action === 'prepend' || command.position === 'before';
  if (action !== 'append' && action !== 'insert' && action !== 'replace')
    throw new Refusal(400, '20122', 'Unknown action.');
  if (target === 'title') {
    checkAllowed(target, action);
    return withTitle(html, content);
  }
  if (!content) throw new Refusal(400, '20124', 'The command has no content.');
  if (target === 'body') {
    checkAllowed(target, action);
    return appendToBody(html, normaliseFragment(content, input), before);
  }

  const node = find(html, target);
  checkAllowed(kindOf(node), action, target.startsWith('#'));
  if (action === 'append') {
    return addChildren(html, node, normaliseFragment(content, input, node.name !== 'div'), before);
  }
  const blocks = normaliseFragment(content, input, node.name === 'li').join('\r\n\t\t\t');
  const [start, end] = spanOf(node);
  if (action === 'insert') {
    const at = before ? start : end;
    return html.slice(0, at) + blocks + html.slice(at);
  }
  if (replacing === 'misplaces') return appendToBody(html.slice(0, start) + html.slice(end), [blocks]);
  const last = (replacing === 'dropsNeighbour' && nextElementSibling(node)) || node;
  // A list goes with its last item.
  return (html.slice(0, start) + blocks + html.slice(spanOf(last)[1])).replace(
    /<([ou]l)\b[^>]*>\s*<\/\1>/g,
    '',
  );
}

function find(html: string, target: string): Element {
  const byDataId = target.startsWith('#');
  if (!byDataId && !/^\w+:\{/.test(target)) {
    throw new Refusal(400, '20134', 'A target is "body", "title", "#" and a data-id, or a generated id.');
  }
  const node = findOne(
    ({ attribs }) => (byDataId ? attribs['data-id'] === target.slice(1) : attribs.id === target),
    parse(html),
  );
  if (!node) throw new Refusal(400, byDataId ? '20149' : '20120', 'The target was not found.');
  return node;
}

function kindOf({ name, parent }: Element): TargetKind {
  const isTopLevel = parent !== null && isTag(parent) && parent.name === 'body';
  if (name === 'div') return isTopLevel ? 'outline' : 'nestedDiv';
  if (isTopLevel) return 'other';
  if (name === 'ul' || name === 'ol') return 'list';
  if (name === 'img' || name === 'object') return 'picture';
  return /^(p|li|h[1-6]|table)$/.test(name) ? 'paragraph' : 'other';
}

function checkAllowed(kind: TargetKind, action: Action, byDataId = false): void {
  const needsGeneratedId = action === 'replace' && kind !== 'picture' && kind !== 'other';
  const code = needsGeneratedId && byDataId ? '20141' : REFUSALS[kind][action];
  if (code) throw new Refusal(400, code, `The target does not support "${action}".`);
}

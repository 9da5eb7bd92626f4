import { isTag, type Element } from 'domhandler';
import { findOne } from 'domutils';
import { z } from 'zod';
import { Refusal } from '../../exchange.ts';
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

const PARAGRAPH_LIKE = /^(p|li|h[1-6]|table)$/;

const notSupported = (code: string, action: string): Refusal =>
  new Refusal(400, code, `The target does not support "${action}".`);

/**
 * The page in Graph's form after a PATCH, with new element ids. Pure: commands apply in order, and the first that
 * Graph would refuse throws a `Refusal`.
 */
export function patchPage(html: string, commands: Command[], input: Input = detachedInput()): string {
  if (commands.length === 0) throw new Refusal(400, '20125', 'The request holds no commands.');
  return withNewIds(commands.reduce((page, command) => apply(page, command, input), html));
}

function apply(html: string, command: Command, input: Input): string {
  const { target, content } = command;
  const action = command.action === 'prepend' ? 'append' : command.action;
  const before = command.action === 'prepend' || command.position === 'before';
  if (!['append', 'insert', 'replace'].includes(action)) throw new Refusal(400, '20122', 'Unknown action.');
  if (target === 'title') {
    if (action !== 'replace') throw notSupported('20141', action);
    return withTitle(html, content);
  }
  if (!content) throw new Refusal(400, '20124', 'The command has no content.');
  if (target === 'body') {
    if (action !== 'append') throw notSupported(action === 'insert' ? '20135' : '20141', action);
    return appendToBody(html, normaliseFragment(content, input), before);
  }

  const node = find(html, target);
  checkAllowed(node, action, target.startsWith('#'));
  if (action === 'append') {
    return addChildren(html, node, normaliseFragment(content, input, node.name !== 'div'), before);
  }
  const blocks = normaliseFragment(content, input, node.name === 'li').join('\r\n\t\t\t');
  const [start, end] = spanOf(node);
  if (action === 'insert') {
    const at = before ? start : end;
    return html.slice(0, at) + blocks + html.slice(at);
  }
  // A list goes with its last item.
  return (html.slice(0, start) + blocks + html.slice(end)).replace(/<([ou]l)\b[^>]*>\s*<\/\1>/g, '');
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

function checkAllowed({ name, parent }: Element, action: string, byDataId: boolean): void {
  const topLevel = parent !== null && isTag(parent) && parent.name === 'body';
  const picture = name === 'img' || name === 'object';
  const list = name === 'ul' || name === 'ol';
  if (topLevel && name === 'div') {
    if (action === 'insert') throw notSupported('20135', action);
    if (action === 'replace') throw notSupported(byDataId ? '20141' : '20134', action);
  } else if (topLevel || !(picture || list || name === 'div' || PARAGRAPH_LIKE.test(name))) {
    throw notSupported('20134', action);
  } else if (action === 'append' && !list && name !== 'div') throw notSupported('20141', action);
  else if (action === 'replace' && byDataId && !picture) throw notSupported('20141', action);
  // Replacing a nested div is documented, and fails in practice.
  else if (action === 'replace' && name === 'div') throw notSupported('20134', action);
}

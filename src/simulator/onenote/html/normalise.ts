import { isTag, type ChildNode, type Element } from 'domhandler';
import { guidFrom, Ids } from '../ids.ts';
import type { Input } from './block-reader.ts';
import { BlockWriter } from './block-writer.ts';
import { embed } from './embeds.ts';
import { element, lines, parse, readStyle, writeStyle } from './markup.ts';
import { bodyOf, defaultOutline, pageHtml, titleOf, titleSource, withNewIds } from './page-html.ts';

export type { Input };

/** Input that belongs to no account: its pictures get URLs, and are not kept. */
export function detachedInput(): Input {
  const ids = new Ids('work');
  const keep = () => `https://graph.example/v1.0/me/onenote/resources/${ids.inside(ids.container())}/$value`;
  return { from: 'api', parts: {}, keep };
}

/**
 * What Graph serves, element ids included, for a page created from `html`. Pure. A bare fragment will do for `html`.
 * Throws a `Refusal` where Graph would refuse.
 */
export function normalisePage(html: string, input: Input = detachedInput(), created = 0): string {
  // An unescaped & or < costs the whole title, and Graph does not say so.
  const title = /<|&(?!#?\w+;)/.test(titleSource(html)) ? '' : titleOf(html).trim();
  return withNewIds(pageHtml(title, created, normaliseBody(html, input)), guidFrom(html));
}

/** The top-level elements of a page: outlines, and positioned pictures and files. */
export function normaliseBody(html: string, input: Input): string[] {
  const document = parse(html);
  const body = bodyOf(document);
  const mayPosition = input.from === 'app' || body?.attribs['data-absolute-enabled'] === 'true';
  const isPositioned = (node: ChildNode): node is Element =>
    mayPosition &&
    isTag(node) &&
    ['div', 'img', 'object'].includes(node.name) &&
    readStyle(node.attribs.style, ['position']).position === 'absolute';

  const writer = new BlockWriter(input);
  const { children } = body ?? document;
  const loose = writer.blocks(children.filter((node) => !isPositioned(node)));
  const positioned = children.filter(isPositioned).flatMap((node) => {
    const given = readStyle(node.attribs.style, ['left', 'top', 'width']);
    const place = { position: 'absolute', left: '48px', top: '120px' };
    if (node.name !== 'div') return embed(node, input, writeStyle({ ...place, ...given })) ?? [];
    const style = writeStyle({ ...place, width: '624px', ...given });
    return element('div', { 'data-id': node.attribs['data-id'], style }, lines(writer.blocks(node.children)));
  });
  if (loose.length === 0) return positioned;
  return [defaultOutline(loose, input.from === 'api' ? '_default' : undefined), ...positioned];
}

/** Blocks for inside an outline, where nothing can be positioned; or items, for inside a list. */
export function normaliseFragment(html: string, input: Input, inList = false): string[] {
  const writer = new BlockWriter(input);
  const { children } = parse(html);
  return inList ? writer.items(children) : writer.blocks(children);
}

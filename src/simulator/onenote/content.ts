import { findOne, textContent } from 'domutils';
import { json, type SimulatedReply } from '../exchange.ts';
import { notFound, pageOf, unlocked, type Call } from './call.ts';
import { parse } from './html/markup.ts';
import { bodyOf, withoutIds } from './html/page-html.ts';
import { guidFrom } from './ids.ts';
import { inkDocument } from './inkml.ts';
import { flag, unsupportedOption } from './query.ts';
import { reported, sectionsUnder } from './tree.ts';

const HTML = 'text/html; charset=utf-8';

export const eTagOf = (html: string, inkml: string | null): string => `"${guidFrom(html + (inkml ?? ''))}"`;

export function getContent(call: Call, id: string): SimulatedReply {
  const asked = new Set<string>();
  for (const [name, value] of call.request.url.searchParams) {
    if (name !== 'includeIDs' && name !== 'includeInkML') throw unsupportedOption(name);
    if (flag(name, value)) asked.add(name);
  }
  const { clock, quirks } = call.account;
  const page = pageOf(call, id);
  const stored = reported(page.html(), page.staleHtml, clock.now());
  const html = asked.has('includeIDs') ? stored : withoutIds(stored);
  const isTagged = quirks.eTags === 'all' || (quirks.eTags === 'withoutInk' && !asked.has('includeInkML'));
  const eTag = isTagged && { etag: eTagOf(stored, page.inkml) };
  if (!asked.has('includeInkML') || (page.inkml === null && quirks.plainHtmlWithoutInk)) {
    return { status: 200, headers: { 'content-type': HTML, ...eTag }, body: html };
  }

  const boundary = crypto.randomUUID();
  const end = quirks.bareLineFeeds ? '\n' : '\r\n';
  const part = (type: string, body: string) =>
    [`--${boundary}`, `Content-Type: ${type}`, '', body, ''].join(end);
  const ink = part('application/inkml+xml; charset=utf-8', page.inkml ?? inkDocument([]));
  return {
    status: 200,
    headers: { 'content-type': `multipart/mixed; boundary="${boundary}"`, ...eTag },
    body: `${part(HTML, html)}${ink}--${boundary}--${end}`,
  };
}

export function getPreview(call: Call, id: string): SimulatedReply {
  const body = bodyOf(parse(pageOf(call, id).html())) ?? [];
  const picture = findOne((node) => node.name === 'img', body);
  return json({
    previewText: textContent(body).replace(/\s+/g, ' ').trim().slice(0, 300),
    links: { previewImageUrl: { href: picture?.attribs.src ?? null } },
  });
}

/** Only the page's HTML tells a resource's type. */
export function getResource(call: Call, id: string): SimulatedReply {
  const pages = call.root.notebooks.flatMap(sectionsUnder).flatMap((section) => section.pages);
  const page = pages.find(({ resources }) => resources.has(id));
  if (!page) throw notFound();
  unlocked(page.parent);
  return {
    status: 200,
    headers: { 'content-type': 'application/octet-stream' },
    body: page.resources.get(id)?.bytes,
  };
}

import { GraphFailure } from '../failure.ts';
import type { PageContent } from '../../model/model.ts';
import { mediaTypeOf } from '../replies.ts';
import type { Reply } from '../transport.ts';

/** Part of a page must never pass for the page: it would be stored, searched and edited as if whole. */
export function pageContentOf(reply: Reply): PageContent {
  const text = new TextDecoder().decode(reply.bytes);
  const content = mediaTypeOf(reply)?.startsWith('multipart/')
    ? fromParts(text, reply.headers.get('content-type') ?? '')
    : { html: text, inkml: null };
  if (!/<\/(?:body|html)\s*>/i.test(content.html.trimEnd().slice(-1000))) throw incomplete();
  return content;
}

/** Split by hand because the parsers of RFC 2046 refuse the bare line feeds that Graph can send. */
function fromParts(text: string, contentType: string): PageContent {
  const boundary = /boundary="?([^";]+)/i.exec(contentType)?.[1]?.trim();
  const [, ...parts] = boundary ? `\n${text}`.split(`\n--${boundary}`) : [];
  if (!parts.pop()?.startsWith('--')) throw incomplete();
  const textOf = (type: string) =>
    parts
      .flatMap((part) => {
        const [headers = ''] = /^[^]*?\n\r?\n/.exec(part) ?? [];
        const isWanted = /^content-type:\s*([^;\s]+)/im.exec(headers)?.[1]?.toLowerCase() === type;
        return isWanted ? part.slice(headers.length, part.endsWith('\r') ? -1 : undefined) : [];
      })
      .join('\n');
  return { html: textOf('text/html'), inkml: textOf('application/inkml+xml') || null };
}

const incomplete = (): GraphFailure =>
  new GraphFailure([
    'unavailable',
    'OneNote sent only part of the page.',
    'Try again; if it stays so, open the page in OneNote.',
  ]);

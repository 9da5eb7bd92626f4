import { getMultipartBoundary, MultipartParseError, parseMultipart } from '@remix-run/multipart-parser';
import { GraphFailure } from '../failure.ts';
import type { PageContent } from '../../model/model.ts';
import { mediaTypeOf } from '../replies.ts';
import type { Reply } from '../transport.ts';

/** Part of a page must never pass for the page: it would be stored, searched and edited as if whole. */
export function pageContentOf(reply: Reply): PageContent {
  const content = mediaTypeOf(reply)?.startsWith('multipart/')
    ? fromParts(reply)
    : { html: new TextDecoder().decode(reply.bytes), inkml: null };
  if (!/<\/(?:body|html)\s*>/i.test(content.html.trimEnd().slice(-1000))) throw incomplete();
  return content;
}

function fromParts({ headers, bytes }: Reply): PageContent {
  const boundary = getMultipartBoundary(headers.get('content-type') ?? '')?.trim();
  if (!boundary) throw incomplete();
  try {
    const parts = [...parseMultipart(bytes, { boundary, maxFileSize: Infinity })];
    const textOf = (type: string) =>
      parts
        .filter((part) => part.mediaType?.toLowerCase() === type)
        .map((part) => part.text)
        .join('\n');
    return { html: textOf('text/html'), inkml: textOf('application/inkml+xml') || null };
  } catch (error) {
    throw error instanceof MultipartParseError ? incomplete() : error;
  }
}

const incomplete = (): GraphFailure =>
  new GraphFailure([
    'unavailable',
    'OneNote sent only part of the page.',
    'Try again; if it stays so, open the page in OneNote.',
  ]);

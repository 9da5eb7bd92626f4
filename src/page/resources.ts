import { unescape } from 'node:querystring';
import type { Element } from 'domhandler';
import type { Resource } from './model.ts';

const RESOURCE_URL =
  /(?:\/onenote|\/notes|onenote\.com\/api\/[^/]+)\/resources(?:\/([^/?#]+)|\('([^'/]+)'\))\/(?:\$value|%24value|content)(?:$|[/?#])/i;

function resourceId(url: string | undefined): string | undefined {
  const match = RESOURCE_URL.exec(url ?? '');
  const id = match?.[1] ?? match?.[2];
  return id && unescape(id);
}

/** What stands for a resource in every format. Its real URL needs our token, and may name the account. */
export const resourceAddress = (id: string): string => `resource:${id}`;

/** `url` as it may be shown to a reader. */
export function shownUrl(url: string): string {
  const id = resourceId(url);
  return id ? resourceAddress(id) : url;
}

/** The picture (at full resolution, where Graph offers that) or the file that an `img` or `object` shows. */
export function resourceOf({ name, attribs }: Element): Resource | null {
  const fullId = resourceId(attribs['data-fullres-src']);
  const id = fullId ?? resourceId(attribs.src ?? attribs.data);
  if (!id) return null;
  if (name === 'object') {
    return { id, kind: 'file', name: attribs['data-attachment'] || null, mimeType: attribs.type || null };
  }
  const mimeType = (fullId && attribs['data-fullres-src-type']) || attribs['data-src-type'] || null;
  return { id, kind: 'image', name: null, mimeType };
}

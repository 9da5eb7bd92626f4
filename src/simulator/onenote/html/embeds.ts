import type { Element } from 'domhandler';
import { Refusal } from '../../exchange.ts';
import type { Resource } from '../literal.ts';
import { element } from './markup.ts';
import { noteTags } from './note-tags.ts';

export interface Binaries {
  /** What `name:` URLs refer to. */
  parts: Record<string, Resource>;
  /** Stores a picture or file with the page and returns its URL. */
  keep(resource: Resource): string;
}

/** Web URLs give nothing, since the simulator fetches none. */
function resourceAt(url: string | undefined, { parts }: Binaries): Resource | undefined {
  const [, mimeType, base64] = /^data:([^;,]+);base64,(.*)$/s.exec(url ?? '') ?? [];
  if (mimeType && base64) return { mimeType, bytes: Buffer.from(base64, 'base64') };
  if (!url?.startsWith('name:')) return undefined;
  const name = url.slice('name:'.length);
  if (!Object.hasOwn(parts, name)) throw new Refusal(400, '20003', 'The HTML names a part that is missing.');
  return parts[name];
}

/** Graph's form of an `img`, `object` or `iframe`, or nothing if it drops it. `style` positions it on the page. */
export function embed({ name, attribs }: Element, binaries: Binaries, style?: string): string | undefined {
  const { alt, width, height, 'data-id': dataId, 'data-original-src': video } = attribs;
  if (name === 'iframe')
    return video && element(name, { width, height, 'data-original-src': video, src: video });

  const printed = attribs['data-render-src'];
  const resource = resourceAt(name === 'object' ? attribs.data : (printed ?? attribs.src), binaries);
  if (!resource) return undefined;
  const { mimeType } = resource;
  if (name === 'object') {
    const { 'data-attachment': fileName, type = mimeType } = attribs;
    if (!fileName) throw new Refusal(400, '20002', 'An object needs a data-attachment attribute.');
    return element(name, {
      'data-attachment': fileName,
      type,
      data: binaries.keep(resource),
      'data-id': dataId,
      style,
    });
  }
  return element(name, {
    alt,
    width,
    height,
    src: binaries.keep(resource),
    'data-src-type': mimeType,
    'data-fullres-src': binaries.keep(resource),
    'data-fullres-src-type': mimeType,
    'data-tag': noteTags(attribs['data-tag']),
    'data-id': dataId,
    ...(printed && { 'data-index': '0', 'data-options': 'printout' }),
    style,
  });
}

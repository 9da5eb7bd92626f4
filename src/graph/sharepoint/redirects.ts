import type { Reply } from '../transport.ts';
import { downloadFailure } from './errors.ts';

const MOST_REDIRECTS = 5;

export const isRedirect = ({ status }: Pick<Reply, 'status'>): boolean =>
  [301, 302, 303, 307, 308].includes(status);

/**
 * The first reply that is no redirect, never stepping down from HTTPS. The addresses are credentials, so `get`
 * must send no token to them and keep them out of its errors.
 */
export async function followRedirects(
  url: URL,
  reply: Reply,
  get: (url: URL) => Promise<Reply>,
): Promise<Reply> {
  for (let hops = 0; isRedirect(reply); hops++) {
    const location = reply.headers.get('location');
    const next = location ? URL.parse(location, url.href) : null;
    if (!next || ![url.protocol, 'https:'].includes(next.protocol) || hops === MOST_REDIRECTS) {
      throw downloadFailure(reply.status);
    }
    url = next;
    reply = await get(url);
  }
  return reply;
}

import type { RequestHandler } from 'express';
import { isLoopback } from '../config/values.ts';
import { sameSecret } from '../core/signing.ts';
import { rpcError } from '../mcp/protocol.ts';

const claudeOrigins = ['https://claude.ai', 'https://claude.com'];

/** Stops DNS rebinding: a web page that points its own name at loopback still sends that name as Host. */
export function onlyOwnHost(publicUrl: string): RequestHandler {
  const own = new URL(publicUrl).hostname;
  return (request, response, next) => {
    const hostname = URL.parse(`http://${request.headers.host}`)?.hostname ?? '';
    if (hostname === own || isLoopback(hostname)) return next();
    const message = 'This server does not answer to that host name. To use it, set MCP_PUBLIC_URL to it.';
    response.status(403).json(rpcError(-32000, message));
  };
}

/** Admits programs, which send no Origin, and pages from loopback, Claude or the origin of one of `urls`. */
export function onlyTrustedOrigins(urls: string[]): RequestHandler {
  const trusted = new Set([...claudeOrigins, ...urls.map((url) => new URL(url).origin)]);
  // The origin of an app's own scheme reads "null", which any sandboxed page can send.
  trusted.delete('null');
  return ({ headers: { origin } }, response, next) => {
    if (origin === undefined || trusted.has(origin) || isLoopback(URL.parse(origin)?.hostname ?? '')) {
      return next();
    }
    const message =
      "Pages from that origin may not call this server. Add the client's redirect URL to MCP_OAUTH_REDIRECT_URIS.";
    response.status(403).json(rpcError(-32000, message));
  };
}

export function requireSecret(header: string, secret: string): RequestHandler {
  return (request, response, next) => {
    if (sameSecret(request.get(header) ?? '', secret)) return next();
    response.status(401).json({ status: 'error', message: `The ${header} header is missing or wrong.` });
  };
}

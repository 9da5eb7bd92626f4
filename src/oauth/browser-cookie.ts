import { randomBytes } from 'node:crypto';
import type { Request, Response } from 'express';
import { sameSecret, sha256 } from '../core/signing.ts';
import { lifetimes } from './tokens.ts';

/** Ties an approval to the browser that was shown the consent page. Signed requests hold only the cookie's hash. */
export class BrowserCookie {
  /** False on plain HTTP: a cookie that goes with other sites' POSTs must be `Secure`, which Safari refuses there. */
  readonly isCrossSite: boolean;
  readonly #name: string;

  constructor(publicUrl: string) {
    this.isCrossSite = publicUrl.startsWith('https:');
    this.#name = `${this.isCrossSite ? '__Host-' : ''}onenote-mcp-browser`;
  }

  /** Returns the hash. A browser keeps the value that it has, so that two tabs can connect at once. */
  set(request: Request, response: Response): string {
    const value = this.#valueIn(request) ?? randomBytes(32).toString('base64url');
    response.cookie(this.#name, value, {
      httpOnly: true,
      secure: this.isCrossSite,
      sameSite: this.isCrossSite ? 'none' : 'lax',
      maxAge: lifetimes.consent + lifetimes.signIn,
    });
    return sha256(value);
  }

  matches(request: Request, hash = ''): boolean {
    const value = this.#valueIn(request);
    return value !== undefined && sameSecret(sha256(value), hash);
  }

  #valueIn(request: Request): string | undefined {
    return request.headers.cookie?.match(new RegExp(`(?:^|; *)${this.#name}=([\\w-]{43})(?:;|$)`))?.[1];
  }
}

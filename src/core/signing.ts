import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import { deflateSync, inflateSync } from 'node:zlib';

/** A model has to type a cursor out again, and one that holds a list of ids shrinks to less than half. */
const COMPRESS_FROM = 1000;
/** The first byte of a zlib stream, and of no JSON. */
const ZLIB_MARK = 0x78;

export const sha256 = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('hex');

/** What PKCE's S256 method sends in place of `verifier`. */
export const pkceChallenge = (verifier: string): string =>
  createHash('sha256').update(verifier).digest('base64url');

/** Compares in constant time, whatever the lengths. */
export function sameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(expected)));
}

/** Signs JSON values with HMAC-SHA256. A value signed for one purpose is worthless for any other. */
export class Signer {
  readonly #key: string;

  constructor(key: string) {
    this.#key = key;
  }

  sign(purpose: string, value: unknown): string {
    const json = Buffer.from(JSON.stringify(value));
    const payload = (json.length < COMPRESS_FROM ? json : deflateSync(json)).toString('base64url');
    return `${payload}.${this.#signature(purpose, payload)}`;
  }

  /** The signed value, or undefined if `token` was altered or signed for something else. */
  verify(purpose: string, token: string): unknown {
    const [payload = '', signature = '', ...rest] = token.split('.', 3);
    if (rest.length > 0 || !sameSecret(signature, this.#signature(purpose, payload))) return undefined;
    const bytes = Buffer.from(payload, 'base64url');
    return JSON.parse(String(bytes[0] === ZLIB_MARK ? inflateSync(bytes) : bytes));
  }

  #signature(purpose: string, payload: string): string {
    return createHmac('sha256', this.#key).update(`${purpose}\n${payload}`).digest('base64url');
  }
}

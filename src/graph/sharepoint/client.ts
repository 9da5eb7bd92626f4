import type { ZodType } from 'zod';
import type { Clock } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import type { Tokens } from '../../microsoft/tokens.ts';
import { BaseUrl } from '../base-url.ts';
import { QueryFallbacks } from '../onenote/query-fallbacks.ts';
import { decode } from '../replies.ts';
import { withRetries } from '../retry.ts';
import { downloadFailure, sharePointFailure, throttledUntil } from './errors.ts';
import { Slots } from '../limits/slots.ts';
import { exchange, jsonBody, type Outgoing, type Reply } from '../transport.ts';

const AT_ONCE = 6;
const MOST_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

interface Options {
  baseUrl: string;
  tokens: Tokens;
  clock: Clock;
  log: Log;
}

/** Reads SharePoint and OneDrive, whose limits are apart from OneNote's. Paths come encoded, query included. */
export class SharePointClient {
  readonly forms: QueryFallbacks;
  readonly #options: Options;
  readonly #base: BaseUrl;
  readonly #slots: Slots;
  #pausedUntil = 0;

  constructor(options: Options) {
    this.forms = new QueryFallbacks(options);
    this.#options = options;
    this.#base = new BaseUrl(options.baseUrl);
    this.#slots = new Slots(options.clock, () => AT_ONCE);
  }

  async get<T>(path: string, schema: ZodType<T>, headers?: Record<string, string>): Promise<T> {
    return decode(await this.#send({ url: this.#base.resolve(path), kind: 'read', headers }), schema);
  }

  relativeLink(nextLink: string): string {
    return this.#base.relative(nextLink);
  }

  async search<T>(request: object, schema: ZodType<T>): Promise<T> {
    const url = this.#base.resolve('/search/query');
    const body = jsonBody({ requests: [request] });
    return decode(await this.#send({ url, kind: 'read', method: 'POST', body }), schema);
  }

  /** Graph sends either the bytes or a link to them. The link is a credential, and never leaves this class. */
  async download(path: string, maxBytes: number): Promise<Uint8Array> {
    const cap = { bytes: maxBytes, subject: 'The file', next: 'Open it in a browser through its webUrl.' };
    const { bytes } = await this.#send({ url: this.#base.resolve(path), kind: 'download', cap });
    return bytes;
  }

  #send(request: Outgoing): Promise<Reply> {
    const { clock } = this.#options;
    return withRetries({ ...this.#options, service: 'sharepoint', write: false }, (token) =>
      this.#slots.run('tool', async () => {
        if (this.#pausedUntil > clock.now()) throw throttledUntil(this.#pausedUntil, clock.now());
        const reply = await exchange(request, { service: 'SharePoint', clock, token });
        if (reply.ok) return reply;
        if (request.kind === 'download' && REDIRECTS.includes(reply.status)) {
          return this.#follow(request, reply);
        }
        throw this.#failureOf(reply);
      }),
    );
  }

  /** Follows redirects without the token, and never down from HTTPS. */
  async #follow(request: Outgoing, redirect: Reply, hopsLeft = MOST_REDIRECTS): Promise<Reply> {
    const location = redirect.headers.get('location');
    const url = location ? URL.parse(location, request.url.href) : null;
    if (!url || ![request.url.protocol, 'https:'].includes(url.protocol) || hopsLeft === 0) {
      throw downloadFailure(redirect.status);
    }
    const next = { ...request, url };
    const reply = await exchange(next, { service: 'SharePoint', clock: this.#options.clock });
    if (reply.ok) return reply;
    if (REDIRECTS.includes(reply.status)) return this.#follow(next, reply, hopsLeft - 1);
    throw reply.status === 429 ? this.#failureOf(reply) : downloadFailure(reply.status);
  }

  /** A `Retry-After` holds for every request, not only the one that was refused. */
  #failureOf(reply: Reply): Error {
    const now = this.#options.clock.now();
    const failure = sharePointFailure(reply, now);
    const { retryAt, graphCode } = failure;
    if (retryAt !== undefined) {
      this.#pausedUntil = Math.max(this.#pausedUntil, retryAt);
      this.#options.log.warn({
        event: 'graph-throttled',
        service: 'sharepoint',
        graphCode,
        waitMs: retryAt - now,
      });
    }
    return failure;
  }
}

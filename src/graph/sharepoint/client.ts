import type { ZodType } from 'zod';
import type { Clock } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import type { Tokens } from '../../microsoft/tokens.ts';
import { BaseUrl } from '../base-url.ts';
import { QueryFallbacks } from '../onenote/query-fallbacks.ts';
import { decode } from '../replies.ts';
import { withRetries } from '../retry.ts';
import { downloadFailure } from './errors.ts';
import { SharePointLimits } from './limits.ts';
import { followRedirects, isRedirect } from './redirects.ts';
import { exchange, jsonBody, type Outgoing, type Reply } from '../transport.ts';

interface Options {
  baseUrl: string;
  tokens: Tokens;
  clock: Clock;
  log: Log;
}

/** Reads SharePoint and OneDrive, whose limits are apart from OneNote's. Paths come encoded, query included. */
export class SharePointClient {
  readonly fallbacks: QueryFallbacks;
  readonly limits: SharePointLimits;
  readonly #options: Options;
  readonly #base: BaseUrl;

  constructor(options: Options) {
    this.fallbacks = new QueryFallbacks(options);
    this.#options = options;
    this.#base = new BaseUrl(options.baseUrl);
    this.limits = new SharePointLimits(options);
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
      this.limits.run('ordinary', async () => {
        const first = await exchange(request, { service: 'SharePoint', clock, token });
        if (first.ok) return first;
        if (request.kind !== 'download' || !isRedirect(first)) throw this.limits.refused(first);
        const reply = await followRedirects(request.url, first, (url) =>
          exchange({ ...request, url }, { service: 'SharePoint', clock }),
        );
        if (reply.ok) return reply;
        throw reply.status === 429 ? this.limits.refused(reply) : downloadFailure(reply.status);
      }),
    );
  }
}

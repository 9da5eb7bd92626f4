import { GraphFailure } from './failure.ts';

/** Builds every URL that the access token is sent to, so that the token never leaves Graph's origin. */
export class BaseUrl {
  readonly #prefix: string;

  constructor(baseUrl: string) {
    this.#prefix = new URL(baseUrl).href.replace(/\/*$/, '/');
  }

  /** `path` is already encoded, query included. */
  resolve(path: string, { beta = false } = {}): URL {
    const prefix = beta ? new URL('../beta/', this.#prefix).href : this.#prefix;
    const url = new URL(prefix + path.replace(/^\//, ''));
    if (url.href.startsWith(prefix)) return url;
    throw new GraphFailure(['bad_input', 'That path leads out of Microsoft Graph.', 'Pass it without "..".']);
  }

  /** The path of a link that Graph sent, such as `@odata.nextLink`. */
  relative(link: string): string {
    const href = URL.parse(link)?.href;
    if (href?.startsWith(this.#prefix)) return href.slice(this.#prefix.length - 1);
    throw new GraphFailure([
      'unavailable',
      'The link to the rest of this list leads away from Microsoft Graph, so it was not followed.',
      'Check that GRAPH_BASE_URL is the address that Graph uses for itself.',
    ]);
  }
}

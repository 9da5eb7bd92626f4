import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished } from 'node:stream';
import { z } from 'zod';
import { MINUTE, type Clock } from '../core/clock.ts';
import { Failure, isFailure } from '../core/failure.ts';
import { logBug, type Log } from '../core/log.ts';
import { sha256, type Signer } from '../core/signing.ts';
import { spendOnce } from '../store/once.ts';
import type { Store } from '../store/store.ts';
import type { BrowserAttempt } from './interactive.ts';
import { listenOnLoopback, parametersOf, type Loopback } from './loopback.ts';
import { sendConnectedPage, sendFailurePage, sendNoticePage } from './result-pages.ts';
import type { Access } from './scopes.ts';
import type { SignIn } from './sign-in.ts';

export const LINK_MINUTES = 10;
export const CONNECT_PATH = '/connect';
export const CALLBACK_PATH = '/connect/callback';

/** The redirect that the app registration must list for a server at `publicUrl`. */
export function callbackUrl(publicUrl: string): string {
  const url = new URL(CALLBACK_PATH, publicUrl);
  // Plain HTTP means loopback, and the only name under which Entra takes that on any port is `localhost`.
  if (url.protocol === 'http:') url.hostname = 'localhost';
  return url.href;
}

const RETRY = 'Ask for a new link with connect_account.';

/** The link and the OAuth `state` are both tickets: signed, short-lived and good once, on any instance. */
const Ticket = z.object({
  id: z.string(),
  expiresAt: z.number(),
  authority: z.string(),
  scopes: z.array(z.string()),
});
type Ticket = z.infer<typeof Ticket>;
type Plan = Pick<Ticket, 'authority' | 'scopes'>;
type Purpose = 'connect-link' | 'connect-state';

interface ConnectorOptions {
  signIn: SignIn;
  signer: Signer;
  store: Store;
  clock: Clock;
  log: Log;
  /** Without one there is no HTTP server, and a listener on loopback serves the sign-in. */
  publicUrl: string | undefined;
}

/** The sign-in behind `connect_account`: a link, Microsoft's sign-in, a result page. */
export class Connector {
  readonly #options: ConnectorOptions;
  readonly #connected = Promise.withResolvers<void>();
  #loopback: Promise<Loopback> | undefined;

  constructor(options: ConnectorOptions) {
    this.#options = options;
  }

  /** Resolves once a sign-in is stored and its result page has been sent. */
  get connected(): Promise<void> {
    return this.#connected.promise;
  }

  /** A link to a sign-in for `access` and whatever is granted already, and the redirect that it relies on. */
  async link(access: Access): Promise<{ url: string; redirectUri: string }> {
    const { signIn, signer } = this.#options;
    const ticket = this.#ticket(await signIn.interactive.plan(access, { keepGranted: true }));
    const url = `${await this.#origin()}${CONNECT_PATH}?link=${signer.sign('connect-link', ticket)}`;
    return { url, redirectUri: await this.#redirectUri() };
  }

  /** Answers a request for the link. */
  start(request: IncomingMessage, response: ServerResponse): Promise<void> {
    return this.#answering(response, async () => {
      const link = this.#verify('connect-link', (await parametersOf(request)).get('link'));
      // Neither a link preview nor a browser that loads ahead may use the link up. A browser discards a
      // prefetch that fails, and asks again when the person really goes there.
      if (request.method === 'HEAD') {
        return sendNoticePage(response, 200, 'Connect your Microsoft account', '');
      }
      if (request.headers['sec-purpose']) {
        return sendNoticePage(response, 503, 'Open this link to sign in', '');
      }
      const microsoft = await this.#authorizeUrl(link);
      await this.#spend(link);
      redirect(response, microsoft);
    });
  }

  /** Answers the browser's return from Microsoft. */
  finish(reply: URLSearchParams, response: ServerResponse): Promise<void> {
    return this.#answering(response, async () => {
      const state = this.#verify('connect-state', reply.get('state'));
      await this.#spend(state);
      const outcome = await this.#options.signIn.interactive.finish(await this.#attempt(state), reply);
      if (outcome.kind === 'again') {
        return redirect(response, await this.#authorizeUrl({ ...state, authority: outcome.authority }));
      }
      sendConnectedPage(response, outcome.signIn);
      finished(response, () => this.#connected.resolve());
    });
  }

  async close(): Promise<void> {
    const loopback = await this.#loopback;
    this.#loopback = undefined;
    await loopback?.close();
  }

  async #authorizeUrl(plan: Plan): Promise<string> {
    const { signIn, signer } = this.#options;
    const state = this.#ticket(plan);
    return signIn.interactive.authorizeUrl(await this.#attempt(state), signer.sign('connect-state', state));
  }

  async #attempt({ id, authority, scopes }: Ticket): Promise<BrowserAttempt> {
    // Derived from the signing key, the PKCE verifier is known to every instance and is never sent or stored.
    const verifier = sha256(this.#options.signer.sign('connect-verifier', id));
    return { authority, scopes, verifier, redirectUri: await this.#redirectUri(), retry: RETRY };
  }

  #ticket({ authority, scopes }: Plan): Ticket {
    return {
      id: randomUUID(),
      expiresAt: this.#options.clock.now() + LINK_MINUTES * MINUTE,
      authority,
      scopes,
    };
  }

  #verify(purpose: Purpose, signed: string | null): Ticket {
    const { signer, clock } = this.#options;
    const ticket = Ticket.safeParse(signer.verify(purpose, signed ?? '')).data;
    if (!ticket) {
      throw new Failure('bad_input', 'This link is not valid: it was altered or cut short.', RETRY);
    }
    if (clock.now() >= ticket.expiresAt) {
      throw new Failure('bad_input', `This link has expired: it lasts ${LINK_MINUTES} minutes.`, RETRY);
    }
    return ticket;
  }

  async #spend({ id, expiresAt }: Ticket): Promise<void> {
    if (await spendOnce(this.#options.store, this.#options.clock, id, expiresAt)) return;
    throw new Failure('bad_input', 'This link has already been used: it works once.', RETRY);
  }

  async #origin(): Promise<string> {
    if (this.#options.publicUrl) return this.#options.publicUrl;
    this.#loopback ??= listenOnLoopback(async (request, response) =>
      request.url?.startsWith(CONNECT_PATH)
        ? this.start(request, response)
        : this.finish(await parametersOf(request), response),
    );
    return (await this.#loopback).origin;
  }

  async #redirectUri(): Promise<string> {
    const { publicUrl } = this.#options;
    return publicUrl ? callbackUrl(publicUrl) : this.#origin();
  }

  async #answering(response: ServerResponse, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (isFailure(error)) return sendFailurePage(response, error);
      const reference = logBug(this.#options.log, error);
      sendNoticePage(
        response,
        500,
        'Something went wrong',
        `The server's log has it under ${reference}. ${RETRY}`,
      );
    }
  }
}

function redirect(response: ServerResponse, location: string): void {
  response
    .writeHead(302, { Location: location, 'Cache-Control': 'no-store', 'Referrer-Policy': 'no-referrer' })
    .end();
}

import { AccessDeniedError, InvalidRequestError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { Request, Response } from 'express';
import { isFailure } from '../core/failure.ts';
import type { Log } from '../core/log.ts';
import { sha256, type Signer } from '../core/signing.ts';
import type { EndpointName } from '../mcp/endpoint.ts';
import { CALLBACK_PATH, callbackUrl } from '../microsoft/connect.ts';
import type { BrowserAttempt, InteractiveSignIn } from '../microsoft/interactive.ts';
import { sendFailurePage } from '../microsoft/result-pages.ts';
import type { Access } from '../microsoft/scopes.ts';
import { BrowserCookie } from './browser-cookie.ts';
import { newConnectionId } from './connections.ts';
import { sendRedirect } from './pages.ts';
import type { Claims, SignedTokens } from './tokens.ts';

/** Microsoft returns to the callback of `connect_account`, so the app registration needs no second redirect. */
const STATE_PREFIX = 'owner.';

const RETRY = 'Start connecting again from the app.';

export const isOwnerReply = (reply: URLSearchParams): boolean =>
  reply.get('state')?.startsWith(STATE_PREFIX) ?? false;

interface Options {
  publicUrl: string;
  interactive: InteractiveSignIn;
  tokens: SignedTokens;
  signer: Signer;
  log: Log;
}

/**
 * The sign-in at Microsoft between Approve and the code. The request travels as the signed `state`, so any
 * instance can finish it. The cookie keeps a colleague from starting a sign-in and having the owner finish it.
 */
export class OwnerSignIn {
  readonly cookie: BrowserCookie;
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
    this.cookie = new BrowserCookie(options.publicUrl);
  }

  /** Answers Approve. */
  async start(
    request: Request,
    response: Response,
    asked: Claims<'consent'>,
    endpoint: EndpointName,
  ): Promise<void> {
    if (!this.cookie.matches(request, asked.browser)) throw anotherBrowser();
    const plan = await this.#options.interactive.planOwnerCheck(accessFor(endpoint));
    await this.#sendToMicrosoft(response, { ...asked, ...plan, connectionId: newConnectionId() });
  }

  /** The request that the owner has approved. Undefined if the browser has been given another answer. */
  async finish(
    request: Request,
    response: Response,
    reply: URLSearchParams,
  ): Promise<Claims<'signIn'> | void> {
    const { publicUrl, interactive, tokens, log } = this.#options;
    const state = reply.get('state') ?? '';
    const claims = tokens.read('signIn', state.slice(STATE_PREFIX.length));
    if (!claims)
      throw new InvalidRequestError(`This sign-in took more than 10 minutes, or was altered. ${RETRY}`);
    if (!this.cookie.matches(request, claims.browser)) {
      if (this.cookie.isCrossSite || request.method !== 'POST') throw anotherBrowser();
      // The cookie that Microsoft's POST lacked does come with a GET.
      return sendRedirect(response, `${publicUrl}${CALLBACK_PATH}?${reply.toString()}`);
    }

    try {
      const outcome = await interactive.finishOwnerCheck(this.#attempt(claims, state), reply);
      if (outcome.kind !== 'again') return claims;
      await this.#sendToMicrosoft(response, { ...claims, authority: outcome.authority });
    } catch (error) {
      if (!isFailure(error)) throw error;
      if (error.code !== 'conflict') return sendFailurePage(response, error);
      log.warn({ event: 'owner-sign-in-refused' });
      throw new AccessDeniedError(
        "This server holds one person's notes, and you signed in to Microsoft as someone else. " +
          'If it is yours, connect again and choose the account that holds the notes.',
      );
    }
  }

  async #sendToMicrosoft(response: Response, claims: Claims<'signIn'>): Promise<void> {
    const { interactive, tokens } = this.#options;
    const state = STATE_PREFIX + tokens.issue('signIn', claims);
    sendRedirect(response, await interactive.authorizeUrl(this.#attempt(claims, state), state));
  }

  #attempt({ authority, scopes }: Claims<'signIn'>, state: string): BrowserAttempt {
    const { publicUrl, signer } = this.#options;
    // Derived from the state, the PKCE verifier makes Microsoft's code worthless for any other request.
    const verifier = sha256(signer.sign('owner-verifier', state));
    return {
      authority,
      scopes,
      verifier,
      redirectUri: callbackUrl(publicUrl),
      retry: RETRY,
      isAnonymous: true,
    };
  }
}

/** What the first sign-in asks Microsoft for, so that the endpoint works at once. */
function accessFor(endpoint: EndpointName): Access {
  if (endpoint === 'sharepoint') return { notes: 'none', sharepoint: true };
  return { notes: endpoint === 'main' ? 'write' : 'read' };
}

const anotherBrowser = () =>
  new AccessDeniedError(
    `This request began in another browser, or this one refuses the server's cookie. ${RETRY}`,
  );

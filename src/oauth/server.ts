import { InvalidClientError, TooManyRequestsError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { Router, type ErrorRequestHandler, type Request, type RequestHandler, type Response } from 'express';
import { rateLimit } from 'express-rate-limit';
import { MINUTE, SECOND } from '../core/clock.ts';
import { withDeadline } from '../core/deadline.ts';
import type { Signer } from '../core/signing.ts';
import { endpointNames, type EndpointName } from '../mcp/endpoint.ts';
import type { InteractiveSignIn } from '../microsoft/interactive.ts';
import { authorize, consent, ownerSignedIn } from './authorize.ts';
import { authenticateClient, type OAuthClient } from './clients.ts';
import { grantTokens, revokeToken } from './grants.ts';
import { endpointOpenedBy, type Issuer } from './issuer.ts';
import { resourceMetadata, serverMetadata } from './metadata.ts';
import { OwnerSignIn } from './owner-sign-in.ts';
import { parametersOf, readForm } from './parameters.ts';
import { refuseWithJson, refuseWithPage } from './refusals.ts';
import { resourceMetadataPath } from './resources.ts';
import { SignedTokens } from './tokens.ts';

const PAGES_PER_MINUTE = 120;
const WRONG_SECRETS_PER_MINUTE = 60;
/** Claude gives up on a token request after 10 seconds, and a slow store must be a 503 before that. */
const STORE_DEADLINE = 8 * SECOND;

interface Options extends Omit<Issuer, 'tokens' | 'owner'> {
  signer: Signer;
  /** With it, Approve leads through Microsoft and only the pinned account gets a code. */
  ownerSignIn: InteractiveSignIn | undefined;
}

/**
 * The authorization server for MCP clients, and the guard of the endpoints. The SDK's own router does not
 * fit: it has no consent step, one resource, a slash after the issuer, and compares secrets with `!==`.
 */
export class OAuthServer {
  readonly router = Router();
  readonly #issuer: Issuer;

  constructor({ signer, ownerSignIn: interactive, ...options }: Options) {
    const { publicUrl, clock, log } = options;
    const tokens = new SignedTokens(signer, clock);
    const owner = interactive && new OwnerSignIn({ publicUrl, interactive, tokens, signer, log });
    this.#issuer = { ...options, tokens, owner };

    this.router.get('/.well-known/oauth-authorization-server', publish(serverMetadata(publicUrl)));
    for (const endpoint of endpointNames) {
      this.router.get(resourceMetadataPath(endpoint), publish(resourceMetadata(publicUrl, endpoint)));
    }
    const authorizeRoute = this.#forPeople(authorize);
    this.router.route('/authorize').get(authorizeRoute).post(authorizeRoute);
    this.router.post('/consent', this.#forPeople(consent));
    this.router.post('/token', this.#forClients(grantTokens));
    this.router.post('/revoke', this.#forClients(revokeToken));
  }

  /** Answers Microsoft's reply to the owner's sign-in, which it expects in `response.locals.reply`. */
  ownerCallback(): (RequestHandler | ErrorRequestHandler)[] {
    return this.#forPeople(ownerSignedIn);
  }

  /** Answers 401, or sets `response.locals.connectionId`. Reads no store, so a revoked token lasts out its hour. */
  bearer(endpoint: EndpointName): RequestHandler {
    return (request, response, next) => {
      const token = request.headers.authorization?.match(/^Bearer +(.+)$/i)?.[1];
      const claims = token && this.#issuer.tokens.read('access', token);
      if (claims && endpointOpenedBy(this.#issuer, claims) === endpoint) {
        response.locals.connectionId = claims.connectionId;
        return next();
      }
      // RFC 6750: the challenge names an error only if a token came.
      const challenge = `Bearer ${token ? 'error="invalid_token", ' : ''}${this.#metadataPointer(endpoint)}`;
      response.status(401).set('WWW-Authenticate', challenge);
      response.json({
        error: 'invalid_token',
        error_description: token
          ? 'The access token has expired, or is not for this endpoint. Refresh it or authorize again.'
          : 'Authorize with OAuth, and send the access token in the Authorization header.',
      });
    };
  }

  #metadataPointer(endpoint: EndpointName): string {
    return `resource_metadata="${this.#issuer.publicUrl}${resourceMetadataPath(endpoint)}"`;
  }

  #forPeople(answer: (issuer: Issuer, request: Request, response: Response) => void | Promise<void>) {
    const handle: RequestHandler = (request, response) => answer(this.#issuer, request, response);
    return [noStore, limitPerAddress(PAGES_PER_MINUTE), readForm, handle, refuseWithPage(this.#issuer.log)];
  }

  /** Only wrong secrets reach the limiter: hosted Claude calls from addresses that all its users share. */
  #forClients(answer: (issuer: Issuer, client: OAuthClient, form: URLSearchParams) => Promise<object>) {
    const handleKnownClient: RequestHandler = async (request, response, next) => {
      const form = parametersOf(request);
      const client = authenticateClient(this.#issuer.clients, request.headers.authorization, form);
      if (!client) return next();
      response.json(
        await withDeadline(this.#issuer.clock, STORE_DEADLINE, () => answer(this.#issuer, client, form)),
      );
    };
    const refuseStranger: RequestHandler = (_request, response) => {
      response.set('WWW-Authenticate', `Basic realm="onenote-mcp", ${this.#metadataPointer('main')}`);
      throw new InvalidClientError(
        'The client id or secret is wrong or missing. Send both, as HTTP Basic or in a URL-encoded form.',
      );
    };
    return [
      noStore,
      readForm,
      handleKnownClient,
      limitPerAddress(WRONG_SECRETS_PER_MINUTE),
      refuseStranger,
      refuseWithJson(this.#issuer.log),
    ];
  }
}

function publish(metadata: object): RequestHandler {
  return (_request, response) => response.set('Access-Control-Allow-Origin', '*').json(metadata);
}

const noStore: RequestHandler = (_request, response, next) => {
  response.set('Cache-Control', 'no-store');
  next();
};

function limitPerAddress(limit: number): RequestHandler {
  return rateLimit({
    windowMs: MINUTE,
    limit,
    // Its checks print to the console when a caller sends forwarding headers that the app does not trust.
    validate: false,
    handler: (_request, _response, next) =>
      next(new TooManyRequestsError('Too many requests came from this address. Try again in a minute.')),
  });
}

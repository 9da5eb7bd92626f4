import { createHash } from 'node:crypto';
import { SHAREPOINT_SCOPES } from '../../microsoft/scopes.ts';
import { json, type Grant, type SimulatedReply, type SimulatedRequest } from '../exchange.ts';
import { Aadsts, type AadstsCode } from './aadsts.ts';
import {
  admits,
  CLIENT_ID,
  GRAPH_SCOPES,
  isPersonal,
  isRegistered,
  knowsTenant,
  OIDC_SCOPES,
  usersOf,
  type SimulatedUser,
} from './directory.ts';
import { Issuer, secret, type Approval } from './issuer.ts';
import { accountPage, formPostPage, messagePage } from './pages.ts';

type Asked = Omit<Approval, 'user'>;

/** Microsoft's sign-in service, for one public client and two users. Its public fields are switches. */
export class Entra {
  readonly clientId = CLIENT_ID;
  readonly authority: string;
  readonly owner: SimulatedUser;
  readonly other: SimulatedUser;
  readonly issuer: Issuer;
  /** Every request to the token endpoint. */
  readonly tokenRequests: { tenant: string; grantType: string; scopes: string[] }[] = [];

  redirectUris = ['http://localhost', 'http://localhost/connect/callback'];
  /** Whether an administrator lets work accounts grant SharePoint's scopes. */
  adminConsent = true;
  /** Refuses the device code, when it is asked for or once the person has signed in. */
  deviceCodeBlock: { code: AadstsCode; at: 'start' | 'poll' } | undefined;
  /** How many of the next polls are told to slow down. */
  slowDowns = 0;
  /** Runs before each answer. It can hold the request, or answer in Entra's place to simulate an outage. */
  intercept:
    | ((request: SimulatedRequest) => SimulatedReply | void | Promise<SimulatedReply | void>)
    | undefined;

  readonly #origin: string;
  readonly #codes = new Map<string, Approval & { redirectUri: string; challenge: string }>();
  readonly #devices = new Map<string, Asked & { userCode: string; outcome?: Approval | Aadsts }>();

  constructor(options: { origin: string; kind: 'work' | 'personal' }) {
    this.#origin = options.origin;
    this.authority = `${options.origin}/common`;
    ({ owner: this.owner, other: this.other } = usersOf(options.kind));
    this.issuer = new Issuer(options.origin);
  }

  grantOf(accessToken: string): Grant | undefined {
    return this.issuer.grantOf(accessToken);
  }

  expireAccessTokens(): void {
    this.issuer.expireAccessTokens();
  }

  revokeRefreshTokens(code: AadstsCode = 50173, suberror?: string): void {
    this.issuer.revokeRefreshTokens(code, suberror);
  }

  async handle(request: SimulatedRequest): Promise<SimulatedReply> {
    const intercepted = await this.intercept?.(request);
    if (intercepted) return intercepted;
    try {
      return this.#route(request);
    } catch (error) {
      if (!(error instanceof Aadsts)) throw error;
      return /authorize$|devicelogin$/.test(request.url.pathname)
        ? messagePage(400, error.message)
        : error.reply;
    }
  }

  #route({ method, url, body }: SimulatedRequest): SimulatedReply {
    const form = new URLSearchParams(body.toString());
    if (url.pathname === '/devicelogin') {
      return method === 'POST' ? this.#enterDeviceCode(form) : accountPage([this.owner, this.other]);
    }
    const [, tenant = '', ...rest] = url.pathname.split('/');
    if (!knowsTenant(tenant)) throw new Aadsts(90002);
    switch (`${method} ${rest.join('/')}`) {
      case 'GET v2.0/.well-known/openid-configuration':
        return this.#discovery(tenant);
      case 'GET oauth2/v2.0/authorize':
      case 'POST oauth2/v2.0/authorize':
        return this.#authorize(tenant, url.searchParams, form.get('username'));
      case 'POST oauth2/v2.0/devicecode':
        return this.#startDeviceCode(asked(tenant, form));
      case 'POST oauth2/v2.0/token':
        return this.#token(asked(tenant, form), form);
      default:
        throw new Aadsts(900144);
    }
  }

  #discovery(tenant: string): SimulatedReply {
    const base = `${this.#origin}/${tenant}`;
    return json({
      issuer: `${this.#origin}/{tenantid}/v2.0`,
      authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
      token_endpoint: `${base}/oauth2/v2.0/token`,
      end_session_endpoint: `${base}/oauth2/v2.0/logout`,
      jwks_uri: `${base}/discovery/v2.0/keys`,
    });
  }

  #authorize(tenant: string, query: URLSearchParams, username: string | null): SimulatedReply {
    const request = asked(tenant, query);
    const redirectUri = query.get('redirect_uri') ?? '';
    if (!isRegistered(redirectUri, this.redirectUris)) throw new Aadsts(50011);
    const challenge = query.get('code_challenge');
    const modes = ['response_type', 'response_mode', 'code_challenge_method'].map((name) => query.get(name));
    if (!challenge || modes.join() !== 'code,form_post,S256') throw new Aadsts(900144);
    if (username === null) return accountPage([this.owner, this.other], request.scopes);

    const state = query.get('state') ?? '';
    const outcome = this.#decide(request, username);
    if (outcome instanceof Aadsts) return formPostPage(redirectUri, { ...outcome.fields, state });
    const code = secret();
    this.#codes.set(code, { ...outcome, redirectUri, challenge });
    return formPostPage(redirectUri, { code, state });
  }

  #decide(request: Asked, username: string): Approval | Aadsts {
    const user = [this.owner, this.other].find((candidate) => candidate.username === username);
    if (!user) return new Aadsts(65004);
    if (!admits(request.tenant, user)) return new Aadsts(50020);
    const reserved = !isPersonal(user) && request.scopes.some((scope) => SHAREPOINT_SCOPES.includes(scope));
    if (reserved && !this.adminConsent) return new Aadsts(90094);
    for (const scope of request.scopes) this.issuer.consentOf(user).add(scope);
    return { ...request, user };
  }

  #startDeviceCode(request: Asked): SimulatedReply {
    if (this.deviceCodeBlock?.at === 'start') throw new Aadsts(this.deviceCodeBlock.code);
    const [deviceCode, userCode] = [secret(), crypto.randomUUID().slice(0, 8).toUpperCase()];
    this.#devices.set(deviceCode, { ...request, userCode });
    const page = `${this.#origin}/devicelogin`;
    return json({
      device_code: deviceCode,
      user_code: userCode,
      verification_uri: page,
      expires_in: 900,
      // Entra's is 5 seconds, which MSAL would sit out in real time.
      interval: 0.05,
      message: `To sign in, open ${page} and enter the code ${userCode}.`,
    });
  }

  #enterDeviceCode(form: URLSearchParams): SimulatedReply {
    const device = this.#devices.values().find(({ userCode }) => userCode === form.get('user_code'));
    if (!device) throw new Aadsts(70019);
    const block = this.deviceCodeBlock;
    device.outcome = block ? new Aadsts(block.code) : this.#decide(device, form.get('username') ?? '');
    return messagePage(200, 'You can close this window.');
  }

  #token({ tenant, scopes }: Asked, form: URLSearchParams): SimulatedReply {
    const field = (name: string) => form.get(name) ?? '';
    const grantType = field('grant_type');
    this.tokenRequests.push({ tenant, grantType, scopes });
    if (grantType === 'refresh_token') return this.issuer.refresh(field('refresh_token'), tenant, scopes);
    if (grantType.endsWith('device_code')) return this.#poll(field('device_code'));
    if (grantType !== 'authorization_code') throw new Aadsts(70003);

    const approval = this.#codes.get(field('code'));
    this.#codes.delete(field('code'));
    if (approval?.tenant !== tenant) throw new Aadsts(54005);
    if (approval.redirectUri !== field('redirect_uri')) throw new Aadsts(50011);
    const challenge = createHash('sha256').update(field('code_verifier')).digest('base64url');
    if (approval.challenge !== challenge) throw new Aadsts(501481);
    return this.issuer.issue(approval);
  }

  #poll(deviceCode: string): SimulatedReply {
    const device = this.#devices.get(deviceCode);
    if (!device) throw new Aadsts(70019);
    if (this.slowDowns > 0) {
      this.slowDowns--;
      throw new Aadsts(70016, { error: 'slow_down' });
    }
    if (!device.outcome) throw new Aadsts(70016);
    this.#devices.delete(deviceCode);
    if (device.outcome instanceof Aadsts) throw device.outcome;
    return this.issuer.issue(device.outcome);
  }
}

function asked(tenant: string, parameters: URLSearchParams): Asked {
  if (parameters.get('client_id') !== CLIENT_ID) throw new Aadsts(700016);
  const all = parameters.get('scope')?.split(' ') ?? [];
  const scopes = all.filter((scope) => !OIDC_SCOPES.includes(scope));
  const asksForNothing = scopes.length === 0 && !all.includes('openid');
  if (asksForNothing || scopes.some((scope) => !GRAPH_SCOPES.includes(scope))) throw new Aadsts(70011);
  return { tenant, scopes, offline: all.includes('offline_access') };
}

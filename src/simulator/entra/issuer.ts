import { randomBytes } from 'node:crypto';
import { json, type Grant, type SimulatedReply } from '../exchange.ts';
import { Aadsts, type AadstsCode } from './aadsts.ts';
import { admits, CLIENT_ID, isPersonal, type SimulatedUser } from './directory.ts';

/** What a person agreed to in one sign-in. */
export interface Approval {
  user: SimulatedUser;
  tenant: string;
  scopes: string[];
  offline: boolean;
}

export const secret = (): string => randomBytes(24).toString('base64url');
const encode = (value: unknown) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** Consent and tokens. Lifetimes follow real time, as MSAL's do. */
export class Issuer {
  accessTokenSeconds = 3600;
  /** Scopes that are left out of grants without a word. */
  withheldScopes: string[] = [];
  /** Whether a personal account's token from `/common` is refused at `/consumers` too. Reports leave that open. */
  commonTokensNeverRefresh = false;

  readonly #origin: string;
  readonly #consent = new Map<SimulatedUser, Set<string>>();
  readonly #accessTokens = new Map<string, Grant & { expiresAt: number }>();
  readonly #refreshTokens = new Map<string, { approval: Approval; endedBy?: Aadsts }>();

  constructor(origin: string) {
    this.#origin = origin;
  }

  consentOf(user: SimulatedUser): Set<string> {
    const scopes = this.#consent.get(user) ?? new Set();
    this.#consent.set(user, scopes);
    return scopes;
  }

  grantOf(accessToken: string): Grant | undefined {
    const found = this.#accessTokens.get(accessToken);
    return found && found.expiresAt > Date.now()
      ? { scopes: found.scopes, username: found.username }
      : undefined;
  }

  expireAccessTokens(): void {
    this.#accessTokens.clear();
  }

  revokeRefreshTokens(code: AadstsCode, suberror?: string): void {
    for (const token of this.#refreshTokens.values()) token.endedBy = new Aadsts(code, { suberror });
  }

  /** Issues a new refresh token and leaves the old one valid. */
  refresh(refreshToken: string, tenant: string, scopes: string[]): SimulatedReply {
    const { approval, endedBy } = this.#refreshTokens.get(refreshToken) ?? {};
    if (!approval || endedBy) throw endedBy ?? new Aadsts(70000);
    const { user } = approval;
    if (!admits(tenant, user)) throw new Aadsts(50020);
    const doomed = tenant === 'common' || (approval.tenant === 'common' && this.commonTokensNeverRefresh);
    if (isPersonal(user) && doomed) throw new Aadsts(70000);
    if (scopes.some((scope) => !this.consentOf(user).has(scope))) {
      throw isPersonal(user)
        ? new Aadsts(70000, { text: 'One or more scopes requested are unauthorized or expired.' })
        : new Aadsts(65001, { suberror: 'consent_required' });
    }
    return this.issue({ ...approval, scopes });
  }

  issue(approval: Approval): SimulatedReply {
    const { user, offline } = approval;
    // A work account's token carries everything that was ever consented to, whatever was asked for.
    const scopes = [...(isPersonal(user) ? approval.scopes : this.consentOf(user))].filter(
      (scope) => !this.withheldScopes.includes(scope),
    );
    const [accessToken, refreshToken] = [secret(), secret()];
    const expiresAt = Date.now() + this.accessTokenSeconds * 1000;
    this.#accessTokens.set(accessToken, { scopes, username: user.username, expiresAt });
    this.#refreshTokens.set(refreshToken, { approval });
    return json({
      token_type: 'Bearer',
      scope: [...scopes, 'openid', 'profile'].join(' '),
      expires_in: this.accessTokenSeconds,
      ext_expires_in: this.accessTokenSeconds,
      access_token: accessToken,
      refresh_token: offline ? refreshToken : undefined,
      id_token: this.#idToken(user),
      client_info: encode({ uid: user.objectId, utid: user.tenantId }),
    });
  }

  #idToken(user: SimulatedUser): string {
    const now = Math.floor(Date.now() / 1000);
    const claims = {
      ver: '2.0',
      iss: `${this.#origin}/${user.tenantId}/v2.0`,
      aud: CLIENT_ID,
      iat: now,
      exp: now + 3600,
      sub: user.objectId,
      oid: user.objectId,
      tid: user.tenantId,
      name: user.name,
      preferred_username: user.username,
    };
    return `${encode({ typ: 'JWT', alg: 'RS256' })}.${encode(claims)}.${secret()}`;
  }
}

import { json, type SimulatedReply } from '../exchange.ts';

const ERRORS = {
  50011: [
    'invalid_request',
    'The redirect URI in the request does not match those configured for the application.',
  ],
  50020: ['invalid_request', 'The user account does not exist in this tenant.'],
  50076: ['interaction_required', 'You must use multi-factor authentication to access this resource.'],
  50173: ['invalid_grant', 'The provided grant has expired due to it being revoked.'],
  53003: ['invalid_grant', 'Access has been blocked by Conditional Access policies.'],
  54005: ['invalid_grant', 'The authorization code was already redeemed, or is not valid.'],
  65001: ['invalid_grant', 'The user or administrator has not consented to use the application.'],
  65004: ['access_denied', 'User declined to consent to access the app.'],
  70000: ['invalid_grant', 'The provided grant is not valid.'],
  70003: ['unsupported_grant_type', 'The app requested an unsupported grant type.'],
  70011: ['invalid_scope', "The provided value for the input parameter 'scope' is not valid."],
  70016: ['authorization_pending', 'The user has not finished signing in.'],
  70019: ['expired_token', 'The verification code has expired.'],
  90002: ['invalid_tenant', 'The tenant was not found.'],
  90094: ['access_denied', 'The grant requires admin permission.'],
  501481: ['invalid_grant', 'The code_verifier does not match the code_challenge.'],
  530035: ['invalid_grant', 'Access has been blocked by security defaults.'],
  700016: ['unauthorized_client', 'The application was not found in the directory.'],
  700082: ['invalid_grant', 'The refresh token has expired due to inactivity.'],
  900144: ['invalid_request', 'The request lacks a required parameter, or has one that is not supported.'],
  7000218: ['invalid_client', "The request body must contain 'client_assertion' or 'client_secret'."],
} as const;

export type AadstsCode = keyof typeof ERRORS;

/** Thrown from any depth of the simulated Entra. */
export class Aadsts extends Error {
  readonly fields: { error: string; error_description: string; suberror?: string };
  readonly #code: AadstsCode;

  constructor(code: AadstsCode, options: { text?: string; error?: string; suberror?: string } = {}) {
    const { text = ERRORS[code][1], error = ERRORS[code][0], ...rest } = options;
    super(`AADSTS${code}: ${text}`);
    const trace = `Trace ID: ${crypto.randomUUID()} Correlation ID: ${crypto.randomUUID()}`;
    this.fields = { error, error_description: `${this.message} ${trace}`, ...rest };
    this.#code = code;
  }

  get reply(): SimulatedReply {
    return json({ ...this.fields, error_codes: [this.#code] }, 400);
  }
}

import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { DAY, HOUR, MINUTE, SECOND, type Clock } from '../core/clock.ts';
import type { Signer } from '../core/signing.ts';

export const lifetimes = {
  consent: 10 * MINUTE,
  signIn: 10 * MINUTE,
  code: 60 * SECOND,
  access: HOUR,
  refresh: 30 * DAY,
};

type Kind = keyof typeof lifetimes;

const Access = z.object({ clientId: z.string(), audience: z.string() });
const Asked = Access.extend({ redirectUri: z.string(), codeChallenge: z.string() });
const Granted = Access.extend({ connectionId: z.string() });
/** `browser` is the hash of its cookie, where the owner must sign in. */
const Consent = Asked.extend({ state: z.string().optional(), browser: z.string().optional() });

const claimSchemas = {
  consent: Consent,
  signIn: Consent.extend({ ...Granted.shape, authority: z.string(), scopes: z.array(z.string()) }),
  code: Asked.extend(Granted.shape),
  access: Granted,
  refresh: Granted,
};

export type Claims<K extends Kind> = z.infer<(typeof claimSchemas)[K]>;

const Envelope = z.object({ expiresAt: z.number() });

/** Everything that OAuth hands out is signed rather than stored, so any instance can check it. */
export class SignedTokens {
  readonly #signer: Signer;
  readonly #clock: Clock;

  constructor(signer: Signer, clock: Clock) {
    this.#signer = signer;
    this.#clock = clock;
  }

  issue<K extends Kind>(kind: K, claims: Claims<K>): string {
    return this.#signer.sign(`oauth ${kind}`, {
      kind,
      ...claimSchemas[kind].parse(claims),
      expiresAt: this.#clock.now() + lifetimes[kind],
      nonce: randomBytes(6).toString('base64url'),
    });
  }

  /** Undefined if `token` is altered, expired or of another kind. */
  read<K extends Kind>(kind: K, token: string): Claims<K> | undefined {
    const signed = this.#signer.verify(`oauth ${kind}`, token);
    const envelope = Envelope.safeParse(signed).data;
    if (!envelope || envelope.expiresAt <= this.#clock.now()) return undefined;
    return claimSchemas[kind].safeParse(signed).data as Claims<K> | undefined;
  }
}

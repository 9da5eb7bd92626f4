import type { INetworkModule, NetworkRequestOptions, NetworkResponse } from '@azure/msal-node';
import { z } from 'zod';
import { SECOND, type Clock } from '../core/clock.ts';
import { timeLeft } from '../core/deadline.ts';
import { entraError, EntraOutage, type EntraRefusal } from './refusal.ts';

const TIMEOUT = 10 * SECOND;
/** How much longer to wait between polls after each `slow_down` (RFC 8628, 3.5). */
const SLOWER = 5 * SECOND;

const OAuthError = z.object({ error: z.string(), error_description: z.string().optional() });

/** MSAL's HTTP. MSAL's own has no timeout on a POST, and drops Entra's reason from several of its errors. */
export class EntraNetwork implements INetworkModule {
  /** What was wrong with the latest reply. */
  lastError: EntraRefusal | EntraOutage | undefined;
  readonly #clock: Clock;
  #pollDelay = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  sendGetRequestAsync<T>(url: string, options?: NetworkRequestOptions): Promise<NetworkResponse<T>> {
    return this.#send(url, { headers: options?.headers });
  }

  async sendPostRequestAsync<T>(url: string, options?: NetworkRequestOptions): Promise<NetworkResponse<T>> {
    for (;;) {
      if (this.#pollDelay > 0) await this.#clock.sleep(this.#pollDelay);
      const reply = await this.#send<T>(url, {
        method: 'POST',
        headers: options?.headers,
        body: options?.body,
      });
      // MSAL would end a device-code sign-in here.
      if (OAuthError.safeParse(reply.body).data?.error !== 'slow_down') return reply;
      this.#pollDelay += SLOWER;
    }
  }

  async #send<T>(url: string, init: RequestInit): Promise<NetworkResponse<T>> {
    const signal = this.#clock.timeout(Math.min(TIMEOUT, timeLeft(this.#clock)));
    let status: number | undefined;
    try {
      const response = await fetch(url, { ...init, signal, redirect: 'error' });
      status = response.status;
      const body = JSON.parse(await response.text());
      const refused = OAuthError.safeParse(body).data;
      if (status >= 500 || status === 429 || (!response.ok && !refused)) throw new Error('No verdict.');
      this.lastError = refused && entraError(refused.error, refused.error_description);
      return { status, body, headers: Object.fromEntries(response.headers) };
    } catch (cause) {
      const how = status ? `its answer (HTTP ${status}) was of no use` : 'it could not be reached';
      this.lastError = new EntraOutage(signal.aborted ? 'it did not answer in time' : how, { cause });
      throw this.lastError;
    }
  }
}

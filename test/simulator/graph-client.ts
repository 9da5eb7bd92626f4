import { startMicrosoft, type MicrosoftOptions } from '../../src/simulator/microsoft.ts';
import { TestClock } from '../support/clock.ts';

/** A simulator, and bare `fetch` against it with a token for `scopes`: none of the product is involved. */
export async function startGraph(options: MicrosoftOptions & { scopes?: string[] } = {}) {
  const clock = new TestClock();
  const microsoft = await startMicrosoft({ clock, ...options });
  const { scopes = ['Notes.ReadWrite', 'Notes.ReadWrite.All', 'Files.Read.All'] } = options;
  const { issuer, owner: user } = microsoft.entra;
  for (const scope of scopes) issuer.consentOf(user).add(scope);
  const token = JSON.parse(String(issuer.issue({ user, scopes, tenant: 'common', offline: false }).body));

  /** `path` lies under the user's own OneNote unless it starts with a slash or is a URL. */
  function send(path: string, method = 'GET', body?: unknown, signal?: AbortSignal) {
    const headers = new Headers({ authorization: `Bearer ${token.access_token}` });
    const raw = typeof body === 'string' || body instanceof FormData;
    if (body && !(body instanceof FormData))
      headers.set('content-type', raw ? 'text/html' : 'application/json');
    const url = new URL(path, `${microsoft.origin}/v1.0/me/onenote/`);
    return fetch(url, { method, headers, signal, body: raw ? body : JSON.stringify(body) });
  }
  const json = async (...call: Parameters<typeof send>) => JSON.parse(await (await send(...call)).text());

  return {
    microsoft,
    clock,
    account: microsoft.account,
    faults: microsoft.faults,
    send,
    json,
    text: async (path: string) => (await send(path)).text(),
    /** The status, then Graph's error code if there is one: `400 20129`. */
    async outcome(...call: Parameters<typeof send>) {
      const response = await send(...call);
      const body = await response.text();
      return response.ok ? `${response.status}` : `${response.status} ${JSON.parse(body).error.code}`;
    },
    /** The titles or names in a listing. */
    async names(path: string): Promise<string[]> {
      const { value } = await json(path);
      return value.map((row: { title?: string; displayName?: string }) => row.title ?? row.displayName);
    },
    [Symbol.asyncDispose]: () => microsoft.close(),
  };
}

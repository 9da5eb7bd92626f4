import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

export type Era = 'legacy' | 'modern';

export const clientInfo = { name: 'onenote-mcp-tests', version: '1' };

/** A real SDK client of either era. It asks for the token at each request, so a test may move the clock. */
export async function connectClient(url: string, era: Era, token: () => string): Promise<Client> {
  const options = {
    fetch(input: string | URL, init?: RequestInit) {
      const headers = new Headers(init?.headers);
      headers.set('authorization', `Bearer ${token()}`);
      return fetch(input, { ...init, headers });
    },
  };
  if (era === 'legacy') {
    const client = new Client(clientInfo);
    await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
    return client;
  }
  const modern = await import('@modelcontextprotocol/client');
  const client = new modern.Client(clientInfo, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new modern.StreamableHTTPClientTransport(new URL(url), options));
  // The two agree in all that tests use.
  return client as unknown as Client;
}

type Block = { type: string; text: string; mimeType: string; data: string };

export const blocksOf = (result: Record<string, unknown>) => result.content as Block[];

/** The one text of a result that must be an error. */
export function errorText(result: Record<string, unknown>) {
  const [first, ...others] = blocksOf(result);
  assert.equal(result.isError, true, `Expected an error, but got ${first?.text.slice(0, 500)}`);
  assert.deepEqual(others, []);
  return first!.text;
}

import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

export type Era = 'legacy' | 'modern';

export const clientInfo = { name: 'onenote-mcp-tests', version: '1' };

type Send = (request: Request) => Promise<Response>;

/** Asks for the token at each request, so a test may move the clock past its expiry. */
export function withBearer(token: () => string): Send {
  return (request) => {
    request.headers.set('authorization', `Bearer ${token()}`);
    return fetch(request);
  };
}

/** A real SDK client of either era, whose requests go through `send`. */
export async function connectClient(url: string, era: Era, send: Send): Promise<Client> {
  const options = { fetch: (input: string | URL, init?: RequestInit) => send(new Request(input, init)) };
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

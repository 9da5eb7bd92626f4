import type { IncomingHttpHeaders } from 'node:http';

/** A request as the simulated services see it: whole, with an absolute URL. */
export interface SimulatedRequest {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface SimulatedReply {
  status: number;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** The connection breaks halfway through the body. */
  dropped?: boolean;
}

/** What an access token allows, and whose it is. */
export interface Grant {
  scopes: string[];
  username: string;
}

export function json(value: unknown, status = 200, headers: Record<string, string> = {}): SimulatedReply {
  return {
    status,
    headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
    body: JSON.stringify(value),
  };
}

/** Graph's error envelope. `code` is a string even where it is all digits. */
export function graphError(
  status: number,
  code: string,
  message: string,
  headers?: Record<string, string>,
): SimulatedReply {
  const innerError = { 'request-id': crypto.randomUUID() };
  return json({ error: { code, message, innerError } }, status, headers);
}

/** Thrown from any depth of a handler; the server answers with the Graph error that it describes. */
export class Refusal extends Error {
  readonly reply: SimulatedReply;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.reply = graphError(status, code, message);
  }
}

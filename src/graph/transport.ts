import { z } from 'zod';
import { SECOND, type Clock } from '../core/clock.ts';
import { timeLeft } from '../core/deadline.ts';
import type { Failure } from '../core/failure.ts';
import { limits, tooLarge } from '../core/limits.ts';
import { version } from '../core/version.ts';
import { GraphFailure } from './failure.ts';

/** A write gives up soonest, which leaves its tool call the time to find out whether it landed. */
export const timeouts = { write: 20 * SECOND, read: 30 * SECOND, download: 45 * SECOND };

export interface Outgoing {
  url: URL;
  /** What the request does, whatever its method: some reads are a POST. */
  kind: keyof typeof timeouts;
  method?: 'POST' | 'PATCH' | 'DELETE';
  headers?: Record<string, string>;
  body?: Body;
  /** Replaces the limit on a successful reply's size, and what is said when it is passed. */
  cap?: { bytes: number; subject: string; next: string };
  /** Abandons the request. */
  cancelled?: AbortSignal;
}

export interface Body {
  type: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export interface Reply {
  ok: boolean;
  status: number;
  headers: Headers;
  bytes: Uint8Array;
}

const DEFAULT_CAP = {
  bytes: limits.pageBytes,
  subject: "Microsoft's reply",
  next: 'Ask for less at a time.',
};

export const jsonBody = (value: unknown): Body => ({
  type: 'application/json',
  bytes: Buffer.from(JSON.stringify(value)),
});

export const outOfTime = (): GraphFailure =>
  new GraphFailure([
    'timeout',
    'The time for this call ran out before its request to Microsoft could be sent.',
    'Try again, with fewer calls at once.',
  ]);

/** One request and its whole reply. A redirect is returned, never followed, so `token` stays with this URL. */
export async function exchange(
  request: Outgoing,
  { service, clock, token }: { service: 'OneNote' | 'SharePoint'; clock: Clock; token?: string },
): Promise<Reply> {
  const timeAllowed = Math.min(timeouts[request.kind], timeLeft(clock));
  if (timeAllowed <= 0) throw outOfTime();
  const timeout = clock.timeout(timeAllowed);
  const signal = request.cancelled ? AbortSignal.any([timeout, request.cancelled]) : timeout;
  const outcome = await transfer(request, token, signal).catch((error: unknown) => {
    throw interrupted(error, { service, write: request.kind === 'write', timedOut: timeout.aborted });
  });
  if (outcome instanceof Error) throw outcome;
  return outcome;
}

/** Resolves once the reply's headers have come. Its errors can quote the URL: pass them through `interrupted`. */
export function startRequest(
  request: Omit<Outgoing, 'kind'>,
  token: string | undefined,
  signal: AbortSignal,
): Promise<Response> {
  return fetch(request.url, {
    method: request.method,
    headers: {
      'user-agent': `NONISV|onenote-mcp|onenote-mcp/${version}`,
      ...request.headers,
      ...(request.body && { 'content-type': request.body.type }),
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: request.body?.bytes,
    redirect: 'manual',
    signal,
  });
}

async function transfer(
  request: Outgoing,
  token: string | undefined,
  signal: AbortSignal,
): Promise<Reply | Failure> {
  const { ok, status, headers, body } = await startRequest(request, token, signal);
  const cap = (ok && request.cap) || DEFAULT_CAP;
  const refusal = () => tooLarge(cap.subject, cap.bytes, cap.next);
  if (Number(headers.get('content-length')) > cap.bytes) {
    await body?.cancel();
    return refusal();
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > cap.bytes) return refusal();
    chunks.push(chunk);
  }
  return { ok, status, headers, bytes: Buffer.concat(chunks) };
}

const NetworkError = z.object({ cause: z.object({ code: z.string() }) });
const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE/;

/** The error is not kept as the cause: it can quote a download link. */
export function interrupted(
  error: unknown,
  { service, write, timedOut }: { service: string; write: boolean; timedOut: boolean },
): GraphFailure {
  const code = NetworkError.safeParse(error).data?.cause.code ?? '';
  if (NEVER_CONNECTED.test(code)) {
    return new GraphFailure([
      'unavailable',
      `This server could not connect to ${service} (${code}).`,
      "Check the server's network connection and GRAPH_BASE_URL, then try again.",
    ]);
  }
  if (timedOut) {
    return new GraphFailure(
      [
        'timeout',
        `${service} did not answer in time.`,
        nextStep(write, 'Try again, or ask for less at a time.'),
      ],
      { maybeApplied: write },
    );
  }
  return new GraphFailure(
    [
      'unavailable',
      `The connection to ${service} broke before its reply was complete.`,
      nextStep(write, 'Try again in a moment.'),
    ],
    { maybeApplied: write, transient: true },
  );
}

/** Advice to try again must never reach someone whose write may have landed. */
export const nextStep = (maybeApplied: boolean, otherwise: string): string =>
  maybeApplied ? 'The change may have been made: check in OneNote before repeating it.' : otherwise;

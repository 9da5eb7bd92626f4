import type { RequestHandler } from 'express';
import type { Log } from '../core/log.ts';

/** What nginx and Cloud Run log for a caller that hung up before the answer. */
const CALLER_LEFT = 499;

/** Holds only names that this program defines. What a caller typed could be anything, so it is never logged. */
export interface RequestLine {
  verb: string;
  /** The route that matched; null if none did. */
  path: string | null;
  status: number;
  durationMs: number;
  method?: string;
  tool?: string;
}

export function logRequest(log: Log, line: RequestLine): void {
  log[levelOf(line.status)]({ event: 'request', ...line });
}

function levelOf(status: number): keyof Log {
  if (status >= 500) return 'error';
  return status >= 400 ? 'warn' : 'info';
}

/** A route adds `method` and `tool` to the line through `response.locals.rpc`. */
export function logRequests(log: Log): RequestHandler {
  return (request, response, next) => {
    const start = performance.now();
    response.once('close', () =>
      logRequest(log, {
        verb: request.method,
        path: request.route?.path ?? null,
        status: response.writableEnded ? response.statusCode : CALLER_LEFT,
        durationMs: Math.round(performance.now() - start),
        ...response.locals.rpc,
      }),
    );
    next();
  };
}

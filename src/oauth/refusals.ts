import { InvalidRequestError, OAuthError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { ErrorRequestHandler, Response } from 'express';
import { z } from 'zod';
import { isFailure } from '../core/failure.ts';
import { logBug, type Log } from '../core/log.ts';
import { sendProblemPage } from './pages.ts';
import { FORM_LIMIT_KB } from './parameters.ts';

interface Refusal {
  status: number;
  code: string;
  message: string;
}

const statusByCode: Record<string, number> = {
  invalid_client: 401,
  access_denied: 403,
  too_many_requests: 429,
};

const BodyParserError = z.object({ status: z.number().min(400).max(499) });

function refusalOf(error: unknown, log: Log): Refusal {
  if (error instanceof OAuthError) {
    return { status: statusByCode[error.errorCode] ?? 400, code: error.errorCode, message: error.message };
  }
  // An outage is never invalid_grant, which would make the client throw away tokens that are still good.
  if (isFailure(error)) {
    log.error({ event: 'oauth-unavailable', code: error.code });
    return { status: 503, code: 'temporarily_unavailable', message: error.message };
  }
  const status = BodyParserError.safeParse(error).data?.status;
  if (status) {
    const message = `The body must be a URL-encoded form of at most ${FORM_LIMIT_KB} KB.`;
    return { status, code: InvalidRequestError.errorCode, message };
  }
  const message = `The server failed. Its log has the details under ${logBug(log, error)}.`;
  return { status: 500, code: 'server_error', message };
}

const refusing =
  (log: Log, send: (response: Response, refusal: Refusal) => void): ErrorRequestHandler =>
  (error, _request, response, _next) =>
    send(response, refusalOf(error, log));

/** For the routes that a person sees. */
export const refuseWithPage = (log: Log): ErrorRequestHandler =>
  refusing(log, (response, { status, message }) => sendProblemPage(response, status, message));

/** For the routes that a client calls. */
export const refuseWithJson = (log: Log): ErrorRequestHandler =>
  refusing(log, (response, { status, code, message }) =>
    response.status(status).json({ error: code, error_description: message }),
  );

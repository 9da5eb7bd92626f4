import { InvalidRequestError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import express, { type Request, type RequestHandler } from 'express';

export const FORM_LIMIT_KB = 64;

export const readForm: RequestHandler = express.text({
  type: 'application/x-www-form-urlencoded',
  limit: FORM_LIMIT_KB * 1024,
});

/** A POST's form, or else the query. */
export function parametersOf(request: Request): URLSearchParams {
  if (request.method !== 'POST') return new URL(request.url, 'http://localhost').searchParams;
  return new URLSearchParams(typeof request.body === 'string' ? request.body : '');
}

/** RFC 6749: an empty parameter counts as absent, and none may come twice. */
export function optional(parameters: URLSearchParams, name: string): string | undefined {
  const values = parameters.getAll(name).filter(Boolean);
  if (values.length > 1) throw new InvalidRequestError(`${name} was sent more than once.`);
  return values[0];
}

export function required(parameters: URLSearchParams, name: string): string {
  const value = optional(parameters, name);
  if (value === undefined) throw new InvalidRequestError(`${name} is missing.`);
  return value;
}

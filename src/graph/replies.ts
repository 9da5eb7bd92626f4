import { z } from 'zod';
import { SECOND } from '../core/clock.ts';
import { GraphFailure } from './failure.ts';
import { nextStep, type Reply } from './transport.ts';

/** The reply's JSON, or undefined if it holds something else. */
function jsonOf(reply: Reply): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(reply.bytes));
  } catch {
    return undefined;
  }
}

export function decode<T>(reply: Reply, schema: z.ZodType<T>, { write = false } = {}): T {
  const parsed = schema.safeParse(jsonOf(reply));
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join('.');
  throw new GraphFailure(
    [
      'unavailable',
      `Microsoft's reply was cut short or not in the expected form${field ? ` at "${field}"` : ''}.`,
      nextStep(write, 'Try again; if it stays so, report it with the output of "onenote-mcp doctor".'),
    ],
    { status: reply.status, maybeApplied: write },
  );
}

/** One reply's part of a list. */
export type Batch<Row> = z.ZodType<{ value: Row[]; '@odata.nextLink'?: string | null }>;

export const batchOf = <Row>(row: z.ZodType<Row>): Batch<Row> =>
  z.object({ value: z.array(row), '@odata.nextLink': z.string().nullish() });

/** A code goes into messages and logs, so anything that is not plainly a code is dropped. */
export const ErrorCode = z
  .union([z.string().regex(/^[\w.-]{1,64}$/), z.number().transform(String)])
  .optional()
  .catch(undefined);

const ErrorReply = z.object({
  error: z.object({ code: ErrorCode, message: z.string().optional().catch(undefined) }),
});

export function errorOf(reply: Reply): { code?: string; message?: string } {
  return ErrorReply.safeParse(jsonOf(reply)).data?.error ?? {};
}

/** The instant that `Retry-After` names, in seconds or as a date. */
export function retryAfter(reply: Reply, now: number): number | undefined {
  const value = reply.headers.get('retry-after') ?? '';
  const at = /^\d{1,6}$/.test(value) ? now + Number(value) * SECOND : Date.parse(value);
  return Number.isNaN(at) ? undefined : at;
}

export const mediaTypeOf = (reply: Reply): string | null =>
  reply.headers.get('content-type')?.split(';')[0]?.trim().toLowerCase() || null;

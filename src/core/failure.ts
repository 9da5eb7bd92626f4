export type FailureCode =
  | 'bad_input'
  | 'bad_settings'
  | 'not_found'
  | 'ambiguous'
  | 'conflict'
  | 'too_large'
  | 'unreadable'
  | 'unsupported'
  | 'sign_in'
  | 'forbidden'
  | 'throttled'
  | 'budget_spent'
  | 'timeout'
  | 'unavailable'
  | 'store_unavailable'
  | 'write_unconfirmed';

/** An expected failure: what happened, then what to do about it. Anything else that is thrown is a bug. */
export class Failure extends Error {
  readonly code: FailureCode;
  readonly what: string;
  readonly next: string;

  constructor(code: FailureCode, what: string, next: string, options?: ErrorOptions) {
    super(`${what} ${next}`, options);
    this.code = code;
    this.what = what;
    this.next = next;
  }
}

/** Whether `error` is an expected failure, and one of `codes` if any are given. */
export function isFailure(error: unknown, ...codes: FailureCode[]): error is Failure {
  return error instanceof Failure && (codes.length === 0 || codes.includes(error.code));
}

/** Resolves to undefined instead of rejecting with one of `codes` (with any expected failure, if none are given). */
export async function ignoreFailure<T>(work: Promise<T>, ...codes: FailureCode[]): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (isFailure(error, ...codes)) return undefined;
    throw error;
  }
}

/** The `code` that Node and most libraries put on their errors. */
export const errorCode = (error: unknown): unknown =>
  error instanceof Error && 'code' in error ? error.code : undefined;

import { Failure, isFailure } from '../core/failure.ts';

/** A thrown error loses its class between threads, so a `Failure` crosses as a value. */
export interface SentFailure {
  failure: Pick<Failure, 'code' | 'what' | 'next'>;
}

/** Throws `error` on if it is a bug. */
export function toSentFailure(error: unknown): SentFailure {
  if (!isFailure(error)) throw error;
  return { failure: { code: error.code, what: error.what, next: error.next } };
}

export const fromSentFailure = ({ failure }: SentFailure): Failure =>
  new Failure(failure.code, failure.what, failure.next);

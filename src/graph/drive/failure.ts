import type { Failure } from '../../core/failure.ts';
import { GraphFailure } from '../failure.ts';

export type DriveFailureReason =
  | 'too-large'
  /** This one file, or this notebook's folder, cannot be had. Others may be. */
  | 'failed'
  /** No file can be had before `retryAt`. */
  | 'throttled'
  | 'forbidden'
  /** The work was cancelled, ran out of time or has no sign-in. That says nothing about the file. */
  | 'interrupted';

/** A failure to find or download section files, with what it means for the caller. */
export class DriveFailure extends GraphFailure {
  readonly reason: DriveFailureReason;

  constructor(reason: DriveFailureReason, failure: Failure) {
    super([failure.code, failure.what, failure.next], failure instanceof GraphFailure ? failure : {});
    this.reason = reason;
  }
}

export function reasonOf(failure: Failure): DriveFailureReason {
  if (failure instanceof DriveFailure) return failure.reason;
  if (failure.code === 'too_large') return 'too-large';
  if (failure.code === 'throttled') return 'throttled';
  if (failure.code === 'forbidden') return 'forbidden';
  // What did not come from Graph came from the sign-in or its store.
  if (!(failure instanceof GraphFailure)) return 'interrupted';
  return failure.status === 401 ? 'forbidden' : 'failed';
}

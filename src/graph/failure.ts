import { isoTime, MINUTE, SECOND } from '../core/clock.ts';
import { Failure, type FailureCode } from '../core/failure.ts';
import { counted } from '../core/notes.ts';

/** A failure's code, cause and next step. */
export type Explanation = [code: FailureCode, what: string, next: string];

interface Details {
  status?: number;
  graphCode?: string;
  retryAt?: number;
  maybeApplied?: boolean;
  transient?: boolean;
}

export class GraphFailure extends Failure {
  /** Absent when no reply came. */
  readonly status: number | undefined;
  readonly graphCode: string | undefined;
  readonly retryAt: number | undefined;
  /** A write that left this process and was not clearly refused. Read before sending it again. */
  readonly maybeApplied: boolean;
  /** The same read may well succeed in a moment. */
  readonly transient: boolean;

  constructor([code, what, next]: Explanation, details: Details = {}) {
    super(code, what, next);
    this.status = details.status;
    this.graphCode = details.graphCode;
    this.retryAt = details.retryAt;
    this.maybeApplied = details.maybeApplied ?? false;
    this.transient = details.transient ?? false;
  }
}

/** Ends a sentence with what Microsoft's support would ask for. */
export const withReference = (what: string, status: number, graphCode?: string): string =>
  `${what.slice(0, -1)} (HTTP ${status}${graphCode ? `, code ${graphCode}` : ''}).`;

/** Both the wait and the instant, since a model has no clock. */
export function tryAgainAt(retryAt: number, now: number): string {
  const wait = Math.max(SECOND, retryAt - now);
  const [size, unit] = wait > 2 * MINUTE ? [MINUTE, 'minute'] : [SECOND, 'second'];
  return `Try again in ${counted(Math.ceil(wait / size), unit)}, after ${isoTime(retryAt)}.`;
}

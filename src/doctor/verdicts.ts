import { isFailure, type Failure } from '../core/failure.ts';
import { GraphFailure } from '../graph/failure.ts';
import type { Verdict } from './report.ts';

export const judged = (holds: boolean, evidence: string): Verdict => ({
  status: holds ? 'confirmed' : 'refuted',
  evidence,
});

export const untestable = (evidence: string): Verdict => ({ status: 'untestable', evidence });

/** An expected failure as a value. */
export function attempt<T>(work: Promise<T>): Promise<T | Failure> {
  return work.catch((error: unknown) => {
    if (isFailure(error)) return error;
    throw error;
  });
}

/** Replies that say something about the request itself. Throttling, outages and missing access do not. */
const REJECTIONS = new Set([200, 400, 404, 500, 501]);

/** Only codes are passed on, since SharePoint's messages can quote a path. */
export function afterFailure(failure: Failure): Verdict {
  if (failure.code === 'budget_spent') return untestable('The requests for one run were used up first.');
  if (!(failure instanceof GraphFailure) || failure.status === undefined) {
    return untestable(`The request got no answer (${failure.code}).`);
  }
  const { status, graphCode } = failure;
  const evidence =
    status === 200
      ? 'The reply is not in the expected form.'
      : `The reply was HTTP ${status}${graphCode ? `, code ${graphCode}` : ''}.`;
  return REJECTIONS.has(status) ? judged(false, evidence) : untestable(evidence);
}

export async function probe(test: () => Promise<Verdict>): Promise<Verdict> {
  const outcome = await attempt(test());
  return isFailure(outcome) ? afterFailure(outcome) : outcome;
}

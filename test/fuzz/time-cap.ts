import { createContext, runInContext } from 'node:vm';

/** Far above any sound parser's time. */
export const MS_AN_INPUT = 10_000;
/** One for all inputs, because a context outlives several garbage collections and would count against the heap's cap. */
const context = createContext();

/** Ends a runaway loop or pattern, which no timer could. */
export function withinTimeCap(work: () => void): void {
  context.work = work;
  runInContext('work()', context, { timeout: MS_AN_INPUT });
}

import { DAY, HOUR } from '../../src/core/clock.ts';
import { startMicrosoft, type MicrosoftOptions } from '../../src/simulator/microsoft.ts';
import { sampleAccount } from '../../src/demo/sample.ts';
import { examine } from '../../src/doctor/examine.ts';
import { startApp, type StartOptions } from '../support/app.ts';
import { TestClock } from '../support/clock.ts';

/** The sample, with what it lacks for every fact to be testable: nested groups, and a page edited since it was made. */
export const fullAccount = (clock: TestClock) => ({
  ...sampleAccount(),
  'Work/Archive/2025/Tenders': [{ title: 'Shortlist', age: 4 * HOUR, created: clock.now() - DAY }],
  'Work/Inbox': [],
});

/** A signed-in installation for the doctor to examine. */
export async function startForDoctor({
  account,
  kind,
  ...options
}: StartOptions & Pick<MicrosoftOptions, 'kind'> = {}) {
  const made = new AsyncDisposableStack();
  const clock = new TestClock();
  const microsoft = made.use(await startMicrosoft({ account: account ?? fullAccount(clock), kind, clock }));
  const app = made.use(await startApp({ microsoft, clock, ...options }));
  microsoft.clearRequests();

  async function diagnose(env: Record<string, string> = {}, at = clock) {
    const report = await examine({ ...app.env, ...env }, at);
    const idsOf = (entries: { id: string; status: string }[], wanted: string) =>
      entries.filter(({ status }) => status === wanted).map(({ id }) => id);
    return {
      report,
      check: (id: string) => report.checks.find((check) => check.id === id)!,
      fact: (id: string) => report.facts.find((fact) => fact.id === id)!,
      failed: idsOf(report.checks, 'failed'),
      refuted: idsOf(report.facts, 'refuted'),
      untestable: idsOf(report.facts, 'untestable'),
    };
  }
  return { ...app, diagnose, [Symbol.asyncDispose]: () => made.disposeAsync() };
}

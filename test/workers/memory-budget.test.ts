import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { withDeadline } from '../../src/core/deadline.ts';
import { MemoryBudget } from '../../src/workers/memory-budget.ts';
import { TestClock } from '../support/clock.ts';

test('large work waits for room, small work passes it, and failed work gives its share back', async () => {
  const budget = new MemoryBudget(new TestClock(), 10);
  const started: string[] = [];
  const first = Promise.withResolvers<never>();
  const failing = budget.spend(8, () => first.promise);
  const huge = budget.spend(99, async () => started.push('huge'));
  await budget.spend(2, async () => started.push('small'));
  await setImmediate();
  assert.deepEqual(started, ['small']);

  first.reject(new Error('broken'));
  await assert.rejects(failing);
  await huge;
  assert.deepEqual(started, ['small', 'huge']);
});

test('a wait for room ends at the deadline with its cause, and the work is never started', async (t) => {
  const clock = new TestClock();
  const budget = new MemoryBudget(clock, 10);
  const first = Promise.withResolvers<void>();
  const running = budget.spend(8, () => first.promise);
  const work = t.mock.fn(async () => {});
  const refused = assert.rejects(
    withDeadline(clock, 5000, () => budget.spend(8, work)),
    /other large files.*one at a time/,
  );
  clock.advance({ seconds: 5 });
  await refused;

  first.resolve();
  await running;
  await budget.spend(10, async () => {});
  assert.equal(work.mock.callCount(), 0);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { MemoryBudget } from '../../src/workers/memory-budget.ts';

test('large work waits for room, small work passes it, and failed work gives its share back', async () => {
  const budget = new MemoryBudget(10);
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

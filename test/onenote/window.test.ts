import assert from 'node:assert/strict';
import { test } from 'node:test';
import { newestFirst, windowOf, type SortKey } from '../../src/onenote/window.ts';
import * as fc from '../support/fast-check.ts';

void test('windows, one after another, give every item once and in order, and only the last has no cursor', async () => {
  const stamps = fc.array(fc.nat(20), { maxLength: 200, size: 'max' });
  await fc.assert(
    fc.property(stamps, fc.integer({ min: 1, max: 30 }), (times, size) => {
      const pages = times.map((time, at) => ({ id: `${999 - at}`, time }));
      const windows = [];
      let after: SortKey | undefined;
      do {
        const { items, next } = windowOf(pages, ({ id, time }) => newestFirst(id, time), { size, after });
        windows.push(items);
        after = next ?? undefined;
      } while (after);

      const inOrder = pages.toSorted((a, b) => b.time - a.time || Number(a.id) - Number(b.id));
      assert.deepEqual(windows.flat(), inOrder);
      assert.equal(windows.length, Math.max(1, Math.ceil(pages.length / size)));
    }),
  );
});

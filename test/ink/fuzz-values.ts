/** Scans traces of up to a megabyte, long enough that a quadratic scan would not finish. */
import assert from 'node:assert/strict';
import { formatFrom } from '../../src/ink/format.ts';
import { mostPoints, scanValues } from '../../src/ink/values.ts';
import * as fc from '../support/fast-check.ts';

const unit = fc.constantFrom(...Array.from(`019, -+.e'"!*?#Té`), '1 1,', '**,', '1.5 ');
const stretch = fc
  .tuple(fc.string({ unit, maxLength: 3 }), fc.constantFrom(1, 2, 20_000))
  .map(([text, times]) => text.repeat(times));

await fc.assert(
  fc.property(fc.array(stretch, { maxLength: 4 }), (stretches) => {
    const text = stretches.join('');
    const out = new Float64Array(2 * mostPoints(text));
    const { end } = scanValues(text, formatFrom(), out, 0);
    assert.ok(out.length <= text.length + 4 && end <= out.length && out.every(Number.isFinite));
  }),
  { numRuns: 400 },
);

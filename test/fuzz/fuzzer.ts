// Runs in a process whose heap is capped. It prints its peak memory, or dies with the input that broke a parser.
import { isFailure } from '../../src/core/failure.ts';
import { parsers } from './parsers.ts';
import { withinTimeCap } from './time-cap.ts';
import * as fc from '../support/fast-check.ts';

const numRuns = Number(process.env.FUZZ_RUNS ?? 300);

for (const [name, parser] of Object.entries(parsers)) {
  const piece = fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom(...parser.pieces) },
    { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 2 }) },
  );
  const stretch = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));
  const times = fc.oneof(
    { weight: 4, arbitrary: fc.constant(1) },
    { weight: 1, arbitrary: fc.nat(parser.longest / 4) },
  );
  const property = fc.property(fc.array(fc.tuple(stretch, times), { maxLength: 8 }), (stretches) => {
    const text = stretches.map(([part, count]) => part.repeat(count)).join('');
    try {
      withinTimeCap(() => parser.parse(text.slice(0, parser.longest)));
    } catch (cause) {
      if (!isFailure(cause)) throw new Error(`The parser of ${name} broke.`, { cause });
    }
  });
  await fc.assert(property, { numRuns });
}
console.log(process.resourceUsage().maxRSS / 1024);

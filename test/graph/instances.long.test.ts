import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR, MINUTE } from '../../src/core/clock.ts';
import { ignoreFailure } from '../../src/core/failure.ts';
import { withPriority } from '../../src/core/priority.ts';
import { Gate } from '../../src/graph/limits/gate.ts';
import { RequestBudget } from '../../src/graph/limits/request-budget.ts';
import { OneNoteReader } from '../../src/graph/onenote/reader.ts';
import { generateAccount } from '../../src/simulator/generate.ts';
import * as fc from '../support/fast-check.ts';
import { eachStore } from '../support/stores.ts';
import { busiest, scriptedGraph } from './scripted-graph.ts';
import { simulatedGraph } from './simulated-graph.ts';

test('no mix of instances, kills, closes and pauses passes a limit', async () => {
  const step = fc.record({
    instance: fc.integer({ min: 0, max: 1 }),
    requests: fc.integer({ min: 1, max: 15 }),
    background: fc.boolean(),
    end: fc.constantFrom('stay', 'stay', 'close', 'kill'),
    seconds: fc.constantFrom(0, 1, 20, 59, 130, 1500),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 25 }), async (steps) => {
    await using graph = await scriptedGraph({ perMinute: 12, perHour: 50 });
    const gates = [graph.gate, new Gate(graph.options)];
    for (const { instance, requests, background, end, seconds } of steps) {
      const gate = gates[instance]!;
      const read = () =>
        gate.send({ kind: 'read', path: '/x' }, background ? new RequestBudget(1) : undefined);
      for (let sent = 0; sent < requests; sent++) await ignoreFailure(withPriority(true, read));
      if (end === 'close') await gate.close();
      if (end !== 'stay') gates[instance] = new Gate(graph.options);
      graph.clock.advance({ seconds });
    }
    assert.ok(graph.server.requests.length >= 15);
    assert.ok(busiest(graph.server.requests, MINUTE) <= 12);
    assert.ok(busiest(graph.server.requests, HOUR) <= 50);
  });
  await fc.assert(property, { numRuns: 15 });
});

for (const { name, options, open } of eachStore) {
  test(`two instances on ${name}, killed now and then, use the hour and get no 429`, options, async () => {
    await using graph = await simulatedGraph({ account: generateAccount().account }, open);
    const { sections } = await graph.reader.tree('me');
    assert.equal(sections.length, 568);
    const work = async (gate: Gate) => {
      const readers = [new OneNoteReader(gate), new OneNoteReader(gate, new RequestBudget(99))];
      const listings = sections.splice(0, 70).map((section, index) => readers[index % 2]!.pages(section));
      await Promise.all(listings.map((listing) => ignoreFailure(listing, 'throttled', 'budget_spent')));
    };
    for (let restarts = 0; restarts < 4; restarts++)
      await Promise.all([work(graph.gate), work(graph.newGate())]);

    const { throttle, requests } = graph.microsoft;
    assert.equal(throttle.refused, 0);
    assert.ok(requests.length >= 360 - 4 * 10, `${requests.length} requests`);
  });
}

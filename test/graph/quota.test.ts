import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { HOUR, MINUTE, SECOND, systemClock } from '../../src/core/clock.ts';
import { withDeadline } from '../../src/core/deadline.ts';
import { ignoreFailure } from '../../src/core/failure.ts';
import { withPriority } from '../../src/core/priority.ts';
import { RequestBudget } from '../../src/graph/limits/request-budget.ts';
import { Gate } from '../../src/graph/limits/gate.ts';
import { claimSlots, slotsAllowed } from '../../src/graph/limits/slots.ts';
import { FORMAT } from '../../src/store/format.ts';
import { busiest, failureOf, held, refuse, rows, scriptedGraph } from './scripted-graph.ts';

/** As for one page, or with a budget as for a sync. */
const read = (gate: Gate, budget?: RequestBudget, path = '/x') =>
  withPriority(true, () => gate.send({ kind: 'read', path }, budget));
const scan = (gate: Gate) => gate.send({ kind: 'read', path: '/scan' });
const together = (count: number, work: () => Promise<unknown>) =>
  Promise.all(Array.from({ length: count }, work));
async function inTurn(count: number, work: () => Promise<unknown>) {
  for (let done = 0; done < count; done++) await work();
}

/** Stops the real time by which slots are renewed, so that only requests cause writes. */
function stopRealTime(context: TestContext) {
  const now = systemClock.now();
  context.mock.method(systemClock, 'now', () => now);
}

test('the whole hour can be used, ten requests to a write, and it slides', async (context) => {
  stopRealTime(context);
  await using graph = await scriptedGraph();
  const { gate, clock, server } = graph;
  const start = clock.now();
  await inTurn(400, () => read(gate));

  const failure = await failureOf(read(gate));
  assert.deepEqual([failure.code, failure.retryAt], ['throttled', start + HOUR]);
  assert.match(failure.message, /400 requests an hour.*Try again in 57 minutes, after 2026-12-01T10:00:00/);
  assert.equal(busiest(server.requests, MINUTE), 120);
  assert.ok(graph.storeState.writes <= 42, `${graph.storeState.writes} writes`);

  await clock.sleep(start + HOUR - clock.now());
  assert.equal((await gate.quota()).left, 120);
});

test('very high limits cost next to no writes', async (context) => {
  stopRealTime(context);
  await using graph = await scriptedGraph({ perMinute: 100_000, perHour: 100_000 });
  await inTurn(200, () => read(graph.gate));
  assert.equal(graph.storeState.writes, 1);
  assert.equal((await graph.gate.quota()).left, 99_800);
});

test('closing gives back what was not used, and a kill over-counts a little', async () => {
  await using graph = await scriptedGraph();
  await inTurn(5, async () => {
    const shortLived = new Gate(graph.options);
    await read(shortLived);
    await shortLived.close();
  });
  assert.equal((await graph.gate.quota()).left, 395);

  const killed = held();
  graph.server.script.push(killed.hold);
  const unanswered = read(new Gate(graph.options));
  await killed.arrived;
  assert.equal((await graph.gate.quota()).left, 391);

  const { writes } = graph.storeState;
  await graph.gate.close();
  assert.equal(graph.storeState.writes, writes, 'a gate that sent nothing writes nothing');
  killed.release();
  await unanswered;
});

test('background work leaves a quarter of the minute and of the hour', async () => {
  await using graph = await scriptedGraph();
  const { gate, clock, server } = graph;
  const start = clock.now();
  const budget = new RequestBudget(350);
  await inTurn(300, () => read(gate, budget));
  assert.equal(busiest(server.requests, MINUTE), 90);

  assert.equal((await failureOf(read(gate, budget))).code, 'budget_spent');
  assert.equal(budget.spent, 300);
  assert.deepEqual(await gate.quota(), {
    perMinute: 120,
    perHour: 400,
    left: 100,
    backgroundLeft: 0,
    coolDownUntil: null,
    backgroundResumesAt: start + HOUR,
  });
  await inTurn(100, () => read(gate));
});

test('other calls leave a tenth of the hour to writes and single pages', async () => {
  await using graph = await scriptedGraph({ perHour: 50 });
  const { gate, clock } = graph;
  const opensAt = clock.now() + HOUR;
  await inTurn(45, () => scan(gate));

  const failure = await failureOf(scan(gate));
  assert.deepEqual([failure.code, failure.retryAt], ['throttled', opensAt]);
  assert.match(failure.message, /the last 5 are kept for writes/);
  await gate.send({ kind: 'write', method: 'DELETE', path: '/x' });
  await inTurn(4, () => read(gate));
  assert.match((await failureOf(read(gate))).message, /limit of 50 requests an hour is reached/);
});

test('a budget counts retries, and is not overdrawn by requests sent together', async () => {
  await using graph = await scriptedGraph();
  graph.server.script.push(refuse(401), refuse(503));
  const budget = new RequestBudget(5);
  await read(graph.gate, budget);
  assert.equal(budget.left, 2);
  await together(6, () => ignoreFailure(read(graph.gate, budget), 'budget_spent'));
  assert.deepEqual([budget.spent, graph.server.requests.length], [5, 5]);
});

test('cancelling a budget ends its wait for the minute', async () => {
  await using graph = await scriptedGraph({ perMinute: 2 });
  const budget = new RequestBudget(9);
  const sleep: typeof systemClock.sleep = (ms, signal) => {
    void setImmediate().then(() => budget.cancel());
    return systemClock.sleep(ms, signal);
  };
  const gate = new Gate({ ...graph.options, clock: { ...systemClock, sleep } });
  await read(gate, budget);
  assert.equal((await failureOf(read(gate, budget))).code, 'budget_spent');
  assert.deepEqual([budget.spent, budget.left], [1, 0]);
});

test('the minute is waited out only if the deadline allows', async () => {
  await using graph = await scriptedGraph({ perMinute: 2 });
  const { gate, clock } = graph;
  const call = () => withDeadline(clock, 45 * SECOND, () => read(gate));
  const opensAt = clock.now() + MINUTE + SECOND;
  await inTurn(2, call);

  const failure = await failureOf(call());
  assert.deepEqual([failure.code, failure.retryAt], ['throttled', opensAt]);
  clock.advance({ seconds: 30 });
  await call();
  assert.equal(clock.now(), opensAt);
});

test('background work holds three slots, and a tool call passes its queue', async () => {
  await using graph = await scriptedGraph();
  const { gate, server } = graph;
  const slow = held(3);
  server.otherwise = (response, request) =>
    (request.path.endsWith('/tool') ? rows([]) : slow.hold)(response, request);
  const sync = together(10, () => read(gate, new RequestBudget(1)));
  await slow.arrived;
  await read(gate, undefined, '/tool');
  assert.equal(server.requests.length, 4);
  slow.release();
  await sync;
});

test('one instance has four requests under way, and two have five', async () => {
  await using graph = await scriptedGraph();
  const { gate, server, clock } = graph;
  const [first, second] = [held(4), held(1)];
  server.otherwise = first.hold;
  const busy = together(4, () => read(gate));
  await first.arrived;

  server.otherwise = second.hold;
  const other = new Gate(graph.options);
  const alsoBusy = read(other);
  const queued = [gate, other].map((instance) =>
    failureOf(withDeadline(clock, SECOND, () => read(instance))),
  );
  await second.arrived;
  clock.advance({ seconds: 1 });
  for (const failure of await Promise.all(queued))
    assert.match(failure.message, /before its request .* could be sent/);
  assert.equal(server.requests.length, 5);

  first.release();
  second.release();
  await Promise.all([busy, alsoBusy]);
});

test('any number of instances have five under way, and idle ones give theirs up', async () => {
  await using graph = await scriptedGraph();
  const { server } = graph;
  const slow = held(5);
  server.otherwise = slow.hold;
  const gates = Array.from({ length: 8 }, () => new Gate(graph.options));
  const all = Promise.all(gates.map((gate) => together(2, () => read(gate))));
  await slow.arrived;
  for (const gate of gates) await gate.quota();
  slow.release();
  await all;
  assert.deepEqual([server.requests.length, server.mostAtOnce], [16, 5]);
});

test('slots are dealt out evenly, and first to those that have waited longest', () => {
  const holder = (owner: string, slots: number) => ({ owner, ...claimSlots(slots, 4, undefined) });
  const self = { owner: 'self', waitingSince: null };
  assert.equal(slotsAllowed(self, []), 4);
  assert.equal(slotsAllowed(self, [holder('a', 4)]), 1);
  assert.equal(slotsAllowed(self, [holder('a', 1)]), 2);
  assert.equal(slotsAllowed(self, [{ ...holder('killed', 4), slotsUntil: systemClock.now() }]), 4);

  const others = [...['t', 'u', 'v', 'w'].map((owner) => holder(owner, 1)), holder('waiting', 0)];
  assert.equal(slotsAllowed({ ...self, owner: 'z' }, others), 0);
  assert.equal(slotsAllowed({ owner: 'z', waitingSince: 1 }, others), 1);
});

test('a 429 stops every instance for minutes, and for longer when it repeats', async () => {
  await using graph = await scriptedGraph();
  const { gate, server, clock } = graph;
  const other = new Gate(graph.options);
  await read(other);

  for (const minutes of [5, 10, 20, 40, 40]) {
    server.script.push(minutes === 10 ? refuse(503, '10007') : refuse(429, '20166'));
    const until = clock.now() + minutes * MINUTE;
    for (const instance of [gate, gate, other, new Gate(graph.options)]) {
      const failure = await failureOf(read(instance));
      assert.deepEqual([failure.code, failure.retryAt], ['throttled', until]);
    }
    assert.equal((await other.quota()).coolDownUntil, until);
    clock.advance({ minutes });
  }
  assert.equal(server.requests.length, 6);
  assert.equal(graph.logs.filter(({ event }) => event === 'graph-throttled').length, 5);

  clock.advance({ hours: 1 });
  server.script.push(refuse(429));
  assert.equal((await failureOf(read(gate))).retryAt, clock.now() + 5 * MINUTE);
});

test('requests refused together are one refusal, and those behind them stay unsent', async () => {
  await using graph = await scriptedGraph();
  const refusal = held(4, refuse(429, '20166'));
  graph.server.otherwise = refusal.hold;
  const failures = Array.from({ length: 9 }, () => failureOf(read(graph.gate)));
  await refusal.arrived;
  refusal.release();
  for (const { retryAt } of await Promise.all(failures))
    assert.equal(retryAt, graph.clock.now() + 5 * MINUTE);
  assert.equal(graph.server.requests.length, 4);
});

test('a store outage is counted in memory and written down afterwards', async () => {
  await using graph = await scriptedGraph({ perHour: 30 });
  graph.storeState.trouble = 'down';
  await inTurn(30, () => read(graph.gate));
  assert.equal((await failureOf(read(graph.gate))).code, 'throttled');
  assert.equal((await graph.gate.quota()).left, 0);

  graph.storeState.trouble = undefined;
  await graph.gate.close();
  assert.equal((await new Gate(graph.options).quota()).left, 0);
});

test('a store that hangs holds up one request for five seconds', async () => {
  await using graph = await scriptedGraph();
  graph.storeState.trouble = 'hanging';
  const first = read(graph.gate);
  await setImmediate();
  graph.clock.advance({ seconds: 5 });
  await first;
  await read(graph.gate);
  assert.equal(graph.server.requests.length, 2);
});

test('a store that is busy with writes is asked again, and nothing is sent without a slot', async () => {
  await using graph = await scriptedGraph();
  const { gate, clock, storeState } = graph;
  storeState.trouble = 'busy';
  const reading = read(gate);
  await setImmediate();
  clock.advance({ seconds: 1 });
  await setImmediate();
  storeState.trouble = undefined;
  clock.advance({ seconds: 4 });
  await reading;
  assert.deepEqual([storeState.writes, graph.logs], [1, []]);
});

test('a damaged count starts afresh, and one of a newer format is left alone', async () => {
  await using graph = await scriptedGraph();
  const { documents, accountRoot } = graph.options.store;
  const path = `${accountRoot}/state/quota`;
  await documents.transact(async (transaction) => transaction.set(path, { spent: 'nonsense' }));
  await read(graph.gate);
  await graph.gate.close();
  assert.deepEqual(await documents.get(path), {
    format: FORMAT,
    spent: [{ at: graph.clock.now(), count: 1 }],
    blocks: [],
    coolDown: { until: 0, repeats: 0 },
  });

  await documents.transact(async (transaction) => transaction.set(path, { format: 99 }));
  await read(new Gate(graph.options));
  assert.deepEqual(await documents.get(path), { format: 99 });
});

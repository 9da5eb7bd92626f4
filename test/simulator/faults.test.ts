import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startGraph } from './graph-client.ts';

const account = { 'Work/Meetings': ['Kickoff'] };

test('the limits slide, count refused calls and name no time to retry', async () => {
  await using graph = await startGraph({ limits: { perHour: 124 } });
  for (let sent = 0; sent < 120; sent++) assert.equal(await graph.outcome('notebooks'), '200');
  const refused = await graph.send('notebooks');
  assert.deepEqual([refused.status, refused.headers.get('retry-after')], [429, null]);
  assert.equal(refused.headers.get('date'), 'Tue, 01 Dec 2026 09:00:00 GMT');

  graph.clock.advance({ minutes: 1 });
  const outcomes = [];
  for (let sent = 0; sent < 4; sent++) outcomes.push(await graph.outcome('notebooks'));
  assert.deepEqual(outcomes, ['200', '200', '200', '429 20166']);
  graph.clock.advance({ minutes: 59 });
  assert.equal(await graph.outcome('notebooks'), '200');
  assert.deepEqual([graph.microsoft.throttle.refused, graph.microsoft.throttle.limits.perMinute], [2, 120]);
});

test('a sixth request at once is refused', async () => {
  await using graph = await startGraph();
  const holds = Array.from({ length: 5 }, () => graph.faults.hold('GET'));
  const held = holds.map(() => graph.outcome('notebooks'));
  await Promise.all(holds.map((hold) => hold.reached));
  assert.equal(await graph.outcome('notebooks'), '429 20166');
  for (const hold of holds) hold.release();
  assert.deepEqual(await Promise.all(held), Array(5).fill('200'));
  assert.equal(await graph.outcome('notebooks'), '200');
});

for (const applied of [false, true]) {
  test(`each fault can strike ${applied ? 'after' : 'before'} a write takes effect`, async () => {
    await using graph = await startGraph({ account });
    const { faults } = graph;
    const page = graph.account.page('Work/Meetings/Kickoff');
    const commands = [{ target: 'body', action: 'append', content: 'Added' }];
    const append = (signal?: AbortSignal) =>
      graph.outcome(`pages/${page.id}/content`, 'PATCH', commands, signal);

    faults.fail('PATCH', { status: 503, code: '10002', applied });
    assert.equal(await append(), '503 10002');
    faults.reset('PATCH', { applied });
    await assert.rejects(append(), TypeError);
    faults.cut('PATCH', { applied });
    await assert.rejects(append(), TypeError);
    const caller = new AbortController();
    const giveUp = faults.hang('PATCH', { applied }).then(() => caller.abort());
    await Promise.all([giveUp, assert.rejects(append(caller.signal), { name: 'AbortError' })]);

    assert.equal(page.html().split('Added').length - 1, applied ? 4 : 0);
    assert.equal(await append(), '204');
  });
}

test('a held reply grows stale, and a held request does not', async () => {
  await using graph = await startGraph({ account });
  for (const [applied, name] of [
    [true, 'Reply'],
    [false, 'Request'],
  ] as const) {
    const hold = graph.faults.hold('/notebooks', { applied });
    const names = graph.names('notebooks');
    await hold.reached;
    graph.account.addFolder(name);
    hold.release();
    assert.equal((await names).includes(name), !applied);
  }
});

test('a reply can break off, with or without the connection', async () => {
  await using graph = await startGraph({ account });
  const whole = await graph.text('notebooks');
  graph.faults.cut('GET');
  await assert.rejects(graph.text('notebooks'), TypeError);
  graph.faults.cut('GET', { cleanly: true });
  assert.equal(await graph.text('notebooks'), whole.slice(0, whole.length >> 1));
});

test('faults keep to their matcher and count, and the log keeps services apart', async () => {
  await using graph = await startGraph({ account });
  const { faults, microsoft } = graph;
  faults.failExpand();
  faults.fail('/me/drive', { status: 429, code: 'busy', headers: { 'retry-after': '7' }, skip: 1 });
  faults.reply('/token', { status: 502 });

  assert.equal(await graph.outcome('notebooks?$expand=sections'), '500 19999');
  assert.equal(await graph.outcome('notebooks'), '200');
  assert.equal(await graph.outcome('/v1.0/me/drive'), '200');
  assert.equal((await graph.send('/v1.0/me/drive')).headers.get('retry-after'), '7');
  assert.equal(await graph.outcome('/v1.0/me/drive'), '200');
  await graph.send('/common/oauth2/v2.0/token', 'POST');
  faults.clear();
  assert.equal(await graph.outcome('notebooks?$expand=sections'), '200');

  const statuses = (['onenote', 'sharepoint', 'entra'] as const).map((service) =>
    microsoft.requestsTo(service).map(({ status }) => status),
  );
  assert.deepEqual(statuses, [[500, 200, 200], [200, 429, 200], [502]]);
  assert.equal(microsoft.requests[0].line, 'GET /v1.0/me/onenote/notebooks?$expand=sections');
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eachStore } from '../support/stores.ts';
import { runChaos } from './run.ts';

for (const [index, { name, options, open }] of eachStore.entries()) {
  test(`under faults on ${name}, nothing is lost, doubled or left unanswered`, options, async (t) => {
    const log = await runChaos({ seed: index + 1, rounds: 50, open });
    t.diagnostic(JSON.stringify(log));
    assert.ok(log.writes.done > 0 && Object.keys(log.faults).length > 3, 'The run proved too little.');
  });
}

for (const [index, idRule] of [true, false].entries()) {
  test(`the same with section files, where the rule for page ids ${idRule ? 'holds' : 'fails'}`, async (t) => {
    const log = await runChaos({ seed: index + 3, rounds: 50, open: eachStore[0]!.open, idRule });
    t.diagnostic(JSON.stringify(log));
    assert.ok(log.writes.done > 0 && log.downloads > 5, 'The run proved too little.');
  });
}

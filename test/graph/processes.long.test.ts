import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { childEnv } from '../support/cli.ts';
import { eachStore, temporaryLocalStore } from '../support/stores.ts';
import { held, rows, scriptedServer } from './scripted-graph.ts';

async function processesOn(open: (typeof eachStore)[number]['open'], count: number) {
  const made = new AsyncDisposableStack();
  const { settings, env } = made.use(await open());
  const server = made.use(await scriptedServer());
  const argument = JSON.stringify({ baseUrl: `${server.origin}/v1.0`, settings });
  const starting = Array.from({ length: count }, async () => {
    const child = spawn(process.execPath, [`${import.meta.dirname}/sender.ts`, argument], {
      env: childEnv(env),
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const exited = once(child, 'exit');
    const kill = async () => {
      child.kill('SIGKILL');
      await exited;
    };
    made.defer(kill);
    const nextLine = () => Promise.race([once(child.stdout, 'data'), exited]);
    await nextLine();
    const send = (requests: number) => (child.stdin.write(`${requests}\n`), nextLine());
    return { send, kill };
  });
  return { server, processes: await Promise.all(starting), [Symbol.asyncDispose]: () => made.disposeAsync() };
}

for (const { name, options, open } of eachStore) {
  // A laptop runs a process for each window. Cloud Run has one instance, two during a rollout, and a `sync` beside.
  const count = open === temporaryLocalStore ? 7 : 3;

  describe(`processes that share ${name}`, { ...options, timeout: 300_000 }, () => {
    test(`${count} have at most five requests open, and all are served`, async () => {
      await using shared = await processesOn(open, count);
      const slowly = rows([]);
      shared.server.otherwise = async (...exchange) => slowly(...(await setTimeout(1500, exchange)));

      await Promise.all(shared.processes.map(({ send }) => send(6)));

      assert.equal(shared.server.requests.length, 6 * count);
      assert.equal(shared.server.mostAtOnce, 5);
    });

    test('the slots of a killed one are freed, and those of a slow request are not', async () => {
      await using shared = await processesOn(open, 3);
      const { server, processes } = shared;
      const [killed, slow, next] = processes;
      const [ofSlow, ofKilled, ofNext] = [held(3), held(2), held(2)];
      server.otherwise = ofSlow.hold;
      const slowIsDone = slow!.send(3);
      await ofSlow.arrived;
      server.otherwise = ofKilled.hold;
      void killed!.send(2);
      await ofKilled.arrived;
      await killed!.kill();

      server.otherwise = ofNext.hold;
      const nextIsDone = next!.send(4);
      await ofNext.arrived;
      ofNext.release();
      await nextIsDone;
      ofSlow.release();
      await slowIsDone;

      assert.deepEqual([server.requests.length, server.mostAtOnce], [9, 5]);
    });
  });
}

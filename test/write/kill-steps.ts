import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import type { TestApp } from '../support/app.ts';
import { TestClock } from '../support/clock.ts';
import { account, another, intercepting, outage, start } from './support.ts';

type Arguments = Record<string, unknown>;
type Check = (survivor: TestApp, args: Arguments) => Promise<void>;

/**
 * Kills an instance before each step of a call in turn, until the call gets to its end. `prepare` gives its arguments.
 * A step is a change to the store or a request to OneNote, and a request that writes counts twice: before it takes
 * effect, and after.
 */
export async function killAtEachStep(
  tool: string,
  prepare: (app: TestApp) => Arguments | Promise<Arguments>,
  check: Check,
) {
  for (let fatalStep = 1; ; fatalStep++) {
    const clock = new TestClock();
    await using microsoft = await startMicrosoft({ account, clock });
    await using survivor = await start({ microsoft, clock });
    // No stamp gives a write away, and nothing is checked in a frozen notebook: only a mark can tell.
    await survivor.call('configure_mirror', { activeNotebookIds: [] });
    microsoft.account.quirks.pageStampsStay = true;

    const args = await prepare(survivor);

    const killed = Promise.withResolvers<unknown>();
    const released = Promise.withResolvers<void>();
    let steps = 0;
    const isFatal = () => ++steps === fatalStep;
    const isDead = () => steps >= fatalStep;
    const wrapStore = intercepting(async (operation) => {
      if (!isDead() && !(/^(set|transact|put|delete)$/.test(operation) && isFatal())) return;
      killed.resolve(true);
      await released.promise;
      throw outage();
    });
    // Its own timeouts, so that none fires while the survivor is at work.
    const victimClock = Object.assign(new TestClock(), {
      now: () => clock.now(),
      sleep: (ms: number) => clock.sleep(ms),
    });
    await using victim = await another(survivor, { wrapStore, clock: victimClock });
    const { faults } = microsoft;
    void faults.hang(({ service }) => service === 'onenote' && isFatal()).then(killed.resolve);
    void faults
      .hang(({ service, method }) => service === 'onenote' && method !== 'GET' && isFatal(), {
        applied: true,
      })
      .then(killed.resolve);

    const toolbox = victim.app.endpoints.main;
    const call = toolbox.call(toolbox.find(tool)!, args).then(() => false);
    const wasKilled = await Promise.race([killed.promise, call]);
    faults.clear();
    await check(survivor, args).catch((cause) =>
      assert.fail(new Error(`Killed at step ${fatalStep}`, { cause })),
    );

    faults.fail('', { status: 403, times: Infinity });
    released.resolve();
    // Each wait that the victim begins from here on ends at once.
    do victimClock.advance({ seconds: 45 });
    while (await Promise.race([call, setTimeout(5, true)]));
    if (!wasKilled) return assert.ok(fatalStep > 4);
  }
}

export const outlastLease = (app: TestApp) => app.clock.advance({ seconds: 50 });

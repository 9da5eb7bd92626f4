import assert from 'node:assert/strict';
import { SECOND, systemClock } from '../../src/core/clock.ts';
import { ignoreFailure } from '../../src/core/failure.ts';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { Random } from '../../src/simulator/random.ts';
import { Trash } from '../../src/user-data/trash.ts';
import type { eachStore } from '../support/stores.ts';
import { DriveFaults } from './drive-faults.ts';
import { startInstance, type Instance } from './instance.ts';
import { FastForwardClock } from './fast-forward-clock.ts';
import { notes, User } from './user.ts';
import { FaultInjector } from './faults.ts';

interface ChaosOptions {
  /** The seed decides the operations and the injected faults. Which request meets which fault also depends on real scheduling. */
  seed: number;
  rounds: number;
  /** Fills the mirror from section files too, with the rule for page ids holding or failing. */
  idRule?: boolean | undefined;
  open: (typeof eachStore)[number]['open'];
}

/**
 * Two instances on one store serve rounds of simultaneous operations while faults are injected. Afterwards every write must have
 * happened as often as its answer said, the sign-in must work, and the mirror must catch up. An unhandled rejection
 * fails the test that calls this.
 */
export async function runChaos({ seed, rounds, open, idRule }: ChaosOptions) {
  const clock = new FastForwardClock();
  // The gate times its slots by the system's clock, so a killed instance would keep them for hours of this one.
  using _system = replaceSystemClock(clock);
  await using microsoft = await startMicrosoft({ account: notes, clock });
  await using store = await open();
  if (seed % 2 === 0) Object.assign(microsoft.account.lag, { edits: 2 * SECOND, newPages: 2 * SECOND });
  microsoft.account.quirks.pageStampsStay = seed % 3 === 0;
  microsoft.account.quirks.eTags = seed % 4 < 2 ? 'all' : 'none';

  const random = new Random(seed);
  const user = new User(random, microsoft.account);
  const injector = new FaultInjector(new Random(-seed), microsoft);
  const sectionFiles = idRule !== undefined;
  microsoft.drive.idRule = idRule ?? true;
  const driveFaults = new DriveFaults(new Random(seed + 1000), microsoft);
  const start = () => startInstance({ microsoft, clock, store, scopes: { sectionFiles } });
  const stop = async (instance: Instance) => {
    await clock.run(instance[Symbol.asyncDispose]());
    assert.deepEqual(
      instance.logs.filter(({ event }) => event === 'bug'),
      [],
    );
  };
  const instances: Instance[] = [];
  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(async () => {
    await Promise.all(instances.map(stop));
  });
  for (let count = 0; count < 2; count++) instances.push(await start());

  let calls = 0;
  for (let round = 0; round < rounds; round++) {
    if (sectionFiles) {
      driveFaults.nextRound();
      // Only a first fill lets a file say which pages there are, so the copy is begun afresh now and then.
      if (round % 10 === 9)
        await clock.run(ignoreFailure(instances[0]!.app.onenote.sync!.dropCopy(), 'conflict'));
    }
    injector.inject(instances);
    const operations = user.operations(random.between(1, 4));
    const answers = await clock.run(
      Promise.all(operations.map((operation) => operation(random.pick(instances)))),
    );
    calls += answers.length;
    for (const { text } of answers) assert.doesNotMatch(text, /met a bug|connect_account|"retryable":false/);
    injector.clear(instances);

    for (const [index, instance] of instances.entries()) {
      if (!instance.isDead()) continue;
      await stop(instance);
      instances[index] = await start();
    }
    await clock.run(clock.sleep(0));
    clock.advance({ seconds: random.pick([0, 1, 20, 90, 400]) });
  }

  driveFaults.clear();
  const wait = () => clock.advance({ minutes: 20 });
  clock.advance({ hours: 1 });
  instances.push(await start());
  const newcomer = instances.at(-1)!;
  assert.equal((await clock.run(newcomer.post('/keepalive'))).kind, 'result', 'The sign-in is lost.');
  await clock.run(user.finishWhatWasBegun(newcomer, wait));
  await user.assertNothingLostOrDoubled(new Trash(store.store, clock));

  for (let runs = 0; runs < 3; runs++) {
    clock.advance({ days: 1 });
    await clock.run(newcomer.sync());
  }
  for (const { word, pageIds } of user.wordsWritten()) {
    const { items, source, note } = await clock.run(
      random.pick(instances).call('search_pages', { query: `"${word}"` }),
    );
    assert.deepEqual(
      [items.map(({ id }) => driveFaults.graphIdOf(id)).sort(), source],
      [pageIds.sort(), 'onenote'],
      `${word}: ${String(note)}`,
    );
  }
  return { calls, writes: user.reports, faults: injector.hits, downloads: microsoft.drive.downloads.length };
}

function replaceSystemClock(clock: FastForwardClock) {
  const real = { ...systemClock };
  Object.assign(systemClock, { now: clock.now.bind(clock), sleep: clock.sleep.bind(clock) });
  return { [Symbol.dispose]: () => void Object.assign(systemClock, real) };
}

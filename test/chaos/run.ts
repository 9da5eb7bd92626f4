import assert from 'node:assert/strict';
import { SECOND } from '../../src/core/clock.ts';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { Random } from '../../src/simulator/random.ts';
import { Trash } from '../../src/user-data/trash.ts';
import type { eachStore } from '../support/stores.ts';
import { startInstance, type Instance } from './instance.ts';
import { LeapingClock } from './leaping-clock.ts';
import { notes, User } from './user.ts';
import { Weather } from './faults.ts';

interface Voyage {
  /** It fixes the errands and the dice. Which request meets which fault also depends on real scheduling. */
  seed: number;
  rounds: number;
  open: (typeof eachStore)[number]['open'];
}

/**
 * Two instances on one store serve rounds of simultaneous errands in bad weather. Afterwards every write must have
 * happened as often as its answer said, the sign-in must work, and the mirror must catch up. An unhandled rejection
 * fails the test that calls this.
 */
export async function sail({ seed, rounds, open }: Voyage) {
  const clock = new LeapingClock();
  await using microsoft = await startMicrosoft({ account: notes, clock });
  await using store = await open();
  if (seed % 2 === 0) Object.assign(microsoft.account.lag, { edits: 2 * SECOND, newPages: 2 * SECOND });
  microsoft.account.quirks.pageStampsStay = seed % 3 === 0;

  const random = new Random(seed);
  const user = new User(random, microsoft.account);
  const weather = new Weather(new Random(-seed), microsoft);
  const start = () => clock.run(clock.during(startInstance({ microsoft, clock, store })));
  const retire = async (instance: Instance) => {
    await clock.run(instance[Symbol.asyncDispose]());
    assert.deepEqual(
      instance.logs.filter(({ event }) => event === 'bug'),
      [],
    );
  };
  const instances: Instance[] = [];
  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(async () => {
    await Promise.all(instances.map(retire));
  });
  for (let count = 0; count < 2; count++) instances.push(await start());

  let calls = 0;
  for (let round = 0; round < rounds; round++) {
    weather.brew(instances);
    const errands = user.errands(random.between(1, 4));
    const answers = await clock.run(Promise.all(errands.map((errand) => errand(random.pick(instances)))));
    calls += answers.length;
    for (const { text } of answers) assert.doesNotMatch(text, /met a bug|connect_account|"retryable":false/);
    weather.clear(instances);

    for (const [index, instance] of instances.entries()) {
      if (!instance.isDead()) continue;
      await retire(instance);
      instances[index] = await start();
    }
    await clock.run(clock.sleep(0));
    clock.advance({ seconds: random.pick([0, 1, 20, 90, 400]) });
  }

  const wait = () => clock.advance({ minutes: 20 });
  clock.advance({ hours: 1 });
  instances.push(await start());
  const newcomer = instances.at(-1)!;
  assert.equal((await clock.run(newcomer.post('/keepalive'))).kind, 'result', 'The sign-in is lost.');
  await clock.run(user.finishMoves(newcomer, wait));
  await user.assertNothingLostOrDoubled(new Trash(store.store, clock));

  for (let runs = 0; runs < 3; runs++) {
    clock.advance({ days: 1 });
    await clock.run(newcomer.sync());
  }
  for (const { word, pageIds } of user.wordsWritten()) {
    const { items, source } = await clock.run(
      random.pick(instances).call('search_pages', { query: `"${word}"` }),
    );
    assert.deepEqual([items.map(({ id }) => id).sort(), source], [pageIds.sort(), 'onenote'], word);
  }
  return { calls, writes: user.beliefs, faults: weather.struck };
}

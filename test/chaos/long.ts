// `npm run chaos`. CHAOS_SEEDS chooses the seeds, as in CHAOS_SEEDS=7,8.
import { test } from 'node:test';
import { eachStore } from '../support/stores.ts';
import { runChaos } from './run.ts';

const seeds = (process.env.CHAOS_SEEDS ?? process.env.WEATHER_SEEDS)?.split(',').map(Number) ?? [
  1, 2, 3, 4, 5, 6,
];

for (const seed of seeds) {
  for (const { name, options, open } of eachStore) {
    test(`seed ${seed} on ${name}`, options, async (t) => {
      // Seeds take turns in pairs: OneNote's API alone, then files with the rule for ids holding, then with it failing.
      const idRule = [undefined, true, false][Math.floor((seed - 1) / 2) % 3];
      t.diagnostic(JSON.stringify(await runChaos({ seed, rounds: 300, open, idRule })));
    });
  }
}

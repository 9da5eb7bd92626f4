import type { Hold } from '../../src/simulator/faults.ts';
import type { SimulatedMicrosoft } from '../../src/simulator/microsoft.ts';
import type { Random } from '../../src/simulator/random.ts';
import type { LoggedRequest } from '../../src/simulator/request-log.ts';
import type { Instance } from './instance.ts';

/** Faults at Microsoft, outages of the store, and kills. `struck` counts those that really met something. */
export class Weather {
  readonly struck: Record<string, number> = {};
  readonly #random: Random;
  readonly #microsoft: SimulatedMicrosoft;
  #lateRequest: Hold | undefined;

  constructor(random: Random, microsoft: SimulatedMicrosoft) {
    this.#random = random;
    this.#microsoft = microsoft;
  }

  count(kind: string) {
    this.struck[kind] = (this.struck[kind] ?? 0) + 1;
  }

  /** Sets the weather of one round. */
  brew(instances: Instance[]) {
    const random = this.#random;
    const { faults, entra } = this.#microsoft;
    const severity = random.pick([0, 1, 1, 3]);
    const strikes = (kind: string, percent: number) => (request: LoggedRequest) => {
      // Writes are the rare requests, and the ones at stake.
      const weight = request.service === 'onenote' && request.method !== 'GET' ? 4 : 1;
      const isStruck = random.fraction() * 100 < percent * severity * weight;
      if (isStruck) this.count(kind);
      return isStruck;
    };

    for (const applied of [false, true]) {
      const always = { applied, times: Infinity };
      faults.reset(strikes('reset', 0.6), always);
      void faults.hang(strikes('hang', 0.6), always);
      faults.fail(strikes('5xx', 0.4), { ...always, status: 500, code: '19999' });
      faults.fail(strikes('5xx', 0.6), { ...always, status: random.pick([502, 503, 504]) });
      faults.cut(strikes('cut reply', 0.6), { times: Infinity, cleanly: applied });
    }
    faults.fail(strikes('429', 0.25), { status: 429 });
    this.#lateRequest = faults.hold(strikes('late request', 0.6));
    if (random.fraction() < 0.1) entra.expireAccessTokens();

    const sufferers = random.pick([[], [], [], [], [random.pick(instances)], instances]);
    for (const { fate } of sufferers) {
      fate.stepsToOutage = random.between(0, 12);
      fate.stepsOfOutage = random.pick([1, 3, Infinity]);
    }
    if (random.fraction() < 0.15) random.pick(instances).fate.stepsToLive = random.between(1, 20);
  }

  clear(instances: Instance[]) {
    this.#microsoft.faults.clear();
    this.#lateRequest?.release();
    for (const { fate, isDead } of instances) {
      if (fate.stepsToOutage < 0) this.count('store outage');
      fate.stepsToOutage = Infinity;
      if (isDead()) this.count('kill');
      else fate.stepsToLive = Infinity;
    }
  }
}

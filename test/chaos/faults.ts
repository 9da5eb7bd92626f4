import type { Hold } from '../../src/simulator/faults.ts';
import type { SimulatedMicrosoft } from '../../src/simulator/microsoft.ts';
import type { Random } from '../../src/simulator/random.ts';
import type { LoggedRequest } from '../../src/simulator/request-log.ts';
import type { Instance } from './instance.ts';

/** Faults at Microsoft, outages of the store, and kills. `hits` counts those that really hit a request. */
export class FaultInjector {
  readonly hits: Record<string, number> = {};
  readonly #random: Random;
  readonly #microsoft: SimulatedMicrosoft;
  #lateRequest: Hold | undefined;

  constructor(random: Random, microsoft: SimulatedMicrosoft) {
    this.#random = random;
    this.#microsoft = microsoft;
  }

  count(kind: string) {
    this.hits[kind] = (this.hits[kind] ?? 0) + 1;
  }

  /** Injects the faults of one round. */
  inject(instances: Instance[]) {
    const random = this.#random;
    const { faults, entra } = this.#microsoft;
    const severity = random.pick([0, 1, 1, 3]);
    const byChance = (kind: string, percent: number) => (request: LoggedRequest) => {
      // Writes are the rare requests, and the ones at stake.
      const weight = request.service === 'onenote' && request.method !== 'GET' ? 4 : 1;
      const isHit = random.fraction() * 100 < percent * severity * weight;
      if (isHit) this.count(kind);
      return isHit;
    };

    for (const applied of [false, true]) {
      const always = { applied, times: Infinity };
      faults.reset(byChance('reset', 0.6), always);
      void faults.hang(byChance('hang', 0.6), always);
      faults.fail(byChance('5xx', 0.4), { ...always, status: 500, code: '19999' });
      faults.fail(byChance('5xx', 0.6), { ...always, status: random.pick([502, 503, 504]) });
      const collides = byChance('409', 0.5);
      faults.fail(
        (request) => request.service === 'onenote' && request.method !== 'GET' && collides(request),
        { ...always, status: 409, code: '30103' },
      );
      faults.cut(byChance('cut reply', 0.6), { times: Infinity, cleanly: applied });
    }
    faults.fail(byChance('429', 0.25), { status: 429 });
    this.#lateRequest = faults.hold(byChance('late request', 0.6));
    if (random.fraction() < 0.1) entra.expireAccessTokens();

    const affected = random.pick([[], [], [], [], [random.pick(instances)], instances]);
    for (const { faultPlan } of affected) {
      faultPlan.stepsToOutage = random.between(0, 12);
      faultPlan.stepsOfOutage = random.pick([1, 3, Infinity]);
    }
    if (random.fraction() < 0.15) random.pick(instances).faultPlan.stepsToLive = random.between(1, 20);
  }

  clear(instances: Instance[]) {
    this.#microsoft.faults.clear();
    this.#lateRequest?.release();
    for (const { faultPlan, isDead } of instances) {
      if (faultPlan.stepsToOutage < 0) this.count('store outage');
      faultPlan.stepsToOutage = Infinity;
      if (isDead()) this.count('kill');
      else faultPlan.stepsToLive = Infinity;
    }
  }
}

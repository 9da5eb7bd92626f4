import { SECOND } from '../../src/core/clock.ts';
import { Failure } from '../../src/core/failure.ts';
import { startApp, type StartOptions } from '../support/app.ts';
import { blocksOf } from '../support/mcp-client.ts';
import type { FastForwardClock } from './fast-forward-clock.ts';

export type Instance = Awaited<ReturnType<typeof startInstance>>;

/** What the user is told. A killed instance tells nothing. */
export type Answer = { kind: 'result' | 'error' | 'silence'; text: string };

const ANSWER_TIME = 50 * SECOND;

const outage = () => new Failure('store_unavailable', 'The store is down.', 'Try again.');

/** One server that can lose its store or be killed. A step is a store operation or a OneNote request. */
export async function startInstance(shared: StartOptions & { clock: FastForwardClock }) {
  const { clock } = shared;
  const faultPlan = { stepsToLive: Infinity, stepsToOutage: Infinity, stepsOfOutage: 0 };
  const isDead = () => faultPlan.stepsToLive <= 0;
  const isCutOff = () =>
    isDead() || (faultPlan.stepsToOutage <= 0 && faultPlan.stepsToOutage > -faultPlan.stepsOfOutage);

  // Asking before and after lets an operation take effect and still fail, as when its answer is lost.
  async function step<T>(work: () => Promise<T>, fails: () => boolean, failure: () => Failure) {
    if (!fails()) {
      const result = await work().finally(countStep);
      if (!fails()) return result;
    } else countStep();
    throw failure();
  }
  function countStep() {
    faultPlan.stepsToLive--;
    faultPlan.stepsToOutage--;
  }
  const withFaults = <Part extends object>(part: Part) =>
    new Proxy(part, {
      get:
        (_, name) =>
        (...args: unknown[]) =>
          step(() => clock.during(part[name](...args)), isCutOff, outage),
    });

  const server = await startApp({
    ...shared,
    wrapStore: (store) => ({
      ...store,
      documents: withFaults(store.documents),
      blobs: store.blobs && withFaults(store.blobs),
      close: () => store.close(),
    }),
  });

  const { gate, endpoints } = server.app;
  const send = gate.send.bind(gate);
  gate.send = (...args) => step(() => send(...args), isDead, outage);
  const dispatch = endpoints.main.call.bind(endpoints.main);
  endpoints.main.call = (...args) => clock.within(ANSWER_TIME, dispatch(...args));
  const client = await server.client();

  return {
    ...server,
    faultPlan,
    isDead,
    async ask(name: string, args: Record<string, unknown>): Promise<Answer> {
      const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 600 * SECOND });
      if (isDead()) return { kind: 'silence', text: '' };
      return { kind: result.isError ? 'error' : 'result', text: blocksOf(result)[0]!.text };
    },
    async post(route: string): Promise<Answer> {
      const { MIRROR_SYNC_SECRET, MCP_KEEPALIVE_SECRET } = server.env;
      const headers = { 'X-Sync-Secret': MIRROR_SYNC_SECRET, 'X-Keepalive-Secret': MCP_KEEPALIVE_SECRET };
      const response = await fetch(server.url + route, { method: 'POST', headers });
      const text = await response.text();
      return isDead() ? { kind: 'silence', text: '' } : { kind: response.ok ? 'result' : 'error', text };
    },
  };
}

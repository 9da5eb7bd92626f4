import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { Failure } from '../../src/core/failure.ts';
import { createLog } from '../../src/core/log.ts';
import type { GraphFailure } from '../../src/graph/failure.ts';
import { Gate } from '../../src/graph/limits/gate.ts';
import { OneNoteReader } from '../../src/graph/onenote/reader.ts';
import { OneNoteWriter } from '../../src/graph/onenote/writer.ts';
import { TestClock } from '../support/clock.ts';
import { temporaryLocalStore } from '../support/stores.ts';

export interface Seen {
  method: string;
  /** As it was on the wire, query included. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  at: number;
}
export type Answer = (response: ServerResponse, request: Seen) => unknown;

export const answer =
  (status: number, body: unknown = '', headers: Record<string, string> = {}): Answer =>
  (response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
export const refuse = (status: number, code?: string, headers = {}, message = 'secret words') =>
  answer(status, { error: { code, message } }, headers);
export const rows = (value: unknown[], more = {}) => answer(200, { value, ...more });
export const reset: Answer = (response) => response.destroy();

/** An answer that waits for `release`; `arrived` resolves once `count` requests are waiting. */
export function held(count = 1, reply = rows([])) {
  const arrival = Promise.withResolvers<void>();
  const release = Promise.withResolvers<void>();
  const hold: Answer = async (response, request) => {
    if (--count === 0) arrival.resolve();
    await release.promise;
    reply(response, request);
  };
  return { hold, arrived: arrival.promise, release: () => release.resolve() };
}

/** A loopback server that gives the answers in `script` in turn, for replies that the simulator never sends. */
export async function scriptedServer(clock = new TestClock()) {
  const state = { requests: [] as Seen[], script: [] as Answer[], otherwise: rows([]), mostAtOnce: 0 };
  let open = 0;
  const server = createServer((incoming, response) => {
    const { method = '', url: path = '', headers } = incoming;
    state.mostAtOnce = Math.max(state.mostAtOnce, ++open);
    response.once('close', () => open--);
    response.setHeader('date', new Date(clock.now()).toUTCString());
    void buffer(incoming).then((body) => {
      const request = { method, path, headers, body, at: clock.now() };
      state.requests.push(request);
      return (state.script.shift() ?? state.otherwise)(response, request);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(state, {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  });
}

/** A gate before a scripted server, on a real store whose transactions are counted and which can be taken down. */
export async function scriptedGraph(limits = {}) {
  const clock = new TestClock();
  const server = await scriptedServer(clock);
  const temporary = await temporaryLocalStore();
  const logs: Record<string, unknown>[] = [];
  const storeState = { writes: 0, trouble: undefined as 'down' | 'hanging' | 'busy' | undefined };
  const documents = new Proxy(temporary.store.documents, {
    get: (real, name: 'get' | 'transact') => (argument: never) => {
      const { trouble } = storeState;
      if (trouble === 'hanging' || (trouble === 'busy' && name === 'transact')) return new Promise(() => {});
      if (trouble === 'down') return Promise.reject(new Failure('store_unavailable', 'It is down.', 'Wait.'));
      if (name === 'transact') storeState.writes++;
      return real[name](argument);
    },
  });
  let renewals = 0;
  const options = {
    baseUrl: `${server.origin}/v1.0`,
    perMinute: 120,
    perHour: 400,
    ...limits,
    tokens: {
      accessToken: async (service: string, rejected?: string) =>
        `${service}-${rejected ? ++renewals : renewals}`,
      account: () => assert.fail('The gate has no use for the account.'),
    },
    store: { ...temporary.store, documents },
    clock,
    log: createLog({ write: (line) => void logs.push(JSON.parse(line)) }),
  };
  const gate = new Gate(options);
  return {
    server,
    clock,
    logs,
    storeState,
    options,
    gate,
    reader: new OneNoteReader(gate),
    writer: new OneNoteWriter(gate),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await temporary[Symbol.asyncDispose]();
    },
  };
}

export const failureOf = (work: Promise<unknown>): Promise<GraphFailure> =>
  work.then(
    () => assert.fail('It succeeded.'),
    (error) => (error instanceof Failure ? (error as GraphFailure) : Promise.reject(error)),
  );

/** The most requests within any span of `length`. */
export const busiest = (requests: { at: number }[], length: number) =>
  Math.max(
    0,
    ...requests.map((first) => requests.filter(({ at }) => at >= first.at && at < first.at + length).length),
  );

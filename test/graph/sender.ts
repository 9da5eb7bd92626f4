// A process that shares a store: for each number on standard input, it sends that many requests through its gate.
import { createInterface } from 'node:readline';
import { systemClock as clock } from '../../src/core/clock.ts';
import { ignoreFailure } from '../../src/core/failure.ts';
import { createLog } from '../../src/core/log.ts';
import { Gate } from '../../src/graph/limits/gate.ts';
import { openStore } from '../../src/store/open.ts';

const { baseUrl, settings } = JSON.parse(process.argv[2]!);
const store = await openStore(settings, clock);
const tokens = { accessToken: async () => 'token', account: () => Promise.reject(new Error('Not needed.')) };
const gate = new Gate({
  baseUrl,
  perMinute: 1200,
  perHour: 4000,
  tokens,
  store,
  clock,
  log: createLog({ write() {} }),
});
// As a server has read its sign-in by the time of its first request, which loads the store's client.
await ignoreFailure(store.documents.get(store.accountRoot));
console.log('ready');

for await (const line of createInterface({ input: process.stdin })) {
  await Promise.all(Array.from({ length: Number(line) }, () => gate.send({ kind: 'read', path: '/x' })));
  console.log('done');
}

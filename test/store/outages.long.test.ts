import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { SECOND } from '../../src/core/clock.ts';
import { withDeadline } from '../../src/core/deadline.ts';
import { BucketBlobs } from '../../src/store/bucket-blobs.ts';
import { openStore } from '../../src/store/open.ts';
import { TestClock } from '../support/clock.ts';
import { guardGoogleClients } from '../support/google-guards.ts';
import { startStorageStandIn } from '../support/storage-stand-in.ts';
import { needsFirestore, temporaryFirestore } from '../support/stores.ts';

await guardGoogleClients();
const clock = new TestClock();
const unavailable = { code: 'store_unavailable' };
const hurried = <T>(work: () => T) => withDeadline(clock, SECOND, work);

describe('Cloud Storage', () => {
  const blobsAt = (storageEmulatorHost: string, bucket = 'mirror') =>
    new BucketBlobs({ bucket, storageEmulatorHost }, clock);

  test('a hiccup is retried', async () => {
    await using storage = await startStorageStandIn('mirror');
    const blobs = blobsAt(storage.url.replace('http://', ''));
    storage.faults.push(503);
    await blobs.put('a', Buffer.from('bytes'));
    storage.faults.push('reset');
    assert.equal(String(await blobs.get('a')), 'bytes');
  });

  test('silence, errors and half an answer are outages, never a missing or shorter blob', async () => {
    await using storage = await startStorageStandIn('mirror');
    const blobs = blobsAt(storage.url);
    await blobs.put('a', Buffer.from('bytes'));
    storage.faults.push('cut', 'cut', 'cut', 'cut');
    await assert.rejects(blobs.get('a'), unavailable);
    assert.deepEqual(storage.faults, ['cut']);
    for (const fault of ['hang', 500] as const) {
      storage.faults.unshift(...Array(20).fill(fault));
      const calls = hurried(() => [
        blobs.get('a'),
        blobs.put('b', Buffer.alloc(1)),
        blobs.delete('a'),
        blobs.list(''),
      ]);
      await Promise.all(calls.map((call) => assert.rejects(call, unavailable)));
    }
  });

  test('a missing bucket and a missing role are named', async () => {
    await using storage = await startStorageStandIn('mirror');
    await assert.rejects(
      blobsAt(storage.url, 'other').put('a', Buffer.alloc(1)),
      /does not exist.*MIRROR_BUCKET/,
    );
    storage.faults.push(403);
    await assert.rejects(blobsAt(storage.url).get('a'), /roles\/storage.objectUser/);
  });
});

test('without Google credentials a call says how to get them, and the process lives on', async () => {
  const script = `
    import { openStore } from '${import.meta.resolve('../../src/store/open.ts')}';
    const store = await openStore({ kind: 'firestore', projectId: 'demo-onenote-mcp' }, Date);
    await store.documents.get('a/b').catch((failure) => console.log(failure.message));
    await store.close();`;
  const env = { ...process.env, FIRESTORE_EMULATOR_HOST: '', HOME: process.env.CLOUDSDK_CONFIG };
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script], {
    env,
  });
  assert.match(stdout, /No Google Cloud credentials.*gcloud auth application-default login/);
});

describe('Firestore', needsFirestore, () => {
  /** A store that reaches the emulator through a line which can be cut. */
  async function behindLine() {
    const temporary = await temporaryFirestore();
    const emulator = temporary.env.FIRESTORE_EMULATOR_HOST!;
    const { hostname, port } = new URL(`http://${emulator}`);
    const sockets = new Set<Socket>();
    let up = true;
    const line = createServer((near) => {
      if (!up) return void near.destroy();
      const far = connect(Number(port), hostname);
      for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
      near.pipe(far).pipe(near);
    });
    await once(line.listen(0, '127.0.0.1'), 'listening');
    const setLine = (isUp: boolean) => {
      up = isUp;
      if (!up) for (const socket of sockets) socket.destroy();
    };

    const store = await openStore(temporary.settings, clock);
    const path = `${store.mirrorRoot}/state/a`;
    process.env.FIRESTORE_EMULATOR_HOST = `127.0.0.1:${(line.address() as AddressInfo).port}`;
    await store.documents.set(path, { n: 1 }).finally(() => (process.env.FIRESTORE_EMULATOR_HOST = emulator));
    const dispose = async () => {
      await Promise.all([store.close(), temporary[Symbol.asyncDispose]()]);
      setLine(false);
      line.close();
    };
    return {
      documents: store.documents,
      direct: temporary.store.documents,
      path,
      setLine,
      [Symbol.asyncDispose]: dispose,
    };
  }

  test(
    'every call gives up in an outage, and no write lands once it is over',
    { timeout: 60 * SECOND },
    async () => {
      await using firestore = await behindLine();
      const { documents, path } = firestore;
      firestore.setLine(false);
      const calls = [
        documents.get(path),
        documents.set(path, { n: 2 }),
        documents.delete(path),
        hurried(() => documents.list('state')),
        hurried(() => documents.transact(async (t) => t.set(path, { ...(await t.get(path)), late: true }))),
      ];
      await Promise.all(calls.map((call) => assert.rejects(call, unavailable)));

      firestore.setLine(true);
      while (!(await documents.get(path).catch(() => undefined))) await setTimeout(100);
      await firestore.direct.transact((transaction) => transaction.get(path));
      assert.deepEqual(await firestore.direct.get(path), { n: 1 });
    },
  );

  test('a transaction that was given up on is not committed', async () => {
    await using temporary = await temporaryFirestore();
    const { documents, mirrorRoot } = temporary.store;
    const [reading, resumed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    await documents.get(mirrorRoot);
    const slow = hurried(() =>
      documents.transact(async (transaction) => {
        await transaction.get(mirrorRoot).then(() => reading.resolve());
        await resumed.promise;
        transaction.set(mirrorRoot, { late: true });
      }),
    );
    await Promise.all([reading.promise, assert.rejects(slow, unavailable)]);
    resumed.resolve();
    // Closing waits for the abandoned transaction to end.
    await setTimeout();
    await temporary.store.close();
    const again = await openStore(temporary.settings, clock);
    assert.equal(await again.documents.get(mirrorRoot), undefined);
    await again.close();
  });
});

test('work that outlives the store meets an outage, and no unhandled rejection', needsFirestore, async () => {
  await using temporary = await temporaryFirestore();
  const { documents, accountRoot } = temporary.store;
  await documents.get(accountRoot);
  await temporary.store.close();
  await assert.rejects(documents.get(accountRoot), { code: 'store_unavailable' });
});

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { after, before, describe, test } from 'node:test';
import { HOUR, MINUTE } from '../../src/core/clock.ts';
import { Failure } from '../../src/core/failure.ts';
import { MB } from '../../src/core/limits.ts';
import { spendOnce } from '../../src/store/once.ts';
import { openStore } from '../../src/store/open.ts';
import type { Blobs, Documents, Store } from '../../src/store/store.ts';
import { TestClock } from '../support/clock.ts';
import { eachStore } from '../support/stores.ts';

const ids = (listed: { id: string }[]) => listed.map(({ id }) => id);
const nested = (depth: number): Record<string, unknown> => ({ inner: depth > 1 ? nested(depth - 1) : 1 });

for (const { name, options, open } of eachStore) {
  describe(name, options, () => {
    const opened = new AsyncDisposableStack();
    let store: Store, secondInstance: Store, documents: Documents, blobs: Blobs;
    const collection = () => `${store.mirrorRoot}/${crypto.randomUUID()}`;

    before(async () => {
      const temporary = opened.use(await open());
      store = temporary.store;
      secondInstance = opened.adopt(await openStore(temporary.settings, new TestClock()), (it) => it.close());
      [documents, blobs] = [store.documents, store.blobs!];
    });
    after(() => opened.disposeAsync());

    test('a document comes back as it was set, is replaced whole, and can be deleted twice', async () => {
      const path = `${collection()}/0-A1!2 é`;
      const fields = {
        text: 'ノート 📓\0',
        n: 1.5,
        big: 2 ** 52,
        no: null,
        'a.b': [{ list: [true] }],
        empty: {},
      };
      assert.equal(await documents.get(path), undefined);
      await documents.set(path, fields);
      assert.deepEqual(await secondInstance.documents.get(path), fields);
      await documents.set(path, { n: 2 });
      assert.deepEqual(await documents.get(path), { n: 2 });
      await documents.delete(path);
      await documents.delete(path);
      assert.equal(await documents.get(path), undefined);
    });

    test('a listing holds direct children by id, and a subcollection outlives its parent', async () => {
      const parent = collection();
      for (const path of ['b', 'a', 'a/below/c']) await documents.set(`${parent}/${path}`, { path });
      assert.deepEqual(await documents.list(parent), [
        { id: 'a', fields: { path: 'a' } },
        { id: 'b', fields: { path: 'b' } },
      ]);
      await documents.delete(`${parent}/a`);
      assert.deepEqual(ids(await documents.list(parent)), ['b']);
      assert.deepEqual(ids(await documents.list(`${parent}/a/below`)), ['c']);
    });

    test('listSince goes by numeric revision and skips documents without one', async () => {
      const parent = collection();
      const revisions = { a: 10, b: 2, c: 9, d: 1, e: '5', f: null };
      for (const [id, revision] of Object.entries(revisions))
        await documents.set(`${parent}/${id}`, { revision });
      assert.deepEqual(ids(await documents.listSince(parent, 1, 10)), ['b', 'c', 'a']);
      assert.deepEqual(ids(await documents.listSince(parent, 0, 2)), ['d', 'b']);
      assert.deepEqual(await documents.listSince(parent, 10, 10), []);
    });

    test('what Firestore cannot hold is refused', async () => {
      const parent = collection();
      const refused = [
        { a: undefined },
        { a: [undefined] },
        { a: [[1]] },
        { a: new Date() },
        { a: NaN },
        nested(21),
      ];
      for (const fields of refused) await assert.rejects(documents.set(`${parent}/a`, fields), TypeError);
      for (const id of ['', '..', '__a__', 'a/b', 'é'.repeat(751)]) {
        await assert.rejects(documents.get(`${parent}/${id}`), TypeError);
      }
      await assert.rejects(documents.set(`${parent}/a`, { body: 'é'.repeat(MB / 2) }), { code: 'too_large' });
      assert.deepEqual(await documents.list(parent), []);

      await documents.set(`${parent}/large`, { body: 'x'.repeat(MB - 300) });
      await documents.set(`${parent}/deep`, nested(20));
      assert.deepEqual(ids(await documents.list(parent)), ['deep', 'large']);
    });

    test('a transaction that throws writes nothing, and its error comes out as it is', async () => {
      const path = `${collection()}/a`;
      const failure = new Failure('conflict', 'No.', 'Stop.');
      const refusing = documents.transact(async (transaction) => {
        await transaction.get(path);
        transaction.set(path, { n: 1 });
        throw failure;
      });
      await assert.rejects(refusing, (error) => error === failure);
      const readingLate = documents.transact(async (transaction) => {
        transaction.set(path, { n: 1 });
        await transaction.get(path);
      });
      await assert.rejects(readingLate, /all reads/);
      assert.equal(await documents.get(path), undefined);
    });

    test('transactions from two instances lose no update', async () => {
      const path = `${collection()}/counter`;
      const increment = (instance: Store) =>
        instance.documents.transact(async (transaction) => {
          const n = Number((await transaction.get(path))?.n ?? 0) + 1;
          transaction.set(path, { n });
          return n;
        });
      const results = await Promise.all([store, secondInstance, store, secondInstance].map(increment));
      assert.deepEqual(new Set(results), new Set([1, 2, 3, 4]));
    });

    test('an id is spent by exactly one instance, and is tidied away long after it expires', async () => {
      const clock = new TestClock();
      const spend = (instance: Store, id: string) => spendOnce(instance, clock, id, clock.now() + MINUTE);
      const firsts = await Promise.all([spend(store, 'a/code'), spend(secondInstance, 'a/code')]);
      assert.deepEqual(new Set(firsts), new Set([true, false]));

      clock.advance({ minutes: 2 });
      await spend(store, 'second');
      assert.equal(await spend(store, 'a/code'), false);
      clock.advance({ hours: 2 });
      await spend(store, 'third');
      assert.equal((await documents.list(`${store.accountRoot}/spent`)).length, 1);
    });

    test('a blob keeps its first bytes until it is deleted', async () => {
      const bytes = randomBytes(3 * MB);
      assert.equal(await blobs.get('ink/a #1+é'), undefined);
      await blobs.put('ink/a #1+é', new Uint8Array(bytes).subarray(1));
      await secondInstance.blobs!.put('ink/a #1+é', Buffer.from('other'));
      assert.ok(bytes.subarray(1).equals((await blobs.get('ink/a #1+é'))!));
      await blobs.delete('ink/a #1+é');
      await blobs.delete('ink/a #1+é');
      assert.equal(await blobs.get('ink/a #1+é'), undefined);

      await blobs.put('empty', new Uint8Array());
      assert.equal((await blobs.get('empty'))?.length, 0);
      await assert.rejects(blobs.get('../store.sqlite'), TypeError);
    });

    test('blobs are listed by prefix, with their age', async () => {
      const names = Array.from({ length: 30 }, (_, n) => `pages/a${n % 2}/${n}`).sort();
      await Promise.all([...names, 'pages/b', 'pagesa'].map((blob) => blobs.put(blob, Buffer.from(blob))));
      const listed = await blobs.list('pages/a');
      assert.deepEqual(
        listed.map((blob) => blob.name),
        names,
      );
      assert.ok(listed.every(({ createdAt }) => Math.abs(createdAt - Date.now()) < HOUR));
      assert.deepEqual(await blobs.list('nothing/'), []);
    });
  });
}

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdir, readdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { systemClock } from '../../src/core/clock.ts';
import { openStore } from '../../src/store/open.ts';
import { temporaryLocalStore } from '../support/stores.ts';

test(
  'everything that the store creates is for its owner only',
  { skip: process.platform === 'win32' },
  async () => {
    await using temporary = await temporaryLocalStore();
    const dataDir = join(temporary.env.ONENOTE_DATA_DIR!, 'new');
    const store = await openStore({ ...temporary.settings, kind: 'local', dataDir }, systemClock);
    await store.documents.set('a/b', {});
    await store.blobs!.put('ink/a', Buffer.from('x'));
    const modes: Record<string, string> = {};
    for (const name of ['.', ...(await readdir(dataDir, { recursive: true }))]) {
      modes[name] = ((await stat(join(dataDir, name))).mode & 0o777).toString(8);
    }
    await store.close();
    assert.deepEqual(modes, {
      '.': '700',
      blobs: '700',
      'blobs/ink': '700',
      'blobs/ink/a': '600',
      'store.sqlite': '600',
      'store.sqlite-shm': '600',
      'store.sqlite-wal': '600',
    });
  },
);

test("the store's log stays small, since a nearly full disk must have room for it", async () => {
  await using temporary = await temporaryLocalStore();
  const store = await openStore(temporary.settings, systemClock);
  for (let round = 0; round < 60; round++)
    await store.documents.set('a/b', { text: `${round % 10}`.repeat(200_000) });
  const { size } = await stat(join(temporary.env.ONENOTE_DATA_DIR!, 'store.sqlite-wal'));
  await store.close();
  assert.ok(size < 5_000_000, `${size} bytes`);
});

test('processes that create one store together lose no update and print nothing', async () => {
  await using temporary = await temporaryLocalStore();
  const settings = { ...temporary.settings, dataDir: join(temporary.env.ONENOTE_DATA_DIR!, 'shared') };
  const script = `
    import { openStore } from '${import.meta.resolve('../../src/store/open.ts')}';
    const { documents, blobs, close } = await openStore(${JSON.stringify(settings)});
    for (let n = 0; n < 50; n++) {
      await documents.transact(async (t) => t.set('a/counter', { n: ((await t.get('a/counter'))?.n ?? 0) + 1 }));
    }
    await blobs.put('same', Buffer.alloc(1e6, process.pid));
    await close();`;
  const run = () =>
    promisify(execFile)(process.execPath, ['--no-warnings', '--input-type=module', '--eval', script]);
  for (const { stderr } of await Promise.all([run(), run(), run()])) assert.equal(stderr, '');

  const store = await openStore(settings, systemClock);
  assert.deepEqual(await store.documents.get('a/counter'), { n: 150 });
  const blob = (await store.blobs!.get('same'))!;
  assert.deepEqual([blob.length, new Set(blob).size], [1e6, 1]);
  await store.close();
});

test('a folder that cannot be used, and a file that is no database, are named', async () => {
  await using temporary = await temporaryLocalStore();
  const folder = join(temporary.env.ONENOTE_DATA_DIR!, 'damaged');
  const openAt = (dataDir: string) =>
    openStore({ ...temporary.settings, kind: 'local', dataDir }, systemClock);
  await mkdir(folder);
  await writeFile(join(folder, 'store.sqlite'), 'not SQLite '.repeat(100));
  await assert.rejects(openAt(folder), { code: 'store_unavailable', message: /not a database.*backup/ });
  await assert.rejects(openAt(join(folder, 'store.sqlite')), {
    code: 'store_unavailable',
    next: /ONENOTE_DATA_DIR/,
  });
});

test('a row that was edited into something other than a JSON object is named', async () => {
  await using temporary = await temporaryLocalStore();
  const { documents, location } = temporary.store;
  using database = new DatabaseSync(location);
  const damaged = { code: 'unreadable', message: /a\/b is not a JSON object/ };
  for (const text of ['{"n": 1', 'null', '']) {
    await documents.set('a/b', { n: 1 });
    database.prepare('UPDATE documents SET fields = ?').run(text);
    await assert.rejects(documents.get('a/b'), damaged);
    await assert.rejects(documents.list('a'), damaged);
    await assert.rejects(
      documents.transact((transaction) => transaction.get('a/b')),
      damaged,
    );
  }
});

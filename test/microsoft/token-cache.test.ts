import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import { eachStore } from '../support/stores.ts';
import { startRig } from './rig.ts';

for (const { name, options, open } of eachStore) {
  describe(name, options, () => {
    test('a refresh is stored with the blob before it, and a cached token is not', async () => {
      await using rig = await startRig({ open });
      const before = await rig.stored();
      await rig.signIn.accessToken('onenote');
      assert.equal(rig.calls.transact, 0);

      rig.clock.advance({ days: 7 });
      await rig.signIn.keepAlive();
      const after = await rig.stored();
      assert.notEqual(after.cache, before.cache);
      assert.deepEqual(after, {
        ...before,
        cache: after.cache,
        previousCache: before.cache,
        updatedAt: '2026-12-08T09:00:00.000Z',
      });
    });

    test("a document that holds only MSAL's blob works, and pins its account", async () => {
      await using rig = await startRig({ open, grant: { teamNotebooks: true } });
      await rig.overwrite({ cache: (await rig.stored()).cache });
      const username = rig.entra.other.username;
      await assert.rejects(signInAsSimulatedUser(rig.instance(), { username }), /different account/);

      await rig.signIn.keepAlive();
      assert.deepEqual(rig.entra.tokenRequests.at(-1)?.scopes, ['Notes.ReadWrite', 'Notes.ReadWrite.All']);
      assert.ok(rig.entra.grantOf(await rig.signIn.accessToken('onenote')));
    });

    test('two instances that refresh at once both succeed and leave a working sign-in', async () => {
      await using rig = await startRig({ open });
      const before = await rig.stored();
      const held = rig.holdTokenRequests(2);
      const both = Promise.all([rig.signIn.keepAlive(), rig.instance().keepAlive()]);
      await held.arrived;
      held.release();
      await both;

      assert.equal((await rig.stored()).previousCache, before.cache);
      await rig.instance().keepAlive();
    });
  });
}

test('a slow refresh does not overwrite a sign-in that was made meanwhile', async () => {
  await using rig = await startRig();
  const held = rig.holdTokenRequests();
  const slow = rig.signIn.keepAlive();
  await held.arrived;
  await signInAsSimulatedUser(rig.instance(), { sharepoint: true });
  const newer = await rig.stored();
  held.release();
  await slow;
  assert.deepEqual(await rig.stored(), newer);
});

test('a refusal of the old sign-in is not reported once a new one is stored', async () => {
  await using rig = await startRig();
  const token = await rig.signIn.accessToken('onenote');
  rig.entra.revokeRefreshTokens();
  const held = rig.holdTokenRequests();
  const renewing = rig.signIn.accessToken('onenote', token);
  await held.arrived;
  await signInAsSimulatedUser(rig.instance());
  held.release();
  assert.notEqual(await renewing, token);
  assert.deepEqual(rig.logs, []);
});

test('a cache from which MSAL dropped the refresh token is not stored', async () => {
  await using rig = await startRig();
  const before = await rig.stored();
  rig.entra.revokeRefreshTokens(50173, 'bad_token');
  await assert.rejects(rig.signIn.keepAlive(), { reason: 'silent-failed' });
  assert.deepEqual(await rig.stored(), before);
  assert.deepEqual(
    rig.logs.map(({ event }) => event),
    ['token-cache-write-refused', 'graph-auth-failure'],
  );
});

test('a write is retried, and keepAlive fails if it never lands', async () => {
  await using rig = await startRig();
  const before = await rig.stored();
  rig.failures.transact = 2;
  await rig.signIn.keepAlive();
  assert.equal((await rig.stored()).previousCache, before.cache);

  rig.failures.transact = Infinity;
  await assert.rejects(rig.signIn.keepAlive(), { reason: 'cache-unavailable', retryable: true });
});

test('a blob without access tokens finds out what was granted', async () => {
  await using rig = await startRig({ grant: { readOnly: true } });
  const blob = { ...JSON.parse(String((await rig.stored()).cache)), AccessToken: {} };
  await rig.overwrite({ cache: JSON.stringify(blob, null, 2) });
  assert.deepEqual(rig.entra.grantOf(await rig.signIn.accessToken('onenote'))?.scopes, ['Notes.Read']);
  assert.deepEqual((await rig.signIn.account()).scopes, ['Notes.Read']);
});

test('a damaged blob stays pinned to its account, and does not displace previousCache', async () => {
  await using rig = await startRig();
  await rig.signIn.keepAlive();
  const good = await rig.stored();
  await rig.overwrite({ ...good, cache: '{"Account":' });

  const username = rig.entra.other.username;
  await assert.rejects(signInAsSimulatedUser(rig.instance(), { username }), /different account/);
  await signInAsSimulatedUser(rig.instance());
  assert.equal((await rig.stored()).previousCache, good.previousCache);
});

test('restoring previousCache brings a sign-in back', async () => {
  await using rig = await startRig();
  await rig.signIn.keepAlive();
  const good = await rig.stored();
  await rig.overwrite({ ...good, cache: '' });
  await assert.rejects(rig.signIn.keepAlive(), { reason: 'no-account' });
  await rig.overwrite({ ...good, cache: good.previousCache });
  await rig.signIn.keepAlive();
});

test('a document in a newer format is neither read nor replaced', async () => {
  await using rig = await startRig({ grant: false });
  await rig.overwrite({ format: 2 });
  await assert.rejects(rig.signIn.accessToken('onenote'), /newer onenote-mcp/);
  await assert.rejects(signInAsSimulatedUser(rig.signIn), /newer onenote-mcp/);
  assert.deepEqual(await rig.stored(), { format: 2 });
});

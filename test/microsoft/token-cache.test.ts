import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import { FORMAT } from '../../src/store/format.ts';
import { eachStore } from '../support/stores.ts';
import { startSignIn } from './setup.ts';

for (const { name, options, open } of eachStore) {
  describe(name, options, () => {
    test('a refresh is stored with the blob before it, and a cached token is not', async () => {
      await using setup = await startSignIn({ open });
      const before = await setup.stored();
      await setup.signIn.accessToken('onenote');
      assert.equal(setup.calls.transact, 0);

      setup.clock.advance({ days: 7 });
      await setup.signIn.keepAlive();
      const after = await setup.stored();
      assert.notEqual(after.cache, before.cache);
      assert.deepEqual(after, {
        ...before,
        cache: after.cache,
        previousCache: before.cache,
        updatedAt: '2026-12-08T09:00:00.000Z',
      });
    });

    test("a document that holds only MSAL's blob works, and pins its account", async () => {
      await using setup = await startSignIn({ open, grant: { teamNotebooks: true } });
      await setup.overwrite({ cache: (await setup.stored()).cache });
      const username = setup.entra.other.username;
      await assert.rejects(signInAsSimulatedUser(setup.instance(), { username }), /different account/);

      await setup.signIn.keepAlive();
      assert.deepEqual(setup.entra.tokenRequests.at(-1)?.scopes, ['Notes.ReadWrite', 'Notes.ReadWrite.All']);
      assert.ok(setup.entra.grantOf(await setup.signIn.accessToken('onenote')));
    });

    test('two instances that refresh at once both succeed and leave a working sign-in', async () => {
      await using setup = await startSignIn({ open });
      const before = await setup.stored();
      const held = setup.holdTokenRequests(2);
      const both = Promise.all([setup.signIn.keepAlive(), setup.instance().keepAlive()]);
      await held.arrived;
      held.release();
      await both;

      assert.equal((await setup.stored()).previousCache, before.cache);
      await setup.instance().keepAlive();
    });
  });
}

test('a slow refresh does not overwrite a sign-in that was made meanwhile', async () => {
  await using setup = await startSignIn();
  const held = setup.holdTokenRequests();
  const slow = setup.signIn.keepAlive();
  await held.arrived;
  await signInAsSimulatedUser(setup.instance(), { sharepoint: true });
  const newer = await setup.stored();
  held.release();
  await slow;
  assert.deepEqual(await setup.stored(), newer);
});

test('a refusal of the old sign-in is not reported once a new one is stored', async () => {
  await using setup = await startSignIn();
  const token = await setup.signIn.accessToken('onenote');
  setup.entra.revokeRefreshTokens();
  const held = setup.holdTokenRequests();
  const renewing = setup.signIn.accessToken('onenote', token);
  await held.arrived;
  await signInAsSimulatedUser(setup.instance());
  held.release();
  assert.notEqual(await renewing, token);
  assert.deepEqual(setup.logs, []);
});

test('a cache from which MSAL dropped the refresh token is not stored', async () => {
  await using setup = await startSignIn();
  const before = await setup.stored();
  setup.entra.revokeRefreshTokens(50173, 'bad_token');
  await assert.rejects(setup.signIn.keepAlive(), { reason: 'silent-failed' });
  assert.deepEqual(await setup.stored(), before);
  assert.deepEqual(
    setup.logs.map(({ event }) => event),
    ['token-cache-write-refused', 'graph-auth-failure'],
  );
});

test('a write is retried, and keepAlive fails if it never lands', async () => {
  await using setup = await startSignIn();
  const before = await setup.stored();
  setup.failures.transact = 2;
  await setup.signIn.keepAlive();
  assert.equal((await setup.stored()).previousCache, before.cache);

  setup.failures.transact = Infinity;
  await assert.rejects(setup.signIn.keepAlive(), { reason: 'cache-unavailable', retryable: true });
});

test('a blob without access tokens finds out what was granted', async () => {
  await using setup = await startSignIn({ grant: { readOnly: true } });
  const blob = { ...JSON.parse(String((await setup.stored()).cache)), AccessToken: {} };
  await setup.overwrite({ cache: JSON.stringify(blob, null, 2) });
  assert.deepEqual(setup.entra.grantOf(await setup.signIn.accessToken('onenote'))?.scopes, ['Notes.Read']);
  assert.deepEqual((await setup.signIn.account()).scopes, ['Notes.Read']);
});

test('a damaged blob stays pinned to its account, and does not displace previousCache', async () => {
  await using setup = await startSignIn();
  await setup.signIn.keepAlive();
  const good = await setup.stored();
  await setup.overwrite({ ...good, cache: '{"Account":' });

  const username = setup.entra.other.username;
  await assert.rejects(signInAsSimulatedUser(setup.instance(), { username }), /different account/);
  await signInAsSimulatedUser(setup.instance());
  assert.equal((await setup.stored()).previousCache, good.previousCache);
});

test('restoring previousCache brings a sign-in back', async () => {
  await using setup = await startSignIn();
  await setup.signIn.keepAlive();
  const good = await setup.stored();
  await setup.overwrite({ ...good, cache: '' });
  await assert.rejects(setup.signIn.keepAlive(), { reason: 'no-account' });
  await setup.overwrite({ ...good, cache: good.previousCache });
  await setup.signIn.keepAlive();
});

test('a document in a newer format is neither read nor replaced', async () => {
  await using setup = await startSignIn({ grant: false });
  await setup.overwrite({ format: FORMAT + 1 });
  await assert.rejects(setup.signIn.accessToken('onenote'), /newer onenote-mcp/);
  await assert.rejects(signInAsSimulatedUser(setup.signIn), /newer onenote-mcp/);
  assert.deepEqual(await setup.stored(), { format: FORMAT + 1 });
});

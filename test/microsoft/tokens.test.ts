import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SECOND } from '../../src/core/clock.ts';
import { withDeadline } from '../../src/core/deadline.ts';
import { json } from '../../src/simulator/exchange.ts';
import { signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import type { AuthFailure } from '../../src/microsoft/failures.ts';
import { startSignIn } from './setup.ts';

const asksForSignIn = /connect_account.*bootstrap/;
const outage = (reason: string) => (failure: AuthFailure) => {
  assert.deepEqual([failure.reason, failure.retryable, failure.code], [reason, true, 'unavailable']);
  assert.doesNotMatch(failure.message, /connect_account|bootstrap|sign.in/i);
  return true;
};

test('a burst of requests shares one reading of the store and asks Entra nothing', async () => {
  await using setup = await startSignIn();
  const asked = setup.entra.tokenRequests.length;
  const tokens = await Promise.all(Array.from({ length: 10 }, () => setup.signIn.accessToken('onenote')));
  for (let n = 0; n < 10; n++) tokens.push(await setup.signIn.accessToken('onenote'));
  assert.equal(new Set(tokens).size, 1);
  assert.deepEqual(setup.calls, { get: 1, transact: 0 });
  assert.equal(setup.entra.tokenRequests.length, asked);
});

test('a token that Graph rejects is refreshed once for everyone who held it', async () => {
  await using setup = await startSignIn();
  const rejected = await setup.signIn.accessToken('onenote');
  const asked = setup.entra.tokenRequests.length;
  const renew = () => setup.signIn.accessToken('onenote', rejected);
  const tokens = [...(await Promise.all([renew(), renew()])), await renew()];
  tokens.push(await setup.instance().accessToken('onenote'));
  assert.equal(new Set(tokens).size, 1);
  assert.notEqual(tokens[0], rejected);
  assert.equal(setup.entra.tokenRequests.length, asked + 1);
});

test('after a rejection, a newer cached token does not hide that the sign-in is dead', async () => {
  await using setup = await startSignIn();
  const rejected = await setup.signIn.accessToken('onenote');
  await setup.signIn.keepAlive();
  setup.entra.revokeRefreshTokens();
  await assert.rejects(setup.signIn.accessToken('onenote', rejected), { reason: 'silent-failed' });
  await assert.rejects(setup.signIn.accessToken('onenote'), { reason: 'silent-failed' });
});

test('a token in its last minutes is renewed, or used up if Entra is down', async () => {
  await using setup = await startSignIn();
  setup.entra.issuer.accessTokenSeconds = 200;
  await setup.signIn.keepAlive();
  const first = await setup.signIn.accessToken('onenote');
  const second = await setup.signIn.accessToken('onenote');
  assert.notEqual(second, first);
  setup.entra.intercept = () => ({ status: 503 });
  assert.equal(await setup.signIn.accessToken('onenote'), second);
});

test("a running server picks up another process's sign-in", async () => {
  await using setup = await startSignIn({ grant: false });
  await assert.rejects(setup.signIn.accessToken('onenote'), { reason: 'no-account', message: asksForSignIn });
  await signInAsSimulatedUser(setup.instance());
  const scopes = async () => setup.entra.grantOf(await setup.signIn.accessToken('onenote'))?.scopes;
  assert.deepEqual(await scopes(), ['Notes.ReadWrite']);

  await signInAsSimulatedUser(setup.instance(), { teamNotebooks: true });
  setup.clock.advance({ seconds: 1 });
  assert.deepEqual(await scopes(), ['Notes.ReadWrite', 'Notes.ReadWrite.All']);
});

test('emptying the store signs a running server out', async () => {
  await using setup = await startSignIn();
  await setup.signIn.accessToken('onenote');
  await setup.overwrite({ cache: '{}' });
  setup.clock.advance({ seconds: 1 });
  await assert.rejects(setup.signIn.accessToken('onenote'), { reason: 'no-account' });
});

test('a damaged cache asks for a sign-in and names previousCache', async () => {
  await using setup = await startSignIn({ grant: false });
  for (const cache of ['{"Account":', 'null', '{"Account":[1]}', 42]) {
    await setup.overwrite({ cache });
    await assert.rejects(setup.signIn.accessToken('onenote'), {
      reason: 'cache-unreadable',
      message: /connect_account.*bootstrap.*previousCache/,
    });
  }
});

test('a dead sign-in is explained in plain words, and logged without them', async () => {
  await using setup = await startSignIn();
  const words = [
    [700082, /unused for too long/],
    [50173, /password has changed/],
    [50076, /requires multi-factor/],
    [53003, /Conditional Access policy blocks.*browser/],
    [7000218, /Allow public client flows/],
  ] as const;
  for (const [code, plain] of words) {
    setup.entra.revokeRefreshTokens(code);
    await assert.rejects(setup.signIn.keepAlive(), (failure: AuthFailure) => {
      for (const part of [plain, asksForSignIn, new RegExp(`AADSTS${code}:`)])
        assert.match(failure.message, part);
      return failure.code === 'sign_in' && !failure.message.includes('Trace ID');
    });
  }
  const line = { severity: 'ERROR', event: 'graph-auth-failure', reason: 'silent-failed', retryable: false };
  assert.deepEqual(
    setup.logs,
    words.map(() => ({ ...line, time: undefined })),
  );
});

test('a cache made for another app says so', async () => {
  await using setup = await startSignIn();
  await assert.rejects(setup.instance({ clientId: crypto.randomUUID() }).accessToken('onenote'), {
    reason: 'silent-failed',
    message: /ONENOTE_CLIENT_ID/,
  });
});

test('an outage of Entra never asks for a sign-in, and leaves no trace once it is over', async () => {
  await using setup = await startSignIn();
  const before = await setup.stored();
  const replies = [
    { status: 502, body: '<html>Bad gateway</html>' },
    { status: 200, body: '<html>Log in to the Wi-Fi</html>' },
    json({}),
    json({ error: 'invalid_grant' }, 500),
    json({ error: 'throttled' }, 429, { 'retry-after': '60' }),
    json({ error: 'temporarily_unavailable' }, 400),
    json({ error: 'invalid_grant', error_description: 'AADSTS50196: A request loop.' }, 400),
  ];
  for (const endpoint of ['/token', '/openid-configuration']) {
    for (const reply of replies) {
      setup.entra.intercept = ({ url }) => (url.pathname.endsWith(endpoint) ? reply : undefined);
      await assert.rejects(setup.signIn.keepAlive(), outage('entra-unavailable'));
    }
  }
  assert.deepEqual(await setup.stored(), before);
  setup.entra.intercept = undefined;
  await setup.signIn.keepAlive();
});

test('a silent Entra is given ten seconds, or less before a deadline', async () => {
  await using setup = await startSignIn();
  for (const [deadline, seconds] of [
    [60, 10],
    [3, 3],
  ] as const) {
    const held = setup.holdTokenRequests();
    const hanging = withDeadline(setup.clock, deadline * SECOND, () => setup.signIn.keepAlive());
    await held.arrived;
    setup.clock.advance({ seconds });
    await assert.rejects(hanging, outage('entra-unavailable'));
  }
});

test('an outage of the store never asks for a sign-in, and a running server rides it out', async () => {
  await using setup = await startSignIn();
  const token = await setup.signIn.accessToken('onenote');
  Object.assign(setup.failures, { get: Infinity, transact: Infinity });
  await assert.rejects(setup.instance().accessToken('onenote'), outage('cache-unavailable'));
  await assert.rejects(setup.signIn.keepAlive(), outage('cache-unavailable'));

  setup.clock.advance({ minutes: 1 });
  const reads = setup.calls.get;
  assert.equal(await setup.signIn.accessToken('onenote'), token);
  setup.entra.expireAccessTokens();
  assert.ok(setup.entra.grantOf(await setup.signIn.accessToken('onenote', token)));
  assert.deepEqual(setup.calls, { get: reads + 1, transact: 0 });
});

test('a refresh that cannot be stored still gives a token', async () => {
  await using setup = await startSignIn();
  const token = await setup.signIn.accessToken('onenote');
  setup.failures.transact = Infinity;
  assert.notEqual(await setup.signIn.accessToken('onenote', token), token);
  assert.equal(setup.logs[0]?.reason, 'cache-unavailable');
});

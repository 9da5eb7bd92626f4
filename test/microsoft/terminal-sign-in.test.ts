import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chooseAccount, signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import type { DeviceCode } from '../../src/microsoft/msal.ts';
import { signInFromTerminal } from '../../src/microsoft/terminal-sign-in.ts';
import { startSignIn } from './setup.ts';

type Setup = Awaited<ReturnType<typeof startSignIn>>;

const inBrowser = ({ signIn, clock }: Setup, open: (url: string) => Promise<void>) =>
  signInFromTerminal(signIn.interactive, { notes: 'write' }, { by: 'browser', open, tell() {} }, clock);

function byDeviceCode({ signIn, clock, entra }: Setup) {
  const show = ({ verificationUri, userCode }: DeviceCode) => {
    const body = new URLSearchParams({ user_code: userCode, username: entra.owner.username });
    void fetch(verificationUri, { method: 'POST', body });
  };
  return signInFromTerminal(
    signIn.interactive,
    { notes: 'write' },
    { by: 'device-code', show, tell() {} },
    clock,
  );
}

test('a browser that never comes back is given up on, and the listener closes', async () => {
  await using setup = await startSignIn({ grant: false });
  let redirect = '';
  const waiting = inBrowser(setup, async (url) => {
    redirect = new URL(url).searchParams.get('redirect_uri')!;
    setup.clock.advance({ minutes: 10 });
  });
  await assert.rejects(waiting, { code: 'timeout', next: /--device-code/ });
  await assert.rejects(fetch(redirect));
});

test('stray requests to the listener neither end nor finish the sign-in', async () => {
  await using setup = await startSignIn({ grant: false });
  const statuses: number[] = [];
  const { account } = await inBrowser(setup, async (url) => {
    const { action, fields } = await chooseAccount(url);
    const body = new URLSearchParams({ code: fields.get('code')!, state: 'from an earlier run' });
    statuses.push(
      (await fetch(`${action}/favicon.ico`)).status,
      (await fetch(action, { method: 'POST', body })).status,
    );
    await fetch(action, { method: 'POST', body: fields });
  });
  assert.deepEqual([statuses, account.username], [[400, 400], setup.entra.owner.username]);
});

test('declining, and another account, leave the stored sign-in as it was', async () => {
  await using setup = await startSignIn();
  const before = await setup.stored();
  await assert.rejects(signInAsSimulatedUser(setup.signIn, { username: '' }), /permissions were declined/);
  await assert.rejects(signInAsSimulatedUser(setup.signIn, { username: setup.entra.other.username }), {
    message: /different account.*ONENOTE_DATA_DIR/,
  });
  assert.deepEqual(await setup.stored(), before);
});

test('of two accounts that sign in first at the same time, the one stored first stays', async () => {
  await using setup = await startSignIn({ grant: false });
  setup.entra.intercept = async ({ body }) => {
    if (!body.includes('grant_type=refresh_token')) return;
    setup.entra.intercept = undefined;
    await signInAsSimulatedUser(setup.instance());
  };
  await assert.rejects(
    signInAsSimulatedUser(setup.signIn, { username: setup.entra.other.username }),
    /different account/,
  );
  assert.equal((await setup.signIn.account()).username, setup.entra.owner.username);
});

test('a device code survives slow_down, and a personal account may need a second one', async () => {
  await using setup = await startSignIn({ kind: 'personal', grant: false });
  setup.entra.slowDowns = 1;
  setup.entra.issuer.commonTokensNeverRefresh = true;
  const start = setup.clock.now();
  assert.equal((await byDeviceCode(setup)).account.personal, true);
  assert.ok(setup.clock.now() - start >= 5000);
  await setup.signIn.keepAlive();
});

test('a wrong client id and a wrong tenant name their settings', async () => {
  await using setup = await startSignIn({ grant: false });
  const wrong = (settings: object) => byDeviceCode({ ...setup, signIn: setup.instance(settings) });
  await assert.rejects(wrong({ clientId: crypto.randomUUID() }), /AADSTS700016.*ONENOTE_CLIENT_ID/);
  await assert.rejects(wrong({ authority: `${setup.entra.authority}n` }), /AADSTS90002.*ONENOTE_AUTHORITY/);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import { tenantAuthority } from '../../src/microsoft/authority.ts';
import { knownScopes } from '../../src/microsoft/scopes.ts';
import { startSignIn } from './setup.ts';

for (const kind of ['work', 'personal'] as const) {
  test(`${kind}: OneNote works without SharePoint's scopes, whose error says who grants what`, async () => {
    await using setup = await startSignIn({ kind });
    const who = kind === 'work' ? 'administrator' : 'yourself';
    await assert.rejects(setup.signIn.accessToken('sharepoint'), {
      code: 'forbidden',
      message: new RegExp(`Sites.Read.All and Files.Read.All.*${who}`),
      next: /connect_account.*--sharepoint/,
    });
    await setup.signIn.keepAlive();
    assert.ok(setup.entra.grantOf(await setup.signIn.accessToken('onenote')));
    assert.deepEqual(setup.logs, []);
  });

  test(`${kind}: each service gets a token with its own scopes`, async () => {
    await using setup = await startSignIn({ kind, grant: { sharepoint: true } });
    await setup.signIn.keepAlive();
    const scopesFor = async (service: 'onenote' | 'sharepoint') =>
      setup.entra.grantOf(await setup.signIn.accessToken(service))?.scopes;
    assert.ok((await scopesFor('sharepoint'))?.includes('Files.Read.All'));
    assert.ok((await scopesFor('onenote'))?.includes('Notes.ReadWrite'));
    assert.deepEqual((await setup.signIn.account()).scopes, [
      'Notes.ReadWrite',
      'Sites.Read.All',
      'Files.Read.All',
    ]);
  });

  test(`${kind}: a server uses the grant that there is, whichever mode it was made in`, async () => {
    for (const readOnly of [true, false]) {
      await using setup = await startSignIn({ kind, grant: { readOnly, teamNotebooks: true } });
      const asked = setup.entra.tokenRequests.length;
      await setup.instance({ readOnly: !readOnly }).keepAlive();
      const own = readOnly ? 'Notes.Read' : 'Notes.ReadWrite';
      assert.deepEqual(
        setup.entra.tokenRequests.slice(asked).map(({ scopes }) => scopes),
        [[own, `${own}.All`]],
      );
    }
  });
}

test('a read-only server asks for read scopes only', async () => {
  await using setup = await startSignIn({ grant: { teamNotebooks: true } });
  const reader = setup.instance({ readOnly: true });
  const asked = setup.entra.tokenRequests.length;
  await signInAsSimulatedUser(reader, { teamNotebooks: true });
  await reader.keepAlive();
  const scopes = new Set(setup.entra.tokenRequests.slice(asked).flatMap((request) => request.scopes));
  assert.deepEqual(scopes, new Set(['Notes.Read', 'Notes.Read.All']));
});

test('consent that an administrator gives later works without a new sign-in', async () => {
  await using setup = await startSignIn();
  await assert.rejects(setup.signIn.accessToken('sharepoint'));
  setup.entra.issuer.consentOf(setup.entra.owner).add('Sites.Read.All').add('Files.Read.All');
  assert.ok(setup.entra.grantOf(await setup.signIn.accessToken('sharepoint')));
});

test('consent that is withdrawn costs only its own scopes', async () => {
  await using setup = await startSignIn({ grant: { teamNotebooks: true, sharepoint: true } });
  const consent = setup.entra.issuer.consentOf(setup.entra.owner);
  for (const scope of ['Notes.ReadWrite.All', 'Sites.Read.All', 'Files.Read.All']) consent.delete(scope);
  await setup.signIn.keepAlive();
  await assert.rejects(setup.signIn.accessToken('sharepoint'), /administrator/);
  assert.deepEqual((await setup.signIn.account()).scopes, ['Notes.ReadWrite']);

  consent.clear();
  await assert.rejects(setup.signIn.keepAlive(), { reason: 'silent-failed', message: /Notes.ReadWrite/ });
});

test('a grant that lacks a scope is refused by name, and nothing is stored', async () => {
  await using setup = await startSignIn({ grant: false });
  setup.entra.issuer.withheldScopes = ['Notes.ReadWrite.All'];
  await assert.rejects(
    signInAsSimulatedUser(setup.signIn, { teamNotebooks: true }),
    /did not grant Notes.ReadWrite.All,/,
  );
  assert.equal(await setup.stored(), undefined);
});

test('a personal account does not need Sites.Read.All', async () => {
  await using setup = await startSignIn({ kind: 'personal', grant: false });
  setup.entra.issuer.withheldScopes = ['Sites.Read.All'];
  await signInAsSimulatedUser(setup.signIn, { sharepoint: true });
  await setup.signIn.keepAlive();
  assert.deepEqual(setup.entra.grantOf(await setup.signIn.accessToken('sharepoint'))?.scopes, [
    'Files.Read.All',
  ]);
});

test('every refresh goes to the tenant of the account, on the configured host', async () => {
  for (const kind of ['work', 'personal'] as const) {
    await using setup = await startSignIn({ kind });
    await setup.signIn.keepAlive();
    const tenant = kind === 'work' ? setup.entra.owner.tenantId : 'consumers';
    assert.deepEqual(
      setup.entra.tokenRequests.map((request) => request.tenant),
      ['common', tenant, tenant],
    );
  }
  assert.equal(tenantAuthority('https://localhost:8443/common', 't'), 'https://localhost:8443/t');
});

test('scopes are recognised in any case and with a resource in front', () => {
  const granted = ['openid', 'https://graph.microsoft.com/Notes.ReadWrite', 'files.read.all', 'User.Read'];
  assert.deepEqual(knownScopes(granted), ['Notes.ReadWrite', 'Files.Read.All']);
});

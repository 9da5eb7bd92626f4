import assert from 'node:assert/strict';
import { test } from 'node:test';
import { signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import { tenantAuthority } from '../../src/microsoft/authority.ts';
import { knownScopes } from '../../src/microsoft/scopes.ts';
import { startRig } from './rig.ts';

for (const kind of ['work', 'personal'] as const) {
  test(`${kind}: OneNote works without SharePoint's scopes, whose error says who grants what`, async () => {
    await using rig = await startRig({ kind });
    const who = kind === 'work' ? 'administrator' : 'yourself';
    await assert.rejects(rig.signIn.accessToken('sharepoint'), {
      code: 'forbidden',
      message: new RegExp(`Sites.Read.All and Files.Read.All.*${who}`),
      next: /connect_account.*--sharepoint/,
    });
    await rig.signIn.keepAlive();
    assert.ok(rig.entra.grantOf(await rig.signIn.accessToken('onenote')));
    assert.deepEqual(rig.logs, []);
  });

  test(`${kind}: each service gets a token with its own scopes`, async () => {
    await using rig = await startRig({ kind, grant: { sharepoint: true } });
    await rig.signIn.keepAlive();
    const scopesFor = async (service: 'onenote' | 'sharepoint') =>
      rig.entra.grantOf(await rig.signIn.accessToken(service))?.scopes;
    assert.ok((await scopesFor('sharepoint'))?.includes('Files.Read.All'));
    assert.ok((await scopesFor('onenote'))?.includes('Notes.ReadWrite'));
    assert.deepEqual((await rig.signIn.account()).scopes, [
      'Notes.ReadWrite',
      'Sites.Read.All',
      'Files.Read.All',
    ]);
  });

  test(`${kind}: a server uses the grant that there is, whichever mode it was made in`, async () => {
    for (const readOnly of [true, false]) {
      await using rig = await startRig({ kind, grant: { readOnly, teamNotebooks: true } });
      const asked = rig.entra.tokenRequests.length;
      await rig.instance({ readOnly: !readOnly }).keepAlive();
      const own = readOnly ? 'Notes.Read' : 'Notes.ReadWrite';
      assert.deepEqual(
        rig.entra.tokenRequests.slice(asked).map(({ scopes }) => scopes),
        [[own, `${own}.All`]],
      );
    }
  });
}

test('a read-only server asks for read scopes only', async () => {
  await using rig = await startRig({ grant: { teamNotebooks: true } });
  const reader = rig.instance({ readOnly: true });
  const asked = rig.entra.tokenRequests.length;
  await signInAsSimulatedUser(reader, { teamNotebooks: true });
  await reader.keepAlive();
  const scopes = new Set(rig.entra.tokenRequests.slice(asked).flatMap((request) => request.scopes));
  assert.deepEqual(scopes, new Set(['Notes.Read', 'Notes.Read.All']));
});

test('consent that an administrator gives later works without a new sign-in', async () => {
  await using rig = await startRig();
  await assert.rejects(rig.signIn.accessToken('sharepoint'));
  rig.entra.issuer.consentOf(rig.entra.owner).add('Sites.Read.All').add('Files.Read.All');
  assert.ok(rig.entra.grantOf(await rig.signIn.accessToken('sharepoint')));
});

test('consent that is withdrawn costs only its own scopes', async () => {
  await using rig = await startRig({ grant: { teamNotebooks: true, sharepoint: true } });
  const consent = rig.entra.issuer.consentOf(rig.entra.owner);
  for (const scope of ['Notes.ReadWrite.All', 'Sites.Read.All', 'Files.Read.All']) consent.delete(scope);
  await rig.signIn.keepAlive();
  await assert.rejects(rig.signIn.accessToken('sharepoint'), /administrator/);
  assert.deepEqual((await rig.signIn.account()).scopes, ['Notes.ReadWrite']);

  consent.clear();
  await assert.rejects(rig.signIn.keepAlive(), { reason: 'silent-failed', message: /Notes.ReadWrite/ });
});

test('a grant that lacks a scope is refused by name, and nothing is stored', async () => {
  await using rig = await startRig({ grant: false });
  rig.entra.issuer.withheldScopes = ['Notes.ReadWrite.All'];
  await assert.rejects(
    signInAsSimulatedUser(rig.signIn, { teamNotebooks: true }),
    /did not grant Notes.ReadWrite.All,/,
  );
  assert.equal(await rig.stored(), undefined);
});

test('a personal account does not need Sites.Read.All', async () => {
  await using rig = await startRig({ kind: 'personal', grant: false });
  rig.entra.issuer.withheldScopes = ['Sites.Read.All'];
  await signInAsSimulatedUser(rig.signIn, { sharepoint: true });
  await rig.signIn.keepAlive();
  assert.deepEqual(rig.entra.grantOf(await rig.signIn.accessToken('sharepoint'))?.scopes, ['Files.Read.All']);
});

test('every refresh goes to the tenant of the account, on the configured host', async () => {
  for (const kind of ['work', 'personal'] as const) {
    await using rig = await startRig({ kind });
    await rig.signIn.keepAlive();
    const tenant = kind === 'work' ? rig.entra.owner.tenantId : 'consumers';
    assert.deepEqual(
      rig.entra.tokenRequests.map((request) => request.tenant),
      ['common', tenant, tenant],
    );
  }
  assert.equal(tenantAuthority('https://localhost:8443/common', 't'), 'https://localhost:8443/t');
});

test('scopes are recognised in any case and with a resource in front', () => {
  const granted = ['openid', 'https://graph.microsoft.com/Notes.ReadWrite', 'files.read.all', 'User.Read'];
  assert.deepEqual(knownScopes(granted), ['Notes.ReadWrite', 'Files.Read.All']);
});

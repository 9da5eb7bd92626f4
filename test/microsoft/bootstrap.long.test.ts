import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { playBrowser } from '../../src/demo/sign-in.ts';
import { spawnCli } from '../support/cli.ts';
import { eachStore, temporaryLocalStore } from '../support/stores.ts';

async function setUp({ kind = 'work' as 'work' | 'personal', open = temporaryLocalStore } = {}) {
  const made = new AsyncDisposableStack();
  const account = { 'Work/Meetings': ['Kickoff'], 'Home/Recipes': ['Soup'] };
  const microsoft = made.use(await startMicrosoft({ account, kind }));
  const { store, env } = made.use(await open());

  /** Runs the command and signs in as `username` wherever it says to, `visits` times. */
  async function bootstrap(
    args: string[],
    { username = microsoft.entra.owner.username, visits = 1, settings = {} } = {},
  ) {
    await using cli = spawnCli(['bootstrap', ...args], {
      env: { ...microsoft.env, ...env, BROWSER: 'none', ...settings },
    });
    const pages = [];
    const invitation = String.raw`(https:\S+)(?: .* code (\w+))?\n`;
    for (let visit = 1; visit <= visits; visit++) {
      const [, url, code] = await cli.printed('stdout', new RegExp(`(?:[^]*?${invitation}){${visit}}`));
      const body = new URLSearchParams({ user_code: code ?? '', username });
      pages.push(
        await (await (code ? fetch(url!, { method: 'POST', body }) : playBrowser(url!, username))).text(),
      );
    }
    return { ...(await cli.exited), pages };
  }

  const stored = () => store.documents.get(store.accountRoot);
  return {
    bootstrap,
    microsoft,
    entra: microsoft.entra,
    store,
    stored,
    [Symbol.asyncDispose]: () => made.disposeAsync(),
  };
}

for (const { name, options, open } of eachStore) {
  describe(name, options, () => {
    for (const args of [[], ['--device-code']]) {
      test(`${['bootstrap', ...args].join(' ')} signs in, forces a refresh and reports`, async () => {
        await using setup = await setUp({ open });
        const { code, stdout, stderr } = await setup.bootstrap(args, {
          settings: { MCP_TOKEN_SIGNING_KEY: 'short' },
        });
        assert.deepEqual([code, stderr], [0, '']);
        for (const fact of ['2 notebooks', setup.entra.owner.tenantId, setup.store.location]) {
          assert.ok(stdout.includes(fact), `${fact} is missing from ${stdout}`);
        }
        assert.equal(
          setup.entra.tokenRequests.filter(({ grantType }) => grantType === 'refresh_token').length,
          1,
        );
        assert.deepEqual((await setup.stored())?.scopes, ['Notes.ReadWrite']);
      });
    }
  });
}

test('bootstrap says what Files.Read buys and opens, and asks for it only with --section-files', async () => {
  await using setup = await setUp();
  assert.match(
    (await setup.bootstrap([])).stdout,
    /again with --section-files.*minutes.*opens all your files/s,
  );
  const { stdout } = await setup.bootstrap(['--section-files']);
  assert.match(stdout, /opens all your files.*Permissions: +Notes.ReadWrite, Files.Read\n/s);
  assert.doesNotMatch(stdout, /again with/);
});

test('the options add scopes, in their read form under MCP_READ_ONLY', async () => {
  await using setup = await setUp();
  const { stdout } = await setup.bootstrap(['--team-notebooks', '--sharepoint'], {
    settings: { MCP_READ_ONLY: 'true' },
  });
  assert.match(stdout, /Permissions: +Notes.Read, Notes.Read.All, Sites.Read.All, Files.Read.All\n/);
});

test('a personal account whose first token will not refresh signs in again at /consumers', async () => {
  await using setup = await setUp({ kind: 'personal' });
  setup.entra.issuer.commonTokensNeverRefresh = true;
  const { code, stdout, pages } = await setup.bootstrap([], { visits: 2 });
  assert.equal(code, 0);
  assert.match(stdout, /\/common\/oauth2[^]*\/consumers\/oauth2[^]*personal account/);
  assert.match(pages.join(), /One more step[^]*is connected/);
});

test('a blocked device code keeps its AADSTS text and points to the browser', async () => {
  await using setup = await setUp();
  for (const at of ['start', 'poll'] as const) {
    setup.entra.deviceCodeBlock = { code: 530035, at };
    const { code, stdout, stderr } = await setup.bootstrap(['--device-code'], {
      visits: at === 'poll' ? 1 : 0,
    });
    assert.equal(code, 1);
    assert.match(stderr, /^Security defaults block.*AADSTS530035.*\n.*with the browser.*\n$/);
    assert.doesNotMatch(stdout, /undefined/);
  }
  assert.equal(await setup.stored(), undefined);
});

test('missing admin consent is told in the terminal and in the browser', async () => {
  await using setup = await setUp();
  setup.entra.adminConsent = false;
  const { code, stderr, pages } = await setup.bootstrap(['--sharepoint']);
  assert.equal(code, 1);
  for (const text of [stderr, pages.join()])
    assert.match(text, /administrator.*Sites.Read.All and Files.Read.All/);
});

test('the sign-in is kept when OneNote cannot be listed, and says so', async () => {
  await using setup = await setUp();
  setup.microsoft.faults.fail('/notebooks', { status: 403, code: '40003' });
  const { code, stderr } = await setup.bootstrap([]);
  assert.equal(code, 1);
  assert.match(stderr, /^The sign-in is stored, but/);
  assert.ok(await setup.stored());
});

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { json } from '../../src/simulator/exchange.ts';
import { examine } from '../../src/doctor/examine.ts';
import { installation } from '../cli/installation.ts';
import { runCli } from '../support/cli.ts';
import { TestClock } from '../support/clock.ts';
import { needsFirestore } from '../support/stores.ts';
import { startForDoctor } from './setup.ts';

test('a sound installation passes every check, by reading alone', async () => {
  await using app = await startForDoctor();
  const { documents, accountRoot } = app.temporaryStore.store;
  const signIn = await documents.get(accountRoot);

  const { report } = await app.diagnose();

  assert.equal(report.ok, true);
  assert.deepEqual(
    report.checks.map(({ id, status }) => `${id} ${status}`),
    ['settings', 'store', 'sign-in', 'scopes', 'notebooks', 'page'].map((id) => `${id} passed`),
  );
  assert.deepEqual(new Set(app.microsoft.requests.map(({ method }) => method)), new Set(['GET']));
  assert.equal(report.oneNoteRequests, app.microsoft.requests.length);
  assert.deepEqual(await documents.get(accountRoot), signIn);
});

test('the report names no note, id, account or folder', async () => {
  await using app = await startForDoctor({ scopes: { sharepoint: true } });
  const text = JSON.stringify((await app.diagnose()).report);

  const { username, tenantId } = await app.app.signIn.account();
  const words = ['Footbridge', 'Site visit', 'Kenji', 'Budget', '127.0.0.1', app.env.ONENOTE_CLIENT_ID];
  for (const word of [...words, username, tenantId, app.app.config.dataDir])
    assert.ok(!text.includes(word), word);
  assert.doesNotMatch(text, /[0-9a-f]{12}/i);
});

test("every wrong setting is named at once, a server's too, and nothing else is tried", async () => {
  const { ok, checks, facts } = await examine({ PORT: 'http', MCP_READ_ONLY: 'yes' }, new TestClock());
  assert.equal(ok, false);
  assert.match(checks[0]!.detail, /ONENOTE_CLIENT_ID.*MCP_READ_ONLY.*PORT/s);
  assert.ok(checks.slice(1).every(({ status }) => status === 'skipped'));
  assert.ok(facts.every(({ status }) => status === 'untestable'));
});

test("it warns, without failing, while the owner's sign-in is off", async () => {
  await using app = await startForDoctor();
  const { ok, warnings } = (await app.diagnose()).report;
  assert.equal(ok, true);
  assert.match(warnings.join(), /^MCP_OWNER_SIGN_IN is off/);
  assert.deepEqual((await examine({ MCP_OWNER_SIGN_IN: 'true' }, app.clock)).warnings, []);
});

test('a mistyped data folder is reported, not created', async () => {
  await using app = await startForDoctor();
  const mistyped = join(app.app.config.dataDir, 'elsewhere');
  const { failed, check } = await app.diagnose({ ONENOTE_DATA_DIR: mistyped });
  assert.deepEqual(failed, ['store']);
  assert.match(check('store').fix!, /bootstrap.*ONENOTE_DATA_DIR/);
  assert.equal(existsSync(mistyped), false);
});

test("a damaged store is reported without its path, which holds the user's name", async () => {
  await using app = await startForDoctor();
  const folder = join(app.app.config.dataDir, 'robin');
  await mkdir(folder);
  await writeFile(join(folder, 'store.sqlite'), 'not a database, but long enough to be taken for one');
  const { check } = await app.diagnose({ ONENOTE_DATA_DIR: folder });
  assert.match(check('store').detail, /^The local store in the data folder cannot be used/);
  assert.match(check('store').fix!, /backup/);
});

test('without a sign-in it says how to make one', async () => {
  await using app = await startForDoctor({ signedIn: false });
  const { failed, check } = await app.diagnose();
  assert.deepEqual(failed, ['sign-in']);
  assert.match(check('sign-in').fix!, /onenote-mcp bootstrap/);
});

test("a dead sign-in is found while its access token still works, and Entra's words are cut to their code", async () => {
  await using app = await startForDoctor();
  const error_description =
    "AADSTS50020: User account 'robin@contoso.example' does not exist in tenant 'Contoso'.";
  app.microsoft.faults.reply('/token', json({ error: 'invalid_grant', error_description }, 400));

  const { failed, check, report } = await app.diagnose();
  assert.deepEqual(failed, ['sign-in']);
  assert.match(check('sign-in').detail, /does not take this kind of account.*AADSTS50020\.$/);
  assert.doesNotMatch(JSON.stringify(report), /contoso/i);
});

test('a read-only grant fails the scopes check unless the server is read-only too', async () => {
  await using app = await startForDoctor({ scopes: { readOnly: true } });
  const { failed, check } = await app.diagnose();
  assert.deepEqual(failed, ['scopes']);
  assert.match(check('scopes').fix!, /MCP_READ_ONLY=true/);
  assert.equal(check('page').status, 'passed');
  assert.deepEqual((await app.diagnose({ MCP_READ_ONLY: 'true' })).failed, []);
});

test('a tenant that demands the .All scope gets that as the fix, and refutes nothing', async () => {
  await using app = await startForDoctor();
  app.microsoft.account.quirks.needsAllScope = true;
  const { failed, check, refuted } = await app.diagnose();
  assert.deepEqual([failed, refuted], [['notebooks'], []]);
  assert.match(check('notebooks').fix!, /--team-notebooks/);
});

test('throttling stops it at the first request', async () => {
  await using app = await startForDoctor();
  app.microsoft.faults.fail('/onenote/', { status: 429 });
  const { failed, check, refuted, report } = await app.diagnose();
  assert.deepEqual([failed, refuted, report.oneNoteRequests], [['notebooks'], [], 1]);
  assert.match(check('notebooks').fix!, /Try again in 5 minutes/);
});

test("it works while the mirror's fill has used all of its share of the hour", async () => {
  const pages = Array.from({ length: 70 }, (_, index) => `Page ${index}`);
  await using app = await startForDoctor({
    account: { 'Work/Log': pages },
    env: { GRAPH_REQUESTS_PER_HOUR: '80' },
  });
  assert.equal((await app.sync()).outcome, 'budget-exhausted');
  await app.app.gate.close();
  assert.equal((await app.diagnose()).check('page').status, 'passed');
});

test('a locked section and a page that always fails are passed over; when no page can be read, that fails', async () => {
  await using app = await startForDoctor();
  const { account, faults } = app.microsoft;
  account.encryptSection('Work/Field notes');
  faults.fail('/content', { status: 504 });
  assert.deepEqual((await app.diagnose()).failed, []);

  faults.fail('/content', { status: 504, times: Infinity });
  const { failed, check } = await app.diagnose();
  assert.deepEqual(failed, ['page']);
  assert.match(check('page').detail, /HTTP 504/);
});

test('an account without pages fails nothing, and says what to do', async () => {
  await using app = await startForDoctor({ account: { 'Work/Inbox': [] } });
  const { report, check, refuted } = await app.diagnose();
  assert.deepEqual([report.ok, refuted, check('page').status], [true, [], 'skipped']);
  assert.match(check('page').detail, /Create one/);
});

test("a laptop checks a deployment's Firestore and bucket without its secrets", needsFirestore, async () => {
  await using app = await startForDoctor({ store: 'firestore' });
  const laptop = { MCP_PUBLIC_URL: '', MCP_OAUTH_CLIENT_SECRET: '', MCP_TOKEN_SIGNING_KEY: '' };
  assert.deepEqual((await app.diagnose(laptop)).failed, []);

  const { check } = await app.diagnose({ ...laptop, MIRROR_BUCKET: 'mistyped' });
  assert.equal(check('store').detail, 'The bucket does not exist.');
});

test('the command prints words or JSON, and its exit code follows the checks', async () => {
  await using installed = await installation();
  const sound = await runCli(['doctor'], installed);
  assert.deepEqual([sound.code, sound.stderr], [0, '']);
  assert.match(sound.stdout, /^ok +page: .*^confirmed +tree-expand: .*^not testable +ink-whole: /ms);

  installed.microsoft.entra.revokeRefreshTokens();
  const dead = await runCli(['doctor', '--json'], installed);
  assert.deepEqual([dead.code, JSON.parse(dead.stdout).ok, dead.stderr], [1, false, '']);
});

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { chooseAccount } from '../../src/demo/sign-in.ts';
import { endpointNames, endpointPaths } from '../../src/mcp/endpoint.ts';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { claudeCallback, mainClient, reader, refusal, sharing, startOAuth, type OAuthApp } from './flow.ts';

const env = { MCP_OWNER_SIGN_IN: 'true' };

/** One browser, which keeps the server's cookie and follows no redirect by itself. */
function newBrowser() {
  let cookie = '';
  async function send(url: string | URL, body?: URLSearchParams) {
    const method = body ? 'POST' : 'GET';
    const response = await fetch(url, { method, body, headers: { cookie }, redirect: 'manual' });
    cookie = response.headers.get('set-cookie')?.split(';')[0] ?? cookie;
    const page = (await response.text()).replace(/\s+/g, ' ');
    return { status: response.status, location: response.headers.get('location'), page };
  }
  const open = async (app: OAuthApp, fields = {}) =>
    (await send(app.authorizeUrl(fields))).page.match(/name="request" value="([^"]+)"/)![1]!;
  const press = (app: OAuthApp, request: string, decision = 'approve') =>
    send(`${app.url}/consent`, new URLSearchParams({ request, decision }));
  /** Where Approve leads. */
  const approve = async (app: OAuthApp, fields = {}) => (await press(app, await open(app, fields))).location!;
  const deliver = (app: OAuthApp, reply: URLSearchParams) => send(`${app.url}/connect/callback`, reply);
  const connect = async (app: OAuthApp, username?: string, fields = {}) =>
    deliver(app, await replyAt(await approve(app, fields), username));
  return { send, open, press, approve, deliver, connect };
}

const replyAt = async (microsoftUrl: string, username?: string) =>
  (await chooseAccount(microsoftUrl, username)).fields;

function codeIn({ location, page }: { location: string | null; page: string }) {
  assert.ok(location?.startsWith(`${claudeCallback}?code=`), location ?? page);
  return new URL(location!).searchParams.get('code')!;
}

const signInOf = ({ temporaryStore: { store } }: OAuthApp) => store.documents.get(store.accountRoot);

const app = await startOAuth({ env, signedIn: true });
after(() => app[Symbol.asyncDispose]());
const { entra } = app.microsoft;

test('the owner connects each client to each of its endpoints, and the stored sign-in stays as it is', async () => {
  const before = await signInOf(app);
  for (const endpoint of endpointNames) {
    for (const client of endpoint === 'main' ? [mainClient] : [mainClient, reader]) {
      const resource = app.url + endpointPaths[endpoint];
      const answer = await newBrowser().connect(app, undefined, { client_id: client.client_id, resource });
      const { access_token } = await app.exchange(codeIn(answer), client);
      assert.equal((await app.ping(endpointPaths[endpoint], `Bearer ${access_token}`)).status, 200);
    }
  }
  assert.deepEqual(await signInOf(app), before);
});

test("Microsoft is asked only who is there, and a visitor does not learn the owner's name", async () => {
  const { searchParams } = new URL(await newBrowser().approve(app));
  assert.deepEqual(
    ['scope', 'prompt', 'login_hint', 'redirect_uri'].map((name) => searchParams.get(name)),
    ['openid profile offline_access', 'select_account', null, `${app.url}/connect/callback`],
  );
});

test('anyone else gets a page, and nothing is stored', async () => {
  const before = await signInOf(app);
  const { status, location, page } = await newBrowser().connect(app, entra.other.username);
  assert.deepEqual([status, location], [403, null]);
  assert.match(page, /you signed in to Microsoft as someone else/);
  assert.doesNotMatch(page, /robin/i);
  assert.deepEqual(await signInOf(app), before);
  assert.ok(app.logs.some(({ event }) => event === 'owner-sign-in-refused'));
});

test('Deny needs no sign-in, and a cancelled sign-in gives no code', async () => {
  const browser = newBrowser();
  const denied = await browser.press(app, await browser.open(app), 'deny');
  assert.ok(denied.location!.startsWith(`${claudeCallback}?error=access_denied`));
  const { status, location, page } = await browser.connect(app, '');
  assert.deepEqual([status, location], [400, null]);
  assert.match(page, /declined.*Start connecting again/);
});

test('a request that began in one browser cannot be approved or finished in another', async () => {
  const [first, second] = [newBrowser(), newBrowser()];
  await second.open(app);
  const reply = await replyAt(await first.approve(app));
  for (const other of [second, newBrowser()]) {
    const approved = await other.press(app, await first.open(app));
    const finished = await other.send((await other.deliver(app, reply)).location!);
    for (const { status, location, page } of [approved, finished]) {
      assert.deepEqual([status, location], [403, null]);
      assert.match(page, /began in another browser/);
    }
  }
  codeIn(await first.deliver(app, reply));
});

test("two tabs connect at once, but neither with the other's sign-in", async () => {
  const browser = newBrowser();
  const tabs = [await browser.approve(app, { state: 'one' }), await browser.approve(app, { state: 'two' })];
  const mixed = await replyAt(tabs[0]!);
  mixed.set('state', new URL(tabs[1]!).searchParams.get('state')!);
  assert.partialDeepStrictEqual(await browser.deliver(app, mixed), { status: 400, location: null });

  const states = [];
  for (const tab of tabs) {
    const { location } = await browser.deliver(app, await replyAt(tab));
    states.push(new URL(location!).searchParams.get('state'));
  }
  assert.deepEqual(states, ['one', 'two']);
});

test('one approval opens one connection, however often its sign-in is repeated', async () => {
  const browser = newBrowser();
  const microsoftUrl = await browser.approve(app);
  const reply = await replyAt(microsoftUrl);
  assert.equal((await app.exchange(codeIn(await browser.deliver(app, reply)))).status, 200);
  assert.equal((await browser.deliver(app, reply)).location, null);
  const again = codeIn(await browser.deliver(app, await replyAt(microsoftUrl)));
  assert.equal(refusal(await app.exchange(again)), '400 invalid_grant');
});

test('a sign-in that was altered, or took over ten minutes, gives no code', async () => {
  const browser = newBrowser();
  const reply = await replyAt(await browser.approve(app));
  const altered = new URLSearchParams({ code: reply.get('code')!, state: `${reply.get('state')}x` });
  assert.partialDeepStrictEqual(await browser.deliver(app, altered), { status: 400, location: null });
  app.clock.advance({ minutes: 10 });
  assert.match((await browser.deliver(app, reply)).page, /took more than 10 minutes/);
});

test('each step may reach another instance, but a page from before the setting is refused', async () => {
  await using second = await startOAuth(sharing(app, env));
  await using former = await startOAuth(sharing(app));
  const browser = newBrowser();
  const { location } = await browser.press(second, await browser.open(app));
  const code = codeIn(await browser.deliver(app, await replyAt(location!)));
  assert.equal((await second.exchange(code)).status, 200);
  assert.equal((await browser.press(app, await browser.open(former))).status, 403);
});

test('the first to sign in is pinned and connected, even if someone else pressed Approve earlier', async () => {
  await using fresh = await startOAuth({ env, account: { 'Work/Inbox': [] } });
  const [early, first] = [newBrowser(), newBrowser()];
  const late = await replyAt(await early.approve(fresh), entra.other.username);

  codeIn(await first.connect(fresh));
  const pinned = await signInOf(fresh);
  assert.deepEqual(pinned!.scopes, ['Notes.ReadWrite']);
  assert.equal((await early.deliver(fresh, late)).status, 403);
  assert.deepEqual(await signInOf(fresh), pinned);
  assert.equal((await fresh.call('list_notebooks')).count, 1);
});

test('a first sign-in asks for what its endpoint needs', async () => {
  await using fresh = await startOAuth({ env: { ...env, MCP_READ_ONLY: 'true' } });
  for (const [path, scopes] of [
    ['/mcp', 'Notes.Read'],
    ['/onenote/mcp', 'Notes.Read'],
    ['/sharepoint/mcp', 'Sites.Read.All Files.Read.All'],
  ]) {
    const url = new URL(await newBrowser().approve(fresh, { resource: fresh.url + path }));
    assert.equal(url.searchParams.get('scope'), `${scopes} openid profile offline_access`);
  }
});

test('a personal account that must sign in a second time still ends at the client', async () => {
  await using microsoft = await startMicrosoft({ kind: 'personal' });
  microsoft.entra.issuer.commonTokensNeverRefresh = true;
  await using fresh = await startOAuth({ env, microsoft });
  const browser = newBrowser();
  const { location } = await browser.connect(fresh);
  assert.ok(location!.startsWith(`${microsoft.origin}/consumers/`));
  codeIn(await browser.deliver(fresh, await replyAt(location!)));
  codeIn(await browser.connect(fresh));
});

test('a damaged sign-in still admits its owner, and never anyone else', async () => {
  await using damaged = await startOAuth({ env, signedIn: true });
  const { documents, accountRoot } = damaged.temporaryStore.store;
  await documents.set(accountRoot, { ...(await signInOf(damaged)), cache: '{' });
  assert.equal((await newBrowser().connect(damaged, entra.other.username)).status, 403);
  codeIn(await newBrowser().connect(damaged));

  await documents.set(accountRoot, { cache: '{' });
  const browser = newBrowser();
  const { location, page } = await browser.press(damaged, await browser.open(damaged));
  assert.equal(location, null);
  assert.match(page, /sign-in is damaged/);
});

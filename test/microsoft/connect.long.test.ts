import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { after, before, describe, test } from 'node:test';
import type { Browser } from 'playwright-core';
import { readConfig } from '../../src/config.ts';
import { createApp } from '../../src/app.ts';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { chooseAccount, playBrowser } from '../../src/demo/sign-in.ts';
import type { EndpointName } from '../../src/mcp/endpoint.ts';
import { startApp, type TestApp } from '../support/app.ts';
import { launchBrowser, needsChromium } from '../support/browser.ts';
import { blocksOf } from '../support/mcp-client.ts';
import { eachStore } from '../support/stores.ts';

async function linkFrom(app: TestApp, endpoint: EndpointName = 'main', args = {}): Promise<string> {
  const result = await (await app.client(endpoint)).callTool({ name: 'connect_account', arguments: args });
  return JSON.parse(blocksOf(result)[0]!.text).connect_url;
}

/** Spends the link. */
async function microsoftUrl(link: string) {
  return new URL((await fetch(link, { redirect: 'manual' })).headers.get('location')!);
}

async function scopesBehind(link: string) {
  const scopes = (await microsoftUrl(link)).searchParams.get('scope')!.split(' ');
  return scopes.filter((scope) => scope.includes('.')).join(' ');
}

const stored = ({ app: { store } }: TestApp) => store.documents.get(store.accountRoot);

test('each endpoint asks for what it needs, and for what is granted already', async () => {
  await using app = await startApp({ signedIn: false });
  const asked = async (endpoint: EndpointName, args = {}) =>
    scopesBehind(await linkFrom(app, endpoint, args));
  assert.equal(await asked('main'), 'Notes.ReadWrite');
  assert.equal(await asked('main', { teamNotebooks: true }), 'Notes.ReadWrite Notes.ReadWrite.All');
  assert.equal(await asked('onenote', { teamNotebooks: true }), 'Notes.Read Notes.Read.All');
  assert.equal(await asked('main', { sectionFiles: true }), 'Notes.ReadWrite Files.Read');
  assert.equal(await asked('sharepoint'), 'Sites.Read.All Files.Read.All');

  await playBrowser(await linkFrom(app));
  assert.equal(await asked('sharepoint'), 'Notes.ReadWrite Sites.Read.All Files.Read.All');

  const { microsoft, clock, temporaryStore: store } = app;
  await using reader = await startApp({ microsoft, clock, store, env: { MCP_READ_ONLY: 'true' } });
  assert.equal(await scopesBehind(await linkFrom(reader)), 'Notes.Read');
});

test('a dead sign-in names the tool, and works again as soon as the link is followed', async () => {
  await using app = await startApp();
  app.microsoft.entra.revokeRefreshTokens();
  app.microsoft.entra.expireAccessTokens();
  assert.match(await app.fails('list_recent_notebooks'), /revoked.*connect_account/);

  const { connect_url, instructions } = await app.call('connect_account');
  assert.match(instructions, /redirect http:\/\/localhost\/connect\/callback$/);
  assert.equal((await playBrowser(connect_url)).status, 200);
  await app.call('list_recent_notebooks');
  assert.doesNotMatch(JSON.stringify(app.logs), /contoso|link=|AADSTS/);
});

test('SharePoint is added without a terminal, and its refusal leaves OneNote working', async () => {
  await using app = await startApp();
  assert.match(await app.fails('sharepoint__get_my_drive'), /connect_account.*administrator/);
  app.microsoft.entra.adminConsent = false;
  assert.equal((await playBrowser(await linkFrom(app, 'sharepoint'))).status, 403);
  await app.call('list_recent_notebooks');

  app.microsoft.entra.adminConsent = true;
  await playBrowser(await linkFrom(app, 'sharepoint'));
  assert.equal((await app.call('sharepoint__get_my_drive')).driveType, 'business');
});

test('a preview, a prefetch and an outage of Entra do not use the link up', async () => {
  await using app = await startApp();
  const link = await linkFrom(app);
  assert.equal((await fetch(link, { method: 'HEAD', redirect: 'manual' })).status, 200);
  assert.equal((await fetch(link, { headers: { 'Sec-Purpose': 'prefetch;prerender' } })).status, 503);
  app.microsoft.entra.intercept = () => ({ status: 503 });
  assert.equal((await fetch(link)).status, 503);
  app.microsoft.entra.intercept = undefined;
  assert.equal((await playBrowser(link)).status, 200);
});

for (const { name, options, open } of eachStore) {
  test(`a sign-in may start on one instance and end on another, once: ${name}`, options, async () => {
    await using store = await open();
    await using first = await startApp({
      store,
      signedIn: false,
      env: { MCP_PUBLIC_URL: 'https://notes.example' },
    });
    const { microsoft, clock, env } = first;
    await using second = await startApp({ store, microsoft, clock, env, signedIn: false });
    microsoft.entra.redirectUris = ['https://notes.example/connect/callback'];
    const on = (app: TestApp, url: string) => url.replace('https://notes.example', app.url);

    const link = await linkFrom(first);
    const { action, fields } = await chooseAccount(on(first, link));
    assert.equal((await fetch(on(second, link))).status, 400);
    const comeBack = (app: TestApp) => fetch(on(app, action), { method: 'POST', body: fields });
    assert.equal((await comeBack(second)).status, 200);
    assert.match(await (await comeBack(first)).text(), /already been used/);
    await first.call('list_recent_notebooks');
  });
}

test('the callback takes only its own state, in time, with the code of the same sign-in', async () => {
  await using app = await startApp({ signedIn: false });
  const link = await linkFrom(app);
  const [one, another] = [await chooseAccount(link), await chooseAccount(await linkFrom(app))];
  const comeBack = async (state: string) => {
    const response = await fetch(
      `${one.action}?${new URLSearchParams({ code: one.fields.get('code')!, state })}`,
    );
    assert.equal(response.status, 400);
    return response.text();
  };
  assert.match(await comeBack(''), /not valid/);
  assert.match(await comeBack(new URL(link).searchParams.get('link')!), /not valid/);
  assert.match(await comeBack(another.fields.get('state')!), /AADSTS501481/);
  app.clock.advance({ minutes: 10 });
  assert.match(await comeBack(one.fields.get('state')!), /expired/);
  assert.equal(await stored(app), undefined);
});

test('a callback past 64 KB is refused before its end arrives, and spends nothing', async () => {
  await using app = await startApp({ signedIn: false });
  const { action, fields } = await chooseAccount(await linkFrom(app));
  const padded = (length: number) => `${fields}&padding=`.padEnd(length, 'x');

  const unfinished = request(action, { method: 'POST' });
  unfinished.write(padded(65_537));
  const [refusal] = await once(unfinished, 'response');
  unfinished.destroy();
  assert.equal(refusal.statusCode, 400);
  assert.equal((await fetch(action, { method: 'POST', body: padded(65_536) })).status, 200);
});

test("Microsoft's error text stays text on the page", async () => {
  await using app = await startApp();
  const state = (await microsoftUrl(await linkFrom(app))).searchParams.get('state')!;
  const body = new URLSearchParams({ state, error: 'invalid_request', error_description: '<b>bold</b>' });
  const page = await (await fetch(`${app.url}/connect/callback`, { method: 'POST', body })).text();
  assert.match(page, /&lt;b&gt;bold/);
});

test('a server addressed as 127.0.0.1 gives Entra localhost', async () => {
  await using app = await startApp({ env: { MCP_PUBLIC_URL: 'http://127.0.0.1:8123' } });
  const link = (await linkFrom(app)).replace('http://127.0.0.1:8123', app.url);
  assert.equal(
    (await microsoftUrl(link)).searchParams.get('redirect_uri'),
    'http://localhost:8123/connect/callback',
  );
});

describe('in Chromium', needsChromium, () => {
  let browser: Browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  /** Opens `link`, picks each account in turn, and reads the page at which that ends. */
  async function follow(link: string, ...usernames: string[]) {
    await using context = await browser.newContext({ ignoreHTTPSErrors: true });
    const page = await context.newPage();
    await page.goto(link);
    for (const [visit, name] of usernames.entries()) {
      if (visit > 0) await page.waitForURL(/\/consumers\//);
      await page.getByRole('button', { name }).click();
    }
    return await page.getByRole('main').innerText();
  }

  test('a link connects the account once; a reused, altered or expired one says what to do', async () => {
    await using app = await startApp({ signedIn: false });
    const { username } = app.microsoft.entra.owner;
    const [link, unused] = [await linkFrom(app), await linkFrom(app)];
    assert.match(
      await follow(link, username),
      /is connected\s+Account\s+robin@.*\s+Access\s+Read and edit your notebooks/,
    );
    await app.call('list_recent_notebooks');

    assert.match(await follow(link), /already been used[^]*connect_account/);
    assert.match(await follow(unused.replace('link=e', 'link=f')), /altered[^]*connect_account/);
    app.clock.advance({ minutes: 10 });
    assert.match(await follow(unused), /expired[^]*connect_account/);
  });

  test('another account is refused, and the stored one is untouched', async () => {
    await using app = await startApp();
    const untouched = await stored(app);
    assert.match(await follow(await linkFrom(app), app.microsoft.entra.other.username), /different account/);
    assert.deepEqual(await stored(app), untouched);
  });

  test('a personal account is led on to /consumers when its first token will not refresh', async () => {
    await using microsoft = await startMicrosoft({ kind: 'personal' });
    await using app = await startApp({ microsoft, signedIn: false });
    microsoft.entra.issuer.commonTokensNeverRefresh = true;
    const { username } = microsoft.entra.owner;
    assert.match(await follow(await linkFrom(app), username, username), /is connected/);
  });

  test('without an HTTP server the sign-in runs through loopback, with the redirect of bootstrap', async () => {
    await using world = await startApp({ signedIn: false });
    const { entra } = world.microsoft;
    entra.redirectUris = ['http://localhost'];
    const app = await createApp(readConfig(world.env, 'tools'), { clock: world.clock, log: world.app.log });
    const { url } = await app.connector.link({ notes: 'write' });
    assert.match(await follow(url, entra.owner.username), /is connected/);
    assert.match(await follow(url), /already been used/);
    assert.ok(entra.grantOf(await app.signIn.accessToken('onenote')));
    await app.close();
    await assert.rejects(fetch(url));
  });
});

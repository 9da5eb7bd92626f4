import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request as forward, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test } from 'node:test';
import { listenOnLoopback } from '../../src/simulator/https-server.ts';
import { launchBrowser, needsChromium } from '../support/browser.ts';
import { startOAuth, type OAuthApp } from './flow.ts';

/** Stands where an app on this computer waits for its code. */
async function startClient() {
  const server = createServer((_request, response) => response.end('Back in the app.'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(server, { host, redirect_uri: `http://${host}/callback` });
}

test('the consent page in Chromium', needsChromium, async (t) => {
  await using app = await startOAuth();
  await using client = await startClient();
  const { host, redirect_uri } = client;
  await using browser = await launchBrowser();

  async function open(options?: Parameters<typeof browser.newPage>[0]) {
    const page = await browser.newPage(options);
    const complaints: string[] = [];
    page.on('console', (message) => complaints.push(message.text()));
    await page.goto(app.authorizeUrl({ redirect_uri }).href);
    assert.deepEqual(complaints, []);
    return page;
  }

  async function press(name: string) {
    await using page = await open({ javaScriptEnabled: false });
    assert.equal(
      await page.getByRole('heading', { level: 1 }).innerText(),
      'Allow an app on this computer to read and edit your OneNote?',
    );
    assert.ok(await page.getByText(host).isVisible());
    const arrival = once(client, 'request');
    await page.getByRole('button', { name }).click();
    const [request] = (await arrival) as [IncomingMessage];
    assert.deepEqual([request.method, request.headers.referer], ['GET', undefined]);
    return Object.fromEntries(new URL(request.url!, redirect_uri).searchParams);
  }

  await t.test('Approve reaches the client with a code that opens the endpoint', async () => {
    const { code, ...rest } = await press('Approve');
    assert.deepEqual(rest, { state: 'the-state', iss: app.url });
    assert.deepEqual(await app.opens((await app.exchange(code, { redirect_uri })).access_token), ['/mcp']);
  });

  await t.test('Deny reaches the client with no code', async () => {
    const { code, error } = await press('Deny');
    assert.deepEqual({ code, error }, { code: undefined, error: 'access_denied' });
  });

  await t.test('it fits a small phone, in light and in dark', async () => {
    const grounds = { light: 'rgb(245, 243, 248)', dark: 'rgb(22, 20, 26)' };
    for (const colorScheme of ['light', 'dark'] as const) {
      await using page = await open({ colorScheme, viewport: { width: 320, height: 640 } });
      assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 320);
      assert.equal(
        await page.evaluate('getComputedStyle(document.body).backgroundColor'),
        grounds[colorScheme],
      );
    }
  });
});

/** HTTPS in front of a port, as Cloud Run or a tunnel puts it. */
const httpsProxy = (port: () => number) =>
  listenOnLoopback(async ({ method, url, headers, body }, response) => {
    const target = { host: '127.0.0.1', port: port(), path: url.pathname + url.search };
    forward({ ...target, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    ).end(body);
  });

// The simulated Microsoft is on 127.0.0.1, so its POST to localhost is cross-site, as the real one's is.
test("the owner's sign-in in Chromium", needsChromium, async (t) => {
  await using client = await startClient();
  const { redirect_uri } = client;
  await using browser = await launchBrowser();

  for (const scheme of ['https', 'http']) {
    await t.test(`over ${scheme}, the first account gets a code and a colleague a page`, async (run) => {
      const proxy = await httpsProxy(() => app.server.port);
      run.after(() => proxy.close());
      const MCP_PUBLIC_URL = scheme === 'https' ? proxy.origin.replace('127.0.0.1', 'localhost') : '';
      await using app: OAuthApp = await startOAuth({
        env: { MCP_OWNER_SIGN_IN: 'true', ...(MCP_PUBLIC_URL && { MCP_PUBLIC_URL }) },
      });
      const { entra } = app.microsoft;
      entra.redirectUris = [`${scheme}://localhost/connect/callback`];

      await using page = await browser.newPage({ ignoreHTTPSErrors: true });
      async function approveAs(name: string) {
        await page.goto(`${app.server.url}/authorize${app.authorizeUrl({ redirect_uri }).search}`);
        assert.ok(await page.getByText('Next you sign in to Microsoft').isVisible());
        await page.getByRole('button', { name: 'Approve' }).click();
        await page.getByRole('button', { name }).click();
      }

      await approveAs(entra.owner.username);
      await page.waitForURL(`${redirect_uri}?*`);
      const code = new URL(page.url()).searchParams.get('code')!;
      assert.deepEqual(await app.opens((await app.exchange(code, { redirect_uri })).access_token), ['/mcp']);

      await approveAs(entra.other.username);
      await page.getByText('you signed in to Microsoft as someone else').waitFor();
      if (scheme === 'https') assert.equal(page.url(), `${MCP_PUBLIC_URL}/connect/callback`);
    });
  }
});

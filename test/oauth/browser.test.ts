import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test } from 'node:test';
import { launchBrowser, needsChromium } from '../support/browser.ts';
import { startOAuth } from './flow.ts';

test('the consent page in Chromium', needsChromium, async (t) => {
  await using app = await startOAuth();
  await using client = createServer((_request, response) => response.end('Back in the app.'));
  await once(client.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(client.address() as AddressInfo).port}`;
  const redirect_uri = `http://${host}/callback`;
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

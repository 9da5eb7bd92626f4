import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mainClient, startOAuth } from './flow.ts';

const behindProxy = { env: { MCP_PUBLIC_URL: 'https://notes.example' } };

/** The proxy appends the true caller to whatever the caller claims. */
const from = (address: string, claimed = '192.0.2.200') => ({ 'X-Forwarded-For': `${claimed}, ${address}` });

/** How many requests are answered before the first 429. */
async function answeredUntilLimited(send: (attempt: number) => Promise<Response>) {
  for (let attempt = 0; attempt < 200; attempt++) {
    const response = await send(attempt);
    await response.body?.cancel();
    if (response.status !== 429) continue;
    assert.ok(Number(response.headers.get('retry-after')) > 0);
    return attempt;
  }
  return assert.fail('No request was limited.');
}

test('wrong secrets are limited by address, and never block the right one', async () => {
  await using app = await startOAuth(behindProxy);
  const { refresh_token } = await app.connect();
  const fields = { grant_type: 'refresh_token', refresh_token, token: refresh_token };
  const wrong = { ...fields, ...mainClient, client_secret: 'wrong' };

  for (const path of ['/token', '/revoke']) {
    const answered = await answeredUntilLimited((n) =>
      app.post(path, wrong, from('192.0.2.1', `198.51.100.${n}`)),
    );
    assert.equal(answered, 60);
    assert.equal((await app.post(path, wrong, from('192.0.2.2'))).status, 401);
    assert.equal((await app.post(path, { ...fields, ...mainClient }, from('192.0.2.1'))).status, 200);
  }
});

test('the pages are limited by address', async () => {
  await using app = await startOAuth(behindProxy);
  assert.equal(
    await answeredUntilLimited(() => fetch(app.authorizeUrl(), { headers: from('192.0.2.1') })),
    120,
  );
  assert.equal(await answeredUntilLimited(() => app.post('/consent', {}, from('192.0.2.1'))), 120);
  assert.ok((await app.approve()).code);
});

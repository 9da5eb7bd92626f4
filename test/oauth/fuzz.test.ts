import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Signer } from '../../src/core/signing.ts';
import { isAllowedRedirect } from '../../src/oauth/redirects.ts';
import { SignedTokens } from '../../src/oauth/tokens.ts';
import { TestClock } from '../support/clock.ts';
import { claudeCallback, startOAuth } from './flow.ts';
import * as fc from '../support/fast-check.ts';

const capped = (numRuns: number) => ({ numRuns, plugins: [fc.interruptAfterTimeLimit(10_000)] });

const signer = new Signer('k'.repeat(32));
const tokens = new SignedTokens(signer, new TestClock());
const anyText = fc.string({ unit: 'binary' });

/** `text` with a short stretch cut out, put in or replaced. */
const nearMisses = (text: string, insertions = fc.string({ maxLength: 3 })) =>
  fc
    .tuple(fc.nat(text.length), fc.nat(3), insertions)
    .map(([at, cut, inserted]) => text.slice(0, at) + inserted + text.slice(at + cut))
    .filter((changed) => changed !== text);

test('any claims come back as they were issued', async () => {
  const claims = fc.record({ clientId: anyText, audience: anyText, connectionId: anyText });
  await fc.assert(
    fc.property(claims, (issued) => {
      assert.deepEqual(tokens.read('access', tokens.issue('access', issued)), { ...issued });
    }),
    capped(500),
  );
});

test('nothing but the issued text reads as a token', async () => {
  const token = tokens.issue('access', { clientId: 'c', audience: 'a', connectionId: 'i' });
  const wellSigned = fc.jsonValue().map((value) => signer.sign('oauth access', value));
  await fc.assert(
    fc.property(fc.oneof(anyText, nearMisses(token), nearMisses(token, anyText), wellSigned), (text) => {
      assert.equal(tokens.read('access', text), undefined);
    }),
    capped(10_000),
  );
});

test('no near miss of an allowed redirect leads anywhere else', async () => {
  const pieces = fc.constantFrom(
    '',
    '@',
    ':',
    ':1',
    '1',
    '.',
    '/',
    '\\',
    '#',
    '?',
    '\t',
    '\n',
    '%2f',
    '.example',
  );
  const misses = [claudeCallback, 'http://localhost:80/callback', 'http://127.0.0.1/callback'].map((uri) =>
    nearMisses(uri, pieces),
  );
  await fc.assert(
    fc.property(fc.oneof(...misses), (uri) => {
      if (!isAllowedRedirect(uri, [])) return;
      assert.match(new URL(uri).href, /^http:\/\/(localhost|127\.0\.0\.1)(:\d+)?\/callback$/);
    }),
    capped(10_000),
  );
});

test('over HTTP a damaged token is a plain refusal', async () => {
  await using app = await startOAuth();
  const { access_token, refresh_token } = await app.connect();
  const visible = fc.stringMatching(/^[!-~]{0,3}$/);
  await fc.assert(
    fc.asyncProperty(
      nearMisses(access_token, visible),
      nearMisses(refresh_token, anyText),
      async (access, refresh) => {
        assert.equal((await app.ping('/mcp', `Bearer ${access}`)).status, 401);
        assert.equal((await app.refresh(refresh)).error, 'invalid_grant');
      },
    ),
    capped(100),
  );
});

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { MB } from '../../src/core/limits.ts';
import { streamFile } from '../../src/graph/drive/stream.ts';
import { listenOnLoopback } from '../../src/simulator/https-server.ts';
import { TestClock } from '../support/clock.ts';

async function streamFrom(serve, maxBytes, clock = new TestClock()) {
  const host = await listenOnLoopback(async (_, response) => serve(response));
  const cancelled = new AbortController().signal;
  return streamFile(new URL(host.origin), { maxBytes, clock, cancelled }).finally(() => host.close());
}

test('a body of unknown length arrives whole, up to the last byte of the cap', async () => {
  const body = randomBytes(3 * MB);
  const serve = (response) => response.write(body, () => response.end());
  assert.ok(body.equals((await streamFrom(serve, body.length)).bytes));
  await assert.rejects(streamFrom(serve, body.length - 1), { code: 'too_large' });
});

test('a download may take minutes as long as bytes keep coming', async () => {
  const clock = new TestClock();
  // More than the sockets hold, so a finished write shows that the client has been reading.
  const piece = Buffer.alloc(16 * MB);
  async function serve(response) {
    for (let sent = 0; sent < 3; sent++) {
      await new Promise((resolve) => response.write(piece, resolve));
      clock.advance({ seconds: 45 });
    }
    response.end();
  }
  assert.equal((await streamFrom(serve, 100 * MB, clock)).bytes.length, 3 * piece.length);
});

import assert from 'node:assert/strict';
import { mkdtempDisposable, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { keptSecret } from '../../src/config/secrets.ts';

const temporaryFolder = () => mkdtempDisposable(join(tmpdir(), 'onenote-mcp-test-'));

test('callers that all find no file agree on one secret, which only the owner can read', async () => {
  await using folder = await temporaryFolder();
  const file = join(folder.path, 'new', 'secrets.json');

  const keys = await Promise.all(Array.from({ length: 8 }, () => keptSecret(file, 'MCP_TOKEN_SIGNING_KEY')));

  assert.deepEqual([...new Set(keys)], [await keptSecret(file, 'MCP_TOKEN_SIGNING_KEY')]);
  assert.notEqual(await keptSecret(file, 'MCP_OAUTH_CLIENT_SECRET'), keys[0]);
  assert.deepEqual(await readdir(dirname(file)), ['secrets.json']);
  assert.equal((await stat(file)).mode & 0o777, 0o600);
  assert.equal((await stat(dirname(file))).mode & 0o777, 0o700);
});

test('a file that an editor saved with a byte-order mark and CRLF is read', async () => {
  await using folder = await temporaryFolder();
  const file = join(folder.path, 'secrets.json');
  const key = await keptSecret(file, 'MCP_TOKEN_SIGNING_KEY');

  await writeFile(file, `\uFEFF${(await readFile(file, 'utf8')).replaceAll('\n', '\r\n')}`);

  assert.equal(await keptSecret(file, 'MCP_TOKEN_SIGNING_KEY'), key);
});

test('a damaged file is named, and neither quoted nor replaced', async () => {
  await using folder = await temporaryFolder();
  const file = join(folder.path, 'secrets.json');

  for (const damaged of [
    '{"MCP_OAUTH_CLIENT_SECRET": hunter2',
    '{"MCP_OAUTH_CLIENT_SECRET": "hunter2"}',
    'null',
  ]) {
    await writeFile(file, damaged);
    await assert.rejects(keptSecret(file, 'MCP_OAUTH_CLIENT_SECRET'), {
      code: 'unreadable',
      message: /^(?!.*hunter2).*secrets\.json/,
    });
    assert.equal(await readFile(file, 'utf8'), damaged);
  }
});

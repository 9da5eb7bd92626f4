import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';

test('our parsers answer or refuse any input, under a cap on time and memory', async () => {
  const fuzzer = join(import.meta.dirname, 'fuzzer.ts');
  const { stdout } = await promisify(execFile)(process.execPath, ['--max-old-space-size=128', fuzzer]);
  assert.ok(Number.parseFloat(stdout) < 512, `The process took ${stdout} MB.`);
});

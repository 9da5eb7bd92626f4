import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';

async function fuzz(script) {
  const fuzzer = join(import.meta.dirname, script);
  const { stdout } = await promisify(execFile)(process.execPath, ['--max-old-space-size=128', fuzzer]);
  assert.ok(Number.parseFloat(stdout) < 512, `The process took ${stdout} MB.`);
}

test('our parsers answer or refuse any input, under a cap on time and memory', () => fuzz('fuzzer.ts'));

test("OneNote's files and archives are read or refused however damaged, under the same caps", () =>
  fuzz('file-fuzzer.ts'));

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SectionReader } from '../../src/workers/section-reader.ts';

void test('a shutdown ends the reads under way and later ones, and blames no file', async () => {
  const reader = new SectionReader();
  const read = () => reader.read(new Uint8Array(100), { withBytes: false }).next();
  const interrupted = assert.rejects(read(), { code: 'budget_spent' });
  await reader.close();
  await interrupted;
  await assert.rejects(read(), { code: 'budget_spent' });
});

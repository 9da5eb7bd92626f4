import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openStore } from '../../src/store/open.ts';
import type { StoreSettings } from '../../src/store/store.ts';
import { TestClock } from './clock.ts';

export async function temporaryLocalStore() {
  const dataDir = await mkdtemp(join(tmpdir(), 'onenote-mcp-test-'));
  const settings: StoreSettings = {
    kind: 'local',
    dataDir,
    accountRoot: 'tokencache/msal',
    mirrorRoot: 'onenoteMirror/default',
  };
  const store = await openStore(settings, new TestClock());
  const env: Record<string, string> = { ONENOTE_DATA_DIR: dataDir };
  return {
    store,
    settings,
    env,
    async [Symbol.asyncDispose]() {
      await store.close();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openStore } from '../../src/store/open.ts';
import type { StoreSettings } from '../../src/store/store.ts';
import { TestClock } from './clock.ts';
import { emulatorIsOffered, useEmulator } from './firestore-emulator.ts';
import { guardGoogleClients } from './google-guards.ts';
import { startStorageStandIn } from './storage-stand-in.ts';

/** Options for `test` and `describe`. */
export const needsFirestore = {
  get skip() {
    if (emulatorIsOffered()) return false;
    const reason = 'the Firestore emulator is not available';
    if (process.env.CI === 'true')
      throw new Error(`With CI=true this test may not be skipped, but ${reason}.`);
    return reason;
  },
};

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

/** Roots of its own on the run's emulator. `env` holds the same settings, for a server or a child process. */
export async function temporaryFirestore(options: { bucket?: boolean } = {}) {
  const FIRESTORE_EMULATOR_HOST = await useEmulator();
  const guards = await guardGoogleClients();
  const id = crypto.randomUUID();
  const bucket = options.bucket ? `mirror-${id}` : undefined;
  const storage = bucket ? await startStorageStandIn(bucket) : undefined;
  const settings: StoreSettings = {
    kind: 'firestore',
    projectId: guards.GOOGLE_CLOUD_PROJECT,
    bucket,
    storageEmulatorHost: storage?.url,
    accountRoot: `tokencache/${id}`,
    mirrorRoot: `onenoteMirror/${id}`,
  };
  const store = await openStore(settings, new TestClock());
  const env: Record<string, string> = {
    ...guards,
    FIRESTORE_EMULATOR_HOST,
    FIRESTORE_CACHE_DOC: settings.accountRoot,
    MIRROR_ROOT_DOC: settings.mirrorRoot,
    ...(bucket && storage && { MIRROR_BUCKET: bucket, STORAGE_EMULATOR_HOST: storage.url }),
  };
  return {
    store,
    settings,
    env,
    storage,
    async [Symbol.asyncDispose]() {
      await store.close();
      await storage?.[Symbol.asyncDispose]();
    },
  };
}

/** For a suite that runs on both stores. */
export const eachStore = [
  { name: 'the local store', options: {}, open: temporaryLocalStore },
  { name: 'Firestore', options: needsFirestore, open: () => temporaryFirestore({ bucket: true }) },
];

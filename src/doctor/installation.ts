import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readConfig, type Config } from '../config.ts';
import { SettingsReader, type Environment } from '../config/settings.ts';
import type { Clock } from '../core/clock.ts';
import { Failure, isFailure } from '../core/failure.ts';
import { MB } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import { refresh } from '../microsoft/refresh.ts';
import { missingScopes, scopesFor } from '../microsoft/scopes.ts';
import { TokenCache, type SavedSignIn } from '../microsoft/token-cache.ts';
import { readSelection } from '../mirror/index.ts';
import { diskFailure } from '../store/disk-failure.ts';
import { storeFileIn } from '../store/local.ts';
import { openStore } from '../store/open.ts';
import type { Store } from '../store/store.ts';

/** A server's settings are checked too, except where a laptop only looks at a deployment's Firestore. */
export function checkSettings(env: Environment): Config {
  const settings = new SettingsReader(env);
  const mayServe =
    !settings.has('FIRESTORE_CACHE_DOC') || settings.has('K_SERVICE') || settings.has('MCP_PUBLIC_URL');
  return readConfig(env, mayServe ? 'serve' : 'tools');
}

export function warningsAbout(env: Environment): string[] {
  const settings = new SettingsReader(env);
  if (settings.read('MCP_OWNER_SIGN_IN') || settings.has('ONENOTE_FILES')) return [];
  return [
    'MCP_OWNER_SIGN_IN is off here. A server with these settings opens your notes to whoever can use its client ' +
      "secret, which on Claude's Team and Enterprise plans is every member. docs/owner-sign-in.md says how to " +
      'turn it on; stdio does not need it.',
  ];
}

/** Opening a local store would create it, and so hide a mistyped folder. */
export function openExistingStore({ store }: Config, clock: Clock): Promise<Store> {
  if (store.kind === 'local' && !existsSync(storeFileIn(store.dataDir))) {
    throw new Failure(
      'store_unavailable',
      'The data folder holds no store, so nobody has signed in there.',
      'Run `onenote-mcp bootstrap`. If you have, give doctor the same ONENOTE_DATA_DIR.',
    );
  }
  return openStore(store, clock);
}

/** Reading works on a full disk, so a scratch file is written beside the store, and removed. */
async function checkDisk(folder: string): Promise<void> {
  const file = join(folder, `.doctor-${randomUUID()}`);
  try {
    await writeFile(file, randomBytes(MB), { mode: 0o600, flush: true });
  } catch (error) {
    throw diskFailure(folder, error);
  } finally {
    await rm(file, { force: true });
  }
}

export async function checkStore(store: Store, { dataDir }: Config): Promise<string> {
  if (store.kind === 'local') await checkDisk(dataDir);
  await readSelection(store);
  // Getting a blob cannot tell a missing blob from a missing bucket.
  await store.blobs?.list('doctor/');
  if (store.kind === 'local') return 'The local store can be read, and its disk has room.';
  return store.blobs
    ? 'Firestore and the bucket can be read.'
    : 'Firestore can be read. Without MIRROR_BUCKET there is no mirror, so search sees only titles.';
}

/** A cached token can outlive a dead sign-in by an hour, so Entra is asked. Its answer is not stored. */
export async function renewSignIn(
  config: Config,
  dependencies: { store: Store; clock: Clock; log: Log },
): Promise<SavedSignIn> {
  const saved = await new TokenCache(dependencies).read();
  const { outcome, changed } = await refresh({ ...config, ...dependencies }, saved, 'onenote', {
    force: true,
  });
  if (isFailure(outcome)) throw outcome;
  return changed ?? saved;
}

export function checkScopes({ scopes, account }: SavedSignIn, readOnly: boolean): string {
  const granted = `Granted: ${scopes.join(', ')}.`;
  const needed = scopesFor({ notes: readOnly ? 'read' : 'write' });
  const [missing] = missingScopes(needed, scopes, account.personal);
  if (!missing || scopes.includes(`${missing}.All`)) return granted;
  throw new Failure(
    'forbidden',
    `${granted} Without ${missing}, every change to a page fails.`,
    'Run `onenote-mcp bootstrap` to grant it, or set MCP_READ_ONLY=true.',
  );
}

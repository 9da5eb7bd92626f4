import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { diskFailure } from './disk-failure.ts';
import { LocalBlobs } from './local-blobs.ts';
import { LocalDocuments } from './local-documents.ts';
import type { Store, StoreSettings } from './store.ts';

export const storeFileIn = (dataDir: string): string => join(dataDir, 'store.sqlite');

export async function openLocalStore(settings: StoreSettings & { kind: 'local' }): Promise<Store> {
  const { dataDir, accountRoot, mirrorRoot } = settings;
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    const file = storeFileIn(dataDir);
    const documents = await LocalDocuments.open(file);
    const blobs = new LocalBlobs(join(dataDir, 'blobs'));
    const close = async () => documents.close();
    return { kind: 'local', location: file, documents, blobs, accountRoot, mirrorRoot, close };
  } catch (error) {
    throw diskFailure(dataDir, error);
  }
}

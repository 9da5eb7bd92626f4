// Stores to and from files. None of the product's code takes part, so it cannot hide a change to its own format.
import { globSync } from 'node:fs';
import { cp, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Firestore, type DocumentReference } from '@google-cloud/firestore';
import { temporaryFirestore, temporaryLocalStore } from '../support/stores.ts';

export const storeKinds = ['local', 'firestore'] as const;
export type StoreKind = (typeof storeKinds)[number];

/** An empty store at the default paths, which can be saved to a folder or filled from one. */
export const savableStore = (kind: StoreKind) =>
  kind === 'local' ? savableLocalStore() : savableFirestore();

export const readJson = async (...path: string[]) => JSON.parse(await readFile(join(...path), 'utf8'));

export async function writeJson(folder: string, name: string, value: unknown) {
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, name), `${JSON.stringify(value, null, 1)}\n`);
}

async function savableLocalStore() {
  const temporary = await temporaryLocalStore();
  // An open SQLite file must not be replaced.
  await temporary.store.close();
  const dataDir = temporary.env.ONENOTE_DATA_DIR!;
  return {
    ...temporary,
    async save(folder: string) {
      await cp(dataDir, join(folder, 'data'), { recursive: true });
      // This folds a journal into its file, which is far smaller.
      for (const file of globSync(join(folder, 'data/*.sqlite'))) {
        using database = new DatabaseSync(file);
        database.exec('PRAGMA wal_checkpoint');
      }
    },
    load: (folder: string, keeps: (name: string) => boolean) =>
      cp(join(folder, 'data'), dataDir, { recursive: true, filter: keeps }),
  };
}

/** Records name their blobs by path, so this one has a project of its own in place of paths of its own. */
async function savableFirestore() {
  const temporary = await temporaryFirestore({ bucket: true });
  const { objects } = temporary.storage!;
  const projectId = `demo-${crypto.randomUUID().slice(0, 18)}`;
  const firestore = new Firestore({ projectId });
  return {
    ...temporary,
    env: {
      ...temporary.env,
      GOOGLE_CLOUD_PROJECT: projectId,
      FIRESTORE_CACHE_DOC: 'tokencache/msal',
      MIRROR_ROOT_DOC: 'onenoteMirror/default',
    },
    async save(folder: string) {
      await writeJson(folder, 'documents.json', Object.fromEntries(await documentsUnder(firestore)));
      const encoded = [...objects].map(([name, { bytes }]) => [name, bytes.toString('base64')]);
      await writeJson(folder, 'bucket.json', Object.fromEntries(encoded));
    },
    async load(folder: string, keeps: (name: string) => boolean) {
      const batch = firestore.batch();
      const documents: Record<string, object> = await readJson(folder, 'documents.json');
      for (const [path, fields] of Object.entries(documents)) batch.set(firestore.doc(path), fields);
      await batch.commit();
      const encoded: Record<string, string> = await readJson(folder, 'bucket.json');
      for (const [name, bytes] of Object.entries(encoded).filter(([each]) => keeps(each))) {
        objects.set(name, { bytes: Buffer.from(bytes, 'base64'), timeCreated: new Date(0).toISOString() });
      }
    },
    async [Symbol.asyncDispose]() {
      await firestore.terminate();
      await temporary[Symbol.asyncDispose]();
    },
  };
}

async function documentsUnder(parent: Firestore | DocumentReference): Promise<[string, object][]> {
  const found: [string, object][] = [];
  for (const collection of await parent.listCollections()) {
    for (const document of await collection.listDocuments()) {
      const fields = (await document.get()).data();
      if (fields) found.push([document.path, fields]);
      found.push(...(await documentsUnder(document)));
    }
  }
  return found;
}

import type { Clock } from '../core/clock.ts';
import { BucketBlobs } from './bucket-blobs.ts';
import { FirestoreDocuments } from './firestore-documents.ts';
import type { Store, StoreSettings } from './store.ts';

/** Contacts nothing: each of Google's clients is loaded by the first call that needs it. */
export function openCloudStore(settings: StoreSettings & { kind: 'firestore' }, clock: Clock): Store {
  const { projectId, bucket, accountRoot, mirrorRoot } = settings;
  const documents = new FirestoreDocuments(projectId, clock);
  return {
    kind: 'firestore',
    location: `Firestore${projectId ? ` (project ${projectId})` : ''} at ${accountRoot}`,
    documents,
    blobs: bucket ? new BucketBlobs({ ...settings, bucket }, clock) : undefined,
    accountRoot,
    mirrorRoot,
    close: () => documents.close(),
  };
}

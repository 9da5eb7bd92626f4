import type { Log } from '../core/log.ts';
import type { Gate } from '../graph/limits/gate.ts';
import type { DiskSource } from './feeds/disk.ts';
import type { DriveSource } from './feeds/drive.ts';
import type { MirrorListener } from './ingest/page-events.ts';
import { dueTasks, type Task } from './status/plan.ts';
import type { SyncStatus } from './status/sync-status.ts';
import type { Outbox } from './storage/outbox.ts';
import type { Replica, ReplicaOptions } from './storage/replica.ts';
import type { ResourceCache } from './storage/resource-cache.ts';

/** What every part of the mirror works on. */
export interface Dependencies extends ReplicaOptions {
  gate: Gate;
  log: Log;
  listener?: MirrorListener | undefined;
  replica: Replica;
  outbox: Outbox;
  resources: ResourceCache;
  /** Where section files are to be had, if they are used at all. */
  files?: DriveSource | DiskSource | undefined;
  /** What this process has under way: the flags of its writes, and its syncs' reads by section or page. */
  inFlight: { writeIds: Set<string>; reads: Map<string, Promise<unknown>> };
}

/** The status as the store has it now. Fails while the store is down or lacks one of our dirty flags. */
export async function catchUp({ replica, outbox }: Dependencies): Promise<SyncStatus> {
  await Promise.all([replica.readSelection(), replica.catchUp()]);
  await outbox.flush();
  return replica.status;
}

export const due = ({ replica, inFlight, clock }: Dependencies, now = clock.now()): Generator<Task> =>
  dueTasks(replica.status, now, inFlight.writeIds);

export const hasDueWork = (mirror: Dependencies, now?: number): boolean => !due(mirror, now).next().done;

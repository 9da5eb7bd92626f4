import { DAY, MINUTE, SECOND } from '../core/clock.ts';
import { raceAbort } from '../core/deadline.ts';
import { Failure, ignoreFailure, isFailure } from '../core/failure.ts';
import { MB } from '../core/limits.ts';
import { logBug } from '../core/log.ts';
import type { Tokens } from '../microsoft/tokens.ts';
import type { Container } from '../model/directory.ts';
import { catchUp, type Dependencies } from './dependencies.ts';
import { DiskSource } from './feeds/disk.ts';
import { DriveSource } from './feeds/drive.ts';
import { ingest, startRead } from './ingest/ingest.ts';
import type { WriteSubject } from './ingest/observation.ts';
import { beginWrite, type PendingWrite } from './pending-write.ts';
import { Outbox } from './storage/outbox.ts';
import { Replica } from './storage/replica.ts';
import { ResourceCache } from './storage/resource-cache.ts';
import { SyncLoop } from './sync/loop.ts';
import { Refresher } from './sync/refresh.ts';
import type { SyncReport } from './sync/report.ts';
import { Sync } from './sync/sync.ts';
import { MirrorView } from './view.ts';

/** Lets the calls that a client makes on connecting go before the first sync. */
const AT_START = 2 * SECOND;

const closed = (): Failure => new Failure('conflict', 'The server is shutting down.', 'Start it again.');

interface Options extends Omit<Dependencies, 'replica' | 'outbox' | 'resources' | 'inFlight' | 'files'> {
  tokens: Tokens;
  syncRequestBudget: number;
  refreshSeconds: number;
  cacheMegabytes: number;
  sectionFiles: boolean;
  sectionFileMaxBytes: number;
  /** OneNote's files on a disk, to read in place of an account. */
  paths?: string[] | undefined;
}

/** The copy of OneNote that answers what Graph cannot, or not within its limits. */
export class Mirror {
  readonly sync: Sync;
  readonly #mirror: Dependencies;
  readonly #refresher: Refresher;
  readonly #loop: SyncLoop;
  readonly #closing = new AbortController();
  #background: Promise<void> | undefined;

  constructor(options: Options) {
    const replica = new Replica(options);
    const resources = new ResourceCache(options.blobs, options.store.mirrorRoot, options.cacheMegabytes * MB);
    const inFlight = { writeIds: new Set<string>(), reads: new Map() };
    this.#mirror = { ...options, replica, resources, inFlight, outbox: new Outbox(replica) };
    if (options.paths) this.#mirror.files = new DiskSource(this.#mirror, options.paths);
    else if (options.sectionFiles)
      this.#mirror.files = new DriveSource(this.#mirror, options.sectionFileMaxBytes);
    this.#refresher = new Refresher(this.#mirror, options.refreshSeconds, () => this.#loop.wake());
    this.sync = new Sync(this.#mirror, options.syncRequestBudget);
    const run = () => this.#syncOnce(options.tokens);
    this.#loop = new SyncLoop({ ...options, run, signal: this.#closing.signal, pollEvery: MINUTE });
  }

  /**
   * For one tool call, which waits no longer than `indexWait` for an index that is being rebuilt. While the store is
   * down or its selection is damaged there is none, and a sentence says why.
   */
  async view(indexWait: number): Promise<MirrorView | string> {
    const { replica, outbox, log } = this.#mirror;
    const loading = replica.catchUp(indexWait).then(() => outbox.flush());
    const [selection, loaded] = await Promise.allSettled([replica.readSelection(), loading]);
    const error: unknown = [selection, loaded].find((step) => step.status === 'rejected')?.reason;
    if (!error) return new MirrorView(this.#mirror, this.#refresher);
    if (!isFailure(error)) logBug(log, error);
    else if (selection.status === 'fulfilled' && replica.state.epoch)
      return new MirrorView(this.#mirror, this.#refresher, error);
    if (isFailure(error, 'unreadable')) return error.message;
    return `The mirror cannot be reached just now.${isFailure(error) ? ` ${error.what}` : ''}`;
  }

  /** Call it before writing to a page, or before creating one in a section. It never fails. */
  beginWrite(subject: WriteSubject): Promise<PendingWrite> {
    return beginWrite(this.#mirror, subject);
  }

  /** Shows a container that we created at once, whatever Graph's next tree says. It never fails. */
  async noteCreated(container: Container): Promise<void> {
    await ingest(this.#mirror, { kind: 'container-created', start: startRead(this.#mirror), container });
  }

  /** What Cloud Scheduler does for a deployment, done by a process that keeps its CPU. */
  fillInBackground(): void {
    this.#background ??= this.#syncUntilClosed();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#background, this.sync.stop()]);
    await ignoreFailure(this.#mirror.outbox.flush());
    await this.#mirror.replica.close();
  }

  async #syncUntilClosed(): Promise<void> {
    const { clock, log } = this.#mirror;
    await clock.sleep(AT_START, this.#closing.signal).catch(() => undefined);
    for await (const { error } of this.#loop) {
      if (!isFailure(error) && error) logBug(log, error);
      if (isFailure(error) && error.code !== 'conflict')
        log.warn({ event: 'sync-failed', reason: error.code });
    }
  }

  /** Sweeps a tenth at a time for as long as any active section was last listed over a day ago. */
  async #syncOnce(tokens: Tokens): Promise<SyncReport | undefined> {
    if (await tokens.awaitsFirstSignIn()) return undefined;
    const { sections } = await raceAbort(catchUp(this.#mirror), this.#closing.signal, closed);
    const now = this.#mirror.clock.now();
    const isOverdue = sections
      .values()
      .some(
        ({ active, state, manifest }) =>
          active && state !== 'failing' && now - (manifest.listing?.at ?? now) > DAY,
      );
    return this.#closing.signal.aborted ? undefined : this.sync.run(isOverdue ? 'sweep' : 'due');
  }
}

import { bestEffort, type Log } from '../core/log.ts';
import type { Page, Root, Section } from '../model/model.ts';
import type { Tokens } from '../microsoft/tokens.ts';
import { BackgroundSync } from './sync/loop.ts';
import { Keeper, type KeeperOptions } from './keeper.ts';
import { beginWrite, type PendingWrite } from './pending-write.ts';
import { Refresher } from './sync/refresh.ts';
import { Sync } from './sync/sync.ts';
import { withCreated, type CreatedContainer } from './ingest/trees.ts';

export interface MirrorOptions extends KeeperOptions {
  tokens: Tokens;
  log: Log;
  syncRequestBudget: number;
  refreshSeconds: number;
}

/** The copy of OneNote that answers what Graph cannot, or not within its limits. */
export class Mirror {
  readonly keeper: Keeper;
  readonly refresher: Refresher;
  readonly sync: Sync;
  readonly #background: BackgroundSync;
  readonly #log: Log;

  constructor(options: MirrorOptions) {
    const { store, tokens, log } = options;
    this.keeper = new Keeper(options);
    this.refresher = new Refresher(this.keeper, options.refreshSeconds, log, () => this.#background.wake());
    this.sync = new Sync(this.keeper, store, options.syncRequestBudget, log);
    this.#background = new BackgroundSync(this.keeper, this.sync, tokens, log);
    this.#log = log;
  }

  /** Call it before writing to `page`, or before creating one in `section`. It never fails. */
  beginWrite(section: Section, page?: Page): Promise<PendingWrite> {
    return beginWrite(this.keeper, this.#log, { section, page });
  }

  /** The same, for a page whose section was not looked up. */
  beginWriteById(pageId: string): Promise<PendingWrite> {
    return beginWrite(this.keeper, this.#log, { pageId });
  }

  /** Shows a container that we created at once, whatever Graph's next tree says. It never fails. */
  async noteCreated(root: Root, created: CreatedContainer): Promise<void> {
    const now = this.keeper.clock.now();
    const noting = this.keeper.commitEventually((state) => {
      const tree = state.get('tree', root);
      return tree ? [{ kind: 'tree', id: root, value: withCreated(tree, created, now) }] : [];
    });
    await bestEffort(noting, this.#log);
  }

  fillInBackground(): void {
    this.#background.start();
  }

  async close(): Promise<void> {
    await Promise.all([this.#background.stop(), this.sync.stop()]);
    await this.keeper.close();
  }
}

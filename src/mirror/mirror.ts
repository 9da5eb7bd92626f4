import { unless } from '../core/failure.ts';
import type { Log } from '../core/log.ts';
import type { Page, Root, Section } from '../graph/model.ts';
import { syncInBackground } from './background.ts';
import { Keeper, type KeeperOptions } from './keeper.ts';
import { MarkedWrite, unmarkedWrite, type PendingWrite } from './marks.ts';
import { Refresher } from './refresh.ts';
import { Sync } from './sync.ts';
import { withCreated, type CreatedContainer } from './trees.ts';

export interface MirrorOptions extends KeeperOptions {
  log: Log;
  syncRequestBudget: number;
  refreshSeconds: number;
}

/** The copy of OneNote that answers what Graph cannot, or not within its limits. */
export class Mirror {
  readonly keeper: Keeper;
  readonly refresher: Refresher;
  readonly sync: Sync;
  readonly #log: Log;
  readonly #closing = new AbortController();
  #background: Promise<void> | undefined;

  constructor(options: MirrorOptions) {
    const { store, log } = options;
    this.keeper = new Keeper(options);
    this.refresher = new Refresher(this.keeper, options.refreshSeconds, log);
    this.sync = new Sync(this.keeper, store, options.syncRequestBudget, log);
    this.#log = log;
  }

  /** Call it before writing to `page`, or before creating one in `section`. It never fails. */
  async beginWrite(section: Section, page?: Page): Promise<PendingWrite> {
    const survey = await unless(this.keeper.look());
    if (survey && !survey.selects({ root: section.root, id: section.notebookId })) return unmarkedWrite;
    const write = new MarkedWrite(this.keeper, survey?.sections.get(section.id)?.section ?? section, page);
    await write.begin(survey !== undefined);
    return write;
  }

  /** Shows a container that we created at once, whatever Graph's next tree says. It never fails. */
  noteCreated(root: Root, created: CreatedContainer): Promise<void> {
    const now = this.keeper.clock.now();
    return this.keeper.commitEventually((state) => {
      const tree = state.get('tree', root);
      return tree ? [{ kind: 'tree', id: root, value: withCreated(tree, created, now) }] : [];
    });
  }

  fillInBackground(): void {
    this.#background ??= syncInBackground(this.keeper, this.sync, this.#log, this.#closing.signal);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.sync.stop();
    await this.#background;
    await this.keeper.close();
  }
}

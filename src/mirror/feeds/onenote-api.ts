import { MINUTE } from '../../core/clock.ts';
import { isFailure } from '../../core/failure.ts';
import { OneNoteReader } from '../../graph/onenote/reader.ts';
import { costOfTree } from '../../graph/onenote/tree.ts';
import { canWait } from '../../graph/retry.ts';
import { stampOf, type Root, type Tree } from '../../model/model.ts';
import type { Dependencies } from '../dependencies.ts';
import { startRead } from '../ingest/ingest.ts';
import type { Observation } from '../ingest/observation.ts';
import { graphIdOf } from '../ingest/page-ids.ts';
import type { PageStatus, SectionStatus } from '../status/page-status.ts';
import type { Task } from '../status/plan.ts';
import { timeToSettle } from '../status/timing.ts';
import { itemFailure, type RunLimits } from '../sync/run-limits.ts';
import type { Feed } from './feed.ts';

/** Timers and the wall clock can disagree by this much. */
const TIMER_SLACK = 20;

/** The requests that reading the trees of `roots` should take. */
export const costOfTrees = ({ replica, gate }: Dependencies, roots: Root[]): number =>
  roots.reduce((sum, root) => {
    const tree = replica.state.get('tree', root);
    return sum + (tree ? costOfTree(gate.fallbacks, tree) : 1);
  }, 0);

/** The time between two reads of a tree by plain lists: a minute a request, and longer than `$expand`'s known outages. */
export const timeBetweenPlainReads = (tree: Tree | undefined): number =>
  Math.max(15, tree ? 2 * (tree.notebooks.length + tree.groups.length) : 0) * MINUTE;

/** Reads trees, listings and pages from OneNote's API. */
export class ApiFeed implements Feed<'section' | 'page'> {
  readonly #mirror: Dependencies;
  readonly #limits: RunLimits;
  readonly #reader: OneNoteReader;
  readonly #checkedRoots: ReadonlySet<Root>;

  /** `checkedRoots` are those whose tree this run has read. */
  constructor(mirror: Dependencies, limits: RunLimits, checkedRoots: ReadonlySet<Root>) {
    this.#checkedRoots = checkedRoots;
    this.#mirror = mirror;
    this.#limits = limits;
    this.#reader = new OneNoteReader(mirror.gate, limits.budget);
  }

  /** While every `$expand` fails, plain lists still work. They cost two requests a container, so they are rationed. */
  async tree(root: Root, isResumable: boolean): Promise<Observation<'tree' | 'tree-failed'>> {
    const start = startRead(this.#mirror);
    const { state } = this.#mirror.replica;
    const age = start.local - (state.get('check', root)?.at ?? 0);
    const orNotebooksOnly = isResumable && age >= timeBetweenPlainReads(state.get('tree', root));
    const tree = await this.#limits
      .send(() => this.#reader.tree(root, { orNotebooksOnly }))
      .catch(itemFailure);
    return isFailure(tree)
      ? { kind: 'tree-failed', start, root, failure: tree }
      : { kind: 'tree', start, root, tree, isResumable };
  }

  async level(root: Root, parentId: string): Promise<Observation> {
    const start = startRead(this.#mirror);
    const group = this.#mirror.replica.state.get('tree', root)?.groups.find(({ id }) => id === parentId);
    const place = { root, notebookId: group?.notebookId ?? parentId, parentGroupId: group ? parentId : null };
    const level = await this.#limits.send(() => this.#reader.level(place)).catch(itemFailure);
    return { kind: 'tree-level', start, root, parentId, level: isFailure(level) ? undefined : level };
  }

  async *read(task: Extract<Task, { kind: 'section' | 'page' }>): AsyncGenerator<Observation> {
    if (task.kind === 'section') yield this.#listing(task.status);
    // Only a listing gives the id of a page that was first seen in a file.
    else if (task.status.entry.graphId === null) yield this.#listing(task.status.parent);
    else yield this.#page(task.status, task.tier === 'spare');
  }

  /**
   * A large section can take more requests or time than a run has, so the next goes on with its rows. They keep the
   * stamp that they began under, so a section that has changed in between is due again.
   */
  async #listing({ section, stamp }: SectionStatus): Promise<Observation> {
    await this.#letSettle(stamp);
    const start = startRead(this.#mirror);
    const former = this.#mirror.replica.state.manifestOf(section).partialListing;
    const { local, graph } = start;
    const listing = structuredClone(former) ?? { stamp, started: { local, graph }, pages: [] };
    const rowsBefore = listing.pages.length;
    try {
      await this.#limits.send(async () => {
        for await (const batch of this.#reader.pageBatches(section, rowsBefore)) listing.pages.push(...batch);
      });
      return { kind: 'listing', start, section, listing };
    } catch (error) {
      if (isFailure(error, 'budget_spent', 'throttled') && listing.pages.length > rowsBefore)
        return { kind: 'listing', start, section, listing, cutShortBy: error };
      return { kind: 'listing-failed', start, section, failure: itemFailure(error) };
    }
  }

  async #page({ entry: page, parent }: PageStatus, isSpare: boolean): Promise<Observation> {
    const { section, manifest, stamp } = parent;
    const stampsAreFresh = this.#checkedRoots.has(section.root) && manifest.listing?.stamp === stamp;
    await this.#letSettle(Math.max(parent.stamp, stampOf(page)));
    const seen = { start: startRead(this.#mirror), section, page };
    const address = { root: section.root, id: graphIdOf(page) };
    const content = await this.#limits.send(() => this.#reader.content(address)).catch(itemFailure);
    return isFailure(content)
      ? { kind: 'page-failed', ...seen, failure: content }
      : { kind: 'page', ...seen, content, stampsAreFresh, isSpare };
  }

  /** A read this soon after a change would have to be repeated, and a moment costs less than a request. */
  async #letSettle(stamp: number): Promise<void> {
    const { clock, gate } = this.#mirror;
    const wait = timeToSettle(stamp, gate.graphNow());
    if (wait > 0 && canWait(clock, wait)) await clock.sleep(wait + TIMER_SLACK);
  }
}

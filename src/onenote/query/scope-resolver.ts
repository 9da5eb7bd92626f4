import { LRUCache } from 'lru-cache';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { Failure } from '../../core/failure.ts';
import type { MirrorView, SearchScope } from '../../mirror/index.ts';
import type { Root } from '../../model/model.ts';
import { lookUp } from '../lookup/lookup.ts';
import type { ReadContext, Sources } from '../sources/sources.ts';
import type { Found } from '../sources/trees.ts';
import type { LinkTarget } from './backlinks.ts';
import { LiveScan, type ScanDependencies, type ScanPlan } from './live-scan.ts';

/** How long a live scan is kept for the cursors that continue its answer. */
const SCAN_KEPT = 10 * MINUTE;
/** Nothing else can answer a query well, so it waits for an index that is being rebuilt, and then takes what is there. */
const INDEX_WAIT = 20 * SECOND;

export interface Scope {
  root?: Root | undefined;
  notebook?: string | undefined;
  section?: string | undefined;
  since?: number | undefined;
}

export type Query = Scope & Pick<ScanPlan, 'depth' | 'readsPages' | 'isEnough'> & { continues: boolean };

/** Chooses what answers a query across the account: the mirror where it holds anything, else a live scan. */
export class ScopeResolver {
  readonly #sources: Sources;
  readonly #dependencies: ScanDependencies;
  readonly #scans = new LRUCache<string, { scope: SearchScope; at: number }>({ max: 4 });

  constructor(sources: Sources, dependencies: ScanDependencies) {
    this.#sources = sources;
    this.#dependencies = dependencies;
  }

  /** `answer` must not wait, so that it sees the index and the pages as of one moment. */
  async ask<T>(query: Query, answer: (scope: SearchScope) => T): Promise<T> {
    const { continues, isEnough, ...asked } = query;
    const { clock } = this.#dependencies;
    const key = JSON.stringify(asked);
    const kept = continues && !isEnough ? this.#scans.get(key) : undefined;
    if (kept && clock.now() - kept.at < SCAN_KEPT) return answer(kept.scope);

    const context = await this.#sources.open(INDEX_WAIT);
    const { mirror } = context;
    const found = await findContainer(context, query);
    const asksFor = found?.container ?? query.root;
    const isMirrored = (): boolean => mirror !== undefined && (mirror.isOnDisk || mirror.holdsAny(asksFor));
    const root = found?.container.root ?? query.root ?? 'me';
    // Section files give a better answer than a live scan, and take none of OneNote's requests.
    if (mirror?.followsRoot(root) && !isMirrored()) {
      await context.trees.of(root, 'cached');
      await mirror.readNewestFiles(asksFor);
    }
    if (!isMirrored()) {
      const plan = await planScan(context, { ...query, root }, found);
      const scope = await new LiveScan(context, plan, this.#dependencies).run();
      this.#scans.set(key, { scope, at: clock.now() });
      return answer(scope);
    }

    this.#scans.delete(key);
    return askMirror(mirror!, query, found, answer);
  }

  async linkTarget(reference: string, root: Root | undefined): Promise<LinkTarget> {
    const context = await this.#sources.open(INDEX_WAIT);
    const located = await lookUp(context, root, (lookup) => lookup.page(reference));
    return { ...located, isGuidKnown: (guid) => !!context.mirror?.pagesWithLinkGuid(guid).length };
  }
}

async function askMirror<T>(
  mirror: MirrorView,
  { root, depth }: Query,
  found: Found | undefined,
  answer: (scope: SearchScope) => T,
): Promise<T> {
  if (!mirror.isOnDisk) await mirror.refresh();
  const within = found ? mirror.directory.get(found.container.id) : root;
  if (found && !within)
    throw new Failure('not_found', 'That notebook or section is no longer in OneNote.', 'List them again.');
  return mirror.query(within, depth, answer);
}

function findContainer(context: ReadContext, { root, notebook, section }: Scope): Promise<Found | undefined> {
  return lookUp(context, root, async (lookup) => {
    const outer = notebook ? await lookup.container(notebook, ['notebook', 'sectionGroup']) : undefined;
    if (!section) return outer;
    return outer ? lookup.sectionIn(outer, section) : lookup.container(section, ['section']);
  });
}

async function planScan(
  { trees, mirror, withoutMirror }: ReadContext,
  query: Query & { root: Root },
  found: Found | undefined,
): Promise<ScanPlan> {
  const { root } = query;
  const notebook = found?.directory.notebookOf(found.container);
  const directory = await (notebook ? trees.inside(notebook, 'current') : trees.of(root, 'current'));
  const notebooks = notebook ? [notebook] : directory.notebooks.filter((each) => each.root === root);
  const whyNotMirrored = notebooks.some((each) => mirror?.selects(each))
    ? 'The mirror does not hold this yet.'
    : 'This is outside the mirror; configure_mirror adds it.';
  return {
    ...query,
    directory,
    root,
    scope: found && (directory.get(found.container.id) ?? found.container),
    since: query.since ?? 0,
    reason: withoutMirror ?? mirror?.impairment?.message ?? whyNotMirrored,
  };
}

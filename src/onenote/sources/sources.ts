import { SECOND, type Clock } from '../../core/clock.ts';
import type { OneNoteReader } from '../../graph/onenote/reader.ts';
import type { Mirror, MirrorView } from '../../mirror/index.ts';
import { PageSource } from './pages.ts';
import { TreeCache, TreeSource } from './trees.ts';

/** Most reads can go to OneNote instead, so they do not wait long for an index that is being rebuilt. */
const INDEX_WAIT = 2 * SECOND;

/** What one tool call reads through. */
export interface ReadContext {
  reader: OneNoteReader;
  trees: TreeSource;
  pages: PageSource;
  /** Absent when the mirror is off, or its store is down. */
  mirror: MirrorView | undefined;
  /** Why there is no mirror to answer from, for a note. */
  withoutMirror: string | undefined;
}

interface Dependencies {
  reader: OneNoteReader;
  /** Absent when reads are not to use one. */
  mirror: Mirror | undefined;
  refreshSeconds: number;
  clock: Clock;
}

/** Decides whether the mirror or Graph answers. It cannot write to OneNote. */
export class Sources {
  readonly #dependencies: Dependencies;
  readonly #trees: TreeCache;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
    this.#trees = new TreeCache(dependencies.clock, dependencies.refreshSeconds);
  }

  async open(indexWait = INDEX_WAIT): Promise<ReadContext> {
    const { reader, clock } = this.#dependencies;
    const view = (await this.#dependencies.mirror?.view(indexWait)) ?? 'The mirror is off.';
    const [mirror, withoutMirror] = typeof view === 'string' ? [undefined, view] : [view, undefined];
    // Looking at a disk costs no request, and nothing else can answer for it.
    if (mirror?.isOnDisk) await mirror.refresh();
    const trees = new TreeSource(reader, mirror, this.#trees);
    return { reader, mirror, withoutMirror, trees, pages: new PageSource(reader, mirror, clock) };
  }
}

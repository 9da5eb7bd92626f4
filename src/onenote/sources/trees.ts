import { LRUCache } from 'lru-cache';
import { SECOND, type Clock } from '../../core/clock.ts';
import type { OneNoteReader } from '../../graph/onenote/reader.ts';
import { current, type Freshness, type MirrorView } from '../../mirror/index.ts';
import { ABOUT_PARTIAL_TREE, Directory, unreadTree, type Container } from '../../model/directory.ts';
import type { Notebook, Root } from '../../model/model.ts';

/** `cached` takes whatever is known already; `current` spends a request unless OneNote was just checked. */
export type CachePolicy = 'cached' | 'current';

const keyOf = (root: Root, branch: string[] = []): string => [root, ...branch].join('/');

/** Trees that the mirror does not hold, kept only for turning names and ids into places. */
export class TreeCache {
  /** Notebooks that were read one by one: those outside any tree, and any while `$expand` fails. */
  readonly notebooks = new LRUCache<string, Directory>({ max: 20 });
  /** The notebooks that pasted links led to. */
  readonly linked = new LRUCache<string, Notebook>({ max: 100 });
  readonly #trees = new LRUCache<string, { directory: Directory; at: number }>({ max: 10 });
  readonly #clock: Clock;
  readonly #hold: number;

  constructor(clock: Clock, holdSeconds: number) {
    this.#clock = clock;
    this.#hold = holdSeconds * SECOND;
  }

  get(key: string): Directory | undefined {
    const kept = this.#trees.get(key);
    return kept && this.#clock.now() - kept.at < this.#hold ? kept.directory : undefined;
  }

  keep(key: string, directory: Directory): void {
    this.#trees.set(key, { directory, at: this.#clock.now() });
  }
}

export interface Found<T extends Container = Container> {
  container: T;
  directory: Directory;
}

/** Where one tool call gets its notebooks, groups and sections from. It reads each tree at most once. */
export class TreeSource {
  readonly #reader: OneNoteReader;
  readonly #mirror: MirrorView | undefined;
  readonly #cache: TreeCache;
  readonly #read = new Map<string, Promise<Directory>>();

  constructor(reader: OneNoteReader, mirror: MirrorView | undefined, cache: TreeCache) {
    this.#reader = reader;
    this.#mirror = mirror;
    this.#cache = cache;
  }

  /**
   * A directory that holds `root`; the mirror's holds the other mirrored roots too. With `branch`, the names of a
   * notebook and of groups down from it, it may lack what lies off that path, which saves a request for each nested group.
   */
  async of(root: Root, policy: CachePolicy, branch?: string[]): Promise<Directory> {
    const mirror = this.#mirror;
    if (mirror?.hasTree(root) && (policy === 'cached' || mirror.isChecked(root))) return mirror.directory;
    const key = keyOf(root, branch);
    const cached = policy === 'cached' ? (this.#cache.get(root) ?? this.#cache.get(key)) : undefined;
    return cached ?? this.#read.get(root) ?? this.#once(key, () => this.#readRoot(root, branch));
  }

  /** A directory that holds everything in `notebook`, or on `branch` in it. */
  async inside(notebook: Notebook, policy: CachePolicy, branch?: string[]): Promise<Directory> {
    const alone = this.#cache.notebooks.get(notebook.id);
    if (alone && policy === 'cached' && !this.#mirror?.directory.get(notebook.id)) return alone;
    const directory = await this.of(notebook.root, policy, branch);
    if (
      directory.get(notebook.id) &&
      (directory === this.#mirror?.directory || !directory.isUnread(notebook.id))
    ) {
      this.#cache.notebooks.delete(notebook.id);
      return directory;
    }
    return this.#once(notebook.id, async () => {
      const read = new Directory([await this.#reader.notebookTree(notebook)]);
      this.#cache.notebooks.set(notebook.id, read);
      return read;
    });
  }

  async notebookAt(url: string): Promise<Notebook> {
    const notebook = this.#cache.linked.get(url) ?? (await this.#reader.notebookFromUrl(url));
    this.#cache.linked.set(url, notebook);
    return notebook;
  }

  /** Looks in every tree that is known, and spends no request. */
  cached(id: string): Found | undefined {
    for (const directory of [this.#mirror?.directory, ...this.#cache.notebooks.values()]) {
      const container = directory?.get(id);
      if (directory && container) return { container, directory };
    }
    const linked = this.#cache.linked.find((notebook) => notebook.id === id);
    return (
      linked && {
        container: { ...linked, type: 'notebook' },
        directory: new Directory([unreadTree([linked])]),
      }
    );
  }

  /** For showing: what the mirror has, which says how current it is, or else a live read. */
  policyFor(root: Root): CachePolicy {
    return this.#mirror?.hasTree(root) ? 'cached' : 'current';
  }

  /** How current `directory` is about `root`, or about just one of its containers. */
  freshnessOf(directory: Directory, root: Root, container?: Container): Freshness {
    if (directory === this.#mirror?.directory) return this.#mirror.treeFreshness(root, container);
    return current(container && directory.isPartial(container) && ABOUT_PARTIAL_TREE);
  }

  #once(key: string, read: () => Promise<Directory>): Promise<Directory> {
    const reading = this.#read.get(key) ?? read();
    this.#read.set(key, reading);
    return reading;
  }

  async #readRoot(root: Root, branch: string[] | undefined): Promise<Directory> {
    const mirror = this.#mirror?.followsRoot(root) ? this.#mirror : undefined;
    const start = mirror?.startRead();
    const tree = await this.#reader.tree(root, { branch, orNotebooksOnly: true });
    const isWhole = tree.unreadIds.length === 0;
    const isStored = isWhole && start && (await mirror?.ingest({ kind: 'tree', start, root, tree }));
    const directory = isStored ? mirror!.directory : new Directory([tree]);
    const key = isWhole ? root : keyOf(root, branch);
    this.#read.set(key, Promise.resolve(directory));
    if (!isStored) this.#cache.keep(key, directory);
    return directory;
  }
}

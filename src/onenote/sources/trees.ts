import { LRUCache } from 'lru-cache';
import { SECOND, type Clock } from '../../core/clock.ts';
import { isFailure } from '../../core/failure.ts';
import { Directory, type Container } from '../../model/directory.ts';
import type { Notebook, Root } from '../../model/model.ts';
import type { OneNoteReader } from '../../graph/onenote/reader.ts';
import { TreeIntake } from '../../mirror/ingest/ingest.ts';
import { unreadTree } from '../../mirror/ingest/trees.ts';
import { behind, current, type Freshness } from '../../mirror/freshness.ts';
import type { Glance } from './glance.ts';

/** `known` takes whatever is at hand; `current` spends a request unless OneNote was just checked. */
export type Want = 'known' | 'current';

/** Trees that the mirror does not hold, kept only for turning names and ids into places. */
export class TreeMemory {
  /** Notebooks that were read one by one: those outside any tree, and any while `$expand` fails. */
  readonly notebooks = new LRUCache<string, Directory>({ max: 20 });
  /** The notebooks that pasted links led to. */
  readonly linked = new LRUCache<string, Notebook>({ max: 100 });
  readonly #roots = new LRUCache<Root, { directory: Directory; at: number }>({ max: 10 });
  readonly #clock: Clock;
  readonly #hold: number;

  constructor(clock: Clock, holdSeconds: number) {
    this.#clock = clock;
    this.#hold = holdSeconds * SECOND;
  }

  recall(root: Root): Directory | undefined {
    const kept = this.#roots.get(root);
    return kept && this.#clock.now() - kept.at < this.#hold ? kept.directory : undefined;
  }

  keep(root: Root, directory: Directory): void {
    this.#roots.set(root, { directory, at: this.#clock.now() });
  }
}

export interface Found<T extends Container = Container> {
  container: T;
  directory: Directory;
}

/** Where one tool call gets its notebooks, groups and sections from. It reads each tree at most once. */
export class Trees {
  readonly #reader: OneNoteReader;
  readonly #glance: Glance | undefined;
  readonly #memory: TreeMemory;
  readonly #live = new Map<string, Promise<Directory>>();

  constructor(reader: OneNoteReader, glance: Glance | undefined, memory: TreeMemory) {
    this.#reader = reader;
    this.#glance = glance;
    this.#memory = memory;
  }

  /** A directory that holds `root`. The mirror's holds the other mirrored roots too. */
  async of(root: Root, want: Want): Promise<Directory> {
    const glance = this.#glance;
    if (glance?.hasTree(root) && (want === 'known' || glance.isChecked(root))) return glance.survey.directory;
    const recalled = want === 'known' ? this.#memory.recall(root) : undefined;
    return recalled ?? this.#once(root, () => this.#readRoot(root));
  }

  /** A directory that holds everything in `notebook`. */
  async inside(notebook: Notebook, want: Want): Promise<Directory> {
    const alone = this.#memory.notebooks.get(notebook.id);
    if (alone && want === 'known' && !this.#glance?.survey.directory.get(notebook.id)) return alone;
    const directory = await this.of(notebook.root, want);
    if (directory.get(notebook.id) && !(directory instanceof NotebooksOnly)) {
      this.#memory.notebooks.delete(notebook.id);
      return directory;
    }
    return this.#once(notebook.id, async () => {
      const read = new Directory([await this.#reader.notebookTree(notebook)]);
      this.#memory.notebooks.set(notebook.id, read);
      return read;
    });
  }

  async notebookAt(url: string): Promise<Notebook> {
    const notebook = this.#memory.linked.get(url) ?? (await this.#reader.notebookFromUrl(url));
    this.#memory.linked.set(url, notebook);
    return notebook;
  }

  /** Looks in every tree at hand, and spends no request. */
  recall(id: string): Found | undefined {
    const directories = [this.#glance?.survey.directory, ...this.#memory.notebooks.values()];
    for (const directory of directories) {
      const container = directory?.get(id);
      if (directory && container) return { container, directory };
    }
    const linked = this.#memory.linked.find((notebook) => notebook.id === id);
    return linked && { container: { ...linked, type: 'notebook' }, directory: new NotebooksOnly([linked]) };
  }

  /** Whether `root` is answered from the mirror. */
  isMirrored(root: Root): boolean {
    return this.#glance?.hasTree(root) ?? false;
  }

  /** How current `directory` is about `root`, or about just one of its containers. */
  freshnessOf(directory: Directory, root: Root, container?: Container): Freshness {
    const partial = container && directory.isPartial(container);
    const gap = partial && 'Some section groups could not be read, so sections may be missing.';
    const glance = this.#glance;
    if (directory !== glance?.survey.directory || (glance.isChecked(root) && !partial)) return current(gap);
    return behind(glance.checkedAt(root), gap || glance.caveat);
  }

  #once(key: string, read: () => Promise<Directory>): Promise<Directory> {
    const reading = this.#live.get(key) ?? read();
    this.#live.set(key, reading);
    return reading;
  }

  async #readRoot(root: Root): Promise<Directory> {
    const glance = this.#glance?.survey.roots.includes(root) ? this.#glance : undefined;
    const intake = glance && new TreeIntake(glance.keeper, root);
    const tree = await this.#reader.tree(root).catch((error: unknown) => {
      if (isFailure(error, 'unavailable')) return undefined;
      throw error;
    });
    if (tree && intake && (await glance.absorb(intake.take(tree), root))) return glance.survey.directory;

    const directory = tree ? new Directory([tree]) : new NotebooksOnly(await this.#reader.notebooks(root));
    this.#memory.keep(root, directory);
    return directory;
  }
}

/** What a plain list gives while `$expand` fails. */
class NotebooksOnly extends Directory {
  constructor(notebooks: Notebook[]) {
    super([unreadTree(notebooks)]);
  }
}

import type { Clock } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import type { OneNoteReader } from '../../graph/onenote/reader.ts';
import type { Mirror } from '../../mirror/mirror.ts';
import { Glance } from './glance.ts';
import { Pages } from './pages.ts';
import { TreeMemory, Trees } from './trees.ts';

/** What one tool call reads through. */
export interface Visit {
  reader: OneNoteReader;
  trees: Trees;
  pages: Pages;
  /** Absent when the mirror is off, or its store is down. */
  glance: Glance | undefined;
  /** Why there is no mirror to answer from, for a note. */
  withoutMirror: string | undefined;
}

interface Options {
  reader: OneNoteReader;
  /** Absent when reads are not to use one. */
  mirror: Mirror | undefined;
  refreshSeconds: number;
  clock: Clock;
  log: Log;
}

/** The one place that decides whether the mirror or Graph answers. It cannot write to OneNote. */
export class Sources {
  readonly #options: Options;
  readonly #memory: TreeMemory;

  constructor(options: Options) {
    this.#options = options;
    this.#memory = new TreeMemory(options.clock, options.refreshSeconds);
  }

  async visit(): Promise<Visit> {
    const { reader, mirror, log } = this.#options;
    const found = mirror ? await Glance.at(mirror, log) : 'The mirror is off.';
    const [glance, withoutMirror] = typeof found === 'string' ? [undefined, found] : [found, undefined];
    return {
      reader,
      glance,
      trees: new Trees(reader, glance, this.#memory),
      pages: new Pages(reader, glance),
      withoutMirror,
    };
  }
}

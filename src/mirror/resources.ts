import { SECOND } from '../core/clock.ts';
import { Failure } from '../core/failure.ts';
import { bestEffort } from '../core/log.ts';
import { isFileResource } from '../model/file-reading.ts';
import type { Section } from '../model/model.ts';
import type { Dependencies } from './dependencies.ts';
import { SectionFileFeed } from './feeds/section-files.ts';
import type { PageStatus } from './status/page-status.ts';
import { RunLimits } from './sync/run-limits.ts';

const TIME_FOR_A_FILE = 40 * SECOND;

/** One page's pictures and files, for one tool call: from the cache, else from the section's file, else from `fetch`. */
export class PageResources {
  readonly #mirror: Dependencies;
  readonly #section: Section;
  readonly #page: PageStatus | undefined;
  #aliases: Promise<Record<string, string> | undefined> | undefined;
  #inFile: Promise<Map<string, Uint8Array>> | undefined;

  constructor(mirror: Dependencies, section: Section, page: PageStatus | undefined) {
    this.#mirror = mirror;
    this.#section = section;
    this.#page = page;
  }

  async get(id: string, fetch: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const cached =
      (await this.#cached(id)) ?? (await this.#cached((await (this.#aliases ??= this.#readAliases()))?.[id]));
    if (cached) return cached;
    if (!isFileResource(id)) return this.#keep(id, await fetch());
    const bytes = (await (this.#inFile ??= this.#readFile())).get(id);
    if (bytes) return bytes;
    throw new Failure(
      'not_found',
      "The section's file no longer has that picture or file.",
      'Read the page again with fresh: true.',
    );
  }

  async #cached(id: string | undefined): Promise<Uint8Array | undefined> {
    return id
      ? bestEffort(this.#mirror.resources.get(this.#section.notebookId, id), this.#mirror.log)
      : undefined;
  }

  async #keep(id: string, bytes: Uint8Array): Promise<Uint8Array> {
    await bestEffort(this.#mirror.resources.put(this.#section.notebookId, id, bytes), this.#mirror.log);
    return bytes;
  }

  async #readAliases(): Promise<Record<string, string> | undefined> {
    const { replica, log } = this.#mirror;
    const key = this.#page?.entry.id ?? '';
    if (!replica.state.get('page', key)?.file) return undefined;
    return (await bestEffort(replica.readContent(key), log))?.fromFile?.aliases;
  }

  /** All of the page's resources are kept, since the next reply is likely to show the next ones. */
  async #readFile(): Promise<Map<string, Uint8Array>> {
    const { files, clock, replica } = this.#mirror;
    const found = new Map<string, Uint8Array>();
    const guid = replica.state.get('page', this.#page?.entry.id ?? '')?.file?.guid;
    if (!files || !guid) return found;
    const feed = new SectionFileFeed(this.#mirror, files, new RunLimits(clock, Infinity, TIME_FOR_A_FILE));
    for await (const { id, bytes } of feed.resources(this.#section, [guid]))
      found.set(id, await this.#keep(id, bytes));
    return found;
  }
}

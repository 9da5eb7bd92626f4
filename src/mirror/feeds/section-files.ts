import pLimit from 'p-limit';
import { DAY, MINUTE } from '../../core/clock.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import { MB } from '../../core/limits.ts';
import { bestEffort } from '../../core/log.ts';
import { graphPageId } from '../../graph/drive/page-ids.ts';
import type { Section } from '../../model/model.ts';
import type { FilePage, FileResource, PageResult } from '../../section-file/model.ts';
import type { Batch } from '../../workers/section-reader.ts';
import type { Dependencies } from '../dependencies.ts';
import { startRead } from '../ingest/ingest.ts';
import type { FileFacts, Observation, PageInFile } from '../ingest/observation.ts';
import { isUntouched } from '../status/file-plan.ts';
import type { SectionStatus } from '../status/page-status.ts';
import type { Task } from '../status/plan.ts';
import { itemFailure, usedUp, type RunLimits } from '../sync/run-limits.ts';
import type { Feed } from './feed.ts';
import type { FileSource, FoundFile } from './file-source.ts';

/** Files above this size are read one at a time, to bound the memory. */
const LARGE_FILE = 32 * MB;
const LONGEST_DOWNLOAD = 2 * MINUTE;
const CONFIRMED_AT_ONCE = 100;
const CACHED_AT_ONCE = 8;

let largeFileRead: Promise<void> = Promise.resolve();

async function waitForOtherLargeFiles(): Promise<Disposable> {
  const [former, { promise, resolve }] = [largeFileRead, Promise.withResolvers<void>()];
  largeFileRead = promise;
  await former;
  return { [Symbol.dispose]: resolve };
}

/** Reads whole sections from their files. */
export class SectionFileFeed implements Feed<'file'> {
  readonly #mirror: Dependencies;
  readonly #source: FileSource;
  readonly #limits: RunLimits;

  constructor(mirror: Dependencies, source: FileSource, limits: RunLimits) {
    this.#mirror = mirror;
    this.#source = source;
    this.#limits = limits;
  }

  async *read({ status }: Extract<Task, { kind: 'file' }>): AsyncGenerator<Observation> {
    const { section } = status;
    const start = startRead(this.#mirror);
    const isOnDisk = this.#source.kind === 'disk';
    const hadTimeEnough = this.#limits.timeLeft > LONGEST_DOWNLOAD;
    try {
      yield* this.#read(status, await this.#source.find(section, this.#limits));
    } catch (error) {
      // Otherwise a file that takes longer than a run would begin again in every run.
      const isTooSlow = hadTimeEnough && this.#limits.isOutOfTime && isFailure(error, 'budget_spent');
      const failure = isTooSlow
        ? new Failure('timeout', 'The file takes too long to download.', 'OneNote is asked instead.')
        : itemFailure(error);
      yield { kind: 'file-failed', start, section, isOnDisk, failure };
    }
  }

  /** The pictures and files of some pages, from the section's file as it is now. */
  async *resources(section: Section, pageGuids: string[]): AsyncGenerator<FileResource> {
    const found = await this.#source.find(section, this.#limits);
    using _ = (found.size ?? 0) > LARGE_FILE ? await waitForOtherLargeFiles() : undefined;
    const batches = this.#mirror.workers.sections.read(await found.load(), {
      onlyPages: pageGuids,
      withBytes: true,
    });
    for await (const { pages } of batches)
      yield* pages.flatMap((page) => (page.state === 'read' ? page.resources : []));
  }

  async *#read(status: SectionStatus, found: FoundFile): AsyncGenerator<Observation> {
    const { section, stamp, manifest } = status;
    const { replica, workers } = this.#mirror;
    const isOnDisk = this.#source.kind === 'disk';
    using _ = (found.size ?? 0) > LARGE_FILE ? await waitForOtherLargeFiles() : undefined;
    const start = startRead(this.#mirror);
    const file: FileFacts = {
      isOnDisk,
      version: found.version,
      isListing: isOnDisk || isUntouched(manifest),
      holdsUntil: 0,
    };
    const seen = () => ({ start: { ...start, ...replica.state.position }, section, file: { ...file } });
    // A file may trail the API, but not by a day. Within that time, only its own pages' times vouch for it.
    if (isOnDisk || (found.modifiedAt > stamp - MINUTE && start.graph - stamp > DAY)) file.holdsUntil = stamp;

    const known = knownPages(this.#mirror, status);
    const options = { knownRevisions: [...known.keys()], withBytes: !isOnDisk };
    const [pages, problems]: [PageInFile[], string[]] = [[], []];
    let heldUntil: number | undefined;
    for await (const batch of workers.sections.read(await found.load(), options)) {
      if (this.#limits.budget.cancelled.aborted) throw usedUp('time');
      // A file that may be another section's gives only the pages that OneNote's listing names.
      if (found.isGuess && batch.guid !== section.linkGuid) file.isListing = false;
      const read = batch.pages.flatMap((page) => {
        if (page.state === 'failed')
          problems.push(`${page.title ? `"${page.title}"` : `Page ${page.order + 1}`}: ${page.cause}`);
        return page.state === 'failed' ? [] : [this.#pageInFile(page, batch, section, known, found)];
      });
      file.holdsUntil = Math.max(
        file.holdsUntil,
        ...read.map(({ modifiedAt }) => Math.min(modifiedAt, stamp)),
      );
      heldUntil ??= file.holdsUntil;
      if (!isOnDisk) await this.#cache(section, batch);
      yield { kind: 'file-pages', ...seen(), pages: read };
      pages.push(...read.map((page) => ({ ...page, content: undefined })));
    }
    // A later batch has shown that the file is newer than the first ones could tell.
    for (let from = 0; file.holdsUntil !== heldUntil && from < pages.length; from += CONFIRMED_AT_ONCE)
      yield { kind: 'file-pages', ...seen(), pages: pages.slice(from, from + CONFIRMED_AT_ONCE) };
    yield { kind: 'file', ...seen(), pages, problems };
  }

  #pageInFile(
    page: Exclude<PageResult, { state: 'failed' }>,
    { packaging }: Batch,
    section: Section,
    known: Map<string, { title: string; modifiedAt: number }>,
    found: FoundFile,
  ): PageInFile {
    const { guid, revisionId: revision, level, order, createdDateTime } = page;
    const isDownload = this.#source.kind === 'drive';
    const derivedId = isDownload && packaging === 'package' ? graphPageId(page.space, section.id) : undefined;
    const head = { linkGuid: guid, derivedId, revision, level, order, createdDateTime };
    if (page.state === 'skipped') return { ...head, ...known.get(`${guid} ${revision}`)! };
    // The time is from the author's device, whose clock may be ahead.
    const latest = isDownload
      ? Math.max(found.modifiedAt, Date.parse(section.lastModifiedDateTime ?? ''))
      : Infinity;
    const modifiedAt = Math.min(
      Date.parse(page.lastModifiedDateTime ?? createdDateTime ?? '') || 0,
      latest || Infinity,
    );
    return { ...head, title: page.title, modifiedAt, content: contentOf(page) };
  }

  /** Attachments go first, since search needs them. A fill never pushes out what a tool call has read. */
  async #cache({ notebookId }: Section, { pages }: Batch): Promise<void> {
    const { resources, log } = this.#mirror;
    const all = pages.flatMap((page) => (page.state === 'read' ? page.resources : []));
    await pLimit(CACHED_AT_ONCE).map(all, ({ id, name, bytes }) =>
      bestEffort(resources.putIfRoom(notebookId, id, bytes, name === null ? 'picture' : 'attachment'), log),
    );
  }
}

/** The pages whose copy is known to show one revision, by GUID and that revision. */
function knownPages({ replica }: Dependencies, { pages, section }: SectionStatus) {
  return new Map(
    pages.flatMap(({ entry, copy }) => {
      const { file } = replica.state.pageRecordOf(entry.id, section.id);
      if (!copy || file?.copyHash !== copy.hash) return [];
      return [
        [`${entry.linkGuid} ${file.revision}`, { title: entry.title, modifiedAt: file.modifiedAt }] as const,
      ];
    }),
  );
}

function contentOf({ content, recognisedLines, resources, warnings }: FilePage): PageInFile['content'] {
  const attachments = resources.flatMap(({ id, name, mimeType }) =>
    name === null ? [] : [{ id, name, mimeType }],
  );
  const pictureTexts = resources.flatMap(({ text }) => text ?? []);
  const fromFile = {
    lines: recognisedLines,
    inkShape: null,
    pictureTexts,
    attachments,
    aliases: {},
    warnings,
  };
  return { ...content, origin: 'file', fromFile };
}

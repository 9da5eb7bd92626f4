import pLimit from 'p-limit';
import { MINUTE } from '../../core/clock.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import { MB } from '../../core/limits.ts';
import { bestEffort } from '../../core/log.ts';
import { graphPageId } from '../../graph/drive/page-ids.ts';
import type { Section } from '../../model/model.ts';
import type { FailedPage, FilePage, FileResource, PageResult } from '../../section-file/model.ts';
import type { Batch } from '../../workers/section-reader.ts';
import type { Dependencies } from '../dependencies.ts';
import { startRead } from '../ingest/ingest.ts';
import type { FileFacts, Observation, PageInFile } from '../ingest/observation.ts';
import { mayHoldText } from '../status/attachments.ts';
import { holdsUntil, plausibleEditTime, type Download } from '../status/file-currency.ts';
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
    try {
      yield* this.#read(status, await this.#source.find(section, this.#limits));
    } catch (error) {
      yield { kind: 'file-failed', start, section, isOnDisk: this.#isOnDisk, failure: itemFailure(error) };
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

  get #isOnDisk(): boolean {
    return this.#source.kind === 'disk';
  }

  async *#read(status: SectionStatus, found: FoundFile): AsyncGenerator<Observation> {
    const { section, stamp, manifest } = status;
    const { replica, workers } = this.#mirror;
    const isOnDisk = this.#isOnDisk;
    using _ = (found.size ?? 0) > LARGE_FILE ? await waitForOtherLargeFiles() : undefined;
    const start = startRead(this.#mirror);
    const download = { now: start.graph, sectionStamp: stamp, fileModifiedAt: found.modifiedAt };
    const isListing = isOnDisk || isUntouched(manifest);
    const file: FileFacts = { isOnDisk, version: found.version, isListing, holdsUntil: 0, newestEdit: 0 };
    const seen = () => ({ start: { ...start, ...replica.state.position }, section, file: { ...file } });

    const known = knownPages(this.#mirror, status);
    const options = { knownRevisions: [...known.keys()], withBytes: !isOnDisk };
    const pages: PageInFile[] = [];
    const problems: string[] = [];
    let firstHeldUntil: number | undefined;
    for await (const batch of workers.sections.read(await this.#load(found), options)) {
      if (this.#limits.budget.cancelled.aborted) throw usedUp('time');
      // A file that may be another section's gives only the pages that OneNote's listing names.
      if (found.isGuess && batch.guid !== section.linkGuid) file.isListing = false;
      problems.push(...batch.pages.filter((page) => page.state === 'failed').map(problemWith));
      const read = batch.pages
        .filter((page) => page.state !== 'failed')
        .map((page) => this.#pageInFile(page, batch, section, known, download));
      file.newestEdit = Math.max(file.newestEdit, ...read.map(({ modifiedAt }) => modifiedAt));
      file.holdsUntil = isOnDisk ? stamp : holdsUntil(download, file.newestEdit);
      firstHeldUntil ??= file.holdsUntil;
      if (!isOnDisk) await this.#cache(section, batch);
      yield { kind: 'file-pages', ...seen(), pages: read, isLast: batch.isLast };
      pages.push(...read.map((page) => ({ ...page, content: undefined })));
      // Only after a batch that stored something, so that every run gets further than the one before.
      if (!batch.isLast && this.#limits.isOutOfTime && read.some(({ content }) => content))
        throw usedUp('time');
    }
    // A later batch has shown that the file is newer than the first ones could tell.
    for (let from = 0; file.holdsUntil !== firstHeldUntil && from < pages.length; from += CONFIRMED_AT_ONCE)
      yield {
        kind: 'file-pages',
        ...seen(),
        pages: pages.slice(from, from + CONFIRMED_AT_ONCE),
        isLast: true,
      };
    yield { kind: 'file', ...seen(), pages, problems };
  }

  /** A download that a whole run is too short for has failed. Otherwise it would begin again in every run. */
  async #load(found: FoundFile): ReturnType<FoundFile['load']> {
    const hadTimeEnough = this.#limits.timeLeft > LONGEST_DOWNLOAD;
    try {
      return await found.load();
    } catch (error) {
      if (!hadTimeEnough || !this.#limits.isOutOfTime || !isFailure(error, 'budget_spent')) throw error;
      throw new Failure('timeout', 'The file takes too long to download.', 'OneNote is asked instead.');
    }
  }

  #pageInFile(
    page: Exclude<PageResult, { state: 'failed' }>,
    { packaging }: Batch,
    section: Section,
    known: Map<string, Pick<PageInFile, 'title' | 'modifiedAt'>>,
    download: Download,
  ): PageInFile {
    const { guid, revisionId: revision, level, order, createdDateTime } = page;
    // The desktop app gives the pages of its own files other ids than the server has.
    const derivedId =
      !this.#isOnDisk && packaging === 'package' ? graphPageId(page.space, section.id) : undefined;
    const head = { linkGuid: guid, derivedId, revision, level, order, createdDateTime };
    if (page.state === 'skipped') return { ...head, ...known.get(`${guid} ${revision}`)! };
    const time = Date.parse(page.lastModifiedDateTime ?? createdDateTime ?? '') || 0;
    const modifiedAt = this.#isOnDisk ? time : plausibleEditTime(time, download);
    return { ...head, title: page.title, modifiedAt, content: contentOf(page) };
  }

  /** Documents get more room than the rest, since search needs them. A fill never pushes out what a tool call has read. */
  async #cache({ notebookId }: Section, { pages }: Batch): Promise<void> {
    const { resources, log } = this.#mirror;
    const all = pages.flatMap((page) => (page.state === 'read' ? page.resources : []));
    await pLimit(CACHED_AT_ONCE).map(all, ({ id, name, mimeType, bytes }) => {
      const kind = mayHoldText({ name: name ?? '', mimeType }) ? 'attachment' : 'picture';
      return bestEffort(resources.putIfRoom(notebookId, id, bytes, kind), log);
    });
  }
}

/** The pages whose copy is known to show one revision, by GUID and that revision. */
function knownPages({ replica }: Dependencies, { pages, section }: SectionStatus) {
  return new Map(
    pages.flatMap(({ entry, copy }) => {
      const { file } = replica.state.pageRecordOf(entry.id, section.id);
      if (!copy || file?.copyHash !== copy.hash) return [];
      return [[`${file.guid} ${file.revision}`, { title: copy.title, modifiedAt: file.modifiedAt }] as const];
    }),
  );
}

const problemWith = ({ title, order, cause }: FailedPage): string =>
  `${title ? `"${title}"` : `Page ${order + 1}`}: ${cause}`;

function contentOf({ content, recognisedLines, resources, warnings }: FilePage): PageInFile['content'] {
  const attachments = resources.flatMap(({ id, name, mimeType }) =>
    name !== null && mayHoldText({ name, mimeType }) ? [{ id, name, mimeType }] : [],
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

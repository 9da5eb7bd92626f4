import { z } from 'zod';
import { isoTime, type Clock } from '../core/clock.ts';
import { ignoreFailure } from '../core/failure.ts';
import type { Log } from '../core/log.ts';
import { sha256 } from '../core/signing.ts';
import { isVersionOf, transcriptFor, type InkVersions } from '../model/transcript.ts';
import { readStored, versioned } from '../store/format.ts';
import type { Documents, Fields, Store } from '../store/store.ts';

const Stored = z.object({
  pageId: z.string(),
  inkVersion: z.string(),
  body: z.string(),
  savedAt: z.string(),
  revision: z.number(),
});
const Counter = z.object({ revision: z.number() });

export interface Transcript {
  pageId: string;
  inkVersion: string;
  text: string;
  savedAt: string;
  revision: number;
}

export interface TranscriptBatch {
  transcripts: Transcript[];
  reached: number;
  isFull: boolean;
}

/**
 * What a model read in a page's handwriting. It is the user's data, so it lies outside the copy. Each is kept
 * twice: under its ink, to follow a moved page, and under its page, to outlive a change to the ink.
 */
export class Transcripts {
  readonly #documents: Documents;
  readonly #collection: string;
  readonly #counterPath: string;
  readonly #clock: Clock;
  readonly #log: Log;

  constructor(store: Store, clock: Clock, log: Log) {
    this.#documents = store.documents;
    this.#collection = `${store.accountRoot}/transcripts`;
    this.#counterPath = `${store.accountRoot}/state/transcripts`;
    this.#clock = clock;
    this.#log = log;
  }

  async save(pageId: string, inkVersion: string, text: string): Promise<void> {
    const transcript = { pageId, inkVersion, body: text, savedAt: isoTime(this.#clock.now()) };
    await this.#put(transcript, [this.#inkPath(inkVersion), this.#pagePath(pageId)]);
  }

  /** The transcript of this very ink, else the page's latest, whose `inkVersion` then differs. */
  async find(pageId: string, ink: InkVersions): Promise<Transcript | undefined> {
    const paths = [this.#inkPath(ink.version), this.#inkPath(ink.format1Version), this.#pagePath(pageId)];
    const found = await Promise.all(paths.map((path) => this.#documents.get(path)));
    return transcriptFor(ink, found.filter((fields) => fields !== undefined).map(readTranscript));
  }

  /**
   * Gives `toPageId` the transcript that `fromPageId` shows for this ink, so that it keeps it when its ink changes.
   * `sameInk` is another version that is known to be this very handwriting.
   */
  async carryOver(fromPageId: string, ink: InkVersions, toPageId: string, sameInk?: string): Promise<void> {
    const found = await ignoreFailure(this.find(fromPageId, ink), 'unreadable');
    if (!found) return;
    const isRenamed = sameInk !== undefined && isVersionOf(ink, found.inkVersion);
    if (found.pageId === toPageId && !isRenamed) return;
    const inkVersion = isRenamed ? sameInk : found.inkVersion;
    const paths = [this.#pagePath(toPageId), ...(isRenamed ? [this.#inkPath(inkVersion)] : [])];
    await this.#put({ pageId: toPageId, inkVersion, body: found.text, savedAt: found.savedAt }, paths);
  }

  /** The next batch after `revision`. A damaged transcript is passed over and left in the store for its owner. */
  async since(revision: number, limit: number): Promise<TranscriptBatch> {
    const documents = await this.#documents.listSince(this.#collection, revision, limit);
    const transcripts = documents.flatMap(({ id, fields }) => {
      if (Stored.safeParse(fields).success) return [readTranscript(fields)];
      this.#log.warn({ event: 'transcript-damaged', document: id });
      return [];
    });
    const reached = Number(documents.at(-1)?.fields.revision ?? revision);
    return { transcripts, reached, isFull: documents.length === limit };
  }

  async #put(transcript: Omit<z.infer<typeof Stored>, 'revision'>, paths: string[]): Promise<void> {
    await this.#documents.transact(async (transaction) => {
      const counter = await transaction.get(this.#counterPath);
      let revision = counter ? readStored(Counter, counter, 'transcript counter').revision : 0;
      for (const path of paths) transaction.set(path, versioned({ ...transcript, revision: ++revision }));
      transaction.set(this.#counterPath, versioned({ revision }));
    });
  }

  #inkPath(inkVersion: string): string {
    return `${this.#collection}/ink-${inkVersion}`;
  }

  #pagePath(pageId: string): string {
    return `${this.#collection}/page-${sha256(pageId).slice(0, 32)}`;
  }
}

function readTranscript(fields: Fields): Transcript {
  const { body, ...transcript } = readStored(Stored, fields, 'transcript');
  return { ...transcript, text: body };
}

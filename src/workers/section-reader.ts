import { extname } from 'node:path';
import type { Tinypool } from 'tinypool';
import { MINUTE } from '../core/clock.ts';
import { errorCode, Failure } from '../core/failure.ts';
import type { SectionLocator } from '../local-files/model.ts';
import type { Batch, ReadOptions, Reply, Request } from './section-thread.ts';
import { fromSentFailure } from './sent-failure.ts';

export type { Batch, ReadOptions };

const HEAP_MB = 384;
const YOUNG_HEAP_MB = 8;

/** Its code ends a run without blaming the file. */
const shuttingDown = (): Failure =>
  new Failure('budget_spent', 'The server is shutting down.', 'The next run continues from here.');

/** Parses section files on a thread of its own, so that a fill never takes the threads that tool calls need. */
export class SectionReader {
  #thread: Promise<Tinypool> | undefined;
  #handles = 0;
  #isClosed = false;

  /** Bytes are handed over to the thread, and cannot be used afterwards. */
  async *read(source: Uint8Array<ArrayBuffer> | SectionLocator, options: ReadOptions): AsyncGenerator<Batch> {
    const handle = ++this.#handles;
    const transferList = source instanceof Uint8Array ? [source.buffer] : [];
    let batch = await this.#send({ handle, step: 'open', source, options }, transferList);
    try {
      while (batch) {
        yield batch;
        if (batch.isLast) return;
        batch = await this.#send({ handle, step: 'next' });
      }
      // Another file has taken the thread down, and this one with it.
      throw new Failure('unavailable', 'Reading the file was interrupted.', 'It is tried again.');
    } finally {
      if (batch && !batch.isLast) await this.#send({ handle, step: 'close' });
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#thread)?.destroy();
  }

  async #send(request: Request, transferList: ArrayBuffer[] = []): Promise<Batch | undefined> {
    if (this.#isClosed) throw shuttingDown();
    const thread = await (this.#thread ??= startThread());
    const reply: Reply = await thread.run(request, { transferList }).catch((error: unknown) => {
      if (this.#isClosed) throw shuttingDown();
      if (errorCode(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw new Failure(
        'too_large',
        `A page takes more memory than the limit of ${HEAP_MB} MB.`,
        'Split it in OneNote.',
      );
    });
    if ('batch' in reply) return reply.batch;
    throw fromSentFailure(reply);
  }
}

async function startThread(): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool');
  return new Tinypool({
    // By way of the parent folder, so that it is also found from a chunk of the built executable.
    filename: new URL(`../workers/section-thread${extname(import.meta.filename)}`, import.meta.url).href,
    minThreads: 0,
    maxThreads: 1,
    // With room for every open file, no request waits in Tinypool's queue, where it would be stranded if the thread died.
    concurrentTasksPerWorker: 64,
    idleTimeout: MINUTE,
    useAtomics: false,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
  });
}
